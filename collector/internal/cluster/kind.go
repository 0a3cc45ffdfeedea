// Package cluster holds compact, immutable records of the few fields that the
// exporter reads, the store that keeps them, and the indexed snapshot.
package cluster

import (
	"iter"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a Kubernetes kind that the exporter reads.
type Kind uint8

// The kinds, in the order in which messages list them.
const (
	KindNode Kind = iota
	KindNamespace
	KindPod
	KindDeployment
	KindReplicaSet
	KindReplicationController
	KindStatefulSet
	KindDaemonSet
	KindControllerRevision
	KindJob
	KindCronJob
	KindClaim
	KindVolume
	KindStorageClass
	KindDisruptionBudget
	KindQuota
	KindCSINode
	KindService
	KindAutoscaler
	KindLimitRange
	KindPriorityClass
	KindRuntimeClass
	KindEvent
	// KindCustom stands for every custom kind that owns pods. It is not in AllKinds.
	KindCustom
	KindCount
)

// Object is a typed API object.
type Object interface {
	metav1.Object
	runtime.Object
	Unmarshal(protobuf []byte) error
}

func blank[T any, P interface {
	*T
	Object
}]() Object {
	return P(new(T))
}

var kindFacts = [KindCount]struct {
	name, resource string
	version        schema.GroupVersion
	blank          func() Object
	clusterScoped  bool
	// optional kinds may be forbidden or absent, which leaves out only what needs them.
	optional      bool
	fieldSelector string
}{
	KindNode:                  {name: "Node", resource: "nodes", version: corev1.SchemeGroupVersion, blank: blank[corev1.Node], clusterScoped: true},
	KindNamespace:             {name: "Namespace", resource: "namespaces", version: corev1.SchemeGroupVersion, blank: blank[corev1.Namespace], clusterScoped: true},
	KindPod:                   {name: "Pod", resource: "pods", version: corev1.SchemeGroupVersion, blank: blank[corev1.Pod]},
	KindDeployment:            {name: "Deployment", resource: "deployments", version: appsv1.SchemeGroupVersion, blank: blank[appsv1.Deployment]},
	KindReplicaSet:            {name: "ReplicaSet", resource: "replicasets", version: appsv1.SchemeGroupVersion, blank: blank[appsv1.ReplicaSet]},
	KindReplicationController: {name: "ReplicationController", resource: "replicationcontrollers", version: corev1.SchemeGroupVersion, blank: blank[corev1.ReplicationController]},
	KindStatefulSet:           {name: "StatefulSet", resource: "statefulsets", version: appsv1.SchemeGroupVersion, blank: blank[appsv1.StatefulSet]},
	KindDaemonSet:             {name: "DaemonSet", resource: "daemonsets", version: appsv1.SchemeGroupVersion, blank: blank[appsv1.DaemonSet]},
	KindControllerRevision:    {name: "ControllerRevision", resource: "controllerrevisions", version: appsv1.SchemeGroupVersion, blank: blank[appsv1.ControllerRevision]},
	KindJob:                   {name: "Job", resource: "jobs", version: batchv1.SchemeGroupVersion, blank: blank[batchv1.Job]},
	KindCronJob:               {name: "CronJob", resource: "cronjobs", version: batchv1.SchemeGroupVersion, blank: blank[batchv1.CronJob]},
	KindClaim:                 {name: "PersistentVolumeClaim", resource: "persistentvolumeclaims", version: corev1.SchemeGroupVersion, blank: blank[corev1.PersistentVolumeClaim]},
	KindVolume:                {name: "PersistentVolume", resource: "persistentvolumes", version: corev1.SchemeGroupVersion, blank: blank[corev1.PersistentVolume], clusterScoped: true},
	KindStorageClass:          {name: "StorageClass", resource: "storageclasses", version: storagev1.SchemeGroupVersion, blank: blank[storagev1.StorageClass], clusterScoped: true},
	KindDisruptionBudget:      {name: "PodDisruptionBudget", resource: "poddisruptionbudgets", version: policyv1.SchemeGroupVersion, blank: blank[policyv1.PodDisruptionBudget], optional: true},
	KindQuota:                 {name: "ResourceQuota", resource: "resourcequotas", version: corev1.SchemeGroupVersion, blank: blank[corev1.ResourceQuota], optional: true},
	KindCSINode:               {name: "CSINode", resource: "csinodes", version: storagev1.SchemeGroupVersion, blank: blank[storagev1.CSINode], clusterScoped: true, optional: true},
	KindService:               {name: "Service", resource: "services", version: corev1.SchemeGroupVersion, blank: blank[corev1.Service], optional: true},
	KindAutoscaler:            {name: "HorizontalPodAutoscaler", resource: "horizontalpodautoscalers", version: autoscalingv2.SchemeGroupVersion, blank: blank[autoscalingv2.HorizontalPodAutoscaler], optional: true},
	KindLimitRange:            {name: "LimitRange", resource: "limitranges", version: corev1.SchemeGroupVersion, blank: blank[corev1.LimitRange], optional: true},
	KindPriorityClass:         {name: "PriorityClass", resource: "priorityclasses", version: schedulingv1.SchemeGroupVersion, blank: blank[schedulingv1.PriorityClass], clusterScoped: true, optional: true},
	KindRuntimeClass:          {name: "RuntimeClass", resource: "runtimeclasses", version: nodev1.SchemeGroupVersion, blank: blank[nodev1.RuntimeClass], clusterScoped: true, optional: true},
	KindEvent:                 {name: "Event", resource: "events", version: corev1.SchemeGroupVersion, blank: blank[corev1.Event], optional: true, fieldSelector: "type=Warning"},
	KindCustom:                {name: "Custom", resource: "custom", optional: true},
}

func (k Kind) String() string { return kindFacts[k].name }

// GroupVersion is the API version in which the kind is read.
func (k Kind) GroupVersion() schema.GroupVersion { return kindFacts[k].version }

// Group is the kind's API group, empty for the core group.
func (k Kind) Group() string { return kindFacts[k].version.Group }

// Resource is the kind's name in URLs and RBAC rules.
func (k Kind) Resource() string { return kindFacts[k].resource }

// Permission names what RBAC must grant on the kind, as in "pods" or "jobs.batch".
func (k Kind) Permission() string {
	return k.GroupVersion().WithResource(k.Resource()).GroupResource().String()
}

// Namespaced reports whether objects of the kind live in a namespace.
func (k Kind) Namespaced() bool { return !kindFacts[k].clusterScoped }

// Optional reports whether the exporter is whole without the kind.
func (k Kind) Optional() bool { return kindFacts[k].optional }

// FieldSelector narrows a list or watch to the objects that matter. It is usually empty.
func (k Kind) FieldSelector() string { return kindFacts[k].fieldSelector }

// New returns an empty object of a built-in kind.
func (k Kind) New() Object { return kindFacts[k].blank() }

// Type is the kind as a value of the workload_type label.
func (k Kind) Type() string { return kindTypes[k] }

var kindTypes = func() (types [KindCount]string) {
	for kind := range KindCount {
		types[kind] = strings.ToLower(kind.String())
	}
	return types
}()

// APIGroup returns the group of an apiVersion.
func APIGroup(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}

// LookupKind finds a built-in kind. An empty apiVersion fits any group.
func LookupKind(apiVersion, name string) (Kind, bool) {
	group := APIGroup(apiVersion)
	if group == "extensions" { // still found in old owner references
		group = "apps"
	}
	for kind := range KindCustom {
		if kind.String() == name && (apiVersion == "" || kind.Group() == group) {
			return kind, true
		}
	}
	return 0, false
}

// KindSet is a set of kinds.
type KindSet uint32

// Sets that several packages need.
const (
	AllKinds      KindSet = 1<<KindCustom - 1
	WorkloadKinds KindSet = 1<<KindDeployment | 1<<KindReplicaSet | 1<<KindReplicationController |
		1<<KindStatefulSet | 1<<KindDaemonSet | 1<<KindJob | 1<<KindCronJob
)

// OptionalKinds holds the built-in kinds that are optional.
var OptionalKinds = func() (set KindSet) {
	for kind := range AllKinds.All() {
		if kind.Optional() {
			set |= Kinds(kind)
		}
	}
	return set
}()

// Kinds makes a set.
func Kinds(kinds ...Kind) KindSet {
	var set KindSet
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Has reports whether the set holds the kind.
func (s KindSet) Has(kind Kind) bool { return s&(1<<kind) != 0 }

// All yields the set's kinds in order.
func (s KindSet) All() iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for kind := range KindCount {
			if s.Has(kind) && !yield(kind) {
				return
			}
		}
	}
}

// IsBuiltInType reports whether a workload_type names one of the seven workload kinds.
func IsBuiltInType(name string) bool {
	for kind := range WorkloadKinds.All() {
		if kind.Type() == name {
			return true
		}
	}
	return false
}
