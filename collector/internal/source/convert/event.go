package convert

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// readEvent returns the zero key for an Event that is of no use.
func readEvent(object *corev1.Event) (cluster.Key, cluster.EventTopic, *cluster.Message) {
	topic, source := message.OfEvent(object.Reason, object.Message)
	kind, known := cluster.LookupKind(object.InvolvedObject.APIVersion, object.InvolvedObject.Kind)
	if topic == "" || !known || object.Type != corev1.EventTypeWarning && cluster.NormalEvents[topic] == "" {
		return cluster.Key{}, "", nil
	}
	said := readMessage(source, object.Namespace, object.Message)
	if said.Shows(cluster.SignWrongProtocol) {
		topic = topic.Garbled()
	}
	return cluster.EventKey(kind, cluster.Key{Namespace: shared(object.Namespace), Name: object.InvolvedObject.Name}, topic), topic, said
}

func event(object *corev1.Event) cluster.Record {
	key, topic, said := readEvent(object)
	if key.Name == "" {
		return nil
	}
	record := &cluster.Event{
		Key: key, UID: uid(object.UID), About: uid(object.InvolvedObject.UID), Message: said,
		Last: max(Time(&object.CreationTimestamp), Time(&object.LastTimestamp), Time(&metav1.Time{Time: object.EventTime.Time})),
	}
	record.First = cmp.Or(Time(&object.FirstTimestamp), Time(&metav1.Time{Time: object.EventTime.Time}), Time(&object.CreationTimestamp), record.Last)
	if series := object.Series; series != nil {
		record.Last = max(record.Last, Time(&metav1.Time{Time: series.LastObservedTime.Time}))
	}
	if topic == cluster.EventPull {
		record.Subject = clusterText(message.PulledImage(object.Message))
	} else if _, container, found := strings.Cut(object.InvolvedObject.FieldPath, "{"); found {
		record.Subject = clusterText(strings.TrimSuffix(container, "}"))
	}
	return record
}
