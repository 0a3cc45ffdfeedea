package collector

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func cpu(requested, allocated, reserved float64) string {
	return fmt.Sprintf(`workload_resource_requested{resource="cpu",unit="core"} %v
		workload_resource_allocated{resource="cpu",unit="core"} %v
		workload_resource_reserved{resource="cpu",unit="core"} %v
		`, requested, allocated, reserved)
}

func TestResourceGauges(t *testing.T) {
	scenario(t, "unplaced pods are only requested", func(c *Cluster) string {
		web := c.Deployment("shop/web", 3, Requests("cpu", "1", "memory", "1Ki", "example.com/gpu", "2", "hugepages-2Mi", "2Mi"))
		web.On("a", "a")
		web.Pending(minute, "")
		return cpu(3, 2, 2) + `workload_resource_requested{resource="memory",unit="byte"} 3072
			workload_resource_allocated{resource="example.com/gpu",unit="integer"} 4
			workload_resource_reserved{resource="hugepages-2Mi",unit="byte"} 4194304
			workload_node_resource_requested{node="a",resource="cpu"} 2
			workload_node_resource_reserved{node="b",resource="cpu"} 0
			workload_node_resource_allocated{node="a",resource="pods",unit="integer"} 2
			workload_node_resource_allocatable{node="a",resource="cpu",namespace=""} 8
			workload_container_resource_requested none
			workload_pod_resize none`
	})
}

func TestResize(t *testing.T) {
	for state, test := range map[string]struct {
		requested, allocated, actual string
		condition                    corev1.PodConditionType
		want                         string
	}{
		"Proposed":   {"2", "1", "1", "", cpu(2, 1, 2)},
		"Deferred":   {"6", "1", "1", corev1.PodResizePending, cpu(6, 1, 6)},
		"Infeasible": {"20", "1", "1", corev1.PodResizePending, cpu(20, 1, 1)},
		"InProgress": {"1", "1", "3", corev1.PodResizeInProgress, cpu(1, 1, 3)},
		"Error":      {"2", "2", "1", corev1.PodResizeInProgress, cpu(2, 2, 2)},
	} {
		want := test.want + fmt.Sprintf(`workload_pod_resize{pod="pod-p1",state=%q} 1
			workload_pod_resize 1
			workload_container_resource_requested{pod="pod-p1",container="app",resource="cpu",unit="core"} %s
			workload_container_resource_allocated %s
			workload_container_resource_actual %s
			`, state, test.requested, test.allocated, test.actual)
		const noStart = "workload_pod_resize_start_timestamp_seconds none"
		scenario(t, state, func(c *Cluster) string {
			pod := c.Bare("shop/pod").On("a").CPU(test.requested, test.allocated, test.actual)
			if test.condition == "" {
				return want + noStart
			}
			pod.Condition(test.condition, corev1.ConditionTrue, state, hour)
			return want + fmt.Sprintf("workload_pod_resize_start_timestamp_seconds{state=%q} %d", state, Ago(hour).Unix())
		})
		if state != "Error" {
			scenario(t, state+" in status.resize", func(c *Cluster) string {
				c.Bare("shop/pod").On("a").CPU(test.requested, test.allocated, test.actual).Status.Resize = corev1.PodResizeStatus(state)
				return want + noStart
			})
		}
	}
	scenario(t, "one request pending behind another", func(c *Cluster) string {
		c.Bare("shop/pod").On("a").CPU("6", "2", "1").
			Condition(corev1.PodResizePending, "True", "Deferred", minute).Condition(corev1.PodResizeInProgress, "True", "Error", hour)
		return `workload_pod_resize{state="Deferred"} 1
			workload_pod_resize{state="Error"} 1`
	})
	scenario(t, "1.32 has no allocatedResources", func(c *Cluster) string {
		pod := c.Bare("shop/pod").On("a").CPU("20", "1", "1")
		pod.Status.Resize, pod.Status.ContainerStatuses[0].AllocatedResources = "Infeasible", nil
		return cpu(20, 1, 1)
	})
	for version, reserved := range map[string]float64{"v1.36.0": 6, "v1.37.0": 4} {
		scenario(t, "two containers swap their CPU on "+version, func(c *Cluster) string {
			named[*corev1.Node](c, "a").Status.NodeInfo.KubeletVersion = version
			pod := c.Bare("shop/pod", InitContainer("side", true, "3")).On("a").CPU("3", "1", "1")
			pod.Spec.InitContainers[0].Resources.Requests = Resources("cpu", "1")
			return cpu(4, 4, reserved)
		})
	}
}
