package collector

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/prometheus/common/expfmt"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// randomCluster mixes every kind of workload with every kind of fault.
func randomCluster(random *rand.Rand) *Cluster {
	c := &Cluster{}
	var nodes []string
	for i := range 1 + random.IntN(6) {
		node := c.Node(fmt.Sprint("n", i), Pick(random, "a", "b", "c", ""))
		nodes = append(nodes, node.Name)
		Pick(random, func() {}, func() {}, func() { kill(c, node.Name) }, func() { taint(c, node.Name) }, func() { node.Spec.Unschedulable = true })()
	}
	for i := range 12 {
		name, replicas := fmt.Sprintf("ns%d/w%d", random.IntN(4), i), random.Int32N(4)
		rule := func() Option {
			return Pick(random, Image("v2"), HostPort(80), HostNetwork(81), AntiAffinity(Pick(random, zone, hostname)), AntiAffinity(zone, PerRevision),
				Spread(Pick(random, zone, hostname)), Spread(zone, Anyway), NodeSelector(zone, "a"), Label("app", "shared"), Requests("cpu", "3"),
				Label("rollout-group", "g"), Label("rollout-group", "g"), Label("rollout-group", "h"))
		}
		var pods *Controller
		update := func() {}
		switch random.IntN(8) {
		case 0, 1:
			web := c.Deployment(name, replicas, rule(), rule()).Rolling(Pick(random, "0", "25%"), Pick(random, "1", "25%"))
			web.Spec.Paused = random.IntN(4) == 0
			pods, update = web.Controller, func() { web.Update(rule()) }
		case 2:
			db := c.StatefulSet(name, replicas, rule()).Claims("data", "")
			c.BoundClaim(fmt.Sprintf("%s/data-%s-%d", db.Namespace, db.Name, random.IntN(2)), Pick(random, "", "n0", "gone"))
			pods, update = db.Controller, func() { db.Update(rule()) }
		case 3:
			agent := c.DaemonSet(name, rule()).Surging()
			pods, update = agent.Controller, func() { agent.Update(rule()) }
		case 4:
			job := c.Job(name, hour, rule()).Reports(Pick(random, batchv1.JobComplete, batchv1.JobFailureTarget, "Other", "Other"), "Why", minute)
			pods, job.GenerateName = job.Controller, Pick(random, "", "origin-")
		case 6:
			_, pods = c.Custom("example.com/v1", "Task", name, rule(), Pick(random, RunsOnce, Mounts("data")))
		case 5:
			_, pods = c.ReplicaSet(name, replicas, rule())
		default:
			pods = c.Bare(name, rule())
		}
		for range random.IntN(5) {
			pod, ago := pods.On(Pick(random, nodes...)), time.Duration(random.IntN(40))*minute
			Pick(random, func() {}, func() {}, func() { pod.Born(ago) }, update, func() { pod.Unready(ago) }, func() { pod.Unplaced(ago, "1 Insufficient cpu") },
				func() { pod.Unplaced(ago, "").Gated() }, func() { pod.Terminating(ago, minute) }, func() { pod.BackingOff() },
				func() { pod.CPU("2", "1", "1") }, func() { pod.Finished(corev1.PodFailed, ago) })()
		}
	}
	return c
}

func forRandomClusters(t *testing.T, property func(*testing.T, *Cluster, *rand.Rand)) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			property(t, randomCluster(random), random)
		})
	}
}

func TestExactlyOneExclusiveConditionHolds(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, _ *rand.Rand) {
		metrics := metricsOf(t, c)
		check(t, metrics, `workload_exporter_resource_synced{resource="nodes"} 1`)
		holding := map[string]float64{}
		for _, series := range testkit.Parse(metrics) {
			// The Jobs of one origin can have failed and be running at once, as a CronJob's can.
			folded := series.Labels["workload"] == "origin" || series.Labels["workload_type"] == "group"
			if series.Name == "workload_condition" && !folded && slices.Contains([]string{"Complete", "Suspended", "Failed", "Progressing", "Waiting"}, series.Labels["condition"]) {
				holding[series.Labels["workload"]] += series.Value
			}
		}
		if len(holding) == 0 {
			t.Error("no workload has conditions")
		}
		for workload, count := range holding {
			if count != 1 {
				t.Errorf("%s is in %v exclusive conditions", workload, count)
			}
		}
	})
}

// The pedantic registry rejects duplicate series and those that do not fit their descriptor.
func assertTextEqualsRegistry(t *testing.T, exporter *Exporter) {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(exporter)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var gathered strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&gathered, family); err != nil {
			t.Fatal(err)
		}
	}
	canonical := func(metrics string) (lines []string) {
		for _, series := range testkit.Parse(strings.Join(testkit.Verdicts(metrics), "\n")) {
			for name, value := range series.Labels {
				if value == "" {
					delete(series.Labels, name)
				}
			}
			lines = append(lines, fmt.Sprint(series))
		}
		slices.Sort(lines)
		return lines
	}
	if difference := cmp.Diff(canonical(gathered.String()), canonical(text(t, exporter))); difference != "" {
		t.Error(difference)
	}
}

func TestNoDuplicateSeriesAndTextEqualsRegistry(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, _ *rand.Rand) {
		exporter, _ := load(t, c.JSON())
		assertTextEqualsRegistry(t, exporter)
	})
}

func TestTextFromAClusterStaysText(t *testing.T) {
	c := threeNodes()
	c.Node("d", "quote\" slash\\ line\n} 1\xff\x00é")
	c.Job("batch/job", hour).Reports(batchv1.JobFailed, `{{ . }}",x="`, minute)
	c.Deployment("shop/web", 1).On("d")
	w := newWatched(t)
	w.put(c.Objects...)
	assertTextEqualsRegistry(t, w.Exporter)
	if want := `domain="quote\" slash\\ line\n} 1??é"} 1`; !strings.Contains(text(t, w.Exporter), want) {
		t.Errorf("no %s", want)
	}
}

func TestOutputPassesPromlint(t *testing.T) {
	problems, err := promlint.New(strings.NewReader(metricsOf(t, Demo()))).Lint()
	if err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestEventOrderDoesNotMatter(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, random *rand.Rand) {
		ordered, shuffled := newWatched(t), newWatched(t)
		ordered.put(c.Objects...)
		// What the second exporter saw come and go is too long ago to move a clock.
		shuffled.pass(-2 * Age)
		earlier := randomCluster(random).Objects
		shuffled.put(earlier...)
		shuffled.delete(earlier...)
		objects := slices.Concat(c.Objects, c.Objects)
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		shuffled.put(objects...)
		shuffled.pass(2 * Age)
		if difference := cmp.Diff(testkit.Verdicts(text(t, ordered.Exporter)), testkit.Verdicts(text(t, shuffled.Exporter))); difference != "" {
			t.Error(difference)
		}
	})
}

// A scrape reuses the memory of the last one.
func TestEarlierScrapesDoNotMatter(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, random *rand.Rand) {
		scraped, fresh := newWatched(t), newWatched(t)
		scraped.put(c.Objects...)
		fresh.put(c.Objects...)
		for range 3 {
			text(t, scraped.Exporter)
			gone := Pick(random, c.Objects...)
			scraped.delete(gone)
			fresh.delete(gone)
		}
		if difference := cmp.Diff(testkit.Verdicts(text(t, fresh.Exporter)), testkit.Verdicts(text(t, scraped.Exporter))); difference != "" {
			t.Error(difference)
		}
	})
}

func TestShardsAddUpToTheWhole(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, random *rand.Rand) {
		total, union := 2+random.IntN(3), ""
		for shard := range total {
			metrics := metricsOf(t, c, func(config *Config) { config.Shard, config.TotalShards = shard, total })
			check(t, metrics, `workload_problem{shard=""} none`)
			union += strings.ReplaceAll(metrics, fmt.Sprintf(`,shard="%d"`, shard), "")
		}
		if difference := cmp.Diff(testkit.Verdicts(metricsOf(t, c)), testkit.Verdicts(union)); difference != "" {
			t.Error(difference)
		}
	})
}

func TestShardsAreEven(t *testing.T) {
	for total := 2; total <= 8; total++ {
		for shard := range total {
			config, owned := Config{Shard: shard, TotalShards: total}, 0
			for i := range 1000 * total {
				if config.ownsShardOf(fmt.Sprintf("team-%04d", i)) {
					owned++
				}
			}
			if owned < 850 || owned > 1150 {
				t.Errorf("shard %d of %d owns %d names, not about 1000", shard, total, owned)
			}
		}
	}
}

func TestAnUnsyncedKindOnlyTakesVerdictsAway(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, _ *rand.Rand) {
		w := newWatched(t)
		w.put(c.Objects...)
		whole := blameless(text(t, w.Exporter))
		for kind := range cluster.AllKinds.All() {
			w.synced = cluster.AllKinds &^ cluster.Kinds(kind)
			for _, line := range blameless(text(t, w.Exporter)) {
				// A holder is then named by its ReplicaSet, and pods whose cause is unknown are not counted.
				narrowed := strings.HasPrefix(line, "workload_port_conflict_nodes") && kind == cluster.KindReplicaSet ||
					strings.HasPrefix(line, "workload_unavailable_pods") && (kind == cluster.KindClaim || kind == cluster.KindVolume)
				// A Job's pod is taken to run until its node is known to be dead.
				narrowed = narrowed || kind == cluster.KindNode && (strings.Contains(line, `job",`) || strings.HasPrefix(line, "workload_condition") && strings.Contains(line, `"group",`))
				// A finding's words, and the counts that go with them, then rest on less evidence.
				narrowed = narrowed || isFinding(line) || strings.HasPrefix(line, "workload_unattended_pods")
				// Without its controller, a workload is judged pod by pod.
				narrowed = narrowed || strings.Contains(line, `problem="PodsUnavailable"`) || strings.Contains(line, `problem="PodsFailing"`)
				// What keeps a pod from a node is not known without the nodes, so it may be planned work.
				narrowed = narrowed || kind == cluster.KindNode && strings.Contains(line, `problem="NoPodYet"`)
				if _, found := slices.BinarySearch(whole, line); !found && !narrowed {
					t.Errorf("without %s it guesses %s", kind, line)
				}
			}
		}
	})
}
