package convert

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// templateDigest ignores the hash label, as the Deployment controller does when it compares templates. It also returns the terms that the annotations add to it.
func templateDigest(template *corev1.PodTemplateSpec) (sum uint64, annotations []uint64) {
	delete(template.Labels, cluster.LabelTemplateHash)
	own := take(&template.Annotations)
	sum, template.Annotations = newIdentity().message(template).finish()[0], own
	for key, value := range own {
		digest := newIdentity().text(key, value).finish()[0]
		sum, annotations = sum+digest, append(annotations, digest)
	}
	return sum, annotations
}

func fixed(path string, content *identity) cluster.FixedField {
	return cluster.FixedField{Path: path, Digest: content.finish()[0]}
}

// noteApplied comes before anything is added to the template.
func noteApplied(template *corev1.PodTemplateSpec, selector *metav1.LabelSelector, others ...cluster.FixedField) (digest uint64, applied *cluster.Applied) {
	digest, annotations := templateDigest(template)
	if slices.Sort(annotations); selector != nil {
		others = append(others, fixed("spec.selector", newIdentity().message(selector)))
	}
	return digest, &cluster.Applied{Annotations: annotations, Fixed: others}
}

func fixedOfStatefulSet(spec *appsv1.StatefulSetSpec) []cluster.FixedField {
	claims := newIdentity()
	for _, claim := range spec.VolumeClaimTemplates {
		claim.Spec.VolumeMode = cmp.Or(claim.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
		// Amounts count, and not how they are spelled.
		addAmounts(claims, take(&claim.Spec.Resources).Requests)
		claims.message(&claim.Spec).message(&metav1.ObjectMeta{Name: claim.Name, Labels: claim.Labels, Annotations: claim.Annotations})
	}
	return []cluster.FixedField{
		fixed("spec.volumeClaimTemplates", claims), fixed("spec.serviceName", newIdentity().text(spec.ServiceName)),
		fixed("spec.podManagementPolicy", newIdentity().text(string(cmp.Or(spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)))),
	}
}

// appliedOfJob leaves out the template's labels, to which the API server adds. It returns nil for a Job that no manifest would name, or that may still change.
func appliedOfJob(object *batchv1.Job, record *cluster.Controller) *cluster.Applied {
	if record.Owner != nil || ptr.Deref(object.Spec.Suspend, false) {
		return nil
	}
	mode := ptr.Deref(object.Spec.CompletionMode, batchv1.NonIndexedCompletion)
	applied := &cluster.Applied{Fixed: []cluster.FixedField{
		fixed("spec.template", newIdentity().message(&object.Spec.Template.Spec)), fixed("spec.completionMode", newIdentity().text(string(mode))),
	}}
	if mode != batchv1.IndexedCompletion {
		applied.Fixed = append(applied.Fixed, fixed("spec.completions", newIdentity().numbers(int64(ptr.Deref(object.Spec.Completions, 1)))))
	}
	return applied
}
