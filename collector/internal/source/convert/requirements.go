package convert

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// amount converts a quantity to the scheduler's units, within what an int64 holds.
func amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	scale, limit := resource.Scale(0), float64(math.MaxInt64)
	if cluster.IsCPU(string(name)) {
		scale, limit = resource.Milli, limit/1000
	}
	switch approximate := quantity.AsApproximateFloat64(); {
	case quantity.Sign() <= 0:
		return 0
	case approximate >= limit:
		return math.MaxInt64
	}
	return quantity.ScaledValue(scale)
}

func amountIn(list corev1.ResourceList, name corev1.ResourceName) int64 {
	return amount(name, list[name])
}

// quantities is a pod's totals, or one container's amounts.
type quantities struct{ requested, allocated, actual corev1.ResourceList }

func (q quantities) names() []corev1.ResourceName {
	names := make([]corev1.ResourceName, 0, 3*len(q.requested))
	for _, list := range [...]corev1.ResourceList{q.requested, q.allocated, q.actual} {
		names = slices.AppendSeq(names, maps.Keys(list))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// charge returns the largest of the three, leaving out a request that can never be granted.
func (q quantities) charge(infeasible bool) corev1.ResourceList {
	largest := corev1.ResourceList{}
	for _, name := range q.names() {
		quantity := q.allocated[name]
		if actual := q.actual[name]; actual.Cmp(quantity) > 0 {
			quantity = actual
		}
		if requested := q.requested[name]; !infeasible && requested.Cmp(quantity) > 0 {
			quantity = requested
		}
		largest[name] = quantity
	}
	return largest
}

func newRequirements(object *corev1.Pod, totals quantities, reserved, reservedByContainer corev1.ResourceList) *cluster.ResourceRequirements {
	names, limits := totals.names(), resourcehelper.PodLimits(object, resourcehelper.PodResourcesOptions{})
	// Quotas bound the limits of these three only.
	standard := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	maps.DeleteFunc(limits, func(name corev1.ResourceName, _ resource.Quantity) bool { return !slices.Contains(standard, name) })
	requirements := &cluster.ResourceRequirements{Declared: declaredRequests(&object.Spec), Limits: amounts(limits), Truncated: len(names) > cluster.MaxResources}
	if requirements.Truncated {
		last := names[cluster.MaxResources-len(standard)-1]
		names = slices.DeleteFunc(names, func(name corev1.ResourceName) bool { return name > last && !slices.Contains(standard, name) })
	}
	for _, name := range names {
		requirements.Usage = append(requirements.Usage, cluster.Usage{
			Name:                shared(string(name)),
			Requested:           amountIn(totals.requested, name),
			Allocated:           amountIn(totals.allocated, name),
			Reserved:            amountIn(reserved, name),
			ReservedByContainer: amountIn(reservedByContainer, name),
		})
	}
	return requirements
}

// declaredRequests leaves out a container's request where the pod has one of its own, since only that is charged.
func declaredRequests(spec *corev1.PodSpec) (requests []cluster.Request) {
	var podLevel corev1.ResourceList
	add := func(container string, list corev1.ResourceList) {
		for _, amount := range amounts(list) {
			if _, overridden := podLevel[corev1.ResourceName(amount.Name)]; !overridden && len(requests) < mostDrifts {
				requests = append(requests, cluster.Request{Container: shared(container), Amount: amount})
			}
		}
	}
	if spec.Resources != nil {
		add("", spec.Resources.Requests)
		podLevel = spec.Resources.Requests
	}
	for i := range spec.Containers {
		add(spec.Containers[i].Name, spec.Containers[i].Resources.Requests)
	}
	for i := range spec.InitContainers {
		if container := &spec.InitContainers[i]; isSidecar(container) {
			add(container.Name, container.Resources.Requests)
		}
	}
	return slices.Clone(requests)
}

func specTotal(object *corev1.Pod) corev1.ResourceList {
	return resourcehelper.PodRequests(object, resourcehelper.PodResourcesOptions{})
}

var steadyPool pool[cluster.ResourceRequirements]

// steadyRequirements is for a pod that has all that it asks for. It is looked up by the requests, which is cheaper than adding them.
func steadyRequirements(object *corev1.Pod) *cluster.ResourceRequirements {
	spec := &object.Spec
	content := addAmounts(newIdentity(), spec.Overhead).numbers(int64(len(spec.Containers)), int64(len(spec.InitContainers)))
	for i := range spec.Containers {
		addRequirements(content, &spec.Containers[i].Resources).text(spec.Containers[i].Name)
	}
	for i := range spec.InitContainers {
		addRequirements(content, &spec.InitContainers[i].Resources).text(spec.InitContainers[i].Name).numbers(bit(isSidecar(&spec.InitContainers[i])))
	}
	if spec.Resources != nil {
		addRequirements(content, spec.Resources)
	}
	return steadyPool.get(content, func() *cluster.ResourceRequirements {
		total := specTotal(object)
		return newRequirements(object, quantities{requested: total, allocated: total}, total, total)
	})
}

func addRequirements(content *identity, requirements *corev1.ResourceRequirements) *identity {
	return addAmounts(addAmounts(content, requirements.Requests), requirements.Limits)
}

func addAmounts(content *identity, list corev1.ResourceList) *identity {
	amounts := make([]cluster.Amount, 0, 8)
	for name, quantity := range list {
		amounts = append(amounts, cluster.Amount{Name: string(name), Value: amount(name, quantity)})
	}
	slices.SortFunc(amounts, func(a, b cluster.Amount) int { return strings.Compare(a.Name, b.Name) })
	content.numbers(int64(len(amounts)))
	for _, amount := range amounts {
		content.text(amount.Name).numbers(amount.Value)
	}
	return content
}

func templateRequirements(spec *corev1.PodSpec) *cluster.ResourceRequirements {
	asWritten := func(container *corev1.Container) corev1.ResourceList { return container.Resources.Requests }
	object := &corev1.Pod{Spec: corev1.PodSpec{
		Overhead: spec.Overhead, Resources: spec.Resources, Containers: withRequests(spec.Containers, asWritten), InitContainers: withRequests(spec.InitContainers, asWritten),
	}}
	ImplyRequests(&object.Spec)
	return steadyRequirements(object)
}

// ImplyRequests applies the defaults that the API server gives pods but not templates. A container's limit implies the same request.
// A pod's own limit implies the sum of its containers' requests, or the same request if they have none.
func ImplyRequests(spec *corev1.PodSpec) {
	for _, containers := range [...][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			own := &containers[i].Resources
			own.Requests = Overlaid(own.Limits, own.Requests)
		}
	}
	if whole := spec.Resources; whole != nil && len(whole.Limits) > 0 {
		sums := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
		maps.DeleteFunc(sums, func(name corev1.ResourceName, _ resource.Quantity) bool {
			return !resourcehelper.IsSupportedPodLevelResource(name)
		})
		spec.Resources = &corev1.ResourceRequirements{Limits: whole.Limits, Requests: Overlaid(whole.Limits, sums, whole.Requests)}
	}
}

// withRequests returns bare copies of containers, with other requests.
func withRequests(containers []corev1.Container, requests func(*corev1.Container) corev1.ResourceList) []corev1.Container {
	copies := make([]corev1.Container, len(containers))
	for i := range containers {
		copies[i] = corev1.Container{Name: containers[i].Name, RestartPolicy: containers[i].RestartPolicy, Resources: corev1.ResourceRequirements{Requests: requests(&containers[i]), Limits: containers[i].Resources.Limits}}
	}
	return copies
}

func podRequirements(object *corev1.Pod) (*cluster.ResourceRequirements, *cluster.Resize) {
	stages := reportedStages(object)
	if len(stages) == 0 && statusAgreesWithSpec(object) {
		return steadyRequirements(object), nil
	}
	requested := specTotal(object)
	reading := resizeReading{object, stages}
	totals := quantities{
		requested: requested,
		allocated: reading.total(func(q quantities) corev1.ResourceList { return q.allocated }),
		actual:    reading.total(func(q quantities) corev1.ResourceList { return q.actual }),
	}
	infeasible := reading.has(cluster.ResizeInfeasible)
	byContainer := reading.total(func(q quantities) corev1.ResourceList { return q.charge(infeasible) })
	podLevel := applyPodLevelStatus(object, &totals)
	reserved := totals.charge(infeasible)
	for _, name := range podLevel {
		byContainer[name] = reserved[name]
	}
	// A pod that never started does not record what it was granted, and the scheduler charges its spec.
	if reading.has(cluster.ResizeInfeasible, cluster.ResizeDeferred) && !reading.reportsAllocation() {
		for _, name := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			delete(totals.allocated, name)
		}
	}
	requirements := newRequirements(object, totals, reserved, byContainer)

	resize := &cluster.Resize{Stages: stages, Drift: reading.drift(), Limits: reading.limitDrift()}
	unanswered := slices.ContainsFunc(resize.Drift, func(drift cluster.ContainerDrift) bool { return drift.Requested != drift.Allocated }) ||
		slices.ContainsFunc(podLevel, func(name corev1.ResourceName) bool {
			return amountIn(requested, name) != amountIn(totals.allocated, name)
		})
	if len(stages) == 0 && unanswered {
		resize.Stages = []cluster.ResizeStage{{State: cluster.ResizeProposed}}
	}
	if len(resize.Stages)+len(resize.Drift) == 0 {
		return requirements, nil
	}
	slices.SortFunc(resize.Drift, func(a, b cluster.ContainerDrift) int {
		return strings.Compare(a.Container+"\x00"+a.Resource, b.Container+"\x00"+b.Resource)
	})
	resize.Drift = slices.CompactFunc(resize.Drift, func(a, b cluster.ContainerDrift) bool { return a.Container == b.Container && a.Resource == b.Resource })
	return requirements, resize
}

// applyPodLevelStatus takes pod-level resources from the pod's own status, which already includes overhead.
func applyPodLevelStatus(object *corev1.Pod, totals *quantities) (applied []corev1.ResourceName) {
	if object.Spec.Resources == nil {
		return nil
	}
	for name := range object.Spec.Resources.Requests {
		allocated, reported := object.Status.AllocatedResources[name]
		if !reported {
			continue
		}
		totals.allocated[name], totals.actual[name] = allocated, allocated
		if status := object.Status.Resources; status != nil {
			if actual, reported := status.Requests[name]; reported {
				totals.actual[name] = actual
			}
		}
		applied = append(applied, name)
	}
	return applied
}
