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
	"github.com/workloadexporter/workload_exporter/collector/internal/source/admission"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

var scalableKinds = cluster.Kinds(cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindReplicaSet, cluster.KindReplicationController)

// applier is one applying of a release.
type applier struct {
	*Release
	snapshot *cluster.Snapshot
	pods     admission.Pods
	claims   *admission.Claims
	// existing is the snapshot's workloads as they were, in order.
	existing []*cluster.Workload
	// refused holds the refusals of objects that are no workloads, and told those that a workload's finding tells.
	refused map[objectID]*cluster.Refusal
	told    map[objectID]bool
}

// Apply changes a snapshot as applying the release would, before any workload's controller has acted. It returns the workloads that the release concerns.
func (r *Release) Apply(snapshot *cluster.Snapshot, fromDump bool) (concerned []*cluster.Workload) {
	a := &applier{Release: r, snapshot: snapshot, existing: snapshot.Workloads, refused: map[objectID]*cluster.Refusal{}, told: map[objectID]bool{}}
	r.markServed(snapshot)
	others := r.sorted(releaseKinds &^ cluster.WorkloadKinds &^ cluster.Kinds(cluster.KindClaim))
	for _, id := range others {
		a.refused[id] = applyOther(snapshot, r.objects[id].DeepCopyObject().(cluster.Object)) // conversion changes it
	}
	a.pods, a.claims = admission.NewPods(snapshot), admission.NewClaims(snapshot, fromDump)
	for _, id := range r.sorted(cluster.Kinds(cluster.KindClaim)) {
		others, a.refused[id] = append(others, id), a.claims.Apply(r.objects[id].DeepCopyObject().(*corev1.PersistentVolumeClaim))
	}
	a.applyWorkloads()
	for _, id := range others {
		if refusal := a.refused[id]; refusal != nil && !a.told[id] && refusal.Kind != cluster.NoVolumeLeft && !isRecreated(r.objects[id].GetAnnotations()) {
			snapshot.Workloads = append(snapshot.Workloads, &cluster.Workload{ID: id.workloadID(), Manifest: &cluster.Manifest{Refusal: refusal}})
		}
	}
	slices.SortFunc(snapshot.Workloads, func(a, b *cluster.Workload) int { return a.Compare(b.ID) })
	snapshot.ForgetAudiences()
	r.markServed(snapshot)
	for _, workload := range snapshot.Workloads {
		if workload.Released = workload.Released || workload.Manifest != nil || r.concerns(workload); workload.Released {
			r.scale(workload)
			workload.Incomplete, concerned = false, append(concerned, workload)
		}
	}
	return concerned
}

func (id objectID) workloadID() cluster.ID {
	return cluster.ID{Namespace: id.Namespace, Type: id.kind.Type(), Name: id.Name}
}

// live returns nil for a workload that is new.
func (a *applier) live(id objectID) *cluster.Workload {
	if at, exists := slices.BinarySearchFunc(a.existing, id.workloadID(), func(other *cluster.Workload, name cluster.ID) int { return other.Compare(name) }); exists {
		return a.existing[at]
	}
	return nil
}

func (a *applier) applyWorkloads() {
	ids := a.sorted(cluster.WorkloadKinds)
	hookOfID := func(id objectID) hook { return hookOf(a.objects[id].GetAnnotations()) }
	upgrades := slices.ContainsFunc(ids, func(id objectID) bool { return len(hookOfID(id)) == 0 && a.live(id) != nil })
	for _, id := range ids {
		if upgrades && !hookOfID(id).runsOnUpgrade() {
			continue
		}
		workload := a.live(id)
		if workload == nil {
			workload = &cluster.Workload{ID: id.workloadID()}
			a.snapshot.Workloads = append(a.snapshot.Workloads, workload)
		}
		if id.kind == cluster.KindDeployment && !a.snapshot.Known.Has(cluster.KindReplicaSet) {
			a.adopt(workload)
		}
		addNamespace(a.snapshot, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: id.Namespace}})
		a.applyWorkload(id, workload)
		workload.Manifest.Refusal = cmp.Or(workload.Manifest.Refusal, a.claimsRefused(id, workload))
	}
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

// concerns reports whether the release has a workload's autoscaler, or a budget for its pods.
func (r *Release) concerns(workload *cluster.Workload) bool {
	controller := workload.Controller
	if controller == nil || controller.Template == nil {
		return false
	}
	id := objectID{controller.Kind, controller.Key}
	return r.autoscalers[id] != nil || scalableKinds.Has(id.kind) && slices.ContainsFunc(r.budgets[id.Namespace], func(budget cluster.Selector) bool {
		return budget.Matches(*controller.Template.Labels)
	})
}

// scale does what the workload's autoscaler would. That leaves a workload alone that is switched off.
func (r *Release) scale(workload *cluster.Workload) {
	if workload.Controller == nil {
		return
	}
	if autoscaler := r.autoscalers[objectID{workload.Controller.Kind, workload.Controller.Key}]; autoscaler != nil && workload.Controller.Replicas > 0 {
		least := ptr.Deref(autoscaler.MinReplicas, 1)
		workload.Controller = new(*workload.Controller)
		workload.Controller.Replicas = max(least, min(workload.Controller.Replicas, max(least, autoscaler.MaxReplicas)))
	}
}

// applyOther applies an object that is neither a workload nor a claim. A volume or a class that exists stays as it is.
func applyOther(snapshot *cluster.Snapshot, object cluster.Object) *cluster.Refusal {
	switch object := object.(type) {
	case *corev1.PersistentVolume:
		object.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable}
	case *corev1.ResourceQuota:
		object.Status = corev1.ResourceQuotaStatus{}
	case *corev1.Namespace:
		addNamespace(snapshot, object)
	}
	fixed := func(field string, changes bool) *cluster.Refusal {
		if changes {
			return &cluster.Refusal{Kind: cluster.RefusedChange, Field: field}
		}
		return nil
	}
	switch record := convert.Record(object).(type) {
	case *cluster.DisruptionBudget:
		// The controller fails for as long as the selector and the kind of limit stay.
		if live := replace(snapshot.Budgets, record); live != nil && live.Selector.Fingerprint() == record.Selector.Fingerprint() {
			record.SyncFailed = live.SyncFailed && (record.MinAvailable == nil || record.MinAvailable.Percent)
		}
	case *cluster.Service:
		live := replace(snapshot.Services, record)
		return fixed("spec.clusterIP", live != nil && record.Headless && !live.Headless)
	case *cluster.LimitRange:
		replace(snapshot.LimitRanges, record)
	case *cluster.Quota:
		if live := replace(snapshot.Quotas, record); live != nil {
			record.Used = live.Used
		}
	case *cluster.Volume:
		add(snapshot.Volumes, record)
	case *cluster.StorageClass:
		live := add(snapshot.Classes, record)
		return cmp.Or(fixed("provisioner", live.Driver != record.Driver), fixed("volumeBindingMode", live.WaitsForConsumer != record.WaitsForConsumer))
	case *cluster.PriorityClass:
		return fixed("value", add(snapshot.PriorityClasses, record).Value != record.Value)
	case *cluster.RuntimeClass:
		snapshot.RuntimeClasses[record.Key] = record
	}
	return nil
}

// addNamespace keeps the labels that only the cluster has.
func addNamespace(snapshot *cluster.Snapshot, object *corev1.Namespace) {
	metav1.SetMetaDataLabel(&object.ObjectMeta, corev1.LabelMetadataName, object.Name)
	written := convert.Record(object).(*cluster.Namespace)
	merged := *add(snapshot.Namespaces, written)
	for _, label := range written.Labels {
		merged.Labels = merged.Labels.With(label.Key, label.Value)
	}
	snapshot.Namespaces[merged.Key] = &merged
}

// add returns the record that has the name afterwards.
func add[R cluster.Record](records map[cluster.Key]R, record R) R {
	if _, exists := records[record.Identity()]; !exists {
		records[record.Identity()] = record
	}
	return records[record.Identity()]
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
