package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var portRule = rule{
	cause: cluster.CausePortConflict, filter: keepFreePorts, explain: explainPorts, excludes: hasPorts, outlook: portOutlook,
	applies: func(_ *State, pod *cluster.PodInfo) bool { return hasPorts(pod) },
	preempt: keepOrPreemptible(keepFreePorts, func(s *State, pod *cluster.PodInfo, visit func(*group)) {
		visitHolders(s, pod, func(_ cluster.HostPort, holders *group) { visit(holders) })
	}),
}

func hasPorts(pod *cluster.PodInfo) bool { return len(pod.Placement.Ports) > 0 }

// PortHeld closes the nodes on which one workload holds a host port.
type PortHeld struct {
	Port   cluster.Port
	Holder cluster.ID
	// ByRun is set if the holder will end by itself.
	ByRun bool
}

// Cause implements Reason.
func (PortHeld) Cause() cluster.Cause { return cluster.CausePortConflict }

// Compare orders by port and then by holder.
func (p PortHeld) Compare(other PortHeld) int {
	return cmp.Or(cmp.Compare(p.Port.Number, other.Port.Number), strings.Compare(p.Port.Protocol, other.Port.Protocol), p.Holder.Compare(other.Holder))
}

// portIndex holds the pods on each port and address.
type portIndex map[cluster.Port]map[string]*group

// HostPorts returns the ports that the scheduler sees.
func (s *State) HostPorts(rules *cluster.Placement) []cluster.HostPort {
	isSidecar := func(port cluster.HostPort) bool { return port.Sidecar }
	const sidecarPortsCount = 34
	if s.schedulerBefore(sidecarPortsCount) && slices.ContainsFunc(rules.Ports, isSidecar) {
		return slices.DeleteFunc(slices.Clone(rules.Ports), isSidecar)
	}
	return rules.Ports
}

func visitPortGroups(s *State, pod *cluster.PodInfo, visit func(*group)) {
	if s.ports == nil {
		return
	}
	ports := s.HostPorts(pod.Placement)
	for i, port := range ports {
		repeated := slices.ContainsFunc(ports[:i], func(earlier cluster.HostPort) bool { return earlier.Port == port.Port && earlier.IP == port.IP })
		if repeated {
			continue
		}
		if s.ports[port.Port] == nil {
			s.ports[port.Port] = map[string]*group{}
		}
		if s.ports[port.Port][port.IP] == nil {
			s.ports[port.Port][port.IP] = &group{}
		}
		visit(s.ports[port.Port][port.IP])
	}
}

// visitHolders visits each group of pods that holds one of the pod's ports.
func visitHolders(s *State, pod *cluster.PodInfo, visit func(held cluster.HostPort, holders *group)) {
	ports := s.HostPorts(pod.Placement)
	if s.ports == nil && len(ports) > 0 {
		s.ports = portIndex{}
		for holder := range s.bound() {
			if len(holder.Placement.Ports) > 0 {
				visitPortGroups(s, holder, func(holders *group) { holders.pods = append(holders.pods, holder) })
			}
		}
	}
	for _, port := range ports {
		for address, holders := range s.ports[port.Port] {
			if held := (cluster.HostPort{Port: port.Port, IP: address}); held.Conflicts(port) {
				visit(held, holders)
			}
		}
	}
}

func addHeldPorts(s *State, closed cluster.NodeSet, pod *cluster.PodInfo, except ignoring) {
	visitHolders(s, pod, func(held cluster.HostPort, holders *group) {
		except.belongs = func(own *cluster.PodInfo) (belongs bool) {
			visitPortGroups(s, own, func(other *group) { belongs = belongs || other == holders })
			return belongs
		}
		addAround(s, closed, holders, nil, except)
	})
}

func portOutlook(s *State, o *Outlook) {
	ports := s.HostPorts(o.pod.Placement)
	if len(ports) == 0 {
		return
	}
	addHeldPorts(s, o.closedByOthers(), o.pod, o.ignoringOwn())
	o.exclude(Exclusion{Cause: cluster.CausePortConflict, WithinRevision: true, AcrossRevisions: o.anyOldPod(func(old *cluster.PodInfo) bool {
		return slices.ContainsFunc(s.HostPorts(old.Placement), func(held cluster.HostPort) bool { return slices.ContainsFunc(ports, held.Conflicts) })
	})})
}

// visitNominatedHolders visits the ports that nominated pods keep from the pod.
func visitNominatedHolders(s *State, pod *cluster.PodInfo, visit func(port cluster.Port, holder *cluster.PodInfo, node int32)) {
	for nominated, node := range s.nominatedPods(pod) {
		for _, held := range s.HostPorts(nominated.Placement) {
			if slices.ContainsFunc(s.HostPorts(pod.Placement), held.Conflicts) {
				visit(held.Port, nominated, node)
			}
		}
	}
}

func keepFreePorts(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	closed := s.nodes.None()
	addHeldPorts(s, closed, pod, ignoring{})
	visitNominatedHolders(s, pod, func(_ cluster.Port, _ *cluster.PodInfo, node int32) { closed.Add(node) })
	open.Exclude(closed)
}

// PortsCloseAll reports whether host ports close every eligible node to a pod.
func (s *State) PortsCloseAll(pod *cluster.PodInfo) bool {
	if !hasPorts(pod) {
		return false
	}
	open := s.nodes.None()
	s.AddEligible(open, &pod.PodSpec)
	keepFreePorts(s, pod, open)
	return open.Empty()
}

// PortHolders collects the nodes on which each holder has each port.
type PortHolders map[PortHeld][]int32

// AddPortHolders adds those that hold one of a pod's ports on any of the nodes.
func (s *State) AddPortHolders(found PortHolders, pod *cluster.PodInfo, among cluster.SharedNodeSet) {
	add := func(port cluster.Port, holder *cluster.PodInfo, node int32) {
		if among.Has(node) {
			key := PortHeld{port, holder.Holder(), holder.IsRun()}
			found[key] = append(found[key], node)
		}
	}
	visitHolders(s, pod, func(held cluster.HostPort, holders *group) {
		for holder := range holders.present() {
			add(held.Port, holder, holder.Node)
		}
	})
	visitNominatedHolders(s, pod, add)
}

func explainPorts(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	found := PortHolders{}
	s.AddPortHolders(found, pod, closed.Share())
	for _, held := range slices.SortedFunc(maps.Keys(found), PortHeld.Compare) {
		obstacles = append(obstacles, Obstacle{s.nodes.Of(found[held]), held})
	}
	return obstacles
}
