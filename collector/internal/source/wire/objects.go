package wire

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// objectDecoder decodes one protobuf message at a time.
type objectDecoder struct {
	kind     cluster.Kind
	pruner   pruner
	pruned   []byte
	siblings *siblings
}

func newObjectDecoder(kind cluster.Kind) objectDecoder {
	decoder := objectDecoder{kind: kind, pruner: newPruner(kind, unread(kind))}
	if kind == cluster.KindPod {
		decoder.siblings = newSiblings()
	}
	return decoder
}

func (d *objectDecoder) decode(message []byte) (cluster.Object, error) {
	if d.kind == cluster.KindPod {
		pod := &corev1.Pod{}
		return pod, errors.Join(d.merge(pod, message), d.siblings.complete(pod, message))
	}
	object := d.kind.New()
	return object, d.merge(object, message)
}

// merge adds some of a message's fields to an object.
func (d *objectDecoder) merge(object cluster.Object, message []byte) (err error) {
	if d.pruned, err = d.pruner.appendPruned(d.pruned[:0], message); err != nil {
		return err
	}
	return object.Unmarshal(d.pruned)
}
