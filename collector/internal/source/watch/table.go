package watch

import (
	"maps"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Resources says what to read.
type Resources struct {
	Kinds  cluster.KindSet
	Custom []convert.CustomResource
}

// source is one resource, and the place for its records.
type source struct {
	*client
	table table
	// secondary is set if an earlier source has the same resource, and speaks for both when that fails.
	secondary bool
}

func (r Resources) sources(config *rest.Config, sink *convert.Sink) ([]source, error) {
	var sources []source
	for kind := range (r.Kinds & cluster.AllKinds).All() {
		client, err := newClient(config, kind, kind.GroupVersion().WithResource(kind.Resource()))
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{client: client, table: builtInTable{kind: kind, sink: sink}})
	}
	// A field selector cannot ask for one of several reasons, so each takes a watch.
	for _, topic := range slices.Sorted(maps.Keys(cluster.NormalEvents)) {
		if kind := cluster.KindEvent; r.Kinds.Has(kind) {
			client, err := newClient(config, kind, kind.GroupVersion().WithResource(kind.Resource()))
			if err != nil {
				return nil, err
			}
			client.selector = "type=Normal,reason=" + cluster.NormalEvents[topic]
			sources = append(sources, source{client, builtInTable{kind, sink, cluster.NormalEvents[topic]}, true})
		}
	}
	for _, resource := range r.Custom {
		client, err := newClient(config, cluster.KindCustom, resource.WithVersion(""))
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{client: client, table: newCustomTable(resource, sink)})
	}
	return sources, nil
}

// table holds the records of one resource.
type table interface {
	put(cluster.Object)
	remove(cluster.Object)
	key(cluster.Object) cluster.Key
	keys() []cluster.Key
	removeKey(cluster.Key)
}

type builtInTable struct {
	kind cluster.Kind
	sink *convert.Sink
	// reason is set for the Normal Events that have it, which share the store's table with the Warnings.
	reason string
}

func (t builtInTable) put(object cluster.Object)             { t.sink.Put(t.kind, object) }
func (t builtInTable) remove(object cluster.Object)          { t.sink.Delete(t.kind, object) }
func (t builtInTable) key(object cluster.Object) cluster.Key { return t.sink.Key(object) }
func (t builtInTable) removeKey(key cluster.Key)             { t.sink.Store.Delete(t.kind, key) }

func (t builtInTable) keys() []cluster.Key {
	records := t.sink.Store.Records(t.kind)
	keys := make([]cluster.Key, 0, len(records))
	for _, record := range records {
		if key := record.Identity(); t.kind != cluster.KindEvent || cluster.NormalEvents[cluster.TopicOf(key)] == t.reason {
			keys = append(keys, key)
		}
	}
	return keys
}
