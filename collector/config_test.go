package collector

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestCollectorsAloneAddUpToTheWhole(t *testing.T) {
	union := ""
	for _, only := range Groups() {
		union += metricsOf(t, Demo(), func(config *Config) {
			for _, group := range Groups() {
				if group != only {
					config.DisabledCollectors = append(config.DisabledCollectors, group.Name)
				}
			}
		})
	}
	// Problems and findings follow from the verdicts of several collectors.
	whole := slices.DeleteFunc(testkit.Verdicts(metricsOf(t, Demo())), followsFromOthers)
	// These are left out, so that their collector by itself need not watch every kind of workload.
	whole = slices.DeleteFunc(whole, func(line string) bool {
		return strings.HasPrefix(line, "workload_resource_template") || strings.HasPrefix(line, "workload_volume_unused_bytes")
	})
	if difference := cmp.Diff(whole, slices.DeleteFunc(testkit.Verdicts(union), followsFromOthers)); difference != "" {
		t.Error(difference)
	}
}

func followsFromOthers(line string) bool {
	return isFinding(line) || strings.HasPrefix(line, "workload_problem") || strings.HasPrefix(line, "workload_routing_info")
}

func isFinding(line string) bool {
	return strings.HasPrefix(line, "workload_finding_info") || strings.HasPrefix(line, "workload_culprit_info")
}

// blameless leaves out the culprits, which rest on all the evidence there is, as words do.
func blameless(metrics string) []string {
	return testkit.Verdicts(regexp.MustCompile(`,culprit_kind="\w+",culprit="[^"]*"`).ReplaceAllString(metrics, ""))
}

func TestFlagsNarrowTheOutput(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Config)
		want   string
	}{
		"disabled collectors drop their watches": {func(c *Config) { c.DisabledCollectors = []string{"conditions", "volumes"} }, `
			workload_condition none
			workload_exporter_resource_synced{resource="persistentvolumes"} none
			workload_exporter_resource_synced{resource="pods"} 1
			workload_exporter_collector_success 7`},
		"namespaces": {func(c *Config) { c.Namespaces, c.NamespacesDenylist = []string{"data", "edge"}, []string{"edge"} }, `
			workload_replicas_desired 15
			workload_replicas_desired{namespace="data"} 15`},
		"an allowlist keeps health": {func(c *Config) { c.MetricAllowlist = []string{"workload_condition", "rollout_(slots|x)"} }, `
			workload_condition{workload="web",condition="Complete"} 1
			workload_rollout_slots{workload="dns"} 3
			workload_condition_reason none
			go_goroutines none
			workload_exporter_build_info 1
			workload_exporter_resource_synced 14`},
		"a denylist": {func(c *Config) { c.MetricDenylist = []string{"^go_", "workload_topology_.*"} }, `
			go_goroutines none
			workload_topology_skew none
			workload_replicas_desired{workload="web"} 6`},
	} {
		t.Run(name, func(t *testing.T) { check(t, metricsOf(t, Demo(), test.change), test.want) })
	}
}

func TestBadConfigurationIsNamed(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"--demo and --snapshot": func(c *Config) { c.Demo, c.Snapshots = true, []string{"x"} },
		"--now":                 func(c *Config) { c.Now = Now },
		"only once":             func(c *Config) { c.Snapshots, c.Manifests = []string{"-"}, []string{"-"} },
		"--shard":               func(c *Config) { c.Shard = 1 },
		"--kube.stale-after":    func(c *Config) { c.StaleAfter = 0 },
		"--deadline":            func(c *Config) { c.DefaultDeadline = -time.Second },
		"--topology.key":        func(c *Config) { c.TopologyKeys = []string{"a b"} },
		"exact names":           func(c *Config) { c.Namespaces = []string{"kube-*"} },
		"no collector":          func(c *Config) { c.DisabledCollectors = []string{"zones"} },
		"together":              func(c *Config) { c.MetricAllowlist, c.MetricDenylist = []string{"a"}, []string{"b"} },
		"regular expressions":   func(c *Config) { c.MetricDenylist = []string{"("} },
	} {
		config := DefaultConfig()
		change(&config)
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error about %s, got %v", want, err)
		}
	}
}

func TestBadAnnotationFallsBackAndIsLoggedOnce(t *testing.T) {
	c := threeNodes()
	db := c.StatefulSet("shop/db", 2)
	db.On("a", "b").Unready(16 * minute)
	annotate(db, "tolerate-unavailable", "150%")
	annotate(db, "progress-deadline", "45")
	annotate(db, "max-disrupted-domains", "-1")
	exporter, log := load(t, slices.Concat(c.JSON(), c.JSON()))
	text(t, exporter)
	check(t, text(t, exporter), is("Failed")+isNot("Operational")+`workload_topology_max_disrupted_domains 1
		workload_exporter_errors_total{resource="statefulsets",reason="InvalidAnnotation"} 3`)
	if lines := strings.Count(log.String(), "shop/db"); lines != 3 || !strings.Contains(log.String(), "such as 45m") {
		t.Errorf("want three lines that say what is wanted, got:\n%s", log)
	}
}

func TestDumpThatLacksAKind(t *testing.T) {
	whole := blameless(metricsOf(t, Demo()))
	for kind, want := range map[string]string{
		"Node":                  `workload_topology_skew none`,
		"Pod":                   `workload_condition none`,
		"ReplicaSet":            `workload_condition{workload_type="deployment"} none`,
		"Deployment":            `workload_replicas_desired{workload_type="deployment"} none`,
		"StatefulSet":           `workload_volume_claims none`,
		"DaemonSet":             `workload_condition{workload_type="daemonset"} none`,
		"Job":                   `workload_condition{workload_type="cronjob"} none`,
		"CronJob":               `workload_condition{workload_type="cronjob"} none`,
		"PersistentVolumeClaim": `workload_unavailable_pods{workload="search",cause="VolumeUnbound"} 1`,
		"PersistentVolume":      `workload_volume_claims none`,
		"StorageClass":          `workload_volume_claims{workload="search"} none`,
	} {
		t.Run(kind, func(t *testing.T) {
			exporter, log := load(t, Demo().Without(kind).JSON())
			metrics := text(t, exporter)
			check(t, metrics, want+"\nworkload_exporter_resource_synced 13")
			if warning := log.String(); strings.Count(warning, "\n") != 1 || !strings.Contains(warning, "no "+kind+",") ||
				!strings.Contains(warning, "workload_") || !strings.Contains(warning, "kubectl get nodes,") {
				t.Errorf("want one warning with the kind, the gauges and the command, got:\n%s", warning)
			}
			if missing := exporter.Coverage().MissingKinds; !slices.Equal(missing, []string{kind}) {
				t.Errorf("coverage lacks %v", missing)
			}
			for _, line := range blameless(metrics) {
				// Pods whose controller is missing are judged by what they show, under the name of their direct owner.
				byPods := strings.Contains(line, `workload_type="`+strings.ToLower(kind)+`"`) || strings.HasPrefix(line, "workload_unattended_pods")
				byStatus := kind == "Node" && strings.HasPrefix(line, "workload_problem") && strings.Contains(line, `"daemonset"`)
				if _, found := slices.BinarySearch(whole, line); !found && !byPods && !isFinding(line) && !byStatus && !strings.HasPrefix(line, "workload_port_conflict_nodes") {
					t.Errorf("it guesses %s", line)
				}
			}
		})
	}
	t.Run("a kind that nothing points to is not lacking", func(t *testing.T) {
		if _, log := load(t, Demo().Without("Namespace").JSON()); log.Len() > 0 {
			t.Error(log)
		}
	})
	t.Run("revisions are needed for a pod of an earlier template", func(t *testing.T) {
		c := threeNodes()
		agent := c.DaemonSet("shop/agent")
		agent.On("a", "b", "c")
		check(t, metricsOf(t, c.Without("ControllerRevision")), is("Complete"))
		agent.Update(Image("v2"))
		check(t, metricsOf(t, c.Without("ControllerRevision")), "workload_condition none")
	})
}

func TestDumpClockIsTheNewestMomentThatHasPassed(t *testing.T) {
	c := &Cluster{}
	web := c.Deployment("shop/web", 2)
	web.On("a").Unready(hour)
	web.On("a").Terminating(30*minute, 5*hour)
	exporter, _ := load(t, c.JSON(), func(config *Config) { config.Now = time.Time{} })
	if now := exporter.Now(); !now.Equal(Ago(30 * minute).Time) {
		t.Errorf("the clock is %s", now)
	}
}

func TestNoVerdictsBeforeTheFirstSync(t *testing.T) {
	w := newWatched(t)
	w.put(Demo().Objects...)
	w.health = func() watch.Health { return watch.Health{Synced: cluster.AllKinds} }
	if metrics := text(t, w.Exporter); len(testkit.Verdicts(metrics)) > 0 || w.Ready() {
		t.Error(metrics)
	}
}

func TestOneOddWorkloadDoesNotFailAScrape(t *testing.T) {
	w := newWatched(t)
	w.put(Demo().Objects...)
	w.sink.Store.Put(cluster.KindStatefulSet, &cluster.Controller{Key: cluster.Key{Namespace: "shop", Name: "odd"}, Kind: cluster.KindStatefulSet})
	err := testkit.Check(testkit.Parse(text(t, w.Exporter)), `
		workload_exporter_errors_total{reason="OddObject"} 1
		workload_exporter_collector_success{collector="conditions"} 0
		workload_condition{workload="web",condition="Complete"} 1`)
	if err != nil {
		t.Error(err)
	}
}
