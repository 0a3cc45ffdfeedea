package derive

import (
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func total(resource string, requested, allocated, reserved int64) facts {
	return fact("%s: %d requested, %d allocated, %d reserved", resource, requested, allocated, reserved)
}

// cpu takes cores.
func cpu(requested, allocated, reserved float64) facts {
	return total("cpu", int64(requested*1000), int64(allocated*1000), int64(reserved*1000))
}

func resizing(pods int) facts { return fact("%d pods are being resized", pods) }

func resourceFacts(resources PodResources) facts {
	found := resizing(len(resources.Resizing))
	for _, sum := range resources.Totals {
		found += total(sum.Name, sum.Requested, sum.Allocated, sum.Reserved)
	}
	return found
}

func TestResourceTotals(t *testing.T) {
	scenario(t, "unplaced pods are only requested", func(c *Cluster) facts {
		web := c.Deployment("shop/web", 3, Requests("cpu", "1", "memory", "1Ki", "example.com/gpu", "2", "hugepages-2Mi", "2Mi"))
		web.On("a", "a")
		web.Pending(minute, "")
		return cpu(3, 2, 2) + total("memory", 3<<10, 2<<10, 2<<10) + total("example.com/gpu", 6, 4, 4) + resizing(0)
	})
	scenario(t, "an init container runs beside earlier sidecars, and overhead comes last", func(c *Cluster) facts {
		pod := c.Bare("shop/pod", Requests("cpu", "1"), InitContainer("early", true, "1"), InitContainer("init", false, "3"), InitContainer("late", true, "1")).On("a")
		pod.Spec.Overhead = Resources("cpu", "250m")
		return cpu(4.25, 4.25, 4.25)
	})
	scenario(t, "pod-level requests override per resource", func(c *Cluster) facts {
		c.Bare("shop/pod").On("a").Spec.Resources = &corev1.ResourceRequirements{Requests: Resources("cpu", "2")}
		return cpu(2, 2, 2) + total("memory", 128<<20, 128<<20, 128<<20)
	})
	scenario(t, "pod-level status includes overhead already", func(c *Cluster) facts {
		pod := c.Bare("shop/pod").On("a")
		pod.Spec.Resources, pod.Spec.Overhead = &corev1.ResourceRequirements{Requests: Resources("cpu", "3")}, Resources("cpu", "1")
		pod.Status.AllocatedResources = Resources("cpu", "3")
		return cpu(4, 3, 4) + resizing(1)
	})
	scenario(t, "the spec stands in for absent allocatedResources", func(c *Cluster) facts {
		c.Bare("shop/pod").On("a").Status.ContainerStatuses = nil
		return cpu(0.1, 0.1, 0.1)
	})
	scenario(t, "absurd requests do not wrap round", func(c *Cluster) facts {
		c.Bare("shop/pod", Requests("memory", "9E", "cpu", "1e30")).On("a", "a")
		return total("memory", math.MaxInt64, math.MaxInt64, math.MaxInt64)
	})
}
