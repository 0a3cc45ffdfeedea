package finding_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// story is a cluster, and what the findings on its workload web must say. With nothing to say, it must have none.
type story struct {
	build func(*Cluster)
	want  []string
}

func tell(t *testing.T, stories map[string]story) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			text := told(t, story.build, "")
			if testkit.Says(t, text, story.want...); story.want == nil && text != "" {
				t.Error(text)
			}
		})
	}
}

func says(fragments ...string) []string { return fragments }

var declaresHTTP = Ports(corev1.ContainerPort{Name: "http", ContainerPort: 8080})

func probes(readiness, liveness string) Option {
	probe := func(port string) *corev1.Probe {
		if port == "" {
			return nil
		}
		return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.Parse(port)}}}
	}
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].ReadinessProbe, t.Spec.Containers[0].LivenessProbe = probe(readiness), probe(liveness)
	}
}

func TestTheTrueReasonOfAProbe(t *testing.T) {
	const (
		second  = time.Second
		refused = ` probe failed: Get "http://10.0.0.1:8081/": dial tcp 10.0.0.1:8081: connect: connection refused`
		garbled = ` probe failed: Get "http://10.0.0.1:8080/": net/http: HTTP/1.x transport connection broken: malformed HTTP response "\x00hunter2"`
	)
	young := func(c *Cluster, options ...Option) Pod {
		return c.Deployment("shop/web", 1, options...).On("a").Born(20 * second).Unready(20 * second)
	}
	killed := func(c *Cluster, restarts int32, lasted time.Duration, options ...Option) Pod {
		return c.Deployment("shop/web", 1, options...).On("a").Born(hour).Restarted(restarts, lasted, 10*second)
	}
	fails := func(c *Cluster, pod Pod, text string, ago time.Duration) { c.Warning(pod.Pod, "Unhealthy", text, ago) }
	ended := func(pod Pod) *corev1.ContainerStateTerminated {
		return pod.Status.ContainerStatuses[0].LastTerminationState.Terminated
	}
	tell(t, map[string]story{
		"readiness at another port": {func(c *Cluster) { fails(c, young(c, declaresHTTP, probes("8081", "8080")), "Readiness"+refused, 0) },
			says("fails its readiness probe, which aims at port 8081. The container does not declare that port, only http (8080).", "!liveness", "!more time")},
		"readiness at a name that it lacks": {func(c *Cluster) {
			fails(c, young(c, declaresHTTP, probes("web", "")), `Readiness probe errored: strconv.Atoi: parsing "web": invalid syntax`, 0)
		}, says("aims at port web", "does not declare")},
		"an ordinary start":   {func(c *Cluster) { fails(c, young(c, declaresHTTP, probes("8080", "")), "Readiness"+refused, 0) }, nil},
		"it declares no port": {func(c *Cluster) { fails(c, young(c, probes("8081", "")), "Readiness"+refused, 0) }, nil},
		"the other port answers": {func(c *Cluster) {
			fails(c, young(c, declaresHTTP, probes("8081", "")), "Readiness probe failed: HTTP probe failed with statuscode: 503", 0)
		}, nil},
		"a sidecar has that port": {func(c *Cluster) {
			fails(c, young(c, declaresHTTP, probes("8081", ""), InitContainer("health", true, "1m", corev1.ContainerPort{ContainerPort: 8081})), "Readiness"+refused, 0)
		}, nil},
		"a mesh has rewritten the probe": {func(c *Cluster) {
			fails(c, young(c, declaresHTTP, probes("15020", ""), InitContainer("istio-proxy", true, "1m")), "Readiness"+refused, 0)
		}, nil},
		"a pod like it is ready": {func(c *Cluster) {
			web := c.Deployment("shop/web", 2, declaresHTTP, probes("8081", ""))
			web.On("b")
			fails(c, web.On("a").Born(20*second).Unready(20*second), "Readiness"+refused, 0)
		}, nil},
		"not HTTP, and silent since": {func(c *Cluster) {
			pod := young(c, declaresHTTP, probes("8080", ""))
			fails(c, pod, "Readiness"+garbled, 10*second)
			fails(c, pod, "Readiness"+refused, 0)
		}, says("fails its readiness probe, since port 8080 does not speak HTTP.", "tcpSocket", "!hunter2")},
		"not HTTP once, and a status since": {func(c *Cluster) {
			pod := young(c, declaresHTTP, probes("8080", ""))
			fails(c, pod, "Readiness"+garbled, 10*second)
			fails(c, pod, "Readiness probe failed: HTTP probe failed with statuscode: 503", 0)
		}, nil},
		"liveness at another port, before any restart": {func(c *Cluster) {
			fails(c, c.Deployment("shop/web", 1, declaresHTTP, probes("8080", "8081")).On("a").Born(20*second), "Liveness"+refused, second)
		}, says("Restarting: ", "fails its liveness probe, which aims at port 8081", "!readiness")},
		"liveness at the port at which it has become ready": {func(c *Cluster) {
			fails(c, c.Deployment("shop/web", 1, declaresHTTP, probes("8081", "8081")).On("a").Born(20*second), "Liveness"+refused, 15*second)
		}, nil},
		"liveness at another port, ready between restarts": {func(c *Cluster) {
			fails(c, killed(c, 2, 30*second, declaresHTTP, probes("8080", "8081")), "Liveness"+refused, 10*second)
		}, says("Restarting: ", "does not declare", "!more time")},
		"liveness that passed for long": {func(c *Cluster) {
			fails(c, killed(c, 5, 25*minute, declaresHTTP, probes("", "8081")), "Liveness"+refused, 10*second)
		}, says("liveness probe", "more time", "!does not declare")},
		"liveness with no other reason": {func(c *Cluster) {
			fails(c, killed(c, 5, 30*second, declaresHTTP, probes("", "8080")).BackingOff(), "(combined from similar events): Liveness"+refused, 12*second)
		}, says("CrashLoop: ", "liveness probe", "more time")},
		"liveness that failed in an earlier run": {func(c *Cluster) {
			fails(c, killed(c, 5, 30*second, probes("", "8080")).BackingOff(), "Liveness"+refused, 20*minute)
		}, says("exit code 1", "!liveness")},
		"the same, with a run that was killed": {func(c *Cluster) {
			pod := killed(c, 5, 30*second, probes("", "8080")).BackingOff()
			ended(pod).ExitCode = 143
			fails(c, pod, "Liveness"+refused, 20*minute)
		}, says("liveness probe", "more time")},
		"a run too short for the probe to have ended": {func(c *Cluster) {
			fails(c, killed(c, 5, 3*second, declaresHTTP, probes("", "8081")).BackingOff(), "Liveness"+refused, 11*second)
		}, says("exit code 1", "!liveness")},
		"killed, with no probe": {func(c *Cluster) { ended(killed(c, 5, 30*second).BackingOff()).ExitCode = 137 }, says("exit code 137", "!liveness")},
		"out of memory": {func(c *Cluster) {
			fails(c, killed(c, 5, 30*second, probes("", "8080")).OutOfMemory("1Gi").BackingOff(), "Liveness"+refused, 12*second)
		}, says("OOMKilled", "!liveness")},
		"all containers restart": {func(c *Cluster) {
			pod := killed(c, 3, 30*second, probes("", "8080"))
			*ended(pod) = corev1.ContainerStateTerminated{Reason: "RestartingAllContainers", ExitCode: 137}
			fails(c, pod, "Liveness"+refused, 12*second)
		}, says("Restarting: ", "restartPolicyRule", "!liveness", "!CrashLoop", "!lasted")},
		"a gate": {func(c *Cluster) {
			pod := c.Deployment("shop/web", 1, probes("8080", "")).On("a").Condition(corev1.PodReady, corev1.ConditionFalse, "", minute)
			pod.Condition("lb.example/web", corev1.ConditionFalse, "Target.Timeout", minute).Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "lb.example/web"}}
			fails(c, pod, "Readiness"+refused, 5*minute)
		}, says("readiness gate lb.example/web is shut with the reason Target.Timeout.", "!probe")},
	})
}

func TestTheTrueReasonOfAPodThatDoesNotStart(t *testing.T) {
	creating := func(c *Cluster, options ...Option) Pod {
		return c.Deployment("shop/web", 1, options...).On("a").Waiting("ContainerCreating", 5*time.Second)
	}
	backingOff := func(c *Cluster, options ...Option) Pod {
		return c.Deployment("shop/web", 1, options...).On("a").Waiting("ImagePullBackOff", minute)
	}
	tell(t, map[string]story{
		"a sandbox that is OOM-killed": {func(c *Cluster) {
			c.Warning(creating(c, Limits("memory", "5Mi")).Pod, "FailedCreatePodSandBox", "Failed to create pod sandbox: container init was OOM-killed (memory limit too low?): unknown", 0)
		}, says("OOM-killed", "memory limit is too low to start. Container app may use 5Mi.", "!network")},
		"a Secret that is missing": {func(c *Cluster) {
			c.Warning(creating(c).Pod, "FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "cert" not found`, 0)
		}, says("Secret cert")},
		"a mount that is only slow": {func(c *Cluster) {
			c.Warning(creating(c).Pod, "FailedMount", `MountVolume.SetUp failed for volume "tls" : failed to sync secret cache: timed out waiting for the condition`, 0)
		}, nil},
		"a pull's reason in an Event": {func(c *Cluster) {
			c.Warning(backingOff(c).Pod, "Failed", `Failed to pull image "registry.example/app:v1": registry.example/app:v1: not found`, 0)
		}, says("app:v1: the registry does not have it")},
		"an Event about an earlier image": {func(c *Cluster) {
			c.Warning(backingOff(c).Pod, "Failed", `Failed to pull image "registry.example/app:v0": registry.example/app:v0: not found`, 0)
		}, says("ImagePull", "!does not have it")},
		"a volume's image": {func(c *Cluster) {
			backingOff(c, func(t *corev1.PodTemplateSpec) {
				t.Spec.Volumes = []corev1.Volume{{Name: "model", VolumeSource: corev1.VolumeSource{Image: &corev1.ImageVolumeSource{Reference: "registry.example/app:v1-model"}}}}
			}).Saying(`Back-off pulling image "registry.example/app:v1-model"`)
		}, says("cannot pull image registry.example/app:v1-model.")},
	})
}

func TestWhatOnlyTheFailingPodsShare(t *testing.T) {
	build := func(failing []string, healthy ...string) func(*Cluster) {
		return func(c *Cluster) {
			for name, architecture := range map[string]string{"a": "arm64", "b": "arm64", "c": "amd64"} {
				node(c, name).Labels[corev1.LabelArchStable] = architecture
			}
			web := c.Deployment("shop/web", int32(len(failing)+len(healthy)))
			web.On(healthy...)
			for _, name := range failing {
				web.On(name).Restarted(5, time.Second, minute).BackingOff()
			}
		}
	}
	tell(t, map[string]story{
		"an architecture": {build([]string{"a", "b"}, "c"), says("Only its pods on arm64 nodes fail.", "built for arm64")},
		"a node":          {build([]string{"a", "a"}, "b", "c"), says("Only its pods on node a fail.", "!arm64")},
		"neither":         {build([]string{"a", "c"}, "b"), says("CrashLoop", "!Only its pods")},
		"a shared node":   {build([]string{"a"}, "a", "c"), says("CrashLoop", "!Only its pods")},
		"none is healthy": {build([]string{"a", "b"}), says("CrashLoop", "!Only its pods")},
		"the healthy ones are of another revision": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			web.On("b")
			web.Update(Image("v2")).On("a").Restarted(5, time.Second, minute).BackingOff()
		}, says("CrashLoop", "!Only its pods")},
	})
}

func TestTheTrueReasonOfAPodWithNoNode(t *testing.T) {
	const role = "node-role.kubernetes.io/control-plane"
	beside := func(options ...Option) func(*Cluster) {
		return func(c *Cluster) {
			c.Node("master", "", role+"=").Spec.Taints = []corev1.Taint{{Key: role, Effect: corev1.TaintEffectNoSchedule}}
			Cordon(node(c, "c"))
			c.Deployment("shop/web", 1, options...).Pending(minute, "x")
		}
	}
	unseen := func(age time.Duration, change func(*Cluster, Pod)) func(*Cluster) {
		return func(c *Cluster) { change(c, c.Deployment("shop/web", 1).Pending(age, "")) }
	}
	claimsDevice := func(t *corev1.PodTemplateSpec) { t.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu"}} }
	provisioning := func(age time.Duration) func(*Cluster) {
		return func(c *Cluster) {
			c.StorageClass("disk", storagev1.VolumeBindingWaitForFirstConsumer)
			c.PendingClaim("shop/data", "disk").Annotations = map[string]string{"volume.kubernetes.io/selected-node": "a"}
			c.Deployment("shop/web", 1, Mounts("data")).Pending(age, "").Status.NominatedNodeName = "a"
		}
	}
	inGang := func(_ *Cluster, pod Pod) {
		pod.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: new("ranks")}
	}
	tell(t, map[string]story{
		"affinity closes every worker":  {beside(NodeAffinity(zone, corev1.NodeSelectorOpDoesNotExist)), says("its node affinity", "!taint", "!cordoned")},
		"affinity leaves a worker":      {beside(NodeAffinity(zone, corev1.NodeSelectorOpNotIn, "zone-a", "zone-b")), says("c is cordoned", "!its node affinity")},
		"it asks for the control plane": {beside(NodeSelector(role, "")), says("tolerate the taint", "!nodeSelector")},
		"devices that are not allocatable": {func(c *Cluster) {
			gpu := node(c, "b")
			gpu.Status.Capacity, gpu.Status.Allocatable["nvidia.com/gpu"] = Resources("nvidia.com/gpu", "4"), Resources("x", "0")["x"]
			c.Deployment("shop/web", 1, Requests("nvidia.com/gpu", "1")).Pending(minute, "3 Insufficient nvidia.com/gpu")
		}, says("the device plugin makes none allocatable on b.", "Check the device plugin", "!Add a node")},
		"resource claims, and not cpu": {func(c *Cluster) {
			c.Deployment("shop/big", 1, Requests("cpu", "8")).On("a")
			c.Deployment("shop/web", 1, claimsDevice).Pending(minute, "1 Insufficient cpu, 2 cannot allocate all claims")
		}, says("Unschedulable: ", "cannot allocate all claims for its devices.", "!too little cpu", "!Lower its requests")},
		"a claim's template is missing": {func(c *Cluster) {
			c.Warning(c.Deployment("shop/web", 1, claimsDevice).Pending(time.Second, "").Pod, "FailedResourceClaimCreation",
				`PodResourceClaim gpu: resource claim template "gpuu": resourceclaimtemplate.resource.k8s.io "gpuu" not found`, 0)
		}, says("ResourceClaimTemplate gpuu does not exist", "!kube-scheduler")},
		"no scheduler for 30 seconds": {unseen(30*time.Second, func(*Cluster, Pod) {}), says("kube-scheduler is running")},
		"no scheduler for 20 seconds": {unseen(20*time.Second, func(*Cluster, Pod) {}), nil},
		"a young gang":                {unseen(minute, inGang), nil},
		"an old gang":                 {unseen(hour, inGang), says("pod group ranks", "!kube-scheduler")},
		"nominated":                   {unseen(hour, func(_ *Cluster, pod Pod) { pod.Status.NominatedNodeName = "a" }), says("nominated for node a", "!kube-scheduler")},
		"its provisioner":             {provisioning(hour), says("provisioner disk.csi.example", "!making room", "!kube-scheduler")},
		"a claim that a quota may have refused": {func(c *Cluster) {
			c.PendingClaim("shop/other", "")
			c.Quota("shop/disks", "requests.storage", "1Gi", "0")
			c.Deployment("shop/web", 1, Mounts("data")).Pending(minute, `persistentvolumeclaim "data" not found`)
		}, says("claim data does not exist", "quota disks")},
	})
}

func TestTheNearestVolume(t *testing.T) {
	type (
		claim  = corev1.PersistentVolumeClaim
		volume = corev1.PersistentVolume
	)
	build := func(change func(*Cluster, *claim, *volume)) func(*Cluster) {
		return func(c *Cluster) {
			c.StorageClass("other", storagev1.VolumeBindingImmediate)
			wanted := c.PendingClaim("shop/data", "")
			add := func(name, size string, modes ...corev1.PersistentVolumeAccessMode) *volume {
				offered := &volume{Spec: corev1.PersistentVolumeSpec{AccessModes: modes, Capacity: Resources("storage", size)}, Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable}}
				c.Add(offered, "v1", "PersistentVolume", name)
				return offered
			}
			add("far", "1Mi", corev1.ReadOnlyMany)
			change(c, wanted, add("near", "10Gi", corev1.ReadWriteOnce))
			c.Deployment("shop/web", 1, Mounts("data")).Pending(minute, "pod has unbound immediate PersistentVolumeClaims")
		}
	}
	reasons := []string{"access mode", "selector", "too small", "bound to"}
	only := func(reason string, more ...string) []string {
		for _, other := range reasons {
			if other != reason {
				more = append(more, "!"+other)
			}
		}
		return append(more, "The nearest, near, ", reason)
	}
	tell(t, map[string]story{
		"mode":     {build(func(_ *Cluster, _ *claim, v *volume) { v.Spec.AccessModes[0] = corev1.ReadOnlyMany }), only("access mode", "ReadWriteOnce")},
		"selector": {build(func(_ *Cluster, c *claim, _ *volume) { c.Spec.Selector = App("db") }), only("selector", "app=db")},
		"size":     {build(func(_ *Cluster, _ *claim, v *volume) { v.Spec.Capacity = Resources("storage", "1Gi") }), only("too small", "1Gi for 10Gi")},
		"taken": {build(func(_ *Cluster, _ *claim, v *volume) {
			v.Spec.ClaimRef, v.Status.Phase = &corev1.ObjectReference{Namespace: "shop", Name: "old"}, corev1.VolumeReleased
		}), only("bound to", "claim shop/old, and is Released", "claimRef")},
		"a class that is only a name": {build(func(_ *Cluster, c *claim, v *volume) {
			c.Spec.StorageClassName, v.Spec.StorageClassName, v.Spec.Capacity = new("manual"), "manual", Resources("storage", "1Gi")
		}), only("too small", "!does not exist")},
		"a class that is a slip":     {build(func(_ *Cluster, c *claim, _ *volume) { c.Spec.StorageClassName = new("manaul") }), says("StorageClass manaul does not exist", "!nearest")},
		"a class with a provisioner": {build(func(_ *Cluster, c *claim, _ *volume) { c.Spec.StorageClassName = new("other") }), says("provisioner disk.csi.example", "!nearest")},
		"one fits":                   {build(func(*Cluster, *claim, *volume) {}), says("has no volume", "!nearest")},
		"the one that it names":      {build(func(_ *Cluster, c *claim, _ *volume) { c.Spec.VolumeName = "far" }), says("The one that it names, far, is too small")},
	})
}
