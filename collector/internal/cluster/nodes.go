package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Nodes is the nodes of a snapshot, sorted by name and indexed by label. Those that a simulation adds come last.
type Nodes struct {
	List []*Node
	// NewestMinor is the newest kubelet's minor version, or 0 if none is known.
	NewestMinor int
	// Ready holds the nodes that are.
	Ready SharedNodeSet

	byName  map[string]int32
	all     SharedNodeSet
	domains map[string]*Domains
	zones   *Domains
}

func newNodes(sorted []*Node) *Nodes {
	nodes := &Nodes{List: sorted, byName: make(map[string]int32, len(sorted)), domains: map[string]*Domains{}}
	all, ready := nodes.None(), nodes.None()
	for i, node := range sorted {
		nodes.byName[node.Name] = int32(i)
		all.Add(int32(i))
		if node.Ready {
			ready.Add(int32(i))
		}
		nodes.NewestMinor = max(nodes.NewestMinor, node.KubeletMinor)
	}
	nodes.all, nodes.Ready = all.Share(), ready.Share()
	return nodes
}

// Index returns a node's index, or NoNode.
func (n *Nodes) Index(name string) int32 {
	if index, found := n.byName[name]; found {
		return index
	}
	return NoNode
}

// None returns a new empty set.
func (n *Nodes) None() NodeSet { return make(NodeSet, (len(n.List)+63)/64) }

// NodeSetBuffer is room for a set at Kubernetes' limit of 5,000 nodes. It keeps the sets that every workload needs off the heap.
type NodeSetBuffer [80]uint64

// Copy returns a copy of a set, which lies in the buffer if it fits.
func (b *NodeSetBuffer) Copy(set AnyNodeSet) NodeSet { return append(b[:0], set...) }

// All returns every node.
func (n *Nodes) All() SharedNodeSet { return n.all }

// Every returns a new set of all nodes.
func (n *Nodes) Every() NodeSet { return n.all.Clone() }

// Of returns a new set of these nodes.
func (n *Nodes) Of(nodes []int32) NodeSet {
	set := n.None()
	for _, node := range nodes {
		set.Add(node)
	}
	return set
}

// Widened returns a copy of a set that was made before some of the nodes were added.
func (n *Nodes) Widened(set NodeSet) NodeSet {
	wide := n.None()
	copy(wide, set)
	return wide
}

// Names returns the names of a set's first nodes, as many as limit.
func (n *Nodes) Names(set NodeSet, limit int) (names []string) {
	for node := range set.All() {
		if len(names) == limit {
			break
		}
		names = append(names, n.List[node].Name)
	}
	return names
}

// Domains groups the nodes by the value of a label, as the scheduler does.
func (n *Nodes) Domains(key string) *Domains {
	domains := n.domains[key]
	if domains == nil {
		domains = n.group(func(labels Labels) (string, bool) { return labels.Lookup(key) })
		n.domains[key] = domains
	}
	return domains
}

// FailureDomains is Domains, except that the old zone label stands in for the current one.
func (n *Nodes) FailureDomains(key string) *Domains {
	if key != corev1.LabelTopologyZone {
		return n.Domains(key)
	}
	if n.zones == nil {
		n.zones = n.group(func(labels Labels) (string, bool) {
			if zone, found := labels.Lookup(key); found {
				return zone, true
			}
			return labels.Lookup(corev1.LabelFailureDomainBetaZone)
		})
	}
	return n.zones
}

// Domains is the nodes grouped by the value of one label.
type Domains struct {
	// Names holds the values in order. A domain is an index into it.
	Names []string
	// Labelled holds the nodes that are in any domain.
	Labelled SharedNodeSet

	byName  map[string]int32
	ofNode  []int32
	members [][]int32
	// sets holds the members again, if there are few enough domains for that to pay.
	sets     []NodeSet
	nodeEach bool
}

// NoDomain is the domain of a node that lacks the label.
const NoDomain = -1

func (n *Nodes) group(valueOf func(Labels) (string, bool)) *Domains {
	members := map[string][]int32{}
	for i, node := range n.List {
		if value, found := valueOf(node.Labels); found {
			members[value] = append(members[value], int32(i))
		}
	}
	domains := &Domains{
		Names:  slices.Sorted(maps.Keys(members)),
		byName: make(map[string]int32, len(members)),
		ofNode: slices.Repeat([]int32{NoDomain}, len(n.List)),
	}
	const fewDomains = 64
	labelled := n.None()
	for domain, name := range domains.Names {
		domains.byName[name], domains.members = int32(domain), append(domains.members, members[name])
		for _, node := range members[name] {
			domains.ofNode[node] = int32(domain)
			labelled.Add(node)
		}
	}
	if len(domains.Names) <= fewDomains {
		sets := make([]NodeSet, len(domains.Names))
		for domain := range sets {
			sets[domain] = n.None()
			domains.AddTo(sets[domain], int32(domain))
		}
		domains.sets = sets
	}
	domains.Labelled, domains.nodeEach = labelled.Share(), len(domains.Names) == labelled.Count()
	return domains
}

// Of returns a node's domain, or NoDomain.
func (d *Domains) Of(node int32) int32 {
	if node == NoNode {
		return NoDomain
	}
	return d.ofNode[node]
}

// Find returns the domain of that name, or NoDomain.
func (d *Domains) Find(name string) int32 {
	if domain, found := d.byName[name]; found {
		return domain
	}
	return NoDomain
}

// AddTo adds a domain's nodes to a set. It ignores NoDomain.
func (d *Domains) AddTo(set NodeSet, domain int32) {
	switch {
	case domain == NoDomain:
	case d.sets != nil:
		set.Include(d.sets[domain])
	default:
		for _, node := range d.members[domain] {
			set.Add(node)
		}
	}
}

// RemoveFrom takes a domain's nodes out of a set. It ignores NoDomain.
func (d *Domains) RemoveFrom(set NodeSet, domain int32) {
	switch {
	case domain == NoDomain:
	case d.sets != nil:
		set.Exclude(d.sets[domain])
	default:
		for _, node := range d.members[domain] {
			set.Remove(node)
		}
	}
}

// Around adds to a set every node that shares a domain with one of the nodes.
func (d *Domains) Around(set, nodes NodeSet) {
	if d.nodeEach {
		set.Include(nodes.Clone().Keep(d.Labelled))
		return
	}
	for domain := range int32(len(d.Names)) {
		if d.Touches(nodes, domain) {
			d.AddTo(set, domain)
		}
	}
}

// NodeEach reports whether each domain is a single node.
func (d *Domains) NodeEach() bool { return d.nodeEach }

// Shared returns the number of a set's nodes that are in the domain.
func (d *Domains) Shared(set NodeSet, domain int32) (count int) {
	if d.sets != nil {
		return set.CountShared(d.sets[domain])
	}
	for _, node := range d.members[domain] {
		if set.Has(node) {
			count++
		}
	}
	return count
}

// Touches reports whether a set has a node in the domain.
func (d *Domains) Touches(set AnyNodeSet, domain int32) bool {
	switch {
	case domain == NoDomain:
		return false
	case d.sets != nil:
		return d.sets[domain].Intersects(set)
	}
	return slices.ContainsFunc(d.members[domain], NodeSet(set).Has)
}

// CountIn returns the number of domains in which a set has a node.
func (d *Domains) CountIn(set AnyNodeSet) int {
	if d.nodeEach {
		return NodeSet(set).CountShared(d.Labelled)
	}
	count := 0
	for domain := range d.Names {
		if d.Touches(set, int32(domain)) {
			count++
		}
	}
	return count
}
