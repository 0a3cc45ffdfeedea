package watch

import (
	"log/slog"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

// Clock keeps the API server's time, against which the objects' timestamps were taken. It starts as the local time.
type Clock struct {
	logger *slog.Logger

	mutex sync.Mutex
	// The server's time was server at the moment local, whose monotonic reading outlasts a step of the local clock.
	server, local time.Time
}

// NewClock returns a clock that is set by the answers to all clients that are made from config afterwards.
func NewClock(config *rest.Config, logger *slog.Logger) *Clock {
	now := time.Now()
	clock := &Clock{logger: logger, server: now.Round(0), local: now}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return dateReader{next, clock} })
	return clock
}

// Now returns the server's time.
func (c *Clock) Now() time.Time { return c.At(time.Now()) }

// At returns the server's time at a moment that was read from the local clock.
func (c *Clock) At(local time.Time) time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.server.Add(local.Sub(c.local))
}

// set takes a date that was cut to the second at some moment between asked and answered. One that fits changes nothing, so time runs evenly.
func (c *Clock) set(date, asked, answered time.Time) {
	if !c.At(answered).Before(date) && c.At(asked).Before(date.Add(time.Second)) {
		return
	}
	server := date.Add(time.Second / 2)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if step := server.Sub(c.server.Add(answered.Sub(c.local))); step.Abs() > time.Minute {
		c.logger.Warn("The API server's clock differs from this one; using the server's", "server_ahead_by", step.Round(time.Second))
	}
	c.server, c.local = server, answered
}

type dateReader struct {
	next  http.RoundTripper
	clock *Clock
}

func (d dateReader) RoundTrip(request *http.Request) (*http.Response, error) {
	asked := time.Now()
	response, err := d.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusOK { // an error may be a load balancer's own
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			d.clock.set(date, asked, time.Now())
		}
	}
	return response, err
}
