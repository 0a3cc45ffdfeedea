package collector

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	zone     = "topology.kubernetes.io/zone"
	hostname = "kubernetes.io/hostname"
	minute   = time.Minute
	hour     = time.Hour
)

// threeNodes has nodes a, b and c, each in the zone of its name.
func threeNodes() *fixture.Cluster {
	c := &fixture.Cluster{}
	for _, name := range []string{"a", "b", "c"} {
		c.Node(name, "zone-"+name)
	}
	return c
}

func load(t testing.TB, dump []byte, changes ...func(*Config)) (*Exporter, *bytes.Buffer) {
	t.Helper()
	var log bytes.Buffer
	config := DefaultConfig()
	config.Snapshots, config.Stdin, config.Now = []string{"-"}, bytes.NewReader(dump), fixture.Now
	config.Logger = slog.New(slog.NewTextHandler(&log, nil))
	for _, change := range changes {
		change(&config)
	}
	exporter, err := New(config)
	if err == nil {
		err = exporter.Load(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return exporter, &log
}

func text(t testing.TB, exporter *Exporter) string {
	t.Helper()
	var out strings.Builder
	if err := exporter.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func metricsOf(t testing.TB, c *fixture.Cluster, changes ...func(*Config)) string {
	t.Helper()
	exporter, _ := load(t, c.JSON(), changes...)
	return text(t, exporter)
}

func check(t testing.TB, metrics, expectations string) {
	t.Helper()
	if err := testkit.Check(testkit.Parse(metrics), expectations+"\n"+`workload_exporter_errors_total{reason="OddObject"} none`); err != nil {
		t.Error(err)
	}
}

// scenario runs build on threeNodes and checks the expectations that it returns.
func scenario(t *testing.T, name string, build func(c *fixture.Cluster) string, changes ...func(*Config)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Helper()
		c := threeNodes()
		expectations := build(c)
		check(t, metricsOf(t, c, changes...), expectations)
	})
}

// watched is an exporter that gets events as from a watch, on a clock that the test moves.
type watched struct {
	*Exporter
	synced cluster.KindSet
	now    time.Time
}

func newWatched(t testing.TB, changes ...func(*Config)) *watched {
	t.Helper()
	config := DefaultConfig()
	for _, change := range changes {
		change(&config)
	}
	exporter, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	w := &watched{exporter, cluster.AllKinds, fixture.Now}
	w.clock = func() time.Time { return w.now }
	w.health = func() watch.Health { return watch.Health{Synced: w.synced, Ready: true} }
	w.sink.Store.NoteChanges(func() cluster.Time { return cluster.Time(w.Now().Unix()) })
	return w
}

func (w *watched) pass(d time.Duration) { w.now = w.now.Add(d) }

func kindOf(object fixture.Object) (cluster.Kind, bool) {
	return cluster.LookupKind(object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind())
}

func (w *watched) put(objects ...fixture.Object) {
	for _, object := range objects {
		if kind, known := kindOf(object); known {
			w.sink.Put(kind, fixture.AsServed(object).(cluster.Object))
		}
	}
}

func (w *watched) delete(objects ...fixture.Object) {
	for _, object := range objects {
		if kind, known := kindOf(object); known {
			w.sink.Store.Delete(kind, convert.Key(object))
		}
	}
}

func named[T fixture.Object](c *fixture.Cluster, name string) T {
	for _, object := range c.Objects {
		if typed, fits := object.(T); fits && object.GetName() == name {
			return typed
		}
	}
	panic("no object named " + name)
}

func is(condition string) string {
	return fmt.Sprintf("workload_condition{condition=%q} 1\n", condition)
}
func isNot(condition string) string {
	return fmt.Sprintf("workload_condition{condition=%q} 0\n", condition)
}

func because(condition, reason string) string {
	return is(condition) + fmt.Sprintf("workload_condition_reason{condition=%q,reason=%q} 1\n", condition, reason)
}

func since(condition string, ago time.Duration) string {
	return is(condition) + fmt.Sprintf("workload_condition_since_timestamp_seconds{condition=%q} %d\n", condition, fixture.Ago(ago).Unix())
}

func replicas(desired, available, outdated int) string {
	return fmt.Sprintf("workload_replicas_desired %d\nworkload_replicas_available %d\nworkload_replicas_outdated %d\n", desired, available, outdated)
}

func annotate(object fixture.Object, name, value string) {
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations["workload-exporter/"+name] = value
	object.SetAnnotations(annotations)
}

func taint(c *fixture.Cluster, node string) {
	named[*corev1.Node](c, node).Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
}

func kill(c *fixture.Cluster, node string) {
	named[*corev1.Node](c, node).Status.Conditions[0].Status = corev1.ConditionUnknown
}
