package derive

import (
	"fmt"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Shortfall says that not all of a manifest's pods can be placed or created.
type Shortfall struct {
	Cause cluster.Cause
	// Desired is 0 for a DaemonSet that matches no node.
	Desired, Fitting int
	// Certain is set for a quota, a missing claim, or a cluster that cannot add nodes.
	Certain bool
	Doubt   placement.Doubt
	Stall
}

// ShortfallOf returns nil for a manifest that fits beside the others, and for a workload that is not from a manifest.
func ShortfallOf(v *View, workload *cluster.Workload) *Shortfall {
	if v.fits == nil {
		v.fits = map[*cluster.Workload]*Shortfall{}
		if v.knows(cluster.KindNode) && v.knows(cluster.KindPod) {
			applyManifests(v)
		}
	}
	return v.fits[workload]
}

// release is one manifest's pods on their way to nodes.
type release struct {
	workload *cluster.Workload
	spec     cluster.PodSpec
	// kept are its pods that are up to date and placed. The nodes of the others are vacated.
	kept    []*cluster.PodInfo
	vacated cluster.NodeSet
	// waiting holds a pod for each that is still to be placed, as far as they differ. Each stands for copies of them.
	waiting         []*cluster.PodInfo
	copies, desired int
}

// applyManifests takes away the pods that the manifests replace, and then places their new pods side by side.
func applyManifests(v *View) {
	defer v.Placement.Rollback(v.Placement.Mark())
	quotas := map[string]quotaLedger{}
	for _, workload := range v.proposed {
		if _, counted := quotas[workload.Namespace]; !counted {
			quotas[workload.Namespace] = namespaceQuota(v, workload.Namespace)
		}
	}
	var releases []*release
	for _, workload := range v.proposed {
		if job := workload.Controller.Job; !workload.Partial && (job == nil || !job.Suspended) {
			releases = append(releases, makeWay(v, workload, quotas[workload.Namespace]))
		}
	}
	// A DaemonSet's pods have no choice of node, and a pod with affinity needs its companions to be there.
	rank := func(r *release) int {
		switch {
		case r.workload.Is(cluster.KindDaemonSet):
			return 0
		case r.workload.Controller.Job != nil:
			return 3
		}
		return 1 + min(1, len(r.spec.Placement.Affinity))
	}
	slices.SortStableFunc(releases, func(a, b *release) int { return rank(a) - rank(b) })
	for _, r := range releases {
		mark, quota := v.Placement.Mark(), quotas[r.workload.Namespace]
		if r.workload.Controller.Job != nil { // Jobs need not run at the same time
			quota = slices.Clone(quota)
		}
		if shortfall := r.placeAll(v, quota); shortfall != nil {
			v.fits[r.workload] = shortfall
		}
		if r.workload.Controller.Job != nil {
			v.Placement.Rollback(mark)
		}
	}
}

func makeWay(v *View, workload *cluster.Workload, quota quotaLedger) *release {
	controller := workload.Controller
	latest, _ := latestTemplateOf(v, workload)
	r := &release{workload: workload, vacated: v.Nodes.None(), desired: controller.Desired(), copies: 1}
	r.spec = revised(workload, withPriority(v, *controller.Template), "new")
	for _, pod := range slices.SortedFunc(slices.Values(workload.Pods), cluster.CompareAge) {
		wanted := controller.Kind == cluster.KindDaemonSet || len(r.kept) < r.desired
		if wanted && pod.Parent != nil && pod.Node != cluster.NoNode && !pod.Terminating() && latest.isCurrent(pod) {
			r.kept = append(r.kept, pod)
			continue
		}
		if countsForQuota(v, pod) {
			quota.charge(&pod.PodSpec, -1)
		}
		r.vacated.Add(pod.Node)
		v.Placement.Evict(pod)
	}
	if len(r.kept) > 0 && controller.Kind == cluster.KindDeployment {
		r.spec = r.kept[0].PodSpec
	}
	switch {
	case controller.Kind == cluster.KindDaemonSet:
		r.addDaemons(v)
	case controller.StatefulSet != nil:
		r.addOrdinals(v)
	case controller.Job != nil: // its pods can take turns
		r.desired = min(r.desired, 1)
		fallthrough
	default:
		r.waiting, r.copies = []*cluster.PodInfo{v.Placement.NewPod(workload, "", r.spec)}, r.desired-len(r.kept)
	}
	return r
}

func (r *release) addDaemons(v *View) {
	targets := daemonTargets(v, r.workload.Controller)
	r.desired = targets.Count()
	for _, pod := range r.kept {
		targets.Remove(pod.Node)
	}
	for node := range targets.All() {
		spec := r.spec
		spec.Pin = v.Nodes.List[node].Name
		r.waiting = append(r.waiting, v.Placement.NewPod(r.workload, "", spec))
	}
}

// addOrdinals gives each pod the claims that its ordinal already has, since those may tie it to a zone.
func (r *release) addOrdinals(v *View) {
	set := r.workload.Controller.StatefulSet
	kept := map[string]bool{}
	for _, pod := range r.kept {
		kept[pod.Name] = true
	}
	const largestCluster = 150_000
	for offset := 0; len(r.kept)+len(r.waiting) < min(r.desired, largestCluster); offset++ {
		name, spec := fmt.Sprintf("%s-%d", r.workload.Name, set.FirstOrdinal+offset), r.spec
		if kept[name] {
			continue
		}
		claims := cluster.ClaimNames{}
		if spec.Claims != nil {
			claims.List = slices.Clone(spec.Claims.List)
		}
		for _, template := range set.ClaimTemplates {
			if v.Claims[cluster.Key{Namespace: r.workload.Namespace, Name: template + "-" + name}] != nil {
				claims.List = append(claims.List, template+"-"+name)
			}
		}
		spec.Claims = &claims
		r.waiting = append(r.waiting, v.Placement.NewPod(r.workload, "", spec))
	}
}

func (r *release) placeAll(v *View, quota quotaLedger) *Shortfall {
	template := v.Placement.NewPod(r.workload, "", r.spec)
	shortfall := &Shortfall{Desired: r.desired, Fitting: min(len(r.kept), r.desired), Certain: v.Options.NodesFixed, Stall: Stall{Pod: template}}
	if claim, missing := r.missingClaim(v, template); missing {
		shortfall.Cause, shortfall.Certain = cluster.CauseVolumeUnbound, true
		shortfall.Obstacles = []placement.Obstacle{{Reason: placement.ClaimUnusable{Claim: claim}}}
		return shortfall
	}
	if r.desired == 0 && r.workload.Is(cluster.KindDaemonSet) {
		shortfall.Cause, shortfall.Obstacles = LastObstacles(v, template)
		return shortfall
	}
	needed := len(r.waiting) * max(0, r.copies)
	if admitted := quota.admits(&r.spec); admitted < needed {
		shortfall.Cause, shortfall.Quota, shortfall.Certain = cluster.CauseQuota, quota.limiting(&r.spec), true
		shortfall.Fitting += admitted
		quota.charge(&r.spec, int64(admitted))
		return shortfall
	}
	quota.charge(&r.spec, int64(needed))
	for _, pod := range r.waiting {
		for range r.copies {
			if placePod(v, pod, r.vacated) != nil {
				shortfall.Fitting++
				continue
			}
			if shortfall.Cause == cluster.CauseNone {
				shortfall.Pod = pod
				shortfall.Cause, shortfall.Obstacles = LastObstacles(v, pod)
			}
			break
		}
	}
	if shortfall.Cause == cluster.CauseNone {
		return nil
	}
	if shortfall.Doubt = v.Placement.DoubtAbout(&cluster.PodInfo{Pod: &cluster.Pod{Key: template.Key, PodSpec: r.spec}}); shortfall.Doubt != placement.Certain {
		shortfall.Certain = false
	}
	return shortfall
}

// missingClaim trusts a dump to hold every claim, unless a running pod of the workload shows that one exists.
func (r *release) missingClaim(v *View, template *cluster.PodInfo) (placement.Claim, bool) {
	for _, claim := range v.Placement.ClaimsOf(template) {
		inUse := slices.ContainsFunc(r.workload.Pods, func(pod *cluster.PodInfo) bool {
			return pod.Placed() && pod.Claims != nil && slices.Contains(pod.Claims.List, claim.Name)
		})
		if claim.Record == nil && !inUse && r.desired > 0 && (v.knows(cluster.KindClaim) || v.Options.FromDump) {
			claim.State = placement.ClaimMissing
			return claim, true
		}
	}
	return placement.Claim{}, false
}
