package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Deadlock is the verdict on a workload's rollouts, for one cause.
type Deadlock struct {
	Cause              cluster.Cause
	Present, Predicted bool
	// HasSlots is set for a Deployment whose pods exclude each other by a port or by anti-affinity.
	HasSlots bool
	Slots    int
	// RequiredMaxUnavailable is the smallest maxUnavailable that avoids the
	// deadlock. It is 0 if there is no deadlock, or if no setting would help.
	RequiredMaxUnavailable int
	// Key is the topology key of the anti-affinity.
	Key string
	Stall
}

// Stall is the evidence on a new pod that cannot run.
type Stall struct {
	// Pod is a real one only if its Name is set.
	Pod *cluster.PodInfo
	// Obstacles come from the last rule that rejects it.
	Obstacles []placement.Obstacle
	// Quota is the limit that refuses it, and Refusal the controller's word on that. Either may be missing.
	Quota   *QuotaLimit
	Refusal *cluster.Message
	// Growable is set if more nodes could mend it.
	Growable bool
}

// Excludes reports whether the cause is one whose gauges are published even at 0.
func (d *Deadlock) Excludes() bool {
	return d.Cause == cluster.CausePortConflict || d.Cause == cluster.CauseAntiAffinity
}

// rollout is a Deployment or DaemonSet, seen as old pods and the new pod that is to replace them.
type rollout struct {
	workload          *cluster.Workload
	incoming          *cluster.PodInfo
	current, outdated []*cluster.PodInfo
	exclusions        []exclusion
}

// DeadlocksOf judges the rollout of a Deployment or a DaemonSet that is under way, and the next one.
func DeadlocksOf(v *View, workload *cluster.Workload) []Deadlock {
	if !workload.Is(cluster.KindDeployment) && !workload.Is(cluster.KindDaemonSet) || workload.Partial || workload.Incomplete || !v.knows(cluster.KindNode) {
		return nil
	}
	latest, known := latestTemplateOf(v, workload)
	if !known || !mayDeadlock(v, workload, &latest) {
		return nil
	}
	r := describeRollout(v, workload, &latest)
	if !v.Placement.NamespacesKnownFor(r.incoming) {
		return nil
	}
	r.exclusions = exclusionsOf(v, &r)
	verdicts := exclusionDeadlocks(v, &r)
	found := otherDeadlock(v, &r, verdicts)
	if found == nil {
		return verdicts
	}
	switch at := slices.IndexFunc(verdicts, func(other Deadlock) bool { return other.Cause == found.Cause }); {
	case at >= 0:
		merged := &verdicts[at]
		merged.Present, merged.Predicted = merged.Present || found.Present, merged.Predicted || found.Predicted
		merged.RequiredMaxUnavailable = max(merged.RequiredMaxUnavailable, found.RequiredMaxUnavailable)
	case !found.Excludes(): // otherwise another workload's pods are in the way, and the old ones are not
		verdicts = append(verdicts, *found)
	}
	return verdicts
}

// mayDeadlock passes over the many workloads that have no rule, quota or shortage that could stop them.
func mayDeadlock(v *View, workload *cluster.Workload, latest *latestTemplate) bool {
	controller := workload.Controller
	limited := func(spec *cluster.PodSpec) bool {
		rules := spec.Placement
		return len(rules.Ports)+len(rules.AntiAffinity)+len(rules.Affinity) > 0 || spec.Claims != nil
	}
	surges := controller.Strategy.Type == cluster.RollingUpdate && (controller.Kind == cluster.KindDeployment || controller.Strategy.MaxSurge.Value > 0)
	if limited(controller.Template) || controller.Proposed || surges && controller.Kind == cluster.KindDaemonSet {
		return true
	}
	var last *cluster.PodSpec
	for _, pod := range workload.Pods {
		if last != nil && *last == pod.PodSpec && controller.Kind == cluster.KindDeployment { // the labels name its ReplicaSet
			continue
		}
		if last = &pod.PodSpec; limited(last) || surges && !latest.isCurrent(pod) {
			return true
		}
		shortOfRoom := surges && (v.Options.NodesFixed || v.Placement.Confined(pod.Namespace, last)) && !v.Placement.HasAmpleRoom(last, controller.Desired())
		if shortOfRoom || surges && !quotasHaveRoom(v, pod) {
			return true
		}
	}
	return false
}

func describeRollout(v *View, workload *cluster.Workload, latest *latestTemplate) rollout {
	r := rollout{workload: workload, current: make([]*cluster.PodInfo, 0, len(workload.Pods))}
	var sample *cluster.PodInfo
	for _, pod := range workload.Pods {
		switch {
		case pod.Parent == nil || pod.Terminating():
		case !latest.isCurrent(pod):
			r.outdated = append(r.outdated, pod)
		default:
			r.current = append(r.current, pod)
			if sample == nil || cluster.CompareAge(pod, sample) > 0 {
				sample = pod
			}
		}
	}
	spec := *workload.Controller.Template
	if sample != nil {
		// A real pod shows what admission adds to the template: tolerations, selectors, sidecars, a priority.
		spec = sample.PodSpec
		spec.Pin = workload.Controller.Template.Pin
	} else {
		spec = revised(workload, withPriority(v, spec), "new")
	}
	r.incoming = v.Placement.NewPod(workload, "", spec)
	return r
}

// withPriority gives a template the priority that admission gave to running pods of the same class.
func withPriority(v *View, template cluster.PodSpec) cluster.PodSpec {
	if v.priorities == nil {
		v.priorities = map[string]*cluster.Placement{
			"system-node-critical": {Priority: 2_000_001_000}, "system-cluster-critical": {Priority: 2_000_000_000},
		}
		for i := range v.Pods {
			if rules := v.Pods[i].Placement; rules.PriorityClass != "" {
				v.priorities[rules.PriorityClass] = rules
			}
		}
	}
	if admitted := v.priorities[template.Placement.PriorityClass]; admitted != nil {
		template.Placement = new(*template.Placement)
		template.Placement.Priority, template.Placement.NeverPreempts = admitted.Priority, admitted.NeverPreempts
	}
	return template
}

// revised returns a spec as a pod of another, unused revision would have it.
func revised(workload *cluster.Workload, spec cluster.PodSpec, revision string) cluster.PodSpec {
	label := cluster.LabelRevisionHash
	if workload.Is(cluster.KindDeployment) {
		label = cluster.LabelTemplateHash
	}
	spec.Labels = new(spec.Labels.With(label, "("+revision+")"))
	return spec
}
