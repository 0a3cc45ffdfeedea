package derive

import (
	"cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// daemonNodes counts a DaemonSet by nodes, since a surge puts two pods on one.
type daemonNodes struct {
	view                     *View
	set                      *cluster.Controller
	eligible, filled, served cluster.NodeSet
	// unlisted holds the nodes that have a pod but were not read, and whether the pod is available.
	unlisted map[string]bool
	// unreadyAreMisscheduled is set if the status accounts for every unready pod on those nodes, as it does for dead nodes.
	unreadyAreMisscheduled bool
}

func daemonNodesOf(v *View, workload *cluster.Workload) *daemonNodes {
	set := workload.Controller
	d := &daemonNodes{view: v, set: set, eligible: DaemonTargets(v, set), filled: v.Nodes.None(), served: v.Nodes.None(), unlisted: map[string]bool{}}
	if set.DaemonStatus != nil && set.DaemonStatus.Misscheduled > 0 {
		unexplained := set.DaemonStatus.Misscheduled
		for _, pod := range workload.Pods {
			if pod.Node == cluster.NoNode && lostReadiness(pod) || pod.Node != cluster.NoNode && !d.eligible.Has(pod.Node) {
				unexplained--
			}
		}
		d.unreadyAreMisscheduled = unexplained >= 0
	}
	return d
}

// lostReadiness reports whether a pod looks as it would on a dead node.
func lostReadiness(pod *cluster.PodInfo) bool { return !pod.Ready && pod.HasServed() }

// DaemonTargets returns the nodes that a DaemonSet's template admits.
func DaemonTargets(v *View, set *cluster.Controller) cluster.NodeSet {
	if set.Deleting {
		return v.Nodes.None()
	}
	return v.Placement.Eligible(set.Template).Clone()
}

// daemonNode returns the node that a DaemonSet's pod is on or meant for.
func daemonNode(v *View, pod *cluster.PodInfo) int32 {
	if pod.Placed() {
		return pod.Node
	}
	return v.Nodes.Index(pod.Pin)
}

// wants reports whether the pod's node should have one.
func (d *daemonNodes) wants(pod *cluster.PodInfo) bool {
	v := d.view
	if node := daemonNode(v, pod); node != cluster.NoNode || v.knows(cluster.KindNode) && !v.Options.FromDump {
		return d.eligible.Has(node)
	}
	return !d.set.Deleting && (!d.unreadyAreMisscheduled || !lostReadiness(pod))
}

func (d *daemonNodes) fill(pod *cluster.PodInfo, available bool) {
	node := daemonNode(d.view, pod)
	if node == cluster.NoNode {
		name := cmp.Or(pod.NodeName, pod.Pin)
		d.unlisted[name] = d.unlisted[name] || available
	}
	d.filled.Add(node)
	if available {
		d.served.Add(node)
	}
}

// countByNode turns the counts of pods into counts of nodes.
func (d *daemonNodes) countByNode(count *podCounts) {
	filled, served := d.filled.Count()+len(d.unlisted), d.served.Count()
	for _, available := range d.unlisted {
		if available {
			served++
		}
	}
	count.surplus += count.present - filled
	count.present, count.available, count.serving = filled, served, served
	count.desired = d.eligible.Count() + len(d.unlisted)
	if status := d.set.DaemonStatus; status != nil && !d.set.Deleting {
		if !knowsEveryNode(d.view) {
			count.desired = max(count.desired, filled+status.Empty)
		}
		// The controller may know of more than the template, as of an OpenShift project's node selector.
		// But a status that lags behind a new node and its pod does not make that pod surplus.
		count.desired = max(filled, min(count.desired, status.Desired))
	}
	if count.desired == filled {
		return
	}
	for index := range d.eligible.All() {
		if node := d.view.Nodes.List[index]; !d.filled.Has(index) {
			count.newestEmptyNode = max(count.newestEmptyNode, node.Created)
			count.missingOnReadyNode = count.missingOnReadyNode || node.Ready
		}
	}
}
