package controlplane

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type attachment struct{ volume, node string }

// attachDisks stands in for a CSI driver, which attaches whatever the attach-detach controller asks for. It returns what is attached.
func (k *kubelet) attachDisks(ctx context.Context) map[attachment]bool {
	attached := map[attachment]bool{}
	for _, item := range k.attachments.List() {
		request := item.(*storagev1.VolumeAttachment)
		if !request.Status.Attached {
			request = request.DeepCopy()
			request.Status.Attached = true
			_, _ = k.Client.StorageV1().VolumeAttachments().UpdateStatus(ctx, request, metav1.UpdateOptions{})
		} else if volume := request.Spec.Source.PersistentVolumeName; volume != nil {
			attached[attachment{*volume, request.Spec.NodeName}] = true
		}
	}
	return attached
}

func (k *kubelet) hasDisks(pod *corev1.Pod, attached map[attachment]bool) bool {
	for _, mount := range pod.Spec.Volumes {
		if mount.PersistentVolumeClaim == nil {
			continue
		}
		claim := lookUp[corev1.PersistentVolumeClaim](k.claims, pod.Namespace+"/"+mount.PersistentVolumeClaim.ClaimName)
		if claim == nil {
			return false
		}
		volume := lookUp[corev1.PersistentVolume](k.volumes, claim.Spec.VolumeName)
		if volume == nil || (volume.Spec.CSI != nil || volume.Spec.AWSElasticBlockStore != nil) && !attached[attachment{volume.Name, pod.Spec.NodeName}] {
			return false
		}
	}
	return true
}
