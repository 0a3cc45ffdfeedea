package placement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/fixture"
)

const zone, hostname = corev1.LabelTopologyZone, corev1.LabelHostname

// crowdedCluster has workloads on both sides of largeGroup, and scopes on both sides of wide.
func crowdedCluster(random *rand.Rand) *fixture.Cluster {
	c := &fixture.Cluster{}
	var nodes []string
	for i := range 70 {
		nodes = append(nodes, c.Node(fmt.Sprint("n", i), fixture.Pick(random, "a", "b", "c", "d", "")).Name)
	}
	for i := range 12 {
		c.Namespace(fmt.Sprint("ns", i)).Labels["tier"] = fixture.Pick(random, "x", "x", "x", "x", "y")
	}
	for i, node := range nodes[:40] {
		c.VolumeLimit(node, int32(i%3))
	}
	c.Disk("ns0/disk")
	c.Disk("ns0/other")
	claim, _ := c.Disk("ns0/solo")
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
	across := func(term *corev1.PodAffinityTerm) {
		term.LabelSelector = fixture.App(fmt.Sprint("w", random.IntN(3)))
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: fixture.Pick(random, nil, map[string]string{"tier": "x"}, map[string]string{"tier": "y"})}
	}
	honourTaints := func(constraint *corev1.TopologySpreadConstraint) {
		constraint.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	for i := range 10 {
		key := fixture.Pick(random, zone, hostname)
		rule := fixture.Pick(random, fixture.HostPort(80), fixture.AntiAffinity(hostname), fixture.AntiAffinity(hostname, across), fixture.Spread(key),
			fixture.Spread(key, honourTaints), fixture.Beside(key, "w0"), fixture.Mounts("solo"), fixture.Mounts("disk"), fixture.Mounts("other"), fixture.NodeSelector(zone, "a"),
			fixture.Requests("cpu", "3"))
		pods := c.Deployment(fmt.Sprintf("ns%d/w%d", random.IntN(2), i), 1, rule, fixture.Priority(random.Int32N(2)))
		for range fixture.Pick(random, 1, 5, largeGroup+5) {
			pods.On(fixture.Pick(random, nodes[:30]...))
		}
	}
	return c
}

func snapshotOf(objects []fixture.Object) *cluster.Snapshot {
	store := cluster.NewStore()
	for _, object := range objects {
		kind, _ := cluster.LookupKind(object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind())
		if record := convert.Record(object.DeepCopyObject().(cluster.Object)); record != nil {
			store.Put(kind, record)
		}
	}
	return store.Snapshot(cluster.AllKinds)
}

// answers asks where one more pod of each workload may go.
func answers(s *State) (sets []string) {
	for _, workload := range s.snapshot.Workloads {
		pod := s.NewPod(workload, "", workload.Pods[0].PodSpec)
		verdict := s.Filter(pod)
		if !slices.Equal(verdict.Open, s.Open(pod)) {
			panic("Filter and Open disagree")
		}
		preemptible := s.nodes.Every()
		keepRoomyAfterPreemption(s, pod, preemptible)
		sets = append(sets, fmt.Sprint(workload.ID, verdict.Open, verdict.Cause(), preemptible))
	}
	return sets
}

// A state that has been asked questions all along must agree with one that is made from objects changed in the same way.
func TestAChangedStateAgreesWithAFreshOne(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := crowdedCluster(random)
		state := New(snapshotOf(c.Objects))
		original := answers(New(snapshotOf(c.Objects)))
		find := func(name string) int {
			return slices.IndexFunc(c.Objects, func(object fixture.Object) bool { return object.GetName() == name })
		}
		for step := range 40 {
			// Asking at random moments builds the indexes in the middle of the changes.
			if random.IntN(4) == 0 {
				answers(state)
			}
			node, pod := random.Int32N(70), &state.snapshot.Pods[random.IntN(len(state.snapshot.Pods))]
			nodeObject := c.Objects[find(state.nodes.List[node].Name)].(*corev1.Node)
			switch choice := random.IntN(8); {
			case choice == 0:
				state.Cordon(node)
				fixture.Cordon(nodeObject)
			case choice == 1:
				state.Lose(node)
				fixture.Kill(nodeObject)
			case pod.Node == cluster.NoNode || pod == pod.Workload.Pods[0]:
			case choice == 2:
				state.Strand(pod, 1)
				c.Objects[find(pod.Name)].SetDeletionTimestamp(new(fixture.Ago(0)))
			case choice <= 4:
				state.Evict(pod)
				c.Objects = slices.Delete(c.Objects, find(pod.Name), find(pod.Name)+1)
			default:
				state.Place(state.NewPod(pod.Workload, fmt.Sprint("added-", step), pod.PodSpec), node)
				added := c.Objects[find(pod.Name)].DeepCopyObject().(*corev1.Pod)
				added.Name, added.Spec.NodeName, added.DeletionTimestamp = fmt.Sprint("added-", step), nodeObject.Name, nil
				c.Objects = append(c.Objects, added)
			}
		}
		if got, want := answers(state), answers(New(snapshotOf(c.Objects))); !slices.Equal(got, want) || slices.Equal(want, original) {
			t.Fatalf("seed %d: got\n%v\nwant\n%v", seed, got, want)
		}
		if state.Rollback(0); !slices.Equal(answers(state), original) {
			t.Fatalf("seed %d: a rollback leaves something behind", seed)
		}
	}
}

func TestObstaclesAccountForEveryClosedNode(t *testing.T) {
	rejecting := map[*rule]bool{}
	for seed := range uint64(12) {
		state := New(snapshotOf(crowdedCluster(rand.New(rand.NewPCG(seed, 1))).Objects))
		state.Cordon(40)
		for _, workload := range state.snapshot.Workloads {
			pod := state.NewPod(workload, "", workload.Pods[0].PodSpec)
			for _, rejection := range state.Filter(pod).Rejections {
				explained := state.nodes.None()
				for _, obstacle := range state.Obstacles(pod, rejection) {
					explained.Include(obstacle.Nodes)
				}
				if rejecting[rejection.rule] = true; !slices.Equal(explained, rejection.Nodes) {
					t.Errorf("seed %d, %v, %v: %v explains %v", seed, workload.ID, rejection.Cause(), explained, rejection.Nodes)
				}
			}
			// The second answer comes from counts by node, where the group is large.
			if first := state.OutlookOf(pod, workload.Pods).closed; !slices.Equal(first, New(state.snapshot).OutlookOf(pod, workload.Pods).closed) {
				t.Errorf("seed %d, %v: what others close depends on what was asked before", seed, workload.ID)
			}
		}
	}
	if len(rejecting) < len(rules) {
		t.Errorf("only %d of the %d rules came up", len(rejecting), len(rules))
	}
}
