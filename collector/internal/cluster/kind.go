// Package cluster holds compact, immutable records of the few fields that the
// exporter reads, the store that keeps them, and the indexed snapshot.
package cluster

import (
	"iter"
	"strings"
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
	KindCount
)

var kindNames = [KindCount]struct{ name, group, resource string }{
	KindNode:                  {"Node", "", "nodes"},
	KindNamespace:             {"Namespace", "", "namespaces"},
	KindPod:                   {"Pod", "", "pods"},
	KindDeployment:            {"Deployment", "apps", "deployments"},
	KindReplicaSet:            {"ReplicaSet", "apps", "replicasets"},
	KindReplicationController: {"ReplicationController", "", "replicationcontrollers"},
	KindStatefulSet:           {"StatefulSet", "apps", "statefulsets"},
	KindDaemonSet:             {"DaemonSet", "apps", "daemonsets"},
	KindControllerRevision:    {"ControllerRevision", "apps", "controllerrevisions"},
	KindJob:                   {"Job", "batch", "jobs"},
	KindCronJob:               {"CronJob", "batch", "cronjobs"},
	KindClaim:                 {"PersistentVolumeClaim", "", "persistentvolumeclaims"},
	KindVolume:                {"PersistentVolume", "", "persistentvolumes"},
	KindStorageClass:          {"StorageClass", "storage.k8s.io", "storageclasses"},
}

func (k Kind) String() string { return kindNames[k].name }

// Group is the kind's API group, empty for the core group.
func (k Kind) Group() string { return kindNames[k].group }

// Resource is the kind's name in URLs and RBAC rules.
func (k Kind) Resource() string { return kindNames[k].resource }

// Namespaced reports whether objects of the kind live in a namespace.
func (k Kind) Namespaced() bool {
	return !Kinds(KindNode, KindNamespace, KindVolume, KindStorageClass).Has(k)
}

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
	for kind := range KindCount {
		if kind.String() == name && (apiVersion == "" || kind.Group() == group) {
			return kind, true
		}
	}
	return 0, false
}

// KindSet is a set of kinds.
type KindSet uint16

// Sets that several packages need.
const (
	AllKinds      KindSet = 1<<KindCount - 1
	WorkloadKinds KindSet = 1<<KindDeployment | 1<<KindReplicaSet | 1<<KindReplicationController |
		1<<KindStatefulSet | 1<<KindDaemonSet | 1<<KindJob | 1<<KindCronJob
)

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
