package convert

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

var eventTopics = map[string]cluster.EventTopic{
	"FailedMount":            cluster.EventMount,
	"FailedMapVolume":        cluster.EventMount,
	"FailedAttachVolume":     cluster.EventAttach,
	"FailedCreatePodSandBox": cluster.EventSandbox,
	"NetworkNotReady":        cluster.EventSandbox,
	"FailedCreate":           cluster.EventCreate,
	"ProvisioningFailed":     cluster.EventProvision,
	"VolumeResizeFailed":     cluster.EventVolumeResize,
	"ExternalExpanding":      cluster.EventVolumeResize,
}

var probeTopics = map[string]cluster.EventTopic{
	"Readiness": cluster.EventReadinessProbe,
	"Liveness":  cluster.EventLivenessProbe,
	"Startup":   cluster.EventStartupProbe,
}

var eventSources = map[cluster.EventTopic]*message.Source{
	cluster.EventReadinessProbe: message.Probe,
	cluster.EventLivenessProbe:  message.Probe,
	cluster.EventStartupProbe:   message.Probe,
	cluster.EventMount:          message.Mount,
	cluster.EventAttach:         message.Mount,
	cluster.EventSandbox:        message.Sandbox,
	cluster.EventCreate:         message.Create,
	cluster.EventProvision:      message.Claim,
	cluster.EventVolumeResize:   message.Claim,
}

// eventTopic returns "" for an Event that is of no use.
func eventTopic(object *corev1.Event) cluster.EventTopic {
	text := strings.TrimPrefix(object.Message, message.Combined)
	switch {
	case object.Reason == "Unhealthy":
		probe, _, _ := strings.Cut(text, " ")
		return probeTopics[probe]
	case strings.HasPrefix(text, "Unable to attach or mount volumes"): // it takes turns with the Event that has the cause
		return ""
	}
	return eventTopics[object.Reason]
}

// eventKey returns the zero key for an Event that is of no use.
func eventKey(object *corev1.Event) cluster.Key {
	topic, about := eventTopic(object), &object.InvolvedObject
	kind, known := cluster.LookupKind(about.APIVersion, about.Kind)
	if topic == "" || !known || object.Type != corev1.EventTypeWarning {
		return cluster.Key{}
	}
	return cluster.EventKey(kind, cluster.Key{Namespace: shared(object.Namespace), Name: about.Name}, topic)
}

func event(object *corev1.Event) cluster.Record {
	key := eventKey(object)
	if key.Name == "" {
		return nil
	}
	record := &cluster.Event{
		Key: key, UID: uid(object.UID), About: uid(object.InvolvedObject.UID),
		Message: readMessage(eventSources[eventTopic(object)], object.Namespace, object.Message),
		Last:    max(Time(&object.CreationTimestamp), Time(&object.LastTimestamp), Time(&metav1.Time{Time: object.EventTime.Time})),
	}
	record.First = cmp.Or(Time(&object.FirstTimestamp), Time(&metav1.Time{Time: object.EventTime.Time}), Time(&object.CreationTimestamp), record.Last)
	if series := object.Series; series != nil {
		record.Last = max(record.Last, Time(&metav1.Time{Time: series.LastObservedTime.Time}))
	}
	if _, container, found := strings.Cut(object.InvolvedObject.FieldPath, "{"); found {
		record.Container = clusterText(strings.TrimSuffix(container, "}"))
	}
	return record
}
