package derive

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Routing says who is told of a workload's alerts, and how loudly. Either field may be empty.
type Routing struct {
	Team, MaxSeverity string
	// GroupPages is set for a member of a group that pages in its place.
	GroupPages bool
}

// Cap returns the highest severity that the workload's alerts may have, or "" for any.
func (r Routing) Cap() string {
	if r.MaxSeverity == "" && r.GroupPages {
		return "warning"
	}
	return r.MaxSeverity
}

// RoutingOf reads the workload's labels and annotations, and falls back on those of its namespace.
func RoutingOf(v *View, workload *cluster.Workload) (routing Routing) {
	if workload.Members != nil {
		return routingOfGroup(v, workload)
	}
	// While a watch cannot count a group, the rules hold its problems, and the exporter has an alert of its own.
	routing.GroupPages = workload.Group != nil && (v.Watched || GroupOf(v, workload.Group) != nil)
	controller, namespace := cmp.Or(workload.Controller, &noController), namespaceOf(v, workload.Namespace)
	for _, settings := range [...]*cluster.Settings{controller.Settings, namespace.Settings} {
		if settings != nil {
			routing.MaxSeverity = cmp.Or(routing.MaxSeverity, settings.MaxSeverity)
		}
	}
	if routing.MaxSeverity == "critical" { // it undoes the namespace's annotation
		routing.MaxSeverity = ""
	}
	if len(v.Options.TeamKeys) > 0 {
		routing.Team = cmp.Or(teamIn(v, controller.Labels), teamOfPods(v, workload), teamIn(v, &namespace.Labels))
	}
	return routing
}

// routingOfGroup takes the first team among the members, and the mildest of their caps.
func routingOfGroup(v *View, group *cluster.Workload) Routing {
	caps, routing := []string{"none", "info", "warning", ""}, Routing{MaxSeverity: "none"}
	for _, member := range group.Members {
		own := RoutingOf(v, member)
		routing.Team, routing.MaxSeverity = cmp.Or(routing.Team, own.Team), caps[max(slices.Index(caps, routing.MaxSeverity), slices.Index(caps, own.MaxSeverity))]
	}
	return routing
}

func namespaceOf(v *View, name string) *cluster.Namespace {
	return cmp.Or(v.Namespaces[cluster.Key{Name: name}], &noNamespace)
}

var (
	noController cluster.Controller
	noNamespace  cluster.Namespace
)

// teamOfPods asks the template first, so that an alert keeps its labels while the workload has no pod.
func teamOfPods(v *View, workload *cluster.Workload) (team string) {
	if controller := workload.Controller; controller != nil && controller.Template != nil {
		if team = teamIn(v, controller.Template.Labels); team != "" {
			return team
		}
	}
	for _, pod := range workload.Pods {
		if found := teamIn(v, pod.Labels); found != "" && (team == "" || found < team) {
			team = found
		}
	}
	return team
}

func teamIn(v *View, labels *cluster.Labels) string {
	for _, key := range v.Options.TeamKeys {
		if labels != nil && labels.Get(key) != "" {
			return labels.Get(key)
		}
	}
	return ""
}
