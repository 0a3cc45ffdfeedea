package convert

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/nodedeclaredfeatures/features"
	featuretypes "k8s.io/component-helpers/nodedeclaredfeatures/types"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var (
	placements     pool[cluster.Placement]
	nodeFilters    pool[cluster.NodeFilter]
	tolerationSets pool[cluster.Tolerations]
)

// placement returns a pod's scheduling rules, and the one node to which its affinity pins it, if any.
func placement(spec *corev1.PodSpec) (*cluster.Placement, string) {
	var required *corev1.NodeSelector
	var affinity, antiAffinity []corev1.PodAffinityTerm
	if rules := spec.Affinity; rules != nil {
		if rules.NodeAffinity != nil {
			required = rules.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
		if rules.PodAffinity != nil {
			affinity = rules.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
		if rules.PodAntiAffinity != nil {
			antiAffinity = rules.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
	}
	pin := pinnedNode(required)
	if pin != "" {
		required = nil
	}
	rules := cluster.Placement{
		Ports:         hostPorts(spec),
		PriorityClass: spec.PriorityClassName,
		RuntimeClass:  ptr.Deref(spec.RuntimeClassName, ""),
		Admitted:      spec.Priority != nil,
		Priority:      ptr.Deref(spec.Priority, 0),
		NeverPreempts: ptr.Deref(spec.PreemptionPolicy, "") == corev1.PreemptNever,
		ClaimsDevices: len(spec.ResourceClaims) > 0,
		Run:           runsToCompletion(spec) && !slices.ContainsFunc(spec.Containers, reportsReadiness),
		HostNetwork:   spec.HostNetwork,
		HasDeadline:   spec.ActiveDeadlineSeconds != nil,
		EmptyDir:      slices.ContainsFunc(spec.Volumes, func(volume corev1.Volume) bool { return volume.EmptyDir != nil }),
		NeedsFeature:  needsFeature(spec),
	}
	if spec.SchedulerName != corev1.DefaultSchedulerName {
		rules.Scheduler = spec.SchedulerName
	}

	if len(spec.ImagePullSecrets) > 0 {
		rules.PullSecret = clusterText(spec.ImagePullSecrets[0].Name)
	}

	content := filterIdentity(spec.NodeSelector, required).text(rules.PriorityClass, rules.RuntimeClass, rules.Scheduler, rules.PullSecret).
		numbers(int64(rules.Priority), bit(rules.NeverPreempts), bit(rules.ClaimsDevices), bit(rules.Run), bit(rules.HostNetwork), bit(rules.HasDeadline), bit(rules.EmptyDir), bit(rules.NeedsFeature), bit(rules.Admitted)).
		numbers(int64(len(spec.Tolerations)), int64(len(spec.TopologySpreadConstraints)), int64(len(affinity)), int64(len(antiAffinity)))
	addTolerations(content, spec.Tolerations)
	for i := range spec.TopologySpreadConstraints {
		content.message(&spec.TopologySpreadConstraints[i])
	}
	for _, terms := range [...][]corev1.PodAffinityTerm{affinity, antiAffinity} {
		for i := range terms {
			content.message(&terms[i])
		}
	}
	for _, port := range rules.Ports {
		content.text(port.Protocol, port.IP).numbers(int64(port.Number), bit(port.Sidecar))
	}
	return placements.get(content, func() *cluster.Placement {
		built := rules
		built.Nodes, built.Tolerations = nodeFilter(spec.NodeSelector, required), tolerations(spec.Tolerations)
		built.Spread = spreadConstraints(spec.TopologySpreadConstraints[:min(len(spec.TopologySpreadConstraints), cluster.MaxTerms)])
		built.Affinity, built.AntiAffinity = affinityTerms(affinity), affinityTerms(antiAffinity)
		built.Truncated = len(built.Spread)+len(built.Affinity)+len(built.AntiAffinity) < len(spec.TopologySpreadConstraints)+len(affinity)+len(antiAffinity)
		return &built
	}), shared(pin)
}

func needsFeature(spec *corev1.PodSpec) bool {
	if len(spec.EphemeralContainers) > 0 { // a successor would not have them
		spec = new(*spec)
		spec.EphemeralContainers = nil
	}
	pod := &featuretypes.PodInfo{Spec: spec}
	return slices.ContainsFunc(features.AllFeatures, func(feature featuretypes.Feature) bool { return feature.InferForScheduling(pod) })
}

func runsToCompletion(spec *corev1.PodSpec) bool {
	return spec.RestartPolicy == corev1.RestartPolicyOnFailure || spec.RestartPolicy == corev1.RestartPolicyNever
}

// injectedProxies are the containers that service meshes and the like add to a pod, with a probe of their own.
var injectedProxies = []string{"istio-proxy", "linkerd-proxy", "consul-dataplane", "envoy", "envoy-sidecar", "kuma-sidecar", "daprd"}

func reportsReadiness(container corev1.Container) bool {
	return container.ReadinessProbe != nil && !slices.Contains(injectedProxies, container.Name)
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// pinnedNode recognises the affinity that the DaemonSet controller gives its pods.
func pinnedNode(required *corev1.NodeSelector) string {
	if required == nil || len(required.NodeSelectorTerms) != 1 {
		return ""
	}
	term := &required.NodeSelectorTerms[0]
	if len(term.MatchExpressions) > 0 || len(term.MatchFields) != 1 {
		return ""
	}
	if field := term.MatchFields[0]; field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
		return field.Values[0]
	}
	return ""
}

func isSidecar(initContainer *corev1.Container) bool {
	return ptr.Deref(initContainer.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func hostPorts(spec *corev1.PodSpec) []cluster.HostPort {
	var ports []cluster.HostPort
	add := func(container *corev1.Container, sidecar bool) {
		for _, port := range container.Ports {
			number := port.HostPort
			// The API server does this for pods, but not for templates.
			if number == 0 && spec.HostNetwork {
				number = port.ContainerPort
			}
			if number <= 0 {
				continue
			}
			held := cluster.HostPort{Port: cluster.Port{Number: number, Protocol: string(cmp.Or(port.Protocol, corev1.ProtocolTCP))}, Sidecar: sidecar}
			if port.HostIP != "0.0.0.0" {
				held.IP = port.HostIP
			}
			ports = append(ports, held)
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i], false)
	}
	for i := range spec.InitContainers {
		if isSidecar(&spec.InitContainers[i]) {
			add(&spec.InitContainers[i], true)
		}
	}
	return ports
}

func filterIdentity(selector map[string]string, required *corev1.NodeSelector) *identity {
	content := newIdentity().numbers(int64(len(selector)), bit(required != nil))
	for _, label := range appendLabels(nil, selector) {
		content.text(label.Key, label.Value)
	}
	if required != nil {
		content.message(required)
	}
	return content
}

func nodeFilter(selector map[string]string, required *corev1.NodeSelector) *cluster.NodeFilter {
	if len(selector) == 0 && required == nil {
		return nil
	}
	return nodeFilters.get(filterIdentity(selector, required), func() *cluster.NodeFilter {
		filter := &cluster.NodeFilter{Selector: equalities(selector), Affinity: required != nil}
		if required != nil {
			for _, term := range required.NodeSelectorTerms {
				filter.Terms = append(filter.Terms, cluster.NodeTerm{Labels: nodeRequirements(term.MatchExpressions), Names: nodeRequirements(term.MatchFields)})
			}
		}
		return filter
	})
}

func nodeRequirements(requirements []corev1.NodeSelectorRequirement) cluster.Selector {
	selector := make(cluster.Selector, len(requirements))
	for i, requirement := range requirements {
		selector[i] = cluster.Requirement{Key: shared(requirement.Key), Operator: cluster.Operator(requirement.Operator), Values: requirement.Values}
	}
	return selector
}

func equalities(labels map[string]string) cluster.Selector {
	selector := make(cluster.Selector, 0, len(labels))
	for _, label := range labelList(labels) {
		selector = append(selector, cluster.Requirement{Key: label.Key, Operator: cluster.In, Values: []string{label.Value}})
	}
	return selector
}

// labelSelector leaves out what the API server merged in from the pod's own
// labels, since evaluation adds that for whichever revision it asks about.
func labelSelector(selector *metav1.LabelSelector, mergedKeys []string) cluster.Selector {
	requirements := equalities(selector.MatchLabels)
	for _, expression := range selector.MatchExpressions {
		if len(expression.Values) != 1 || !slices.Contains(mergedKeys, expression.Key) {
			requirements = append(requirements, cluster.Requirement{Key: shared(expression.Key), Operator: cluster.Operator(expression.Operator), Values: expression.Values})
		}
	}
	return requirements
}

func addTolerations(content *identity, list []corev1.Toleration) *identity {
	for i := range list {
		content.text(list[i].Key, string(list[i].Operator), list[i].Value, string(list[i].Effect)).numbers(ptr.Deref(list[i].TolerationSeconds, -1))
	}
	return content
}

func tolerations(list []corev1.Toleration) *cluster.Tolerations {
	if len(list) == 0 {
		return nil
	}
	return tolerationSets.get(addTolerations(newIdentity(), list), func() *cluster.Tolerations {
		return &cluster.Tolerations{List: slices.Clone(list)}
	})
}

func spreadConstraints(constraints []corev1.TopologySpreadConstraint) []cluster.Spread {
	spreads := make([]cluster.Spread, len(constraints))
	for i, constraint := range constraints {
		spreads[i] = cluster.Spread{
			Key:               shared(constraint.TopologyKey),
			WhenUnsatisfiable: shared(string(cmp.Or(constraint.WhenUnsatisfiable, corev1.DoNotSchedule))),
			MaxSkew:           int(constraint.MaxSkew),
			MinDomains:        int(ptr.Deref(constraint.MinDomains, 1)),
			HonorAffinity:     ptr.Deref(constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor,
			HonorTaints:       ptr.Deref(constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor,
		}
		if constraint.LabelSelector != nil {
			spreads[i].Selector = labelSelector(constraint.LabelSelector, constraint.MatchLabelKeys)
			spreads[i].MatchLabelKeys = constraint.MatchLabelKeys
		}
	}
	return spreads
}

// affinityTerms leaves out the terms that are over a limit.
func affinityTerms(terms []corev1.PodAffinityTerm) []cluster.AffinityTerm {
	var converted []cluster.AffinityTerm
	for _, term := range terms[:min(len(terms), cluster.MaxTerms)] {
		record := cluster.AffinityTerm{
			Key:               shared(term.TopologyKey),
			Selector:          cluster.Selector{{Operator: cluster.In}}, // without a selector it matches no pod
			MatchLabelKeys:    term.MatchLabelKeys,
			MismatchLabelKeys: term.MismatchLabelKeys,
			Namespaces:        term.Namespaces,
		}
		if term.LabelSelector != nil {
			record.Selector = labelSelector(term.LabelSelector, slices.Concat(term.MatchLabelKeys, term.MismatchLabelKeys))
		}
		if term.NamespaceSelector != nil {
			record.SelectsNamespaces, record.NamespaceSelector = true, labelSelector(term.NamespaceSelector, nil)
		}
		values := len(record.Namespaces)
		for _, requirement := range slices.Concat(record.Selector, record.NamespaceSelector) {
			values += max(1, len(requirement.Values))
		}
		if values <= cluster.MaxTermValues {
			converted = append(converted, record)
		}
	}
	return converted
}
