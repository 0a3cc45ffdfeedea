package manifest

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

var scalableKinds = cluster.Kinds(cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindReplicaSet, cluster.KindReplicationController)

// Apply puts the release into the store as if it had just been applied, before any controller has acted.
// It returns the kinds that the release has.
func (r *Release) Apply(store *cluster.Store) (kinds cluster.KindSet) {
	var budgets []*cluster.DisruptionBudget
	for id, object := range r.objects {
		kinds |= cluster.Kinds(id.kind)
		if cluster.WorkloadKinds.Has(id.kind) {
			store.Put(id.kind, proposeWorkload(object, store.Get(id.kind, id.Key)))
		} else if record := proposeOther(object, store.Get(id.kind, id.Key)); record != nil {
			store.Put(id.kind, record)
			if budget, isBudget := record.(*cluster.DisruptionBudget); isBudget {
				budgets = append(budgets, budget)
			}
		}
	}
	if len(budgets)+len(r.autoscalers) > 0 {
		r.applyToWorkloads(store, budgets)
	}
	return kinds
}

func proposeWorkload(object cluster.Object, current cluster.Record) *cluster.Controller {
	template := templateOf(object)
	applyDefaults(&template.Spec)
	record := workloadRecord(object)
	record.Proposed, record.Observed, record.UID, record.Revision = true, false, 0, cluster.UnappliedRevision
	live, exists := current.(*cluster.Controller)
	if !exists {
		return record
	}
	record.UID = live.UID
	if leavesReplicasOut(object) {
		record.Replicas = live.Replicas
	}
	if record.TemplateDigest != live.TemplateDigest && template.Spec.HostNetwork {
		defaultHostPorts(&template.Spec)
		if workloadRecord(object).TemplateDigest == live.TemplateDigest {
			record.TemplateDigest = live.TemplateDigest
		}
	}
	if record.TemplateDigest == live.TemplateDigest {
		record.Revision = live.Revision
	}
	return record
}

// workloadRecord converts a copy, since conversion changes the object.
func workloadRecord(object cluster.Object) *cluster.Controller {
	return convert.Record(object.DeepCopyObject().(cluster.Object)).(*cluster.Controller)
}

// proposeOther returns nil for an object that leaves the cluster's record as it is.
func proposeOther(object cluster.Object, current cluster.Record) cluster.Record {
	switch object := object.(type) {
	case *corev1.PersistentVolumeClaim:
		object.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}
	case *corev1.PersistentVolume:
		object.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable}
	case *corev1.ResourceQuota:
		object.Status = corev1.ResourceQuotaStatus{}
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(&object.ObjectMeta, corev1.LabelMetadataName, object.Name)
	}
	proposed := convert.Record(object)
	switch record := proposed.(type) {
	case *cluster.DisruptionBudget:
		record.Proposed = true
		return record
	case *cluster.Quota:
		if live, exists := current.(*cluster.Quota); exists {
			record.Used = live.Used
		}
		return record
	case *cluster.Claim:
		record.Proposed = true
	}
	if current != nil { // what matters of storage cannot be changed
		return nil
	}
	return proposed
}

// applyToWorkloads scales the autoscalers' targets. A running workload that the
// release scales or gives a budget is judged too, although it has no manifest.
func (r *Release) applyToWorkloads(store *cluster.Store, budgets []*cluster.DisruptionBudget) {
	for kind := range scalableKinds.All() {
		for _, record := range store.Records(kind) {
			if _, empty := record.(*cluster.EmptyReplicaSet); empty {
				continue
			}
			workload := *record.(*cluster.Controller)
			autoscaler := r.autoscalers[objectID{kind, workload.Key}]
			if workload.Template == nil || autoscaler == nil && !slices.ContainsFunc(budgets, func(budget *cluster.DisruptionBudget) bool {
				return budget.Namespace == workload.Namespace && budget.Selector.Matches(*workload.Template.Labels)
			}) {
				continue
			}
			if autoscaler != nil && workload.Replicas > 0 { // it leaves a workload alone that is switched off
				least := ptr.Deref(autoscaler.MinReplicas, 1)
				workload.Replicas = max(least, min(workload.Replicas, max(least, autoscaler.MaxReplicas)))
			}
			workload.Proposed, workload.Observed = true, false
			store.Put(kind, &workload)
		}
	}
}

// templateOf returns nil for an object that is no workload.
func templateOf(object cluster.Object) *corev1.PodTemplateSpec {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return &object.Spec.Template
	case *appsv1.DaemonSet:
		return &object.Spec.Template
	case *appsv1.StatefulSet:
		return &object.Spec.Template
	case *appsv1.ReplicaSet:
		return &object.Spec.Template
	case *corev1.ReplicationController:
		return cmp.Or(object.Spec.Template, &corev1.PodTemplateSpec{})
	case *batchv1.Job:
		return &object.Spec.Template
	case *batchv1.CronJob:
		return &object.Spec.JobTemplate.Spec.Template
	}
	return nil
}

// leavesReplicasOut reports whether the count is left to someone else, such as an autoscaler.
func leavesReplicasOut(object cluster.Object) bool {
	switch object := object.(type) {
	case *appsv1.Deployment:
		return object.Spec.Replicas == nil
	case *appsv1.StatefulSet:
		return object.Spec.Replicas == nil
	case *appsv1.ReplicaSet:
		return object.Spec.Replicas == nil
	case *corev1.ReplicationController:
		return object.Spec.Replicas == nil
	}
	return false
}
