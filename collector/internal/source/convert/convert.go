// Package convert turns API objects into records. Watches, dumps and manifests
// all come through here, so they cannot disagree.
package convert

import (
	"hash/fnv"
	"strings"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Record returns what is kept of an object, or nil if nothing is. It may change any object but a pod.
func Record(object cluster.Object) cluster.Record {
	switch object := object.(type) {
	case *corev1.Node:
		return node(object)
	case *corev1.Namespace:
		return &cluster.Namespace{Key: Key(object), Interned: unique.Make(object.Name), Labels: labelList(object.Labels), Settings: settings(object.Annotations)}
	case *corev1.Pod:
		return pod(object)
	case *appsv1.Deployment:
		return deployment(object)
	case *appsv1.ReplicaSet:
		return replicaSet(object)
	case *corev1.ReplicationController:
		return replicationController(object)
	case *appsv1.StatefulSet:
		return statefulSet(object)
	case *appsv1.DaemonSet:
		return daemonSet(object)
	case *appsv1.ControllerRevision:
		return revision(object)
	case *batchv1.Job:
		return job(object)
	case *batchv1.CronJob:
		return cronJob(object)
	case *corev1.PersistentVolumeClaim:
		return claim(object)
	case *corev1.PersistentVolume:
		return volume(object)
	case *storagev1.StorageClass:
		return storageClass(object)
	case *storagev1.CSINode:
		return csiNode(object)
	case *policyv1.PodDisruptionBudget:
		return disruptionBudget(object)
	case *corev1.ResourceQuota:
		return quota(object)
	case *corev1.Service:
		return service(object)
	case *autoscalingv2.HorizontalPodAutoscaler:
		return autoscaler(object)
	case *corev1.LimitRange:
		return limitRange(object)
	case *schedulingv1.PriorityClass:
		return priorityClass(object)
	case *nodev1.RuntimeClass:
		return runtimeClass(object)
	case *corev1.Event:
		return event(object)
	}
	return nil
}

// Key returns the key of an object's record.
func Key(object metav1.Object) cluster.Key {
	return cluster.Key{Namespace: shared(object.GetNamespace()), Name: object.GetName()}
}

// Time converts an API time. Nil, zero and the epoch are all unset.
func Time(moment *metav1.Time) cluster.Time {
	if moment.IsZero() {
		return 0
	}
	return cluster.Time(max(0, moment.Unix()))
}

// shared returns one copy of a string that many records repeat.
func shared(text string) string {
	if text == "" {
		return ""
	}
	return unique.Make(text).Value()
}

func uid(id types.UID) cluster.UID {
	if id == "" {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // a hash never fails
	return cluster.UID(hash.Sum64())
}

var owners pool[cluster.Owner]

func controllerOf(object metav1.Object) *cluster.Owner {
	reference := metav1.GetControllerOfNoCopy(object)
	if reference == nil || reference.Kind == "" || reference.Name == "" {
		return nil
	}
	identity := newIdentity().text(object.GetNamespace(), reference.APIVersion, reference.Kind, reference.Name, string(reference.UID))
	return owners.get(identity, func() *cluster.Owner {
		owner := &cluster.Owner{
			Key:       cluster.Key{Namespace: shared(object.GetNamespace()), Name: cluster.LabelValue(reference.Name, cluster.MaxNameBytes)},
			Type:      workloadType(reference.APIVersion, reference.Kind),
			UID:       uid(reference.UID),
			Truncated: max(len(reference.Name), len(reference.Kind)) > cluster.MaxNameBytes,
		}
		if kind, known := cluster.LookupKind(reference.APIVersion, reference.Kind); known && cluster.WorkloadKinds.Has(kind) {
			owner.Kind, owner.BuiltIn = kind, true
		}
		return owner
	})
}

// workloadType adds the group to a custom kind that is named like a built-in one.
func workloadType(apiVersion, kindName string) string {
	if kind, known := cluster.LookupKind(apiVersion, kindName); known && cluster.WorkloadKinds.Has(kind) {
		return kind.Type()
	}
	name := strings.ToLower(kindName)
	if cluster.IsBuiltInType(name) || name == cluster.TypeBarePod || name == cluster.TypeStaticPod || name == cluster.TypeGroup {
		name += "." + cluster.APIGroup(apiVersion)
	}
	return shared(cluster.LabelValue(name, cluster.MaxNameBytes))
}
