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
	// Ready turns true, for good, once each required kind has been listed or given up on, and one of them listed.
	Ready       bool
	LastContact [cluster.KindCount]time.Time
	// CustomSynced says the same as Synced of each watched custom resource, by its name and group.
	CustomSynced map[string]bool
	// NotInstalled names those whose API group the cluster has never had, so that there is nothing to see.
	NotInstalled []string
}

// New prepares watches. A resource is stale when the server has not been heard on it for staleAfter.
func New(config *rest.Config, resources Resources, sink *convert.Sink, staleAfter time.Duration) (*Watcher, error) {
	// A watcher usually runs beside the API server, where compression costs both sides more than it saves.
	config = rest.CopyConfig(config)
	config.DisableCompression = true
	sources, err := resources.sources(config, sink)
	if err != nil {
		return nil, err
	}
	watcher := &Watcher{}
	for _, source := range sources {
		name := source.kind.Resource()
		if source.kind == cluster.KindCustom {
			name = source.permission()
		}
		logger := sink.Logger.With("resource", name)
		if source.secondary {
			logger = logger.With("selector", source.selector)
		}
		watcher.followers = append(watcher.followers, &follower{
			source: source, logger: logger, countError: sink.CountError, health: liveness{staleAfter: staleAfter},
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

// Health reports which resources can be trusted now. It also leaves in the store
// the records of just those custom resources, so it is called before each snapshot.
func (w *Watcher) Health() Health {
	health := Health{CustomSynced: map[string]bool{}}
	allSettled, anyRequired, anyListed := true, false, false
	for _, follower := range w.followers {
		state := follower.health.read()
		// The Warnings speak for all Events. The others only add an autoscaler's answer, and no verdict rests on that.
		if follower.secondary {
			continue
		}
		if state.synced {
			health.Synced |= cluster.Kinds(follower.kind)
		}
		health.LastContact[follower.kind] = state.lastContact
		if custom, isCustom := follower.table.(*customTable); isCustom {
			custom.publish(state.synced)
			health.CustomSynced[custom.resource.String()] = state.synced
			if state.notInstalled {
				health.NotInstalled = append(health.NotInstalled, custom.resource.String())
			}
		}
		if !follower.kind.Optional() {
			allSettled, anyRequired, anyListed = allSettled && state.settled, true, anyListed || !state.lastContact.IsZero()
		}
	}
	health.Ready = allSettled && (anyListed || !anyRequired)
	return health
}
