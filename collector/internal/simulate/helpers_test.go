package simulate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

const zone, host = corev1.LabelTopologyZone, corev1.LabelHostname

// nodes returns a cluster whose nodes n0, n1 and so on lie in three zones in turn, and have 8 CPUs each.
func nodes(count int) (c *Cluster, names []string) {
	c = &Cluster{}
	for i := range count {
		names = append(names, c.Node(fmt.Sprint("n", i), fmt.Sprint("zone-", i%3)).Name)
	}
	return c, names
}

func snapshotOf(c *Cluster) *cluster.Snapshot {
	store := cluster.NewStore()
	for _, object := range c.Objects {
		kind, _ := cluster.LookupKind(object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind())
		if record := convert.Record(object.DeepCopyObject().(cluster.Object)); record != nil {
			store.Put(kind, record)
		}
	}
	return store.Snapshot(cluster.AllKinds)
}

func viewOf(snapshot *cluster.Snapshot, fixed bool) *derive.View {
	return derive.NewView(snapshot, cluster.Time(Now.Unix()), derive.Options{NodesFixed: fixed, FromDump: true})
}

func worldOf(c *Cluster, fixed bool) *World { return NewWorld(viewOf(snapshotOf(c), fixed)) }

func (w *World) named(name string) *cluster.Workload {
	return w.Workloads[slices.IndexFunc(w.Workloads, func(workload *cluster.Workload) bool { return workload.Name == name })]
}

// summary leaves out the evidence, and the verdicts that are 0.
func summary(deadlocks []Deadlock) (text string) {
	for _, d := range deadlocks {
		if d.Present || d.Predicted {
			text += fmt.Sprintf("[%v present=%t predicted=%t required=%d]", d.Cause, d.Present, d.Predicted, d.RequiredMaxUnavailable)
		}
	}
	return text
}

// randomCluster has a Deployment shop/web with up to three limits, whose pods lie where the scheduler could have put them.
func randomCluster(random *rand.Rand) *Cluster {
	c, oneIn := &Cluster{}, func(n int) bool { return random.IntN(n) == 0 }
	var nodes []*corev1.Node
	for i := range 2 + random.IntN(6) {
		node := c.Node(fmt.Sprint("n", i), Pick(random, "a", "a", "b", "b", "c", "c", ""))
		if nodes = append(nodes, node); oneIn(2) {
			trait := Pick(random, HostPort(80), Requests("cpu", "4"), Requests("cpu", "8"), Label("app", "cache"), Label("app", "web"),
				AntiAffinity(Pick(random, host, zone), func(term *corev1.PodAffinityTerm) { term.LabelSelector = App("web") }))
			c.StatefulSet(fmt.Sprint("shop/other-", i), 1, trait, Priority(Pick[int32](random, 0, 0, -1))).On(node.Name)
		}
	}
	c.Disk("shop/data")
	byRevision := func(constraint *corev1.TopologySpreadConstraint) {
		constraint.MatchLabelKeys = []string{cluster.LabelTemplateHash}
	}
	options := []Option{Requests("cpu", Pick(random, "100m", "100m", "3", "5"))}
	for range random.IntN(3) {
		options = append(options, Pick(random, HostPort(80), AntiAffinity(host), AntiAffinity(zone), AntiAffinity(host, PerRevision), AntiAffinity(zone, PerRevision),
			Spread(zone), Spread(zone), Spread(zone, byRevision), Spread(host), Beside(host, "cache"), Beside(zone, "web"), Mounts("data")))
	}
	replicas := 1 + random.IntN(5)
	web := c.Deployment("shop/web", int32(replicas), options...).Rolling(Pick(random, "1", "1", "25%", "100%"), Pick(random, "0", "0", "1", "2"))
	addPod := func() {
		pod := web.Pending(time.Hour, "")
		w := worldOf(c, true)
		at := slices.IndexFunc(w.Pods, func(info cluster.PodInfo) bool { return info.Name == pod.Name })
		if open := w.Nodes.Names(w.Placement.Open(&w.Pods[at]), len(nodes)); len(open) > 0 {
			c.Objects = c.Objects[:len(c.Objects)-1]
			web.On(Pick(random, open...))
		}
	}
	for range replicas {
		addPod()
	}
	if oneIn(4) {
		Cordon(Pick(random, nodes...))
	}
	if oneIn(3) {
		web.Update(Image("v2"))
		addPod()
	}
	if pods := len(snapshotOf(c).Pods); oneIn(4) {
		c.Quota("shop/allowance", "pods", fmt.Sprint(pods+random.IntN(2)), fmt.Sprint(pods))
	}
	if oneIn(2) {
		c.Budget("shop/keep", "web", "", Pick(random, "0", "1", "2"))
	}
	return c
}
