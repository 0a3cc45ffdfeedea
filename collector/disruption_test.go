package collector

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func disrupted(domains int) string {
	return fmt.Sprintf("workload_topology_disrupted_domains %d\n", domains)
}

func TestWhichPodsDisruptADomain(t *testing.T) {
	starting := func(set *StatefulSet, nodes ...string) {
		for _, node := range nodes {
			set.On(node).Waiting("ContainerCreating", minute)
		}
	}
	scaledUp := func(c *Cluster) *StatefulSet {
		set := c.StatefulSet("shop/db", 3)
		set.Spec.PodManagementPolicy, set.Generation, set.Status.ObservedGeneration = appsv1.ParallelPodManagement, 2, 2
		return set
	}
	rolling := func(c *Cluster, maxUnavailable int32) (*StatefulSet, Pod) {
		set := scaledUp(c)
		set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: new(intstr.FromInt32(maxUnavailable))}
		old := set.On("a")
		starting(set.Update(Image("v2")), "b", "c")
		return set, old
	}
	for name, build := range map[string]func(*Cluster) string{
		"a scale-up": func(c *Cluster) string {
			set := scaledUp(c)
			set.On("a")
			starting(set, "b", "c")
			return disrupted(0) + "workload_topology_unavailable_pods 2"
		},
		"the same under the annotation": func(c *Cluster) string {
			set := scaledUp(c)
			annotate(set.StatefulSet, "max-disrupted-domains", "1")
			set.On("a")
			starting(set, "b", "c")
			return disrupted(2)
		},
		"the same past the deadline": func(c *Cluster) string {
			set := scaledUp(c)
			set.On("a", "b").Waiting("ContainerCreating", hour)
			starting(set, "c")
			return disrupted(2)
		},
		"replacements below an older pod": func(c *Cluster) string {
			set := scaledUp(c)
			starting(set, "b", "c")
			set.On("a")
			return disrupted(2)
		},
		"replacements whose claims are older": func(c *Cluster) string {
			set := scaledUp(c).Claims("data", "")
			set.On("a")
			starting(set, "b", "c")
			for i := range 3 {
				c.BoundClaim(fmt.Sprint("shop/data-db-", i), "")
			}
			return disrupted(2)
		},
		"a rollout within its allowance": func(c *Cluster) string {
			rolling(c, 2)
			return disrupted(0) + `workload_topology_outdated_pods{domain="zone-a"} 1` + "\nworkload_topology_outdated_pods 1"
		},
		"a rollout beyond it":           func(c *Cluster) string { rolling(c, 1); return disrupted(2) },
		"a rollout beside a broken pod": func(c *Cluster) string { _, old := rolling(c, 2); old.Unready(minute); return disrupted(3) },
		"a crash loop that is Ready now": func(c *Cluster) string {
			c.StatefulSet("shop/db", 1).On("a").Restarted(5, minute, 0)
			return disrupted(1)
		},
		"a pod whose disk is in a zone that has no node left": func(c *Cluster) string {
			c.StatefulSet("shop/db", 1).Claims("data", "").Pending(hour, noRoom)
			_, volume := c.BoundClaim("shop/data-db-0", "")
			volume.Labels = map[string]string{corev1.LabelTopologyZone: "zone-0"}
			return disrupted(1) + `workload_topology_unavailable_pods{domain="zone-0"} 1`
		},
	} {
		scenario(t, name, build)
	}
}

func TestAWatchTellsAScaleUpFromAReplacement(t *testing.T) {
	for replaces, want := range map[bool]int{false: 0, true: 1} {
		w, c := newWatched(t), threeNodes()
		web := c.Deployment("shop/web", 2)
		old := web.On("a", "b")
		w.put(c.Objects...)
		if replaces {
			w.delete(old.Pod)
		} else {
			web.Generation, web.Status.ObservedGeneration, web.Spec.Replicas = 2, 2, new(int32(3))
		}
		w.put(web.Deployment, web.On("c").Waiting("ContainerCreating", 0).Pod)
		check(t, text(t, w.Exporter), disrupted(want))
	}
}

func TestRoomTemplatesAndUnusedClaims(t *testing.T) {
	scenario(t, "an overcommitted node takes nothing from its zone, and a closed one adds nothing", func(c *Cluster) string {
		c.Node("a2", "zone-a")
		c.Bare("shop/large", Requests("cpu", "12")).On("a")
		c.Bare("shop/small", Requests("cpu", "3")).On("a2")
		kill(c, "b")
		Cordon(named[*corev1.Node](c, "c"))
		return `workload_domain_resource_free{resource="cpu"} 5
			workload_domain_resource_free{resource="cpu",domain="zone-b"} 0`
	})
	scenario(t, "an injected sidecar is no difference, but stays in the sum", func(c *Cluster) string {
		pods := podsOn(c.Deployment("shop/web", 2).Controller, "a", "b")
		pods[0].CPU("2", "2", "2")
		pods[1].Spec.Containers = append(pods[1].Spec.Containers, corev1.Container{Name: "proxy", Resources: corev1.ResourceRequirements{Requests: Resources("cpu", "1", "memory", "1Gi")}})
		return `workload_resource_template{resource="cpu"} 1.2
			workload_resource_template{resource="memory"} none`
	})
	scenario(t, "a rollout is no difference", func(c *Cluster) string {
		web := c.Deployment("shop/web", 2)
		web.On("a", "b")
		web.Update(Requests("cpu", "1"))
		return "workload_resource_template none"
	})
	scenario(t, "a claim is used if a pod mounts it or a template names it", func(c *Cluster) string {
		for _, name := range []string{"shop/mounted", "shop/idle", "shop/nightly", "shop/data-db-7", "shop/data-gone-0", "bank/idle"} {
			c.BoundClaim(name, "")
		}
		c.PendingClaim("shop/unbound", "")
		c.Bare("shop/debug", Mounts("mounted")).On("a")
		c.Deployment("shop/off", 0, Mounts("idle"))
		Mounts("nightly")(&c.CronJob("shop/backup").Spec.JobTemplate.Spec.Template)
		c.StatefulSet("shop/db", 0).Claims("data", "")
		return `workload_volume_unused_bytes{namespace="shop",persistentvolumeclaim="data-gone-0"} 10737418240
			workload_volume_unused_bytes{namespace="bank"} 10737418240
			workload_volume_unused_bytes 21474836480`
	})
	scenario(t, "a custom kind with claims is treated as a StatefulSet", func(c *Cluster) string {
		_, brokers := c.Custom("core.strimzi.io/v1beta2", "StrimziPodSet", "shop/kafka", Mounts("data-kafka-p1"))
		c.BoundClaim("bank/other", "")
		brokers.On("a").Unready(minute)
		brokers.On("b").Unready(minute)
		return `workload_problem{problem="DisruptedAcrossDomains"} 2
			workload_volume_claims{template="data",state="Missing"} 1`
	})
}
