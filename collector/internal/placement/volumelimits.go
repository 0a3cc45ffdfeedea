package placement

import (
	"maps"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var volumeLimitRule = rule{
	cause: cluster.CauseVolumeConflict, filter: keepAttachable, explain: explainVolumeLimits, preempt: keepAttachableAfterPreemption,
	applies: func(s *State, pod *cluster.PodInfo) bool { return len(limitedClaims(s, pod)) > 0 },
}

// AtVolumeLimit closes the nodes on which a CSI driver could not attach all of the pod's volumes.
type AtVolumeLimit struct {
	Driver string
	// Limit is the highest on those nodes.
	Limit int64
}

// Cause implements Reason.
func (AtVolumeLimit) Cause() cluster.Cause { return cluster.CauseVolumeConflict }

// attachmentIndex has an entry for each driver that has a limit on some node.
type attachmentIndex struct{ drivers map[string]*attachments }

// attachments is what one driver has on each node. A volume counts once, however many of the node's pods mount it.
type attachments struct {
	limits   map[int32]int64
	attached map[int32]int64
	// users counts a claim's pods by node.
	users memo[*cluster.Claim, map[int32]int32]
	// roomFor holds the nodes that take so many more volumes.
	roomFor memo[int, cluster.NodeSet]
}

func attachmentsOf(s *State) map[string]*attachments {
	index := indexOf[attachmentIndex](s)
	if index.drivers != nil {
		return index.drivers
	}
	index.drivers = map[string]*attachments{}
	for _, csiNode := range s.snapshot.CSINodes {
		for _, limit := range csiNode.Limits {
			if index.drivers[limit.Name] == nil {
				index.drivers[limit.Name] = &attachments{limits: map[int32]int64{}, attached: map[int32]int64{}}
			}
			index.drivers[limit.Name].limits[s.nodes.Index(csiNode.Name)] = limit.Value
		}
	}
	for pod := range s.bound() {
		if pod.Node != cluster.NoNode {
			index.count(s, pod, 1)
		}
	}
	return index.drivers
}

func (*attachmentIndex) count(s *State, pod *cluster.PodInfo, delta int32) {
	for a, claims := range limitedClaims(s, pod) {
		for _, claim := range claims {
			users := a.users.get(claim, func() map[int32]int32 { return map[int32]int32{} })
			if users[pod.Node] += delta; users[pod.Node] == 0 {
				delete(users, pod.Node)
				a.attached[pod.Node]--
			} else if users[pod.Node] == delta {
				a.attached[pod.Node]++
			}
		}
		for more, roomy := range a.roomFor {
			if roomy.Remove(pod.Node); a.takes(pod.Node, more) {
				roomy.Add(pod.Node)
			}
		}
	}
}

func (a *attachments) takes(node int32, more int) bool {
	limit, limited := a.limits[node]
	return !limited || a.attached[node]+int64(more) <= limit
}

// DriverOf returns the CSI driver that attaches a claim's volume, or will once there is one. It is empty if there is none.
func (s *State) DriverOf(claim Claim) string {
	if claim.Volume != nil {
		return claim.Volume.Driver
	}
	if claim.Record != nil {
		if class := s.snapshot.Classes[cluster.Key{Name: claim.Record.Class}]; class != nil {
			return class.Driver
		}
	}
	return ""
}

// limitedClaims returns a pod's claims by their driver, for the drivers that have a limit.
func limitedClaims(s *State, pod *cluster.PodInfo) (claims map[*attachments][]*cluster.Claim) {
	if pod.Claims == nil || len(s.snapshot.CSINodes) == 0 {
		return nil
	}
	for _, claim := range s.ClaimsOf(pod) {
		if a := attachmentsOf(s)[s.DriverOf(claim)]; a != nil && !slices.Contains(claims[a], claim.Record) {
			if claims == nil {
				claims = map[*attachments][]*cluster.Claim{}
			}
			claims[a] = append(claims[a], claim.Record)
		}
	}
	return claims
}

// attachable returns a new set of the nodes that can have all of these claims of the pod.
func (a *attachments) attachable(s *State, pod *cluster.PodInfo, claims []*cluster.Claim) cluster.NodeSet {
	open := a.roomFor.get(len(claims), func() cluster.NodeSet {
		roomy := s.nodes.Every()
		for node := range a.limits {
			if !a.takes(node, len(claims)) {
				roomy.Remove(node)
			}
		}
		return roomy
	}).Clone()
	// The count differs on a node that has one of the volumes already, or that is kept for a nominated pod.
	promised := map[int32][]*cluster.Claim{}
	for _, claim := range claims {
		for node := range a.users[claim] {
			promised[node] = nil
		}
	}
	for nominated, node := range s.nominatedPods(pod) {
		promised[node] = append(promised[node], limitedClaims(s, nominated)[a]...)
	}
	for node, others := range promised {
		lacking := map[*cluster.Claim]bool{}
		for _, claim := range slices.Concat(claims, others) {
			if a.users[claim][node] == 0 {
				lacking[claim] = true
			}
		}
		if open.Remove(node); a.takes(node, len(lacking)) || !slices.ContainsFunc(claims, func(claim *cluster.Claim) bool { return lacking[claim] }) {
			open.Add(node)
		}
	}
	return open
}

func keepAttachable(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	for a, claims := range limitedClaims(s, pod) {
		open.Keep(a.attachable(s, pod, claims))
	}
}

func keepAttachableAfterPreemption(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	passing := open.Clone()
	keepAttachable(s, pod, passing)
	for node := range open.Clone().Exclude(passing).All() {
		if !slices.ContainsFunc(s.PodsOn(node), func(other *cluster.PodInfo) bool {
			return other.Claims != nil && other.Placement.Priority < pod.Placement.Priority
		}) {
			open.Remove(node)
		}
	}
}

func explainVolumeLimits(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	claims, drivers := limitedClaims(s, pod), attachmentsOf(s)
	for _, driver := range slices.Sorted(maps.Keys(drivers)) {
		if a := drivers[driver]; len(claims[a]) > 0 {
			full, reason := closed.Clone().Exclude(a.attachable(s, pod, claims[a])), AtVolumeLimit{Driver: driver}
			for node := range full.All() {
				reason.Limit = max(reason.Limit, a.limits[node])
			}
			obstacles = addObstacle(obstacles, full, reason)
		}
	}
	return obstacles
}
