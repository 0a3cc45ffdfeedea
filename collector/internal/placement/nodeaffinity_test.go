package placement

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func randomRules(random *rand.Rand) corev1.PodSpec {
	value := func() string { return fmt.Sprint(random.IntN(4)) }
	var terms []corev1.NodeSelectorTerm
	for range random.IntN(3) {
		var term corev1.NodeSelectorTerm
		for range random.IntN(3) {
			key := fixture.Pick(random, "few", "many", "none")
			term.MatchExpressions = append(term.MatchExpressions, fixture.Pick(random,
				corev1.NodeSelectorRequirement{Key: key, Operator: fixture.Pick[corev1.NodeSelectorOperator](random, "In", "NotIn"), Values: []string{value(), value()}},
				corev1.NodeSelectorRequirement{Key: key, Operator: fixture.Pick[corev1.NodeSelectorOperator](random, "Gt", "Lt"), Values: []string{value()}},
				corev1.NodeSelectorRequirement{Key: key, Operator: fixture.Pick[corev1.NodeSelectorOperator](random, "Exists", "DoesNotExist")}))
		}
		if random.IntN(3) == 0 {
			term.MatchFields = []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: fixture.Pick[corev1.NodeSelectorOperator](random, "In", "NotIn"), Values: []string{"n" + value()}}}
		}
		terms = append(terms, term)
	}
	return corev1.PodSpec{
		NodeSelector: fixture.Pick(random, nil, nil, map[string]string{"few": value()}),
		Affinity:     fixture.Pick(random, nil, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}}),
		Tolerations: fixture.Pick(random, nil, []corev1.Toleration{{Operator: "Exists"}},
			[]corev1.Toleration{{Key: "taint", Value: value(), Effect: fixture.Pick[corev1.TaintEffect](random, "", "NoSchedule", "NoExecute")}}),
	}
}

// The sets of nodes must agree with the scheduler's own helpers, which ask one node at a time.
func TestEligibilityAgreesWithKubernetes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	c, store := &fixture.Cluster{}, cluster.NewStore()
	var nodes []*corev1.Node
	for i := range 150 {
		node := c.Node(fmt.Sprint("n", i), "", fixture.Pick(random, "other=", fmt.Sprint("few=", random.IntN(4))), fixture.Pick(random, "other=", fmt.Sprint("many=", i), fmt.Sprint("many=", i/2)))
		node.Spec.Taints = fixture.Pick(random, nil, []corev1.Taint{{Key: "taint", Value: fmt.Sprint(random.IntN(4)), Effect: fixture.Pick[corev1.TaintEffect](random, "NoSchedule", "NoExecute", "PreferNoSchedule")}})
		nodes = append(nodes, node)
		store.Put(cluster.KindNode, convert.Record(node.DeepCopy()))
	}
	snapshot := store.Snapshot(cluster.AllKinds)
	state, outcomes := New(snapshot), map[bool]int{}
	for range 1000 {
		pod := &corev1.Pod{Spec: randomRules(random)}
		eligible, required := state.Eligible(&convert.Record(pod.DeepCopy()).(*cluster.Pod).PodSpec), nodeaffinity.GetRequiredNodeAffinity(pod)
		for _, node := range nodes {
			selected, err := required.Match(node)
			_, untolerated := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, pod.Spec.Tolerations,
				func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }, true)
			want := selected && !untolerated
			if outcomes[want]++; err != nil || eligible.Has(snapshot.Nodes.Index(node.Name)) != want {
				t.Fatalf("want %v (%v) for node %v and pod %v", want, err, node, pod.Spec.String())
			}
		}
	}
	if min(outcomes[true], outcomes[false]) < 10_000 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}
