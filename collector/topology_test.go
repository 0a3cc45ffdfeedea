package collector

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

type constraint = corev1.TopologySpreadConstraint

func skew(key string, want int) string {
	return fmt.Sprintf("workload_topology_skew{workload=\"web\",topology_key=%q} %d\n", key, want)
}

func TestSkewIsCountedAsTheSchedulerCounts(t *testing.T) {
	scenario(t, "an empty domain counts as zero", func(c *Cluster) string {
		c.Deployment("shop/web", 4, Spread(zone)).On("a", "a", "a", "b")
		return skew(zone, 3) + `workload_topology_max_skew{when_unsatisfiable="DoNotSchedule"} 1
			workload_topology_skew{when_unsatisfiable=""} none`
	})
	scenario(t, "any key, and both actions", func(c *Cluster) string {
		c.Deployment("shop/web", 2, Spread(hostname), Spread(hostname, Anyway)).On("a", "a")
		return `workload_topology_skew{topology_key="kubernetes.io/hostname",when_unsatisfiable="ScheduleAnyway"} 2
			workload_topology_skew{topology_key="kubernetes.io/hostname",when_unsatisfiable="DoNotSchedule"} 2
			workload_topology_ready_pods{topology_key="kubernetes.io/hostname"} none`
	})
	scenario(t, "matches of any owner count, but not terminating ones or those of another namespace", func(c *Cluster) string {
		web := c.Deployment("shop/web", 3, Spread(zone))
		web.On("a", "b", "c")
		web.On("a").Terminating(0, minute)
		c.Deployment("shop/canary", 2, Label("app", "web")).On("a", "a")
		c.Deployment("other/twin", 1, Label("app", "web")).On("a")
		return skew(zone, 2)
	})
	for policy, want := range map[corev1.NodeInclusionPolicy]int{"Honor": 0, "Ignore": 1} {
		scenario(t, "nodeAffinityPolicy "+string(policy), func(c *Cluster) string {
			c.Deployment("shop/web", 2, NodeAffinity(zone, "NotIn", "zone-c"), Spread(zone, func(s *constraint) { s.NodeAffinityPolicy = &policy })).On("a", "b")
			return skew(zone, want)
		})
		scenario(t, "nodeTaintsPolicy "+string(policy), func(c *Cluster) string {
			taint(c, "c")
			c.Deployment("shop/web", 2, Spread(zone, func(s *constraint) { s.NodeTaintsPolicy = &policy })).On("a", "b")
			return skew(zone, want)
		})
	}
	scenario(t, "by default affinity is honoured, and taints and cordons are not", func(c *Cluster) string {
		c.Node("d", "zone-d").Spec.Unschedulable = true
		taint(c, "d")
		c.Deployment("shop/web", 3, NodeAffinity(zone, "NotIn", "zone-c"), Spread(zone)).On("a", "a", "b", "c", "c", "c")
		return skew(zone, 2)
	})
	scenario(t, "with fewer domains than minDomains the minimum is 0", func(c *Cluster) string {
		c.Deployment("shop/web", 3, Spread(zone, func(s *constraint) { s.MinDomains = new(int32(4)) })).On("a", "b", "c")
		return skew(zone, 1)
	})
	scenario(t, "a node needs the keys of all constraints with the same action", func(c *Cluster) string {
		named[*corev1.Node](c, "a").Labels["rack"] = "1"
		c.Deployment("shop/web", 2, Spread(zone), Spread("rack"), Spread(hostname, Anyway)).On("a", "a")
		return skew(zone, 0) + skew(hostname, 2)
	})
	for name, selector := range map[string]*metav1.LabelSelector{"nil": nil, "empty": {}} {
		scenario(t, "under a selector that is "+name+", its own pods count", func(c *Cluster) string {
			c.Deployment("shop/web", 2, Spread(zone, func(s *constraint) { s.LabelSelector = selector })).On("a", "a")
			return skew(zone, 2)
		})
	}
	scenario(t, "with matchLabelKeys, the worst group, merged into the selector or not", func(c *Cluster) string {
		web := c.Deployment("shop/web", 5, Spread(zone, func(s *constraint) { s.MatchLabelKeys = []string{"pod-template-hash"} }))
		web.On("a", "a", "a")
		newest := web.Update(Image("v2")).On("b", "c").Born(minute)
		newest.Spec.TopologySpreadConstraints[0].LabelSelector.MatchExpressions = []metav1.LabelSelectorRequirement{
			{Key: "pod-template-hash", Operator: "In", Values: []string{newest.Labels["pod-template-hash"]}},
		}
		return skew(zone, 3)
	})
	scenario(t, "where revisions differ, the newest pod's constraint", func(c *Cluster) string {
		web := c.Deployment("shop/web", 2, Spread(zone))
		web.On("a")
		web.Update(func(t *corev1.PodTemplateSpec) { t.Spec.TopologySpreadConstraints[0].MaxSkew = 4 }).On("b")
		return "workload_topology_max_skew 4"
	})
	scenario(t, "the old zone label means nothing to a constraint", func(c *Cluster) string {
		c.Node("old", "", "failure-domain.beta.kubernetes.io/zone=zone-d")
		c.Deployment("shop/web", 3, Spread(zone)).On("a", "b", "c")
		return skew(zone, 0) + `workload_topology_ready_pods{domain="zone-d"} 0`
	})
}

func TestFailureDomains(t *testing.T) {
	scenario(t, "without a constraint, its own placed pods", func(c *Cluster) string {
		web := c.Deployment("shop/web", 5)
		web.On("a", "a", "b", "a").Unready(minute)
		web.Pending(minute, "")
		return `workload_topology_skew{when_unsatisfiable=""} 3
			workload_topology_max_skew none
			workload_topology_ready_pods{domain="zone-a"} 2
			workload_topology_ready_pods{domain="zone-c"} 0
			workload_topology_surviving_pods 1
			workload_topology_disrupted_domains 1
			workload_topology_max_disrupted_domains none`
	})
	scenario(t, "its domains hold a pod or an eligible node", func(c *Cluster) string {
		named[*corev1.Node](c, "a").Spec.Unschedulable = true
		taint(c, "c")
		c.Deployment("shop/web", 1).On("a")
		return `workload_topology_ready_pods{domain="zone-a"} 1
			workload_topology_ready_pods{domain="zone-b"} 0
			workload_topology_ready_pods{domain="zone-c"} none`
	})
	scenario(t, "a terminating pod disrupts, and a pod in no domain survives", func(c *Cluster) string {
		c.Node("d", "")
		db := c.StatefulSet("shop/db", 4)
		db.On("a", "d", "b").Terminating(0, minute)
		db.On("c").Unready(minute)
		return `workload_topology_disrupted_domains 2
			workload_topology_surviving_pods 1
			workload_topology_max_disrupted_domains{topology_key=""} 1`
	})
	scenario(t, "the annotation sets the limit for any kind", func(c *Cluster) string {
		annotate(c.StatefulSet("shop/db", 0), "max-disrupted-domains", "2")
		annotate(c.Deployment("shop/web", 0), "max-disrupted-domains", "0")
		return `workload_topology_max_disrupted_domains{workload="db"} 2
			workload_topology_max_disrupted_domains{workload="web"} 0`
	})
	scenario(t, "DaemonSets get no skew and Jobs nothing, without a constraint", func(c *Cluster) string {
		c.DaemonSet("shop/agent").On("a", "b", "c")
		c.Job("shop/plain", hour).On("a")
		c.Job("shop/web", hour, Spread(zone)).On("a", "a")
		return skew(zone, 2) + `workload_topology_skew 2
			workload_topology_surviving_pods{workload="agent"} 2
			workload_topology_ready_pods{workload_type="job"} none`
	})
	scenario(t, "configured keys replace the zone, and a key that no node has gives nothing", func(c *Cluster) string {
		c.Node("d", "", "rack=1")
		c.Node("e", "", "rack=2")
		c.Deployment("shop/web", 2).On("d", "d")
		return skew("rack", 2) + "workload_topology_skew 2\n" + `workload_topology_surviving_pods{topology_key="hall"} none`
	}, func(config *Config) { config.TopologyKeys = []string{"rack", "hall", "rack"} })
}
