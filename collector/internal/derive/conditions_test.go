package derive

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestAvailableAndOperational(t *testing.T) {
	scenario(t, "a healthy workload has six conditions and no reason or clock", func(c *Cluster) facts {
		c.Deployment("shop/web", 2).On("a", "b")
		return only(Available, Operational, Complete) + isNot(Suspended) + isNot(Failed) + isNot(Progressing) + because(Complete, "") + replicas(2, 2, 0) + unavailable()
	})
	for _, test := range []struct {
		surge, unavailable string
		replicas           int32
		ready              int
		want               facts
	}{
		{"25%", "25%", 4, 3, is(Available)},
		{"25%", "25%", 3, 2, isNot(Available)},
		{"0", "10%", 3, 2, is(Available)},
		{"1", "9", 2, 0, is(Available)},
	} {
		scenario(t, fmt.Sprint("a Deployment allows maxUnavailable ", test.surge, test.unavailable, test.replicas), func(c *Cluster) facts {
			c.Deployment("shop/web", test.replicas).Rolling(test.surge, test.unavailable).On([]string{"a", "a", "a"}[:test.ready]...)
			return test.want + isNot(Operational)
		})
	}
	scenario(t, "Recreate allows none", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 4)
		web.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		web.On("a", "b", "c")
		return isNot(Available)
	})
	scenario(t, "other kinds need all", func(c *Cluster) facts {
		_, set := c.ReplicaSet("shop/set", 4)
		_, controller := c.ReplicationController("shop/old", 4)
		for _, workload := range []*Controller{set, controller, c.StatefulSet("shop/db", 4).Controller} {
			workload.On("a", "b", "c")
		}
		return isNot(Available) + replicas(4, 3, 0)
	})
	for value, want := range map[string]facts{"1": is(Operational), "34%": is(Operational), "33%": isNot(Operational), "0": isNot(Operational)} {
		scenario(t, "tolerance "+value, func(c *Cluster) facts {
			db := c.StatefulSet("shop/db", 3)
			annotate(db, "tolerate-unavailable", value)
			db.On("a", "b")
			return want + isNot(Available)
		})
	}
	scenario(t, "minReadySeconds delays availability", func(c *Cluster) facts {
		db := c.StatefulSet("shop/db", 2)
		db.Spec.MinReadySeconds = 1200
		db.On("a").Born(20 * minute)
		db.On("b").Born(19 * minute)
		return replicas(2, 1, 0) + is(Progressing) + unavailable("Starting")
	})
	scenario(t, "a pod outside a StatefulSet's range fills no place in it", func(c *Cluster) facts {
		db := c.StatefulSet("shop/db", 1)
		db.On("a").Unready(minute)
		db.On("b")
		return isNot(Available) + replicas(1, 1, 0)
	})
}

func TestComplete(t *testing.T) {
	scenario(t, "zero replicas", func(c *Cluster) facts {
		c.Deployment("shop/web", 0)
		return is(Complete) + is(Available)
	})
	scenario(t, "not before the spec is observed, and never Failed for that in a dump", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.On("a")
		web.Generation++
		return is(Progressing)
	})
	scenario(t, "not with a surplus pod", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).On("a", "b").Born(minute)
		return is(Progressing) + replicas(1, 2, 0)
	})
	scenario(t, "a terminating pod is neither available, outdated nor surplus", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.On("a").Terminating(2*hour, minute)
		web.Update(Image("v2")).On("b")
		return is(Complete) + replicas(1, 1, 0) + unavailable("Terminating")
	})
	scenario(t, "it describes the present, not the last rollout", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.On("a")
		web.Reports(appsv1.DeploymentProgressing, "ProgressDeadlineExceeded", hour)
		return is(Complete) + isNot(Failed)
	})
	scenario(t, "a workload being deleted desires nothing and is never Failed", func(c *Cluster) facts {
		web, agent := c.Deployment("shop/web", 3), c.DaemonSet("shop/agent")
		web.On("a").Unready(9 * hour)
		agent.On("a").Unready(9 * hour)
		web.DeletionTimestamp, agent.DeletionTimestamp = new(Ago(hour)), new(Ago(hour))
		return is(Progressing) + replicas(0, 0, 0)
	})
	scenario(t, "a template that is spelled differently is not outdated", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.On("a")
		web.Status.UpdatedReplicas = 1
		Requests("cpu", "100m", "memory", "134217728")(&web.Spec.Template)
		return is(Complete)
	})
	scenario(t, "a Deployment rolled back to an earlier ReplicaSet", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2)
		web.On("a", "b")
		web.Update(Image("v2")).On("c")
		Image("v1")(&web.Spec.Template)
		return replicas(2, 3, 1)
	})
	scenario(t, "a StatefulSet's ordinals may start above 0", func(c *Cluster) facts {
		db := c.StatefulSet("shop/db", 2)
		db.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 5}
		db.On("a", "b")
		return is(Complete)
	})
}

func TestDaemonSetCountsComeFromNodesAndPods(t *testing.T) {
	scenario(t, "selector, taints and cordons", func(c *Cluster) facts {
		c.Node("d", "zone-a")
		node(c, "a").Spec.Unschedulable = true
		taint(c, "b", corev1.TaintEffectPreferNoSchedule)
		taint(c, "c", corev1.TaintEffectNoExecute)
		c.DaemonSet("shop/agent", NodeAffinity(hostname, corev1.NodeSelectorOpNotIn, "d")).On("a", "b")
		return is(Complete) + replicas(2, 2, 0)
	})
	scenario(t, "a surge pod is surplus and does not count twice", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c")
		agent.Update(Image("v2")).On("a").Born(minute)
		return is(Progressing) + replicas(3, 3, 3)
	})
	scenario(t, "a rollback makes the first revision the newest again", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c")
		agent.Update(Image("v2")).Annotations[appsv1.DeprecatedTemplateGeneration] = "3"
		agent.Revisions[0].Revision = 3
		return is(Complete)
	})
	scenario(t, "a node that has just joined is no failure", func(c *Cluster) facts {
		c.DaemonSet("shop/agent").On("a", "b", "c")
		c.Node("d", "zone-a").CreationTimestamp = Ago(time.Second)
		return is(Progressing) + replicas(4, 3, 0)
	})
}

func TestSuspended(t *testing.T) {
	paused := func(c *Cluster) *Deployment {
		web := c.Deployment("shop/web", 2)
		web.Spec.Paused = true
		Image("v2")(&web.Spec.Template)
		return web
	}
	scenario(t, "Paused", func(c *Cluster) facts {
		paused(c).On("a", "b")
		return because(Suspended, "Paused") + replicas(2, 2, 2) + noAge(Suspended)
	})
	scenario(t, "paused with nothing to roll out is Complete", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.Spec.Paused = true
		web.On("a")
		return is(Complete)
	})
	scenario(t, "paused from its creation", func(c *Cluster) facts {
		web := paused(c)
		web.Annotations, web.ReplicaSets[0].OwnerReferences[0].Name = nil, "another"
		return because(Suspended, "Paused").of("web")
	})
	scenario(t, "an unavailable pod rules it out", func(c *Cluster) facts {
		paused(c).On("a", "b").Unready(hour)
		return because(Failed, "NotReady")
	})
	scenario(t, "a missing pod rules it out", func(c *Cluster) facts {
		paused(c).On("a")
		return because(Failed, "PodsNotCreated")
	})
	scenario(t, "OnDelete", func(c *Cluster) facts {
		db, agent := c.StatefulSet("shop/db", 1), c.DaemonSet("shop/agent")
		db.Spec.UpdateStrategy.Type, agent.Spec.UpdateStrategy.Type = "OnDelete", "OnDelete"
		db.On("a")
		agent.On("a", "b", "c")
		db.Update(Image("v2"))
		agent.Update(Image("v2"))
		return because(Suspended, "OnDelete")
	})
	for updated, want := range []facts{is(Failed), because(Suspended, "Partition")} {
		scenario(t, fmt.Sprint("a partition is an offset from the first ordinal, updated ", updated), func(c *Cluster) facts {
			db := c.StatefulSet("shop/db", 3)
			db.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 10}
			db.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(2))}
			db.On([]string{"a", "b", "c"}[:3-updated]...)
			db.Update(Image("v2")).On([]string{"c"}[:updated]...)
			return want
		})
	}
	scenario(t, "Misscheduled, although the status lags behind the taint", func(c *Cluster) facts {
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c").Unready(9 * hour)
		agent.Status.DesiredNumberScheduled = 3
		taint(c, "c", corev1.TaintEffectNoSchedule)
		return because(Suspended, "Misscheduled") + replicas(2, 2, 0)
	})
	scenario(t, "SchedulingGated", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).Pending(9*hour, "").Gated()
		c.StatefulSet("shop/db", 3).Pending(9*hour, "").Gated()
		return because(Suspended, "SchedulingGated")
	})
}

func TestDeadline(t *testing.T) {
	kinds := map[string]struct {
		deadline time.Duration
		build    func(*Cluster) (Object, *Controller)
	}{
		"Deployment": {3 * minute, func(c *Cluster) (Object, *Controller) {
			web := c.Deployment("shop/web", 1)
			web.Spec.ProgressDeadlineSeconds = new(int32(180))
			return web, web.Controller
		}},
		"StatefulSet": {15 * minute, func(c *Cluster) (Object, *Controller) { db := c.StatefulSet("shop/db", 1); return db, db.Controller }},
		"DaemonSet":   {30 * minute, func(c *Cluster) (Object, *Controller) { set := c.DaemonSet("shop/agent"); return set, set.Controller }},
		"ReplicaSet":  {10 * minute, func(c *Cluster) (Object, *Controller) { return c.ReplicaSet("shop/set", 1) }},
		"Controller":  {10 * minute, func(c *Cluster) (Object, *Controller) { return c.ReplicationController("shop/old", 1) }},
	}
	for name, kind := range kinds {
		for over, want := range map[time.Duration]Condition{0: Progressing, time.Second: Failed} {
			scenario(t, name+" "+want.String(), func(c *Cluster) facts {
				_, pods := kind.build(c)
				pods.On("a").Unready(kind.deadline + over)
				return since(want, kind.deadline+over)
			})
			scenario(t, name+" annotated "+want.String(), func(c *Cluster) facts {
				object, pods := kind.build(c)
				annotate(object, "progress-deadline", "45m")
				pods.On("a").Unready(45*minute + over)
				return is(want)
			})
		}
	}
	t.Run("options change the defaults, but not a Deployment's own", func(t *testing.T) {
		for name, kind := range kinds {
			c := threeNodes()
			_, pods := kind.build(c)
			pods.On("a").Unready(2 * minute)
			o := dumped(c)
			for i := range o.options.Deadlines {
				o.options.Deadlines[i] = 60
			}
			o.expect(t, is(map[bool]Condition{true: Progressing, false: Failed}[name == "Deployment"]))
		}
	})
	scenario(t, "a Deployment's own report", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.On("a").Waiting("ErrImagePull", time.Second)
		web.Reports(appsv1.DeploymentProgressing, "ProgressDeadlineExceeded", minute)
		return because(Failed, "ImagePull")
	})
}

func TestClock(t *testing.T) {
	scenario(t, "the longest-unavailable pod", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2)
		web.On("a").Unready(3 * minute)
		web.Pending(5*minute, "")
		return since(Progressing, 5*minute)
	})
	scenario(t, "a pod that was never ready counts from its creation, however late it was placed", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).On("a").Waiting("ContainerCreating", minute).CreationTimestamp = Ago(8 * minute)
		return since(Progressing, 8*minute)
	})
	scenario(t, "a crash-looping pod counts from its start", func(c *Cluster) facts {
		c.Deployment("shop/web", 1).On("a").Born(hour).BackingOff()
		return since(Failed, hour)
	})
	scenario(t, "a long grace period is no failure", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 1).On("a").Terminating(50*minute, hour)
		return since(Progressing, -10*minute)
	})
	scenario(t, "outliving it is", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 1).On("a").Terminating(2*hour, hour)
		return since(Failed, hour) + because(Failed, "Terminating")
	})
	scenario(t, "rollout progress moves it forward", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 3)
		web.On("a")
		web.Update(Image("v2")).Pending(hour, "3 Insufficient cpu")
		web.On("b").Born(2 * minute)
		web.Reports(appsv1.DeploymentAvailable, "", 2*hour)
		return since(Progressing, 2*minute)
	})
	scenario(t, "but not once no outdated pod is left", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2)
		web.Pending(hour, "3 Insufficient cpu")
		web.On("b").Born(2 * minute)
		return since(Failed, hour)
	})
	for name, change := range map[string]func(*Deployment){
		"its creation":      func(web *Deployment) { web.CreationTimestamp = Ago(minute) },
		"a condition":       func(web *Deployment) { web.Reports(appsv1.DeploymentAvailable, "", minute) },
		"a pod's readiness": func(web *Deployment) { web.On("a").Condition(corev1.PodReady, corev1.ConditionTrue, "", minute) },
	} {
		scenario(t, "with no unavailable pod, "+name, func(c *Cluster) facts {
			change(c.Deployment("shop/web", 3))
			return since(Progressing, minute)
		})
	}
	scenario(t, "pods evicted again and again cannot hold it off", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.Pending(time.Second, "")
		web.Reports(appsv1.DeploymentAvailable, "", hour)
		return since(Failed, hour)
	})
	scenario(t, "Available=False does not shorten a grace period", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 1)
		web.On("a").Terminating(hour, hour)
		web.Reports(appsv1.DeploymentAvailable, "", hour)
		return since(Progressing, 0)
	})
}

func TestClockOfAWatchingExporter(t *testing.T) {
	start := func() (*observer, *StatefulSet, Pod) {
		c := threeNodes()
		db := c.StatefulSet("shop/db", 2)
		pod := db.On("a", "b")
		w := watching(c, 0)
		return w, db, pod
	}
	failsOnlyAfterTheDeadline := func(w *observer, reason string) {
		t.Helper()
		w.pass(14 * minute)
		w.expect(t, is(Progressing))
		w.pass(2 * minute)
		w.expect(t, because(Failed, reason)+since(Failed, 0))
	}

	w, db, _ := start()
	db.Spec.Replicas, db.Generation, db.Status.ObservedGeneration = new(int32(3)), 2, 2
	w.put(db.StatefulSet)
	failsOnlyAfterTheDeadline(w, "PodsNotCreated")

	w, _, pod := start()
	w.delete(pod.Pod)
	failsOnlyAfterTheDeadline(w, "PodsNotCreated")

	w, _, pod = start()
	w.put(pod.Finished(corev1.PodFailed, 0).Pod)
	failsOnlyAfterTheDeadline(w, "PodsNotCreated")

	w, db, _ = start()
	db.Generation++
	w.put(db.StatefulSet)
	failsOnlyAfterTheDeadline(w, "NotObserved")
	db.Status.ObservedGeneration++
	w.put(db.StatefulSet)
	w.expect(t, is(Complete))
}

func TestFailedReason(t *testing.T) {
	scenario(t, "the commonest cause", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 3)
		web.On("a").Waiting("ErrImagePull", hour)
		web.On("a").Unready(hour)
		web.On("a").Unready(hour)
		return because(Failed, "NotReady")
	})
	scenario(t, "a tie goes to the first listed", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 2)
		web.On("a").Unready(hour)
		web.On("a").Waiting("ErrImagePull", hour)
		return because(Failed, "ImagePull")
	})
	reverted := func(c *Cluster) *StatefulSet {
		db := c.StatefulSet("shop/db", 2)
		db.On("a")
		db.Update(Image("broken")).On("b").Waiting("ErrImagePull", hour)
		db.Status.UpdateRevision = db.Status.CurrentRevision
		return db
	}
	scenario(t, "NeedsPodDeletion", func(c *Cluster) facts {
		reverted(c)
		return because(Failed, "NeedsPodDeletion")
	})
	scenario(t, "not for a parallel StatefulSet", func(c *Cluster) facts {
		reverted(c).Spec.PodManagementPolicy = appsv1.ParallelPodManagement
		return because(Failed, "ImagePull")
	})
	scenario(t, "not where a partition would bring the same template back", func(c *Cluster) facts {
		db := c.StatefulSet("shop/db", 1)
		db.On("a").Unready(hour)
		db.Update(Image("v2")).Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
		return because(Failed, "NotReady")
	})
	for reason, third := range map[string]func(*DaemonSet){
		"NodeNotReady":   func(agent *DaemonSet) { agent.On("c") },
		"CrashLoop":      func(agent *DaemonSet) { agent.On("c").BackingOff() },
		"PodsNotCreated": func(*DaemonSet) {},
	} {
		scenario(t, "a DaemonSet with two dead nodes and "+reason, func(c *Cluster) facts {
			agent := c.DaemonSet("shop/agent")
			for _, name := range []string{"a", "b"} {
				kill(c, name)
				agent.On(name).Unready(hour)
			}
			third(agent)
			return because(Failed, reason)
		})
	}
}

func TestClockOfAPodThatQueuedInARollout(t *testing.T) {
	for name, test := range map[string]struct {
		change func(last Pod)
		want   Condition
	}{
		"it is starting at last":         {func(last Pod) { last.Waiting("ContainerCreating", 3*minute) }, Progressing},
		"it has a fault of its own":      {func(last Pod) { last.Waiting("ErrImagePull", 3*minute) }, Failed},
		"it has been starting all along": {func(last Pod) { last.Waiting("ContainerCreating", 12*minute) }, Failed},
	} {
		scenario(t, name, func(c *Cluster) facts {
			web := c.Deployment("shop/web", 2, HostPort(80)).Update(Image("v2"))
			web.On("a").Born(5 * minute)
			last := web.On("b")
			test.change(last)
			last.CreationTimestamp = Ago(12 * minute)
			return is(test.want)
		})
	}
}
