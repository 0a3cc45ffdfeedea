package finding

import (
	"cmp"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

func overdueRun(workload *cluster.Workload, run *derive.OverdueRun) Finding {
	return Finding{
		Cause: "Overdue", Pod: run.Pod.Name, Node: run.Pod.NodeName,
		Evidence: "Job " + run.Job.Name + " has run for over " + duration(run.Limit) + ", and pod " + run.Pod.Name + " is still running.",
		Remedy: "If it is meant to take that long, set the annotation workload-exporter/max-runtime. Otherwise read where it hangs, and delete the Job: " +
			kubectl(workload.Namespace, "logs", run.Pod.Name, "--all-containers"),
	}
}

func stalledRun(w Writer, workload *cluster.Workload, stall *derive.StalledRun) Finding {
	if pod := stall.Pod; pod != nil {
		found := w.Pod(workload, pod)
		found.Evidence = sentences("Job "+stall.Job.Name+choose(pod.Cause.Unplaced(), " is meant to run all of its indexes at once.", " cannot finish without one of its pods."), found.Evidence)
		return found
	}
	var found Finding
	if stall.Failed != nil {
		found = failedPod(w, stall.Failed)
	}
	found.Cause = batchv1.JobReasonFailedIndexes
	found.Evidence = sentences(fmt.Sprintf("Index %d of Job %s has used up its retries, so the Job can no longer succeed.", stall.Index, stall.Job.Name), found.Evidence)
	found.Remedy = sentences("Once the fault is mended, run the failed indexes again. Delete the Job if the others are of no use without them.", found.Remedy)
	return found
}

func failedRun(w Writer, workload *cluster.Workload, run *derive.FailedRun, failure derive.Detail) Finding {
	again := "delete the Job and create it again."
	if workload.Folded() {
		again = "run that work again."
	} else if workload.Is(cluster.KindCronJob) {
		again = `wait for the next run, or start one with "` + kubectl(workload.Namespace, "create job", workload.Name+"-again", "--from=cronjob/"+workload.Name) + `".`
	}
	if run.Job == nil {
		return Finding{
			Cause: failure.Reason, Evidence: "Its last scheduled run ended without a success, and that Job has been deleted.",
			Remedy: "Keep the next one to look at: set failedJobsHistoryLimit to 1 or more, and raise ttlSecondsAfterFinished if it is set.",
			Detail: w.detail(func() string { return "That run was due at " + moment(failure.Since) + "." }),
		}
	}
	var found Finding
	if run.Pod != nil {
		found = failedPod(w, run.Pod)
	}
	switch {
	case failure.Reason == batchv1.JobReasonDeadlineExceeded:
		found.Remedy = "Find out what slowed it, or raise activeDeadlineSeconds. Then " + again
	case run.Pod == nil:
		found.Evidence = "None of its pods is left."
		found.Remedy = "Look in your log store, or set restartPolicy: Never so that a pod that fails is kept. Then " + again
	default: // the pod's remedy may end in a command to paste
		found.Remedy = "Once the fault is mended, " + again + " " + found.Remedy
	}
	if run.Failures > 1 {
		found.Detail = sentences(found.Detail, w.detail(func() string {
			return "It is the first of " + count(run.Failures, "Job") + " that failed with no success since."
		}))
	}
	found.Cause = failure.Reason
	found.Evidence = sentences("Job "+run.Job.Name+" failed"+choose(failure.Reason == string(batchv1.JobFailed), "", " with "+failure.Reason)+".", found.Evidence)
	return found
}

// failedWithoutJob tells of the pod that failed last. Only the Job could say whether it has retries left.
func failedWithoutJob(w Writer, workload *cluster.Workload, failed []*cluster.Pod) Finding {
	found := failedPod(w, failed[0])
	found.Cause = "PodsFailed"
	found.Evidence += " Job " + workload.Name + " could not be read, and has " + count(len(failed), "failed pod") + "."
	return found
}

// failedPod says how a pod that has failed for good ended.
func failedPod(w Writer, pod *cluster.Pod) Finding {
	found := Finding{
		Evidence: because("Pod "+pod.Name+" failed on node "+pod.NodeName+withReason(pod), pod.Message),
		Remedy:   advice(pod.Message, "", describePod(pod)), Detail: w.quoted(pod.Message),
	}
	if container := firstContainer(pod, func(container *cluster.Container) bool { return container.LastRun != nil }); pod.Reason == "" && container.Name != "" {
		found = endingOf(w, &cluster.PodInfo{Pod: pod}, container, "failed")
	}
	found.Pod, found.Node, found.Remedy = pod.Name, pod.NodeName, cmp.Or(found.Remedy, "Look at the pod: "+describePod(pod))
	return found
}

func scheduleFinding(w Writer, workload *cluster.Workload, missed *derive.MissedSchedule) Finding {
	schedule := workload.Controller.Job.Schedule
	found := Finding{Cause: missed.Cause, Detail: w.quoted(missed.CreateFailure)}
	switch missed.Cause {
	case derive.ScheduleInvalid:
		found.Evidence, found.Remedy = "Its schedule cannot be parsed, so it never runs.", "Correct spec.schedule."
		found.Detail = w.detail(func() string { return "The schedule is " + schedule.Text + "." })
	case derive.ScheduleHeldUp:
		found.Evidence = "Job " + missed.Job.Name + " has not ended, and under concurrencyPolicy: Forbid it has held up every run since " + moment(missed.Due) + "."
		found.Remedy = "Look for a container that never exits, such as a sidecar, and set activeDeadlineSeconds. To let the next run start: " + kubectl(workload.Namespace, "delete job", missed.Job.Name)
	case derive.ScheduleReplaced:
		found.Evidence = "No run has succeeded since " + moment(missed.Due) + ". Under concurrencyPolicy: Replace, each is deleted when the next is due."
		found.Remedy = "Make the run shorter or the schedule slower, or set concurrencyPolicy: Forbid."
	default:
		notStarted := "The run that was due at " + moment(missed.Due) + " has not started"
		found.Evidence = because(notStarted, missed.CreateFailure)
		switch {
		case missed.CreateFailure != nil:
			found.Remedy = refusalRemedy(workload, missed.CreateFailure)
		case missed.Quota != nil:
			found.Evidence = notStarted + ": quota " + missed.Quota.Name + " has no room for another Job."
			found.Remedy = "Raise count/jobs.batch in that quota, or delete finished Jobs."
		case schedule.UnknownZone:
			found.Evidence, found.Remedy = notStarted+", and its time zone is not known.", "Correct spec.timeZone."
		default:
			found.Remedy = "Check kube-controller-manager, and whether startingDeadlineSeconds is too short: " + kubectl(workload.Namespace, "describe cronjob", workload.Name)
		}
	}
	return found
}
