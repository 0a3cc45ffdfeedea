package manifest

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// applyWorkload gives a workload the record that its manifest leaves, and says what that changes.
func (a *applier) applyWorkload(id objectID, workload *cluster.Workload) {
	object, live := a.objects[id].DeepCopyObject().(cluster.Object), workload.Controller
	recreated := isRecreated(object.GetAnnotations())
	applyDefaults(&templateOf(object).Spec)
	record := workloadRecord(object)
	record.Observed, record.Created, record.Revision, record.DaemonStatus = false, 0, cluster.UnappliedRevision, nil
	if record.StatefulSet != nil {
		record.StatefulSet.UpdateRevision = "(unapplied)"
	}
	change := &cluster.Manifest{New: live == nil && len(workload.Pods) == 0, NewTemplate: true, ReplicasBefore: len(workload.Pods), RunsFirst: hookOf(object.GetAnnotations()).runsFirst()}
	if live != nil {
		change.ReplicasBefore, change.NewTemplate = live.Desired(), !keepTemplate(object, record, live)
		if leavesReplicasOut(object) {
			record.Replicas = live.Replicas
		}
	}
	workload.Replaced = cmp.Or(workload.Template(), &cluster.PodSpec{Labels: &cluster.Labels{}})
	workload.Controller, workload.Manifest, workload.Partial = record, change, false
	a.scale(workload)
	record = workload.Controller
	change.CreatesPods = createsPods(workload, live, recreated)
	var ofPods *cluster.Refusal
	if record.Template, change.Exact, ofPods = a.admit(id, object); !change.CreatesPods {
		ofPods = nil
	}
	if !recreated {
		change.Refusal = changeRefused(record, live)
	}
	change.Refusal = cmp.Or(selectorRefused(object), change.Refusal, ofPods)
}

func createsPods(workload *cluster.Workload, live *cluster.Controller, recreated bool) bool {
	record := workload.Controller
	switch {
	case record.Job != nil:
		return !record.Job.Suspended && (record.Kind == cluster.KindCronJob || live == nil || recreated || live.Job.Suspended)
	case record.Kind == cluster.KindDaemonSet:
		return workload.Manifest.NewTemplate
	}
	return record.Desired() > 0 && (workload.Manifest.NewTemplate || record.Desired() > len(workload.Pods))
}

// keepTemplate gives a record the live revision, if its template is the live one. Applying leaves alone an annotation that only the cluster has.
func keepTemplate(object cluster.Object, record, live *cluster.Controller) bool {
	same := sameTemplate(record, live)
	if template := templateOf(object); !same && template.Spec.HostNetwork {
		defaultHostPorts(&template.Spec)
		same = sameTemplate(workloadRecord(object), live)
	}
	if same {
		if record.TemplateDigest, record.Revision = live.TemplateDigest, live.Revision; record.StatefulSet != nil {
			record.StatefulSet.UpdateRevision = live.StatefulSet.UpdateRevision
		}
	}
	return same
}

func sameTemplate(record, live *cluster.Controller) bool {
	digest := live.TemplateDigest
	if live.Applied != nil && record.Applied != nil {
		for _, annotation := range live.Applied.Annotations {
			if !slices.Contains(record.Applied.Annotations, annotation) {
				digest -= annotation
			}
		}
	}
	return record.TemplateDigest == digest
}

// workloadRecord converts a copy, since conversion changes the object.
func workloadRecord(object cluster.Object) *cluster.Controller {
	return convert.Record(object.DeepCopyObject().(cluster.Object)).(*cluster.Controller)
}

func changeRefused(record, live *cluster.Controller) *cluster.Refusal {
	if live == nil || live.Applied == nil || record.Applied == nil {
		return nil
	}
	for _, field := range record.Applied.Fixed {
		if slices.ContainsFunc(live.Applied.Fixed, func(old cluster.FixedField) bool { return old.Path == field.Path && old.Digest != field.Digest }) {
			return &cluster.Refusal{Kind: cluster.RefusedChange, Field: field.Path}
		}
	}
	return nil
}

func selectorRefused(object cluster.Object) *cluster.Refusal {
	var written *metav1.LabelSelector
	switch object := object.(type) {
	case *appsv1.Deployment:
		written = object.Spec.Selector
	case *appsv1.StatefulSet:
		written = object.Spec.Selector
	case *appsv1.DaemonSet:
		written = object.Spec.Selector
	}
	if selector, err := metav1.LabelSelectorAsSelector(written); written != nil && (err != nil || !selector.Matches(labels.Set(templateOf(object).Labels))) {
		return &cluster.Refusal{Kind: cluster.RefusedSelector}
	}
	return nil
}

// admit returns the template of the pods that the API server would store, and whether that says more than the manifest. It changes the object.
func (a *applier) admit(id objectID, object cluster.Object) (template *cluster.PodSpec, exact bool, refusal *cluster.Refusal) {
	answer := a.answers[id]
	pod := cmp.Or(answer.Pod.DeepCopy(), podOf(object))
	exact = a.pods.Default(pod) || answer.Pod != nil
	written, stored := templateOf(object).Spec, pod.Spec
	if id.kind == cluster.KindDaemonSet && stored.RuntimeClassName != nil && a.snapshot.Known.Has(cluster.KindRuntimeClass) {
		// Its controller chooses nodes by the template as it is written, and so makes pods for nodes that the class rules out.
		stored.NodeSelector, stored.Tolerations, stored.Overhead, stored.Priority = written.NodeSelector, written.Tolerations, nil, nil
	}
	*templateOf(object) = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: stored}
	template = workloadRecord(object).Template
	withClasses := a.snapshot.WithClasses(*template)
	if id.kind != cluster.KindDaemonSet {
		template = &withClasses
	}
	switch {
	case answer.Refusal != nil:
		refusal = &cluster.Refusal{Kind: cluster.RefusedByServer, Message: answer.Refusal}
	case answer.Pod == nil || a.policed[id.Namespace]: // otherwise the server knows better, since it has exemptions
		refusal = a.pods.Refusal(pod, &withClasses)
	}
	return template, exact, refusal
}

// claimsRefused creates the claims that come with a workload's new pods, and returns the first refusal of those or of the ones that it mounts.
func (a *applier) claimsRefused(id objectID, workload *cluster.Workload) (refusal *cluster.Refusal) {
	if mounted := workload.Controller.Template.Claims; mounted != nil {
		for _, name := range mounted.List {
			key := objectID{cluster.KindClaim, cluster.Key{Namespace: id.Namespace, Name: name}}
			refusal, a.told[key] = cmp.Or(refusal, a.refused[key]), true
		}
	}
	set, isSet := a.objects[id].(*appsv1.StatefulSet)
	if !isSet {
		return refusal
	}
	first := 0
	if !a.snapshot.Known.Has(cluster.KindClaim) {
		first = len(workload.Pods)
	}
	for offset := first; offset < min(workload.Controller.Desired(), cluster.MaxPods) && refusal == nil; offset++ {
		for _, template := range set.Spec.VolumeClaimTemplates {
			template.Namespace, template.Name = id.Namespace, fmt.Sprintf("%s-%s-%d", template.Name, id.Name, workload.Controller.StatefulSet.FirstOrdinal+offset)
			if a.snapshot.Claims[convert.Key(&template)] == nil {
				refusal = cmp.Or(refusal, a.claims.Apply(&template))
			}
		}
	}
	return refusal
}

// adopt finds a Deployment's pods by their names, where a dump lacks the ReplicaSets. It takes them to be of the live template.
func (a *applier) adopt(workload *cluster.Workload) {
	set := &cluster.Controller{Kind: cluster.KindReplicaSet}
	if live := workload.Controller; live != nil {
		set.TemplateDigest, workload.Children = live.TemplateDigest, []*cluster.Controller{set}
	}
	for i := range a.snapshot.Pods {
		pod := &a.snapshot.Pods[i]
		if pod.Parent == nil && pod.Namespace == workload.Namespace && pod.Owner.Is(cluster.KindReplicaSet) &&
			pod.Owner.Name == workload.Name+"-"+pod.Labels.Get(cluster.LabelTemplateHash) {
			pod.Workload, pod.Parent, workload.Pods = workload, set, append(slices.Clip(workload.Pods), pod)
		}
	}
}
