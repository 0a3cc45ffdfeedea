package collector

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

type port = corev1.ContainerPort

func pending(pods int) string {
	return fmt.Sprintf("workload_port_conflict_pending_pods{workload=\"web\"} %d\n", pods)
}

func TestPortConflictRule(t *testing.T) {
	on := func(ip string, protocol corev1.Protocol) Option {
		return Ports(port{ContainerPort: 1, HostPort: 80, HostIP: ip, Protocol: protocol})
	}
	for name, test := range map[string]struct {
		held, wanted Option
		pending      int
	}{
		"no protocol is TCP":         {on("", ""), on("", "TCP"), 1},
		"another protocol":           {on("", "UDP"), on("", "TCP"), 0},
		"another number":             {HostPort(81), HostPort(80), 0},
		"equal addresses":            {on("10.0.0.1", ""), on("10.0.0.1", ""), 1},
		"different addresses":        {on("10.0.0.1", ""), on("10.0.0.2", ""), 0},
		"the wildcard":               {on("10.0.0.1", ""), on("0.0.0.0", ""), 1},
		":: is no wildcard":          {on("::", ""), on("10.0.0.1", ""), 0},
		"the host's network":         {HostNetwork(80), HostPort(80), 1},
		"a container port alone":     {Ports(port{ContainerPort: 80}), HostPort(80), 0},
		"a sidecar":                  {InitContainer("proxy", true, "0", port{HostPort: 80}), HostPort(80), 1},
		"an ordinary init container": {InitContainer("init", false, "0", port{HostPort: 80}), HostPort(80), 0},
	} {
		scenario(t, name, func(c *Cluster) string {
			c.DaemonSet("system/agent", test.held).On("a", "b", "c")
			c.Deployment("shop/web", 1, test.wanted).Pending(minute, "")
			return pending(test.pending)
		})
	}
	scenario(t, "schedulers before 1.34 overlook sidecars", func(c *Cluster) string {
		named[*corev1.Node](c, "a").Status.NodeInfo.KubeletVersion = "v1.33.2-eks-1"
		c.DaemonSet("system/agent", InitContainer("proxy", true, "0", port{HostPort: 80})).On("a", "b", "c")
		c.Deployment("shop/web", 1, HostPort(80)).Pending(minute, "")
		return pending(0)
	})
}

func TestPortHolders(t *testing.T) {
	scenario(t, "each is named, terminating or bare or itself, on eligible nodes only", func(c *Cluster) string {
		c.Node("d", "zone-d")
		c.Deployment("system/proxy", 2, HostPort(80)).On("d", "a").Terminating(0, hour)
		c.Bare("tools/debug", HostPort(80)).On("b")
		web := c.Deployment("shop/web", 3, HostPort(80), NodeAffinity(zone, "NotIn", "zone-d"))
		web.On("c")
		web.Pending(minute, "")
		web.Pending(minute, "")
		return pending(2) + `workload_port_conflict_nodes 3
			workload_port_conflict_nodes{port="80",protocol="TCP",holder_namespace="system",holder_workload_type="deployment",holder_workload="proxy"} 1
			workload_port_conflict_nodes{holder_workload_type="barepod",holder_workload="debug-p1"} 1
			workload_port_conflict_nodes{holder_workload="web"} 1`
	})
	scenario(t, "one open node means no conflict, though the holder shows", func(c *Cluster) string {
		c.Deployment("system/proxy", 2, HostPort(80)).On("a", "b")
		c.Job("system/done", hour, HostPort(80)).On("c").Finished(corev1.PodSucceeded, minute)
		c.Deployment("shop/web", 1, HostPort(80)).Pending(minute, "1 Insufficient cpu")
		return pending(0) + "workload_port_conflict_nodes 2"
	})
	scenario(t, "a DaemonSet's pod may use only its own node", func(c *Cluster) string {
		c.Deployment("system/proxy", 1, HostPort(80)).On("a")
		c.DaemonSet("shop/web", HostPort(80)).On("b", "c", "a").Unplaced(minute, "")
		return pending(1) + "workload_port_conflict_nodes 1\n" + `workload_port_conflict_nodes{holder_workload="proxy"} 1`
	})
	for priority, want := range map[int32]int{-1: 0, 0: 1} {
		scenario(t, fmt.Sprint("a nominated pod of priority ", priority), func(c *Cluster) string {
			proxy := c.Deployment("system/proxy", 3, HostPort(80))
			proxy.On("a", "b")
			nominee := proxy.Pending(minute, "")
			nominee.Status.NominatedNodeName, nominee.Spec.Priority = "c", &priority
			c.Deployment("shop/web", 1, HostPort(80)).Pending(minute, "")
			return pending(want) + `workload_port_conflict_pending_pods{workload="proxy"} 0`
		})
	}
	scenario(t, "present only for workloads with a host port, even with no pods", func(c *Cluster) string {
		c.Deployment("shop/web", 0, HostNetwork(80))
		c.Deployment("shop/plain", 1).On("a")
		return pending(0) + `workload_port_conflict_pending_pods{workload="plain"} none
			workload_rollout_deadlock{workload="plain"} none`
	})
	scenario(t, "holders in namespaces that are not reported still count", func(c *Cluster) string {
		c.DaemonSet("system/agent", HostPort(80)).On("a", "b", "c")
		c.Deployment("shop/web", 1, HostPort(80)).Pending(minute, "")
		return pending(1) + `workload_condition{namespace="system"} none
			workload_node_resource_requested{resource="cpu"} 0.3`
	}, func(config *Config) { config.Namespaces = []string{"shop"} })
}

func deadlock(cause string, present, predicted, slots int) string {
	labels := fmt.Sprintf(`{workload="web",cause=%q}`, cause)
	return fmt.Sprintf("workload_rollout_deadlock%s %d\nworkload_rollout_deadlock_predicted%[1]s %[3]d\nworkload_rollout_slots%[1]s %[4]d\n", labels, present, predicted, slots)
}

func TestDeploymentDeadlock(t *testing.T) {
	full := func(c *Cluster, options ...Option) *Deployment {
		web := c.Deployment("shop/web", 3, options...)
		web.On("a", "b", "c")
		return web
	}
	scenario(t, "predicted, then present", func(c *Cluster) string {
		full(c, HostNetwork(80)).Update(Image("v2"))
		return deadlock("PortConflict", 1, 1, 3) + "workload_rollout_required_max_unavailable 1"
	})
	scenario(t, "maxUnavailable frees it", func(c *Cluster) string {
		full(c, HostNetwork(80)).Rolling("1", "1").Update(Image("v2"))
		return deadlock("PortConflict", 0, 0, 3) + "workload_rollout_required_max_unavailable none"
	})
	scenario(t, "a paused rollout is not under way", func(c *Cluster) string {
		full(c, HostNetwork(80)).Update(Image("v2")).Spec.Paused = true
		return deadlock("PortConflict", 0, 1, 3)
	})
	scenario(t, "Recreate", func(c *Cluster) string {
		full(c, HostPort(80)).Update(Image("v2")).Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		return deadlock("PortConflict", 0, 0, 3)
	})
	scenario(t, "zero replicas", func(c *Cluster) string {
		c.Deployment("shop/web", 0, HostPort(80), NodeSelector("no", "such"))
		return deadlock("PortConflict", 0, 0, 0)
	})
	scenario(t, "a changed port removes the conflict for this rollout only", func(c *Cluster) string {
		full(c, HostPort(80)).Update(HostPort(81))
		return deadlock("PortConflict", 0, 1, 3)
	})
	scenario(t, "both causes", func(c *Cluster) string {
		c.Node("d", "zone-a")
		full(c, HostPort(80), AntiAffinity(hostname), AntiAffinity(zone))
		return deadlock("PortConflict", 0, 0, 4) + deadlock("AntiAffinity", 0, 1, 3)
	})
	scenario(t, "pods that exclude only their own revision", func(c *Cluster) string {
		full(c, AntiAffinity(hostname, PerRevision)).Update(Image("v2"))
		return deadlock("AntiAffinity", 0, 0, 3)
	})
	scenario(t, "which deadlock one replica later", func(c *Cluster) string {
		full(c, AntiAffinity(hostname, PerRevision)).Rolling("1", "0").Update(Image("v2")).Spec.Replicas = new(int32(4))
		return deadlock("AntiAffinity", 1, 1, 3)
	})
	scenario(t, "old pods' anti-affinity blocks a template that has dropped it", func(c *Cluster) string {
		full(c, AntiAffinity(hostname)).Update(func(t *corev1.PodTemplateSpec) { t.Spec.Affinity = nil })
		return deadlock("AntiAffinity", 1, 0, 3)
	})
	scenario(t, "anti-affinity to others alone is no exclusion", func(c *Cluster) string {
		full(c, AntiAffinity(hostname, func(term *corev1.PodAffinityTerm) { term.LabelSelector = App("db") }))
		return "workload_rollout_deadlock_predicted none"
	})
	scenario(t, "a node without the key takes any number", func(c *Cluster) string {
		c.Node("d", "").Status.Allocatable = Resources("cpu", "250m", "memory", "1Gi", "pods", "110")
		full(c, AntiAffinity(zone))
		return deadlock("AntiAffinity", 0, 0, 5)
	})
	for limit, option := range map[string]Option{"a port": HostPort(80), "another term": AntiAffinity(corev1.LabelHostname)} {
		scenario(t, "but only one under "+limit, func(c *Cluster) string {
			c.Node("a2", "zone-a")
			c.Node("d", "")
			c.Deployment("shop/web", 4, AntiAffinity(zone), option).Rolling("1", "0").On("a", "b", "c", "d")
			return deadlock("AntiAffinity", 0, 1, 4) + "workload_rollout_required_max_unavailable 1"
		})
	}
	scenario(t, "an old pod on a cordoned node frees no slot", func(c *Cluster) string {
		named[*corev1.Node](c, "a").Spec.Unschedulable = true
		full(c, HostPort(80)).Rolling("1", "1")
		return deadlock("PortConflict", 0, 1, 2) + "workload_rollout_required_max_unavailable 2"
	})
	scenario(t, "nor does it hold one", func(c *Cluster) string {
		named[*corev1.Node](c, "a").Spec.Unschedulable = true
		c.Deployment("shop/web", 1, HostPort(80), NodeAffinity(zone, "NotIn", "zone-c")).On("a")
		return deadlock("PortConflict", 0, 0, 1)
	})
	scenario(t, "a toleration that admission gave its pods counts", func(c *Cluster) string {
		taint(c, "b")
		c.Deployment("shop/web", 1, HostPort(80)).On("a").Spec.Tolerations = []corev1.Toleration{{Operator: "Exists"}}
		return deadlock("PortConflict", 0, 0, 3)
	})
}

func TestSpareNodeIsASlotOnlyIfFreeAndRoomy(t *testing.T) {
	against := func(app string, namespaces *metav1.LabelSelector) Option {
		return AntiAffinity(hostname, func(term *corev1.PodAffinityTerm) { term.LabelSelector, term.NamespaceSelector = App(app), namespaces })
	}
	team := &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "shop"}}
	for name, test := range map[string]struct {
		name     string
		occupant Option
		slots    int
	}{
		"an unrelated pod":                    {"shop/other", Image("v1"), 3},
		"its port is held":                    {"system/other", HostPort(80), 2},
		"no CPU":                              {"system/other", Requests("cpu", "7901m"), 2},
		"just enough CPU":                     {"system/other", Requests("cpu", "7900m"), 3},
		"a pod that it avoids":                {"shop/other", Label("app", "web"), 2},
		"the same labels elsewhere":           {"system/other", Label("app", "web"), 3},
		"a pod that avoids it":                {"shop/other", against("web", nil), 2},
		"one that avoids it in its own place": {"system/other", against("web", nil), 3},
		"one that avoids it everywhere":       {"system/other", against("web", &metav1.LabelSelector{}), 2},
		"one that selects its namespace":      {"system/other", against("web", team), 2},
	} {
		scenario(t, name, func(c *Cluster) string {
			c.Namespace("shop")
			c.Deployment(test.name, 1, test.occupant).On("c")
			c.Deployment("shop/web", 2, HostPort(80), AntiAffinity(hostname)).On("a", "b")
			return deadlock("PortConflict", 0, 3-test.slots, test.slots) + deadlock("AntiAffinity", 0, 3-test.slots, test.slots)
		})
	}
	scenario(t, "too many pods", func(c *Cluster) string {
		named[*corev1.Node](c, "c").Status.Allocatable = Resources("cpu", "8", "memory", "8Gi", "pods", "1")
		c.Bare("shop/other").On("c")
		c.Deployment("shop/web", 2, HostPort(80)).On("a", "b")
		return deadlock("PortConflict", 0, 1, 2)
	})
}

func TestDaemonSetDeadlock(t *testing.T) {
	for name, test := range map[string]struct {
		rule               Option
		change             func(*DaemonSet)
		present, predicted int
	}{
		"at rest":       {HostPort(80), func(set *DaemonSet) { set.Surging() }, 0, 1},
		"rolling":       {HostPort(80), func(set *DaemonSet) { set.Surging().Update(Image("v2")) }, 1, 1},
		"anti-affinity": {AntiAffinity(hostname), func(set *DaemonSet) { set.Surging().Update(Image("v2")) }, 1, 1},
		"a new port":    {HostPort(80), func(set *DaemonSet) { set.Surging().Update(HostPort(81)) }, 0, 1},
		"no surge":      {HostPort(80), func(set *DaemonSet) { set.Update(Image("v2")) }, 0, 0},
		"OnDelete":      {HostPort(80), func(set *DaemonSet) { set.Surging().Update(Image("v2")).Spec.UpdateStrategy.Type = "OnDelete" }, 0, 0},
		"no nodes":      {HostPort(80), func(set *DaemonSet) { set.Surging().Update(NodeSelector("no", "such")) }, 0, 0},
	} {
		scenario(t, name, func(c *Cluster) string {
			set := c.DaemonSet("shop/agent", test.rule)
			set.On("a", "b", "c")
			test.change(set)
			return fmt.Sprintf("workload_rollout_deadlock %d\nworkload_rollout_deadlock_predicted %d\nworkload_rollout_slots none", test.present, test.predicted)
		})
	}
}
