package derive

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/fixture"
)

const (
	zone     = corev1.LabelTopologyZone
	hostname = corev1.LabelHostname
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

// observer holds the records of a dump or of a watch, on a clock that the test moves.
type observer struct {
	store   *cluster.Store
	known   cluster.KindSet
	options Options
	now     cluster.Time
}

func ago(d time.Duration) cluster.Time { return cluster.Time(fixture.Ago(d).Unix()) }

func newObserver() *observer {
	o := &observer{store: cluster.NewStore(), known: cluster.AllKinds, now: ago(0)}
	for kind := range o.options.Deadlines {
		o.options.Deadlines[kind] = 10 * 60
	}
	o.options.Deadlines[cluster.KindStatefulSet], o.options.Deadlines[cluster.KindDaemonSet] = 15*60, 30*60
	return o
}

// dumped reads a cluster from a dump that lacks some kinds.
func dumped(c *fixture.Cluster, lacking ...cluster.Kind) *observer {
	o := newObserver()
	o.options.FromDump, o.known = true, o.known&^cluster.Kinds(lacking...)
	o.put(c.Objects...)
	return o
}

// watching starts a watch some time ago.
func watching(c *fixture.Cluster, since time.Duration) *observer {
	o := newObserver()
	o.now = ago(since)
	o.store.NoteChanges(func() cluster.Time { return o.now })
	o.put(c.Objects...)
	return o
}

func (o *observer) pass(d time.Duration) { o.now = o.now.Add(cluster.Seconds(d / time.Second)) }

func kindOf(object fixture.Object) (cluster.Kind, bool) {
	return cluster.LookupKind(object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind())
}

func (o *observer) put(objects ...fixture.Object) {
	for _, object := range objects {
		kind, known := kindOf(object)
		if !known {
			continue
		}
		if record := convert.Record(fixture.AsServed(object).(cluster.Object)); record != nil {
			o.store.Put(kind, record)
		} else {
			o.delete(object)
		}
	}
}

func (o *observer) delete(objects ...fixture.Object) {
	for _, object := range objects {
		kind, _ := kindOf(object)
		o.store.Delete(kind, convert.Key(object))
	}
}

func (o *observer) view() *View { return NewView(o.store.Snapshot(o.known), o.now, o.options) }

// facts are some of a workload's verdicts, one a line, so that a test can join them with +.
type facts string

func fact(format string, values ...any) facts { return facts(fmt.Sprintf(format, values...) + "\n") }

func is(condition Condition) facts    { return fact("is %s", condition) }
func isNot(condition Condition) facts { return fact("is not %s", condition) }

// only gives all the conditions that hold.
func only(conditions ...Condition) facts { return fact("is only %v", conditions) }

func because(condition Condition, reason string) facts {
	return fact("is %s because of %q", condition, reason)
}

func since(condition Condition, d time.Duration) facts {
	return fact("the clock of %s is %s old", condition, d)
}

func lasted(condition Condition, d time.Duration) facts {
	return fact("has been %s for %s", condition, d)
}

func noAge(condition Condition) facts { return fact("%s has no age", condition) }

func replicas(desired, available, outdated int) facts {
	return fact("%d desired, %d available, %d outdated", desired, available, outdated)
}

func byPodsAlone(available int) facts { return fact("no desired count, %d available", available) }

// unavailable gives the cause of every unavailable pod, in the order of the alphabet.
func unavailable(causes ...string) facts { return fact("unavailable: %v", causes) }

// missed takes "" for a CronJob that keeps its schedule.
func missed(cause string) facts { return fact("missed its schedule: %q", cause) }

// of confines facts to the workload of that name.
func (f facts) of(workload string) (confined facts) {
	for line := range strings.Lines(string(f)) {
		confined += facts(workload + "|" + line)
	}
	return confined
}

func factsOf(status Status) (found facts) {
	var holding []Condition
	for condition := range ConditionCount {
		if !status.Holding.Has(condition) {
			if status.Defined.Has(condition) {
				found += isNot(condition)
			}
			continue
		}
		detail, age := status.Detail(condition), func(at cluster.Time) time.Duration { return time.Duration(ago(0)-at) * time.Second }
		holding, found = append(holding, condition), found+is(condition)+because(condition, detail.Reason)
		if detail.Since != 0 {
			found += since(condition, age(detail.Since))
		}
		if detail.Began != 0 {
			found += lasted(condition, age(detail.Began))
		} else {
			found += noAge(condition)
		}
	}
	if status.Replicated {
		found += replicas(status.Desired, status.Available, status.Outdated)
	} else {
		found += byPodsAlone(status.Available)
	}
	var causes []string
	if status.Unavailable != nil {
		for cause, pods := range status.Unavailable {
			causes = append(causes, slices.Repeat([]string{cluster.Cause(cause).String()}, int(pods))...)
		}
	}
	slices.Sort(causes)
	schedule := ""
	if status.Evidence != nil && status.Evidence.MissedSchedule != nil {
		schedule = status.Evidence.MissedSchedule.Cause
	}
	return found + only(holding...) + unavailable(causes...) + missed(schedule)
}

// expect checks the facts against every workload, apart from those that are confined to one.
func (o *observer) expect(t *testing.T, want facts) {
	t.Helper()
	view, found := o.view(), map[string]facts{}
	for _, workload := range view.Workloads {
		found[workload.Name] = "\n" + factsOf(StatusOf(view, workload)) + volumeFacts(VolumesOf(view, workload)) + resourceFacts(ResourcesOf(view, workload))
	}
	if len(found) == 0 || want == "" {
		t.Fatal("there is nothing to check")
	}
	for line := range strings.Lines(string(want)) {
		names := slices.Sorted(maps.Keys(found))
		if name, rest, confined := strings.Cut(line, "|"); confined {
			names, line = []string{name}, rest
		}
		for _, name := range names {
			if !strings.Contains(string(found[name]), "\n"+line) {
				t.Errorf("%s: want %sgot:%s", name, line, found[name])
			}
		}
	}
}

// scenario runs build on threeNodes, and checks the facts that it returns against a dump.
func scenario(t *testing.T, name string, build func(c *fixture.Cluster) facts, lacking ...cluster.Kind) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Helper()
		c := threeNodes()
		want := build(c)
		dumped(c, lacking...).expect(t, want)
	})
}

func node(c *fixture.Cluster, name string) *corev1.Node {
	return c.Objects[slices.IndexFunc(c.Objects, func(object fixture.Object) bool { return object.GetName() == name })].(*corev1.Node)
}

func taint(c *fixture.Cluster, name string, effect corev1.TaintEffect) {
	node(c, name).Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: effect}}
}

func kill(c *fixture.Cluster, name string) {
	node(c, name).Status.Conditions[0].Status = corev1.ConditionUnknown
}

func annotate(object fixture.Object, name, value string) {
	annotations := map[string]string{"workload-exporter/" + name: value}
	maps.Copy(annotations, object.GetAnnotations())
	object.SetAnnotations(annotations)
}
