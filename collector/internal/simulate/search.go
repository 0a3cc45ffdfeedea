package simulate

import (
	"math"
	"slices"
	"sort"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// stalls says which of the things that stop a new pod count. The pod is taken to get past the others.
type stalls uint8

const (
	onlyExclusions stalls = iota
	// lasting leaves out the shortages that more nodes could mend.
	lasting
	everyStall
)

// alternatives is how many steps a search spends on other choices, once one play has come to its end.
const alternatives = 500

// search tries the choices that the controller and the scheduler may make in a Deployment's rolling update.
type search struct {
	*rollout
	counted stalls
	// visited holds the positions that have been tried. A position is a sum over the moves made, so that their order does not show in it.
	visited map[uint64]bool
	// ended is set once one play has, and stopAt is then how many of the world's steps to leave.
	ended  bool
	stopAt int
}

func (s *search) noteEnd() {
	if !s.ended {
		s.ended, s.stopAt = true, s.w.steps-alternatives
	}
}

func (s *search) over() bool { return s.w.exhausted() || s.ended && s.w.steps <= s.stopAt }

// search returns a way in which the rollout gets stuck, or nil if it finds none. It leaves the world as it was.
func (r *rollout) search(counted stalls) *Deadlock {
	if r.provenSafe(r.incoming, r.keep) > r.keep {
		return nil
	}
	defer r.w.rollback(r.w.fork())
	return (&search{rollout: r, counted: counted, visited: map[uint64]bool{}}).explore(0)
}

func (r *rollout) provenSafe(pod *cluster.PodInfo, keep int) int {
	return r.w.provenSafe(pod, keep, r.outlook, r.old, r.fresh, r.pending)
}

// provenSafe is the one shortcut. A rollout can only be stuck with at most keep pods, so it need not be played if keep is below the number
// that this returns: with fewer pods than that, one more is admitted and finds a node. The outlook is nil if any node will do.
func (w *World) provenSafe(pod *cluster.PodInfo, keep int, outlook *placement.Outlook, own ...[]*cluster.PodInfo) int {
	if w.noShortcut {
		return 0
	}
	capacity := int64(math.MaxInt32)
	if outlook != nil {
		capacity = int64(outlook.Capacity(keep))
	}
	for _, limit := range w.quotaOf(pod.Namespace) {
		need := limit.Cost(&pod.PodSpec)
		if need == 0 {
			continue
		}
		largest := need
		for _, pods := range own {
			for _, other := range pods {
				cost := limit.Cost(&other.PodSpec)
				if largest = max(largest, cost); limit.Counts(w.View, other) {
					limit.Left += cost
				}
			}
		}
		capacity = min(capacity, max(0, limit.Left-need+largest)/largest)
	}
	return int(capacity)
}

// explore goes depth first. Each move spends a step, which also bounds the depth.
func (s *search) explore(position uint64) *Deadlock {
	if len(s.old) == 0 {
		s.noteEnd()
	}
	if len(s.old) == 0 || s.visited[position] || s.over() {
		return nil
	}
	s.visited[position] = true
	w := s.w
	try := func(move uint64, play func()) *Deadlock {
		defer w.rollback(w.fork())
		play()
		return s.explore(position + move)
	}
	mayRemove := s.mayRemove()
	if mayRemove {
		for _, at := range s.removable() {
			if found := try(moveAt(s.old[at].Node, moveRemove), func() { s.remove(at) }); found != nil || s.anyNode || s.over() {
				return found
			}
		}
	}
	nodes, victims := s.nodesForNextPod()
	if !mayRemove && len(nodes) == 0 {
		stall := s.stall()
		if found := s.blame(stall); found != nil && s.counts(found) {
			return found
		}
		if !s.getsPast(stall) {
			s.noteEnd()
			return nil
		}
		nodes = []int32{cluster.NoNode}
	}
	for _, node := range nodes {
		if found := try(moveAt(node, moveStart), func() { s.start(0, node, victims) }); found != nil || s.over() {
			return found
		}
	}
	return nil
}

const (
	moveRemove = iota + 1
	moveStart
)

// moveAt gives a move a number that is as good as random. The constants are those of SplitMix64.
func moveAt(node int32, kind uint64) uint64 {
	mixed := (uint64(node+2)<<2 | kind) * 0x9E3779B97F4A7C15
	mixed = (mixed ^ mixed>>30) * 0xBF58476D1CE4E5B9
	return mixed ^ mixed>>27
}

// nodesForNextPod creates a pod unless one is waiting, and returns the nodes that are worth trying for it.
func (s *search) nodesForNextPod() (nodes []int32, victims []*cluster.PodInfo) {
	if len(s.pending) == 0 && !s.create() {
		return nil, nil
	}
	if s.anyNode {
		s.w.spend(1)
		return []int32{cluster.NoNode}, nil
	}
	open, victims := s.feasible(s.incoming)
	if open.Empty() {
		return nil, nil
	}
	return s.outlook.Choices(open, slices.Concat(s.old[:min(len(s.old), manyPods)], s.fresh[:min(len(s.fresh), manyPods)])), victims
}

func (s *search) counts(found *Deadlock) bool {
	switch {
	case len(found.exclusions) > 0:
		return true
	case s.counted == onlyExclusions:
		return false
	}
	return found.Cause == cluster.CauseQuota || s.unmodelled == placement.AllModelled && (s.counted == everyStall || !found.Growable)
}

// getsPast reports whether a pod that no node takes is taken to get one all the same.
func (s *search) getsPast(stall Stall) bool {
	unplaced := len(s.pending) > 0 && s.available() == len(s.fresh)
	return unplaced && (s.counted == onlyExclusions || s.unmodelled != placement.AllModelled || s.counted == lasting && stall.Growable)
}

// stall says what holds up the next new pod.
func (r *rollout) stall() Stall {
	if r.available() < len(r.fresh) {
		for _, pod := range r.fresh {
			if stall, held := r.w.waitingForDisk(pod); held {
				stall.Pod = r.incoming
				return stall
			}
		}
	}
	if len(r.pending) == 0 {
		return Stall{Cause: cluster.CauseQuota, Pod: r.incoming, Quota: r.w.refusal(r.incoming)}
	}
	// The nodes that other workloads close are not what the rollout waits for, since it never had the use of them.
	verdict := r.w.Placement.Filter(r.incoming)
	verdict.Rejections = slices.DeleteFunc(verdict.Rejections, func(rejection placement.Rejection) bool {
		return slices.Contains(exclusionCauses, rejection.Cause()) && (r.verdictOn(rejection.Cause()) < 0 || r.outlook.ClosedByOthers(rejection.Nodes))
	})
	return r.w.explain(r.incoming, verdict)
}

// blame tells a deadlock from a new pod that could not run in any case, for which it returns nil. Too few slots are always a deadlock.
func (r *rollout) blame(stall Stall) *Deadlock {
	found := &Deadlock{Stall: stall}
	if r.outlook != nil {
		for _, exclusion := range r.outlook.Exclusions {
			if exclusion.Slots < r.keep && exclusion.WithinRevision || exclusion.Slots <= r.keep && exclusion.AcrossRevisions {
				found.exclusions = append(found.exclusions, exclusion.Cause)
			}
		}
	}
	switch {
	case len(found.exclusions) > 0:
	case stall.Cause == cluster.CauseNone, stall.Cause == cluster.CauseNoEligibleNode, !r.oldPodsAreInTheWay():
		return nil
	case found.Excludes():
		found.exclusions = []cluster.Cause{stall.Cause}
	}
	found.Growable = found.Growable && len(found.exclusions) == 0
	return found
}

// oldPodsAreInTheWay reports whether one more new pod would run without them.
func (r *rollout) oldPodsAreInTheWay() bool {
	w, before := r.w, r.available()
	if before == len(r.fresh) && r.provenSafe(r.incoming, len(r.fresh)+len(r.pending)) > len(r.fresh)+len(r.pending) {
		return true
	}
	defer w.rollback(w.fork())
	// A deadlock that has been reached is reported even if the steps run out here.
	if r.removeAll(); before < len(r.fresh) {
		return r.available() > before
	}
	if len(r.pending) == 0 && !r.create() {
		return false
	}
	open, _ := r.feasible(r.incoming)
	return r.anyNode || !open.Empty()
}

// findRemedy seeks the smallest maxUnavailable under which no deadlock is found.
func (r *rollout) findRemedy(found *Deadlock, counted stalls) {
	w, keep, safe := r.w, r.keep, r.provenSafe(r.incoming, r.replicas)
	defer func() { r.keep = keep }()
	if len(found.exclusions) > 0 {
		found.NoSettingHelps = slices.ContainsFunc(r.outlook.Exclusions, func(x placement.Exclusion) bool { return x.Slots == 0 })
	} else if safe < r.replicas {
		mark := w.fork()
		r.removeAll()
		r.fill()
		found.NoSettingHelps = len(r.fresh) < r.replicas && !w.exhausted()
		w.rollback(mark)
	}
	if found.NoSettingHelps {
		return
	}
	stuck := func(candidate int) bool {
		r.keep = candidate
		return candidate >= keep || r.search(counted) != nil
	}
	// The shortcut is usually exact, and then the first try settles it.
	lowest := min(max(1, safe), keep)
	if !stuck(lowest) {
		lowest += 1 + sort.Search(keep-lowest-1, func(above int) bool { return stuck(lowest + 1 + above) })
	}
	if !w.exhausted() {
		found.RequiredMaxUnavailable = r.replicas - lowest + 1
	}
}
