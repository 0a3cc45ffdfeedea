package cluster

import (
	"math"
	"strings"
)

// Resource names that need care.
const (
	ResourceCPU  = "cpu"
	ResourcePods = "pods"
)

// Amount is a quantity in the scheduler's units: millicores for CPU, else whole
// units. Integers add up to the same total in any order.
type Amount struct {
	Name  string
	Value int64
}

// Resources is a list of amounts, sorted by name.
type Resources []Amount

// Get returns the named amount, or 0.
func (r Resources) Get(name string) int64 {
	for i := range r {
		if r[i].Name == name {
			return r[i].Value
		}
	}
	return 0
}

// Sum adds two non-negative amounts, stopping at the largest one that fits.
func Sum(a, b int64) int64 {
	if a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// Unit returns the value of a resource's unit label.
func Unit(resource string) string {
	switch {
	case resource == ResourceCPU:
		return "core"
	case resource == "memory", resource == "ephemeral-storage", resource == "storage", strings.HasPrefix(resource, "hugepages-"):
		return "byte"
	}
	return "integer"
}

// InUnit converts an amount to the unit that Unit names.
func InUnit(resource string, value int64) float64 {
	if resource == ResourceCPU {
		return float64(value) / 1000
	}
	return float64(value)
}

// Usage is one resource of a pod, or the total of several pods.
type Usage struct {
	Name      string
	Requested int64
	Allocated int64
	Reserved  int64
	// ReservedByContainer is the charge of schedulers before 1.37, which take
	// the largest of requested, allocated and actual for each container.
	ReservedByContainer int64
}

// ResourceRequirements is what a pod asks for and was granted. Pods with equal requests share it, unless they are being resized.
type ResourceRequirements struct {
	Usage []Usage
	// Declared holds the requests one by one, leaving out those of init containers that end.
	Declared []Request
	// Limits matter to quotas.
	Limits Resources
	// Truncated is set if resources were left out for being over MaxResources.
	Truncated bool
}

// Request is what one container asks for of one resource. Container is empty for the pod as a whole.
type Request struct {
	Container string
	Amount
}

// ResizeState is a stage of an in-place resize.
type ResizeState string

// The stages of a resize.
const (
	ResizeProposed   ResizeState = "Proposed"
	ResizeInProgress ResizeState = "InProgress"
	ResizeDeferred   ResizeState = "Deferred"
	ResizeInfeasible ResizeState = "Infeasible"
	ResizeError      ResizeState = "Error"
)

// ResizeStage is a state and, where the pod records it, its start.
type ResizeStage struct {
	State   ResizeState
	Since   Time
	Message *Message
}

// ContainerDrift is a resource whose three quantities differ in one container.
type ContainerDrift struct {
	Container, Resource          string
	Requested, Allocated, Actual int64
}

// Resize describes a pod that is being resized. One request can be in progress
// while the next is pending, so there can be two stages.
type Resize struct {
	Stages []ResizeStage
	Drift  []ContainerDrift
	// Limits holds the limits that differ, with Requested from the spec and Actual from the status.
	Limits []ContainerDrift
}

// IsCPU reports whether a resource, as a pod or a quota names it, is counted in millicores.
func IsCPU(resource string) bool {
	return resource == ResourceCPU || resource == "requests.cpu" || resource == "limits.cpu"
}

// IsExtended reports whether a resource is one that a device plugin or a driver provides.
func IsExtended(resource string) bool { return strings.Contains(resource, "/") }
