package derive

import "github.com/workloadexporter/workload_exporter/collector/internal/cluster"

// Answer is the last word of a node autoscaler on a pod that has no node.
type Answer struct {
	Autoscaler string
	// Coming is set if it has asked for a node, and Overdue if it first did so longer ago than it waits for one.
	Coming, Overdue bool
	// Message may be nil.
	Message *cluster.Message
}

// launchPatience is when both autoscalers give up on a machine, by default.
const launchPatience cluster.Seconds = 15 * 60

var answerTopics = [...]struct {
	topic cluster.EventTopic
	Answer
}{
	{cluster.EventNoNodeClaim, Answer{Autoscaler: "Karpenter"}},
	{cluster.EventNoScaleUp, Answer{Autoscaler: "cluster-autoscaler"}},
	{cluster.EventNominated, Answer{Autoscaler: "Karpenter", Coming: true}},
	{cluster.EventScaleUp, Answer{Autoscaler: "cluster-autoscaler", Coming: true}},
}

// AnswerFor returns nil if no autoscaler has answered. Where two answer, the newer counts.
func AnswerFor(v *View, pod *cluster.PodInfo) (answer *Answer) {
	var newest cluster.Time
	for _, known := range answerTopics {
		if event := v.PodEvent(pod.Pod, known.topic); event != nil && event.Last >= newest && !pod.Placed() {
			newest, answer = event.Last, new(known.Answer)
			answer.Message, answer.Overdue = event.Message, known.Coming && v.Now >= max(event.First, pod.Created).Add(launchPatience)
		}
	}
	return answer
}
