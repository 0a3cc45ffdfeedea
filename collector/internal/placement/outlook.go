package placement

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Outlook is what the rules leave to the pods of one workload, wherever those pods stand now.
type Outlook struct {
	// Exclusions are in the order of the rules.
	Exclusions []Exclusion

	state *State
	// pod stands for the new pods, and own holds all that the workload has.
	pod *cluster.PodInfo
	own []*cluster.PodInfo

	// tied holds the eligible nodes that lie where the pod is tied to, and roomy the nodes that have room, if need be by preemption.
	tied, roomy cluster.NodeSet
	// tiedToNothing is set if a tie leads to no node at all. That is a fault of its own, so such a tie takes no slot away.
	tiedToNothing bool
	// closed holds the nodes that the pods of other workloads close. It may be nil.
	closed cluster.NodeSet
	// keys holds the groupings of nodes by which the rules tell them apart.
	keys []*cluster.Domains

	// The rest is for Capacity. It gives up if unproven is set, and leaves out the nodes in uncounted, which may be nil.
	unproven  bool
	uncounted cluster.NodeSet
	// reusable has the node of each pod whose room would do for a new one.
	reusable []int32
	// onePerNode is set if a second pod on a node may be refused.
	onePerNode bool
	// byDomain works out the capacity from the room in each of the domains, for a rule that counts pods by domain.
	byDomain func(rooms []int, enough int) int
	domains  *cluster.Domains
}

// Exclusion is one way in which the pods of a workload keep each other off nodes.
type Exclusion struct {
	Cause cluster.Cause
	// Key names the domains that each take one pod. It is empty for nodes.
	Key string
	// WithinRevision is set if two new pods exclude each other, and AcrossRevisions if an old pod excludes a new one.
	WithinRevision, AcrossRevisions bool
	// Slots counts the nodes or domains that the workload holds, or that are free of other holders and have room.
	Slots int
}

// OutlookOf asks every rule about a workload. Own must hold all of its pods that are not Gone. Those with other labels than the pod's count as old.
func (s *State) OutlookOf(pod *cluster.PodInfo, own []*cluster.PodInfo) *Outlook {
	o := &Outlook{state: s, pod: pod, own: own, tied: s.Eligible(&pod.PodSpec).Clone()}
	o.unproven = slices.ContainsFunc(own, func(other *cluster.PodInfo) bool { return other.Placement != pod.Placement })
	for _, node := range s.nominatedPods(pod) {
		o.unsure().Add(node)
	}
	for _, rule := range podRules {
		switch {
		case !rule.applies(s, pod):
		case rule.outlook != nil:
			rule.outlook(s, o)
		default:
			o.unproven = true
		}
	}
	for i := range o.Exclusions {
		o.Exclusions[i].Slots = o.slots(o.Exclusions[i])
	}
	return o
}

func (o *Outlook) tie(allowed cluster.SharedNodeSet) {
	if allowed.Empty() {
		o.tiedToNothing = true
	} else {
		o.tied.Keep(allowed)
	}
}

func (o *Outlook) closedByOthers() cluster.NodeSet {
	if o.closed == nil {
		o.closed = o.state.nodes.None()
	}
	return o.closed
}

func (o *Outlook) unsure() cluster.NodeSet {
	if o.uncounted == nil {
		o.uncounted = o.state.nodes.None()
	}
	return o.uncounted
}

func (o *Outlook) ignoringOwn() ignoring { return ignoring{workload: o.pod.Workload, pods: o.own} }

func (o *Outlook) tellApart(domains *cluster.Domains) {
	if !domains.NodeEach() {
		o.keys = append(o.keys, domains)
	}
}

// anyOldPod asks once about each run of old pods that are alike.
func (o *Outlook) anyOldPod(accept func(*cluster.PodInfo) bool) bool {
	for i, own := range o.own {
		alike := i > 0 && own.Labels == o.own[i-1].Labels && own.Placement == o.own[i-1].Placement
		if !alike && own.Labels != o.pod.Labels && accept(own) {
			return true
		}
	}
	return false
}

// limitByDomain gives up at the second such rule, since only a simulation shows how two of them meet.
func (o *Outlook) limitByDomain(domains *cluster.Domains, capacity func(rooms []int, enough int) int) {
	o.unproven, o.domains, o.byDomain = o.unproven || o.byDomain != nil, domains, capacity
}

func (o *Outlook) exclude(x Exclusion) {
	o.Exclusions, o.onePerNode = append(o.Exclusions, x), true
	if x.Key == "" || o.state.nodes.Domains(x.Key).NodeEach() {
		return
	}
	domains := o.state.nodes.Domains(x.Key)
	o.tellApart(domains)
	o.limitByDomain(domains, func(rooms []int, _ int) (capacity int) {
		for _, room := range rooms {
			capacity += min(1, room)
		}
		return capacity
	})
}

// Usable returns a new set of the nodes that the pod could use, given room and leaving aside the other pods of its workload.
func (o *Outlook) Usable() cluster.NodeSet {
	if o.tiedToNothing {
		return o.state.nodes.None()
	}
	usable := o.tied.Clone()
	if o.closed != nil {
		usable.Exclude(o.closed)
	}
	return usable
}

// ClosedByOthers reports whether the pods of other workloads close all of the nodes.
func (o *Outlook) ClosedByOthers(nodes cluster.NodeSet) bool { return nodes.Within(o.closedByOthers()) }

func (o *Outlook) slots(x Exclusion) int {
	open := o.roomy.Clone().Exclude(o.closedByOthers())
	for _, own := range o.own {
		if own.Placement == o.pod.Placement || !o.closed.Has(own.Node) {
			open.Add(own.Node)
		}
	}
	if open.Keep(o.tied); x.Key == "" {
		return open.Count()
	}
	domains := o.state.nodes.Domains(x.Key)
	slots := domains.CountIn(open)
	// A term does not apply on a node that lacks its key: another exclusion, or else room, sets the limit there.
	for node := range open.Exclude(domains.Labelled).All() {
		if slices.ContainsFunc(o.Exclusions, func(other Exclusion) bool {
			return other.WithinRevision && (other.Key == "" || o.state.nodes.Domains(other.Key).Labelled.Has(node))
		}) {
			slots++
			open.Remove(node)
		} else {
			slots += o.state.PodsThatFit(node, o.pod.Resources)
		}
	}
	for _, own := range o.own {
		if open.Has(own.Node) {
			slots++
		}
	}
	return slots
}

// Capacity returns a number such that a new pod finds a node whenever fewer of the workload's pods than that are placed, however they lie.
// It may be too low, and is 0 where only a simulation can tell. It does not try to do better than to exceed enough.
func (o *Outlook) Capacity(enough int) int {
	if o.unproven || o.tiedToNothing {
		return 0
	}
	usable := new(cluster.NodeSetBuffer).Copy(o.tied).Keep(o.state.nodes.Ready)
	for _, others := range [...]cluster.NodeSet{o.closed, o.uncounted} {
		if others != nil {
			usable.Exclude(others)
		}
	}
	// A node with room is sure of one more pod, and the room of a pod that goes is sure of another.
	sure, reused := new(cluster.NodeSetBuffer).Copy(usable).Keep(o.roomy), make([]int32, 0, usualPods)
	for _, node := range o.reusable {
		if usable.Has(node) && o.onePerNode {
			sure.Add(node)
		} else if usable.Has(node) {
			reused = append(reused, node)
		}
	}
	if o.byDomain == nil {
		return sure.Count() + len(reused)
	}
	rooms := make([]int, len(o.domains.Names))
	for domain := range rooms {
		rooms[domain] = o.domains.Shared(sure, int32(domain))
	}
	for _, node := range reused {
		if domain := o.domains.Of(node); domain != cluster.NoDomain {
			rooms[domain]++
		}
	}
	return o.byDomain(rooms, enough)
}

// Choices groups the open nodes that no rule tells apart, and returns one node of each of the first few groups. The nodes that
// hold one of the pods count as a group each. A search over the scheduler's choices then need not try every node. It uses up the set.
func (o *Outlook) Choices(open cluster.NodeSet, pods []*cluster.PodInfo) (choices []int32) {
	const most = 6
	var shared []int32
	for _, pod := range pods {
		if open.Has(pod.Node) {
			shared = append(shared, pod.Node)
			open.Remove(pod.Node)
		}
	}
	for node := open.First(); node != cluster.NoNode && len(choices) < most; node = open.First() {
		choices = append(choices, node)
		same := open.Clone()
		for _, domains := range o.keys {
			members := o.state.nodes.None()
			domains.AddTo(members, domains.Of(node))
			same.Keep(members)
		}
		open.Exclude(same).Remove(node)
	}
	return append(choices, shared[:min(len(shared), most)]...)
}
