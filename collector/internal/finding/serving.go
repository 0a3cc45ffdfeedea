package finding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// The causes of Unreachable.
const (
	selectsNoPod = "SelectsNoPod"
	portMismatch = "PortMismatch"
)

func (p *problems) addServing(v *derive.View, verdicts *Verdicts) {
	serving := verdicts.Serving
	p.addIf(serving.Unreachable != nil, Unreachable, len(serving.Unreachable))
	p.addIf(serving.Autoscaler != nil, CannotScale, 1)
	stuck := serving.Stuck
	// An alert about missing pods names the pod that stands in their way.
	if len(stuck) > 0 && slices.ContainsFunc(*p, func(problem Problem) bool {
		return slices.Contains([]Kind{Down, Degraded, RolloutFailed}, problem.Kind)
	}) {
		told := new(faultOf(v, verdicts.Workload, &verdicts.Status)).podInTheWay()
		stuck = slices.DeleteFunc(slices.Clone(stuck), func(pod *cluster.Pod) bool { return told != nil && slices.Equal(pod.Finalizers, told.Finalizers) })
	}
	if len(stuck) > 0 {
		p.add(Problem{Kind: PodStuckTerminating, Count: len(stuck), pod: stuck[0]})
	}
}

func unreachable(w Writer, workload *cluster.Workload, routes []derive.Route) Finding {
	found := w.Route(workload, routes[0])
	var others []string
	for _, route := range routes[1:min(len(routes), named+2)] {
		others = append(others, route.Name)
	}
	if len(others) > 0 {
		found.Evidence = endingIn(found.Evidence, "Nor does "+choose(len(others) == 1, "Service ", "any of ")+list(others)+" lead to it.")
	}
	return found
}

// Route explains a Service that selects no pod, or that has ports which lead nowhere. For any other it returns nothing.
func (w Writer) Route(workload *cluster.Workload, route derive.Route) Finding {
	edit := kubectl(route.Namespace, "edit service", route.Name)
	switch {
	case len(route.DeadEnds) > 0:
		return Finding{
			Cause: portMismatch, Evidence: deadEnds(route),
			Remedy: "Correct the Service's port, or declare its target in the pod template: " + edit,
		}
	case route.Leads:
		return Finding{}
	}
	unmet, has := nearestLabels(workload, *route.Selector)
	return Finding{
		Cause: selectsNoPod, Evidence: "Service " + route.Name + " selects " + unmet.String() + ", and its pods have " + has + ".",
		Remedy: "Correct the Service's selector, or the labels in the pod template: " + edit,
	}
}

// nearestLabels returns the terms that the workload's nearest pod does not meet, and what it has in their place.
func nearestLabels(workload *cluster.Workload, selector cluster.Selector) (unmet cluster.Selector, has string) {
	unmet = selector
	var nearest cluster.Labels
	for face := range workload.Faces() {
		other := selector.UnmetBy(*face.Labels)
		if nearest == nil || cmp.Or(len(other)-len(unmet), slices.CompareFunc(*face.Labels, nearest, compareLabels)) < 0 {
			unmet, nearest = other, *face.Labels
		}
	}
	var held, lacked []string
	for _, term := range unmet {
		if value, set := nearest.Lookup(term.Key); set {
			held = append(held, term.Key+"="+value)
		} else {
			lacked = append(lacked, term.Key)
		}
	}
	if len(lacked) == 0 {
		return unmet, list(held)
	}
	// If no term is met, the key itself may be the slip.
	if template := workload.Template(); len(lacked) == len(selector) && template != nil {
		for _, label := range *template.Labels {
			held = append(held, label.Key+"="+label.Value)
		}
	}
	return unmet, choose(len(held) == 0, "", list(held)+" but ") + "no label " + list(lacked)
}

func compareLabels(a, b cluster.Label) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value))
}

func deadEnds(route derive.Route) string {
	var declared []cluster.NamedPort
	for _, ports := range route.Selected {
		for _, part := range ports.All() {
			declared = append(declared, part.Declared...)
		}
	}
	slices.SortFunc(declared, func(a, b cluster.NamedPort) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Protocol, b.Protocol))
	})
	declared = slices.Compact(declared)
	var aims []string
	guess := false
	for _, port := range route.DeadEnds[:min(len(route.DeadEnds), named+1)] {
		aim := fmt.Sprintf("port %d to %s", port.Number, choose(port.Target.Name == "", "", "the port named ")+port.Target.Text())
		if at := slices.IndexFunc(declared, func(other cluster.NamedPort) bool { return other.Answers(port.Target) }); at >= 0 {
			aim += " over " + port.Target.Protocol + " (the pods declare it as " + declared[at].Protocol + ")"
		}
		aims, guess = append(aims, aim), guess || port.Target.Name == ""
	}
	return sentences("Service "+route.Name+" sends "+list(aims)+".",
		"Its pods declare "+choose(len(declared) == 0, "no port", "only "+portList(declared))+".",
		choose(guess, "That is a guess, since a container can listen on a port that it does not declare.", ""))
}

func cannotScale(w Writer, autoscaler *cluster.Autoscaler) Finding {
	subject, show := "HorizontalPodAutoscaler "+autoscaler.Name, kubectl(autoscaler.Namespace, "describe hpa", autoscaler.Name)
	if autoscaler.Reason == cluster.ReasonTooManyReplicas {
		return Finding{
			Cause: autoscaler.Reason, Evidence: fmt.Sprintf("%s wants more pods than its maxReplicas of %d.", subject, autoscaler.MaxReplicas),
			Remedy: "Raise maxReplicas, or find what raised the load. If the requests are too low, so that ordinary use looks like overload, raise them: " + show,
		}
	}
	return Finding{
		Cause: autoscaler.Reason, Evidence: because(subject+" cannot work out or set a replica count", autoscaler.Message),
		Remedy: advice(autoscaler.Message, "Check its metrics and its target.", show), Detail: w.quoted(autoscaler.Message),
	}
}
