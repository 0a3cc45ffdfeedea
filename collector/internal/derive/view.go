// Package derive turns a snapshot into verdicts that keep their evidence. It reads no clock
// and does no I/O. A verdict whose inputs are unknown is nil or left out.
package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Options are the settings that verdicts depend on.
type Options struct {
	TopologyKeys, TeamKeys []string
	// Deadlines holds each kind's default progress deadline.
	Deadlines [cluster.KindCount]cluster.Seconds
	// NodesFixed says that the cluster cannot add nodes.
	NodesFixed bool
	// NodesAdd and NodesAny let a release count on like nodes, or on nodes of any kind.
	NodesAdd, NodesAny bool
	// FromDump says that the snapshot was read from files.
	FromDump bool
}

// View is one snapshot at one moment. It keeps what workloads share, so one goroutine uses it at a time.
type View struct {
	*cluster.Snapshot
	Placement *placement.State
	Now       cluster.Time
	Options   Options

	claims      map[cluster.Key][]numberedClaim
	claimOwners map[cluster.Key][]*cluster.Controller
	budgets     map[string]*budgetIndex
	outages     outages
	groups      map[*cluster.Workload]*Group
	answered    map[*cluster.Service]bool
	tracks      map[*cluster.Workload]map[*cluster.Ports]track
}

// NewView prepares a view.
func NewView(snapshot *cluster.Snapshot, now cluster.Time, options Options) *View {
	return &View{
		Snapshot: snapshot, Placement: placement.New(snapshot), Now: now, Options: options,
		budgets: map[string]*budgetIndex{}, groups: map[*cluster.Workload]*Group{}, answered: map[*cluster.Service]bool{},
		tracks:  map[*cluster.Workload]map[*cluster.Ports]track{},
		outages: outages{backends: map[cluster.Key]*cluster.Workload{}, statuses: map[*cluster.Workload]*Status{}},
	}
}

func (v *View) knows(kind cluster.Kind) bool { return v.Known.Has(kind) }
