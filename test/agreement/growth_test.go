//go:build e2e

package agreement

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var withKarpenter = flag.Bool("karpenter", false, "also run the drills in which Karpenter adds nodes, which take several minutes however few they are")

// TestGrowth is TestDrills on packed nodes, with --nodes.add and a real Karpenter.
func TestGrowth(t *testing.T) {
	if !*withKarpenter {
		t.Skip("it needs -karpenter")
	}
	if !controlplane.InOwnNetwork(t) {
		return
	}
	counts := tally{}
	for seeds := range batches() {
		// Karpenter counts the zones of all pools as spread domains, so the drills that lose one have a cluster of their own.
		byZones := map[bool][]*drill{}
		for _, seed := range seeds {
			random := seeded(seed)
			d := newDrill(fmt.Sprint("growth-", seed), []string{drain, lose, each}[seed%3], len(zoneNames), 1+random.IntN(2)).populate(random)
			byZones[d.kind == lose] = append(byZones[d.kind == lose], d)
		}
		for loses, drills := range byZones {
			inMortalWorld(t, fmt.Sprint(seeds[0], "-", loses), func(w *world) {
				w.startKarpenter(drills, map[bool][]string{false: zoneNames, true: zoneNames[1:]}[loses])
				w.drill(drills, counts)
			})
		}
	}
	counts.log(t)
	counts.require(t, *caseCount/10, "a drain blocked", "pods were lost", "all was well")
	counts.require(t, *caseCount/4, "nodes were added")
	counts.require(t, *caseCount*2/3, "whatif was certain")
}

func (w *world) startKarpenter(drills []*drill, zones []string) {
	const unlimited = "100000"
	pools := []string{controlplane.NodePool(pulseName, unlimited, zones...)}
	for _, d := range drills {
		pools = append(pools, controlplane.NodePool(d.name, unlimited, zones...))
	}
	testkit.Must(w.StartKarpenter(w.ctx))
	testkit.Must(w.Apply(w.ctx, pools...))
	// With a host port, each pulse needs a node of its own.
	w.patchDeployment(pulseName, pulseName, `{"spec": {"template": {"spec": {"containers": [{"name": "app", "ports": [{"containerPort": 80, "hostPort": 80}]}]}}}}`)
	w.grows = true
}

// pack fills the nodes that a drill leaves alone, and notes how many each drill has.
func (w *world) pack(drills []*drill) {
	used := map[string]int64{}
	for _, pod := range w.pods() {
		if pod.Status.Phase != corev1.PodSucceeded {
			used[pod.Spec.NodeName] += pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
		}
	}
	forEach(drills, func(d *drill) {
		nodes, fillers := w.nodesOf(d), &site{name: d.name}
		for _, node := range nodes {
			if free := node.Status.Allocatable.Cpu().MilliValue() - used[node.Name]; free > 0 && !slices.Contains(d.targets, node.Name) {
				// No pod may take a filler's room, or the drill would need no node.
				fillers.pin("filler", node.Name, Requests("cpu", resource.NewMilliQuantity(free, resource.DecimalSI).String()),
					func(t *corev1.PodTemplateSpec) { t.Spec.PriorityClassName = "high" })
			}
		}
		w.create(fillers.Objects...)
		d.nodesBefore = len(nodes)
	})
	w.rest()
}

func (w *world) nodesOf(d *drill) []corev1.Node {
	return testkit.Get(w.Client.CoreV1().Nodes().List(w.ctx, metav1.ListOptions{LabelSelector: "pool=" + d.name})).Items
}

// compareNodes only counts. Karpenter adds nodes as the pods come, and so may need more than the fewest.
func (w *world) compareNodes(d *drill, said *collector.Outcome, counts tally) {
	added, foretold := len(w.nodesOf(d))-d.nodesBefore, 0
	for _, like := range said.NodesAdded {
		foretold += like.Count
	}
	if added > 0 {
		counts["nodes were added"]++
	}
	counts[fmt.Sprintf("Karpenter added %+d nodes beyond those foretold", added-foretold)]++
}
