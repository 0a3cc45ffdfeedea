package dump

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// layouts find the part of a path that names the kind, in bundles whose other parts can mislead.
// For example, troubleshoot keeps the Services of a namespace called "jobs" in services/jobs.json.
var layouts = []*regexp.Regexp{
	regexp.MustCompile(`.*/cluster-resources/([^/]+)(?:/[^/]+)*$`),              // troubleshoot
	regexp.MustCompile(`/resources/(?:ns/[^/]+|cluster|non-ns)/([^/]+\.json)$`), // Sonobuoy
	regexp.MustCompile(`/config/(pod|pdbs)/[^/]+/[^/]+$`),                       // Insights
}

// pathKind is the kind that a file's path gives to objects that name none.
type pathKind struct {
	kind  cluster.Kind
	found bool
	// loose is set if it comes from two folders up, as in pods/NAMESPACE/NAME.json. Other files lie there too.
	loose bool
}

func kindOfPath(file string) pathKind {
	for _, layout := range layouts {
		if match := layout.FindStringSubmatch(file); match != nil {
			return kindNamed(match[1])
		}
	}
	folder := path.Dir(file)
	byFile, byFolder, above := kindNamed(path.Base(file)), kindNamed(path.Base(folder)), kindNamed(path.Base(path.Dir(folder)))
	switch {
	case byFolder.found && (byFolder.kind != cluster.KindNamespace || !byFile.found):
		return byFolder
	case byFile.found:
		return byFile
	}
	// Under namespaces/NAME/ lies what a namespace holds, and not the Namespace.
	return pathKind{kind: above.kind, found: above.found && above.kind != cluster.KindNamespace, loose: true}
}

var (
	// groupPrefix is as in Sonobuoy's apps_v1_deployments.json.
	groupPrefix = regexp.MustCompile(`^(core|apps|autoscaling|batch|policy|(?:node|scheduling|storage)\.k8s\.io)_v\d\w*?_`)
	shortNames  = map[cluster.Kind][]string{
		cluster.KindClaim:            {"pvc", "pvcs"},
		cluster.KindAutoscaler:       {"hpa", "hpas"},
		cluster.KindVolume:           {"pv", "pvs"},
		cluster.KindDisruptionBudget: {"pdb", "pdbs"},
	}
	separators = strings.NewReplacer("-", "", "_", "")
)

// kindNamed knows the names pods, Pods.json, pod, storage-classes.json.gz and deployments.apps.yaml.
func kindNamed(name string) pathKind {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	for _, extension := range []string{".json", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, extension)
	}
	name = separators.Replace(groupPrefix.ReplaceAllString(name, ""))
	for kind := range cluster.AllKinds.All() {
		if name == kind.Resource() || name == kind.Type() || name == kind.Permission() || slices.Contains(shortNames[kind], name) {
			return pathKind{kind: kind, found: true}
		}
	}
	return pathKind{}
}
