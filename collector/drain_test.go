package collector

import (
	"testing"

	policyv1 "k8s.io/api/policy/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestBudgetsThatWouldBlockADrain(t *testing.T) {
	for _, test := range []struct{ minAvailable, maxUnavailable, want string }{
		{"3", "", "1"}, {"2", "", "none"}, {"80%", "", "1"}, {"66%", "", "none"}, {"", "0", "1"}, {"", "0%", "1"}, {"", "10%", "none"}, {"", "", "1"},
	} {
		scenario(t, test.minAvailable+"/"+test.maxUnavailable, func(c *Cluster) string {
			c.Deployment("shop/web", 3).On("a", "b").Unready(minute) // full health is what counts
			c.Budget("shop/keep", "web", test.minAvailable, test.maxUnavailable)
			c.Budget("other/keep", "web", "9", "")
			return `workload_drain_block_predicted{poddisruptionbudget="keep"} ` + test.want
		})
	}
	scenario(t, "two budgets on one pod", func(c *Cluster) string {
		c.Deployment("shop/web", 3).On("a", "b", "c")
		c.Budget("shop/one", "web", "1", "")
		c.Budget("shop/two", "web", "1", "")
		return `workload_finding_info{topic="drain",cause="OverlappingBudgets"} 1`
	})
	scenario(t, "one budget on two workloads counts both", func(c *Cluster) string {
		c.Deployment("shop/blue", 1, Label("app", "web")).On("a")
		c.Deployment("shop/green", 1, Label("app", "web")).On("b")
		c.Budget("shop/keep", "web", "1", "")
		return "workload_drain_block_predicted none"
	})
	scenario(t, "DaemonSets, and workloads with no pod", func(c *Cluster) string {
		c.DaemonSet("shop/agent").On("a", "b", "c")
		c.Deployment("shop/web", 0)
		c.Budget("shop/agent", "agent", "3", "")
		c.Budget("shop/web", "web", "1", "")
		Cordon(nodeA(c))
		return "workload_drain_block_predicted none\nworkload_drain_blocked_pods none"
	})
}

func TestPodsThatBlockADrain(t *testing.T) {
	for name, test := range map[string]struct {
		spoil func(cordoned, other Pod, budget *policyv1.PodDisruptionBudget)
		want  string
	}{
		"the budget has room":        {func(Pod, Pod, *policyv1.PodDisruptionBudget) {}, "none"},
		"another pod has used it up": {func(_, other Pod, _ *policyv1.PodDisruptionBudget) { other.Unready(hour) }, "1"},
		"it is the unready one":      {func(pod, _ Pod, _ *policyv1.PodDisruptionBudget) { pod.Unready(hour) }, "none"},
		"both are unready":           {func(pod, other Pod, _ *policyv1.PodDisruptionBudget) { pod.Unready(hour); other.Unready(hour) }, "1"},
		"AlwaysAllow": {func(pod, other Pod, budget *policyv1.PodDisruptionBudget) {
			pod.Unready(hour)
			other.Unready(hour)
			budget.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
		}, "none"},
		"it is pending": {func(pod, other Pod, _ *policyv1.PodDisruptionBudget) {
			pod.Waiting("ContainerCreating", hour)
			other.Unready(hour)
		}, "none"},
	} {
		scenario(t, name, func(c *Cluster) string {
			Cordon(nodeA(c))
			web := c.Deployment("shop/web", 2)
			test.spoil(web.On("a"), web.On("b"), c.Budget("shop/keep", "web", "", "1"))
			return "workload_drain_blocked_pods " + test.want
		})
	}
}

func TestSinglePointsOfFailure(t *testing.T) {
	for name, test := range map[string]struct {
		build func(*Cluster)
		want  string
	}{
		"one node":             {func(c *Cluster) { c.Deployment("shop/web", 2).On("a", "a") }, "workload_topology_on_one_node 2"},
		"it has no other node": {func(c *Cluster) { c.Deployment("shop/web", 2, NodeSelector(hostname, "a")).On("a", "a") }, "workload_topology_on_one_node none"},
		"it shares a disk":     {func(c *Cluster) { c.Disk("shop/data"); c.Deployment("shop/web", 2, Mounts("data")).On("a", "a") }, "workload_topology_on_one_node none"},
		"two of three":         {func(c *Cluster) { c.StatefulSet("shop/web", 3).On("a", "a", "b") }, `workload_topology_majority_pods{domain="zone-a"} 2`},
		"a pod-owning kind": {func(c *Cluster) {
			_, pods := c.Custom("example.com/v1", "Brokers", "shop/web")
			pods.On("a", "a", "b")
		}, "workload_topology_majority_pods 2"},
		"a Deployment has no quorum": {func(c *Cluster) { c.Deployment("shop/web", 3).On("a", "a", "b") }, "workload_topology_majority_pods none"},
		"half is no majority":        {func(c *Cluster) { c.StatefulSet("shop/web", 4).On("a", "a", "b", "b") }, "workload_topology_majority_pods none"},
		"three in two zones":         {func(c *Cluster) { c.StatefulSet("shop/web", 3).On("a", "a", "b"); taint(c, "c") }, "workload_topology_majority_pods none"},
		"four in two zones":          {func(c *Cluster) { c.StatefulSet("shop/web", 4).On("a", "a", "a", "b"); taint(c, "c") }, "workload_topology_majority_pods 3"},
	} {
		scenario(t, name, func(c *Cluster) string { test.build(c); return test.want })
	}
}
