package collector

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// missOneScrapeIn makes the scrapes fail whose number leaves a remainder.
func (s *stage) missOneScrapeIn(every, remainder int64) {
	s.misses = func(at time.Time) bool { return at.Unix()/int64(testkit.Step.Seconds())%every == remainder }
}

// allowSteps lets every expected alert come later.
func (p *play) allowSteps(steps time.Duration) {
	for _, alert := range p.expected {
		alert.latest = alert.latest.Add(steps * testkit.Step)
	}
}

// expectSinceTheStart is for an alert about a trouble that began with the prelude.
func (p *play) expectSinceTheStart(name string, within time.Duration) {
	start := Now.Add(-prelude)
	p.expected = append(p.expected, &expectedAlert{name: name, earliest: start, latest: start.Add(within)})
}

func onePodOfThreeIsLost(p *play) {
	pod := p.Deployment("shop/web", 3).On("a", "b", "c")
	p.begin()
	p.expect("WorkloadDegraded", 13*minute)
	pod.Unready(0)
}

func budgetBlocksADrain(p *play) {
	p.Deployment("shop/web", 1).On("a")
	p.Budget("shop/keep", "web", "1", "")
	p.begin()
	p.expect("WorkloadBlocksDrain", 16*minute)
	Cordon(named[*corev1.Node](p.Cluster, "a"))
}

func TestTimelinesWithMissedScrapes(t *testing.T) {
	stories := map[string]func(*play){}
	for remainder := range int64(5) {
		story := func(name string, tell func(*play)) {
			stories[fmt.Sprintf("%s, missing scrape %d of 5", name, remainder+1)] = func(p *play) {
				p.missOneScrapeIn(5, remainder)
				tell(p)
				p.allowSteps(1) // the first scrape that would show the fault may be the missed one
				p.expectSinceTheStart("WorkloadExporterDown", 20*minute)
			}
		}
		for name, incident := range map[string]func(*play){
			"failing probes": everyProbeFails, "five of six down": fiveOfSixAreDown, "no room": replacementFindsNoRoom,
			"one pod lost": onePodOfThreeIsLost, "a blocked drain": budgetBlocksADrain,
		} {
			story(name, lasting(20*minute, incident))
		}
		story("a fault of one minute", func(p *play) {
			pod := p.Deployment("shop/web", 1).On("a")
			p.begin()
			pod.Unready(0)
			p.wait(minute)
			pod.Condition(corev1.PodReady, corev1.ConditionTrue, "", p.now())
			p.wait(19 * minute)
		})
		story("a fault that is mended", func(p *play) {
			pod := p.Deployment("shop/web", 1).On("a")
			p.begin()
			page := p.expect("WorkloadDown", 3*minute)
			pod.Unready(0)
			p.wait(6 * minute)
			pod.Condition(corev1.PodReady, corev1.ConditionTrue, "", p.now())
			page.over = p.clock
			p.wait(14 * minute)
		})
	}
	stories["one scrape in twenty is no trouble of the exporter's"] = func(p *play) {
		p.missOneScrapeIn(20, 10)
		lasting(20*minute, budgetBlocksADrain)(p)
	}
	perform(t, stories)
}

func TestTimelinesOfLostSight(t *testing.T) {
	const cycles = 4
	perform(t, map[string]func(*play){
		"the exporter is up for 90 seconds in every six minutes": func(p *play) {
			everyProbeFails(p)
			p.expect("WorkloadExporterDown", 13*minute)
			for range cycles {
				p.wait(minute)
				p.restartOldest(270 * time.Second)
			}
		},
		"the exporter loses the API server for two minutes in every five": func(p *play) {
			everyProbeFails(p)
			p.expect("WorkloadExporterStale", 18*minute)
			for range cycles + 1 {
				p.wait(minute)
				p.replicas[1].synced = 0
				p.wait(2 * minute)
				p.replicas[1].synced = cluster.AllKinds
				p.wait(2 * minute)
			}
		},
		"the exporter stops coming and going": func(p *play) {
			p.begin()
			page := p.expect("WorkloadExporterDown", 13*minute)
			for range cycles - 1 {
				p.restartOldest(4 * minute)
				p.wait(minute)
			}
			page.over = p.clock.Add(9 * minute)
			p.wait(15 * minute)
		},
		"two quick restarts": func(p *play) {
			p.begin()
			p.wait(10 * minute)
			for range 2 {
				p.restartOldest(testkit.Step)
				p.wait(5 * minute)
			}
		},
		"budgets are lost while their alert waits, and come back": func(p *play) {
			lasting(2*minute, budgetBlocksADrain)(p)
			warning := p.expect("WorkloadExporterOptionalStale", 11*minute)
			p.replicas[1].synced &^= cluster.Kinds(cluster.KindDisruptionBudget)
			p.wait(22 * minute)
			p.replicas[1].synced, warning.over = cluster.AllKinds, p.clock
			p.wait(7 * minute)
		},
		"a short fault is not held for want of budgets": func(p *play) {
			web := p.Deployment("shop/web", 2)
			pods := podsOn(web.Controller, "a", "b")
			p.begin()
			p.expect("WorkloadExporterOptionalStale", 11*minute)
			p.replicas[1].synced &^= cluster.Kinds(cluster.KindDisruptionBudget)
			pods[0].Unready(0)
			pods[1].Unready(0)
			p.wait(minute)
			for _, pod := range pods {
				p.remove(pod)
			}
			p.boot(2*minute, podsOn(web.Controller, "a", "b")...)
			p.wait(8 * minute)
		},
	})
}

func TestTimelinesBesideANamesake(t *testing.T) {
	stories := map[string]func(*play){}
	for name, incident := range map[string]func(*play){
		"failing probes": everyProbeFails, "five of six down": fiveOfSixAreDown, "no room": replacementFindsNoRoom, "one pod lost": onePodOfThreeIsLost,
	} {
		for _, replicas := range []int32{0, 6} {
			stories[fmt.Sprintf("%s, and %d healthy pods elsewhere", name, replicas)] = func(p *play) {
				other := threeNodes()
				web := other.Deployment("shop/web", replicas)
				for range replicas {
					web.On("a")
				}
				p.namesake = metricsOf(t, other)
				lasting(15*minute, incident)(p)
			}
		}
	}
	perform(t, stories)
}

func TestTimelinesUnderNarrowingFlags(t *testing.T) {
	stories := map[string]func(*play){}
	for name, change := range map[string]func(*Config){
		"no findings":  func(config *Config) { config.DisabledCollectors = []string{"findings"} },
		"an allowlist": func(config *Config) { config.MetricAllowlist = []string{"workload_condition", "workload_replicas_.*"} },
	} {
		for fault, incident := range map[string]func(*play){"failing probes": everyProbeFails, "no room": replacementFindsNoRoom} {
			stories[fault+" with "+name] = func(p *play) {
				clear(p.replicas)
				p.startReplica(change)
				lasting(8*minute, incident)(p)
			}
		}
	}
	perform(t, stories)
}
