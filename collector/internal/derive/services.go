package derive

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Route is a Service that is meant for a workload.
type Route struct {
	*cluster.Service
	// Selected has the ports of the pods that it selects. It is empty if it selects none.
	Selected []*cluster.Ports
	// DeadEnds are those of its ports whose target does not fit.
	DeadEnds []cluster.ServicePort
	Leads    bool
}

// mostServices bounds the work on a workload that many Services select. One with more is taken to be reachable.
const mostServices = 100

// Routes yields the Services that are meant for a workload, in no order.
func Routes(v *View, workload *cluster.Workload) iter.Seq[Route] {
	return func(yield func(Route) bool) {
		// An operator writes the endpoints of such a Service.
		if own := v.Service(cluster.Key{Namespace: workload.Namespace, Name: workload.Name}); own != nil && own.Selector == nil && !yield(Route{Service: own, Leads: true}) {
			return
		}
		for _, audience := range v.Audiences(workload) {
			for _, service := range audience.Services[:min(len(audience.Services), mostServices+1)] {
				if route := routeOf(workload, service, audience.Selected); !isBystander(v, workload, route, audience.Selection) && !yield(route) {
					return
				}
			}
		}
	}
}

func routeOf(workload *cluster.Workload, service *cluster.Service, selected []*cluster.Ports) Route {
	route := Route{Service: service, Selected: selected}
	if len(selected) == 0 {
		return route
	}
	for _, port := range service.Ports {
		declared := slices.ContainsFunc(selected, func(ports *cluster.Ports) bool { return ports.Declares(port.Target) })
		// Kubernetes routes to any number. The template is asked since it has no injected container.
		template := cmp.Or(workload.Template(), &cluster.PodSpec{}).Ports
		if !declared && (port.Target.Name != "" || template.DeclaredByAll() && !template.Declares(port.Target)) {
			route.DeadEnds = append(route.DeadEnds, port)
		}
	}
	route.Leads = len(route.DeadEnds) < len(service.Ports) || len(service.Ports) == 0
	return route
}

// isBystander reports whether a Service that selects a workload and does not lead to it works as its author meant it to.
func isBystander(v *View, workload *cluster.Workload, route Route, selection *cluster.Selection) bool {
	switch {
	case route.Leads || len(route.Selected) == 0:
		return false
	case route.Headless && slices.ContainsFunc(route.Ports, func(port cluster.ServicePort) bool { return port.Target.Name == "" }):
		return true // its clients get the pods' addresses, and choose the port themselves
	case route.Name == workload.Name:
		return false
	}
	// Charts give a server and its workers the same labels, and rely on the port's name to pick the server.
	answered, known := v.answered[route.Service]
	if !known {
		answered = slices.ContainsFunc(selection.Workloads, func(other *cluster.Workload) bool { return answers(other, route.Service) })
		v.answered[route.Service] = answered
	}
	return answered
}

// answers reports whether a workload declares a port at which a Service aims, or would once it is scaled up.
func answers(workload *cluster.Workload, service *cluster.Service) bool {
	fits := func(labels *cluster.Labels, ports *cluster.Ports) bool {
		return slices.ContainsFunc(service.Ports, func(port cluster.ServicePort) bool { return ports.Declares(port.Target) }) && service.Selector.Matches(*labels)
	}
	for face := range workload.Faces() {
		if fits(face.Labels, face.Ports) {
			return true
		}
	}
	return len(workload.Pods) == 0 && workload.Template() != nil && fits(workload.Template().Labels, workload.Template().Ports)
}

// Unreachable returns the Services that are meant for a workload with an available pod, if none of them leads to it. The one to tell of comes first.
func Unreachable(v *View, workload *cluster.Workload) (broken []Route) {
	if len(v.Services[workload.Namespace]) == 0 || workload.Partial || !workload.Serves() || !isUp(v, workload) {
		return nil
	}
	for route := range Routes(v, workload) {
		if route.Leads || len(broken) == mostServices {
			return nil
		}
		broken = append(broken, route)
	}
	rank := func(route Route) (rank int) {
		if route.Name != workload.Name {
			rank += 2
		}
		if route.Headless {
			rank++
		}
		return rank
	}
	slices.SortFunc(broken, func(a, b Route) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name)) })
	return broken
}

func isUp(v *View, workload *cluster.Workload) bool {
	if workload.Replaced != nil {
		return workload.Controller.Desired() > 0 || workload.Is(cluster.KindDaemonSet)
	}
	var minReady cluster.Seconds
	if workload.Controller != nil {
		minReady = cluster.Seconds(workload.Controller.MinReady)
	}
	return slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return pod.Available(v.Now, minReady) })
}
