package convert

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Values of the reason label on the error counter that conversion can cause.
const (
	ReasonInvalidAnnotation = "InvalidAnnotation"
	ReasonOddObject         = "OddObject"
)

// Sink converts objects into a store and reports what is wrong with them.
type Sink struct {
	Store      *cluster.Store
	Logger     *slog.Logger
	CountError func(kind cluster.Kind, reason string)
}

// Put stores an object's record, or removes it if the object no longer needs one. It may change the object.
func (s *Sink) Put(kind cluster.Kind, object Object) {
	defer func() {
		if problem := recover(); problem != nil {
			s.Logger.Error("Skipping an object that cannot be read", "kind", kind, "object", Key(object), "err", fmt.Sprint(problem))
			s.CountError(kind, ReasonOddObject)
		}
	}()
	record := Record(object)
	if record == nil {
		s.Store.Delete(kind, Key(object))
		return
	}
	previous := s.Store.Put(kind, record)
	for _, invalid := range invalidAnnotations(record) {
		if !slices.Contains(invalidAnnotations(previous), invalid) {
			s.Logger.Warn("Ignoring an annotation and using the default", "kind", kind, "object", record.Identity(),
				"annotation", invalid.Name, "value", invalid.Value, "want", invalid.Want)
			s.CountError(kind, ReasonInvalidAnnotation)
		}
	}
}

func invalidAnnotations(record cluster.Record) []cluster.InvalidAnnotation {
	if workload, found := record.(*cluster.Workload); found && workload.Settings != nil {
		return workload.Settings.Invalid
	}
	return nil
}
