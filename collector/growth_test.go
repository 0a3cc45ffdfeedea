package collector

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// packed gives each of the three nodes a pod of web that leaves no room for a second.
func packed(c *Cluster, options ...Option) {
	c.Deployment("shop/web", 3, append(options, Requests("cpu", "5"))...).On("a", "b", "c")
}

func TestLikeNodes(t *testing.T) {
	drainA, loseA := Scenario{Drain: []string{"a"}}, Scenario{Lose: []string{"a"}}
	for name, test := range map[string]struct {
		build        func(*Cluster)
		scenario     Scenario
		plain, grown []string
	}{
		"a drained node is copied":   {func(c *Cluster) { packed(c) }, drainA, []string{"web 3>2>2", "growable", "needed [{a zone-a 1}]"}, []string{"web 3>2>3", "added [{a zone-a 1}]"}},
		"a lost one is not":          {func(c *Cluster) { packed(c) }, loseA, []string{"growable"}, []string{"web 3>2>3", "added [{b zone-b 1}]"}},
		"none is added without need": {func(c *Cluster) { c.Deployment("shop/web", 2).On("a", "b") }, drainA, []string{"needed []"}, []string{"added []"}},
		"nor for a pod that waited before": {func(c *Cluster) {
			web := c.Deployment("shop/web", 4, Requests("cpu", "5"))
			web.On("b", "c")
			web.Pending(hour, noRoom)
			c.Deployment("shop/small", 1).On("a")
		}, drainA, []string{"needed []"}, []string{"added []"}},
		"the cause is the one that would remain": {func(c *Cluster) { packed(c, Spread(zone)) }, loseA,
			[]string{"web 3>2>2 left 0 TopologySpread", "nodeTaintsPolicy", "!growable", "needed []"}, []string{"web 3>2>2 left 0 TopologySpread", "added []"}},
		"a spare node is no spread domain until it comes": {func(c *Cluster) {
			c.Deployment("shop/web", 3, Spread(hostname, func(s *corev1.TopologySpreadConstraint) { s.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) })).On("a", "b", "c")
		}, drainA, []string{"web 3>2>3"}, []string{"web 3>2>3", "added []"}},
		"a copy has its daemons": {func(c *Cluster) {
			c.DaemonSet("shop/agent", Requests("cpu", "2")).On("a", "b", "c")
			c.Deployment("shop/web", 4, Requests("cpu", "4")).On("a", "a", "b", "c")
		}, drainA, []string{"growable"}, []string{"added [{a zone-a 2}]"}},
		"and its lasting taints": {func(c *Cluster) {
			packed(c)
			taint(c, "a")
		}, drainA, []string{"growable"}, []string{"added [{b zone-b 1}]"}},
		"but no cordon, and no taint of an autoscaler": {func(c *Cluster) {
			packed(c, NodeSelector(zone, "zone-a"))
			Cordon(nodeA(c))
			nodeA(c).Spec.Taints = append(nodeA(c).Spec.Taints, corev1.Taint{Key: "karpenter.sh/disrupted", Effect: corev1.TaintEffectNoSchedule})
		}, drainA, []string{"growable"}, []string{"web 3>2>3", "added [{a zone-a 1}]"}},
		"and a name of its own": {func(c *Cluster) {
			c.BoundClaim("shop/data", "a")
			c.Deployment("shop/web", 1, Mounts("data")).On("a")
			c.Deployment("shop/api", 1, NodeSelector(hostname, "a")).On("a")
		}, drainA, []string{"!growable"}, []string{"web 1>0>0", "api 1>0>0", "added []"}},
		"and its limit on volumes": {func(c *Cluster) { atVolumeLimit(c, 0) }, drainA, []string{"growable"}, []string{"web 1>0>1"}},
		"the largest of a sort is copied": {func(c *Cluster) {
			c.Node("d", "zone-b").Status.Allocatable = Resources("cpu", "16", "memory", "32Gi", "pods", "110")
			c.Deployment("shop/web", 6, Requests("cpu", "8")).On("a", "b", "c", "d", "d")
		}, Scenario{Drain: []string{"a", "c"}}, []string{"growable"}, []string{"added [{d zone-b 1}]"}},
		"a label that a pod selects makes a sort": {func(c *Cluster) {
			c.Node("d", "zone-a", "pool=special")
			c.Deployment("shop/web", 1, NodeSelector("pool", "special")).On("d")
		}, Scenario{Drain: []string{"d"}}, []string{"growable"}, []string{"added [{d zone-a 1}]"}},
		"an upgrade needs one spare": {func(c *Cluster) {
			packed(c)
			c.Budget("shop/keep", "web", "", "1")
		}, Scenario{Drain: []string{"a", "b", "c"}, Each: true}, []string{"stuck []"}, []string{"web 3>2>3", "added [{a zone-a 1}]"}},
		"more pods than spares were made for": {func(c *Cluster) {
			web := c.Deployment("shop/web", 40, AntiAffinity(hostname), NodeSelector(zone, "zone-a"))
			for range 40 {
				web.On("a")
			}
		}, drainA, []string{"needed [{a zone-a 40}]"}, []string{"web 40>0>40", "added [{a zone-a 40}]"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			test.build(c)
			exporter, _ := load(t, c.JSON())
			says(t, summaryOf(testkit.Get(exporter.WhatIf(test.scenario))), test.plain...)
			test.scenario.AddNodes = true
			says(t, summaryOf(testkit.Get(exporter.WhatIf(test.scenario))), append(test.grown, "!growable")...)
		})
	}
}

func TestAsFewNodesAreAddedAsWillDo(t *testing.T) {
	for seed := range uint64(200) {
		random, c := rand.New(rand.NewPCG(seed, 0)), &Cluster{}
		perNode, nodes, lost, moved, free := Pick(random, 1, 2, 4, 8), 3+random.IntN(12), []string{}, 0, 0
		for i := range nodes {
			name, pods := c.Node(fmt.Sprint("n", i), fmt.Sprint("zone-", i)).Name, perNode-random.IntN(2)
			for j := range pods {
				c.Deployment(fmt.Sprintf("shop/%s-%d", name, j), 1, Requests("cpu", fmt.Sprint(8/perNode))).On(name)
			}
			if i == 0 || i > 1 && random.IntN(2) == 0 {
				lost, moved = append(lost, name), moved+pods
			} else {
				free += perNode - pods
			}
		}
		exporter, _ := load(t, c.JSON())
		outcome, added := testkit.Get(exporter.WhatIf(Scenario{Lose: lost, AddNodes: true})), 0
		for _, like := range outcome.NodesAdded {
			added += like.Count
		}
		if want := (max(0, moved-free) + perNode - 1) / perNode; added != want || outcome.FallsShort() {
			t.Errorf("seed %d: want %d nodes and no harm, got %s", seed, want, summaryOf(outcome))
		}
	}
}

func TestLosingEachDomainIsLosingItAlone(t *testing.T) {
	exporter, _ := load(t, Demo().JSON())
	for _, key := range []string{zone, hostname} {
		for _, addNodes := range []bool{false, true} {
			for _, domain := range testkit.Get(exporter.LoseEach(key, addNodes, nil)).Domains {
				alone := testkit.Get(exporter.WhatIf(Scenario{Lose: []string{key + "=" + domain.Domain}, AddNodes: addNodes}))
				if got, want := summaryOf(domain.Outcome), summaryOf(alone); got != want {
					t.Errorf("%s:\n%s\nbut alone:\n%s", domain.Domain, got, want)
				}
			}
		}
	}
}
