package derive

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestJob(t *testing.T) {
	scenario(t, "Running, from when it began to run", func(c *Cluster) facts {
		job := c.Job("batch/job", hour)
		job.On("a").Born(10 * minute)
		job.Pending(minute, "")
		return only(Progressing, Running) + since(Progressing, 10*minute) + lasted(Progressing, 10*minute) + byPodsAlone(1)
	})
	scenario(t, "Waiting, with its pods' commonest cause", func(c *Cluster) facts {
		c.Job("batch/job", hour).On("a").Waiting("ErrImagePull", minute)
		return because(Waiting, "ImagePull") + since(Waiting, hour) + only(Waiting)
	})
	scenario(t, "Waiting with no pods", func(c *Cluster) facts {
		c.Job("batch/job", hour)
		return because(Waiting, "PodsNotCreated")
	})
	scenario(t, "the pause between retries is short", func(c *Cluster) facts {
		job := c.Job("batch/job", hour)
		job.Status.Failed = 1
		job.On("a").Finished(corev1.PodFailed, 2*minute)
		job.Pending(minute, "")
		return since(Waiting, 2*minute)
	})
	scenario(t, "so it is after a pod that ran was removed", func(c *Cluster) facts {
		job := c.Job("batch/job", hour)
		job.Status.Failed = 1
		job.Pending(minute, "")
		return since(Waiting, minute)
	})
	scenario(t, "Suspended", func(c *Cluster) facts {
		c.Job("batch/job", hour).Spec.Suspend = new(true)
		return because(Suspended, "Suspended") + only(Suspended)
	})
	for _, condition := range []batchv1.JobConditionType{batchv1.JobComplete, batchv1.JobSuccessCriteriaMet} {
		scenario(t, string(condition), func(c *Cluster) facts {
			c.Job("batch/job", hour).Reports(condition, "", minute).On("a")
			return only(Complete)
		})
	}
	for _, condition := range []batchv1.JobConditionType{batchv1.JobFailed, batchv1.JobFailureTarget} {
		scenario(t, string(condition), func(c *Cluster) facts {
			c.Job("batch/job", hour).Reports(condition, "DeadlineExceeded", minute).On("a")
			return because(Failed, "DeadlineExceeded") + since(Failed, minute) + only(Failed)
		})
	}
	for manager, want := range map[string]facts{"kueue.x-k8s.io/multikueue": isNot(Waiting), batchv1.JobControllerName: is(Waiting)} {
		scenario(t, "managed by "+manager, func(c *Cluster) facts {
			c.Job("batch/job", hour).Spec.ManagedBy = &manager
			return want
		})
	}
}

func TestJobWaitIsResetOnlyByAPodThatRan(t *testing.T) {
	c := threeNodes()
	job := c.Job("batch/job", hour)
	running, pending := job.On("a"), job.Pending(hour, "")
	w := watching(c, 0)
	w.delete(running.Pod)
	w.pass(time.Minute)
	w.delete(pending.Pod)
	w.expect(t, since(Waiting, 0))
}

func TestCronJob(t *testing.T) {
	scenario(t, "never run", func(c *Cluster) facts {
		c.CronJob("batch/nightly")
		return only() + isNot(Failed)
	})
	scenario(t, "the newest finished Job decides, beside the unfinished", func(c *Cluster) facts {
		nightly := c.CronJob("batch/nightly")
		nightly.Run(3*hour).Reports(batchv1.JobComplete, "", 170*minute)
		nightly.Run(2*hour).Reports(batchv1.JobFailed, "BackoffLimitExceeded", 110*minute)
		nightly.Run(hour).On("a").Born(hour)
		nightly.Run(minute)
		nightly.Status.LastSuccessfulTime = new(Ago(170 * minute))
		return because(Failed, "BackoffLimitExceeded") + isNot(Complete) + is(Running) + since(Progressing, hour) + since(Waiting, minute) + byPodsAlone(1)
	})
	scenario(t, "a later success whose Job is gone", func(c *Cluster) facts {
		nightly := c.CronJob("batch/nightly")
		nightly.Run(2*hour).Reports(batchv1.JobFailed, "", 110*minute)
		nightly.Status.LastSuccessfulTime = new(Ago(hour))
		return only(Complete)
	})
	scenario(t, "Suspended comes from its spec", func(c *Cluster) facts {
		nightly := c.CronJob("batch/nightly")
		nightly.Spec.Suspend = new(true)
		nightly.Run(2*hour).Reports(batchv1.JobFailed, "", hour)
		return because(Suspended, "Suspended") + is(Failed)
	})
}
