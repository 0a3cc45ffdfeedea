package collector

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// zonalGroup has a StatefulSet with two pods on each of the nodes a, b and c.
func zonalGroup(c *Cluster) (sets []*StatefulSet, pods [][]Pod) {
	for _, node := range []string{"a", "b", "c"} {
		set := c.Zonal("shop/ingester", "zone-"+node, 2)
		sets, pods = append(sets, set), append(pods, podsOn(set.Controller, node, node))
	}
	return sets, pods
}

func ofGroup(problem string, value any) string {
	return fmt.Sprintf("workload_problem{workload_type=\"group\",problem=%q} %v\n", problem, value)
}

func TestGroupsThatServe(t *testing.T) {
	unready := func(zones ...[]Pod) {
		for _, pods := range zones {
			for _, pod := range pods {
				pod.Unready(minute)
			}
		}
	}
	scenario(t, "no sum counts a pod twice, and a healthy member gains no series", func(c *Cluster) string {
		zonalGroup(c)
		return `workload_replicas_desired 6
			workload_topology_ready_pods 6
			workload_group_replicas_desired{workload_type="group",workload="ingester"} 6
			workload_group_disrupted_domains 0
			workload_routing_info none
			workload_problem none`
	})
	scenario(t, "the loss of one zone is a member's warning", func(c *Cluster) string {
		_, pods := zonalGroup(c)
		unready(pods[0])
		return `workload_problem{workload="ingester-zone-a",problem="Down",severity="warning"} 2
			workload_problem{workload_type="group"} none`
	})
	scenario(t, "the loss of two pages for the group", func(c *Cluster) string {
		_, pods := zonalGroup(c)
		unready(pods[0], pods[1])
		return ofGroup("MostlyDown", 6) + ofGroup("DisruptedAcrossDomains", 2) + `workload_finding_info{workload_type="group",pod="ingester-zone-a-0"} 1
			workload_problem{workload_type="group",severity="warning"} none`
	})
	scenario(t, "the annotation on a member is the group's", func(c *Cluster) string {
		sets, pods := zonalGroup(c)
		annotate(sets[2].StatefulSet, "max-disrupted-domains", "2")
		unready(pods[0][:1], pods[1][:1])
		return ofGroup("DisruptedAcrossDomains", "none") + "workload_group_disrupted_domains 2"
	})
	scenario(t, "the pods of a member that is kept to a zone are lacking there", func(c *Cluster) string {
		_, pods := zonalGroup(c)
		pods[0][0].Unplaced(hour, noRoom)
		unready(pods[1][:1])
		return ofGroup("DisruptedAcrossDomains", 2)
	})
	scenario(t, "members that span zones have no limit", func(c *Cluster) string {
		for _, name := range []string{"shop/api", "shop/web"} {
			unready(podsOn(c.Deployment(name, 5, Label("workload-exporter/group", "shop")).Controller, "a", "b", "c", "c", "c")[:2])
		}
		return "workload_group_disrupted_domains 2\n" + `workload_problem{workload_type="group"} none`
	})
	scenario(t, "a member is not told to spread where its group does", func(c *Cluster) string {
		c.Deployment("shop/left", 2, Label("rollout-group", "shop")).On("a", "a")
		c.Deployment("shop/right", 2, Label("rollout-group", "shop")).On("b", "b")
		return `workload_problem{problem="InOneDomainNoConstraint"} none`
	})
	scenario(t, "it has its members' team, and the mildest of their caps", func(c *Cluster) string {
		sets, pods := zonalGroup(c)
		for i, limit := range []string{"none", "warning", "info"} {
			annotate(sets[i].StatefulSet, "max-severity", limit)
		}
		sets[1].Labels = map[string]string{"team": "storage"}
		unready(pods...)
		return `workload_problem{workload_type="group",problem="Down",team="storage",severity="warning"} 6`
	}, func(config *Config) { config.TeamKeys = []string{"team"} })
	scenario(t, "a LeaderWorkerSet is down without a leader", func(c *Cluster) string {
		name := Label("leaderworkerset.sigs.k8s.io/name", "llm")
		leader := c.StatefulSet("shop/llm", 1, name, Label("leaderworkerset.sigs.k8s.io/worker-index", "0")).On("a").Unready(minute)
		workers := c.StatefulSet("shop/llm-0", 3, name)
		Own(leader.Pod, workers.StatefulSet)
		workers.On("a", "b", "c")
		return ofGroup("Down", 1) + "workload_group_replicas_available 3"
	})
	scenario(t, "one workload is no group, and pages for itself", func(c *Cluster) string {
		c.Zonal("shop/ingester", "zone-a", 1).On("a").Unready(minute)
		c.Zonal("bank/ingester", "zone-b", 1).On("b")
		return "workload_group_replicas_desired none\n" + `workload_problem{severity="warning"} none`
	})
	scenario(t, "members page for themselves while one cannot be counted", func(c *Cluster) string {
		_, pods := zonalGroup(c)
		unready(pods[0])
		c.Remove(pods[1][0].Pod, pods[1][1].Pod)
		return `workload_group_replicas_desired none
			workload_problem{problem="Down"} 2
			workload_problem{severity="warning"} none`
	})
}

func TestAPodThatOutlivesItsMemberDoesNotSilenceTheGroup(t *testing.T) {
	w, c := newWatched(t), threeNodes()
	sets, pods := zonalGroup(c)
	for _, pod := range slices.Concat(pods...) {
		pod.Unready(minute)
	}
	w.put(c.Objects...)
	w.delete(sets[0].StatefulSet)
	check(t, text(t, w.Exporter), ofGroup("Down", 4))
}

func TestGroupsOfRuns(t *testing.T) {
	scenario(t, "runners, Jobs and bare runs have no series of their own", func(c *Cluster) string {
		linux := Label("example.com/pool", "linux")
		for i := range 3 {
			_, runner := c.Custom("actions.github.com/v1alpha1", "EphemeralRunner", fmt.Sprint("ci/runner-", i), RunsOnce, linux)
			runner.On("a").Waiting("ErrImagePull", minute)
		}
		c.Job("ci/cleanup", minute, linux).On("b")
		c.Bare("ci/debug", RunsOnce, linux).On("b")
		c.Deployment("ci/listener", 1, linux).On("c")
		return `workload_problem{workload_type="group",workload="linux",problem="PodsUnavailable"} 3
			workload_replicas_available{workload_type="group"} 2
			workload_replicas_available{workload="listener"} 1
			workload_replicas_available 3`
	}, func(config *Config) { config.GroupKeys = []string{"example.com/pool"} })
	scenario(t, "runs stay out of a group that serves, and a CronJob out of any", func(c *Cluster) string {
		zonalGroup(c)
		c.Job("shop/migrate", minute, Label("rollout-group", "ingester")).On("a")
		Label("rollout-group", "nightly")(&c.CronJob("shop/backup").Spec.JobTemplate.Spec.Template)
		return `workload_replicas_available{workload="migrate"} 1
			workload_replicas_available{workload="backup"} 0
			workload_group_replicas_available 6`
	})
}

func TestWhatIfAndExplainKnowAGroup(t *testing.T) {
	c := threeNodes()
	_, pods := zonalGroup(c)
	pods[2][0].Unready(minute)
	exporter, _ := load(t, c.JSON())
	outcome := testkit.Get(exporter.WhatIf(Scenario{Lose: []string{"a"}}))
	if got := outcome.Groups; len(got) != 1 || got[0].Desired != 6 || got[0].AvailableBefore != 5 || got[0].AvailableAfter != 3 || outcome.Workloads[0].Group != "ingester" {
		t.Errorf("got %+v", outcome)
	}
	story := testkit.Get(exporter.Explain("group/ingester"))
	if *story.Desired != 6 || story.Available != 5 || len(story.Members) != 3 || len(story.Pods) != 1 || story.Domains[0].UnavailablePods["zone-c"] != 1 || story.Domains[0].Surviving != 3 {
		t.Errorf("got %+v", story)
	}
}

func TestTimelinesOfGroupsAndQueues(t *testing.T) {
	// update replaces a zone's pods at once, and leaves them starting.
	update := func(p *play, set *StatefulSet, old []Pod) (fresh []Pod) {
		p.stop(gracePeriod, old...)
		for _, pod := range old {
			fresh = append(fresh, successor(set, pod, pod.Spec.NodeName))
		}
		return fresh
	}
	begin := func(p *play) ([]*StatefulSet, [][]Pod) {
		sets, pods := zonalGroup(p.Cluster)
		p.begin()
		for _, set := range sets {
			set.Update(Image("v2"))
		}
		p.wait(minute)
		return sets, pods
	}
	perform(t, map[string]func(*play){
		"a group is updated zone by zone": func(p *play) {
			sets, pods := begin(p)
			for i, set := range sets {
				p.boot(6*minute, update(p, set, pods[i])...)
			}
			p.wait(10 * minute)
		},
		"a second zone fails during that update": func(p *play) {
			sets, pods := begin(p)
			fresh := update(p, sets[0], pods[0])
			p.expect("WorkloadDisruptedAcrossDomains", 11*minute)
			pods[1][0].Unready(p.now())
			p.boot(6*minute, fresh...)
		},
		"a group's last pods go, and their replacements find no room": func(p *play) {
			sets, pods := zonalGroup(p.Cluster)
			for _, set := range sets {
				annotate(set.StatefulSet, "max-disrupted-domains", "3")
			}
			p.begin()
			for range 1 + len(sets) {
				p.expect("WorkloadDown", 6*minute)
			}
			for i, set := range sets {
				for _, pod := range pods[i] {
					p.remove(pod)
					successor(set, pod, "").Unplaced(p.now(), noRoom)
				}
			}
			p.wait(9 * minute)
		},
		"bare pods each queue for five minutes": func(p *play) {
			p.begin()
			queue := p.Bare("ci/task")
			last := queue.Pending(p.now(), noRoom)
			for range 12 {
				p.wait(150 * time.Second)
				next := queue.Pending(p.now(), noRoom)
				p.wait(150 * time.Second)
				p.remove(last)
				last = next
			}
		},
		"one of them never gets its turn": func(p *play) {
			p.begin()
			p.expect("WorkloadPodsUnavailable", 26*minute)
			p.Bare("ci/task").Pending(p.now(), noRoom)
			p.wait(30 * minute)
		},
		"a training Job lacks a rank": func(p *play) {
			p.begin()
			p.expect("WorkloadJobStalled", 17*minute).earliest = p.clock.Add(15 * minute)
			job := p.Job("batch/llm", p.now()).Indexed(2)
			job.On("a").Born(p.now())
			job.Pending(p.now(), noRoom)
			p.wait(30 * minute)
		},
	})
}
