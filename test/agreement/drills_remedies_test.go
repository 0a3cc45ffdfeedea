//go:build e2e

package agreement

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// remedy is what whatif must advise for a drain that blocks, and how to follow that.
type remedy struct {
	cause, advice string
	apply         func(w *world, namespace string)
	// prepare, if set, runs once the pods are up.
	prepare func(w *world, namespace string)
}

func patchBudget(patch string) func(*world, string) {
	return func(w *world, namespace string) {
		testkit.Get(w.Client.PolicyV1().PodDisruptionBudgets(namespace).Patch(w.ctx, "web-0", types.MergePatchType, []byte(patch), metav1.PatchOptions{}))
	}
}

func patchWeb(patch string) func(*world, string) {
	return func(w *world, namespace string) { w.patchDeployment(namespace, "web", patch) }
}

// writtenDrills block a drain in each way. Each has three zones of one node.
func writtenDrills() (drills []*drill) {
	oneUnavailable := patchBudget(`{"spec": {"minAvailable": null, "maxUnavailable": 1}}`)
	add := func(web service, mend remedy) {
		d := newDrill(fmt.Sprint("drill-written-", len(drills)), drain, 3, 1)
		web.name, web.kind, web.replicas, d.remedy = "web", "Deployment", 6, &mend
		d.add(web)
		drills = append(drills, d)
	}
	// No node has room for three of these pods, so the drained one holds two.
	const third = "3"
	roomy := service{cpu: "100m", rule: "zone spread that honors taints"}
	with := func(s service, budgets ...string) service { s.budgets = budgets; return s }
	crashing := roomy
	crashing.crashing = true

	add(with(roomy, "max=0"), remedy{cause: "BudgetTooStrict", advice: "Set maxUnavailable: 1", apply: oneUnavailable})
	add(with(roomy, "min=90%"), remedy{cause: "BudgetTooStrict", advice: "Set maxUnavailable: 1", apply: oneUnavailable})
	add(with(roomy, "min=6"), remedy{cause: "BudgetTooStrict", advice: "Run 7 or more replicas", apply: patchWeb(`{"spec": {"replicas": 7}}`)})
	add(with(roomy, "max=1", "min=1"), remedy{cause: "OverlappingBudgets", advice: "Delete all but one", apply: func(w *world, namespace string) {
		testkit.Must(w.Client.PolicyV1().PodDisruptionBudgets(namespace).Delete(w.ctx, "web-1", metav1.DeleteOptions{}))
	}})
	add(with(crashing, "max=1"), remedy{
		cause: "BudgetUsedUp", advice: "unhealthyPodEvictionPolicy: AlwaysAllow", apply: patchBudget(`{"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}}`),
	})
	add(with(service{cpu: "100m", rule: "zone spread"}, "max=1"), remedy{
		cause: "TopologySpread", advice: "nodeTaintsPolicy: Honor",
		apply: patchWeb(`{"spec": {"template": {"spec": {"topologySpreadConstraints": [{"topologyKey": "` + zone + `", "nodeTaintsPolicy": "Honor"}]}}}}`),
	})
	add(with(service{cpu: third}, "max=1"), remedy{cause: "InsufficientResources", advice: "node", apply: func(w *world, namespace string) {
		w.create((&Cluster{}).Node(namespace+"-added", "b", "pool="+namespace))
	}})
	add(with(roomy, "max=1"), remedy{
		cause: "Quota", advice: "Raise quota quota",
		prepare: func(w *world, namespace string) { w.createQuota(namespace, Resources("pods", "5")) },
		apply:   func(w *world, namespace string) { w.setQuota(namespace, Resources("pods", "6")) },
	})
	return drills
}
