package dump

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func newSink() *convert.Sink {
	return &convert.Sink{Store: cluster.NewStore(), Logger: slog.New(slog.DiscardHandler), CountError: func(cluster.Kind, string) {}}
}

func load(text string, custom ...string) (Contents, *cluster.Store) {
	sink := newSink()
	return testkit.Get(Load([]string{"-"}, strings.NewReader(text), sink, testkit.Get(convert.ParseCustomResources(custom)))), sink.Store
}

func TestTheNewerOfTwoCopiesWins(t *testing.T) {
	older := `{"kind": "Pod", "metadata": {"name": "a", "resourceVersion": "9"}, "spec": {"nodeName": "older"}}`
	newer := `{"kind": "Pod", "metadata": {"name": "a", "resourceVersion": "10"}, "spec": {"nodeName": "newer"}}`
	for _, text := range []string{older + newer, newer + older} {
		_, store := load(text)
		if pods := store.Records(cluster.KindPod); len(pods) != 1 || pods[0].(*cluster.Pod).NodeName != "newer" {
			t.Errorf("kept %+v", pods)
		}
	}
}

func TestErrorLinesNameTheMissingKind(t *testing.T) {
	const node = "kind: Node\nmetadata: {name: a}\n"
	for line, want := range map[string]Notes{
		`Error from server (Forbidden): pods is forbidden: User "sam" cannot list resource "pods" in API group "" at the cluster scope`:    {Refused: cluster.Kinds(cluster.KindPod)},
		`kubectl : Error from server (Forbidden): storageclasses.storage.k8s.io is forbidden: User "sam" cannot list`:                      {Refused: cluster.Kinds(cluster.KindStorageClass)},
		`Error from server (Timeout): the server was unable to return a response in the time allotted (get replicasets.apps)`:              {Refused: cluster.Kinds(cluster.KindReplicaSet)},
		`Error from server (NotFound): Unable to list "batch/v1, Resource=cronjobs": the server could not find the requested resource`:     {Refused: cluster.Kinds(cluster.KindCronJob)},
		`error: the server doesn't have a resource type "poddisruptionbudgets"`:                                                            {Refused: cluster.Kinds(cluster.KindDisruptionBudget)},
		`Error from server (Forbidden): pods.metrics.k8s.io is forbidden: User "sam" cannot list resource "pods" in API group "metrics.…"`: {},
		`Error from server (NotFound): pods "web-0" not found`:                                                                             {},
		`Error from server: etcdserver: request timed out`:                                                                                 {OtherErrors: 1},
		"==== START logs for container a of pod b ====\nError from server (Forbidden): pods is forbidden\n==== END logs for container a":   {},
	} {
		if got, _ := load(line + "\n" + node); got.Refused != want.Refused || got.OtherErrors != want.OtherErrors {
			t.Errorf("%s: got %+v", line, got.Notes)
		}
	}
}

func TestWarningsOfBothEventAPIsAreKeptAndSetNoClock(t *testing.T) {
	const old = `{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "a", "namespace": "shop", "creationTimestamp": "2026-01-01T00:00:00Z"},
		"type": "Warning", "reason": "FailedMount", "message": "older", "involvedObject": {"kind": "Pod", "name": "web"}}`
	const recent = `{"apiVersion": "events.k8s.io/v1", "kind": "Event", "metadata": {"name": "b", "namespace": "shop"}, "eventTime": null,
		"deprecatedLastTimestamp": "2026-01-02T00:00:00Z", "type": "Warning", "reason": "FailedMount", "note": "newer", "regarding": {"kind": "Pod", "name": "web"}}`
	normal := strings.NewReplacer("Warning", "Normal", "01-02", "01-03").Replace(recent)
	for text, want := range map[string]string{old: "older", old + recent + normal: "newer", recent + old: "newer"} {
		contents, store := load(text)
		if events := store.Records(cluster.KindEvent); len(events) != 1 || events[0].(*cluster.Event).Message.Quote != want || contents.Newest != 0 {
			t.Errorf("want %s, kept %+v, with the clock at %d", want, events, contents.Newest)
		}
	}
}

func TestCustomKindsThatAreAskedForAreKept(t *testing.T) {
	const text = `{"items": [{"metadata": {"name": "web"}, "spec": {"replicas": 4}}], "apiVersion": "argoproj.io/v1alpha1", "kind": "RolloutList"}
		{"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "metadata": {"name": "db"}, "spec": {}}
		{"apiVersion": "example.com/v1", "kind": "Rollout", "metadata": {"name": "other"}, "spec": {"replicas": 1}}`
	contents, store := load(text, "rollouts.argoproj.io=.spec.replicas", "clusters.postgresql.cnpg.io=.spec.instances", "absent.example.com=.spec.size")
	if kept := store.Records(cluster.KindCustom); len(kept) != 1 || kept[0].(*cluster.CustomWorkload).Replicas != 4 || kept[0].(*cluster.CustomWorkload).Type != "rollout" {
		t.Errorf("kept %+v", kept)
	}
	for resource, counted := range contents.Custom {
		if len(contents.Custom) != 2 || counted != (resource.Resource == "rollouts") {
			t.Errorf("got %v", contents.Custom)
		}
	}
}
