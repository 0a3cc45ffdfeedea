package derive

import (
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // the image has no zone files

	"github.com/robfig/cron/v3"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// The causes of a missed schedule.
const (
	// ScheduleNotStarted is a run that is overdue while none is active.
	ScheduleNotStarted = "NotStarted"
	// ScheduleHeldUp is a run that keeps later ones from starting, under concurrencyPolicy: Forbid.
	ScheduleHeldUp = "HeldUp"
	// ScheduleReplaced is runs that are each replaced before they succeed.
	ScheduleReplaced = "Replaced"
	// ScheduleInvalid is a schedule that cannot be parsed.
	ScheduleInvalid = "InvalidSchedule"
)

// MissedSchedule is a CronJob that does not run when it should.
type MissedSchedule struct {
	Cause string
	// Due is the first due time that was missed.
	Due cluster.Time
	// Job is the one that is in the way.
	Job *cluster.Controller
	// CreateFailure is the controller's word on why it cannot create the next Job.
	CreateFailure *cluster.Message
	// Quota is one that has no room for another Job.
	Quota *cluster.Quota
}

const (
	startGrace cluster.Seconds = 15 * 60
	// A run is in the way once it has lasted for this many due times, and for this long.
	heldDueTimes                 = 3
	heldFor      cluster.Seconds = 60 * 60
)

func missedSchedule(v *View, workload *cluster.Workload, unfinished []*cluster.Controller, lastSuccess cluster.Time) *MissedSchedule {
	cronJob := workload.Controller
	schedule := cronJob.Job.Schedule
	if cronJob.Deleting || cronJob.Created == 0 {
		return nil
	}
	if schedule.Due == nil {
		return &MissedSchedule{Cause: ScheduleInvalid}
	}
	missed := missedBy(v, workload, schedule.Due, unfinished, lastSuccess)
	fields, hasZone := schedule.Due.(*cron.SpecSchedule) // "@every" has none
	if missed == nil || !schedule.LocalTime || !hasZone || schedule.Last == 0 {
		return missed
	}
	// The controller manager's zone is not in the API, so any zone in which the last run was on time may be it.
	fitsAZone := false
	for _, zone := range possibleZones() {
		local := *fields
		local.Location = zone
		if dueBy(&local, schedule.Last-1, 1, schedule.Last) == 0 {
			continue
		}
		missedThere := missedBy(v, workload, &local, unfinished, lastSuccess)
		if missedThere == nil {
			return nil
		}
		if !fitsAZone {
			missed, fitsAZone = missedThere, true
		}
	}
	return missed
}

// possibleZones are the offsets of whole hours, UTC first, and a zone for each other offset and each common rule of summer time.
var possibleZones = sync.OnceValue(func() (zones []*time.Location) {
	for hours := range 15 {
		zones = append(zones, time.FixedZone("", hours*60*60))
	}
	for hours := range 12 {
		zones = append(zones, time.FixedZone("", -(hours+1)*60*60))
	}
	for _, name := range []string{
		"Europe/London", "Europe/Berlin", "Europe/Helsinki", "Asia/Jerusalem", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland",
		"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Halifax", "America/St_Johns", "America/Santiago",
		"Asia/Tehran", "Asia/Kabul", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Yangon", "Australia/Darwin",
	} {
		if zone, err := time.LoadLocation(name); err == nil {
			zones = append(zones, zone)
		}
	}
	return zones
})

func missedBy(v *View, workload *cluster.Workload, dueTimes cron.Schedule, unfinished []*cluster.Controller, lastSuccess cluster.Time) *MissedSchedule {
	cronJob := workload.Controller
	schedule := cronJob.Job.Schedule
	// A change of spec may have altered the schedule or ended a suspension, so no earlier due time counts.
	validFrom := max(cronJob.Created, cronJob.SpecChanged)
	longOverdue := func(since cluster.Time) bool {
		return v.Now >= since.Add(heldFor) && dueBy(dueTimes, since, heldDueTimes, v.Now) != 0
	}
	if len(unfinished) == 0 {
		lastStart := max(validFrom, schedule.Last)
		for _, job := range workload.Children {
			lastStart = max(lastStart, job.Created)
		}
		due := dueBy(dueTimes, lastStart, 1, v.Now.Add(-startGrace))
		if due == 0 || schedule.Active > 0 {
			return nil
		}
		missed := &MissedSchedule{Cause: ScheduleNotStarted, Due: due, Quota: quotaWithoutJobs(v, cronJob.Namespace)}
		if event := v.Event(cluster.KindCronJob, cronJob.Key, cluster.EventCreate); event != nil && event.Last >= schedule.Last {
			missed.CreateFailure = event.Message
		}
		return missed
	}
	oldest := slices.MinFunc(unfinished, compareRuns)
	if since := max(validFrom, schedule.Last, oldest.Created); schedule.Forbids && longOverdue(since) {
		return &MissedSchedule{Cause: ScheduleHeldUp, Due: dueBy(dueTimes, since, 1, v.Now), Job: oldest}
	}
	if since := max(validFrom, lastSuccess); schedule.Replaces && longOverdue(since) {
		return &MissedSchedule{Cause: ScheduleReplaced, Due: dueBy(dueTimes, since, 1, v.Now)}
	}
	return nil
}

// dueBy returns the nth due time after a moment, or 0 if that lies beyond the limit.
func dueBy(dueTimes cron.Schedule, after cluster.Time, nth int, limit cluster.Time) cluster.Time {
	due := time.Unix(int64(after), 0)
	for range nth {
		// A date that never comes, such as 30 February, gives the zero time.
		if due = dueTimes.Next(due); due.IsZero() || due.Unix() > int64(limit) {
			return 0
		}
	}
	return cluster.Time(due.Unix())
}

func quotaWithoutJobs(v *View, namespace string) *cluster.Quota {
	const jobs = "count/jobs.batch"
	for _, quota := range v.Quotas[namespace] {
		if slices.ContainsFunc(quota.Hard, func(hard cluster.Amount) bool { return hard.Name == jobs && quota.Used.Get(jobs) >= hard.Value }) {
			return quota
		}
	}
	return nil
}
