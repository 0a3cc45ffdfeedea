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

// Apply changes a snapshot as applying the release would, before any workload's controller has acted. It returns the workloads that the release concerns.
func (r *Release) Apply(snapshot *cluster.Snapshot) (concerned []*cluster.Workload) {
	var claims []*cluster.Claim
	known := len(snapshot.Workloads)
	r.markServed(snapshot)
	for id, written := range r.objects {
		object := written.DeepCopyObject().(cluster.Object) // conversion changes it
		if !cluster.WorkloadKinds.Has(id.kind) {
			if claim := applyOther(snapshot, object); claim != nil {
				claims = append(claims, claim)
			}
			continue
		}
		if !snapshot.Known.Has(id.kind) {
			continue
		}
		name := cluster.ID{Namespace: id.Namespace, Type: id.kind.Type(), Name: id.Name}
		at, exists := slices.BinarySearchFunc(snapshot.Workloads[:known], name, func(other *cluster.Workload, name cluster.ID) int { return other.Compare(name) })
		if !exists {
			at, snapshot.Workloads = len(snapshot.Workloads), append(snapshot.Workloads, &cluster.Workload{ID: name})
		}
		workload := snapshot.Workloads[at]
		workload.Replaced = cmp.Or(workload.Template(), &cluster.PodSpec{Labels: &cluster.Labels{}})
		workload.Controller = applyWorkload(object, workload.Controller)
		workload.Partial = !cluster.PodsAreKnown(id.kind, snapshot.Known)
	}
	for _, claim := range claims {
		provision(snapshot, claim)
	}
	slices.SortFunc(snapshot.Workloads, func(a, b *cluster.Workload) int { return a.Compare(b.ID) })
	snapshot.ForgetAudiences()
	r.markServed(snapshot)
	for _, workload := range snapshot.Workloads {
		if workload.Released = workload.Released || r.concerns(workload); workload.Released {
			r.scale(workload)
			workload.Incomplete, concerned = false, append(concerned, workload)
		}
	}
	return concerned
}

// markServed marks the workloads for which one of the release's Services is meant, as the snapshot has that Service.
func (r *Release) markServed(snapshot *cluster.Snapshot) {
	inRelease := map[*cluster.Selection]bool{}
	for _, workload := range snapshot.Workloads {
		for _, audience := range snapshot.Audiences(workload) {
			if _, known := inRelease[audience.Selection]; !known {
				inRelease[audience.Selection] = slices.ContainsFunc(audience.Services, func(service *cluster.Service) bool {
					return r.objects[objectID{cluster.KindService, service.Key}] != nil
				})
			}
			workload.Released = workload.Released || inRelease[audience.Selection] && workload.Template() != nil && workload.Serves()
		}
	}
}

// concerns reports whether the release has a workload's manifest, its autoscaler, or a budget for its pods.
func (r *Release) concerns(workload *cluster.Workload) bool {
	controller := workload.Controller
	if controller == nil || controller.Template == nil {
		return false
	}
	id := objectID{controller.Kind, controller.Key}
	return r.objects[id] != nil || r.autoscalers[id] != nil || scalableKinds.Has(id.kind) && slices.ContainsFunc(r.budgets[id.Namespace], func(budget cluster.Selector) bool {
		return budget.Matches(*controller.Template.Labels)
	})
}

// scale does what the workload's autoscaler would. That leaves a workload alone that is switched off.
func (r *Release) scale(workload *cluster.Workload) {
	if autoscaler := r.autoscalers[objectID{workload.Controller.Kind, workload.Controller.Key}]; autoscaler != nil && workload.Controller.Replicas > 0 {
		least := ptr.Deref(autoscaler.MinReplicas, 1)
		workload.Controller = new(*workload.Controller)
		workload.Controller.Replicas = max(least, min(workload.Controller.Replicas, max(least, autoscaler.MaxReplicas)))
	}
}

// applyWorkload returns the record that a manifest leaves. The live one may be nil.
func applyWorkload(object cluster.Object, live *cluster.Controller) *cluster.Controller {
	template := templateOf(object)
	applyDefaults(&template.Spec)
	record := workloadRecord(object)
	record.Observed, record.Created, record.Revision, record.DaemonStatus = false, 0, cluster.UnappliedRevision, nil
	if record.StatefulSet != nil {
		record.StatefulSet.UpdateRevision = "(unapplied)"
	}
	if live == nil {
		return record
	}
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
		if record.Revision = live.Revision; record.StatefulSet != nil {
			record.StatefulSet.UpdateRevision = live.StatefulSet.UpdateRevision
		}
	}
	return record
}

// workloadRecord converts a copy, since conversion changes the object.
func workloadRecord(object cluster.Object) *cluster.Controller {
	return convert.Record(object.DeepCopyObject().(cluster.Object)).(*cluster.Controller)
}

// applyOther returns the record of a claim that is new. What matters of storage and namespaces cannot be changed, so those are only added.
func applyOther(snapshot *cluster.Snapshot, object cluster.Object) *cluster.Claim {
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
	switch record := convert.Record(object).(type) {
	case *cluster.DisruptionBudget:
		replace(snapshot.Budgets, record)
	case *cluster.Service:
		replace(snapshot.Services, record)
	case *cluster.Quota:
		if live := replace(snapshot.Quotas, record); live != nil {
			record.Used = live.Used
		}
	case *cluster.Claim:
		if add(snapshot.Claims, record) {
			return record
		}
	case *cluster.Volume:
		add(snapshot.Volumes, record)
	case *cluster.StorageClass:
		add(snapshot.Classes, record)
	case *cluster.Namespace:
		add(snapshot.Namespaces, record)
	}
	return nil
}

func add[R cluster.Record](records map[cluster.Key]R, record R) (added bool) {
	_, exists := records[record.Identity()]
	if !exists {
		records[record.Identity()] = record
	}
	return !exists
}

// replace puts a record into the sorted list of its namespace, and returns the one of its name that was there.
func replace[R cluster.Record](byNamespace map[string][]R, record R) (previous R) {
	key := record.Identity()
	list := byNamespace[key.Namespace]
	at, exists := slices.BinarySearchFunc(list, key, func(other R, key cluster.Key) int { return other.Identity().Compare(key) })
	if exists {
		previous, list[at] = list[at], record
	} else {
		byNamespace[key.Namespace] = slices.Insert(list, at, record)
	}
	return previous
}

// provision binds a new claim, unless it waits for its first pod or names a class that the cluster does not have.
func provision(snapshot *cluster.Snapshot, claim *cluster.Claim) {
	if class := snapshot.Classes[cluster.Key{Name: claim.Class}]; claim.Volume == "" && class != nil {
		if class.WaitsForConsumer {
			return
		}
		claim.Volume = "(" + claim.String() + ")"
		add(snapshot.Volumes, &cluster.Volume{Key: cluster.Key{Name: claim.Volume}, Topology: class.Topology})
	}
	// A claim with no class gets the default one, and a class may exist only as the name on some volumes.
	served := claim.Volume != "" || claim.Class == "" || len(snapshot.Classes) == 0
	for _, volume := range snapshot.Volumes {
		if served = served || volume.Available && volume.Class == claim.Class; served {
			break
		}
	}
	if served {
		claim.Phase = corev1.ClaimBound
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
