package collector

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

const oneCondition = "workload_condition 1\n"

func TestJob(t *testing.T) {
	scenario(t, "Running, from when it began to run", func(c *Cluster) string {
		job := c.Job("batch/job", hour)
		job.On("a").Born(10 * minute)
		job.Pending(minute, "")
		return is("Running") + since("Progressing", 10*minute) + `workload_condition 2
			workload_replicas_available 1
			workload_replicas_desired none
			workload_replicas_outdated none
			workload_condition{condition="Available"} none`
	})
	scenario(t, "Waiting, with its pods' commonest cause", func(c *Cluster) string {
		c.Job("batch/job", hour).On("a").Waiting("ErrImagePull", minute)
		return because("Waiting", "ImagePull") + since("Waiting", hour) + oneCondition
	})
	scenario(t, "Waiting with no pods", func(c *Cluster) string {
		c.Job("batch/job", hour)
		return because("Waiting", "PodsNotCreated")
	})
	scenario(t, "the pause between retries is short", func(c *Cluster) string {
		job := c.Job("batch/job", hour)
		job.Status.Failed = 1
		job.On("a").Finished(corev1.PodFailed, 2*minute)
		job.Pending(minute, "")
		return since("Waiting", 2*minute) + `workload_resource_allocated{resource="cpu"} 0`
	})
	scenario(t, "so it is after a pod that ran was removed", func(c *Cluster) string {
		job := c.Job("batch/job", hour)
		job.Status.Failed = 1
		job.Pending(minute, "")
		return since("Waiting", minute)
	})
	scenario(t, "Suspended", func(c *Cluster) string {
		c.Job("batch/job", hour).Spec.Suspend = new(true)
		return because("Suspended", "Suspended") + oneCondition
	})
	for _, condition := range []batchv1.JobConditionType{batchv1.JobComplete, batchv1.JobSuccessCriteriaMet} {
		scenario(t, string(condition), func(c *Cluster) string {
			c.Job("batch/job", hour).Reports(condition, "", minute).On("a")
			return is("Complete") + oneCondition
		})
	}
	for _, condition := range []batchv1.JobConditionType{batchv1.JobFailed, batchv1.JobFailureTarget} {
		scenario(t, string(condition), func(c *Cluster) string {
			c.Job("batch/job", hour).Reports(condition, "DeadlineExceeded", minute).On("a")
			return because("Failed", "DeadlineExceeded") + since("Failed", minute) + oneCondition
		})
	}
	for manager, want := range map[string]string{"kueue.x-k8s.io/multikueue": isNot("Waiting"), batchv1.JobControllerName: is("Waiting")} {
		scenario(t, "managed by "+manager, func(c *Cluster) string {
			c.Job("batch/job", hour).Spec.ManagedBy = &manager
			return want
		})
	}
}

func TestJobWaitIsResetOnlyByAPodThatRan(t *testing.T) {
	c := threeNodes()
	job := c.Job("batch/job", hour)
	running, pending := job.On("a"), job.Pending(hour, "")
	w := newWatched(t)
	w.put(c.Objects...)
	w.delete(running.Pod)
	w.pass(time.Minute)
	w.delete(pending.Pod)
	check(t, text(t, w.Exporter), since("Waiting", 0))
}

func TestCronJob(t *testing.T) {
	scenario(t, "never run", func(c *Cluster) string {
		c.CronJob("batch/nightly")
		return "workload_condition 0"
	})
	scenario(t, "the newest finished Job decides, beside the unfinished", func(c *Cluster) string {
		nightly := c.CronJob("batch/nightly")
		nightly.Run(3*hour).Reports(batchv1.JobComplete, "", 170*minute)
		nightly.Run(2*hour).Reports(batchv1.JobFailed, "BackoffLimitExceeded", 110*minute)
		nightly.Run(hour).On("a").Born(hour)
		nightly.Run(minute)
		nightly.Status.LastSuccessfulTime = new(Ago(170 * minute))
		return because("Failed", "BackoffLimitExceeded") + isNot("Complete") + is("Running") + since("Progressing", hour) + since("Waiting", minute) + `
			workload_replicas_available{workload_type="cronjob",workload="nightly"} 1
			workload_condition{workload_type="job"} none`
	})
	scenario(t, "a later success whose Job is gone", func(c *Cluster) string {
		nightly := c.CronJob("batch/nightly")
		nightly.Run(2*hour).Reports(batchv1.JobFailed, "", 110*minute)
		nightly.Status.LastSuccessfulTime = new(Ago(hour))
		return is("Complete") + oneCondition
	})
	scenario(t, "Suspended comes from its spec", func(c *Cluster) string {
		nightly := c.CronJob("batch/nightly")
		nightly.Spec.Suspend = new(true)
		nightly.Run(2*hour).Reports(batchv1.JobFailed, "", hour)
		return because("Suspended", "Suspended") + is("Failed")
	})
}
