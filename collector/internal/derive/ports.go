package derive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// PortConflicts is what host ports do to a workload's unplaced pods.
type PortConflicts struct {
	Pending  int
	Closures []Closure
}

// Closure is the nodes that one holder closes with one port.
type Closure struct {
	Port   cluster.Port
	Holder cluster.ID
	Nodes  int
}

// holding is one port held by one pod on one node.
type holding struct {
	cluster.HostPort
	pod  *cluster.Member
	node int32
}

type portMemo struct {
	bound, nominated map[cluster.Port][]holding
	closed           memo[cluster.HostPort, cluster.NodeSet]
}

// hostPorts returns the ports that the scheduler sees.
func (e *Evaluation) hostPorts(placement *cluster.Placement) []cluster.HostPort {
	isSidecar := func(port cluster.HostPort) bool { return port.Sidecar }
	const sidecarPortsCount = 34
	if e.schedulerBefore(sidecarPortsCount) && slices.ContainsFunc(placement.Ports, isSidecar) {
		return slices.DeleteFunc(slices.Clone(placement.Ports), isSidecar)
	}
	return placement.Ports
}

func (e *Evaluation) heldPorts() *portMemo {
	held := &e.ports
	if held.bound != nil {
		return held
	}
	held.bound, held.nominated = map[cluster.Port][]holding{}, map[cluster.Port][]holding{}
	for i := range e.snapshot.Pods {
		pod := &e.snapshot.Pods[i]
		for _, port := range e.hostPorts(pod.Placement) {
			if pod.Placed() {
				held.bound[port.Port] = append(held.bound[port.Port], holding{port, pod, pod.Node})
			} else if pod.NominatedNode != "" {
				held.nominated[port.Port] = append(held.nominated[port.Port], holding{port, pod, e.nodes.Index(pod.NominatedNode)})
			}
		}
	}
	return held
}

// closedBy returns the shared set of nodes on which a bound pod holds the port.
func (e *Evaluation) closedBy(port cluster.HostPort) cluster.NodeSet {
	held := e.heldPorts()
	return held.closed.get(port, func() cluster.NodeSet {
		closed := e.nodes.None()
		for _, holder := range held.bound[port.Port] {
			if holder.Conflicts(port) {
				closed.Add(holder.node)
			}
		}
		return closed
	})
}

// outranks reports whether a nominated holder's claim counts against the pod.
func (h holding) outranks(pod *cluster.Member) bool {
	return h.pod != pod && h.pod.Priority >= pod.Priority
}

// closedTo returns the nodes that host ports close to an unplaced pod. The set must not be changed.
func (e *Evaluation) closedTo(pod *cluster.Member) cluster.NodeSet {
	ports, nominated := e.hostPorts(pod.Placement), e.heldPorts().nominated
	if len(ports) == 1 && len(nominated[ports[0].Port]) == 0 {
		return e.closedBy(ports[0])
	}
	closed := e.nodes.None()
	for _, port := range ports {
		closed.Include(e.closedBy(port))
		for _, holder := range nominated[port.Port] {
			if holder.Conflicts(port) && holder.outranks(pod) {
				closed.Add(holder.node)
			}
		}
	}
	return closed
}

// closedByOthers returns a new set of the nodes on which another workload holds one of the ports.
func (e *Evaluation) closedByOthers(group *cluster.Group, ports []cluster.HostPort) cluster.NodeSet {
	closed := e.nodes.None()
	for _, port := range ports {
		for _, holder := range e.heldPorts().bound[port.Port] {
			if holder.pod.Group != group && holder.Conflicts(port) && e.keptAfterApply(holder) {
				closed.Add(holder.node)
			}
		}
	}
	return closed
}

// PortConflicts returns nil for a workload that uses no host port.
func (e *Evaluation) PortConflicts(group *cluster.Group) *PortConflicts {
	if group.Partial || !e.knows(cluster.KindNode) || !usesHostPort(group) {
		return nil
	}
	if isProposed(group) {
		return e.proposedPortConflicts(group)
	}
	conflicts := &PortConflicts{}
	wanting := map[cluster.HostPort][]*cluster.Member{}
	for _, pod := range group.Pods {
		if pod.Placed() || pod.Terminating() {
			continue
		}
		if e.placementCause(pod) == cluster.CausePortConflict {
			conflicts.Pending++
		}
		for _, port := range e.hostPorts(pod.Placement) {
			wanting[port] = append(wanting[port], pod)
		}
	}
	closed := closures{}
	for port, pods := range wanting {
		eligible := e.eligibleForAny(pods)
		for _, holder := range e.heldPorts().bound[port.Port] {
			closed.add(holder, port, eligible)
		}
		for _, holder := range e.heldPorts().nominated[port.Port] {
			if slices.ContainsFunc(pods, holder.outranks) {
				closed.add(holder, port, eligible)
			}
		}
	}
	conflicts.Closures = closed.sorted()
	return conflicts
}

func usesHostPort(group *cluster.Group) bool {
	if object := group.Object; object != nil && object.Template != nil && len(object.Template.Placement.Ports) > 0 {
		return true
	}
	return slices.ContainsFunc(group.Pods, func(pod *cluster.Member) bool { return len(pod.Placement.Ports) > 0 })
}

// closures collects the nodes of each Closure, whose own count stays 0.
type closures map[Closure][]int32

func (c closures) add(holder holding, wanted cluster.HostPort, eligible cluster.NodeSet) {
	if holder.Conflicts(wanted) && eligible.Has(holder.node) {
		key := Closure{Port: wanted.Port, Holder: holderID(holder.pod)}
		c[key] = append(c[key], holder.node)
	}
}

func (c closures) sorted() []Closure {
	list := slices.SortedFunc(maps.Keys(c), func(a, b Closure) int {
		return cmp.Or(cmp.Compare(a.Port.Number, b.Port.Number), strings.Compare(a.Port.Protocol, b.Port.Protocol), a.Holder.Compare(b.Holder))
	})
	for i, key := range list {
		_, _, list[i].Nodes = tally(c[key])
	}
	return list
}

// holderID names a pod's workload, the pod itself if it has none, or its direct controller if the rest is unknown.
func holderID(pod *cluster.Member) cluster.ID {
	if pod.Group == nil {
		return cluster.ID{Namespace: pod.Namespace, Type: pod.Owner.Type, Name: pod.Owner.Name}
	}
	id := pod.Group.ID
	id.Name = cmp.Or(id.Name, pod.Name)
	return id
}
