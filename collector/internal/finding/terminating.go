package finding

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func terminating(w Writer, pod *cluster.Pod) Finding {
	if w.view.Now <= pod.Deleted {
		return Finding{Evidence: "Pod " + pod.Name + " is shutting down.", Remedy: "Wait for its grace period to end."}
	}
	overdue := "Pod " + pod.Name + " has outlived its grace period"
	switch event := w.view.PodEvent(pod, cluster.EventStop); {
	case event != nil && (pod.Phase != cluster.PhaseFinished || len(pod.Finalizers) == 0):
		return Finding{
			Evidence: because(overdue+", and the kubelet of node "+pod.NodeName+" reports FailedKillPod", event.Message), Detail: w.quoted(event.Message),
			Remedy: advice(event.Message, "Check the container runtime on that node.", describePod(pod)),
		}
	case len(pod.Finalizers) > 0:
		return Finding{
			Evidence: overdue + ", and has the finalizer " + list(pod.Finalizers) + ".",
			Remedy:   "Check the controller that owns the finalizer. If that controller is gone, remove the finalizer: " + kubectl(pod.Namespace, "edit pod", pod.Name),
		}
	}
	return Finding{
		Evidence: overdue + " on node " + pod.NodeName + ".",
		Remedy:   "Read the kubelet's log on that node for a container or a volume that it cannot release.",
	}
}

// lingering explains a pod that does not go. It may have ended.
func lingering(w Writer, pod *cluster.Pod) Finding {
	found := terminating(w, pod)
	found.Cause, found.Pod, found.Node = cluster.CauseTerminating.String(), pod.Name, pod.NodeName
	return found
}

func nameTaken(w Writer, pod *cluster.Pod) Finding {
	found := lingering(w, pod)
	found.Evidence += " It has ended, but keeps the name that its replacement needs."
	return found
}
