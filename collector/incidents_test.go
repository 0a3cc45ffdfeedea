package collector

import (
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// In each story, node a dies under a workload. The incident must cover its page from the first evaluation to the last.
func TestAnIncidentCoversItsAlert(t *testing.T) {
	t.Parallel()
	stories := map[string]func(*play){
		"nothing else happens": func(p *play) { p.wait(10 * minute) },
		"the alert comes to fire during a missed scrape": func(p *play) {
			p.wait(minute)
			p.misses = func(at time.Time) bool { return at.Before(Now.Add(4 * minute)) }
			p.wait(9 * minute)
		},
		"the exporter is away for a quarter of an hour": func(p *play) {
			p.wait(4 * minute)
			p.restartOldest(15 * minute)
			p.wait(2 * minute)
		},
		"the nodes are out of sync as long": func(p *play) {
			p.wait(4 * minute)
			p.replicas[1].synced &^= cluster.Kinds(cluster.KindNode)
			p.wait(15 * minute)
			p.replicas[1].synced = cluster.AllKinds
		},
	}
	start := Now.Add(-prelude)
	prometheus := testkit.Get(testkit.NewPrometheus(start))
	for _, name := range slices.Sorted(maps.Keys(stories)) {
		p := &play{stage: newStage(t, name, prometheus, start), Cluster: threeNodes()}
		pod, node := p.StatefulSet("shop/db", 1).On("a"), named[*corev1.Node](p.Cluster, "a")
		p.begin()
		Kill(node)
		pod.Unready(0)
		stories[name](p)
		node.Spec.Taints, node.Status.Conditions[0].Status = nil, corev1.ConditionTrue
		p.wait(3 * minute)
		pod.Condition(corev1.PodReady, corev1.ConditionTrue, "", p.now())
		p.wait(7 * minute)
	}
	all := testkit.Get(prometheus.Evaluate(t.Context(), t.TempDir()))
	for name := range stories {
		got := slices.DeleteFunc(slices.Clone(all), func(episode testkit.Episode) bool {
			return episode.Labels["cluster"] != name || episode.Labels["workload"] != "db"
		})
		if len(got) != 2 || got[0].Labels["culprit"]+got[1].Labels["culprit"] != "a" || got[0].From != got[1].From || got[0].Until != got[1].Until {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestExplainNamesTheOtherVictims(t *testing.T) {
	exporter, _ := load(t, Demo().JSON())
	culprits := testkit.Get(exporter.Explain("payouts")).Culprits
	want := []WorkloadID{{"payments", "deployment", "refunds"}, {"payments", "deployment", "statements"}}
	if len(culprits) != 1 || culprits[0].Name != "payments/db-credentials" || !slices.Equal(culprits[0].OtherVictims, want) {
		t.Errorf("got %+v", culprits)
	}
}

func TestAGroupHasTheCulpritOfItsMembers(t *testing.T) {
	const groups = `workload_problem{workload_type="group",problem="Down",culprit="db/keys"} `
	lackSecret := func(c *Cluster) []Pod {
		var pods []Pod
		for _, node := range []string{"a", "b"} {
			pods = append(pods, c.Zonal("db/store", "zone-"+node, 1).On(node).Waiting("CreateContainerConfigError", hour).Saying(`secret "keys" not found`))
		}
		return pods
	}
	scenario(t, "all have it", func(c *Cluster) string {
		lackSecret(c)
		return groups + "2"
	})
	scenario(t, "one has a fault of its own", func(c *Cluster) string {
		lackSecret(c)[1].Waiting("ErrImagePull", hour).Saying("not found")
		return groups + "none"
	})
}
