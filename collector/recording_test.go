package collector

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// The recording is 47 minutes of watch events from a cluster with a real kubelet.
// timeline.tsv, which is model-labelled, names the alert that must fire without a gap between two moments, or "none".
const recordingFolder = "../test/recording/"

// faultChanges holds the last minute for which a fault stays the same, where that comes before the end of its row.
var faultChanges = map[string]string{
	"crash/oom":        "20:34", // its memory limit is raised
	"start/pull":       "20:38", // its namespace is deleted
	"start/secret-env": "20:38",
	"node/web":         "21:03", // its pod is evicted from the dead node, which then comes back
	"node/db":          "21:04",
}

func recordedAt(clock string) time.Time {
	return testkit.Get(time.Parse(time.DateOnly+" 15:04", "2026-12-25 "+clock))
}

type recordedEvent struct {
	at      time.Time
	deleted bool
	object  fixture.Object
}

func readRecording(t *testing.T) (events []recordedEvent) {
	decoder := json.NewDecoder(testkit.Get(gzip.NewReader(strings.NewReader(testkit.Read(t, recordingFolder+"recording.jsonl.gz")))))
	for decoder.More() {
		var line struct {
			T      float64
			Type   string
			Object json.RawMessage
		}
		var meta metav1.TypeMeta
		testkit.Must(decoder.Decode(&line))
		testkit.Must(json.Unmarshal(line.Object, &meta))
		if kind, known := cluster.LookupKind(meta.APIVersion, meta.Kind); known {
			object := kind.New().(fixture.Object)
			testkit.Must(json.Unmarshal(line.Object, object))
			events = append(events, recordedEvent{time.UnixMilli(int64(line.T * 1000)).UTC(), line.Type == "DELETED", object})
		}
	}
	return events
}

// replay plays the events, and calls look every few seconds.
func (s *stage) replay(events []recordedEvent, look func()) {
	const interval = 5 * time.Second
	next := s.clock
	for _, event := range events {
		for ; next.Before(event.at); next = next.Add(interval) {
			s.advance(next.Sub(s.clock))
			look()
		}
		if s.advance(event.at.Sub(s.clock)); event.deleted {
			s.delete(event.object)
		} else {
			s.put(event.object)
		}
	}
}

type recordedRow struct {
	namespace, workload, alert string
	from, until                time.Time
}

func readRows(t *testing.T) (rows []recordedRow) {
	for _, line := range strings.Split(strings.TrimSpace(testkit.Read(t, recordingFolder+"timeline.tsv")), "\n")[1:] {
		fields := strings.Split(line, "\t")
		rows = append(rows, recordedRow{fields[0], fields[1], fields[4], recordedAt(fields[2]), recordedAt(fields[3])})
	}
	return rows
}

func (r recordedRow) check(t *testing.T, episodes []testkit.Episode) {
	episodes = slices.DeleteFunc(episodes, func(episode testkit.Episode) bool {
		return episode.Labels["namespace"] != r.namespace || episode.Labels["workload"] != r.workload || episode.From.After(r.until) || episode.Until.Before(r.from)
	})
	holds := slices.ContainsFunc(episodes, func(episode testkit.Episode) bool {
		return episode.Labels["alertname"] == r.alert && !episode.From.After(r.from) && !episode.Until.Before(r.until)
	})
	if r.alert == "none" && len(episodes) > 0 || r.alert != "none" && !holds {
		t.Errorf("%s/%s: want %s from %s until %s, got %v", r.namespace, r.workload, r.alert, r.from.Format(time.TimeOnly), r.until.Format(time.TimeOnly), episodes)
	}
}

func TestRecordingOfARealKubelet(t *testing.T) {
	t.Parallel()
	events, rows, start := readRecording(t), readRows(t), recordedAt("20:22")
	prometheus := testkit.Get(testkit.NewPrometheus(start))

	steady := newStage(t, "one exporter", prometheus, start)
	wordings := map[recordedRow][]string{}
	steady.replay(events, func() {
		findings := findingsOf(steady.replicas[1].Exporter)
		for _, row := range rows {
			change, changes := faultChanges[row.namespace+"/"+row.workload]
			if row.alert == "none" || steady.clock.Before(row.from) || steady.clock.After(row.until) || changes && steady.clock.After(recordedAt(change)) {
				continue
			}
			wording := ""
			for _, found := range findings {
				if found.Detail = ""; found.Namespace == row.namespace && found.Name == row.workload && (found.Topic == "resize") == (row.alert == "WorkloadResizeStuck") {
					wording += fmt.Sprintln(found.Advice, found.Pod, found.Container, found.Node)
				}
			}
			if seen := wordings[row]; len(seen) == 0 || !strings.HasSuffix(seen[len(seen)-1], "> "+wording) {
				wordings[row] = append(seen, steady.clock.Format(time.TimeOnly)+"> "+wording)
			}
		}
	})

	restarted := newStage(t, "an exporter that restarts and misses a scrape", prometheus, start)
	restarted.replay(events, func() {
		restarted.misses = func(time.Time) bool { return restarted.clock.Truncate(testkit.Step).Equal(recordedAt("20:44")) }
		switch restarted.clock {
		case recordedAt("20:35"), recordedAt("20:55"):
			clear(restarted.replicas)
		case recordedAt("20:36"), recordedAt("20:56"):
			restarted.startReplica()
		}
	})

	episodes := testkit.Get(prometheus.Evaluate(t.Context(), t.TempDir()))
	for _, s := range []*stage{steady, restarted} {
		t.Run(s.name, func(t *testing.T) {
			for _, row := range rows {
				row.check(t, s.alerts(episodes))
			}
		})
	}
	t.Run("findings hold still", func(t *testing.T) {
		for _, row := range rows {
			if seen := wordings[row]; row.alert != "none" && (len(seen) != 1 || strings.HasSuffix(seen[0], "> ")) {
				t.Errorf("%s/%s has %d findings in turn:\n%s", row.namespace, row.workload, len(seen), strings.Join(seen[:min(len(seen), 5)], "\n"))
			}
		}
	})
}
