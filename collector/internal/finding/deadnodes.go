package finding

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

const goneNodeRemedy = "Kubernetes removes such a pod within a minute. If it stays, check its finalizers and kube-controller-manager."

func deadNode(w Writer, pod *cluster.PodInfo) Finding {
	subject := "Pod " + pod.Name + " is on node " + pod.NodeName
	if pod.Node == cluster.NoNode { // a dump that lacks a node never gets here
		return Finding{Evidence: subject + ", which no longer exists.", Remedy: goneNodeRemedy}
	}
	node := w.view.Nodes.List[pod.Node]
	found := Finding{Evidence: because(subject+", which is not Ready", node.NotReady), Remedy: deadNodeRemedy(w, pod), Detail: w.quoted(unknownOnly(node.NotReady))}
	zones := w.view.Nodes.FailureDomains(corev1.LabelTopologyZone)
	if zone := zones.Of(pod.Node); zone != cluster.NoDomain && !zones.Touches(w.view.Nodes.Ready, zone) {
		found.Evidence += " Every node in zone " + zones.Names[zone] + " is down."
	} else if dark := derive.DarkZone(w.view, pod.Node); dark != "" {
		found.Evidence += " Most nodes in zone " + dark + " are down."
	}
	return found
}

func unknownOnly(message *cluster.Message) *cluster.Message {
	if message == nil || !message.Partial {
		return nil
	}
	return message
}

func repairOf(node *cluster.Node) string {
	if node.NotReady == nil {
		return "Repair the node."
	}
	return cmp.Or(node.NotReady.Remedy, "Repair the node.")
}

// deadNodeRemedy advises deleting the node only where that would help the pod.
func deadNodeRemedy(w Writer, pod *cluster.PodInfo) string {
	repair := repairOf(w.view.Nodes.List[pod.Node])
	ofItsNode, canMove := pod.Owner.Is(cluster.KindDaemonSet) || pod.Static, w.view.Placement.CanMove(pod)
	switch {
	case derive.DarkZone(w.view, pod.Node) != "" && (ofItsNode || !canMove || spreadsOverZones(pod)):
		return zoneRemedy
	case ofItsNode:
		return repair + " If the machine is gone for good, remove it from the cluster."
	case !canMove:
		return repair + " No other node that is Ready could take the pod."
	case slices.ContainsFunc(w.view.Placement.ClaimsOf(pod), placement.Claim.Exclusive):
		return repair + " " + outOfService(pod.NodeName)
	case pod.Owner.Is(cluster.KindStatefulSet):
		return repair + " A StatefulSet does not replace a pod that may still be running, so if the machine is off for good, delete the node: kubectl delete node " + pod.NodeName
	case pod.Owner == nil:
		return repair + " Nothing replaces a pod that has no controller."
	case placement.StaysOnLostNode(pod):
		return repair + " The pod tolerates its loss, so it is replaced only if you delete the node or the pod."
	case pod.Job() != nil && pod.Job().AwaitsTermination:
		return repair + " Its Job replaces only a pod that has ended, so if the machine is off for good, delete the node: kubectl delete node " + pod.NodeName
	case !pod.Terminating() && derive.EvictionsHalted(w.view, pod.Node):
		return repair + " Kubernetes evicts no pod while so many nodes are down. If the machine is off for good, delete the node: kubectl delete node " + pod.NodeName
	case pod.Terminating():
		return repair + " Kubernetes has given the pod up."
	}
	return repair + " Kubernetes replaces the pod five minutes after the node is lost, or at once if you delete the node."
}

func outOfService(node string) string {
	return "The disk stays attached for as long as the old pod exists. Once the machine is known to be off: kubectl taint node " + node + " " + corev1.TaintNodeOutOfService + "=nodeshutdown:NoExecute"
}

// spreadsOverZones holds if the scheduler would keep the pod's place in its zone, even once that is dark.
func spreadsOverZones(pod *cluster.PodInfo) bool {
	for _, spread := range pod.Placement.Spread {
		if spread.Key == corev1.LabelTopologyZone && spread.WhenUnsatisfiable == string(corev1.DoNotSchedule) && !spread.HonorTaints {
			return true
		}
	}
	return false
}

// withReplacement adds the other half of a node's death: the new pod that finds no node.
func withReplacement(w Writer, death Finding, workload *cluster.Workload, pod *derive.UnavailablePod) Finding {
	replacement, repair := w.Pod(workload, pod), "Repair node "+death.Node
	death.Evidence, death.Detail = sentences(death.Evidence, replacement.Evidence), sentences(death.Detail, replacement.Detail)
	death.Remedy = repair + ". If that takes long: " + replacement.Remedy
	if node := newNodeFor(w.view, pod.PodInfo); pod.Cause == cluster.CauseNoEligibleNode && !node.answered {
		death.Remedy = sentences(repair+node.or(", or add a node"+node.in+" that the pods can use.", "."), node.whyNot)
	}
	return death
}
