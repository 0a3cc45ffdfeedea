package collector

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// shortTypes are kubectl's short names.
var shortTypes = map[string]string{
	"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "rs": "replicaset", "rc": "replicationcontroller", "cj": "cronjob", "po": "pod",
}

// findWorkload resolves [TYPE/]NAME among the namespaces that are reported.
func (x *Exporter) findWorkload(view *derive.View, query string) (*cluster.Workload, error) {
	kind, name, typed := strings.Cut(query, "/")
	if !typed {
		kind, name = "", query
	}
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	kind = cmp.Or(shortTypes[kind], kind)
	ofType := func(candidate string) bool { return kind == "" || kind == candidate || kind == candidate+"s" }

	var matches, byPart []*cluster.Workload
	for _, workload := range view.Workloads {
		switch {
		case !x.config.reportsNamespace(workload.Namespace):
		case ofType(workload.Type) && workload.Name == name, workload.Name == "" && workload.Type == query:
			matches = append(matches, workload)
		case ofType("pod") && slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return pod.Name == name }),
			ofType(cluster.KindReplicaSet.Type()) && x.hasEmptyReplicaSet(workload, name),
			slices.ContainsFunc(workload.Children, func(child *cluster.Controller) bool { return child.Name == name && ofType(child.Kind.Type()) }):
			byPart = append(byPart, workload)
		}
	}
	if len(matches) == 0 {
		matches = byPart
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return nil, x.unknownWorkload(view, query, name)
	}
	return nil, fmt.Errorf("%q names several workloads; give its type and namespace: %s", query, asArguments(matches))
}

func (x *Exporter) hasEmptyReplicaSet(workload *cluster.Workload, name string) bool {
	set, empty := x.sink.Store.Get(cluster.KindReplicaSet, cluster.Key{Namespace: workload.Namespace, Name: name}).(*cluster.EmptyReplicaSet)
	return empty && workload.Is(cluster.KindDeployment) && set.Owner.Name == workload.Name
}

func (x *Exporter) unknownWorkload(view *derive.View, query, name string) error {
	problem := fmt.Sprintf("there is no workload %q", query)
	if len(x.config.Namespaces) > 0 {
		problem += " in namespace " + strings.Join(x.config.Namespaces, " or ")
	}
	if missing := (cluster.WorkloadKinds | cluster.Kinds(cluster.KindPod)) &^ view.Known; missing != 0 {
		problem += ", as far as could be seen without " + strings.Join(x.notSeen(view), ", ")
	}
	nearest := nearestTo(name, view.Workloads, x.config.reportsNamespace)
	if len(nearest) == 0 {
		return errors.New(problem)
	}
	return fmt.Errorf("%s; the nearest names are %s", problem, asArguments(nearest))
}

func nearestTo(name string, workloads []*cluster.Workload, inNamespace func(string) bool) []*cluster.Workload {
	name = cluster.Plain(name, cluster.MaxNameBytes) // a distance costs the product of two lengths
	distances := map[*cluster.Workload]int{}
	for _, workload := range workloads {
		// The right name in another namespace is as near as a slip of two letters.
		const otherNamespace = 2
		if workload.Name != "" {
			distances[workload] = levenshtein.ComputeDistance(name, workload.Name)
			if strings.Contains(workload.Name, name) {
				distances[workload] = min(distances[workload], 1)
			}
			if !inNamespace(workload.Namespace) {
				distances[workload] += otherNamespace
			}
		}
	}
	nearest := slices.SortedFunc(maps.Keys(distances), func(a, b *cluster.Workload) int { return cmp.Or(distances[a]-distances[b], a.Compare(b.ID)) })
	const suggestions = 3
	return nearest[:min(len(nearest), suggestions)]
}

func asArguments(workloads []*cluster.Workload) string {
	const most = 10
	var arguments []string
	for _, workload := range workloads[:min(len(workloads), most)] {
		arguments = append(arguments, strings.TrimSuffix(workload.Type+"/"+workload.Name, "/")+" -n "+workload.Namespace)
	}
	return strings.Join(arguments, ", ")
}
