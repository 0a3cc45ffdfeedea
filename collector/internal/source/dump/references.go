package dump

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// references returns the kinds that an object shows the cluster to have.
func references(object cluster.Object) cluster.KindSet {
	var kinds cluster.KindSet
	pointsTo := func(kind cluster.Kind, does bool) {
		if does {
			kinds |= cluster.Kinds(kind)
		}
	}
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		kind, builtIn := cluster.LookupKind(owner.APIVersion, owner.Kind)
		pointsTo(kind, builtIn && cluster.WorkloadKinds.Has(kind))
	}
	switch object := object.(type) {
	case *corev1.Pod:
		pointsTo(cluster.KindNode, !foundNoNodes(object))
		pointsTo(cluster.KindControllerRevision, kinds.Has(cluster.KindDaemonSet))
		pointsTo(cluster.KindNamespace, selectsNamespaces(&object.Spec))
		pointsTo(cluster.KindClaim, slices.ContainsFunc(object.Spec.Volumes, func(volume corev1.Volume) bool {
			return volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil
		}))
	case *appsv1.Deployment:
		pointsTo(cluster.KindPod, object.Status.Replicas > 0)
		pointsTo(cluster.KindReplicaSet, object.Status.Replicas > 0 || object.Annotations[convert.RevisionAnnotation] != "")
		pointsTo(cluster.KindNamespace, selectsNamespaces(&object.Spec.Template.Spec))
	case *appsv1.ReplicaSet:
		pointsTo(cluster.KindPod, object.Status.Replicas > 0)
	case *corev1.ReplicationController:
		pointsTo(cluster.KindPod, object.Status.Replicas > 0)
	case *appsv1.StatefulSet:
		pointsTo(cluster.KindPod, object.Status.Replicas > 0)
		pointsTo(cluster.KindClaim, object.Status.Replicas > 0 && len(object.Spec.VolumeClaimTemplates) > 0)
	case *appsv1.DaemonSet:
		pointsTo(cluster.KindPod, object.Status.CurrentNumberScheduled > 0)
		pointsTo(cluster.KindNode, object.Status.DesiredNumberScheduled > 0)
	case *batchv1.Job:
		pointsTo(cluster.KindPod, object.Status.Active > 0 && (object.Spec.ManagedBy == nil || *object.Spec.ManagedBy == batchv1.JobControllerName))
	case *batchv1.CronJob:
		pointsTo(cluster.KindJob, len(object.Status.Active) > 0)
	case *corev1.PersistentVolumeClaim:
		pointsTo(cluster.KindVolume, object.Status.Phase == corev1.ClaimBound)
		pointsTo(cluster.KindStorageClass, convert.ClaimClass(object) != "")
	case *corev1.PersistentVolume:
		pointsTo(cluster.KindClaim, object.Status.Phase == corev1.VolumeBound)
	}
	return kinds
}

// needed narrows the kinds that an object points to. A class matters only until a claim is bound,
// and a DaemonSet's revisions only if it has a pod of an earlier template.
func (l *loader) needed(object cluster.Object, referenced cluster.KindSet) cluster.KindSet {
	needed := referenced &^ cluster.Kinds(cluster.KindControllerRevision)
	var daemonSet cluster.Key
	var generation string
	switch object := object.(type) {
	case *corev1.PersistentVolumeClaim:
		if object.Status.Phase == corev1.ClaimBound {
			return needed &^ cluster.Kinds(cluster.KindStorageClass)
		}
	case *appsv1.DaemonSet:
		daemonSet, generation = convert.Key(object), object.Annotations[appsv1.DeprecatedTemplateGeneration]
	case *corev1.Pod:
		if referenced.Has(cluster.KindDaemonSet) && object.DeletionTimestamp == nil {
			daemonSet = cluster.Key{Namespace: object.Namespace, Name: metav1.GetControllerOfNoCopy(object).Name}
			generation = object.Labels[cluster.LabelTemplateGeneration]
		}
	}
	if daemonSet.Name != "" {
		if other, seen := l.generations[daemonSet]; seen && (other != generation || generation == "") {
			needed |= cluster.Kinds(cluster.KindControllerRevision)
		}
		l.generations[daemonSet] = generation
	}
	return needed
}

// foundNoNodes reports whether the scheduler itself says that the cluster has no node.
func foundNoNodes(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodScheduled && message.FoundNoNodes(condition.Message)
	})
}

func selectsNamespaces(spec *corev1.PodSpec) bool {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return false
	}
	return slices.ContainsFunc(spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		return term.NamespaceSelector != nil && len(term.NamespaceSelector.MatchLabels)+len(term.NamespaceSelector.MatchExpressions) > 0
	})
}
