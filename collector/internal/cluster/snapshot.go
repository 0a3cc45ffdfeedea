package cluster

import (
	"maps"
	"slices"
	"strings"
)

// Snapshot is the cluster at one moment, with pods joined to workloads and
// nodes. Some indexes are built on first use, so one goroutine uses it at a time.
type Snapshot struct {
	// Known holds the kinds that are complete and fresh. The others look empty, but for what manifests bring.
	Known KindSet
	// Stale holds those of the others that a watch has brought records of, which can no longer be trusted.
	Stale KindSet
	// Watched is set if a watch keeps the records current. A kind that is unknown may then turn up at any moment.
	Watched bool
	// Workloads is sorted by namespace, type and name.
	Workloads []*Workload
	// Pods holds every pod that has not finished, in no order.
	Pods  []PodInfo
	Nodes *Nodes
	// HasUnlistedNodes is set if a pod is on a node that is not among Nodes.
	HasUnlistedNodes bool

	Namespaces map[Key]*Namespace
	Claims     map[Key]*Claim
	Volumes    map[Key]*Volume
	Classes    map[Key]*StorageClass
	CSINodes   []*CSINode
	// Budgets, Quotas, Services and LimitRanges are by namespace, and sorted by name.
	Budgets         map[string][]*DisruptionBudget
	Quotas          map[string][]*Quota
	Services        map[string][]*Service
	LimitRanges     map[string][]*LimitRange
	PriorityClasses map[Key]*PriorityClass
	RuntimeClasses  map[Key]*RuntimeClass
	// Autoscalers are by their target.
	Autoscalers map[ID]*Autoscaler

	priorities map[string]*PriorityClass
	// everyPod has the finished ones too.
	everyPod         []*Pod
	finished         map[Key][]*Pod
	events           []*Event
	eventsByKey      map[Key]*Event
	audiences        map[string]audiences
	revisions        []*Revision
	retired          []*retiredOutlines
	revisionsByOwner map[ID][]ownedRevision
}

// Snapshot indexes the records of the known kinds. Workloads that share a value of one of the keys form a group.
func (s *Store) Snapshot(known KindSet, groupKeys ...string) *Snapshot {
	copied := s.copyContents(known)
	slices.SortFunc(copied.nodes, func(a, b *Node) int { return strings.Compare(a.Name, b.Name) })
	snapshot := &Snapshot{
		Known:           known,
		Stale:           copied.staleKinds,
		Watched:         copied.watched,
		Nodes:           newNodes(copied.nodes),
		Namespaces:      byKey(copied.namespaces),
		Claims:          byKey(copied.claims),
		Volumes:         byKey(copied.volumes),
		Classes:         byKey(copied.classes),
		CSINodes:        copied.csiNodes,
		Budgets:         byNamespace(copied.budgets),
		Quotas:          byNamespace(copied.quotas),
		events:          copied.events,
		everyPod:        copied.pods,
		Services:        byNamespace(copied.services),
		Autoscalers:     byTarget(copied.autoscalers),
		LimitRanges:     byNamespace(copied.limitRanges),
		PriorityClasses: byKey(copied.priorities),
		RuntimeClasses:  byKey(copied.runtimes),
		revisions:       copied.revisions,
		retired:         copied.retired,
	}
	joinOwners(snapshot, &copied, groupKeys)
	return snapshot
}

// FinishedPodsOf returns the pods of a Job that have finished and still exist.
func (s *Snapshot) FinishedPodsOf(job Key) []*Pod {
	if s.finished == nil {
		s.finished = map[Key][]*Pod{}
		for _, pod := range s.everyPod {
			if pod.Phase == PhaseFinished && pod.Owner.Is(KindJob) {
				s.finished[pod.Owner.Key] = append(s.finished[pod.Owner.Key], pod)
			}
		}
	}
	return s.finished[job]
}

// WithNodes returns a snapshot that shares everything, and has more nodes after its own.
func (s *Snapshot) WithNodes(more []*Node, csiNodes []*CSINode) *Snapshot {
	grown := *s
	grown.Nodes, grown.CSINodes = newNodes(slices.Concat(s.Nodes.List, more)), slices.Concat(s.CSINodes, csiNodes)
	return &grown
}

func byKey[R Record](records []R) map[Key]R {
	index := make(map[Key]R, len(records))
	for _, record := range records {
		index[record.Identity()] = record
	}
	return index
}

func byNamespace[R Record](records []R) map[string][]R {
	index := map[string][]R{}
	for _, record := range records {
		namespace := record.Identity().Namespace
		index[namespace] = append(index[namespace], record)
	}
	for _, list := range index {
		slices.SortFunc(list, func(a, b R) int { return strings.Compare(a.Identity().Name, b.Identity().Name) })
	}
	return index
}

// contents is a copy of the store's tables, taken quickly so that watches go on during a scrape.
type contents struct {
	pods        []*Pod
	nodes       []*Node
	namespaces  []*Namespace
	controllers controllerTables
	customs     []*CustomWorkload
	revisions   []*Revision
	claims      []*Claim
	volumes     []*Volume
	classes     []*StorageClass
	csiNodes    []*CSINode
	budgets     []*DisruptionBudget
	quotas      []*Quota
	events      []*Event
	services    []*Service
	autoscalers []*Autoscaler
	limitRanges []*LimitRange
	priorities  []*PriorityClass
	runtimes    []*RuntimeClass
	retired     []*retiredOutlines
	memories    map[ownerKey]Memory
	origins     map[ownerKey]originMemory
	// stale holds the controllers that serve and whose kind is out of sync. They say only who belongs with whom.
	stale      []*Controller
	staleKinds KindSet
	// watched is false for a dump or a single list, where what is absent will not turn up.
	watched bool
	// now is known only to a watch.
	now Time
}

func (s *Store) copyContents(known KindSet) contents {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	copied := contents{
		pods:        knownRecords[*Pod](s, KindPod, known),
		nodes:       knownRecords[*Node](s, KindNode, known),
		namespaces:  knownRecords[*Namespace](s, KindNamespace, known),
		revisions:   knownRecords[*Revision](s, KindControllerRevision, known),
		volumes:     knownRecords[*Volume](s, KindVolume, known),
		classes:     knownRecords[*StorageClass](s, KindStorageClass, known),
		csiNodes:    knownRecords[*CSINode](s, KindCSINode, known),
		quotas:      knownRecords[*Quota](s, KindQuota, known),
		events:      knownRecords[*Event](s, KindEvent, known),
		services:    knownRecords[*Service](s, KindService, known),
		autoscalers: knownRecords[*Autoscaler](s, KindAutoscaler, known),
		limitRanges: knownRecords[*LimitRange](s, KindLimitRange, known),
		priorities:  knownRecords[*PriorityClass](s, KindPriorityClass, known),
		runtimes:    knownRecords[*RuntimeClass](s, KindRuntimeClass, known),
		claims:      knownRecords[*Claim](s, KindClaim, known),
		budgets:     knownRecords[*DisruptionBudget](s, KindDisruptionBudget, known),
		customs:     recordsOf[*CustomWorkload](s, KindCustom),
		memories:    maps.Clone(s.memories.entries),
		origins:     maps.Clone(s.origins.entries),
		watched:     s.clock != nil,
	}
	if copied.watched {
		copied.now = s.clock()
	}
	for kind := range (WorkloadKinds & known).All() {
		if kind == KindReplicaSet {
			copied.controllers[kind] = s.replicaSetsInUse(copied.pods)
			copied.retired = slices.Collect(maps.Values(s.retired.entries))
		} else {
			copied.controllers[kind] = s.tables[kind].clone()
		}
	}
	for kind := range (AllKinds &^ known).All() {
		if copied.watched && len(s.tables[kind].list) > 0 {
			copied.staleKinds |= Kinds(kind)
		}
	}
	for kind := range (WorkloadKinds & copied.staleKinds).All() {
		for _, record := range s.tables[kind].list {
			if controller, whole := record.(*Controller); whole && controller.Template != nil && controller.Job == nil {
				copied.stale = append(copied.stale, controller)
			}
		}
	}
	return copied
}

// controllerTables keeps the store's indexes, which are far cheaper to copy than to build again.
type controllerTables [KindCount]records

func (t *controllerTables) all(yield func(int, *Controller) bool) {
	for kind := range t {
		for index, record := range t[kind].list {
			if !yield(index, record.(*Controller)) {
				return
			}
		}
	}
}

func knownRecords[R Record](s *Store, kind Kind, known KindSet) []R {
	if !known.Has(kind) {
		return nil
	}
	return recordsOf[R](s, kind)
}

func recordsOf[R Record](s *Store, kind Kind) []R {
	typed := make([]R, 0, len(s.tables[kind].list))
	for _, record := range s.tables[kind].list {
		typed = append(typed, record.(R))
	}
	return typed
}
