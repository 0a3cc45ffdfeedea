package finding_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// blamed returns the culprit of the pods of the workload named web, with its words and the finding, or "nobody".
func blamed(t *testing.T, build func(*Cluster)) string {
	t.Helper()
	_, scrape := evaluate(t, build)
	all := testkit.Parse(scrape)
	if err := testkit.Check(all, `workload_finding_info{workload="web",topic="pods"} 1`); err != nil {
		t.Fatal(err)
	}
	for _, series := range all {
		if labels := series.Labels; series.Name == "workload_culprit_info" && labels["workload"] == "web" {
			return "<" + labels["culprit_kind"] + " " + labels["culprit"] + "> " + labels["evidence"] + " " + labels["remedy"] + " Its own: " + told(t, build, "pods")
		}
	}
	return "nobody"
}

func killed(c *Cluster, names ...string) {
	for _, name := range names {
		Kill(node(c, name))
		node(c, name).Status.Conditions[0].Message = "Kubelet stopped posting node status."
	}
}

// darkZone kills a and a second node of its zone.
func darkZone(c *Cluster) {
	c.Node("a2", "zone-a")
	killed(c, "a", "a2")
}

func zonalClaim(c *Cluster, name string) {
	_, volume := c.BoundClaim(name, "")
	volume.Labels = map[string]string{zone: "zone-a"}
}

func waiting(reason, message string, options ...Option) func(*Cluster) {
	return func(c *Cluster) {
		c.Deployment("shop/web", 1, options...).On("a").Waiting(reason, hour).Saying(message)
	}
}

func withEvent(reason, message string) func(*Cluster) {
	return func(c *Cluster) {
		c.Warning(c.Deployment("shop/web", 1).On("a").Waiting("ContainerCreating", hour).Pod, reason, message, 10*minute)
	}
}

func refusedWith(message string, more ...func(*Cluster)) func(*Cluster) {
	return func(c *Cluster) {
		c.Deployment("shop/web", 1).Refused(message, hour)
		for _, add := range more {
			add(c)
		}
	}
}

const (
	silentWebhook = `failed calling webhook "policy.example.com": failed to call webhook: Post "https://policy.platform.svc:443/validate?timeout=10s": no endpoints available`
	noAddress     = "Failed to create pod sandbox: no IP addresses available in range set"
	lacksCPU      = "3 Insufficient cpu"
)

func TestCulprits(t *testing.T) {
	image := func(name string) Option { return func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Image = name } }
	pullSecret := func(t *corev1.PodTemplateSpec) {
		t.Spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: "regcred"}}
	}
	policyEngine := func(change func(Pod)) func(*Cluster) {
		return func(c *Cluster) {
			c.Service("platform/policy", "engine")
			change(c.Deployment("platform/engine", 1).On("b"))
		}
	}
	outOfMemory := func(pod Pod) { pod.Restarted(5, time.Second, minute).OutOfMemory("64Mi").BackingOff() }
	dnsDown := func(victim func(Pod)) func(*Cluster) {
		return func(c *Cluster) {
			c.Deployment("kube-system/coredns", 1).On("b").Restarted(5, time.Second, minute).BackingOff().Unready(10 * minute)
			victim(c.Deployment("shop/web", 1).On("a"))
		}
	}
	full := func(priority int32, request string) func(*Cluster) {
		return func(c *Cluster) {
			c.Deployment("ml/trainer", 3, Requests("cpu", "7"), Priority(priority)).On("a", "b", "c")
			c.Deployment("shop/web", 1, Requests("cpu", request)).Pending(hour, lacksCPU)
		}
	}
	nobody := []string{"nobody"}
	for name, test := range map[string]struct {
		build func(*Cluster)
		want  []string
	}{
		"a dead node": {func(c *Cluster) {
			killed(c, "a")
			c.Deployment("shop/web", 1).On("a").Unready(minute)
		}, []string{"<node a>", "stopped posting"}},
		"half of a zone": {func(c *Cluster) {
			darkZone(c)
			c.Node("a3", "zone-a")
			c.Node("a4", "zone-a")
			c.Deployment("shop/web", 1).On("a").Unready(minute)
		}, []string{"<node a>"}},
		"most of a zone": {func(c *Cluster) {
			darkZone(c)
			c.Node("a3", "zone-a")
			c.Deployment("shop/web", 1).On("a").Unready(minute)
		}, []string{"<zone zone-a>", "Most nodes", "a and a2", "!kubectl delete"}},
		"a disk in a dark zone": {func(c *Cluster) {
			darkZone(c)
			zonalClaim(c, "shop/data")
			c.Deployment("shop/web", 1, Mounts("data")).Pending(hour, "2 node(s) didn't match PersistentVolume's node affinity")
		}, []string{"<zone zone-a>", "All nodes"}},
		"a spread constraint that needs a dark zone": {func(c *Cluster) {
			darkZone(c)
			web := c.Deployment("shop/web", 3, Spread(zone))
			web.On("b", "c")
			web.Pending(hour, "2 node(s) didn't match pod topology spread constraints")
		}, []string{"<zone zone-a>"}},
		"the only node that it selects": {func(c *Cluster) {
			killed(c, "a")
			c.Deployment("shop/web", 1, NodeSelector(hostname, "a")).Pending(hour, "1 node(s) had untolerated taint(s)")
		}, []string{"<node a>"}},
		"a dead node that would not take it anyway": {func(c *Cluster) {
			taint(node(c, "a"))
			killed(c, "a")
			c.Deployment("shop/web", 1, NodeSelector(hostname, "a")).Pending(hour, "1 node(s) had untolerated taint(s)")
		}, nobody},
		"a dead node, and a fault of its own": {func(c *Cluster) {
			killed(c, "a")
			web := c.Deployment("shop/web", 3)
			web.On("a").Unready(minute)
			web.On("a").Unready(minute)
			outOfMemory(web.On("b"))
		}, nobody},
		"a node under pressure": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").Refused("Evicted", "The node had condition: [DiskPressure]. ", minute)
		}, []string{"<node a>", "DiskPressure"}},
		"a node that is too small for a pinned pod": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").Refused("OutOfcpu", "Node didn't have enough resource: cpu, requested: 9000, used: 0, capacity: 8000", minute)
		}, nobody},
		"no address":                   {withEvent("FailedCreatePodSandBox", noAddress), []string{"<node a>", "no IP address"}},
		"a sandbox error of some kind": {withEvent("FailedCreatePodSandBox", "something new"), []string{"<node a>"}},
		"the same on a node that starts other pods": {func(c *Cluster) {
			withEvent("FailedCreatePodSandBox", "something new")(c)
			c.Deployment("shop/other", 1).On("a").Born(minute)
		}, nobody},
		"a sandbox that outgrows the pod's limit": {withEvent("FailedCreatePodSandBox", "container init was OOM-killed"), nobody},

		"a registry that is out of reach": {waiting("ErrImagePull", "dial tcp 10.0.0.1:5000: i/o timeout", image("images.example:5000/web:v1")), []string{"<registry images.example:5000>"}},
		"the default registry":            {waiting("ErrImagePull", "429 Too Many Requests", image("library/nginx:1")), []string{"<registry docker.io>", "rate"}},
		"an image that does not exist":    {waiting("ErrImagePull", "manifest unknown", pullSecret), nobody},
		"a pull secret":                   {waiting("ErrImagePull", "401 Unauthorized", pullSecret), []string{"<secret shop/regcred>", "registry.example", "Its pull secret is shop/regcred."}},
		"no pull secret":                  {waiting("ErrImagePull", "401 Unauthorized"), nobody},
		"a Secret":                        {waiting("CreateContainerConfigError", `secret "db" not found`), []string{"<secret shop/db>"}},
		"a mounted ConfigMap":             {withEvent("FailedMount", `MountVolume.SetUp failed for volume "conf" : configmap "settings" not found`), []string{"<configmap shop/settings>"}},
		"a service account":               {refusedWith(`error looking up service account shop/robot: serviceaccount "robot" not found`), []string{"<serviceaccount shop/robot>"}},
		"a quota":                         {refusedWith("exceeded quota: small, requested: pods=1, used: pods=3, limited: pods=3"), []string{"<quota shop/small>"}},
		"a policy that it breaks":         {refusedWith(`admission webhook "policy.example.com" denied the request: no`), nobody},

		"a webhook":                  {refusedWith(silentWebhook), []string{"<webhook policy.example.com>", "failurePolicy"}},
		"a webhook whose pods run":   {refusedWith(silentWebhook, policyEngine(func(Pod) {})), []string{"<webhook policy.example.com>"}},
		"a webhook whose pods crash": {refusedWith(silentWebhook, policyEngine(outOfMemory)), []string{"<workload platform/engine>", "OOMKilled", "Raise the memory limit"}},
		"a webhook that keeps its own pods out": {func(c *Cluster) {
			c.Service("platform/policy", "web")
			c.Deployment("platform/web", 1).Refused(silentWebhook, hour)
		}, nobody},

		"unready since the DNS went":  {dnsDown(func(pod Pod) { pod.Unready(9 * minute) }), []string{"<workload kube-system/coredns>", "guess", "exit code 1", "Mend the DNS first", "!Check its readiness"}},
		"crashing since":              {dnsDown(func(pod Pod) { pod.Restarted(5, time.Second, minute).BackingOff() }), []string{"<workload kube-system/coredns>"}},
		"unready before":              {dnsDown(func(pod Pod) { pod.Unready(11 * minute) }), nobody},
		"crashing before, and again":  {dnsDown(func(pod Pod) { pod.Restarted(20, time.Second, minute).BackingOff() }), nobody},
		"out of memory after the DNS": {dnsDown(outOfMemory), nobody},

		"pods of higher priority":   {full(1000, "2"), []string{"<workload ml/trainer>", "trainer holds that room", "!lower its requests"}},
		"pods of the same priority": {full(0, "2"), []string{"<capacity cpu>"}},
		"Kubernetes' own pods":      {full(2_000_000_000, "2"), []string{"<capacity cpu>"}},
		"a pod that no node fits":   {full(1000, "20"), nobody},
		"a release that raises only a limit": {func(c *Cluster) {
			c.Deployment("ml/trainer", 3, Requests("cpu", "7")).On("a", "b", "c")
			web := c.Deployment("shop/web", 1, Requests("cpu", "1"), Limits("cpu", "1"))
			web.On("a", "b", "c")
			web.Update(Limits("cpu", "2")).Pending(hour, lacksCPU)
		}, []string{"<capacity cpu>"}},
		"a release that asks for more": {func(c *Cluster) {
			c.Deployment("ml/trainer", 3, Requests("cpu", "7")).On("a", "b", "c")
			web := c.Deployment("shop/web", 1)
			web.On("a")
			web.Update(Requests("cpu", "2")).Pending(hour, lacksCPU)
		}, nobody},

		"a storage class": {func(c *Cluster) {
			c.StorageClass("disk", storagev1.VolumeBindingImmediate)
			c.PendingClaim("shop/data", "disk")
			c.Deployment("shop/web", 1, Mounts("data")).Pending(hour, "pod has unbound immediate PersistentVolumeClaims")
		}, []string{"<storageclass disk>", "provisioner"}},
		"a scheduler": {func(c *Cluster) { c.Deployment("shop/web", 1).Pending(hour, "") }, []string{"<scheduler default-scheduler>"}},
		"a scheduler that places later pods": {func(c *Cluster) {
			c.Deployment("shop/web", 1).Pending(hour, "")
			c.Deployment("shop/other", 1).On("a").Born(minute)
		}, nobody},
	} {
		t.Run(name, func(t *testing.T) { testkit.Says(t, blamed(t, test.build), test.want...) })
	}
}

func TestTheFaultThatMattersNow(t *testing.T) {
	replaced := func(replace func(*Cluster, *Deployment), options ...Option) func(*Cluster) {
		return func(c *Cluster) {
			killed(c, "a")
			web := c.Deployment("shop/web", 1, options...)
			web.On("a").Unready(hour).Terminating(50*minute, 30*time.Second)
			replace(c, web)
		}
	}
	stateful := func(prepare func(*Cluster)) func(*Cluster) {
		return func(c *Cluster) {
			prepare(c)
			c.StatefulSet("shop/web", 1).Claims("data", "").On("a").Unready(hour)
		}
	}
	for name, test := range map[string]struct {
		build func(*Cluster)
		want  []string
	}{
		"the replacement crashes": {replaced(func(_ *Cluster, web *Deployment) { web.On("b").Restarted(5, time.Second, minute).BackingOff() }), []string{"CrashLoop:", "!NodeNotReady"}},
		"it is refused":           {replaced(func(_ *Cluster, web *Deployment) { web.Refused(silentWebhook, 50*minute) }), []string{"PodsNotCreated:", "failurePolicy", "!node a"}},
		"it has only just begun":  {replaced(func(_ *Cluster, web *Deployment) { web.On("b").Born(minute).Unready(minute) }), []string{"NodeNotReady:", "!delete"}},
		"it never gets ready":     {replaced(func(_ *Cluster, web *Deployment) { web.On("b").Born(50 * minute).Unready(50 * minute) }), []string{"NotReady: Container"}},
		"it lacks a volume": {replaced(func(c *Cluster, web *Deployment) {
			c.Warning(web.On("b").Waiting("ContainerCreating", minute).Pod, "FailedMount", `MountVolume.SetUp failed for volume "v" : secret "db" not found`, 0)
		}), []string{"Starting:", "Secret db"}},
		"the dead node had the only room": {replaced(func(c *Cluster, web *Deployment) {
			c.Deployment("shop/other", 2, Requests("cpu", "7")).On("b", "c")
			web.Pending(50*minute, lacksCPU)
		}, Requests("cpu", "2")), []string{"NodeNotReady:", "on node a", "fits no node", "Repair node a"}},
		"a release asks for more than it had": {replaced(func(_ *Cluster, web *Deployment) {
			web.Update(Requests("cpu", "20")).Pending(50*minute, lacksCPU)
		}), []string{"InsufficientResources:", "!Repair"}},

		"the kubelet says why": {func(c *Cluster) {
			node(c, "a").Status.Conditions[0] = corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionFalse, Message: "[container runtime is down, PLEG is not healthy: 3m]"}
			c.Deployment("shop/web", 1).On("a").Unready(minute)
		}, []string{"container runtime is down", "restart its container runtime"}},
		"a disk that can move":  {stateful(func(c *Cluster) { killed(c, "a"); c.Disk("shop/data-web-0") }), []string{"kubectl taint node a node.kubernetes.io/out-of-service"}},
		"a local disk":          {stateful(func(c *Cluster) { killed(c, "a"); c.BoundClaim("shop/data-web-0", "a") }), []string{"No other node", "!delete"}},
		"a disk in a dark zone": {stateful(func(c *Cluster) { darkZone(c); zonalClaim(c, "shop/data-web-0") }), []string{"Every node in zone zone-a", "!delete"}},
	} {
		t.Run(name, func(t *testing.T) { testkit.Says(t, told(t, test.build, "pods"), test.want...) })
	}
}

func TestFaultsThatPageSooner(t *testing.T) {
	noSandbox := func(change func(Pod), eventsAgo ...time.Duration) func(*Cluster) {
		return func(c *Cluster) {
			pod := c.Deployment("shop/web", 1).On("a").Waiting("ContainerCreating", 3*minute)
			for _, ago := range eventsAgo {
				c.Warning(pod.Pod, "FailedCreatePodSandBox", noAddress, ago)
			}
			change(pod)
		}
	}
	asItIs := func(Pod) {}
	heldBack := func(replicas int32, ago time.Duration) func(*Cluster) {
		return func(c *Cluster) {
			web := c.StatefulSet("shop/web", replicas)
			web.On("a")
			web.On("b").Waiting("ErrImagePull", ago)
		}
	}
	const down, mostly = `workload_problem{problem="Down"} `, `workload_problem{problem="MostlyDown"} `
	for name, test := range map[string]struct {
		build func(*Cluster)
		want  string
	}{
		"no sandbox for two minutes":    {noSandbox(asItIs, 2*minute, 0), down + "1"},
		"whichever Event is read first": {noSandbox(asItIs, 0, 2*minute), down + "1"},
		"not yet":                       {noSandbox(asItIs, 2*minute-time.Second, 0), down + "none"},
		"it has one now": {noSandbox(func(pod Pod) {
			pod.Condition(corev1.PodReadyToStartContainers, corev1.ConditionTrue, "", minute)
		}, 2*minute), down + "none"},
		"one broken pod holds back three": {heldBack(5, hour), mostly + "5"},
		"inside the deadline":             {heldBack(5, minute), mostly + "none"},
		"half are available":              {heldBack(2, hour), mostly + "none"},
	} {
		t.Run(name, func(t *testing.T) {
			_, scrape := evaluate(t, test.build)
			if err := testkit.Check(testkit.Parse(scrape), test.want); err != nil {
				t.Error(err)
			}
		})
	}
}
