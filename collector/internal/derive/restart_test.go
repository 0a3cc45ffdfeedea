package derive

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

// change is what happens at Now. It returns the objects that have gone.
type change func() (gone []Object)

// Each story has a fault that begins at Now and leaves no pod to show that.
var faultsWithoutAPod = map[string]struct {
	build func(*Cluster) change
	// before holds until the deadline, and after from then on.
	deadline      time.Duration
	before, after facts
}{
	"a StatefulSet is scaled into a full quota": {func(c *Cluster) change {
		db := c.StatefulSet("shop/db", 1)
		db.On("a")
		return func() []Object {
			db.Spec.Replicas, db.Generation, db.Status.ObservedGeneration = new(int32(2)), 2, 2
			Written(db, "status", 0)
			return nil
		}
	}, 15 * minute, is(Progressing), because(Failed, "PodsNotCreated")},
	"a DaemonSet's pod is deleted and the next is refused": {func(c *Cluster) change {
		agent := c.DaemonSet("shop/agent")
		pod := agent.On("a", "b", "c")
		return func() []Object {
			Written(agent, "status", 0)
			return []Object{pod.Pod}
		}
	}, 30 * minute, is(Progressing), because(Failed, "PodsNotCreated")},
	"a Recreate has removed its last pod": {func(c *Cluster) change {
		web := c.Deployment("shop/web", 1)
		web.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		pod := web.On("a").Terminating(hour, hour)
		web.Update(Image("v2")).ReplicaSets[0].Spec.Replicas = new(int32(0))
		return func() []Object {
			web.Status.Replicas = 0
			Written(web, "status", 0)
			return []Object{pod.Pod}
		}
	}, 10 * minute, is(Progressing), because(Failed, "PodsNotCreated")},
	"a custom kind's ReplicaSet is scaled": {func(c *Cluster) change {
		rollout, _ := c.Custom("argoproj.io/v1alpha1", "Rollout", "shop/web")
		set, pods := c.ReplicaSet("shop/web-1", 1)
		Own(rollout, set)
		pods.On("a")
		return func() []Object {
			set.Spec.Replicas, set.Generation = new(int32(2)), 2
			Written(set, "status", 0)
			return nil
		}
	}, 10 * minute, is(Progressing), because(Failed, "PodsNotCreated")},
	"a Job's running pod is preempted, which it does not count": {func(c *Cluster) change {
		job := c.Job("batch/job", 5*hour)
		pod := job.On("a").Born(5 * hour)
		return func() []Object {
			Written(job, "status", 0)
			return []Object{pod.Pod}
		}
	}, 15 * minute, since(Waiting, 0), since(Waiting, 0)},
	"a CronJob is resumed after its due time": {func(c *Cluster) change {
		nightly := inUTC(c.CronJob("batch/nightly"), "0 11,13 * * *", 23*hour)
		nightly.Spec.Suspend = new(true)
		return func() []Object {
			nightly.Spec.Suspend, nightly.Generation = nil, 2
			Written(nightly, "", 0)
			return nil
		}
	}, 74 * minute, missed(""), missed(ScheduleNotStarted)},
}

func TestRestartBringsNoVerdictForward(t *testing.T) {
	for name, story := range faultsWithoutAPod {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			happen, old := story.build(c), watching(c, hour)
			old.pass(hour)
			gone := happen()
			old.put(c.Objects...)
			old.delete(gone...)
			c.Remove(gone...)
			old.pass(story.deadline)
			// A restart does not put the verdict off either.
			observers := []*observer{old, watching(c, -story.deadline), dumped(c)}
			for _, o := range observers {
				o.now = old.now
				o.expect(t, story.before)
			}
			for _, o := range observers {
				o.pass(minute)
				o.expect(t, story.after)
			}
		})
	}
}

func TestWithoutManagedFieldsTheClockStartsAtFirstSight(t *testing.T) {
	c := threeNodes()
	w := watching(c, 0)
	db := c.StatefulSet("shop/db", 1)
	kind, _ := kindOf(db)
	w.store.Put(kind, convert.Record(db.StatefulSet))
	w.expect(t, since(Progressing, 0))
}

func TestWritesAfterFirstSightDoNotMoveTheClock(t *testing.T) {
	c := threeNodes()
	db := c.StatefulSet("shop/db", 1)
	w := watching(c, 0)
	Written(db, "status", 0)
	w.put(db.StatefulSet)
	w.expect(t, since(Failed, Age))
}

func TestRunThatIsDeletedAtOnce(t *testing.T) {
	for name, test := range map[string]struct {
		ttl                    int32
		outcome                batchv1.JobConditionType
		watched, afterARestart facts
	}{
		"it succeeds":                           {0, batchv1.JobComplete, only(Complete), only()},
		"it fails":                              {0, batchv1.JobFailed, because(Failed, ReasonRunNotSuccessful), only()},
		"the status would have shown a success": {60, batchv1.JobFailed, because(Failed, ReasonRunNotSuccessful), because(Failed, ReasonRunNotSuccessful)},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			nightly := inUTC(c.CronJob("batch/nightly"), "0 11 * * *", hour)
			nightly.Spec.JobTemplate.Spec.TTLSecondsAfterFinished = &test.ttl
			job := nightly.Run(hour)
			nightly.Status.LastSuccessfulTime, nightly.Status.Active = new(Ago(25*hour)), []corev1.ObjectReference{{Name: job.Name}}
			Written(nightly, "status", hour)
			w := watching(c, minute)
			w.pass(minute)
			nightly.Status.Active = nil
			Written(nightly, "status", 0)
			w.put(job.Reports(test.outcome, "", 0).Job, nightly.CronJob)
			w.delete(job.Job)
			c.Remove(job.Job)
			w.expect(t, test.watched)
			watching(c, 0).expect(t, test.afterARestart)
		})
	}
}
