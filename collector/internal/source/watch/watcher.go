// Package watch keeps a store equal to a live cluster, and knows when it is not.
//
// It has its own list-and-watch loop because client-go's Reflector hides what
// the exporter must report: whether a quiet watch is alive, and why one failed.
package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Watcher follows several kinds.
type Watcher struct{ followers []*follower }

// Health is the state of the watches at one moment.
type Health struct {
	// Synced holds the kinds that are listed and whose watch is known to be alive.
	Synced cluster.KindSet
	// Ready turns true, for good, once each kind has been listed or given up on, and one of them listed.
	Ready       bool
	LastContact [cluster.KindCount]time.Time
}

// New prepares watches. A kind is stale when the server has not been heard on it for staleAfter.
func New(config *rest.Config, kinds cluster.KindSet, sink *convert.Sink, staleAfter time.Duration) (*Watcher, error) {
	// A watcher usually runs beside the API server, where compression costs both sides more than it saves.
	config = rest.CopyConfig(config)
	config.DisableCompression = true
	clients, err := newClients(config, kinds)
	if err != nil {
		return nil, err
	}
	watcher := &Watcher{}
	for _, client := range clients {
		watcher.followers = append(watcher.followers, &follower{
			client: client, sink: sink, logger: sink.Logger.With("resource", client.kind.Resource()),
			health: liveness{staleAfter: staleAfter},
		})
	}
	return watcher, nil
}

// Run follows the cluster until ctx ends. It retries every failure.
func (w *Watcher) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, follower := range w.followers {
		group.Go(func() { follower.run(ctx) })
	}
	group.Wait()
}

// Health reports which kinds can be trusted now.
func (w *Watcher) Health() Health {
	var health Health
	allSettled, anyListed := true, false
	for _, follower := range w.followers {
		state := follower.health.read()
		if state.synced {
			health.Synced |= cluster.Kinds(follower.client.kind)
		}
		health.LastContact[follower.client.kind] = state.lastContact
		allSettled, anyListed = allSettled && state.settled, anyListed || !state.lastContact.IsZero()
	}
	health.Ready = allSettled && (anyListed || len(w.followers) == 0)
	return health
}
