package watch

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/scripted"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// The tests run on a simulated clock, with the exporter's default timings.
const (
	staleAfter = 150 * time.Second
	// promised is how long wrong records may pass for fresh.
	promised = 200 * time.Second
)

var onlyPods = Resources{Kinds: cluster.Kinds(cluster.KindPod)}

func pod(name string) *corev1.Pod { return podIn("shop", name) }

func podIn(namespace, name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// rig is a scripted server, and all that its client has stored, logged and counted.
type rig struct {
	*scripted.Server
	t       *testing.T
	sink    convert.Sink
	watcher *Watcher

	mutex  sync.Mutex
	log    []string
	errors []string
}

func newRig(t *testing.T) *rig {
	r := &rig{Server: scripted.New(), t: t}
	r.sink = convert.Sink{Store: cluster.NewStore(), Logger: slog.New(slog.NewTextHandler(r, nil)), CountError: func(_ cluster.Kind, reason string) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.errors = append(r.errors, reason)
	}}
	return r
}

func (r *rig) Write(line []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.log = append(r.log, string(line))
	return len(line), nil
}

func simulate(t *testing.T, name string, test func(*rig)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(newRig(t)) }) })
}

func (r *rig) start(resources Resources) {
	r.watcher = testkit.Get(New(r.OverPipes(r.t), resources, &r.sink, staleAfter))
	r.run()
}

func (r *rig) run() {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.watcher.Run(ctx) })
	r.t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// startWith watches a server that has these pods, until the watch has settled.
func (r *rig) startWith(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.Put("pods", pod(name))
	}
	r.start(onlyPods)
	r.within(time.Second, "the first sync", r.shows(names...))
	time.Sleep(2 * time.Second)
}

func (r *rig) stored(kind cluster.Kind) []string {
	var names []string
	for _, record := range r.sink.Store.Records(kind) {
		names = append(names, record.Identity().Name)
	}
	slices.Sort(names)
	return names
}

func (r *rig) synced(kind cluster.Kind) bool { return r.watcher.Health().Synced.Has(kind) }

// shows is true while the pods are in sync and are exactly these.
func (r *rig) shows(names ...string) func() bool {
	return func() bool { return r.synced(cluster.KindPod) && slices.Equal(r.stored(cluster.KindPod), names) }
}

func (r *rig) stale() bool { return !r.synced(cluster.KindPod) }

func (r *rig) within(limit time.Duration, what string, condition func() bool) {
	r.t.Helper()
	for end := time.Now().Add(limit); !condition(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			r.fail("no " + what + " within " + limit.String())
		}
	}
}

func (r *rig) throughout(duration time.Duration, what string, condition func() bool) {
	r.t.Helper()
	for start := time.Now(); time.Since(start) < duration; time.Sleep(time.Second) {
		if !condition() {
			r.fail(what + " ended after " + time.Since(start).String())
		}
	}
}

func (r *rig) fail(message string) {
	r.t.Helper()
	r.t.Fatalf("%s; the pods are %v, and the log is:\n%s", message, r.stored(cluster.KindPod), strings.Join(r.lines(""), ""))
}

func (r *rig) lines(part string) []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(r.log), func(line string) bool { return !strings.Contains(line, part) })
}

func (r *rig) assertLoggedOnce(part string) {
	r.t.Helper()
	if len(r.lines(part)) != 1 {
		r.fail("not one line with " + part)
	}
}

// assertErrors checks which reasons were counted, however often.
func (r *rig) assertErrors(reasons ...string) {
	r.t.Helper()
	r.mutex.Lock()
	counted := slices.Compact(slices.Sorted(slices.Values(r.errors)))
	r.mutex.Unlock()
	if !slices.Equal(counted, reasons) {
		r.fail("the errors are [" + strings.Join(counted, " ") + "], not [" + strings.Join(reasons, " ") + "]")
	}
}

func (r *rig) fullLists() int { return len(r.Requests(scripted.Request.FullList)) }
