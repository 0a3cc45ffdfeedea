package finding

import (
	"cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// withAnswer adds what an autoscaler has said of a pod. Where a new node would mend the pod, the remedy starts from that.
func withAnswer(w Writer, found Finding, pod *cluster.PodInfo) Finding {
	answer := derive.AnswerFor(w.view, pod)
	if answer == nil {
		return found
	}
	evidence, remedy := answerInWords(answer, "it", describePod(pod.Pod))
	found.Evidence, found.Detail = endingIn(found.Evidence, evidence), sentences(found.Detail, w.quoted(answer.Message))
	switch {
	case answer.Coming:
		found.Remedy = remedy
	case wouldHelp(w.view, pod).helps: // a command must come last
		found.Remedy = choose(endsInCommand(remedy), remedy, sentences(remedy, found.Remedy))
	}
	return found
}

func answerInWords(answer *derive.Answer, pods, show string) (evidence, remedy string) {
	known := answer.Message
	if known != nil && known.Remedy == "" {
		known = nil
	}
	remedy = cmp.Or(advice(known, "", show), "Read its Event: "+show)
	switch {
	case answer.Overdue:
		return because(answer.Autoscaler+" first asked for a node for "+pods+" over 15 minutes ago, and none has come", known),
			"Read the log of " + answer.Autoscaler + " for a launch that fails, and look for a machine that does not join the cluster."
	case answer.Coming:
		return because(answer.Autoscaler+" has a node on its way for "+pods, known), remedy
	}
	return because(answer.Autoscaler+" adds no node for "+pods, known), remedy
}
