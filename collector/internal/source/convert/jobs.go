package convert

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func job(object *batchv1.Job) cluster.Record {
	spec, status := &object.Spec, &object.Status
	record := workload(cluster.KindJob, &object.ObjectMeta, object.Generation, &spec.Template)
	record.Replicas = parallelism(spec)
	run := &cluster.Job{
		Started:      Time(status.StartTime),
		FinishedPods: status.Succeeded + status.Failed,
		Suspended:    ptr.Deref(spec.Suspend, false),
		ManagedAway:  ptr.Deref(spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName,
	}
	record.Job = run
	for _, condition := range status.Conditions {
		if condition.Status != corev1.ConditionTrue {
			continue
		}
		switch condition.Type {
		case batchv1.JobFailed, batchv1.JobFailureTarget:
			run.Outcome, run.FailureReason = cluster.Failed, shared(cmp.Or(condition.Reason, run.FailureReason, "Failed"))
		case batchv1.JobComplete, batchv1.JobSuccessCriteriaMet:
			run.Outcome = max(run.Outcome, cluster.Succeeded)
		default:
			continue
		}
		run.Settled = cluster.Earliest(run.Settled, Time(&condition.LastTransitionTime))
	}
	return record
}

func parallelism(spec *batchv1.JobSpec) int32 {
	pods := ptr.Deref(spec.Parallelism, 1)
	return min(pods, ptr.Deref(spec.Completions, pods))
}

func cronJob(object *batchv1.CronJob) cluster.Record {
	spec := &object.Spec.JobTemplate.Spec
	record := workload(cluster.KindCronJob, &object.ObjectMeta, object.Generation, &spec.Template)
	record.Replicas = parallelism(spec)
	record.Job = &cluster.Job{Suspended: ptr.Deref(object.Spec.Suspend, false), Settled: Time(object.Status.LastSuccessfulTime)}
	return record
}
