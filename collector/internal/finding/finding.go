// Package finding turns verdicts into words: a cause, its evidence and a remedy.
// Alerts, check, explain, whatif and the dashboards all show what it writes.
package finding

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// Topic is the subject of a finding.
type Topic string

// The topics.
const (
	Pods       Topic = "pods"
	Rollout    Topic = "rollout"
	Ports      Topic = "ports"
	Topology   Topic = "topology"
	Resize     Topic = "resize"
	Volumes    Topic = "volumes"
	Job        Topic = "job"
	Schedule   Topic = "schedule"
	Drain      Topic = "drain"
	Services   Topic = "services"
	Scaling    Topic = "scaling"
	Deletion   Topic = "deletion"
	Preemption Topic = "preemption"
)

// Finding is a problem in words. All of it but Detail stays the same while the problem lasts.
type Finding struct {
	Problem                 Kind
	Topic                   Topic
	TopologyKey             string
	Cause, Evidence, Remedy string
	Pod, Container, Node    string
	Culprit                 *Culprit
	// Detail holds figures that drift and messages in full. It is empty unless it was asked for.
	Detail string
}

// MaxText bounds Evidence and Remedy, in bytes.
const MaxText = 400

// Writer words the findings of one view.
type Writer struct {
	view *derive.View
	// detailed is set for a person who reads once, and who is not upset by a figure that drifts.
	detailed bool
	// unquoting is set for a reader who may have no right to the cluster's messages.
	unquoting bool
}

// NewWriter returns a writer that fills in Detail only if detailed is set, since that costs more.
func NewWriter(view *derive.View, detailed bool) Writer {
	return Writer{view: view, detailed: detailed}
}

// Unquoting returns a writer whose details quote no message.
func (w Writer) Unquoting() Writer {
	w.unquoting = true
	return w
}

// Of puts a workload's problems into words. Problems that measure one fault in different ways share its finding,
// as Down and Degraded share that of PodsFailing.
func (w Writer) Of(verdicts *Verdicts) (findings []Finding) {
	for _, problem := range verdicts.Problems {
		topic, found := w.words(verdicts, &problem)
		// A present deadlock or blocked drain comes first, and says all that its prediction would.
		told := (topic == Rollout || topic == Drain) && slices.ContainsFunc(findings, func(other Finding) bool { return other.Topic == topic })
		if found.Cause != "" && !told {
			found.Problem, found.Topic, found.TopologyKey, found.Culprit = problem.Kind, topic, problem.TopologyKey, problem.Culprit
			findings = append(findings, withCulprit(found).bounded())
		}
	}
	return findings
}

func (w Writer) words(verdicts *Verdicts, problem *Problem) (Topic, Finding) {
	workload, evidence := verdicts.Workload, verdicts.Status.Evidence
	switch problem.Kind {
	case PodsFailing:
		if group := verdicts.Status.Group; group != nil {
			return Pods, groupFinding(w, workload, group)
		}
		if evidence.Doomed != nil {
			return Pods, doomed(w, evidence.Doomed)
		}
		if len(evidence.FailedPods) > 0 && evidence.Unattended == 0 {
			return Pods, failedWithoutJob(w, workload, evidence.FailedPods)
		}
		return Pods, podsFinding(w, workload, &verdicts.Status)
	case Restarting:
		return Pods, restarting(w, evidence.Restarting)
	case WillNotFit, MayNotFit:
		return Pods, withOutlook(shortfallFinding(w, workload, verdicts.Release.Shortfall), verdicts.Release)
	case WillPreempt:
		return Preemption, preemptionFinding(verdicts.Release.Displaced)
	case JobFailed:
		return Job, failedRun(w, workload, evidence.FailedRun, verdicts.Status.Detail(derive.Failed))
	case JobStalled:
		return Job, stalledRun(w, workload, evidence.StalledRun)
	case JobOverdue:
		return Job, overdueRun(workload, evidence.OverdueRun)
	case ScheduleMissed:
		return Schedule, scheduleFinding(w, workload, evidence.MissedSchedule)
	case RolloutDeadlocked, RolloutNeedsNode, RolloutWillDeadlock:
		return Rollout, withOutlook(deadlockFinding(w, verdicts), verdicts.Release)
	case PortConflict:
		return Ports, withOutlook(portsFinding(w, workload, verdicts.Ports), verdicts.Release)
	case TopologySkewed, PreferredSpreadSkewed:
		return Topology, skewedFinding(w, workload, problem.skew)
	case InOneFailureDomain, InOneDomainNoConstraint:
		return Topology, oneDomainFinding(w, verdicts, problem.layout)
	case MajorityInOneDomain:
		return Topology, majorityFinding(w, verdicts, problem.layout)
	case OnOneNode:
		return Topology, oneNodeFinding(w, verdicts)
	case ResizeStuck:
		return Resize, w.ResizeOf(problem.pod, problem.stage)
	case VolumeClaimUnusable, VolumeResizeStuck, VolumeClaimOrphaned:
		return Volumes, claimsFinding(w, workload, problem.claims)
	case Unreachable:
		return Services, unreachable(w, workload, verdicts.Serving.Unreachable)
	case CannotScale:
		return Scaling, cannotScale(w, verdicts.Serving.Autoscaler)
	case PodStuckTerminating:
		return Deletion, lingering(w, problem.pod)
	case BlocksDrain, WillBlockDrain:
		return Drain, drainFinding(w, verdicts.Drain)
	}
	return "", Finding{}
}

func (f Finding) bounded() Finding {
	const longestDetail = 1000
	f.Evidence, f.Remedy, f.Detail = cluster.Plain(f.Evidence, MaxText), cluster.Plain(f.Remedy, MaxText), cluster.Plain(f.Detail, longestDetail)
	for _, name := range [...]*string{&f.Cause, &f.Pod, &f.Container, &f.Node} {
		*name = cluster.Plain(*name, cluster.MaxNameBytes)
	}
	return f
}

// detail returns the text only if it was asked for.
func (w Writer) detail(text func() string) string {
	if !w.detailed {
		return ""
	}
	return text()
}
