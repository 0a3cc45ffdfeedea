package cluster

import (
	"iter"
	"slices"
	"sort"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

// Service is the record of a Service that is no ExternalName.
type Service struct {
	Key
	// Selector is shared, and nil if it has none.
	Selector *Selector
	Ports    []ServicePort
	Headless bool
}

// ServicePort is one port of a Service, and the pods' port that it leads to.
type ServicePort struct {
	Number int32
	Target NamedPort
}

// Face is what a Service sees of a pod.
type Face struct {
	Labels *Labels
	Ports  *Ports
}

// Selection is the Services of a namespace that have one selector, sorted by name.
type Selection struct {
	Selector Selector
	Services []*Service
	// Workloads are those whose pods or template it matches.
	Workloads []*Workload
}

// Audience is some Services that are meant for a workload.
type Audience struct {
	*Selection
	// Selected has the ports of each sort of pod that they select. It is empty if they select none.
	Selected []*Ports
}

// Service returns nil if there is none of that name.
func (s *Snapshot) Service(key Key) *Service {
	services := s.Services[key.Namespace]
	if at, found := slices.BinarySearchFunc(services, key.Name, func(service *Service, name string) int { return strings.Compare(service.Name, name) }); found {
		return services[at]
	}
	return nil
}

// Audiences returns the Services with a selector that are meant for a workload.
func (s *Snapshot) Audiences(workload *Workload) []Audience {
	namespace := workload.Namespace
	if len(s.Services[namespace]) == 0 {
		return nil
	}
	if s.audiences[namespace] == nil {
		if s.audiences == nil {
			s.audiences = map[string]audiences{}
		}
		s.audiences[namespace] = s.joinServices(namespace)
	}
	return s.audiences[namespace][workload]
}

// ForgetAudiences must follow a change to the Services or the workloads.
func (s *Snapshot) ForgetAudiences() { s.audiences = nil }

type audiences map[*Workload][]Audience

func (s *Snapshot) joinServices(namespace string) audiences {
	first := sort.Search(len(s.Workloads), func(i int) bool { return s.Workloads[i].Namespace >= namespace })
	workloads := s.Workloads[first:]
	workloads = workloads[:sort.Search(len(workloads), func(i int) bool { return workloads[i].Namespace > namespace })]

	var index SelectorIndex[*Selection]
	var inOrder []*Selection
	bySelector := map[*Selector]*Selection{}
	for _, service := range s.Services[namespace] {
		if service.Selector == nil {
			continue
		}
		selection := bySelector[service.Selector]
		if selection == nil {
			selection = &Selection{Selector: *service.Selector}
			bySelector[service.Selector], inOrder = selection, append(inOrder, selection)
			index.Add(selection.Selector, selection)
		}
		selection.Services = append(selection.Services, service)
	}
	found := audiences{}
	for _, workload := range workloads {
		if matched := matchServices(&index, workload); matched != nil {
			found[workload] = matched
		}
	}
	// A Service may be for a workload of a kind that was not read.
	if (WorkloadKinds|Kinds(KindPod))&^s.Known == 0 {
		found.addStrays(slices.DeleteFunc(inOrder, func(selection *Selection) bool { return len(selection.Workloads) > 0 }), workloads)
	}
	return found
}

func matchServices(index *SelectorIndex[*Selection], workload *Workload) (matched []Audience) {
	each := func(labels *Labels, visit func(*Selection)) {
		for candidates := range index.Candidates(*labels) {
			for _, selection := range candidates {
				if !selection.Selector.Matches(*labels) {
					continue
				}
				if visit(selection); len(selection.Workloads) == 0 || selection.Workloads[len(selection.Workloads)-1] != workload {
					selection.Workloads = append(selection.Workloads, workload)
				}
			}
		}
	}
	places := map[*Selection]int{}
	for face := range workload.Faces() {
		each(face.Labels, func(selection *Selection) {
			at, seen := places[selection]
			if !seen {
				at, places[selection], matched = len(matched), len(matched), append(matched, Audience{Selection: selection})
			}
			if !slices.Contains(matched[at].Selected, face.Ports) {
				matched[at].Selected = append(matched[at].Selected, face.Ports)
			}
		})
	}
	if template := workload.Template(); template != nil {
		each(template.Labels, func(*Selection) {})
	}
	return matched
}

// addStrays gives the Services that match nothing to the workload of their name, or else to the only one that lacks just one of their terms.
func (a audiences) addStrays(strays []*Selection, workloads []*Workload) {
	if len(strays) == 0 {
		return
	}
	byName, byLabel := map[string][]*Workload{}, map[Label][]*Workload{}
	for _, workload := range workloads {
		if workload.Name == "" || !workload.Serves() {
			continue
		}
		byName[workload.Name] = append(byName[workload.Name], workload)
		for labels := range workload.labelSets() {
			for _, label := range labels {
				if list := byLabel[label]; len(list) == 0 || list[len(list)-1] != workload {
					byLabel[label] = append(list, workload)
				}
			}
		}
	}
	for _, selection := range strays {
		near := onlyNearMiss(selection.Selector, byLabel)
		for _, service := range selection.Services {
			owners := byName[service.Name]
			if owners == nil && near != nil {
				owners = []*Workload{near}
			}
			for _, owner := range owners {
				a[owner] = append(a[owner], Audience{Selection: &Selection{Selector: selection.Selector, Services: []*Service{service}}})
			}
		}
	}
}

// mostNearMisses bounds the search. A selector whose every term is that common points to no one workload.
const mostNearMisses = 200

// onlyNearMiss looks among the holders of the two rarest terms, since a workload that lacks only one has one of those.
func onlyNearMiss(selector Selector, byLabel map[Label][]*Workload) (only *Workload) {
	var holders [][]*Workload
	for _, term := range selector {
		holders = append(holders, byLabel[Label{term.Key, term.Values[0]}])
	}
	slices.SortFunc(holders, func(a, b []*Workload) int { return len(a) - len(b) })
	if len(holders) < 2 || len(holders[1]) > mostNearMisses {
		return nil
	}
	for _, workload := range slices.Concat(holders[0], holders[1]) {
		if workload != only && workload.lacksOneTermOf(selector) {
			if only != nil {
				return nil
			}
			only = workload
		}
	}
	return only
}

func (w *Workload) lacksOneTermOf(selector Selector) bool {
	for labels := range w.labelSets() {
		if len(selector.UnmetBy(labels)) == 1 {
			return true
		}
	}
	return false
}

// Template returns nil if the workload's is unknown.
func (w *Workload) Template() *PodSpec {
	if w.Controller == nil {
		return nil
	}
	return w.Controller.Template
}

// Serves is false for a workload that is made of runs, or of other workloads.
func (w *Workload) Serves() bool {
	return !w.HasJobs() && (w.Controller != nil || slices.ContainsFunc(w.Pods, func(pod *PodInfo) bool { return !pod.IsRun() }))
}

func (w *Workload) labelSets() iter.Seq[Labels] {
	return func(yield func(Labels) bool) {
		if template := w.Template(); template != nil && !yield(*template.Labels) {
			return
		}
		for face := range w.Faces() {
			if !yield(*face.Labels) {
				return
			}
		}
	}
}

// Faces yields the faces of the pods that stay, and may repeat some. Under a manifest, they are those that it will have.
func (w *Workload) Faces() iter.Seq[Face] {
	return func(yield func(Face) bool) {
		var last Face
		for _, pod := range w.Pods {
			if face := (Face{pod.Labels, pod.Ports}); face != last && !pod.Terminating() {
				if last = face; !yield(w.afterRelease(face)) {
					return
				}
			}
		}
		if w.Replaced != nil && last.Labels == nil {
			labels := &Labels{}
			if w.Is(KindStatefulSet) {
				labels = &Labels{{appsv1.PodIndexLabel, "0"}, {appsv1.StatefulSetPodNameLabel, w.Name + "-0"}}
			}
			yield(w.afterRelease(Face{Labels: labels}))
		}
	}
}

// afterRelease keeps the labels and containers that the old template did not give a pod, since whoever added them will do so again.
func (w *Workload) afterRelease(face Face) Face {
	old := w.Replaced
	if old == nil {
		return face
	}
	template := w.Template()
	next := Face{new(*template.Labels), &Ports{slices.Clone(template.Ports.All())}}
	for _, label := range *face.Labels {
		if !old.Labels.Has(label.Key) && !next.Labels.Has(label.Key) {
			*next.Labels = next.Labels.With(label.Key, label.Value)
		}
	}
	for _, part := range face.Ports.All() {
		if old.Ports.Of(part.Name).Name == "" {
			next.Ports.Containers = append(next.Ports.Containers, part)
		}
	}
	return next
}
