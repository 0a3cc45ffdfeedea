// Package simulate plays changes out on a view of the cluster, and undoes them.
package simulate

import "github.com/workloadexporter/workload_exporter/collector/internal/derive"

// World is a view that can change. One goroutine uses it at a time.
type World struct{ *derive.View }

// NewWorld starts from the cluster as it stands.
func NewWorld(view *derive.View) *World { return &World{view} }

// Reset undoes every change, such as those of a simulation that panicked.
func (w *World) Reset() { w.Placement.Rollback(0) }
