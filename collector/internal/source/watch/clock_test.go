package watch

import (
	"net/http"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/workloadexporter/workload_exporter/test/scripted"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestTheClockKeepsTheServersTime(t *testing.T) {
	for _, ahead := range []time.Duration{0, 11 * time.Minute, -11 * time.Minute} {
		simulate(t, ahead.String(), func(r *rig) {
			r.Break(func(w http.ResponseWriter, _ scripted.Request) bool {
				w.Header().Set("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
				return false
			})
			config := r.OverPipes(r.t)
			clock := NewClock(config, r.sink.Logger)
			r.watcher = testkit.Get(New(config, onlyPods, &r.sink, staleAfter))
			r.run()
			r.within(time.Second, "sync", r.shows())
			offset := time.Until(clock.Now())
			if (offset-ahead).Abs() > time.Second || len(r.lines("clock differs")) != map[bool]int{true: 1}[ahead != 0] {
				r.fail("the clock is ahead by " + offset.String())
			}
			even := func() bool { return time.Until(clock.Now()) == offset }
			r.throughout(20*time.Minute, "an even pace", even)

			r.Break(func(w http.ResponseWriter, _ scripted.Request) bool {
				w.Header().Set("Date", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
				scripted.Refuse(w, apierrors.NewServiceUnavailable("no backend"))
				return true
			})
			r.throughout(5*time.Minute, "ignoring a load balancer's clock", even)
		})
	}
}
