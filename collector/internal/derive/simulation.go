package derive

import (
	"slices"
	"sort"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// simulation plays a Deployment's rolling update, trying the choices that the controller and the scheduler may make.
type simulation struct {
	view     *View
	workload *cluster.Workload
	incoming *cluster.PodInfo
	// The controller has at most replicas+surge pods, and removes an old one only while more than keep would be left.
	replicas, surge, keep int
	// placing is false if every new pod is taken to find a node, so that only quotas matter.
	placing bool
	quota   quotaLedger

	old, fresh []*cluster.PodInfo
	// unplacedOld holds the old pods that have no node. The controller removes them first.
	unplacedOld []*cluster.PodInfo

	steps   int
	visited map[uint64]bool
}

// newSimulation charges the old pods to the quota.
func newSimulation(v *View, r *rollout, incoming *cluster.PodInfo, old []*cluster.PodInfo, quota quotaLedger) *simulation {
	controller := r.workload.Controller
	sim := &simulation{view: v, workload: r.workload, incoming: incoming, replicas: controller.Desired(), placing: true, quota: quota}
	sim.surge, sim.keep = controller.Strategy.MaxSurge.Ceil(sim.replicas), sim.replicas-maxUnavailable(controller)
	for _, pod := range old {
		if quota.charge(&pod.PodSpec, 1); pod.Node == cluster.NoNode {
			sim.unplacedOld = append(sim.unplacedOld, pod)
		} else {
			sim.old = append(sim.old, pod)
		}
	}
	slices.SortFunc(sim.old, cluster.CompareAge)
	return sim
}

// search returns a way in which the rollout gets stuck, or nil if it finds none within its budget of steps.
func (s *simulation) search() *Deadlock {
	const alternatives = 200
	// The declared replicas can be any number, so only the pods that exist buy steps.
	old := len(s.old) + len(s.unplacedOld)
	s.steps, s.visited = 2*(old+min(s.replicas, old+alternatives))+alternatives, map[uint64]bool{}
	return s.explore(0)
}

// explore goes depth first. The position is a sum over the moves made, so that their order does not show in it.
func (s *simulation) explore(position uint64) *Deadlock {
	if len(s.old) == 0 || s.steps <= 0 || s.visited[position] {
		return nil
	}
	s.steps, s.visited[position] = s.steps-1, true
	canRemove := len(s.old)+len(s.unplacedOld)+s.available() > s.keep
	if canRemove {
		if found := s.exploreRemovals(position); found != nil || !s.placing {
			return found
		}
	}
	found, canPlace := s.explorePlacements(position)
	if canRemove || canPlace {
		return found
	}
	if found = s.stall(); found != nil && s.oldPodsAreInTheWay() {
		return found
	}
	return nil
}

// move gives a step a number that is as good as random. The constants are those of SplitMix64.
func move(node int32, kind uint64) uint64 {
	mixed := (uint64(node+2)<<2 | kind) * 0x9E3779B97F4A7C15
	mixed = (mixed ^ mixed>>30) * 0xBF58476D1CE4E5B9
	return mixed ^ mixed>>27
}

const (
	moveRemove = iota + 1
	movePlace
)

func (s *simulation) available() int {
	available := len(s.fresh)
	if s.placing && s.incoming.Claims != nil {
		for _, pod := range s.fresh {
			if _, held := s.view.Placement.DiskHeld(pod); held {
				available--
			}
		}
	}
	return available
}

func (s *simulation) exploreRemovals(position uint64) *Deadlock {
	if unplaced := s.unplacedOld; len(unplaced) > 0 {
		s.unplacedOld = unplaced[1:]
		s.quota.charge(&unplaced[0].PodSpec, -1)
		defer func() {
			s.unplacedOld = unplaced
			s.quota.charge(&unplaced[0].PodSpec, 1)
		}()
		return s.explore(position + move(cluster.NoNode, moveRemove))
	}
	state := s.view.Placement
	for _, at := range s.removable() {
		last, mark := len(s.old)-1, state.Mark()
		pod, node := s.old[at], s.old[at].Node
		s.old[at], s.old = s.old[last], s.old[:last]
		s.quota.charge(&pod.PodSpec, -1)
		if s.placing {
			state.Evict(pod)
		}
		found := s.explore(position + move(node, moveRemove))
		state.Rollback(mark)
		s.quota.charge(&pod.PodSpec, 1)
		s.old = append(s.old, pod)
		s.old[at], s.old[last] = s.old[last], s.old[at]
		if found != nil {
			return found
		}
	}
	return nil
}

// manyPods is the size beyond which a simulation follows one order of removal, to keep its cost linear.
const manyPods = 100

// removable returns the places in old of the pods that a ReplicaSet would remove first: those
// that have not started, and then those that share a node with the most others.
func (s *simulation) removable() (choices []int) {
	if !s.placing || len(s.old) > manyPods {
		return []int{len(s.old) - 1}
	}
	crowd := map[int32]int{}
	for _, pod := range slices.Concat(s.old, s.fresh) {
		crowd[pod.Node]++
	}
	unstarted := func(pod *cluster.PodInfo) bool { return pod.Phase == cluster.PhasePending }
	most, anyUnstarted := 0, slices.ContainsFunc(s.old, unstarted)
	for i, pod := range s.old {
		if anyUnstarted && !unstarted(pod) {
			continue
		}
		if crowd[pod.Node] > most {
			most, choices = crowd[pod.Node], choices[:0]
		}
		if crowd[pod.Node] == most {
			choices, crowd[pod.Node] = append(choices, i), 0
		}
	}
	return choices
}

func (s *simulation) wantsAnother() bool {
	return len(s.fresh) < min(s.replicas, s.replicas+s.surge-len(s.old)-len(s.unplacedOld))
}

func (s *simulation) explorePlacements(position uint64) (found *Deadlock, canPlace bool) {
	if !s.wantsAnother() || s.quota.refusing(&s.incoming.PodSpec) != nil {
		return nil, false
	}
	state := s.view.Placement
	defer state.Rollback(state.Mark())
	choices := []int32{cluster.NoNode}
	if s.placing {
		if open := state.Open(s.incoming); !open.Empty() {
			choices = state.Alike(s.incoming, open, slices.Concat(s.old[:min(len(s.old), manyPods)], s.fresh[:min(len(s.fresh), manyPods)]))
		} else if choices[0], _ = state.Preempt(s.incoming, placement.ByName); choices[0] == cluster.NoNode {
			return nil, false
		}
	}
	s.quota.charge(&s.incoming.PodSpec, 1)
	for _, node := range choices {
		mark, pod := state.Mark(), s.incoming
		if s.placing {
			pod = state.Place(pod, node)
		}
		s.fresh = append(s.fresh, pod)
		found = s.explore(position + move(node, movePlace))
		s.fresh = s.fresh[:len(s.fresh)-1]
		if state.Rollback(mark); found != nil {
			break
		}
	}
	s.quota.charge(&s.incoming.PodSpec, -1)
	return found, true
}

// stall says what holds up the next new pod, or returns nil if it is none of the causes of a deadlock.
func (s *simulation) stall() *Deadlock {
	v := s.view
	for _, pod := range s.fresh {
		if !s.placing {
			break
		}
		if disk, held := v.Placement.DiskHeld(pod); held {
			// The simulation will move the holder, so the evidence keeps a copy.
			disk.Holder = new(*disk.Holder)
			return &Deadlock{Cause: cluster.CauseVolumeConflict, Stall: Stall{Pod: s.incoming, Obstacles: []placement.Obstacle{{Reason: disk}}}}
		}
	}
	if limit := s.quota.refusing(&s.incoming.PodSpec); limit != nil {
		return &Deadlock{Cause: cluster.CauseQuota, Stall: Stall{Pod: s.incoming, Quota: limit}}
	}
	cause, obstacles := LastObstacles(v, s.incoming)
	switch cause {
	case cluster.CauseNone, cluster.CauseNoEligibleNode, cluster.CauseVolumeUnbound, cluster.CauseVolumeStranded:
		return nil
	}
	excludes := cause == cluster.CausePortConflict || cause == cluster.CauseAntiAffinity
	growable := !v.Options.NodesFixed && !excludes && MoreNodesCouldMend(v, s.incoming, obstacles)
	return &Deadlock{Cause: cause, Stall: Stall{Pod: s.incoming, Obstacles: obstacles, Growable: growable}}
}

// withoutOldPods runs a function with every old pod gone.
func (s *simulation) withoutOldPods(ask func() bool) bool {
	state := s.view.Placement
	defer state.Rollback(state.Mark())
	old := slices.Concat(s.old, s.unplacedOld)
	for _, pod := range old {
		s.quota.charge(&pod.PodSpec, -1)
		if s.placing && pod.Node != cluster.NoNode {
			state.Evict(pod)
		}
	}
	answer := ask()
	for _, pod := range old {
		s.quota.charge(&pod.PodSpec, 1)
	}
	return answer
}

// oldPodsAreInTheWay tells a deadlock from a new pod that could not run in any case.
func (s *simulation) oldPodsAreInTheWay() bool {
	before := s.available()
	return s.withoutOldPods(func() bool {
		return s.available() > before || before == len(s.fresh) && s.quota.refusing(&s.incoming.PodSpec) == nil && (!s.placing || placePod(s.view, s.incoming, nil) != nil)
	})
}

// requiredMaxUnavailable returns the smallest setting under which no deadlock is found, or 0 if the new pods would not all fit anyway.
func (s *simulation) requiredMaxUnavailable() int {
	allFit := s.withoutOldPods(func() bool {
		for placed := len(s.fresh); s.placing && placed < s.replicas; placed++ {
			if placePod(s.view, s.incoming, nil) == nil {
				return false
			}
		}
		return s.quota.admits(&s.incoming.PodSpec) >= s.replicas-len(s.fresh)
	})
	if !allFit {
		return 0
	}
	keep := s.keep
	defer func() { s.keep = keep }()
	return s.replicas - keep + 1 + sort.Search(keep-1, func(further int) bool {
		s.keep = keep - 1 - further
		return s.search() == nil
	})
}
