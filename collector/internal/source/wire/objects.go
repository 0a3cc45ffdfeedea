package wire

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// objectDecoder decodes one protobuf message at a time.
type objectDecoder struct {
	kind   cluster.Kind
	pruner pruner
	pruned []byte
	// templatePruner is for ReplicaSets, most of whose templates are not read.
	templatePruner pruner
	siblings       *siblings
}

func newObjectDecoder(kind cluster.Kind) objectDecoder {
	decoder := objectDecoder{kind: kind, pruner: newPruner(kind, unread(kind))}
	switch kind {
	case cluster.KindPod:
		decoder.siblings = newSiblings()
	case cluster.KindReplicaSet:
		decoder.templatePruner = newPruner(kind, allButTemplate())
	}
	return decoder
}

func (d *objectDecoder) decode(message []byte) (cluster.Object, error) {
	if d.kind == cluster.KindPod {
		pod := &corev1.Pod{}
		return pod, errors.Join(d.merge(pod, d.pruner, message), d.siblings.complete(pod, message))
	}
	object := d.kind.New()
	err := d.merge(object, d.pruner, message)
	if set, isSet := object.(*appsv1.ReplicaSet); err == nil && isSet && convert.ReadsTemplate(set) {
		err = d.merge(set, d.templatePruner, message)
	}
	return object, err
}

// merge adds some of a message's fields to an object.
func (d *objectDecoder) merge(object cluster.Object, dropped pruner, message []byte) (err error) {
	if d.pruned, err = dropped.appendPruned(d.pruned[:0], message); err != nil {
		return err
	}
	return object.Unmarshal(d.pruned)
}
