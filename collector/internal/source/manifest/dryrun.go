package manifest

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/admission"
)

// podOf returns a pod as a workload's controller would ask for it, but without the claims of a StatefulSet's ordinal.
func podOf(object cluster.Object) *corev1.Pod {
	template := templateOf(object).DeepCopy()
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), GenerateName: object.GetName() + "-", Labels: template.Labels, Annotations: template.Annotations},
		Spec:       template.Spec,
	}
}

// DryRun asks the server about one pod of each workload. It returns a phrase for each that it could not show to the webhooks.
func (r *Release) DryRun(ctx context.Context, server admission.Server) (unasked []string, err error) {
	ids := r.sorted(cluster.WorkloadKinds)
	answers := make([]admission.Answer, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	const atOnce = 4
	group.SetLimit(atOnce)
	for i, id := range ids {
		group.Go(func() (err error) {
			answers[i], err = r.ask(ctx, server, r.objects[id])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, id := range ids {
		if r.answers[id] = answers[i]; answers[i] == (admission.Answer{}) {
			unasked = append(unasked, "the dry run of "+id.String())
		}
	}
	return unasked, nil
}

func (r *Release) ask(ctx context.Context, server admission.Server, object cluster.Object) (admission.Answer, error) {
	pod := podOf(object)
	var ofOrdinal []string
	if set, isSet := object.(*appsv1.StatefulSet); isSet {
		for _, claim := range set.Spec.VolumeClaimTemplates {
			source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + set.Name + "-0"}}
			pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == claim.Name })
			pod.Spec.Volumes, ofOrdinal = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source}), append(ofOrdinal, claim.Name)
		}
	}
	answer, err := server.Ask(ctx, pod)
	// Nearly every chart brings its service account. Under the default one, the webhooks still see the pod.
	if said := answer.Refusal; said.Blames(cluster.CulpritServiceAccount) && r.brings("ServiceAccount", pod.Namespace, said.CulpritName) {
		pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
		if answer, err = server.Ask(ctx, pod); answer.Refusal.Blames(cluster.CulpritServiceAccount) {
			answer.Refusal = nil
		}
	}
	if answer.Pod != nil {
		answer.Pod.Spec.Volumes = slices.DeleteFunc(answer.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return slices.Contains(ofOrdinal, volume.Name) })
	}
	if r.mayMend(pod, answer.Refusal) {
		answer.Refusal = nil
	}
	return answer, err
}

// mayMend reports whether a refusal is one that the gate works out itself, from the cluster as the release leaves it.
func (r *Release) mayMend(pod *corev1.Pod, said *cluster.Message) bool {
	if said == nil {
		return false
	}
	about := func(word string) bool { return strings.Contains(said.Phrase, word) }
	return said.Says(cluster.CauseQuota) ||
		about("PriorityClass") && r.brings("PriorityClass", "", pod.Spec.PriorityClassName) ||
		about("RuntimeClass") && pod.Spec.RuntimeClassName != nil && r.brings("RuntimeClass", "", *pod.Spec.RuntimeClassName) ||
		(about("LimitRange") || about("PodSecurity") || said.Blames(cluster.CulpritQuota)) && r.policed[pod.Namespace]
}

func (r *Release) brings(kind, namespace, name string) bool {
	return r.named[namedObject{kind, cluster.Key{Namespace: namespace, Name: name}}]
}
