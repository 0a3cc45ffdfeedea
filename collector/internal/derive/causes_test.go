package derive

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func onlyCause(cause string) facts { return unavailable(cause).of("web") }

func TestCausesOfUnplacedPodsInOrder(t *testing.T) {
	// Each step has the faults of all later steps too.
	order := []string{"SchedulingGated", "NoEligibleNode", "PortConflict", "VolumeUnbound", "VolumeStranded", "InsufficientResources", "Starting"}
	for step, cause := range order {
		scenario(t, cause, func(c *Cluster) facts {
			c.DaemonSet("system/holder", HostPort(80)).On("a", "b", "c")
			c.PendingClaim("shop/unbound", "")
			c.BoundClaim("shop/stranded", "gone")
			faults := []Option{NodeSelector("no", "such"), HostPort(80), Mounts("unbound"), Mounts("stranded")}
			message := map[bool]string{true: "3 Insufficient cpu"}[cause != "Starting"]
			pod := c.Deployment("shop/web", 1, faults[min(max(step-1, 0), len(faults)):]...).Pending(minute, message)
			if step == 0 {
				pod.Gated()
			}
			return onlyCause(cause)
		})
	}
	scenario(t, "taints and cordons leave no node", func(c *Cluster) facts {
		taint(c, "a", corev1.TaintEffectNoSchedule)
		taint(c, "b", corev1.TaintEffectNoExecute)
		node(c, "c").Spec.Unschedulable = true
		c.Deployment("shop/web", 1).Pending(minute, "")
		c.Deployment("shop/tolerant", 1, Tolerate("dedicated")).Pending(minute, "")
		return onlyCause("NoEligibleNode") + unavailable("Starting").of("tolerant")
	})
	scenario(t, "a claim that waits for its consumer is not the cause", func(c *Cluster) facts {
		c.StorageClass("late", storagev1.VolumeBindingWaitForFirstConsumer)
		c.PendingClaim("shop/data", "late")
		c.Deployment("shop/web", 1, Mounts("data")).Pending(minute, "3 Too many pods")
		return onlyCause("InsufficientResources")
	})
	scenario(t, "a missing claim is", func(c *Cluster) facts {
		c.PendingClaim("shop/other", "")
		c.Deployment("shop/web", 1, Mounts("data")).Pending(minute, "")
		return onlyCause("VolumeUnbound")
	})
}

func TestSchedulerMessageGivesTheLatestFilter(t *testing.T) {
	for message, cause := range map[string]string{
		"1 node(s) didn't match pod affinity rules, 2 node(s) didn't match pod anti-affinity rules":                   "AntiAffinity",
		"3 node(s) didn't satisfy existing pods anti-affinity rules":                                                  "AntiAffinity",
		"1 node(s) didn't match pod affinity rules, 2 node(s) didn't match pod topology spread constraints":           "Affinity",
		"1 node(s) had volume node affinity conflict, 2 node(s) didn't match pod topology spread constraints":         "TopologySpread",
		"1 Insufficient cpu, 2 node(s) didn't match PersistentVolume's node affinity":                                 "VolumeConflict",
		"3 node(s) had volume node affinity conflict":                                                                 "VolumeConflict",
		"1 Insufficient memory, 2 node(s) didn't have free ports for the requested pod ports":                         "InsufficientResources",
		"3 Insufficient cpu. preemption: 0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules":     "InsufficientResources",
		"1 node(s) didn't match Pod's node affinity/selector, 2 node(s) were turned down by a plugin of someone else": "Unschedulable",
	} {
		scenario(t, cause, func(c *Cluster) facts {
			c.Deployment("shop/web", 1).Pending(minute, message)
			return onlyCause(cause)
		})
	}
}

func TestCausesOfPlacedPods(t *testing.T) {
	for _, test := range []struct {
		cause string
		spoil func(*Cluster, Pod)
	}{
		{"NodeNotReady", func(c *Cluster, pod Pod) { kill(c, "a"); pod.Terminating(minute, 0) }},
		{"NotReady", func(_ *Cluster, pod Pod) { pod.Unready(minute).Spec.NodeName = "gone" }},
		{"Terminating", func(_ *Cluster, pod Pod) { pod.Waiting("ErrImagePull", minute).Terminating(minute, 0) }},
		{"ImagePull", func(_ *Cluster, pod Pod) { pod.Waiting("InvalidImageName", minute).Restarted(5, 0, 0) }},
		{"ConfigError", func(_ *Cluster, pod Pod) { pod.Waiting("CreateContainerConfigError", minute).Restarted(5, 0, 0) }},
		{"CrashLoop", func(_ *Cluster, pod Pod) { pod.BackingOff() }},
		{"NotReady", func(_ *Cluster, pod Pod) { pod.Unready(minute) }},
		{"Starting", func(_ *Cluster, pod Pod) { pod.Waiting("ContainerCreating", minute) }},
	} {
		scenario(t, test.cause, func(c *Cluster) facts {
			test.spoil(c, c.Deployment("shop/web", 1).On("a"))
			return onlyCause(test.cause)
		})
	}
}

func TestCrashLoopingWhileReady(t *testing.T) {
	healthy := unavailable()
	for _, test := range []struct {
		restarts         int32
		lasted, endedAgo time.Duration
		want             facts
	}{
		{3, 10*minute - time.Second, 5*minute - time.Second, onlyCause("CrashLoop") + replicas(1, 0, 0)},
		{2, minute, minute, healthy},
		{3, 10 * minute, minute, healthy},
		{3, minute, 5 * minute, healthy},
	} {
		scenario(t, fmt.Sprint(test.restarts, test.lasted, test.endedAgo), func(c *Cluster) facts {
			c.Deployment("shop/web", 1).On("a").Restarted(test.restarts, test.lasted, test.endedAgo)
			return test.want
		})
	}
	for sidecar, want := range map[bool]facts{false: healthy, true: onlyCause("CrashLoop")} {
		scenario(t, fmt.Sprint("an init container that has succeeded, sidecar ", sidecar), func(c *Cluster) facts {
			status := &c.Deployment("shop/web", 1, InitContainer("init", sidecar, "0")).On("a").Status.InitContainerStatuses[0]
			status.RestartCount = 4
			status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{StartedAt: Ago(2 * minute), FinishedAt: Ago(minute)}}
			return want
		})
	}
}
