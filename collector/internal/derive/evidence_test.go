package derive

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestAgeOfAFault(t *testing.T) {
	scenario(t, "a pod that turned unready shows it", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).On("a").Unready(hour)
		return lasted(Failed, hour)
	})
	scenario(t, "so does one that never served", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).On("a").Waiting("ErrImagePull", 4*hour)
		return lasted(Failed, 4*hour)
	})
	scenario(t, "a crash loop does not, although its clock runs from the pod's start", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).On("a").Born(29*minute).Restarted(4, 0, 0).BackingOff()
		return since(Failed, 29*minute) + noAge(Failed)
	})
	scenario(t, "a later fault beside it gives no age either", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2)
		web.On("a").Born(29 * minute).BackingOff()
		web.On("b").Unready(minute)
		return noAge(Failed)
	})
	scenario(t, "a pod that is just missing does not", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 2).On("a")
		return noAge(Failed)
	})
	scenario(t, "unless its ReplicaSet says since when it is refused", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).Refused("exceeded quota: compute", Age)
		return lasted(Failed, Age)
	})
}

func TestNodeThatADumpLacks(t *testing.T) {
	scenario(t, "the pod's own status decides", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2)
		web.On("elsewhere")
		web.On("elsewhere").BackingOff()
		return replicas(2, 1, 0) + unavailable("CrashLoop")
	})
	scenario(t, "a Job's pod runs there", func(c *Cluster) facts {
		c.Job("batch/job", hour).On("elsewhere")
		return is(Running)
	})
	scenario(t, "it may be the node that an unplaced pod selects", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2, NodeSelector("pool", "large"))
		web.On("elsewhere")
		web.Pending(hour, "1 Insufficient cpu")
		return unavailable("InsufficientResources")
	})
	scenario(t, "a DaemonSet wants its pod there", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c", "elsewhere").Unready(hour)
		agent.Status.DesiredNumberScheduled = 4
		return replicas(4, 3, 0) + because(Failed, "NotReady")
	})
	t.Run("it may be the node that reaches a volume", func(t *testing.T) {
		c := threeNodes()
		c.StatefulSet("shop/db", 1).Claims("data", "").On("elsewhere")
		c.BoundClaim("shop/data-db-0", "elsewhere")
		if view := dumped(c).view(); VolumesOf(view, view.Workloads[0]) != nil {
			t.Error("its claim is judged")
		}
	})
	t.Run("a watch knows that it is gone", func(t *testing.T) {
		c := threeNodes()
		c.Deployment("shop/web", 1).On("gone").Unready(minute)
		watching(c, 0).expect(t, unavailable("NodeNotReady"))
	})
}

func TestDaemonSetWithoutNodes(t *testing.T) {
	scenario(t, "it has had no pod for days", func(c *Cluster) facts {
		c.DaemonSet("shop/agent")
		return replicas(3, 0, 0) + because(Failed, "PodsNotCreated")
	}, cluster.KindNode)
	scenario(t, "its pods cannot be placed", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c").Unplaced(hour, "1 node(s) didn't have free ports for the requested pod ports")
		return replicas(3, 2, 0) + because(Failed, "PortConflict")
	}, cluster.KindNode)
	scenario(t, "its status calls the unready pod misscheduled, as on a dead node", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c").Unready(hour)
		agent.Status.DesiredNumberScheduled, agent.Status.CurrentNumberScheduled, agent.Status.NumberMisscheduled = 2, 2, 1
		return replicas(2, 2, 0) + because(Suspended, ReasonMisscheduled)
	}, cluster.KindNode)
	scenario(t, "a status of an earlier spec says nothing", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a")
		agent.Generation++
		return byPodsAlone(1) + only()
	}, cluster.KindNode)
}

func TestDesiredNumberScheduledCapsADaemonSet(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*appsv1.DaemonSet)
		want   facts
	}{
		"the controller wants fewer nodes":  {func(set *appsv1.DaemonSet) { set.Status.DesiredNumberScheduled = 1 }, is(Complete) + replicas(1, 1, 0)},
		"it lacks a pod on one of those":    {func(set *appsv1.DaemonSet) { set.Status.DesiredNumberScheduled = 2 }, is(Failed) + replicas(2, 1, 0)},
		"it never raises the count":         {func(set *appsv1.DaemonSet) { set.Status.DesiredNumberScheduled = 9 }, replicas(3, 1, 0)},
		"it has not observed the spec":      {func(set *appsv1.DaemonSet) { set.Status.DesiredNumberScheduled, set.Generation = 1, 2 }, replicas(3, 1, 0)},
		"its status lags behind a new node": {func(set *appsv1.DaemonSet) { set.Status = appsv1.DaemonSetStatus{ObservedGeneration: 1} }, is(Complete) + replicas(1, 1, 0)},
	} {
		scenario(t, name, func(c *Cluster) facts {
			agent := c.DaemonSet("shop/agent")
			agent.On("a")
			test.change(agent.DaemonSet)
			return test.want
		})
	}
}

func TestFailedPodsOfAJobThatADumpLacks(t *testing.T) {
	failedPods := func(c *Cluster) (names []string) {
		view := dumped(c.Without("Job"), cluster.KindJob).view()
		for _, workload := range view.Workloads {
			if evidence := StatusOf(view, workload).Evidence; evidence.Failing {
				for _, pod := range evidence.FailedPods {
					names = append(names, workload.String()+" "+pod.Name)
				}
			}
		}
		return names
	}
	c := threeNodes()
	job := c.Job("batch/import", hour)
	job.On("a").Born(hour).Finished(corev1.PodFailed, 20*minute)
	job.On("a").Born(hour).Finished(corev1.PodFailed, 10*minute)
	c.Job("batch/fine", hour).On("a").Born(hour).Finished(corev1.PodSucceeded, minute)
	if got, want := failedPods(c), []string{"job batch/import import-p2", "job batch/import import-p1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	job.On("a").Born(hour).Finished(corev1.PodSucceeded, minute)
	if got := failedPods(c); got != nil {
		t.Errorf("after a retry that succeeded, got %v", got)
	}
}

func TestMakingWay(t *testing.T) {
	for name, test := range map[string]struct {
		build              func(c *Cluster, web *Deployment, old Pod)
		makingWay, failing bool
	}{
		"nothing moves":                       {func(*Cluster, *Deployment, Pod) {}, false, true},
		"an old pod leaves":                   {func(_ *Cluster, _ *Deployment, old Pod) { old.Terminating(5*minute, hour) }, true, false},
		"it has outlived its grace period":    {func(_ *Cluster, _ *Deployment, old Pod) { old.Terminating(5*minute, minute) }, false, true},
		"its node is dead":                    {func(c *Cluster, _ *Deployment, old Pod) { kill(c, "b"); old.Terminating(5*minute, hour) }, false, true},
		"a new pod comes up":                  {func(_ *Cluster, web *Deployment, _ Pod) { web.On("c").Waiting("ContainerCreating", minute) }, true, false},
		"a new pod has just become available": {func(_ *Cluster, web *Deployment, _ Pod) { web.On("c").Born(minute) }, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			web := c.Deployment("shop/web", 3)
			old := web.On("a", "b")
			web.Update(Image("v2")).Pending(5*minute, "3 Insufficient cpu")
			test.build(c, web, old)
			view := dumped(c).view()
			if got := StatusOf(view, view.Workloads[0]).Evidence; got.MakingWay != test.makingWay || got.Failing != test.failing {
				t.Errorf("making way: %t, failing: %t", got.MakingWay, got.Failing)
			}
		})
	}
}

func TestEmptyReplicaSets(t *testing.T) {
	c := threeNodes()
	web := c.Deployment("shop/web", 1)
	leaving := web.On("a").Terminating(0, minute)
	var evicted []Object
	for range 3 {
		evicted = append(evicted, web.On("a").Evicted("The node was low on resource: memory.", minute).Pod)
	}
	web.Update(Image("v2")).Update(Image("v3")).On("b")
	web.ReplicaSets[0].Spec.Replicas, web.ReplicaSets[1].Spec.Replicas = new(int32(0)), new(int32(0))
	w := watching(c, 0)
	check := func(replicaSets int, want facts) {
		t.Helper()
		w.expect(t, want)
		view := w.view()
		if workload := view.Workloads[0]; len(workload.Children) != replicaSets || StatusOf(view, workload).Evidence.Restarting == nil {
			t.Errorf("want %d ReplicaSets and the evictions, got %+v", replicaSets, workload)
		}
	}
	check(2, replicas(1, 1, 0)+unavailable("Terminating"))
	w.delete(append(evicted, leaving.Pod)...)
	check(1, replicas(1, 1, 0)+unavailable())
}
