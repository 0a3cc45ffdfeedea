package collector

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// stage is a cluster on a simulated clock, with the exporters that watch it and the Prometheus that scrapes them.
type stage struct {
	t          *testing.T
	name       string
	prometheus *testkit.Prometheus
	clock      time.Time
	nextScrape time.Time
	objects    map[types.UID]fixture.Object
	// replicas are by their instance label, which changes when one restarts.
	replicas map[int]*watched
	started  int
	// misses says which scrapes fail. It may be nil.
	misses func(time.Time) bool
	// namesake is what the exporter of another cluster publishes, which only a label unknown to the rules tells apart.
	namesake string
}

func newStage(t *testing.T, name string, prometheus *testkit.Prometheus, start time.Time) *stage {
	s := &stage{t: t, name: name, prometheus: prometheus, clock: start, nextScrape: start, objects: map[types.UID]fixture.Object{}, replicas: map[int]*watched{}}
	s.startReplica()
	return s
}

// startReplica starts an exporter that knows only what the objects show.
func (s *stage) startReplica(changes ...func(*Config)) *watched {
	replica := newWatched(s.t, changes...)
	replica.now = s.clock
	for _, uid := range slices.Sorted(maps.Keys(s.objects)) {
		replica.put(s.objects[uid])
	}
	s.started++
	s.replicas[s.started] = replica
	return replica
}

// restartOldest stops a replica, and after a while starts another that takes a step to sync.
func (s *stage) restartOldest(away time.Duration) {
	delete(s.replicas, slices.Min(slices.Collect(maps.Keys(s.replicas))))
	s.advance(away)
	replica := s.startReplica()
	replica.synced = 0
	s.advance(testkit.Step)
	replica.synced = cluster.AllKinds
}

func (s *stage) put(object fixture.Object) {
	s.objects[object.GetUID()] = object
	for _, replica := range s.replicas {
		replica.put(object)
	}
}

func (s *stage) delete(object fixture.Object) {
	delete(s.objects, object.GetUID())
	for _, replica := range s.replicas {
		if kind, known := kindOf(object); known {
			replica.sink.Delete(kind, object.(cluster.Object))
		}
	}
}

// advance moves the clock, and scrapes every replica at each step on the way.
func (s *stage) advance(d time.Duration) {
	end := s.clock.Add(d)
	for ; !s.nextScrape.After(end); s.nextScrape = s.nextScrape.Add(testkit.Step) {
		s.prometheus.Scrape(s.nextScrape, fmt.Sprintf(`cluster=%q,instance="1",site="other"`, s.name), s.namesake)
		for instance, replica := range s.replicas {
			if replica.now = s.nextScrape; s.misses == nil || !s.misses(s.nextScrape) {
				s.prometheus.Scrape(s.nextScrape, fmt.Sprintf(`cluster=%q,instance="%d"`, s.name, instance), text(s.t, replica.Exporter))
			}
		}
	}
	s.clock = end
	for _, replica := range s.replicas {
		replica.now = end
	}
}

// alerts returns the episodes of this stage that began before its end and reach somebody, less the incidents that repeat them.
func (s *stage) alerts(all []testkit.Episode) []testkit.Episode {
	return slices.DeleteFunc(slices.Clone(all), func(episode testkit.Episode) bool {
		return episode.Labels["cluster"] != s.name || episode.From.After(s.clock) || episode.Labels["severity"] == "info" || episode.Labels["culprit"] != ""
	})
}

// play is a stage whose objects are fixtures. Its story starts at fixture.Now, just after a scrape, which is the worst case.
type play struct {
	*stage
	*fixture.Cluster
	expected []*expectedAlert
}

// expectedAlert must fire once, between two moments, and then hold until the end of the play or until it is over.
type expectedAlert struct {
	name                   string
	earliest, latest, over time.Time
}

// prelude is how long a play's cluster is watched before its story starts.
const prelude = 6*minute + time.Second

// begin shows the cluster as it has been built so far, until fixture.Now.
func (p *play) begin() { p.wait(prelude) }

// wait tells the exporters of every change to the fixtures, and lets time pass.
func (p *play) wait(d time.Duration) {
	for _, object := range p.Objects {
		if !reflect.DeepEqual(p.objects[object.GetUID()], object) {
			p.put(object.DeepCopyObject().(fixture.Object))
		}
	}
	p.advance(d)
}

func (p *play) remove(object fixture.Object) {
	p.Objects = slices.DeleteFunc(p.Objects, func(other fixture.Object) bool { return other.GetUID() == object.GetUID() })
	p.delete(object)
}

// now is the present in the terms of the fixtures, which count backwards from fixture.Now.
func (p *play) now() time.Duration { return fixture.Now.Sub(p.clock) }

// expect asks for an alert within a limit from now. It allows for a real Prometheus, which may evaluate a step after it scrapes.
func (p *play) expect(name string, within time.Duration) *expectedAlert {
	p.expected = append(p.expected, &expectedAlert{name: name, earliest: p.clock, latest: p.clock.Add(within - testkit.Step)})
	return p.expected[len(p.expected)-1]
}

// expectAt asks for an alert at the evaluation that comes last before a time from now.
func (p *play) expectAt(name string, after time.Duration) {
	p.expect(name, after+testkit.Step).earliest = p.clock.Add(after - testkit.Step)
}

func (p *play) check(t *testing.T, all []testkit.Episode) {
	episodes := p.alerts(all)
	for _, want := range p.expected {
		at := slices.IndexFunc(episodes, func(episode testkit.Episode) bool { return episode.Labels["alertname"] == want.name })
		if at < 0 {
			t.Errorf("%s never fires", want.name)
			continue
		}
		got := episodes[at]
		episodes = slices.Delete(episodes, at, at+1)
		t.Logf("%s fires after %s", want.name, got.From.Sub(want.earliest))
		if got.From.Before(want.earliest) || got.From.After(want.latest) {
			t.Errorf("%v: want it to start between %s and %s", got, want.earliest.Format(time.TimeOnly), want.latest.Format(time.TimeOnly))
		}
		const keepFiringFor = 5 * minute
		if want.over.IsZero() {
			if got.Until.Before(p.clock.Add(-testkit.Step)) {
				t.Errorf("%v: it resolves while the fault lasts", got)
			}
		} else if got.Until.Before(want.over) || got.Until.After(want.over.Add(keepFiringFor+2*testkit.Step)) {
			t.Errorf("%v: the fault was over at %s", got, want.over.Format(time.TimeOnly))
		}
	}
	for _, episode := range episodes {
		t.Errorf("%v is not expected", episode)
	}
}

// perform runs each story on three nodes, as a cluster of its own in one Prometheus. Only the alerts that it expects may fire.
func perform(t *testing.T, stories map[string]func(*play)) {
	t.Parallel()
	start := fixture.Now.Add(-prelude)
	prometheus := testkit.Get(testkit.NewPrometheus(start))
	var plays []*play
	for _, name := range slices.Sorted(maps.Keys(stories)) {
		p := &play{stage: newStage(t, name, prometheus, start), Cluster: threeNodes()}
		stories[name](p)
		plays = append(plays, p)
	}
	episodes := testkit.Get(prometheus.Evaluate(t.Context(), t.TempDir()))
	for _, p := range plays {
		t.Run(p.name, func(t *testing.T) { p.check(t, episodes) })
	}
}
