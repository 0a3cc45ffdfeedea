package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Restart is the evidence that a workload is restarting: a container in a slow loop, or else the first of several evictions.
type Restart struct {
	Pod       *cluster.Pod
	Container *cluster.Container
	// OneNode is set if all of the evictions were from the node of Pod.
	OneNode bool
}

// Evicted reports whether the kubelet's evictions are what restarts the workload.
func (r *Restart) Evicted() bool { return r.Container == nil }

// Cause is Evicted or Restarting.
func (r *Restart) Cause() string {
	if r.Evicted() {
		return "Evicted"
	}
	return "Restarting"
}

func restartOf(v *View, workload *cluster.Workload) *Restart {
	var oldest *cluster.PodInfo
	for _, pod := range workload.Pods {
		if len(pod.Containers) > 0 && !pod.Terminating() && pod.Restarting(v.Now) != nil && (oldest == nil || cluster.CompareAge(pod, oldest) < 0) {
			oldest = pod
		}
	}
	if oldest != nil {
		return &Restart{Pod: oldest.Pod, Container: oldest.Restarting(v.Now)}
	}
	const evictions, within = 3, 60 * 60
	var recent []*cluster.Pod
	for _, history := range workload.History {
		for _, pod := range history.Failed {
			if pod.Evicted && v.Now < pod.Finished.Add(within) {
				recent = append(recent, pod)
			}
		}
	}
	if len(recent) < evictions {
		return nil
	}
	first := slices.MinFunc(recent, func(a, b *cluster.Pod) int {
		return cmp.Or(cmp.Compare(a.Finished, b.Finished), strings.Compare(a.Name, b.Name))
	})
	return &Restart{Pod: first, OneNode: !slices.ContainsFunc(recent, func(pod *cluster.Pod) bool { return pod.NodeName != first.NodeName })}
}
