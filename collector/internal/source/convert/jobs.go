package convert

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone files

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func job(object *batchv1.Job) cluster.Record {
	spec, status := &object.Spec, &object.Status
	record := controller(cluster.KindJob, &object.ObjectMeta, object.Generation, &spec.Template)
	record.Replicas = parallelism(spec)
	run := &cluster.Job{
		Started:           Time(status.StartTime),
		FinishedPods:      status.Succeeded + status.Failed,
		Suspended:         ptr.Deref(spec.Suspend, false) || ptr.Deref(spec.Parallelism, 1) == 0,
		ManagedAway:       ptr.Deref(spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName,
		ActiveDeadline:    cluster.Seconds(ptr.Deref(spec.ActiveDeadlineSeconds, 0)),
		FailedIndexes:     indexRanges(ptr.Deref(status.FailedIndexes, "")),
		Gang:              ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion && record.Replicas == ptr.Deref(spec.Completions, 0) && status.Succeeded == 0,
		AwaitsTermination: ptr.Deref(spec.PodReplacementPolicy, "") == batchv1.Failed || spec.PodFailurePolicy != nil,
	}
	run.Retries, run.FailsByPolicy = retries(object)
	if record.Owner == nil {
		run.NamePrefix = shared(cluster.LabelValue(strings.TrimRight(object.GenerateName, "-."), cluster.MaxNameBytes))
	}
	record.Job, record.Applied = run, appliedOfJob(object, record)
	if !run.ManagedAway {
		record.StatusPods = status.Active
	}
	if record.Settings == nil { // a CronJob's Job has the annotations of the jobTemplate
		record.Settings = settings(object.Annotations)
	}
	for _, condition := range status.Conditions {
		if condition.Status != corev1.ConditionTrue {
			continue
		}
		switch condition.Type {
		case batchv1.JobFailed, batchv1.JobFailureTarget:
			run.Outcome, run.FailureReason = cluster.Failed, cmp.Or(reason(condition.Reason), run.FailureReason, "Failed")
		case batchv1.JobComplete, batchv1.JobSuccessCriteriaMet:
			run.Outcome = max(run.Outcome, cluster.Succeeded)
		default:
			continue
		}
		run.Settled = cluster.Earliest(run.Settled, Time(&condition.LastTransitionTime))
	}
	return record
}

// retries returns how many evictions a Job survives. The failures of single indexes are not on the Job, so any such retry is taken to be left.
func retries(object *batchv1.Job) (left int32, byPolicy bool) {
	const defaultLimit = 6
	spec := &object.Spec
	switch action := onEviction(spec.PodFailurePolicy); {
	case action == batchv1.PodFailurePolicyActionIgnore:
		return math.MaxInt32, false
	case action != batchv1.PodFailurePolicyActionCount:
		return 0, true
	case ptr.Deref(spec.BackoffLimitPerIndex, 1) == 0:
		return 0, false
	case spec.BackoffLimitPerIndex != nil && spec.BackoffLimit == nil:
		return math.MaxInt32, false
	}
	return max(0, ptr.Deref(spec.BackoffLimit, defaultLimit)-object.Status.Failed), false
}

// onEviction returns the action of the first rule that is sure to match an evicted pod, whose containers end by SIGTERM or SIGKILL.
func onEviction(policy *batchv1.PodFailurePolicy) batchv1.PodFailurePolicyAction {
	const killed, terminated = 137, 143
	for _, rule := range ptr.Deref(policy, batchv1.PodFailurePolicy{}).Rules {
		matches := slices.ContainsFunc(rule.OnPodConditions, func(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
			return pattern.Type == corev1.DisruptionTarget && cmp.Or(pattern.Status, corev1.ConditionTrue) == corev1.ConditionTrue
		})
		if codes := rule.OnExitCodes; codes != nil {
			listed := codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn
			matches = slices.Contains(codes.Values, killed) == listed && slices.Contains(codes.Values, terminated) == listed
		}
		if matches {
			return rule.Action
		}
	}
	return batchv1.PodFailurePolicyActionCount
}

// indexRanges reads a list such as "1,3-5". One index is enough to fail a Job, so it stops after the first few.
func indexRanges(text string) (ranges []cluster.IndexRange) {
	const few = 16
	for part := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(cmp.Or(to, from))
		if firstErr != nil || lastErr != nil || len(ranges) == few {
			break
		}
		ranges = append(ranges, cluster.IndexRange{First: first, Last: last})
	}
	return ranges
}

func parallelism(spec *batchv1.JobSpec) int32 {
	pods := ptr.Deref(spec.Parallelism, 1)
	return min(pods, ptr.Deref(spec.Completions, pods))
}

func cronJob(object *batchv1.CronJob) cluster.Record {
	spec := &object.Spec.JobTemplate.Spec
	record := controller(cluster.KindCronJob, &object.ObjectMeta, object.Generation, &spec.Template)
	record.Replicas = parallelism(spec)
	record.TemplateDigest, record.Applied = noteApplied(&spec.Template, nil)
	record.Job = &cluster.Job{Suspended: ptr.Deref(object.Spec.Suspend, false), Settled: Time(object.Status.LastSuccessfulTime)}
	if object.Generation > 1 {
		_, record.SpecChanged = lastWrites(object.ManagedFields)
	}
	var problems []cluster.InvalidAnnotation
	if record.Job.Schedule, problems = schedule(object); problems != nil {
		record.Settings = cmp.Or(record.Settings, &cluster.Settings{})
		record.Settings.Invalid = append(record.Settings.Invalid, problems...)
	}
	return record
}

// schedule parses as the CronJob controller does. An unknown time zone counts as UTC, so that it cannot silence an alert.
func schedule(object *batchv1.CronJob) (parsed *cluster.Schedule, problems []cluster.InvalidAnnotation) {
	spec := &object.Spec
	parsed = &cluster.Schedule{
		Text: clusterText(spec.Schedule), Last: Time(object.Status.LastScheduleTime), Active: len(object.Status.Active),
		Forbids: spec.ConcurrencyPolicy == batchv1.ForbidConcurrent, Replaces: spec.ConcurrencyPolicy == batchv1.ReplaceConcurrent,
	}
	const statusLag = 10 // seconds, and far more than a controller that keeps up needs
	parsed.DeletesAtOnce = ptr.Deref(spec.JobTemplate.Spec.TTLSecondsAfterFinished, statusLag) < statusLag
	parsed.LocalTime = spec.TimeZone == nil
	zone, fields := ptr.Deref(spec.TimeZone, "UTC"), spec.Schedule
	if prefix, rest, _ := strings.Cut(fields, " "); strings.HasPrefix(prefix, "TZ=") || strings.HasPrefix(prefix, "CRON_TZ=") {
		_, zone, _ = strings.Cut(prefix, "=")
		fields, parsed.LocalTime = rest, false
	}
	if _, err := time.LoadLocation(zone); err != nil || strings.Contains(zone, " ") {
		problems = append(problems, invalid("spec.timeZone", zone, "a time zone such as Europe/Paris; UTC is used instead"))
		zone, parsed.UnknownZone = "UTC", true
	}
	var err error
	if parsed.Due, err = cron.ParseStandard("TZ=" + zone + " " + fields); err != nil {
		problems = append(problems, invalid("spec.schedule", spec.Schedule, "a schedule such as 0 3 * * *"))
	}
	return parsed, problems
}
