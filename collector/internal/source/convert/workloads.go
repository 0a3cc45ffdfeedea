package convert

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// controller fills in what all seven kinds share.
func controller(kind cluster.Kind, meta *metav1.ObjectMeta, observedGeneration int64, template *corev1.PodTemplateSpec) *cluster.Controller {
	record := &cluster.Controller{
		Key:        Key(meta),
		Kind:       kind,
		UID:        uid(meta.UID),
		Owner:      controllerOf(meta),
		Generation: meta.Generation,
		Observed:   observedGeneration >= meta.Generation,
		Created:    Time(&meta.CreationTimestamp),
		Deleting:   meta.DeletionTimestamp != nil,
	}
	record.UnseenUntil, _ = lastWrites(meta.ManagedFields)
	// A custom kind's ReplicaSet stands in for an object that may not be read.
	if !cluster.BelongsToOwner(kind, record.Owner) || !record.Owner.BuiltIn && len(template.Spec.Containers) > 0 {
		record.Labels, record.Settings = sharedLabels(meta.Labels), settings(meta.Annotations)
		record.Template = &cluster.PodSpec{Labels: sharedLabels(template.Labels), Resources: templateRequirements(&template.Spec), Claims: claimNames(&template.Spec), Ports: declaredPorts(&template.Spec)}
		record.Template.Placement, record.Template.Pin = placement(&template.Spec)
		record.Template.Pin = cmp.Or(template.Spec.NodeName, record.Template.Pin)
	}
	return record
}

// lastWrites returns when an object's status was last written, and when the rest of it was. The second misses
// "kubectl scale", for which the API server records no time.
func lastWrites(entries []metav1.ManagedFieldsEntry) (status, rest cluster.Time) {
	for _, entry := range entries {
		if entry.Subresource == "status" {
			status = max(status, Time(entry.Time))
		} else {
			rest = max(rest, Time(entry.Time))
		}
	}
	return status, rest
}

func budget(value *intstr.IntOrString, fallback cluster.Budget) cluster.Budget {
	if value == nil {
		return fallback
	}
	if parsed, valid := parseBudget(value.String()); valid {
		return parsed
	}
	return fallback
}

func annotatedNumber(meta *metav1.ObjectMeta, name string) int64 {
	number, _ := strconv.ParseInt(meta.Annotations[name], 10, 64) // 0 if absent
	return number
}

// RevisionAnnotation numbers a Deployment's ReplicaSets.
const RevisionAnnotation = "deployment.kubernetes.io/revision"

func deployment(object *appsv1.Deployment) cluster.Record {
	spec, status := &object.Spec, &object.Status
	record := controller(cluster.KindDeployment, &object.ObjectMeta, status.ObservedGeneration, &spec.Template)
	record.Replicas, record.MinReady = ptr.Deref(spec.Replicas, 1), spec.MinReadySeconds
	record.TemplateDigest, record.Applied = noteApplied(&spec.Template, spec.Selector)
	rolling, quarter := ptr.Deref(spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{}), cluster.Budget{Value: 25, Percent: true}
	record.Strategy = cluster.Strategy{MaxSurge: budget(rolling.MaxSurge, quarter), MaxUnavailable: budget(rolling.MaxUnavailable, quarter)}
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		record.Strategy = cluster.Strategy{Type: cluster.Recreate}
	}
	record.StatusPods, record.StatusReady = status.Replicas, status.ReadyReplicas
	record.Deployment = &cluster.Deployment{Paused: spec.Paused, HasUpdatedPods: status.UpdatedReplicas > 0}
	// The largest value is how the API says that there is no deadline.
	if deadline := ptr.Deref(spec.ProgressDeadlineSeconds, 0); deadline != math.MaxInt32 {
		record.Deployment.Deadline = cluster.Seconds(deadline)
	}
	for _, condition := range status.Conditions {
		record.LastCondition = max(record.LastCondition, Time(&condition.LastTransitionTime), Time(&condition.LastUpdateTime))
		switch {
		case condition.Type == appsv1.DeploymentAvailable && condition.Status == corev1.ConditionFalse:
			record.Deployment.UnavailableSince = Time(&condition.LastTransitionTime)
		case condition.Type == appsv1.DeploymentProgressing && condition.Reason == "ProgressDeadlineExceeded":
			record.Deployment.DeadlineExceeded = true
		case condition.Status == corev1.ConditionTrue && condition.Type == appsv1.DeploymentReplicaFailure, condition.Reason == "ReplicaSetCreateError":
			record.CreateFailure = readMessage(message.Create, object.Namespace, condition.Message)
		}
	}
	return record
}

func replicaSet(object *appsv1.ReplicaSet) cluster.Record {
	template, owner := &object.Spec.Template, controllerOf(object)
	var revision *cluster.Outline
	if owner != nil {
		number := cmp.Or(annotatedNumber(&object.ObjectMeta, RevisionAnnotation), annotatedNumber(&object.ObjectMeta, "rollout.argoproj.io/revision"))
		revision = new(outline(template, number, &object.CreationTimestamp))
	}
	// Most of a cluster's ReplicaSets are retired. They have no pods to call up to date.
	retired := owner != nil && ptr.Deref(object.Spec.Replicas, 1) <= 0
	if retired {
		if owner.Is(cluster.KindDeployment) && object.Status.Replicas == 0 {
			return &cluster.RetiredReplicaSet{EmptyReplicaSet: &cluster.EmptyReplicaSet{Owner: owner, Name: object.Name, UID: uid(object.UID)}, Outline: revision}
		}
		template = &corev1.PodTemplateSpec{}
	}
	record := controller(cluster.KindReplicaSet, &object.ObjectMeta, object.Status.ObservedGeneration, template)
	record.Replicas, record.MinReady, record.Outline = ptr.Deref(object.Spec.Replicas, 1), object.Spec.MinReadySeconds, revision
	if owner.Is(cluster.KindDeployment) {
		if record.Revision = revision.Number; !retired {
			record.TemplateDigest, _ = templateDigest(template)
		}
	}
	record.StatusPods, record.StatusReady = object.Status.Replicas, object.Status.ReadyReplicas
	for _, condition := range object.Status.Conditions {
		record.LastCondition = max(record.LastCondition, Time(&condition.LastTransitionTime))
		if condition.Type == appsv1.ReplicaSetReplicaFailure && condition.Status == corev1.ConditionTrue {
			record.CreateFailure = readMessage(message.Create, object.Namespace, condition.Message)
		}
	}
	return record
}

func replicationController(object *corev1.ReplicationController) cluster.Record {
	template := cmp.Or(object.Spec.Template, &corev1.PodTemplateSpec{})
	record := controller(cluster.KindReplicationController, &object.ObjectMeta, object.Status.ObservedGeneration, template)
	record.Replicas, record.MinReady = ptr.Deref(object.Spec.Replicas, 1), object.Spec.MinReadySeconds
	record.StatusPods, record.StatusReady = object.Status.Replicas, object.Status.ReadyReplicas
	for _, condition := range object.Status.Conditions {
		record.LastCondition = max(record.LastCondition, Time(&condition.LastTransitionTime))
		if condition.Type == corev1.ReplicationControllerReplicaFailure && condition.Status == corev1.ConditionTrue {
			record.CreateFailure = readMessage(message.Create, object.Namespace, condition.Message)
		}
	}
	return record
}

func statefulSet(object *appsv1.StatefulSet) cluster.Record {
	spec := &object.Spec
	record := controller(cluster.KindStatefulSet, &object.ObjectMeta, object.Status.ObservedGeneration, &spec.Template)
	record.Replicas, record.MinReady = ptr.Deref(spec.Replicas, 1), spec.MinReadySeconds
	record.TemplateDigest, record.Applied = noteApplied(&spec.Template, spec.Selector, fixedOfStatefulSet(spec)...)
	set := &cluster.StatefulSet{
		CurrentRevision: object.Status.CurrentRevision,
		UpdateRevision:  object.Status.UpdateRevision,
		Ordered:         spec.PodManagementPolicy != appsv1.ParallelPodManagement,
	}
	record.StatefulSet = set
	if spec.Ordinals != nil {
		set.FirstOrdinal = int(spec.Ordinals.Start)
	}
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		record.Strategy.Type = cluster.OnDelete
	} else if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		set.Partition, record.Strategy.MaxUnavailable = int(ptr.Deref(rolling.Partition, 0)), budget(rolling.MaxUnavailable, cluster.Budget{})
	}
	for i := range spec.VolumeClaimTemplates {
		set.ClaimTemplates = append(set.ClaimTemplates, spec.VolumeClaimTemplates[i].Name)
	}
	slices.Sort(set.ClaimTemplates)
	set.ClaimTemplates = slices.Compact(set.ClaimTemplates)
	if spec.Selector != nil {
		set.ClaimSelector = equalities(spec.Selector.MatchLabels)
	}
	record.StatusPods, record.StatusReady = object.Status.Replicas, object.Status.ReadyReplicas
	for _, condition := range object.Status.Conditions {
		record.LastCondition = max(record.LastCondition, Time(&condition.LastTransitionTime))
	}
	return record
}

func daemonSet(object *appsv1.DaemonSet) cluster.Record {
	spec := &object.Spec
	digest, applied := noteApplied(&spec.Template, spec.Selector)
	spec.Template.Spec.Tolerations = append(spec.Template.Spec.Tolerations, daemonTolerations(spec.Template.Spec.HostNetwork)...)
	record := controller(cluster.KindDaemonSet, &object.ObjectMeta, object.Status.ObservedGeneration, &spec.Template)
	record.TemplateDigest, record.Applied, record.MinReady = digest, applied, spec.MinReadySeconds
	record.Revision = annotatedNumber(&object.ObjectMeta, appsv1.DeprecatedTemplateGeneration)
	if spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		record.Strategy.Type = cluster.OnDelete
	} else if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		record.Strategy.MaxSurge, record.Strategy.MaxUnavailable = budget(rolling.MaxSurge, cluster.Budget{}), budget(rolling.MaxUnavailable, cluster.Budget{})
	}
	record.StatusPods, record.StatusReady = object.Status.CurrentNumberScheduled, object.Status.NumberReady
	// No controller writes a status without a generation, or with more nodes scheduled than desired.
	status := &object.Status
	if desired, scheduled := int(status.DesiredNumberScheduled), int(status.CurrentNumberScheduled); record.Observed && status.ObservedGeneration > 0 && desired >= scheduled {
		record.DaemonStatus = &cluster.DaemonStatus{Desired: desired, Empty: desired - scheduled, Misscheduled: int(status.NumberMisscheduled)}
	}
	for _, condition := range object.Status.Conditions {
		record.LastCondition = max(record.LastCondition, Time(&condition.LastTransitionTime))
	}
	return record
}

// daemonTolerations are those that the DaemonSet controller adds to every pod.
func daemonTolerations(hostNetwork bool) []corev1.Toleration {
	var list []corev1.Toleration
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			list = append(list, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if hostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return list
}
