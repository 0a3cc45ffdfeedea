package convert

import (
	"fmt"
	"log/slog"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Values of the reason label on the error counter that conversion can cause.
const (
	ReasonInvalidAnnotation = "InvalidAnnotation"
	ReasonOddObject         = "OddObject"
	ReasonOverLimit         = "OverLimit"
)

// Sink converts objects into a store and reports what is wrong with them.
type Sink struct {
	Store      *cluster.Store
	Logger     *slog.Logger
	CountError func(kind cluster.Kind, reason string)
}

// Put stores an object's record, or removes it if the object no longer needs one. It may change the object.
func (s *Sink) Put(kind cluster.Kind, object cluster.Object) {
	defer func() {
		if problem := recover(); problem != nil {
			s.Logger.Error("Skipping an object that cannot be read", "kind", kind, "object", Key(object), "err", fmt.Sprint(problem))
			s.CountError(kind, ReasonOddObject)
		}
	}()
	record := Record(object)
	if record == nil {
		s.Delete(kind, object)
		return
	}
	s.put(kind, record)
}

// Key returns the key under which an object's record is stored. An Event's names the object that it is about.
func (s *Sink) Key(object cluster.Object) cluster.Key {
	if object, isEvent := object.(*corev1.Event); isEvent {
		key, _, _ := readEvent(object)
		return key
	}
	return cluster.Key{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Delete removes an object's record.
func (s *Sink) Delete(kind cluster.Kind, object cluster.Object) {
	key := s.Key(object)
	// An older Event's end must not take away the newer one that has replaced it.
	if kept, isEvent := s.Store.Get(kind, key).(*cluster.Event); !isEvent || kept.UID == uid(object.GetUID()) {
		s.Store.Delete(kind, key)
	}
}

func (s *Sink) put(kind cluster.Kind, record cluster.Record) {
	previous := s.Store.Put(kind, record)
	for _, invalid := range invalidAnnotations(record) {
		if !slices.Contains(invalidAnnotations(previous), invalid) {
			s.Logger.Warn("Ignoring an annotation and using the default", "kind", kind, "object", record.Identity(),
				"annotation", invalid.Name, "value", invalid.Value, "want", invalid.Want)
			s.CountError(kind, ReasonInvalidAnnotation)
		}
	}
	if limit := exceededLimit(record); limit != "" && exceededLimit(previous) == "" {
		s.Logger.Warn("Cutting short an object that is over a limit", "kind", kind, "object", record.Identity(), "limit", limit)
		s.CountError(kind, ReasonOverLimit)
	}
}

func invalidAnnotations(record cluster.Record) []cluster.InvalidAnnotation {
	var settings *cluster.Settings
	switch record := record.(type) {
	case *cluster.Controller:
		settings = record.Settings
	case *cluster.CustomWorkload:
		settings = record.Settings
	case *cluster.Namespace:
		settings = record.Settings
	}
	if settings == nil {
		return nil
	}
	return settings.Invalid
}

func exceededLimit(record cluster.Record) string {
	var owner *cluster.Owner
	var spec *cluster.PodSpec
	switch record := record.(type) {
	case *cluster.Pod:
		owner, spec = record.Owner, &record.PodSpec
	case *cluster.Controller:
		owner, spec = record.Owner, record.Template
	}
	switch {
	case owner != nil && owner.Truncated:
		return fmt.Sprintf("%d bytes in its owner's name or kind", cluster.MaxNameBytes)
	case spec == nil || spec.Placement == nil:
		return ""
	case spec.Placement.Truncated:
		return fmt.Sprintf("%d terms of one sort, each with %d namespaces and values", cluster.MaxTerms, cluster.MaxTermValues)
	case spec.Resources.Truncated:
		return fmt.Sprintf("%d kinds of resource", cluster.MaxResources)
	}
	return ""
}
