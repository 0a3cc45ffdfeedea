package finding

import (
	"fmt"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

func lackingVolume(workload *cluster.Workload, lacking *derive.LackingVolume) Finding {
	return Finding{
		Cause: derive.ReasonNeedsPodDeletion, Pod: lacking.Pod.Name, Node: lacking.Pod.NodeName,
		Evidence: "Pod " + lacking.Pod.Name + " is older than the claim template " + lacking.Template +
			", and cannot get that volume in place. The StatefulSet neither updates nor creates a later pod meanwhile.",
		Remedy: "Delete such pods one at a time, from the lowest ordinal up, and wait for each to be Ready: " + kubectl(workload.Namespace, "delete pod", lacking.Pod.Name),
	}
}

// withHalts adds what an unavailable pod does to the rest of its workload.
func withHalts(found Finding, evidence *derive.Evidence) Finding {
	if len(evidence.HeldBack) > 0 {
		found.Evidence = endingIn(found.Evidence, "Under OrderedReady, that holds back "+list(evidence.HeldBack)+".")
	}
	switch used := evidence.UsedUp; {
	case used == nil:
	case used.Setting == "":
		found.Evidence = endingIn(found.Evidence, "Its rollout takes no other pod meanwhile.")
	default:
		found.Evidence = endingIn(found.Evidence, fmt.Sprintf("Pods on dead nodes use up its %s of %d, so its rollout takes no other pod.", used.Setting, used.Allowed))
		found.Remedy = sentences(fmt.Sprintf("Set %s to %d to let the rollout go on.", used.Setting, used.Needed), found.Remedy)
	}
	return found
}

// mayNeedNewTemplate holds for the causes whose remedy can be a change to the template.
func mayNeedNewTemplate(cause cluster.Cause) bool {
	switch cause {
	case cluster.CauseVolumeUnbound, cluster.CauseVolumeStranded, cluster.CauseVolumeConflict, cluster.CauseNodeNotReady:
		return false
	}
	return telling(cause)
}

// withPodDeletion completes a StatefulSet's remedy, since its controller waits for the stuck pod before it uses a new template.
func withPodDeletion(found Finding, workload *cluster.Workload) Finding {
	if !workload.Is(cluster.KindStatefulSet) || found.Pod == "" {
		return found
	}
	command := kubectl(workload.Namespace, "delete pod", found.Pod)
	if strings.HasSuffix(found.Remedy, ".") {
		found.Remedy = endingIn(found.Remedy, "After a change to the template, delete the stuck pod: "+command)
	} else { // it ends in a command to paste
		found.Remedy = `After a change to the template, run "` + command + `". ` + found.Remedy
	}
	return found
}
