// Package admission judges pods and claims as the API server's own plugins would, or asks it.
package admission

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Pods judges the pods of a release against the policies of a snapshot.
type Pods struct {
	snapshot *cluster.Snapshot
	security policy.Evaluator
}

// NewPods takes the version "latest" of Pod Security to be that of the newest kubelet.
func NewPods(snapshot *cluster.Snapshot) Pods {
	var emulated *api.Version
	if minor := snapshot.Nodes.NewestMinor; minor > 0 {
		emulated = new(api.MajorMinorVersion(1, minor))
	}
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), emulated)
	if err != nil {
		panic(err) // the checks are the library's own
	}
	return Pods{snapshot, evaluator}
}

// Refusal takes a pod that has its defaults, and the record of it. It returns the first refusal in the API server's order, or nil.
func (p Pods) Refusal(pod *corev1.Pod, record *cluster.PodSpec) *cluster.Refusal {
	return cmp.Or(p.classes(pod), requestAboveLimit(pod, p.snapshot.LimitRanges[pod.Namespace]), p.bounds(pod), p.podSecurity(pod), p.unspecified(pod, record))
}

func (p Pods) classes(pod *corev1.Pod) *cluster.Refusal {
	known, spec := p.snapshot.Known, &pod.Spec
	if name := spec.PriorityClassName; name != "" && known.Has(cluster.KindPriorityClass) && p.snapshot.PriorityClassNamed(name) == nil {
		return &cluster.Refusal{Kind: cluster.NoPriorityClass, Policy: name}
	}
	if spec.RuntimeClassName == nil {
		return nil
	}
	class := p.snapshot.RuntimeClasses[cluster.Key{Name: *spec.RuntimeClassName}]
	if class == nil {
		if known.Has(cluster.KindRuntimeClass) {
			return &cluster.Refusal{Kind: cluster.NoRuntimeClass, Policy: *spec.RuntimeClassName}
		}
		return nil
	}
	for _, wanted := range class.Selector {
		if own, set := spec.NodeSelector[wanted.Key]; set && !wanted.Accepts(own, true) {
			return &cluster.Refusal{Kind: cluster.RefusedByRuntimeClass, Policy: class.Name, Field: wanted.Key}
		}
	}
	return nil
}

func (p Pods) podSecurity(pod *corev1.Pod) *cluster.Refusal {
	labels := map[string]string{}
	if namespace := p.snapshot.Namespaces[cluster.Key{Name: pod.Namespace}]; namespace != nil {
		for _, label := range namespace.Labels {
			labels[label.Key] = label.Value
		}
	}
	// A label that cannot be read enforces the strictest level, which the result then has.
	levels, _ := api.PolicyToEvaluate(labels, api.Policy{Enforce: api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}})
	result := policy.AggregateCheckResults(p.security.EvaluatePod(levels.Enforce, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return nil
	}
	return &cluster.Refusal{Kind: cluster.RefusedBySecurity, Policy: levels.Enforce.String(), Field: result.ForbiddenReason(), Detail: result.ForbiddenDetail()}
}

// unspecified applies the rule that a quota on CPU or memory needs every container to name its amount.
func (p Pods) unspecified(pod *corev1.Pod, record *cluster.PodSpec) *cluster.Refusal {
	if whole := pod.Spec.Resources; whole != nil && len(whole.Requests)+len(whole.Limits) > 0 {
		return nil
	}
	for _, quota := range p.snapshot.Quotas[pod.Namespace] {
		for _, hard := range quota.Hard {
			name, isLimit := strings.CutPrefix(hard.Name, "limits.")
			resource := corev1.ResourceName(strings.TrimPrefix(name, "requests."))
			if resource != corev1.ResourceCPU && resource != corev1.ResourceMemory || !quota.Covers(record) {
				continue
			}
			for _, container := range containersOf(pod) {
				list := container.Resources.Requests
				if isLimit {
					list = container.Resources.Limits
				}
				if _, named := list[resource]; !named {
					return &cluster.Refusal{Kind: cluster.RefusedUnspecified, Policy: quota.Name, Subject: subjectOf(container), Resource: hard.Name}
				}
			}
		}
	}
	return nil
}

func containersOf(pod *corev1.Pod) (containers []*corev1.Container) {
	for _, list := range [...][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range list {
			containers = append(containers, &list[i])
		}
	}
	return containers
}

func subjectOf(container *corev1.Container) string { return "container " + container.Name }

func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}
