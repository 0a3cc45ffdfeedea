package watch

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/scripted"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// pickUp is the longest wait before an optional resource is tried again.
const pickUp = 91 * time.Second

func notPods(request scripted.Request) bool { return request.Resource != "pods" }

func TestOptionalKindsHarmNothing(t *testing.T) {
	for name, test := range map[string]struct {
		fault  scripted.Fault
		errors []string
	}{
		"forbidden": {scripted.Forbid(notPods), nil},
		"failing":   {refusing(notPods, apierrors.NewServiceUnavailable("broken")), []string{ReasonServerError}},
		"silent":    {func(w http.ResponseWriter, r scripted.Request) bool { return notPods(r) && silent(w, r) }, []string{ReasonUnreachable}},
	} {
		simulate(t, name, func(r *rig) {
			r.Break(test.fault)
			r.start(Resources{Kinds: onlyPods.Kinds | cluster.OptionalKinds})
			ready := func() bool { return r.watcher.Health().Ready && r.watcher.Health().Synced == onlyPods.Kinds }
			r.within(time.Second, "readiness", ready)
			r.throughout(30*time.Minute, "readiness", ready)
			for kind := range cluster.OptionalKinds.All() {
				r.assertLoggedOnce("resource=" + kind.Resource())
			}
			r.assertErrors(test.errors...)
			r.Break(nil)
			r.within(staleAfter, "sync", func() bool { return r.watcher.Health().Synced == onlyPods.Kinds|cluster.OptionalKinds })
		})
	}
}

func event(name, eventType, reason string, minute int) *corev1.Event {
	return &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name)},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: "shop", Name: "web"},
		Type:           eventType, Reason: reason, Message: name, LastTimestamp: metav1.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC),
	}
}

func TestEvents(t *testing.T) {
	onlyEvents := Resources{Kinds: cluster.Kinds(cluster.KindEvent)}
	keeps := func(r *rig, want ...string) func() bool {
		return func() bool {
			var messages []string
			for _, record := range r.sink.Store.Records(cluster.KindEvent) {
				messages = append(messages, record.(*cluster.Event).Message.Quote)
			}
			return r.synced(cluster.KindEvent) && slices.Equal(messages, want)
		}
	}
	older, newer := event("older", "Warning", "FailedMount", 1), event("newer", "Warning", "FailedMount", 2)
	simulate(t, "only the newest useful Warning is kept", func(r *rig) {
		for _, event := range []*corev1.Event{newer, older, event("normal", "Normal", "FailedCreate", 3), event("useless", "Warning", "DNSConfigForming", 3)} {
			r.Put("events", event)
		}
		r.start(onlyEvents)
		r.within(time.Second, "sync", keeps(r, "newer"))
		r.Delete("events", older)
		r.throughout(5*time.Minute, "keeping the newer", keeps(r, "newer"))
		r.Delete("events", newer)
		r.within(time.Second, "deletion", keeps(r))
		if wide := r.Requests(func(request scripted.Request) bool {
			return request.FieldSelector != "type=Warning" && !strings.HasPrefix(request.FieldSelector, "type=Normal,reason=")
		}); len(wide) > 0 {
			r.fail(fmt.Sprintf("it asked for %+v", wide[0]))
		}
	})
	simulate(t, "a new list keeps those that remain and drops the rest", func(r *rig) {
		gone := event("gone", "Warning", "FailedAttachVolume", 1)
		r.Put("events", newer)
		r.Put("events", gone)
		r.start(onlyEvents)
		time.Sleep(time.Minute)
		r.Break(hangingUp)
		r.Delete("events", gone)
		time.Sleep(time.Second)
		r.Break(nil)
		r.within(time.Minute, "new list", keeps(r, "newer"))
	})
	simulate(t, "a list of one reason leaves the others' Events alone", func(r *rig) {
		answer := event("answer", "Normal", "NotTriggerScaleUp", 3)
		r.Put("events", newer)
		r.start(onlyEvents)
		r.within(time.Second, "sync", keeps(r, "newer"))
		r.Put("events", answer)
		r.within(time.Second, "the answer", keeps(r, "newer", "answer"))
		r.Break(hangingUp)
		time.Sleep(time.Minute)
		r.Break(nil)
		r.within(2*time.Minute, "new lists", keeps(r, "newer", "answer"))
		r.throughout(5*time.Minute, "keeping both", keeps(r, "newer", "answer"))
		r.Break(hangingUp)
		r.Delete("events", answer)
		time.Sleep(time.Second)
		r.Break(nil)
		r.within(2*time.Minute, "its end", keeps(r, "newer"))
	})
	simulate(t, "a quiet watch outlives etcd's compactions", func(r *rig) {
		r.Put("events", newer)
		r.start(onlyEvents)
		r.within(time.Second, "sync", keeps(r, "newer"))
		// Every five minutes the server compacts up to the version of five minutes before.
		for range 12 {
			r.Tick()
			compact := r.Compaction()
			r.throughout(5*time.Minute, "the sync", keeps(r, "newer"))
			compact()
		}
		if lists := r.fullLists(); lists != 1+len(cluster.NormalEvents) {
			r.fail(fmt.Sprint(lists, " lists in an hour"))
		}
	})
}

func rollout(name string, spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": map[string]any{"namespace": "shop", "name": name}, "spec": spec,
	}}
}

func withCustom(flags ...string) Resources {
	return Resources{Kinds: onlyPods.Kinds, Custom: testkit.Get(convert.ParseCustomResources(flags))}
}

const rollouts = "rollouts.argoproj.io"

// counts is true while the custom workloads in the store have these replica counts.
func (r *rig) counts(want ...int32) func() bool {
	return func() bool {
		if r.watcher != nil {
			r.watcher.Health()
		}
		var replicas []int32
		for _, record := range r.sink.Store.Records(cluster.KindCustom) {
			replicas = append(replicas, record.(*cluster.CustomWorkload).Replicas)
		}
		slices.Sort(replicas)
		return slices.Equal(replicas, want)
	}
}

func TestCustomWorkloads(t *testing.T) {
	three, five := map[string]any{"replicas": int64(3)}, map[string]any{"replicas": int64(5)}
	simulate(t, "a CRD comes, and goes", func(r *rig) {
		r.start(withCustom(rollouts + "=.spec.replicas"))
		absent := func() bool {
			return r.shows()() && r.watcher.Health().Ready && !r.watcher.Health().CustomSynced[rollouts]
		}
		r.within(time.Second, "readiness", absent)
		r.throughout(30*time.Minute, "readiness", absent)
		r.assertLoggedOnce("no resource with the plural name rollouts in the group argoproj.io")

		r.Install("argoproj.io/v1", "workflows") // the preferred version lacks them
		r.Install("argoproj.io/v1alpha1", "rollouts")
		r.Put("rollouts", rollout("web", three))
		r.within(pickUp, "count", r.counts(3))
		r.Put("rollouts", rollout("web", five))
		r.within(time.Second, "new count", r.counts(5))
		r.Delete("rollouts", rollout("web", five))
		r.within(time.Second, "deletion", r.counts())

		time.Sleep(time.Minute)
		r.Install("argoproj.io/v1alpha1")
		r.Break(nil)
		r.within(5*time.Second, "notice", absent)
		r.assertErrors()
	})
	simulate(t, "a path finds no number", func(r *rig) {
		r.Install("argoproj.io/v1alpha1", "rollouts")
		r.Put("rollouts", rollout("counted", three))
		r.Put("rollouts", rollout("text", map[string]any{"replicas": "many"}))
		r.Put("rollouts", rollout("unset", nil))
		r.start(withCustom(rollouts + "=.spec.replicas"))
		r.within(time.Second, "count", r.counts(3))
		r.Put("rollouts", rollout("unset", five))
		r.Put("rollouts", rollout("counted", nil))
		r.within(time.Second, "new count", r.counts(5))
		r.assertLoggedOnce("finds no number")
	})
	simulate(t, "one resource goes stale without the other", func(r *rig) {
		r.Install("argoproj.io/v1alpha1", "rollouts", "canaries")
		r.Put("rollouts", rollout("web", three))
		r.Put("canaries", rollout("web", five))
		r.start(withCustom(rollouts+"=.spec.replicas", "canaries.argoproj.io=.spec.replicas"))
		r.within(time.Second, "counts", r.counts(3, 5))
		time.Sleep(2 * time.Second)
		r.Break(func(w http.ResponseWriter, r scripted.Request) bool { return r.Resource == "rollouts" && silent(w, r) })
		r.within(staleAfter, "withdrawal", r.counts(5))
		r.Break(nil)
		r.within(staleAfter, "return", r.counts(3, 5))
	})
}
