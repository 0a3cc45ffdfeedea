package finding

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// withContrast names the architecture or the node that the failing pods share, and the healthy pods of their revision do not.
func withContrast(v *derive.View, found Finding, fault *fault) Finding {
	example := fault.pod
	if example.Node == cluster.NoNode || example.Cause < cluster.CauseImagePull || fault.workload.Name == "" || example.IsRun() {
		return found
	}
	architecture := func(pod *cluster.PodInfo) string { return v.Nodes.List[pod.Node].Labels.Get(corev1.LabelArchStable) }
	alike := func(pod *cluster.PodInfo) bool {
		return pod.Node != cluster.NoNode && pod.Parent == example.Parent && pod.Labels.Get(cluster.LabelRevisionHash) == example.Labels.Get(cluster.LabelRevisionHash)
	}
	own := architecture(example.PodInfo)
	oneNode, oneArchitecture, healthy := true, own != "", false
	for _, pod := range fault.evidence.Pods {
		if pod.Cause == example.Cause && alike(pod.PodInfo) {
			oneNode, oneArchitecture = oneNode && pod.Node == example.Node, oneArchitecture && architecture(pod.PodInfo) == own
		}
	}
	for _, pod := range fault.workload.Pods {
		if alike(pod) && pod.Available(v.Now, 0) {
			healthy, oneNode, oneArchitecture = true, oneNode && pod.Node != example.Node, oneArchitecture && architecture(pod) != own && architecture(pod) != ""
		}
	}
	switch {
	case !healthy, !tells(example):
	case oneArchitecture:
		found.Evidence = endingIn(found.Evidence, "Only its pods on "+own+" nodes fail"+choose(oneNode, ", all on node "+example.NodeName+".", "."))
		found.Remedy = sentences("Check that the image is built for "+own+", or select nodes by "+corev1.LabelArchStable+".", found.Remedy)
	case oneNode && example.Cause != cluster.CauseStarting: // a pod that has not started is told with its node
		found.Evidence = endingIn(found.Evidence, "Only its pods on node "+example.NodeName+" fail.")
	}
	return found
}
