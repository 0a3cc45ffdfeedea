package collector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// Coverage says what an evaluation covers and what it cannot.
type Coverage struct {
	Workloads, Pods, Nodes int
	// MissingKinds are the required kinds that are absent from the dump, forbidden or stale, and that a verdict needs.
	MissingKinds []string
	// MissingOptionalKinds are the optional kinds that are forbidden or stale.
	MissingOptionalKinds []string
	// AbsentKinds are the optional kinds and custom resources of which a dump has none. The cluster may have none either.
	AbsentKinds []string
	// IncompleteWorkloads have a status that counts pods that are missing. Only the pods that are there are judged.
	IncompleteWorkloads []string
	// SkippedManifests are the objects and fields among the manifests that cannot be judged.
	SkippedManifests []string
	// Unseen names in plain phrases whatever else could not be looked at.
	Unseen []string
	// PassedOver are the files that hold nothing that is read.
	PassedOver []string
	// HiddenGauges counts the workload gauges that flags leave out.
	HiddenGauges int
	// Release is nil without manifests.
	Release *Release
	// Blind is set if no workload was judged although there may be some, and says why.
	Blind error
}

// Coverage describes the current records.
func (x *Exporter) Coverage() Coverage {
	snapshot, concerned := x.snapshot(x.health().Synced)
	coverage := x.coverageOf(snapshot, x.reports)
	if x.files.release != nil {
		coverage.Release = x.describeRelease(snapshot, concerned)
	}
	return coverage
}

func (x *Exporter) coverageOf(snapshot *cluster.Snapshot, wanted func(*cluster.Workload) bool) Coverage {
	unneeded := x.unneeded(snapshot)
	missing := x.needs &^ snapshot.Known &^ unneeded
	coverage := Coverage{
		Nodes:                len(snapshot.Nodes.List),
		MissingKinds:         kindNames(missing &^ cluster.OptionalKinds),
		MissingOptionalKinds: kindNames(missing & cluster.OptionalKinds &^ x.files.absent),
		AbsentKinds:          append(kindNames(x.files.absent&^unneeded), x.files.absentCustom...),
		SkippedManifests:     x.files.skipped,
		Unseen:               slices.Clone(x.unseen),
		PassedOver:           x.files.passedOver,
		HiddenGauges:         x.publisher.HiddenGauges(),
	}
	for _, workload := range snapshot.Workloads {
		if !wanted(workload) || workload.Partial || workload.Members != nil {
			continue
		}
		if workload.Incomplete {
			coverage.IncompleteWorkloads = append(coverage.IncompleteWorkloads, workload.String())
		}
		if !workload.Incomplete || len(workload.Pods) > 0 {
			coverage.Workloads++
			coverage.Pods += len(workload.Pods)
		}
	}
	unknown := x.unknownNamespaces(snapshot)
	for _, name := range unknown {
		coverage.Unseen = append(coverage.Unseen, "namespace "+name+" (not found)")
	}
	if coverage.Workloads == 0 {
		coverage.Blind = x.whyBlind(snapshot, wanted, unknown)
	}
	return coverage
}

// unneeded returns the kinds that no verdict on this cluster could use.
func (x *Exporter) unneeded(snapshot *cluster.Snapshot) cluster.KindSet {
	unneeded := x.files.unneeded | cluster.Kinds(cluster.KindCSINode, cluster.KindPriorityClass, cluster.KindRuntimeClass)
	neededIf := func(kind cluster.Kind, holds bool) {
		if holds {
			unneeded &^= cluster.Kinds(kind)
		}
	}
	for _, volume := range snapshot.Volumes {
		neededIf(cluster.KindCSINode, volume.Driver != "")
	}
	// A running pod shows what its classes give.
	for _, workload := range snapshot.Workloads {
		if template := workload.Template(); template != nil && template.Placement != nil && (workload.Manifest != nil || len(workload.Pods) == 0) {
			neededIf(cluster.KindPriorityClass, template.Placement.PriorityClass != "" && snapshot.PriorityClassNamed(template.Placement.PriorityClass) == nil)
			neededIf(cluster.KindRuntimeClass, template.Placement.RuntimeClass != "")
		}
	}
	return unneeded
}

func kindNames(kinds cluster.KindSet) (names []string) {
	for kind := range kinds.All() {
		names = append(names, kind.String())
	}
	return names
}

// unknownNamespaces returns those of --namespaces of which there is no trace.
func (x *Exporter) unknownNamespaces(snapshot *cluster.Snapshot) []string {
	if x.config.live() && !snapshot.Known.Has(cluster.KindNamespace) || x.files.release != nil {
		return nil // an empty namespace cannot be told from none, and a release may make its own
	}
	return slices.DeleteFunc(slices.Clone(x.config.Namespaces), func(name string) bool {
		return snapshot.Namespaces[cluster.Key{Name: name}] != nil ||
			slices.ContainsFunc(snapshot.Workloads, func(workload *cluster.Workload) bool { return workload.Namespace == name }) ||
			slices.ContainsFunc(snapshot.Pods, func(pod cluster.PodInfo) bool { return pod.Namespace == name })
	})
}

// whyBlind returns nil if there is truly no workload to judge.
func (x *Exporter) whyBlind(snapshot *cluster.Snapshot, wanted func(*cluster.Workload) bool, unknownNamespaces []string) error {
	first := slices.IndexFunc(snapshot.Workloads, wanted)
	switch hasPods := x.sink.Store.Count(cluster.KindPod) > 0; {
	case x.needs.Has(cluster.KindPod) && !snapshot.Known.Has(cluster.KindPod):
		return errors.New("the Pods are missing or forbidden")
	case len(unknownNamespaces) > 0 && len(unknownNamespaces) == len(x.config.Namespaces):
		return fmt.Errorf("found no namespace named %s", strings.Join(unknownNamespaces, " or "))
	case first >= 0:
		return fmt.Errorf("every workload, such as %s, lacks its pods or the objects that link them to it", snapshot.Workloads[first].ID)
	case !hasPods && !x.config.live() && len(x.config.Manifests) == 0:
		return errors.New("the dump has no Pods and no workloads")
	}
	return nil
}

// notSeen is the short form of Coverage that explain and whatif give.
func (x *Exporter) notSeen(view *derive.View) (names []string) {
	for kind := range (x.needs &^ view.Known &^ x.unneeded(view.Snapshot)).All() {
		names = append(names, kind.Resource())
	}
	return append(names, x.unseen...)
}

// missingPods names the workloads that a drain or a loss could harm unseen.
func missingPods(view *derive.View) (names []string) {
	const named = 3
	incomplete := slices.DeleteFunc(slices.Clone(view.Workloads), func(workload *cluster.Workload) bool { return !workload.Incomplete })
	for _, workload := range incomplete[:min(named, len(incomplete))] {
		names = append(names, "pods of "+workload.String())
	}
	if len(incomplete) > named {
		names = append(names, fmt.Sprintf("pods of other workloads (%d)", len(incomplete)-named))
	}
	return names
}
