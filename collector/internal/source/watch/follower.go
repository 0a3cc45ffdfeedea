package watch

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Values of the reason label on the error counter.
const (
	ReasonForbidden   = "Forbidden"
	ReasonExpired     = "Expired"
	ReasonThrottled   = "Throttled"
	ReasonServerError = "ServerError"
	ReasonUnreachable = "Unreachable"
)

// follower lists and watches one kind.
type follower struct {
	client *client
	sink   *convert.Sink
	logger *slog.Logger
	health liveness
	// version is where the watch resumes. It is empty when a list is needed.
	version string
	// failure is the reason that was logged last, so that a lasting fault is one line.
	failure string
	pause   time.Duration
}

const shortestPause = 250 * time.Millisecond

func (f *follower) run(ctx context.Context) {
	defer f.client.dialer.CloseAll()
	for ctx.Err() == nil {
		err := f.follow(ctx)
		if err == nil || ctx.Err() != nil {
			continue
		}
		f.report(err)
		f.pause = min(max(2*f.pause, shortestPause), f.health.answerLimit(), 10*time.Second)
		pause := wait.Jitter(f.pause, 0.5)
		if seconds, asked := apierrors.SuggestsClientDelay(err); asked {
			pause = max(pause, time.Duration(min(seconds, 60))*time.Second)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// follow runs one watch, after a list if one is needed. It returns nil if the watch should just be reopened.
func (f *follower) follow(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Resuming after a long gap would vouch for old records while the backlog is still arriving.
	if f.version != "" && f.health.read().synced {
		stream, err := f.open(ctx, metav1.ListOptions{ResourceVersion: f.version})
		if err != nil {
			return err
		}
		return f.consume(ctx, stream)
	}
	f.version = ""
	stream, err := f.streamList(ctx)
	if errors.Is(err, errCannotStream) {
		stream, err = f.pagedList(ctx)
	}
	if err != nil {
		return err
	}
	f.health.confirm()
	return f.consume(ctx, stream)
}

func (f *follower) open(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	// Ending watches at spread times lets API servers share the load, and applies changes to RBAC.
	options.TimeoutSeconds = new(300 + rand.Int64N(300))
	return f.client.watch(ctx, options, f.health.answerLimit())
}

// relist replaces a kind's records in place, so that a list needs no second copy of them.
type relist struct {
	follower *follower
	unseen   map[cluster.Key]struct{}
}

func (f *follower) startRelist() relist {
	records := f.sink.Store.Records(f.client.kind)
	unseen := make(map[cluster.Key]struct{}, len(records))
	for _, record := range records {
		unseen[record.Identity()] = struct{}{}
	}
	return relist{f, unseen}
}

func (r relist) see(object convert.Object) {
	delete(r.unseen, cluster.Key{Namespace: object.GetNamespace(), Name: object.GetName()})
}

func (r relist) finish(version string) {
	for key := range r.unseen {
		r.follower.sink.Store.Delete(r.follower.client.kind, key)
	}
	r.follower.version = version
}

func (f *follower) pagedList(ctx context.Context) (apiwatch.Interface, error) {
	list := f.startRelist()
	version, err := f.client.list(ctx, slowestPage, func(object convert.Object) {
		list.see(object)
		f.sink.Put(f.client.kind, object)
	})
	if err != nil {
		return nil, err
	}
	list.finish(version)
	return f.open(ctx, metav1.ListOptions{ResourceVersion: version})
}

var errCannotStream = errors.New("the server does not stream lists")

// streamList gets the current objects as the first events of a watch, which costs the server far less than pages.
func (f *follower) streamList(ctx context.Context) (apiwatch.Interface, error) {
	if !features.FeatureGates().Enabled(features.WatchListClient) {
		return nil, errCannotStream
	}
	stream, err := f.open(ctx, metav1.ListOptions{SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan})
	if err == nil {
		if err = f.readInitialEvents(ctx, stream); err == nil {
			return stream, nil
		}
		stream.Stop()
	}
	// Old servers, and those on an old etcd, each refuse in their own way.
	if errorReason(err) == ReasonServerError {
		return nil, errCannotStream
	}
	return nil, err
}

func (f *follower) readInitialEvents(ctx context.Context, stream apiwatch.Interface) error {
	list := f.startRelist()
	silence := time.NewTimer(slowestPage)
	defer silence.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-silence.C:
			return errCannotStream
		case event, open := <-stream.ResultChan():
			if !open {
				return errCannotStream
			}
			object, err := f.apply(event)
			switch {
			case err != nil:
				return err
			case event.Type != apiwatch.Bookmark:
				list.see(object)
			case object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true":
				list.finish(object.GetResourceVersion())
				return nil
			default: // a proxy has dropped the option
				return errCannotStream
			}
			silence.Reset(slowestPage)
		}
	}
}

// consume applies events until the watch ends, fails or has been quiet for too long.
func (f *follower) consume(ctx context.Context, stream apiwatch.Interface) error {
	defer stream.Stop()
	// The server accepts an expired watch and then sends the error, so an open watch proves nothing at first.
	timer := time.NewTimer(min(time.Second, f.health.answerLimit()))
	defer timer.Stop()
	for proven := false; ; proven = true {
		select {
		case <-ctx.Done():
			return nil
		case <-timer.C:
			if proven {
				return nil
			}
		case event, open := <-stream.ResultChan():
			if !open && proven {
				return nil
			}
			if !open {
				return errNoAnswer
			}
			object, err := f.apply(event)
			if err != nil {
				return err
			}
			f.version = object.GetResourceVersion()
		}
		f.health.confirm()
		timer.Reset(f.health.silenceLimit())
		if !proven {
			f.recovered()
		}
	}
}

func (f *follower) apply(event apiwatch.Event) (convert.Object, error) {
	object, typed := event.Object.(convert.Object)
	if event.Type == apiwatch.Error || !typed {
		return nil, apierrors.FromObject(event.Object)
	}
	switch event.Type {
	case apiwatch.Added, apiwatch.Modified:
		f.sink.Put(f.client.kind, object)
	case apiwatch.Deleted:
		f.sink.Store.Delete(f.client.kind, convert.Key(object))
	}
	return object, nil
}
