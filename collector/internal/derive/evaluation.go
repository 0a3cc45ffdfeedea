// Package derive turns a snapshot and a time into verdicts. It reads no clock
// and does no I/O. A verdict whose inputs are unknown is nil or left out.
package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Options are the settings that verdicts depend on.
type Options struct {
	TopologyKeys []string
	// Deadlines holds each kind's default progress deadline.
	Deadlines [cluster.KindCount]cluster.Seconds
}

// Evaluation answers questions about one snapshot at one moment. It memoises
// what workloads share, so one goroutine uses it at a time.
type Evaluation struct {
	snapshot *cluster.Snapshot
	nodes    *cluster.Nodes
	now      cluster.Time
	options  Options

	eligibility eligibilityMemo
	ports       portMemo
	capacity    capacityMemo
	volumes     volumeMemo
	repulsion   repulsionMemo
	skews       map[skewKey]int
}

// New prepares an evaluation.
func New(snapshot *cluster.Snapshot, now cluster.Time, options Options) *Evaluation {
	return &Evaluation{snapshot: snapshot, nodes: snapshot.Nodes, now: now, options: options, skews: map[skewKey]int{}}
}

func (e *Evaluation) knows(kind cluster.Kind) bool { return e.snapshot.Known.Has(kind) }

// schedulerBefore guesses the scheduler's version from the newest kubelet,
// which is never ahead of it. An unknown version counts as the latest.
func (e *Evaluation) schedulerBefore(minor int) bool {
	return e.nodes.NewestMinor != 0 && e.nodes.NewestMinor < minor
}

// memo keeps computed values. The zero value is ready for use.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, found := (*m)[key]
	if !found {
		value = compute()
		if *m == nil {
			*m = memo[K, V]{}
		}
		(*m)[key] = value
	}
	return value
}

// newer orders pods by creation, then by name so that the order of events cannot matter.
func newer(a, b *cluster.Member) bool {
	if a.Created != b.Created {
		return a.Created > b.Created
	}
	return a.Name > b.Name
}
