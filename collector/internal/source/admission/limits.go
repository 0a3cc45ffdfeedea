package admission

import (
	"cmp"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Default gives a pod the requests that its limits imply, and then what its namespace's LimitRanges add. It reports whether those added anything.
func (p Pods) Default(pod *corev1.Pod) (added bool) {
	convert.ImplyRequests(&pod.Spec)
	for _, ranges := range p.snapshot.LimitRanges[pod.Namespace] {
		var limits, requests corev1.ResourceList
		for _, item := range ranges.Limits {
			if item.Type == corev1.LimitTypeContainer {
				limits, requests = convert.Overlaid(limits, item.Default), convert.Overlaid(requests, item.DefaultRequest)
			}
		}
		for _, container := range containersOf(pod) {
			own := &container.Resources
			before := len(own.Limits) + len(own.Requests)
			own.Limits, own.Requests = convert.Overlaid(limits, own.Limits), convert.Overlaid(requests, own.Requests)
			added = added || len(own.Limits)+len(own.Requests) > before
		}
	}
	return added
}

// requestAboveLimit is the part of validation that a default limit can break.
func requestAboveLimit(pod *corev1.Pod, ranges []*cluster.LimitRange) *cluster.Refusal {
	above := func(subject string, amounts, limits corev1.ResourceList) *cluster.Refusal {
		for _, name := range sortedNames(amounts) {
			if limit, set := limits[name]; set && limit.Cmp(amounts[name]) < 0 {
				return &cluster.Refusal{
					Kind: cluster.RefusedRequest, Subject: subject, Resource: string(name), Value: new(amounts[name]).String(), Bound: limit.String(), Policy: defaulting(ranges, name, limit),
				}
			}
		}
		return nil
	}
	var refusal *cluster.Refusal
	for _, container := range containersOf(pod) {
		refusal = cmp.Or(refusal, above(subjectOf(container), container.Resources.Requests, container.Resources.Limits))
	}
	if whole := pod.Spec.Resources; whole != nil {
		refusal = cmp.Or(refusal, above("the pod", whole.Requests, whole.Limits),
			above("the sum of its containers", resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}), whole.Requests))
		for i := range pod.Spec.Containers {
			refusal = cmp.Or(refusal, above("the limit of "+subjectOf(&pod.Spec.Containers[i]), pod.Spec.Containers[i].Resources.Limits, whole.Limits))
		}
	}
	return refusal
}

// defaulting names a LimitRange that has this default limit, or none.
func defaulting(all []*cluster.LimitRange, name corev1.ResourceName, limit resource.Quantity) string {
	for _, ranges := range all {
		for _, item := range ranges.Limits {
			if given, set := item.Default[name]; set && given.Equal(limit) {
				return ranges.Name
			}
		}
	}
	return ""
}

func (p Pods) bounds(pod *corev1.Pod) (refusal *cluster.Refusal) {
	for _, ranges := range p.snapshot.LimitRanges[pod.Namespace] {
		for _, item := range ranges.Limits {
			switch item.Type {
			case corev1.LimitTypeContainer:
				for _, container := range containersOf(pod) {
					refusal = cmp.Or(refusal, outOfBounds(item, subjectOf(container), container.Resources.Requests, container.Resources.Limits))
				}
			case corev1.LimitTypePod:
				options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
				refusal = cmp.Or(refusal, outOfBounds(item, "the pod", resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options)))
			}
			if refusal != nil {
				refusal.Policy = ranges.Name
				return refusal
			}
		}
	}
	return nil
}

// outOfBounds leaves Value empty where a bound needs an amount that is not set.
func outOfBounds(item corev1.LimitRangeItem, subject string, requests, limits corev1.ResourceList) *cluster.Refusal {
	// check takes a list that must have the resource, and one that may.
	check := func(field string, bounds corev1.ResourceList, beyond int, needed, other corev1.ResourceList) *cluster.Refusal {
		for _, name := range sortedNames(bounds) {
			refusal := &cluster.Refusal{Kind: cluster.RefusedByLimitRange, Subject: subject, Field: field, Resource: string(name), Bound: new(bounds[name]).String()}
			if _, set := needed[name]; !set {
				return refusal
			}
			for _, list := range [...]corev1.ResourceList{needed, other} {
				if amount, set := list[name]; set && amount.Cmp(bounds[name]) == beyond {
					refusal.Value = amount.String()
					return refusal
				}
			}
		}
		return nil
	}
	ratios := corev1.ResourceList{}
	for name, limit := range limits {
		if request := requests[name]; !request.IsZero() && !limit.IsZero() {
			const thousandths = 1000
			ratios[name] = *resource.NewMilliQuantity(int64(math.Ceil(thousandths*float64(limit.MilliValue())/float64(request.MilliValue()))), resource.DecimalSI)
		}
	}
	return cmp.Or(check("min", item.Min, -1, requests, limits), check("max", item.Max, 1, limits, requests), check("maxLimitRequestRatio", item.MaxLimitRequestRatio, 1, ratios, nil))
}
