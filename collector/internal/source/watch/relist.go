package watch

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// relist replaces a kind's records in place, so that a list needs no second copy of them.
type relist struct {
	follower *follower
	// before holds the keys that were stored at the start. It is sorted, since a map would take three times the memory.
	before []cluster.Key
	seen   []bool
}

func (f *follower) startRelist() relist {
	keys := f.table.keys()
	slices.SortFunc(keys, cluster.Key.Compare)
	return relist{f, keys, make([]bool, len(keys))}
}

func (r relist) see(object cluster.Object) {
	if at, found := slices.BinarySearchFunc(r.before, r.follower.table.key(object), cluster.Key.Compare); found {
		r.seen[at] = true
	}
}

func (r relist) finish(version string) {
	for at, key := range r.before {
		if !r.seen[at] {
			r.follower.table.removeKey(key)
		}
	}
	r.follower.version = version
}

func (f *follower) pagedList(ctx context.Context) (*answer, error) {
	list := f.startRelist()
	version, err := f.list(ctx, metav1.NamespaceAll, func(object cluster.Object) {
		list.see(object)
		f.table.put(object)
	})
	if err != nil {
		return nil, err
	}
	list.finish(version)
	return f.open(ctx, metav1.ListOptions{ResourceVersion: version})
}

var errCannotStream = errors.New("the server does not stream lists")

// streamList gets the current objects as the first events of a watch, which costs the server far less than pages.
func (f *follower) streamList(ctx context.Context) (*answer, error) {
	if !features.FeatureGates().Enabled(features.WatchListClient) {
		return nil, errCannotStream
	}
	stream, err := f.open(ctx, metav1.ListOptions{SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan})
	if err == nil {
		if err = f.readInitialEvents(stream); err == nil {
			return stream, nil
		}
		stream.close()
	}
	// Old servers, and those on an old etcd, each refuse in their own way.
	if errorReason(err) == ReasonServerError {
		return nil, errCannotStream
	}
	return nil, err
}

func (f *follower) readInitialEvents(stream *answer) error {
	list := f.startRelist()
	for {
		eventType, object, err := stream.event(f.slowestList)
		switch {
		case err != nil && errorReason(err) == ReasonUnreachable: // a proxy that cuts long answers short may still pass pages
			return errCannotStream
		case err != nil:
			return err
		case eventType != apiwatch.Bookmark:
			list.see(object)
			f.apply(eventType, object)
		case object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true":
			list.finish(object.GetResourceVersion())
			return nil
		default: // a proxy has dropped the option
			return errCannotStream
		}
	}
}
