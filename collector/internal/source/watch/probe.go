package watch

import (
	"context"
	"errors"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// A server accepts a watch from the future and stays silent, and so does a proxy that withholds
// the body. Both look like a quiet cluster, so a watch is resumed only after two small requests tell them apart.

var (
	errRestored = errors.New("the server's resource version has gone back")
	errWithheld = errors.New("watches are accepted but deliver nothing; a proxy may be buffering them")
)

// sample is the answer to a list of one object.
type sample struct {
	version string
	// object is the zero key if the list was empty.
	object cluster.Key
	// noObjects says that the whole cluster has none.
	noObjects bool
}

func (f *follower) takeSample(ctx context.Context) (sample, error) {
	namespace := metav1.NamespaceAll
	if f.kind.FieldSelector() != "" {
		// To find the first object that matches, the server might read them all.
		namespace = metav1.NamespaceDefault
	}
	var taken sample
	position, err := f.page(ctx, f.request(namespace, &metav1.ListOptions{Limit: 1}).MaxRetries(0), f.health.answerLimit(), func(object cluster.Object) {
		taken.object = cluster.Key{Namespace: object.GetNamespace(), Name: object.GetName()}
	})
	taken.version = position.ResourceVersion
	taken.noObjects = taken.object.Name == "" && position.Continue == "" && namespace == metav1.NamespaceAll
	return taken, err
}

// checkPosition fails unless silence on a watch from f.version would mean that nothing has changed.
func (f *follower) checkPosition(ctx context.Context) error {
	previous := f.sampledVersion
	f.sampledVersion = ""
	now, err := f.takeSample(ctx)
	switch {
	case err != nil:
		// The server has been away. If it was restored meanwhile, its version may pass ours before we can see that.
		if reason := errorReason(err); reason == ReasonServerError || reason == ReasonUnreachable && !errors.Is(err, errSilence) {
			f.version = ""
		}
		return err
	case older(now.version, f.version):
		return errRestored
	case now.noObjects:
		f.startRelist().finish(now.version)
	case now.version != f.version:
		if err := f.checkDelivery(ctx, now.object); err != nil {
			return err
		}
		// Events get no bookmarks, so a quiet watch of them would expire, and be listed again, every few minutes.
		// The last watch began after the previous sample and ran its course, so it has delivered all up to that.
		if f.kind == cluster.KindEvent && older(f.version, previous) {
			f.version = previous
		}
	}
	f.sampledVersion = now.version
	return nil
}

// checkDelivery watches one object that exists, which every server answers at once with that object.
// It asks for no bookmarks: with them the server takes it for a streamed list, which it refuses on an old etcd.
func (f *follower) checkDelivery(ctx context.Context, object cluster.Key) error {
	if object.Name == "" {
		return nil
	}
	options := metav1.ListOptions{ResourceVersion: "0", FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, object.Name).String()}
	stream, err := f.watch(ctx, object.Namespace, options, f.health.answerLimit())
	if err != nil {
		return err
	}
	defer stream.close()
	if _, _, err = stream.event(f.health.answerLimit()); errors.Is(err, errSilence) || errors.Is(err, io.EOF) {
		f.withheld = true
		return errWithheld
	}
	f.withheld = f.withheld && err != nil
	return err
}

// awaitDelivery keeps a kind unsynced while its watches are withheld. Lists alone would make it flap, at great cost.
func (f *follower) awaitDelivery(ctx context.Context) error {
	if !f.withheld {
		return nil
	}
	now, err := f.takeSample(ctx)
	if err != nil {
		return err
	}
	return f.checkDelivery(ctx, now.object)
}

// older is false for versions that are not numbers, which some aggregated servers use.
func older(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err == nil && order < 0
}
