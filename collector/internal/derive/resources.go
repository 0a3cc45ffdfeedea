package derive

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Total is one resource, summed over pods.
type Total struct {
	Name                           string
	Requested, Allocated, Reserved int64
	Allocatable                    int64 // for nodes only
}

// Totals is a list of totals, sorted by name.
type Totals []Total

func (t *Totals) of(name string) *Total {
	for i := range *t {
		if (*t)[i].Name == name {
			return &(*t)[i]
		}
	}
	at, _ := slices.BinarySearchFunc(*t, name, func(total Total, name string) int { return strings.Compare(total.Name, name) })
	*t = slices.Insert(*t, at, Total{Name: name})
	return &(*t)[at]
}

func addPod(v *View, totals *Totals, pod *cluster.Pod) {
	for i := range pod.Resources.Usage {
		usage := &pod.Resources.Usage[i]
		total := totals.of(usage.Name)
		total.Requested = cluster.Sum(total.Requested, usage.Requested)
		if !pod.Placed() {
			continue
		}
		total.Allocated = cluster.Sum(total.Allocated, usage.Allocated)
		total.Reserved = cluster.Sum(total.Reserved, v.Placement.Reserved(usage))
	}
}

// PodResources is a workload's totals and the pods that are being resized.
type PodResources struct {
	Totals   Totals
	Resizing []*cluster.Pod
	// Template holds what the pods would ask for if they were made anew, for the resources in which that differs.
	Template cluster.Resources
}

// ResourcesOf sums a workload's pods.
func ResourcesOf(v *View, workload *cluster.Workload) PodResources {
	var resources PodResources
	if workload.Partial {
		return resources
	}
	if len(workload.Pods) > 0 {
		resources.Totals = make(Totals, 0, len(workload.Pods[0].Resources.Usage))
	}
	for _, pod := range workload.Pods {
		addPod(v, &resources.Totals, pod.Pod)
		if pod.Resize != nil {
			resources.Resizing = append(resources.Resizing, pod.Pod)
		}
	}
	slices.SortFunc(resources.Resizing, func(a, b *cluster.Pod) int { return strings.Compare(a.Name, b.Name) })
	resources.Template = madeAnew(v, workload, resources.Totals)
	return resources
}

// madeAnew compares only what the template declares, so that an injected sidecar is no difference.
func madeAnew(v *View, workload *cluster.Workload, totals Totals) (differing cluster.Resources) {
	controller := workload.Controller
	if controller == nil || controller.Template == nil || workload.HasJobs() || !controller.Observed {
		return nil
	}
	var changes Totals
	template := controller.Template.Resources
	for _, pod := range workload.Pods {
		if pod.Parent == nil || pod.Resources == template {
			continue
		}
		if pod.Parent.Template != nil && pod.Parent.Template != controller.Template { // a custom kind is rolling out
			return nil
		}
		for _, declared := range template.Declared {
			if change := declared.Value - requestOf(pod, declared); change != 0 {
				changes.of(declared.Name).Requested += change
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if _, outdated, rest, sure := PodsByRevision(v, workload); !sure || len(outdated)+len(rest) > 0 {
		return nil
	}
	for _, change := range changes {
		if at := slices.IndexFunc(totals, func(total Total) bool { return total.Name == change.Name }); change.Requested != 0 {
			if at >= 0 {
				change.Requested += totals[at].Requested
			}
			differing = append(differing, cluster.Amount{Name: change.Name, Value: max(0, change.Requested)})
		}
	}
	return differing
}

func requestOf(pod *cluster.PodInfo, declared cluster.Request) int64 {
	for _, request := range pod.Resources.Declared {
		if request.Container == declared.Container && request.Name == declared.Name {
			return request.Value
		}
	}
	return 0
}

// DomainRoom is what is unreserved in one domain, on the nodes that are Ready and not cordoned.
type DomainRoom struct {
	Key, Domain string
	// Free holds each amount as its Allocatable.
	Free Totals
}

// RoomByDomain takes the result of NodeTotals. A domain whose nodes are all closed has 0 of what they offer.
func RoomByDomain(v *View, nodes []Totals) (rooms []DomainRoom) {
	for _, key := range v.Options.TopologyKeys {
		domains, first := v.Nodes.FailureDomains(key), len(rooms)
		for _, name := range domains.Names {
			rooms = append(rooms, DomainRoom{Key: key, Domain: name})
		}
		for node := range domains.Labelled.Clone().All() {
			open, room := v.Nodes.Ready.Has(node) && !v.Placement.CordonedNodes().Has(node), &rooms[first+int(domains.Of(node))]
			for _, total := range nodes[node] {
				if free := room.Free.of(total.Name); open {
					free.Allocatable = cluster.Sum(free.Allocatable, max(0, total.Allocatable-total.Reserved))
				}
			}
		}
	}
	return rooms
}

// NodeTotals returns each node's totals, in the order of the snapshot's nodes. A pod counts as one of the resource "pods".
func NodeTotals(v *View) []Totals {
	totals := make([]Totals, len(v.Nodes.List))
	for i, node := range v.Nodes.List {
		totals[i] = make(Totals, len(node.Allocatable))
		for j, amount := range node.Allocatable {
			totals[i][j] = Total{Name: amount.Name, Allocatable: amount.Value}
		}
	}
	for i := range v.Pods {
		if pod := &v.Pods[i]; pod.Node != cluster.NoNode {
			addPod(v, &totals[pod.Node], pod.Pod)
			pods := totals[pod.Node].of(cluster.ResourcePods)
			pods.Requested, pods.Allocated, pods.Reserved = pods.Requested+1, pods.Allocated+1, pods.Reserved+1
		}
	}
	return totals
}

// resizeDeadline is how long a resize may take before it counts as stuck.
const resizeDeadline cluster.Seconds = 15 * 60

// StuckStage returns the stage in which a pod's resize is stuck, or nil.
func StuckStage(resize *cluster.Resize, now cluster.Time) (stuck *cluster.ResizeStage) {
	for i := range resize.Stages {
		stage := &resize.Stages[i]
		if stage.State == cluster.ResizeInfeasible || stage.State == cluster.ResizeError {
			return stage
		}
		if stuck == nil && stage.Since != 0 && now >= stage.Since.Add(resizeDeadline) {
			stuck = stage
		}
	}
	return stuck
}
