package watch

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwatch "k8s.io/apimachinery/pkg/watch"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// follower lists and watches one resource.
type follower struct {
	source
	logger     *slog.Logger
	countError func(kind cluster.Kind, reason string)
	health     liveness
	// version is where the watch resumes. It is empty when a list is needed.
	version string
	// sampledVersion is the server's version just before the last watch began, unless that watch failed.
	sampledVersion string
	// withheld is set from when a watch has kept back what it owed until one delivers again.
	withheld bool
	streak   streak
}

func (f *follower) run(ctx context.Context) {
	defer f.dialer.CloseAll()
	for ctx.Err() == nil {
		err := f.follow(ctx)
		if err == nil || ctx.Err() != nil {
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(f.failed(err)):
		}
	}
}

// follow runs one watch, after a list if one is needed. It returns nil if the watch should just be reopened.
func (f *follower) follow(ctx context.Context) error {
	// Resuming after a long gap would vouch for old records while the backlog is still arriving.
	if f.version != "" && f.health.read().synced {
		if err := f.checkPosition(ctx); err != nil {
			return err
		}
		stream, err := f.open(ctx, metav1.ListOptions{ResourceVersion: f.version})
		if err != nil {
			return err
		}
		return f.consume(stream)
	}
	f.version, f.sampledVersion = "", ""
	if err := f.discover(ctx); err != nil {
		return err
	}
	if err := f.awaitDelivery(ctx); err != nil {
		return err
	}
	stream, err := f.streamList(ctx)
	if errors.Is(err, errCannotStream) {
		stream, err = f.pagedList(ctx)
	}
	if err != nil {
		return err
	}
	f.health.confirm()
	return f.consume(stream)
}

func (f *follower) open(ctx context.Context, options metav1.ListOptions) (*answer, error) {
	// Ending watches at spread times lets API servers share the load, and applies changes to RBAC.
	options.TimeoutSeconds = new(300 + rand.Int64N(300))
	options.AllowWatchBookmarks = true
	return f.watch(ctx, metav1.NamespaceAll, options, f.health.answerLimit())
}

// consume applies events until the watch ends, fails or has been quiet for too long.
func (f *follower) consume(stream *answer) error {
	defer stream.close()
	// The server accepts an expired watch and then sends the error, so an open watch proves nothing at first.
	trial := time.AfterFunc(min(time.Second, f.health.answerLimit()), func() {
		f.health.confirm()
		f.recovered()
	})
	defer trial.Stop()
	for {
		eventType, object, err := stream.event(f.health.silenceLimit())
		if errors.Is(err, errSilence) || errors.Is(err, io.EOF) {
			if trial.Stop() {
				return errors.New("the server closed the watch at once")
			}
			return nil
		}
		if err != nil {
			return err
		}
		f.version = object.GetResourceVersion()
		f.apply(eventType, object)
		f.health.confirm()
	}
}

func (f *follower) apply(eventType apiwatch.EventType, object cluster.Object) {
	switch eventType {
	case apiwatch.Added, apiwatch.Modified:
		f.table.put(object)
	case apiwatch.Deleted:
		f.table.remove(object)
	}
}
