package manifest

import (
	"slices"
	"strings"
)

// hook is the moments at which Helm or Argo CD creates an object anew. It is empty for an ordinary one.
type hook []string

func hookOf(annotations map[string]string) hook {
	return strings.FieldsFunc(annotations["helm.sh/hook"]+","+annotations["argocd.argoproj.io/hook"], func(r rune) bool { return r == ',' || r == ' ' })
}

func (h hook) at(moments ...string) bool {
	return slices.ContainsFunc(h, func(moment string) bool { return slices.Contains(moments, moment) })
}

// runs is false for a hook that waits for a deletion, a rollback or a test.
func (h hook) runs() bool {
	return len(h) == 0 || h.runsOnUpgrade() || h.at("pre-install", "post-install", "crd-install")
}

func (h hook) runsOnUpgrade() bool {
	return len(h) == 0 || h.at("pre-upgrade", "post-upgrade", "PreSync", "Sync", "PostSync")
}

func (h hook) runsFirst() bool { return h.at("pre-install", "pre-upgrade", "PreSync") }

// isRecreated reports whether the tool that applies an object would delete it rather than have a change refused.
func isRecreated(annotations map[string]string) bool {
	return len(hookOf(annotations)) > 0 || strings.Contains(annotations["argocd.argoproj.io/sync-options"], "Force=true") ||
		strings.EqualFold(annotations["kustomize.toolkit.fluxcd.io/force"], "enabled")
}
