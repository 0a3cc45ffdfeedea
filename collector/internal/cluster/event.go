package cluster

import (
	"cmp"
	"slices"
	"strings"
)

// EventTopic is what an Event is about. Only the newest is kept for each object and topic.
type EventTopic string

// The topics. Events about anything else are dropped.
const (
	EventReadinessProbe EventTopic = "readiness"
	EventLivenessProbe  EventTopic = "liveness"
	EventStartupProbe   EventTopic = "startup"
	EventMount          EventTopic = "mount"
	EventAttach         EventTopic = "attach"
	EventSandbox        EventTopic = "sandbox"
	EventPull           EventTopic = "pull"
	EventStop           EventTopic = "stop"
	EventDevices        EventTopic = "devices"
	EventCreate         EventTopic = "create"
	EventProvision      EventTopic = "provision"
	EventVolumeResize   EventTopic = "resize"
	EventNominated      EventTopic = "nominated"
	EventNoNodeClaim    EventTopic = "no-nodeclaim"
	EventScaleUp        EventTopic = "scale-up"
	EventNoScaleUp      EventTopic = "no-scale-up"
)

// NormalEvents has the reason of each Normal Event that is kept, by its topic. All others are Warnings.
var NormalEvents = map[EventTopic]string{EventNominated: "Nominated", EventScaleUp: "TriggeredScaleUp", EventNoScaleUp: "NotTriggerScaleUp"}

// TopicOf returns the topic in an Event's key.
func TopicOf(key Key) EventTopic {
	return EventTopic(key.Name[strings.LastIndexByte(key.Name, '/')+1:])
}

// Garbled is the topic of a probe's failures in which the port answered in another protocol. Its other failures must not displace those.
func (t EventTopic) Garbled() EventTopic { return t + "-garbled" }

// Event is the newest Event about one object and topic.
type Event struct {
	Key
	// Subject is the image of a failed pull, and otherwise the container. It may be unknown.
	Subject string
	Message *Message
	// UID is the Event's own, and About that of the object.
	UID, About UID
	// First is the earliest of all such Events about that object.
	First, Last Time
}

// EventKey returns the key of an object's Event.
func EventKey(kind Kind, object Key, topic EventTopic) Key {
	return Key{object.Namespace, object.Name + "/" + kind.Type() + "/" + string(topic)}
}

// supersedes breaks a tie by the message, so that the order of arrival cannot matter.
func (e *Event) supersedes(other *Event) bool {
	return e.Last > other.Last || e.Last == other.Last && EitherMessage(other.Message, e.Message) != other.Message
}

// merged returns the newer of two Events, with the earlier start if they are about one object.
func (e *Event) merged(other *Event) *Event {
	if other.supersedes(e) {
		e, other = other, e
	}
	if first := Earliest(e.First, other.First); first != e.First && e.About == other.About {
		e = new(*e)
		e.First = first
	}
	return e
}

// MaxEvents bounds the Events that are kept, whatever a storm sends.
const MaxEvents = 10_000

// trimEvents halves a full table. It keeps the Events of pods that are not ready, and of other kinds, and then the newest.
func (s *Store) trimEvents() {
	if len(s.tables[KindEvent].list) <= MaxEvents {
		return
	}
	type ranked struct {
		*Event
		useful int
	}
	events := make([]ranked, 0, MaxEvents+1)
	for _, event := range recordsOf[*Event](s, KindEvent) {
		name, rest, _ := strings.Cut(event.Name, "/")
		entry := ranked{event, 1}
		if strings.HasPrefix(rest, KindPod.Type()+"/") {
			if pod, stored := s.tables[KindPod].get(Key{event.Namespace, name}).(*Pod); !stored || pod.Ready {
				entry.useful = 0
			}
		}
		events = append(events, entry)
	}
	slices.SortFunc(events, func(a, b ranked) int { return cmp.Or(b.useful-a.useful, cmp.Compare(b.Last, a.Last)) })
	for _, event := range events[MaxEvents/2:] {
		s.tables[KindEvent].delete(event.Key)
	}
}

// PodEvent skips an Event about an earlier pod of the same name.
func (s *Snapshot) PodEvent(pod *Pod, topic EventTopic) *Event {
	if event := s.Event(KindPod, pod.Key, topic); event != nil && event.Last >= pod.Created {
		return event
	}
	return nil
}

// Event returns the newest Event about an object, or nil.
func (s *Snapshot) Event(kind Kind, object Key, topic EventTopic) *Event {
	if len(s.events) == 0 {
		return nil
	}
	if s.eventsByKey == nil {
		s.eventsByKey = byKey(s.events)
	}
	return s.eventsByKey[EventKey(kind, object, topic)]
}
