package finding

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Containers returns a line on each container of a pod that is not ready or has restarted often.
func (w Writer) Containers(pod *cluster.Pod) (lines []string) {
	for _, container := range pod.Containers {
		state := cmp.Or(container.Waiting, "stopped")
		if container.RunningSince != 0 {
			state = "running since " + moment(container.RunningSince) + choose(container.Ready, "", ", not ready")
		}
		facts := []string{container.Name + choose(container.Init, " (init)", "") + ": " + state, "image " + container.Image}
		if container.Restarts > 0 {
			facts = append(facts, count(int(container.Restarts), "restart"))
		}
		if run := container.LastRun; run != nil {
			facts = append(facts, fmt.Sprintf("last run ended after %s with %s, exit code %d", duration(run.Lasted), cmp.Or(run.Reason, "no reason"), run.ExitCode))
		}
		if container.MemoryLimit > 0 {
			facts = append(facts, "memory limit "+Quantity("memory", container.MemoryLimit))
		}
		lines = append(lines, strings.Join(facts, "; "))
	}
	return lines
}

// Occupants is Figures, and for a lack of room also names the pods that take the most on the node with the most free.
func (w Writer) Occupants(obstacle placement.Obstacle) string {
	figures := w.Figures(obstacle)
	lacks, _ := obstacle.Reason.(placement.Lacks)
	if figures == "" {
		return ""
	}
	node := w.view.Placement.Roomiest(lacks, obstacle.Nodes).Node
	taken := map[cluster.ID]int64{}
	for _, pod := range w.view.Placement.PodsOn(node) {
		for i, usage := range pod.Resources.Usage {
			if usage.Name == lacks.Name && usage.Reserved > 0 {
				taken[pod.Holder()] = cluster.Sum(taken[pod.Holder()], w.view.Placement.Reserved(&pod.Resources.Usage[i]))
			}
		}
	}
	var largest []string
	for _, holder := range slices.SortedFunc(maps.Keys(taken), func(a, b cluster.ID) int { return cmp.Or(cmp.Compare(taken[b], taken[a]), a.Compare(b)) }) {
		largest = append(largest, holder.String()+" ("+Quantity(lacks.Name, taken[holder])+")")
	}
	if len(largest) == 0 {
		return figures
	}
	return figures + " The rest there is taken by " + list(largest) + "."
}
