package cluster

// Autoscaler is the record of a HorizontalPodAutoscaler that cannot give its target the pods that it needs. The others are not kept.
type Autoscaler struct {
	Key
	Target      ID
	MaxReplicas int32
	// Reason and Message are those of the condition that says so.
	Reason  string
	Message *Message
}

// ReasonTooManyReplicas is the reason of an autoscaler that wants more than its maximum.
const ReasonTooManyReplicas = "TooManyReplicas"

// byTarget keeps the first by name where several share one.
func byTarget(autoscalers []*Autoscaler) map[ID]*Autoscaler {
	index := map[ID]*Autoscaler{}
	for _, autoscaler := range autoscalers {
		if other := index[autoscaler.Target]; other == nil || autoscaler.Name < other.Name {
			index[autoscaler.Target] = autoscaler
		}
	}
	return index
}
