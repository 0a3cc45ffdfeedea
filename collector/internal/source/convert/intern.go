package convert

import (
	"encoding/binary"
	"hash/maphash"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// pool hands out one shared value for equal content, and forgets it when no record uses it.
type pool[T any] struct {
	mutex  sync.Mutex
	values cluster.Table[digest, weak.Pointer[T]]
}

func (p *pool[T]) get(content *identity, build func() *T) *T {
	key := content.finish()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if value := p.values.Get(key).Value(); value != nil {
		return value
	}
	value := build()
	p.values.Set(key, weak.Make(value))
	runtime.AddCleanup(value, p.forget, key)
	return value
}

func (p *pool[T]) forget(key digest) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.values.Get(key).Value() == nil {
		p.values.Delete(key)
	}
}

// digest has 128 bits, so that equal digests mean equal content. Its seeds are
// random, so it reveals nothing of a template's environment.
type digest [2]uint64

var digestSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// identity collects the content by which a value is recognised.
type identity struct{ bytes []byte }

var spareIdentities = sync.Pool{New: func() any { return &identity{} }}

func newIdentity() *identity { return spareIdentities.Get().(*identity) }

func (i *identity) text(parts ...string) *identity {
	for _, part := range parts {
		i.bytes = append(binary.AppendUvarint(i.bytes, uint64(len(part))), part...)
	}
	return i
}

func (i *identity) numbers(numbers ...int64) *identity {
	for _, number := range numbers {
		i.bytes = binary.AppendVarint(i.bytes, number)
	}
	return i
}

// apiType has a protobuf form that is stable, since maps are written in order.
type apiType interface {
	Size() int
	MarshalToSizedBuffer([]byte) (int, error)
}

func (i *identity) message(content apiType) *identity {
	size := content.Size()
	start := len(i.numbers(int64(size)).bytes)
	i.bytes = slices.Grow(i.bytes, size)[:start+size]
	_, _ = content.MarshalToSizedBuffer(i.bytes[start:]) // cannot fail with room for Size
	return i
}

// finish returns the digest. The identity must not be used again.
func (i *identity) finish() digest {
	sum := digest{maphash.Bytes(digestSeeds[0], i.bytes), maphash.Bytes(digestSeeds[1], i.bytes)}
	clear(i.bytes)
	i.bytes = i.bytes[:0]
	spareIdentities.Put(i)
	return sum
}

func appendLabels(list cluster.Labels, labels map[string]string) cluster.Labels {
	for key, value := range labels {
		list = append(list, cluster.Label{Key: key, Value: value})
	}
	slices.SortFunc(list, func(a, b cluster.Label) int { return strings.Compare(a.Key, b.Key) })
	return list
}

func labelList(labels map[string]string) cluster.Labels {
	list := appendLabels(make(cluster.Labels, 0, len(labels)), labels)
	for i := range list {
		list[i] = cluster.Label{Key: shared(list[i].Key), Value: shared(list[i].Value)}
	}
	return list
}

var labelSets pool[cluster.Labels]

func sharedLabels(labels map[string]string) *cluster.Labels {
	var onStack [16]cluster.Label
	content := newIdentity()
	for _, label := range appendLabels(onStack[:0], labels) {
		content.text(label.Key, label.Value)
	}
	return labelSets.get(content, func() *cluster.Labels { return new(labelList(labels)) })
}
