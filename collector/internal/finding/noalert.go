package finding

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// WhyNoAlert is for a workload that has failing pods and no alert.
func WhyNoAlert(verdicts *Verdicts) string {
	status := &verdicts.Status
	switch {
	case verdicts.Routing.MaxSeverity == "none":
		return "The annotation workload-exporter/max-severity silences it."
	case status.Evidence != nil && status.Evidence.Doomed != nil:
		return "Its pods are available between restarts, and three of those make a crash loop."
	case status.Holding.Has(derive.Suspended):
		return "It is suspended."
	case status.Defined == 0 && status.Counted:
		return "Each pod has until its deadline to start."
	case status.Defined == 0:
		return "What was read lacks its controller or the nodes, so it cannot be judged in full."
	case verdicts.Workload.HasJobs():
		return "A Job alerts once it has failed, or has waited or stalled for 15 minutes."
	case !status.Holding.Has(derive.Failed):
		return "It is inside its deadline."
	case leftToTheNode(verdicts):
		return "A DaemonSet's pod on a dead node is left to the node's own alert."
	}
	return "It has as many available pods as it needs to be Operational."
}

// leftToTheNode keeps one dead node from raising an alert for each DaemonSet.
func leftToTheNode(verdicts *Verdicts) bool {
	return verdicts.Workload.Is(cluster.KindDaemonSet) && verdicts.Status.Detail(derive.Failed).Reason == cluster.CauseNodeNotReady.String()
}
