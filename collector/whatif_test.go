package collector

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func summaryOf(outcome *Outcome) string {
	got := fmt.Sprint("stuck ", outcome.StuckNodes, " added ", outcome.NodesAdded, " needed ", outcome.NodesNeeded)
	for _, w := range outcome.Workloads {
		got += fmt.Sprintf("\n%s %d>%d>%d left %d %s", w.Name, w.AvailableBefore, w.LeastAvailable, w.AvailableAfter, w.NotEvicted, w.Cause)
		if w.Cause != "" {
			got += " " + w.Evidence + " " + w.Remedy
		}
		got += ";" + w.Doubt + map[bool]string{true: " growable"}[w.UnlessNodesAreAdded] + map[bool]string{true: " order"}[w.DependsOnOrder] + map[bool]string{true: " emptyDir"}[w.LosesEmptyDir]
	}
	return got
}

// job runs a pod on a and one on b.
func job(limit int32, rules ...batchv1.PodFailurePolicyRule) func(*Cluster) {
	return func(c *Cluster) {
		job := c.Job("shop/web", hour)
		if job.Spec.Parallelism, job.Spec.BackoffLimit = new(int32(2)), &limit; rules != nil {
			job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: rules}
		}
		job.On("a", "b")
	}
}

func onDisruption(action batchv1.PodFailurePolicyAction) batchv1.PodFailurePolicyRule {
	return batchv1.PodFailurePolicyRule{Action: action, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}}}
}

func failOnExit(operator batchv1.PodFailurePolicyOnExitCodesOperator) batchv1.PodFailurePolicyRule {
	return batchv1.PodFailurePolicyRule{Action: "FailJob", OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: operator, Values: []int32{42}}}
}

// zoneOf makes zone-a so large, and puts a pod on a.
func zoneOf(nodes int) func(*Cluster) {
	return func(c *Cluster) {
		for i := range nodes - 1 {
			c.Node(fmt.Sprint("a", i), "zone-a", fmt.Sprint("third=", i%3 < 2))
		}
		c.Deployment("shop/web", 1).On("a")
	}
}

// hooked has a budget that fails, since it also selects a Job's finished pod on a node.
func hooked(node string) func(*Cluster) {
	return func(c *Cluster) {
		c.Deployment("shop/web", 2).On("a", "b")
		c.Job("shop/migrate", hour, Label("app", "web")).Reports(batchv1.JobComplete, "", hour).On(node).Finished(corev1.PodSucceeded, hour)
		c.Budget("shop/keep", "web", "", "1").Status.Conditions = []metav1.Condition{{Type: "DisruptionAllowed", Status: "False", Reason: "SyncFailed"}}
	}
}

func TestWhatIf(t *testing.T) {
	drainA, loseA := Scenario{Drain: []string{"a"}}, Scenario{Lose: []string{"a"}}
	everyNode, loseMost := []string{"a", "b", "c"}, Scenario{Lose: []string{"a", "third=true"}}
	for name, test := range map[string]struct {
		build    func(*Cluster)
		scenario Scenario
		want     []string
	}{
		"a lost node keeps its disk": {func(c *Cluster) { c.Disk("shop/data"); c.Deployment("shop/web", 1, Mounts("data")).On("a") }, loseA,
			[]string{"web 1>0>0 left 0 VolumeConflict", "taint node a node.kubernetes.io/out-of-service"}},
		"an in-tree disk too": {func(c *Cluster) {
			_, volume := c.Disk("shop/data")
			volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-1"}}
			c.Deployment("shop/web", 1, Mounts("data")).On("a")
		}, loseA, []string{"web 1>0>0 left 0 VolumeConflict"}},
		"most of a small zone is not evicted": {zoneOf(4), loseMost, []string{"web 1>0>0", "evicts no pod"}},
		"all of it is":                        {zoneOf(3), loseMost, []string{"web 1>0>1"}},
		"and most of a large one":             {zoneOf(51), loseMost, []string{"web 1>0>1"}},
		"and half of a small one":             {zoneOf(6), Scenario{Lose: []string{"a", "a0", "a1"}}, []string{"web 1>0>1"}},
		"nothing is, if every node is down":   {zoneOf(1), Scenario{Lose: everyNode}, []string{"web 1>0>0", "evicts no pod"}},
		"a Job with no retry fails whole":     {job(0), drainA, []string{"web 2>0>0 left 0 JobFails", "backoffLimit"}},
		"one retry does for one pod":          {job(1), drainA, []string{"web 2>1>2"}},
		"and not for two":                     {job(1), Scenario{Drain: []string{"a", "b"}}, []string{"web 2>0>0 left 0 JobFails"}},
		"a policy can ignore evictions":       {job(0, failOnExit("In"), onDisruption("Ignore")), drainA, []string{"web 2>1>2"}},
		"unless an earlier rule matches":      {job(6, failOnExit("NotIn"), onDisruption("Ignore")), drainA, []string{"JobFails", "its podFailurePolicy says so"}},
		"but its Job waits for a lost pod":    {job(6, onDisruption("Ignore")), loseA, []string{"web 2>1>1", "replaces only a pod that has ended"}},
		"a finished pod breaks a budget":      {hooked("c"), drainA, []string{"stuck [a]", "the pods of job shop/migrate"}},
		"until the drain takes that too":      {hooked("a"), drainA, []string{"stuck []"}},
		"an emptyDir is lost": {func(c *Cluster) {
			c.Deployment("shop/web", 2, func(t *corev1.PodTemplateSpec) {
				t.Spec.Volumes = []corev1.Volume{{Name: "cache", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
			}).On("a", "b")
		}, drainA, []string{"web 2>1>2 left 0 ; emptyDir"}},
		"preemption spares a pod with a budget": {func(c *Cluster) {
			c.Deployment("shop/web", 1, Requests("cpu", "5"), Priority(100)).On("a")
			c.Deployment("shop/guarded", 1, Requests("cpu", "5")).On("b")
			c.Deployment("shop/open", 1, Requests("cpu", "5")).On("c")
			c.Budget("shop/keep", "guarded", "1", "")
		}, drainA, []string{"open 1>0>0", "!guarded"}},
		"count/pods keeps a lost pod": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a")
			c.Quota("shop/allowance", "count/pods", "1", "1")
		}, loseA,
			[]string{"web 1>0>0 left 0 Quota", "until its object is gone"}},
		"and pods does not": {func(c *Cluster) { c.Deployment("shop/web", 1).On("a"); c.Quota("shop/allowance", "pods", "1", "1") }, loseA, []string{"web 1>0>1"}},
		"a feature that nodes declare": {func(c *Cluster) {
			c.Deployment("shop/web", 2, func(t *corev1.PodTemplateSpec) { t.Spec.HostNetwork, t.Spec.HostUsers = true, new(false) }).On("a", "b")
		}, drainA, []string{"was not judged"}},
		"a single pod is away for a while": {func(c *Cluster) { c.Deployment("shop/web", 1).On("a") }, drainA, []string{"web 1>0>1 left 0 SinglePod", "stuck []"}},
		"a budget takes turns": {func(c *Cluster) { c.Deployment("shop/web", 3).On("a", "a", "a"); c.Budget("shop/keep", "web", "", "1") }, drainA,
			[]string{"web 3>2>3 left 0 ;"}},
		"a replacement that stays pending stops the drain": {func(c *Cluster) {
			c.Deployment("shop/web", 2, NodeSelector(zone, "zone-a")).On("a", "a")
			c.Budget("shop/keep", "web", "", "1")
		}, drainA, []string{"web 2>1>1 left 1 NoEligibleNode", "keep has maxUnavailable: 1. The replacement", "stuck [a]"}},
		"a bare pod is gone, and a DaemonSet is left out": {func(c *Cluster) { c.Bare("shop/debug").On("a"); c.DaemonSet("shop/agent").On(everyNode...) }, drainA,
			[]string{" 1>0>0 left 0 NoController", "!agent"}},
		"a StatefulSet's pod is not replaced from a lost node": {func(c *Cluster) { c.StatefulSet("shop/web", 2).On("a", "b") }, loseA, []string{"web 2>1>1 left 0 NodeNotReady", "!growable"}},
		"nor is a pod that tolerates it": {func(c *Cluster) { c.Deployment("shop/web", 1, Tolerate(corev1.TaintNodeUnreachable)).On("a") }, loseA,
			[]string{"web 1>0>0", "tolerationSeconds"}},
		"an ordered StatefulSet waits for an earlier pod": {func(c *Cluster) {
			web := c.StatefulSet("shop/web", 2)
			web.On("b").Unready(hour)
			web.On("a")
		}, drainA, []string{"web 1>0>0", "does not create pod web-1"}},
		"a node that is dead never lets go": {func(c *Cluster) { c.Deployment("shop/web", 1).On("a").Unready(minute); Kill(nodeA(c)) }, drainA,
			[]string{"web 0>0>1 left 1 NodeNotReady", "stuck [a]"}},
		"preemption hurts a third party": {func(c *Cluster) {
			c.Deployment("shop/web", 1, Requests("cpu", "5"), Priority(100)).On("a")
			c.Deployment("shop/batch", 2, Requests("cpu", "5")).On("b", "c")
		}, loseA, []string{"web 1>0>1", "batch 2>1>1 left 0 InsufficientResources Deployment shop/web has a higher priority", "growable"}},
		"a quota that is already exceeded": {func(c *Cluster) {
			c.Deployment("shop/web", 2).On("a", "b")
			c.Quota("shop/allowance", "pods", "1", "2")
		}, drainA,
			[]string{"web 2>1>1 left 0 Quota"}},
		"a shared disk stays with the pod that is left": {func(c *Cluster) {
			c.Disk("shop/data")
			c.Deployment("shop/web", 2, Mounts("data")).On("a", "a")
			c.Budget("shop/keep", "web", "1", "")
		}, drainA, []string{"web 2>1>1 left 1 VolumeConflict"}},
		"the other nodes can attach no more": {func(c *Cluster) { atVolumeLimit(c, 0) }, drainA,
			[]string{"web 1>0>0 left 0 VolumeConflict", "driver disk.csi.example cannot attach its volumes within the limit of 1 on b and c", "growable"}},
		"preemption frees an attachment": {func(c *Cluster) { atVolumeLimit(c, 100) }, drainA, []string{"web 1>0>1", "1>0>0 left 0 VolumeConflict"}},
		"two want the last room": {func(c *Cluster) {
			c.Deployment("shop/web", 1, Requests("cpu", "3")).On("a")
			c.Deployment("shop/api", 1, Requests("cpu", "3")).On("a")
			c.Deployment("shop/big", 3, Requests("cpu", "4")).On("b", "c", "c")
		}, drainA, []string{"order"}},
		"either of two pods of one age may be preempted": {func(c *Cluster) {
			c.Deployment("shop/web", 1, Requests("cpu", "4"), Priority(100)).On("a")
			c.Deployment("shop/one", 1, Requests("cpu", "4")).On("b")
			c.Deployment("shop/two", 1, Requests("cpu", "4")).On("b")
		}, Scenario{Drain: []string{"a", "c"}}, []string{"one 1>1>1 left 0 ; order", "two 1>0>0"}},
		"one at a time, each node comes back": {func(c *Cluster) {
			c.Deployment("shop/web", 3, AntiAffinity(hostname)).On(everyNode...)
			c.Budget("shop/keep", "web", "", "1")
		}, Scenario{Drain: everyNode, Each: true}, []string{"web 3>2>3 left 0", "stuck []"}},
		"all at once, none does": {func(c *Cluster) { c.Deployment("shop/web", 3).On(everyNode...) }, Scenario{Drain: everyNode}, []string{"web 3>0>0"}},
		"a resize goes with the pod": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").CPU("12", "100m", "100m").Condition(corev1.PodResizePending, corev1.ConditionTrue, corev1.PodReasonInfeasible, hour)
		}, drainA, []string{"web 1>0>1"}},
		"another scheduler": {func(c *Cluster) {
			c.Deployment("shop/web", 2, func(t *corev1.PodTemplateSpec) { t.Spec.SchedulerName = "volcano" }).On("a", "b")
		}, drainA, []string{"a scheduler of its own"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			test.build(c)
			exporter, _ := load(t, c.JSON())
			says(t, summaryOf(testkit.Get(exporter.WhatIf(test.scenario))), test.want...)
		})
	}
}

// atVolumeLimit gives each node the one disk that it can attach. That on node a is shop/web's.
func atVolumeLimit(c *Cluster, priority int32) {
	for _, name := range []string{"a", "b", "c"} {
		c.VolumeLimit(name, 1)
		c.Disk("shop/" + name)
	}
	c.Deployment("shop/web", 1, Mounts("a"), Priority(priority)).On("a")
	c.Deployment("shop/one", 1, Mounts("b")).On("b")
	c.Deployment("shop/two", 1, Mounts("c")).On("c")
}

func TestWhatIfLeavesTheClusterAsItFoundIt(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, random *rand.Rand) {
		for i := range 12 {
			c.Budget(fmt.Sprintf("ns%d/keep-%d", random.IntN(4), i), fmt.Sprint("w", i), "", Pick(random, "0", "1"))
		}
		exporter, _ := load(t, c.JSON())
		world := exporter.world(exporter.health())
		view := world.View
		scenario := simulate.Scenario{Drain: view.Nodes.None(), Lose: view.Nodes.None(), Each: random.IntN(2) == 0}
		for node := range view.Nodes.Every().All() {
			Pick(random, scenario.Drain, scenario.Lose, view.Nodes.None()).Add(node)
		}
		play := func() (effects []string) {
			for _, effect := range world.WhatIf(scenario).Effects {
				found := finding.NewWriter(view, true).Effect(effect)
				if effect.Least < 0 || effect.Least > min(effect.Before, effect.After) || (effect.After < effect.Before || effect.NotEvicted > 0) && found.Remedy == "" {
					t.Errorf("%+v", effect)
				}
				effects = append(effects, fmt.Sprint(effect.Workload.ID, effect.Before, effect.After, effect.NotEvicted, found))
			}
			return effects
		}
		before := append([]cluster.PodInfo{}, view.Pods...)
		if difference := cmp.Diff(play(), play()); difference != "" {
			t.Error(difference)
		}
		for i := range before {
			if before[i] != view.Pods[i] {
				t.Errorf("pod %s has changed", before[i].Name)
			}
		}
	})
}
