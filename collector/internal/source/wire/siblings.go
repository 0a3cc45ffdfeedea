package wire

import (
	"bytes"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// siblings decodes once what the pods of one controller have in common, since a list brings them together.
// The parts are apart because a StatefulSet's pods, for one, differ in their labels and not in their containers.
type siblings struct {
	metadata, spec, allocation sharedPart
}

// sharedPart holds some fields of the last pod, and the bytes that they came from.
type sharedPart struct {
	pruner     pruner
	last, next []byte
	pod        corev1.Pod
}

func newSiblings() *siblings {
	return &siblings{
		metadata:   sharedPart{pruner: newPruner(cluster.KindPod, allButSharedMetadata())},
		spec:       sharedPart{pruner: newPruner(cluster.KindPod, allButSharedSpec())},
		allocation: sharedPart{pruner: newPruner(cluster.KindPod, allButAllocation())},
	}
}

// complete adds the shared fields to a pod that has its own.
func (s *siblings) complete(pod *corev1.Pod, message []byte) error {
	if err := errors.Join(s.metadata.read(message), s.spec.read(message), s.allocation.read(message)); err != nil {
		return err
	}
	metadata, own := &s.metadata.pod, pod.Spec
	pod.Labels, pod.OwnerReferences = metadata.Labels, metadata.OwnerReferences
	pod.Spec = s.spec.pod.Spec
	pod.Spec.NodeName, pod.Spec.Hostname, pod.Spec.Volumes = own.NodeName, own.Hostname, own.Volumes
	allocation := &s.allocation.pod.Status
	addAllocation(pod.Status.ContainerStatuses, allocation.ContainerStatuses)
	addAllocation(pod.Status.InitContainerStatuses, allocation.InitContainerStatuses)
	return nil
}

func addAllocation(statuses, shared []corev1.ContainerStatus) {
	for i := range min(len(statuses), len(shared)) {
		statuses[i].Resources, statuses[i].AllocatedResources = shared[i].Resources, shared[i].AllocatedResources
	}
}

func (p *sharedPart) read(message []byte) (err error) {
	if p.next, err = p.pruner.appendPruned(p.next[:0], message); err != nil || bytes.Equal(p.next, p.last) {
		return err
	}
	p.pod, p.last, p.next = corev1.Pod{}, p.next, p.last
	if err = p.pod.Unmarshal(p.last); err != nil {
		p.pod, p.last = corev1.Pod{}, nil
	}
	return err
}
