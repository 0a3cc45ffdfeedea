package collector

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func nodesFixed(config *Config) { config.NodesFixed = true }

// stall expects one cause, or no series of any cause if the name is empty.
func stall(gauge, cause string) string {
	if cause == "" {
		return gauge + " zero\n"
	}
	return fmt.Sprintf("%s{cause=%q} 1\n%[1]s 1\n", gauge, cause)
}

func TestPredictedStalls(t *testing.T) {
	const predicted = "workload_rollout_deadlock_predicted"
	full := func(c *Cluster, options ...Option) *Deployment {
		web := c.Deployment("shop/web", 3, append(options, Requests("cpu", "5"))...)
		web.On("a", "b", "c")
		return web
	}
	for name, test := range map[string]struct {
		build           func(*Cluster)
		growable, fixed string
	}{
		"no room to surge":        {func(c *Cluster) { full(c) }, "", "InsufficientResources"},
		"maxUnavailable frees it": {func(c *Cluster) { full(c).Rolling("1", "1") }, "", ""},
		"nodes that it names":     {func(c *Cluster) { full(c, NodeAffinity(hostname, "In", "a", "b", "c")) }, "InsufficientResources", "InsufficientResources"},
		"room by preemption": {func(c *Cluster) {
			full(c)
			c.Node("d", "zone-a")
			c.Deployment("shop/placeholder", 1, Requests("cpu", "8"), Priority(-10)).Rolling("0", "1").On("d")
		}, "", ""},
		"a device that no node advertises": {func(c *Cluster) { c.Deployment("shop/web", 1, Requests("example.com/gpu", "1")).On("a") }, "", ""},
		"quota": {func(c *Cluster) {
			c.Deployment("shop/web", 2).On("a", "b")
			c.Quota("shop/allowance", "requests.cpu", "250m", "200m")
		}, "Quota", "Quota"},
		"a quota with room for one": {func(c *Cluster) {
			c.Deployment("shop/web", 2).On("a", "b")
			c.Quota("shop/allowance", "requests.cpu", "300m", "200m")
		}, "", ""},
		"a quota on other pods": {func(c *Cluster) {
			c.Deployment("shop/web", 2).On("a", "b")
			c.Quota("shop/allowance", "pods", "0", "0").Spec.Scopes = []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeBestEffort}
		}, "", ""},
		"spread over a tainted zone": {func(c *Cluster) { c.Deployment("shop/web", 2, Spread(zone)).On("a", "b"); taint(c, "c") }, "", "TopologySpread"},
		"beside a pod on a full node": {func(c *Cluster) {
			c.StatefulSet("shop/cache", 1).On("a")
			c.Deployment("shop/web", 1, Requests("cpu", "5"), Beside(hostname, "cache")).On("a")
		}, "Affinity", "Affinity"},
		"a disk that another node may be asked for": {func(c *Cluster) { c.Disk("shop/data"); c.Deployment("shop/web", 1, Mounts("data")).On("a") }, "VolumeConflict", "VolumeConflict"},
		"a disk with only one node to be on": {func(c *Cluster) {
			c.Disk("shop/data")
			c.Deployment("shop/web", 1, Mounts("data"), NodeSelector(zone, "zone-a")).On("a")
		}, "", ""},
		"a file share": {func(c *Cluster) {
			_, volume := c.Disk("shop/data")
			volume.Spec.CSI.Driver = "nfs.csi.k8s.io"
			c.Deployment("shop/web", 1, Mounts("data")).On("a")
		}, "", ""},
		"a DaemonSet that surges on a full node": {func(c *Cluster) { c.DaemonSet("shop/web", Requests("cpu", "5")).Surging().On("a", "b", "c") }, "InsufficientResources", "InsufficientResources"},
	} {
		scenario(t, name, func(c *Cluster) string { test.build(c); return stall(predicted, test.growable) })
		scenario(t, name+", fixed", func(c *Cluster) string { test.build(c); return stall(predicted, test.fixed) }, nodesFixed)
	}
}

func TestPresentStalls(t *testing.T) {
	const present = "workload_rollout_deadlock"
	rolling := func(c *Cluster, cpu string) *Deployment {
		web := c.Deployment("shop/web", 3, Requests("cpu", "5"))
		web.On("a", "b", "c")
		return web.Update(Image("v2"), Requests("cpu", cpu))
	}
	scenario(t, "it is reported where nodes can be added, but not as a prediction", func(c *Cluster) string {
		rolling(c, "5").Pending(minute, "3 Insufficient cpu")
		return stall(present, "InsufficientResources") + "workload_rollout_required_max_unavailable 1\nworkload_rollout_deadlock_predicted none"
	})
	scenario(t, "a pod that could never fit is a failed rollout and no deadlock", func(c *Cluster) string {
		rolling(c, "50").Pending(hour, "3 Insufficient cpu")
		return present + " none\n" + because("Failed", "InsufficientResources")
	})
	scenario(t, "the scheduler is preempting", func(c *Cluster) string {
		rolling(c, "5").Pending(minute, "3 Insufficient cpu").Status.NominatedNodeName = "a"
		return present + " none"
	})
	scenario(t, "an old pod is on its way out", func(c *Cluster) string {
		web := c.Deployment("shop/web", 2, Requests("cpu", "5"))
		web.On("a", "b", "c").Terminating(0, minute)
		web.Update(Image("v2")).Pending(minute, "3 Insufficient cpu")
		return present + " none"
	})
	scenario(t, "a quota is known by the controller's word alone", func(c *Cluster) string {
		rolling(c, "1").Refused("exceeded quota: allowance, requested: pods=1, used: pods=3, limited: pods=3", minute)
		return stall(present, "Quota")
	})
	for used, cause := range map[string]string{"15500m": "Quota", "15": ""} {
		scenario(t, "a refusal counts while the quota lacks the room that it names, with "+used+" used", func(c *Cluster) string {
			rolling(c, "100m").Refused("exceeded quota: allowance, requested: requests.cpu=1, used: requests.cpu=15500m, limited: requests.cpu=16", minute)
			c.Quota("shop/allowance", "requests.cpu", "16", used)
			return stall(present, cause)
		})
	}
	scenario(t, "nor does it outlive the quota", func(c *Cluster) string {
		rolling(c, "1").Refused("exceeded quota: allowance, requested: pods=1, used: pods=3, limited: pods=3", minute)
		c.Quota("shop/other", "pods", "9", "3")
		return stall(present, "")
	})
}
