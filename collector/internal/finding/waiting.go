package finding

import (
	"cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// unanswered explains a pod that has no node, and that the scheduler has not turned down.
func unanswered(w Writer, pod *cluster.PodInfo) Finding {
	subject := "Pod " + pod.Name
	switch claim, provisioning := derive.AwaitedClaim(w.view, pod); {
	case pod.Placement.ClaimsDevices:
		if event := w.view.PodEvent(pod.Pod, cluster.EventDevices); event != nil {
			return Finding{
				Evidence: because(subject+" cannot get its resource claim", event.Message), Detail: w.quoted(event.Message),
				Remedy: advice(event.Message, "Check its resourceClaims and their templates.", describePod(pod.Pod)),
			}
		}
		return Finding{Evidence: subject + " waits for its resource claims.", Remedy: "Check that they and their templates exist: " + kubectl(pod.Namespace, "get resourceclaims,resourceclaimtemplates")}
	case provisioning:
		return Finding{Evidence: subject + " waits for its volume: " + claimProblem(w, claim) + ".", Remedy: claimRemedy(w, pod.Workload, claim)}
	case pod.Gang != "":
		return Finding{Evidence: subject + " waits for the rest of its pod group " + pod.Gang + ".", Remedy: "Check that the group exists, and that enough of its pods do: " + describePod(pod.Pod)}
	case pod.NominatedNode != "":
		return Finding{Evidence: subject + " is nominated for node " + pod.NominatedNode + ", and not yet bound to it.", Remedy: "Read its Events: " + describePod(pod.Pod)}
	}
	return Finding{
		Evidence: subject + " has not been looked at by " + cmp.Or(pod.Placement.Scheduler, "the scheduler") + ".",
		Remedy:   "Check that " + cmp.Or(pod.Placement.Scheduler, "kube-scheduler") + " is running, and that the pod's schedulerName is right.",
	}
}
