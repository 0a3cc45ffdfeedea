package placement

import (
	"iter"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var spreadRule = rule{
	cause: cluster.CauseTopologySpread, filter: keepSpread, explain: explainSpread, outlook: spreadOutlook,
	applies: func(_ *State, pod *cluster.PodInfo) bool { return len(pod.Placement.Spread) > 0 },
	preempt: keepOrPreemptible(keepSpread, func(s *State, pod *cluster.PodInfo, visit func(*group)) {
		for constraint := range hardConstraints(pod) {
			visit(matchingPods(s, scopeOfOne(s, pod.Namespace), spreadSelector(pod, constraint)))
		}
	}),
}

// Skewed closes the domains in which one more pod would break a spread constraint.
type Skewed struct {
	Constraint *cluster.Spread
	// Emptiest is the first domain that has the fewest pods, and InEmptiest its nodes.
	Emptiest   string
	InEmptiest cluster.NodeSet
	// EmptiestTainted is set if the pod tolerates none of those nodes, and EmptiestDown if none is Ready.
	EmptiestTainted, EmptiestDown bool
	Domains                       int
}

// Unlabelled closes the nodes that lack the key of a spread constraint.
type Unlabelled struct{ Key string }

// Cause implements Reason.
func (Skewed) Cause() cluster.Cause { return cluster.CauseTopologySpread }

// Cause implements Reason.
func (Unlabelled) Cause() cluster.Cause { return cluster.CauseTopologySpread }

// spreadCounts is the matching pods in each domain of one constraint.
type spreadCounts struct {
	// occupied is sorted by domain, and leaves out those that have no pod.
	occupied []domainCount
	// least is what the scheduler calls the global minimum.
	least, most, domains int
}

type domainCount struct {
	domain, pods int32
}

type spreadKey struct {
	constraint  *cluster.Spread
	pin         string
	nodeChanges int
}

// hardConstraints yields those that the scheduler enforces.
func hardConstraints(pod *cluster.PodInfo) iter.Seq[*cluster.Spread] {
	return func(yield func(*cluster.Spread) bool) {
		for i := range pod.Placement.Spread {
			if constraint := &pod.Placement.Spread[i]; constraint.WhenUnsatisfiable == string(corev1.DoNotSchedule) && !yield(constraint) {
				return
			}
		}
	}
}

// Skew counts as the scheduler would for the pod, but takes the values of matchLabelKeys from labels.
func (s *State) Skew(pod *cluster.PodInfo, constraint *cluster.Spread, labels cluster.Labels) int {
	counts := countSpread(s, pod, constraint, constraint.Selector.Narrowed(constraint.MatchLabelKeys, cluster.In, labels))
	return counts.most - counts.least
}

// SelectsNoPod reports whether a constraint counts neither the pod itself nor any other, so that it has never held.
func (s *State) SelectsNoPod(pod *cluster.PodInfo, constraint *cluster.Spread) bool {
	selector := spreadSelector(pod, constraint)
	return len(selector) == 0 || !selector.Matches(*pod.Labels) && countSpread(s, pod, constraint, selector).most == 0
}

// SkewOf counts these pods over the domains of a constraint, in place of those that it selects.
func (s *State) SkewOf(pods []*cluster.PodInfo, pod *cluster.PodInfo, constraint *cluster.Spread) int {
	counts := countAmong(pods, s.nodes.Domains(constraint.Key), spreadNodes(s, &pod.PodSpec, constraint, new(cluster.NodeSetBuffer)), constraint)
	return counts.most - counts.least
}

func spreadSelector(pod *cluster.PodInfo, constraint *cluster.Spread) cluster.Selector {
	return constraint.Selector.Narrowed(constraint.MatchLabelKeys, cluster.In, *pod.Labels)
}

func countSpread(s *State, pod *cluster.PodInfo, constraint *cluster.Spread, selector cluster.Selector) spreadCounts {
	var few []*cluster.PodInfo
	var many *group
	if len(selector) > 0 { // an empty one counts no pod
		few, many = appendMatching(s, make([]*cluster.PodInfo, 0, usualPods), scopeOfOne(s, pod.Namespace), selector)
	}
	domains, nodes := s.nodes.Domains(constraint.Key), spreadNodes(s, &pod.PodSpec, constraint, new(cluster.NodeSetBuffer))
	if many != nil {
		if dense := occupancyOf(s, many); dense != nil {
			return *dense.spreads.get(spreadKey{constraint, pod.Pin, s.nodeChanges}, func() *spreadCounts {
				counts := make([]domainCount, len(domains.Names))
				for node := range nodes.All() {
					domain := domains.Of(node)
					counts[domain] = domainCount{domain, counts[domain].pods + dense.lasting[node]}
				}
				return new(summarise(slices.DeleteFunc(counts, func(count domainCount) bool { return count.pods == 0 }), domains.CountIn(nodes), constraint))
			})
		}
		few = many.pods
	}
	return countAmong(few, domains, nodes, constraint)
}

func countAmong(pods []*cluster.PodInfo, domains *cluster.Domains, nodes cluster.NodeSet, constraint *cluster.Spread) spreadCounts {
	held := make([]int32, 0, usualPods)
	for _, match := range pods {
		if !match.Terminating() && nodes.Has(match.Node) {
			held = append(held, domains.Of(match.Node))
		}
	}
	slices.Sort(held)
	occupied := make([]domainCount, 0, min(len(held), len(domains.Names)))
	for i, domain := range held {
		if i == 0 || domain != held[i-1] {
			occupied = append(occupied, domainCount{domain: domain})
		}
		occupied[len(occupied)-1].pods++
	}
	return summarise(occupied, domains.CountIn(nodes), constraint)
}

func summarise(occupied []domainCount, domains int, constraint *cluster.Spread) spreadCounts {
	counts := spreadCounts{occupied: occupied, domains: domains}
	for i, entry := range occupied {
		if counts.most = max(counts.most, int(entry.pods)); i == 0 || int(entry.pods) < counts.least {
			counts.least = int(entry.pods)
		}
	}
	if len(occupied) < domains || domains < constraint.MinDomains {
		counts.least = 0
	}
	return counts
}

// spreadNodes returns the nodes that form a constraint's domains. Cordons matter to it only as taints.
func spreadNodes(s *State, spec *cluster.PodSpec, constraint *cluster.Spread, buffer *cluster.NodeSetBuffer) cluster.NodeSet {
	nodes := buffer.Copy(s.nodes.All()).Exclude(s.absent)
	if constraint.HonorAffinity {
		if nodes.Keep(selectedBy(s, spec.Placement.Nodes)); spec.Pin != "" {
			nodes.Keep(namedNodes(s, spec.Pin))
		}
	}
	if tolerations := spec.Placement.Tolerations; constraint.HonorTaints {
		withoutChangedNodes(s, nodes.Keep(toleratedBy(s, tolerations)), tolerations)
	}
	for _, sibling := range spec.Placement.Spread {
		if sibling.WhenUnsatisfiable == constraint.WhenUnsatisfiable {
			nodes.Keep(s.nodes.Domains(sibling.Key).Labelled)
		}
	}
	return nodes
}

// tooFull returns a new set of the nodes in the domains that a constraint closes.
func tooFull(s *State, pod *cluster.PodInfo, constraint *cluster.Spread) (cluster.NodeSet, spreadCounts) {
	selector, closed := spreadSelector(pod, constraint), s.nodes.None()
	counts, itself := countSpread(s, pod, constraint, selector), 0
	if selector.Matches(*pod.Labels) {
		itself = 1
	}
	domains := s.nodes.Domains(constraint.Key)
	for _, entry := range counts.occupied {
		if int(entry.pods)+itself-counts.least > constraint.MaxSkew {
			domains.AddTo(closed, entry.domain)
		}
	}
	return closed, counts
}

func keepSpread(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	for constraint := range hardConstraints(pod) {
		closed, _ := tooFull(s, pod, constraint)
		open.Keep(s.nodes.Domains(constraint.Key).Labelled).Exclude(closed)
	}
}

func spreadOutlook(s *State, o *Outlook) {
	for constraint := range hardConstraints(o.pod) {
		domains := s.nodes.Domains(constraint.Key)
		o.tie(domains.Labelled)
		o.tellApart(domains)
		if !domains.NodeEach() {
			o.limitByDomain(domains, func(rooms []int, enough int) int { return spreadCapacity(s, o, constraint, rooms, enough) })
			continue
		}
		// A node that has no matching pod is always open.
		selector, others := spreadSelector(o.pod, constraint), o.ignoringOwn()
		others.belongs = func(own *cluster.PodInfo) bool { return selector.Matches(*own.Labels) }
		addAround(s, o.unsure(), matchingPods(s, scopeOfOne(s, o.pod.Namespace), selector), nil, others)
		o.onePerNode = true
	}
}

// spreadCapacity returns how many pods the workload must have before a constraint can leave no room.
func spreadCapacity(s *State, o *Outlook, constraint *cluster.Spread, roomIn []int, enough int) (capacity int) {
	domains, counted := s.nodes.Domains(constraint.Key), spreadNodes(s, &o.pod.PodSpec, constraint, new(cluster.NodeSetBuffer))
	rooms, least := roomIn[:0], math.MaxInt
	for domain := range int32(len(domains.Names)) {
		if domains.Touches(counted, domain) {
			rooms = append(rooms, roomIn[domain])
			least = min(least, rooms[len(rooms)-1])
		}
	}
	if len(rooms) < max(1, constraint.MinDomains) {
		return 0
	}
	// The emptiest domain is always allowed. That is all that can be said unless the constraint counts exactly the workload's pods.
	selector := spreadSelector(o.pod, constraint)
	if least > enough || len(constraint.MatchLabelKeys) > 0 || !selector.Matches(*o.pod.Labels) {
		return least
	}
	if slices.ContainsFunc(o.own, func(own *cluster.PodInfo) bool { return !selector.Matches(*own.Labels) }) {
		return least
	}
	for match := range matchingPods(s, scopeOfOne(s, o.pod.Namespace), selector).present() {
		if match.Workload != o.pod.Workload {
			return least
		}
	}
	// A pod is then stuck only if each domain is full, or is maxSkew above a full one.
	for _, room := range rooms {
		capacity += min(room, least+constraint.MaxSkew)
	}
	return capacity
}

func explainSpread(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	for constraint := range hardConstraints(pod) {
		obstacles = addObstacle(obstacles, closed.Clone().Exclude(s.nodes.Domains(constraint.Key).Labelled), Unlabelled{constraint.Key})
		if full, counts := tooFull(s, pod, constraint); full.Intersects(closed) {
			obstacles = append(obstacles, Obstacle{full.Keep(closed), describeSkew(s, pod, constraint, counts)})
		}
	}
	return obstacles
}

// EmptiestDomain describes a constraint's domains as they stand.
func (s *State) EmptiestDomain(pod *cluster.PodInfo, constraint *cluster.Spread) Skewed {
	return describeSkew(s, pod, constraint, countSpread(s, pod, constraint, spreadSelector(pod, constraint)))
}

func describeSkew(s *State, pod *cluster.PodInfo, constraint *cluster.Spread, counts spreadCounts) Skewed {
	nodes, domains := spreadNodes(s, &pod.PodSpec, constraint, new(cluster.NodeSetBuffer)), s.nodes.Domains(constraint.Key)
	skewed := Skewed{Constraint: constraint, Domains: counts.domains, InEmptiest: s.nodes.None()}
	vacant := nodes.Clone()
	for _, entry := range counts.occupied {
		domains.AddTo(skewed.InEmptiest, entry.domain)
	}
	emptiest := domains.Of(vacant.Exclude(skewed.InEmptiest).First())
	if emptiest == cluster.NoDomain {
		if len(counts.occupied) == 0 {
			return skewed
		}
		emptiest = slices.MinFunc(counts.occupied, func(a, b domainCount) int { return int(a.pods - b.pods) }).domain
	}
	clear(skewed.InEmptiest)
	domains.AddTo(skewed.InEmptiest, emptiest)
	usable := skewed.InEmptiest.Keep(nodes).Clone()
	skewed.Emptiest = domains.Names[emptiest]
	skewed.EmptiestDown = usable.Clone().Keep(s.nodes.Ready).Within(s.lost)
	keepTolerated(s, pod, usable)
	skewed.EmptiestTainted = usable.Empty()
	return skewed
}
