package derive

import (
	"fmt"
	"testing"
	"time"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

// lastRan gives a CronJob a schedule, and a run that started and succeeded some time ago.
func lastRan(cronJob *CronJob, schedule string, d time.Duration) *CronJob {
	cronJob.Spec.Schedule, cronJob.Status.LastScheduleTime, cronJob.Status.LastSuccessfulTime = schedule, new(Ago(d)), new(Ago(d))
	return cronJob
}

func inUTC(cronJob *CronJob, schedule string, d time.Duration) *CronJob {
	cronJob.Spec.TimeZone = new("UTC")
	return lastRan(cronJob, schedule, d)
}

// Now is noon in UTC.
func TestScheduleWithoutATimeZone(t *testing.T) {
	for name, test := range map[string]struct {
		schedule string
		last     time.Duration
		want     string
	}{
		"on time an hour east":               {"0 11 * * *", 2 * hour, ""},
		"on time five hours west":            {"0 9 * * *", 22 * hour, ""},
		"on time in India":                   {"0 11 * * *", 6*hour + 30*minute, ""},
		"overdue in the one zone that fits":  {"0 11 * * *", 26 * hour, ScheduleNotStarted},
		"overdue in every zone":              {"0 * * * *", 2 * hour, ScheduleNotStarted},
		"a run that fits no zone leaves UTC": {"0 11 * * *", 2*hour + 7*minute, ScheduleNotStarted},
		"the schedule names the zone":        {"TZ=UTC 0 11 * * *", 2 * hour, ScheduleNotStarted},
		"an interval has no zone":            {"@every 1h", 2 * hour, ScheduleNotStarted},
	} {
		scenario(t, name, func(c *Cluster) facts {
			lastRan(c.CronJob("batch/nightly"), test.schedule, test.last)
			return missed(test.want)
		})
	}
	scenario(t, "timeZone leaves no doubt", func(c *Cluster) facts {
		inUTC(c.CronJob("batch/nightly"), "0 11 * * *", 2*hour)
		return missed(ScheduleNotStarted)
	})
}

// Each zone's run spans the end of its summer time, if it has one.
func TestDailyRunInTheControllersZone(t *testing.T) {
	for zone, day := range map[string]string{
		"Europe/Paris": "2026-10-24", "America/Toronto": "2026-10-31", "Australia/Melbourne": "2026-04-04",
		"Asia/Kathmandu": "2026-06-01", "Pacific/Kiritimati": "2026-06-01", "Pacific/Pago_Pago": "2026-06-01", "UTC": "2026-06-01",
	} {
		location, err := time.LoadLocation(zone)
		if err != nil {
			t.Fatal(err)
		}
		last, err := time.ParseInLocation(time.DateTime, day+" 13:33:00", location)
		if err != nil {
			t.Fatal(err)
		}
		for late, want := range map[time.Duration]string{14 * minute: "", 76 * minute: ScheduleNotStarted} {
			t.Run(fmt.Sprint(zone, " ", late), func(t *testing.T) {
				c := &Cluster{}
				lastRan(c.CronJob("batch/nightly"), "33 13 * * *", Now.Sub(last)).CreationTimestamp.Time = last
				o := dumped(c)
				o.now = ago(Now.Sub(last.AddDate(0, 0, 1).Add(late)))
				o.expect(t, missed(want))
			})
		}
	}
}
