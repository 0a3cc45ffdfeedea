package finding

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// newNode is what a node that is added to the cluster would do for a pod.
type newNode struct {
	helps bool
	// in is empty, or as in " in zone-a" if only a node there would help.
	in string
	// whyNot is a sentence, if it does not help and the pod's finding would not say why.
	whyNot string
	// answered is set if an autoscaler has had its say. It is then no advice to add a node, so helps is false.
	answered bool
}

func newNodeFor(v *derive.View, pod *cluster.PodInfo) newNode {
	node := wouldHelp(v, pod)
	if derive.AnswerFor(v, pod) != nil {
		node.helps, node.answered = false, true
	}
	return node
}

func wouldHelp(v *derive.View, pod *cluster.PodInfo) newNode {
	const useless = "A new node would not help, since "
	state := v.Placement
	switch local, isLocal := state.LocalClaim(pod); {
	case pod.Owner.Is(cluster.KindDaemonSet):
		return newNode{}
	case pod.Pin != "":
		return newNode{whyNot: useless + "it is tied to node " + pod.Pin + "."}
	case isLocal:
		return newNode{whyNot: useless + "claim " + local.Name + " has its volume " + where(local.Volume.Topology) + "."}
	case placement.NamesNodes(pod):
		return newNode{whyNot: useless + "its selector or node affinity lists its nodes by name."}
	case state.Confined(pod):
		return newNode{}
	}
	if zone, _ := state.VolumeDomain(pod, corev1.LabelTopologyZone); zone != "" {
		return newNode{helps: true, in: " in " + zone}
	}
	return newNode{helps: true}
}

// or chooses between a remedy that advises a node and one that does not.
func (n newNode) or(withNode, without string) string { return choose(n.helps, withNode, without) }

// claimsApart explains a pod whose volumes were made in different places, as a class that binds at once can do.
func claimsApart(pod *cluster.PodInfo, subject string, claims []placement.Claim) Finding {
	first, second := claims[0], claims[1]
	return Finding{
		Cause: cluster.CauseVolumeConflict.String(),
		Evidence: subject + " fits no node, since its volumes share none: claim " + first.Name + " has its volume " + where(first.Volume.Topology) +
			", and claim " + second.Name + " " + where(second.Volume.Topology) + ".",
		Remedy: "Make one of the two claims again, under a StorageClass with volumeBindingMode: WaitForFirstConsumer. That loses its data, so copy what you need first." +
			choose(pod.Owner.Is(cluster.KindStatefulSet), " Create it under the same name, or the StatefulSet will use the old class.", ""),
	}
}

// tiedToDomain says which claim keeps a pod in one domain of a key. It is empty if none does.
func (w Writer) tiedToDomain(pod *cluster.PodInfo, key string) string {
	if domain, claim := w.view.Placement.VolumeDomain(pod, key); domain != "" {
		return "Claim " + claim.Name + " ties it to " + domain + "."
	}
	return ""
}
