package finding

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Kind is a value of the problem label. An alert selects one kind, and says for how long it must hold.
type Kind string

// The kinds. docs/reference/alerts.md defines each.
const (
	PodsFailing             Kind = "PodsFailing"
	Down                    Kind = "Down"
	NoPodYet                Kind = "NoPodYet"
	NoPodComing             Kind = "NoPodComing"
	MostlyDown              Kind = "MostlyDown"
	BrokenWithNoneLeft      Kind = "BrokenWithNoneLeft"
	RolloutFailed           Kind = "RolloutFailed"
	Degraded                Kind = "Degraded"
	PodsUnavailable         Kind = "PodsUnavailable"
	Restarting              Kind = "Restarting"
	WillNotFit              Kind = "WillNotFit"
	MayNotFit               Kind = "MayNotFit"
	WillPreempt             Kind = "WillPreempt"
	JobWaiting              Kind = "JobWaiting"
	JobStalled              Kind = "JobStalled"
	JobFailed               Kind = "JobFailed"
	JobOverdue              Kind = "JobOverdue"
	ScheduleMissed          Kind = "ScheduleMissed"
	RolloutDeadlocked       Kind = "RolloutDeadlocked"
	RolloutNeedsNode        Kind = "RolloutNeedsNode"
	RolloutWillDeadlock     Kind = "RolloutWillDeadlock"
	PortConflict            Kind = "PortConflict"
	DisruptedAcrossDomains  Kind = "DisruptedAcrossDomains"
	TopologySkewed          Kind = "TopologySkewed"
	PreferredSpreadSkewed   Kind = "PreferredSpreadSkewed"
	InOneFailureDomain      Kind = "InOneFailureDomain"
	InOneDomainNoConstraint Kind = "InOneDomainNoConstraint"
	MajorityInOneDomain     Kind = "MajorityInOneDomain"
	OnOneNode               Kind = "OnOneNode"
	ResizeStuck             Kind = "ResizeStuck"
	VolumeClaimUnusable     Kind = "VolumeClaimUnusable"
	VolumeResizeStuck       Kind = "VolumeResizeStuck"
	VolumeClaimOrphaned     Kind = "VolumeClaimOrphaned"
	Unreachable             Kind = "Unreachable"
	CannotScale             Kind = "CannotScale"
	PodStuckTerminating     Kind = "PodStuckTerminating"
	BlocksDrain             Kind = "BlocksDrain"
	WillBlockDrain          Kind = "WillBlockDrain"
)

// Problem is one thing that is wrong with a workload now. It has no words.
type Problem struct {
	Kind Kind
	// TopologyKey is set for a problem with failure domains. A workload has at most one problem of a kind for each key.
	TopologyKey string
	// Count is how many pods, claims or domains it concerns, and at least 1.
	Count int
	// Resource is the optional resource without which the problem would not be seen, if there is one.
	Resource string
	// Culprit is nil unless one thing outside the workload is at fault.
	Culprit *Culprit

	// Each of these is set only for the kinds whose words need it.
	skew   *derive.Skew
	layout *derive.Layout
	claims []placement.Claim
	pod    *cluster.Pod
	stage  *cluster.ResizeStage
}

type problems []Problem

func (p *problems) add(problem Problem) {
	problem.Count = max(problem.Count, 1)
	*p = append(*p, problem)
}

func (p *problems) addIf(holds bool, kind Kind, count int) {
	if holds {
		p.add(Problem{Kind: kind, Count: count})
	}
}

// ProblemsOf says what is wrong with a workload. A healthy one has no problem.
func ProblemsOf(view *derive.View, verdicts *Verdicts) []Problem {
	var found problems
	if release := verdicts.Release; release != nil {
		found.addIf(release.Shortfall != nil && release.Shortfall.Certain, WillNotFit, 1)
		found.addIf(release.Shortfall != nil && !release.Shortfall.Certain, MayNotFit, 1)
		found.addIf(len(release.Displaced) > 0, WillPreempt, len(release.Displaced))
	}
	if verdicts.Status.Evidence != nil {
		found.addPods(verdicts)
		found.addJobs(view, verdicts)
	}
	if verdicts.Serving != nil {
		found.addServing(view, verdicts)
	}
	found.addDeadlocks(verdicts)
	if ports := verdicts.Ports; ports != nil {
		found.addIf(ports.Pending > 0 && !ports.Queues && !waitsForOwnPort(verdicts), PortConflict, ports.Pending)
	}
	found.addTopology(verdicts)
	found.addResizes(view, verdicts.Resources.Resizing)
	if verdicts.Volumes != nil {
		found.addClaims(verdicts)
	}
	if drain := verdicts.Drain; drain != nil {
		found.addIf(len(drain.Blocked) > 0, BlocksDrain, len(drain.Blocked))
		found.addIf(len(drain.Strict) > 0, WillBlockDrain, 1)
	}
	if group := verdicts.Status.Group; group != nil {
		found.addGroup(verdicts)
		found.addIf(len(found) > 0 && slices.ContainsFunc(group.Members, failing), PodsFailing, group.Desired-group.Available)
	}
	found.addCulprits(view, verdicts)
	for i := range found {
		found[i].Resource = optionalResourceOf(verdicts, found[i].Kind)
	}
	return found
}

func optionalResourceOf(verdicts *Verdicts, kind Kind) string {
	switch kind {
	case Unreachable:
		return cluster.KindService.Resource()
	case CannotScale:
		return cluster.KindAutoscaler.Resource()
	case BlocksDrain, WillBlockDrain:
		if kind == WillBlockDrain || len(verdicts.Drain.BlockedBy) > 0 {
			return cluster.KindDisruptionBudget.Resource()
		}
	case RolloutDeadlocked, RolloutWillDeadlock:
		for _, deadlock := range verdicts.Deadlocks {
			if !deadlock.Present && !deadlock.Predicted {
				continue
			}
			if deadlock.Cause == cluster.CauseQuota {
				return cluster.KindQuota.Resource()
			}
			for _, obstacle := range deadlock.Obstacles {
				if _, atLimit := obstacle.Reason.(placement.AtVolumeLimit); atLimit {
					return cluster.KindCSINode.Resource()
				}
			}
		}
	}
	for _, member := range verdicts.Workload.Members {
		if member.CustomResource != "" {
			return member.CustomResource
		}
	}
	return verdicts.Workload.CustomResource
}

func hasUnavailable(status *derive.Status, accept func(cluster.Cause) bool) bool {
	if status.Unavailable == nil {
		return false
	}
	for cause := range cluster.CauseUnknown {
		if status.Unavailable[cause] > 0 && accept(cause) {
			return true
		}
	}
	return false
}

func (p *problems) addPods(verdicts *Verdicts) {
	workload, status := verdicts.Workload, &verdicts.Status
	evidence, failed, short := status.Evidence, status.Holding.Has(derive.Failed), !status.Holding.Has(derive.Operational)
	builtIn, daemons := cluster.IsBuiltInType(workload.Type), workload.Is(cluster.KindDaemonSet)
	p.addIf(evidence.Failing || evidence.Doomed != nil, PodsFailing, len(evidence.Pods))
	if status.Replicated {
		if status.Desired > 0 && status.Available == 0 {
			p.add(Problem{Kind: kindOfOutage(*status), Count: status.Desired})
		}
		if mostlyDown(evidence.Broken, status.Available, status.Desired, failed && evidence.Broken > 0) && short && !daemons {
			p.addMostlyBroken(status.Available, status.Desired)
		}
		p.addIf(failed && status.Outdated > 0, RolloutFailed, status.Desired)
		p.addIf(failed && short && status.Outdated == 0 && builtIn && !leftToTheNode(verdicts), Degraded, status.Desired)
	}
	troubled := func(cause cluster.Cause) bool { return telling(cause) && cause != cluster.CausePortConflict }
	queuesTooLong := evidence.LongWithoutPort > 0 && verdicts.Ports != nil && verdicts.Ports.Queues
	p.addIf(evidence.Unattended > 0 || queuesTooLong || workload.Is(cluster.KindCustom) && (failed && short || hasUnavailable(status, troubled)),
		PodsUnavailable, max(len(evidence.Pods), status.Desired-status.Available))
	p.addIf(evidence.Restarting != nil, Restarting, 1)
}

// mostlyDown counts the pods that are merely missing only once a broken one has outlasted the deadline.
func mostlyDown(broken, available, desired int, late bool) bool {
	return 2*broken > desired || late && 2*available < desired
}

func (p *problems) addMostlyBroken(available, desired int) {
	p.addIf(available > 0, MostlyDown, desired)
	p.addIf(available == 0, BrokenWithNoneLeft, desired)
}

// kindOfOutage tells a fault from what may be planned work. Only Prometheus knows whether the workloads served a moment ago.
func kindOfOutage(statuses ...derive.Status) Kind {
	kind := NoPodComing
	for _, status := range statuses {
		switch {
		case status.Desired == 0:
		case status.Holding.Has(derive.Failed), status.Evidence.Broken > 0, hasUnavailable(&status, cluster.Cause.OwnFault):
			return Down
		case slices.ContainsFunc(status.Evidence.Pods, func(pod derive.UnavailablePod) bool { return !pod.Cause.Unplaced() }):
			kind = NoPodYet
		}
	}
	return kind
}

// failedJobShown is how long a failed Job counts as news.
const failedJobShown cluster.Seconds = 24 * 60 * 60

func (p *problems) addJobs(view *derive.View, verdicts *Verdicts) {
	status := &verdicts.Status
	evidence := status.Evidence
	p.addIf(evidence.WaitedTooLong, JobWaiting, 1)
	news := verdicts.Workload.Is(cluster.KindCronJob) || view.Now < status.Detail(derive.Failed).Since.Add(failedJobShown)
	if evidence.FailedRun != nil && news && !status.Holding.Has(derive.Suspended) {
		p.add(Problem{Kind: JobFailed, Count: evidence.FailedRun.Failures})
	}
	p.addIf(evidence.StalledRun != nil, JobStalled, 1)
	p.addIf(evidence.OverdueRun != nil, JobOverdue, 1)
	p.addIf(evidence.MissedSchedule != nil, ScheduleMissed, 1)
}

// autoscalerMayMend holds the causes of a present deadlock for which an autoscaler is given time.
var autoscalerMayMend = []cluster.Cause{cluster.CauseInsufficientResources, cluster.CauseTopologySpread, cluster.CauseAffinity, cluster.CauseVolumeConflict}

func (p *problems) addDeadlocks(verdicts *Verdicts) {
	var present, predicted, mendable bool
	for _, deadlock := range verdicts.Deadlocks {
		present, predicted = present || deadlock.Present, predicted || deadlock.Predicted
		mendable = mendable || deadlock.Present && slices.Contains(autoscalerMayMend, deadlock.Cause)
	}
	mendable = mendable && !predicted && verdicts.Release == nil && !verdicts.Status.Holding.Has(derive.Failed)
	p.addIf(present && !mendable, RolloutDeadlocked, verdicts.Status.Desired)
	p.addIf(mendable, RolloutNeedsNode, verdicts.Status.Desired)
	p.addIf(predicted, RolloutWillDeadlock, verdicts.Status.Desired)
}

// waitsForOwnPort reports whether a new pod only waits for an old one to go, as in many an ordinary rollout.
func waitsForOwnPort(verdicts *Verdicts) bool {
	if evidence := verdicts.Status.Evidence; evidence == nil || !evidence.MakingWay {
		return false
	}
	for _, closure := range verdicts.Ports.Closures {
		if closure.Holder == verdicts.Workload.ID {
			return true
		}
	}
	return false
}

func (p *problems) addResizes(view *derive.View, pods []*cluster.Pod) {
	stuck := Problem{Kind: ResizeStuck}
	for _, pod := range pods {
		if stage := derive.StuckStage(pod.Resize, view.Now); stage != nil {
			if stuck.Count++; stuck.pod == nil {
				stuck.pod, stuck.stage = pod, stage
			}
		}
	}
	if stuck.Count > 0 {
		p.add(stuck)
	}
}

func (p *problems) addClaims(verdicts *Verdicts) {
	var byState [placement.ClaimStateCount][]placement.Claim
	holdsBytes := false
	for _, template := range verdicts.Volumes.Templates {
		holdsBytes = holdsBytes || template.OrphanedBytes > 0
		for _, claim := range template.Notable {
			byState[claim.State] = append(byState[claim.State], claim)
		}
	}
	add := func(kind Kind, claims []placement.Claim) {
		if len(claims) > 0 {
			p.add(Problem{Kind: kind, Count: len(claims), claims: claims})
		}
	}
	if !verdicts.Status.Holding.Has(derive.Failed) { // a claim is Pending for a while at every first start
		byState[placement.ClaimPending] = nil
	}
	add(VolumeClaimUnusable, slices.Concat(byState[placement.ClaimLost], byState[placement.ClaimStranded], byState[placement.ClaimMissing],
		byState[placement.ClaimTerminating], byState[placement.ClaimPending]))
	add(VolumeResizeStuck, byState[placement.ClaimResizing])
	if holdsBytes {
		add(VolumeClaimOrphaned, byState[placement.ClaimOrphaned])
	}
}

func (p *problems) addTopology(verdicts *Verdicts) {
	topology := &verdicts.Topology
	for _, layout := range topology.Layouts {
		if layout.TooDisrupted {
			p.add(Problem{Kind: DisruptedAcrossDomains, TopologyKey: layout.Key, Count: layout.Disrupted})
		}
	}
	// While pods come and go, how they lie says little.
	if !verdicts.Status.Replicated || !verdicts.Status.Holding.Has(derive.Complete) {
		return
	}
	p.addSkews(topology, string(corev1.DoNotSchedule), TopologySkewed)
	p.addSkews(topology, string(corev1.ScheduleAnyway), PreferredSpreadSkewed)
	for i := range topology.Layouts {
		layout := &topology.Layouts[i]
		if layout.Surviving == 0 && layout.Ready() >= 2 && len(layout.Domains) >= 2 {
			kind := InOneDomainNoConstraint
			if constrains(topology, layout.Key) {
				kind = InOneFailureDomain
			}
			if kind == InOneFailureDomain || !layout.SpreadByGroup {
				p.add(Problem{Kind: kind, TopologyKey: layout.Key, Count: layout.Ready(), layout: layout})
			}
		}
		if layout.Majority != nil {
			p.add(Problem{Kind: MajorityInOneDomain, TopologyKey: layout.Key, Count: layout.Majority.Ready, layout: layout})
		}
	}
	p.addIf(topology.OneNode != "", OnOneNode, verdicts.Status.Desired)
}

// addSkews passes over a key that is skewed already.
func (p *problems) addSkews(topology *derive.Topology, whenUnsatisfiable string, kind Kind) {
	for i := range topology.Skews {
		skew := &topology.Skews[i]
		if skew.WhenUnsatisfiable == whenUnsatisfiable && skew.Skew > skew.MaxSkew &&
			!slices.ContainsFunc(*p, func(other Problem) bool { return other.skew != nil && other.TopologyKey == skew.Key }) {
			p.add(Problem{Kind: kind, TopologyKey: skew.Key, Count: skew.Skew, skew: skew})
		}
	}
}

func constrains(topology *derive.Topology, key string) bool {
	return slices.ContainsFunc(topology.Skews, func(skew derive.Skew) bool { return skew.Key == key && skew.Constraint != nil })
}
