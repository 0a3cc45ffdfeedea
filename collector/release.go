package collector

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/admission"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/manifest"
)

// Release is what some manifests would change, and how much of that could be judged.
type Release struct {
	// Against names the context or the dump.
	Against string   `json:"against"`
	Changes []Change `json:"changes"`
	// Unjudged names in plain phrases the workloads that were not judged, and the kinds that could change the answer but are forbidden.
	Unjudged []string `json:"unjudged"`
}

// Change is a workload that applying the manifests would change.
type Change struct {
	WorkloadID
	// What is as in "new template, 3 to 5 replicas".
	What string `json:"change"`
}

func (x *Exporter) dryRun(ctx context.Context, release *manifest.Release) error {
	config, _, err := x.connect()
	if err != nil {
		return err
	}
	server, err := admission.NewServer(config)
	if err != nil {
		return err
	}
	unasked, err := release.DryRun(ctx, server)
	x.unseen = append(x.unseen, unasked...)
	return err
}

func (x *Exporter) describeRelease(snapshot *cluster.Snapshot, concerned []*cluster.Workload) *Release {
	view := derive.NewView(snapshot, cluster.Time(x.Now().Unix()), x.options)
	release := &Release{Against: x.source(), Changes: []Change{}, Unjudged: append([]string{}, x.files.release.Unjudged...)}
	var deciding cluster.KindSet
	for _, workload := range concerned {
		applied := workload.Manifest
		switch {
		case !x.reports(workload):
			release.Unjudged = append(release.Unjudged, workload.String()+" (the flags leave out its namespace; -A keeps it)")
			continue
		case workload.Controller == nil:
			continue
		case applied != nil && applied.CreatesPods && applied.Refusal == nil && isUnmodelled(view, workload):
			release.Unjudged = append(release.Unjudged, "where the pods of "+workload.String()+" may go, by a rule that is not modelled")
		}
		deciding |= kindsDeciding(workload)
		if what := changeTo(workload); what != "" {
			release.Changes = append(release.Changes, Change{WorkloadID(workload.ID), what})
		}
	}
	missing := x.forbiddenKinds(view) & x.needs
	if !view.Known.Has(cluster.KindNode) {
		missing |= cluster.Kinds(cluster.KindNode)
	}
	if names := kindNames(missing & deciding); len(names) > 0 {
		release.Unjudged = append(release.Unjudged, "what needs "+strings.Join(names, ", ")+" objects")
	}
	return release
}

func (x *Exporter) source() string {
	switch {
	case x.config.Demo:
		return "the demo"
	case x.config.live():
		return x.locator().Name()
	case slices.Equal(x.config.Snapshots, []string{"-"}):
		return "the dump on standard input"
	}
	return "the dump " + strings.Join(x.config.Snapshots, ", ")
}

// isUnmodelled leaves out what a kind that is missing causes, and the devices that no node advertises, which count as a want of nodes.
func isUnmodelled(view *derive.View, workload *cluster.Workload) bool {
	switch view.Placement.UnmodelledIn(view.Placement.NewPod(workload, "", *workload.Controller.Template)) {
	case placement.AllModelled, placement.UnknownClaims, placement.UnknownNamespaces:
		return false
	}
	return true
}

func kindsDeciding(workload *cluster.Workload) cluster.KindSet {
	controller, rules := workload.Controller, workload.Controller.Template.Placement
	kinds := cluster.Kinds(controller.Kind, cluster.KindNode, cluster.KindNamespace, cluster.KindPod, cluster.KindQuota, cluster.KindLimitRange)
	for needed, holds := range map[cluster.KindSet]bool{
		cluster.Kinds(cluster.KindReplicaSet):    controller.Kind == cluster.KindDeployment,
		cluster.Kinds(cluster.KindService):       controller.Job == nil,
		cluster.Kinds(cluster.KindPriorityClass): rules.PriorityClass != "" && !strings.HasPrefix(rules.PriorityClass, "system-"),
		cluster.Kinds(cluster.KindRuntimeClass):  rules.RuntimeClass != "",
		cluster.Kinds(cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass, cluster.KindCSINode): controller.Template.Claims != nil ||
			controller.StatefulSet != nil && len(controller.StatefulSet.ClaimTemplates) > 0,
	} {
		if holds {
			kinds |= needed
		}
	}
	return kinds
}

// changeTo is empty for a workload whose pods stay as they are.
func changeTo(workload *cluster.Workload) string {
	applied, controller := workload.Manifest, workload.Controller
	switch {
	case applied == nil:
		return ""
	case applied.New, controller.Kind == cluster.KindJob && applied.CreatesPods:
		return "new"
	}
	var parts []string
	if applied.NewTemplate {
		parts = append(parts, "new template")
	}
	if applied.ReplicasBefore != controller.Desired() && controller.Job == nil && controller.Kind != cluster.KindDaemonSet {
		parts = append(parts, fmt.Sprintf("%d to %d replicas", applied.ReplicasBefore, controller.Desired()))
	}
	return strings.Join(parts, ", ")
}
