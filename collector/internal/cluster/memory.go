package cluster

import (
	"cmp"
	"slices"
)

// Memory is what only a watch can know of a controller's former pods. Its size is
// bounded, it goes with its controller, and its slices are replaced, never changed.
type Memory struct {
	LastGone Time
	// LastSuccess and LastFailure are of a CronJob's Jobs. Its status misses both if a Job is deleted at once.
	LastSuccess, LastFailure Time
	// Vacancies are the places of broken pods that have gone and have no successor yet, oldest first.
	Vacancies []Vacancy
	// Failed holds the latest deleted pods that the kubelet had evicted or refused, and the first that it refused.
	Failed []*Pod
}

// Vacancy is the place that a broken pod left.
type Vacancy struct {
	// Place is a StatefulSet pod's name or a DaemonSet pod's node. Other pods are interchangeable.
	Place string
	// Since is when the place was last filled by an available pod. It is 0 for no vacancy.
	Since Time
	Left  Time
}

const remembered = 8

// keepLatest returns a new slice with the entry added. The first entry always stays, since it holds the start of the fault.
func keepLatest[T any](entries []T, entry T) []T {
	if len(entries) < remembered {
		return append(slices.Clip(entries), entry)
	}
	return slices.Concat(entries[:1], entries[2:], []T{entry})
}

func without[T any](entries []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(entries, drop) {
		return entries
	}
	return slices.DeleteFunc(slices.Clone(entries), drop)
}

func (s *Store) noteSpec(next, old *Controller) {
	if s.clock == nil {
		return
	}
	if old != nil && old.UID == next.UID {
		next.UnseenUntil, next.SpecChanged, next.UnobservedSince = old.UnseenUntil, old.SpecChanged, old.UnobservedSince
		if next.Generation != old.Generation {
			next.SpecChanged = s.clock()
		}
	} else { // an object without managedFields may have changed a moment ago
		next.UnseenUntil = cmp.Or(next.UnseenUntil, s.clock())
		if next.Kind == KindCronJob && next.Generation > 1 {
			next.SpecChanged = cmp.Or(next.SpecChanged, s.clock())
		}
	}
	switch {
	case next.Observed:
		next.UnobservedSince = 0
	case next.UnobservedSince == 0:
		next.UnobservedSince = s.clock()
	}
}

func (s *Store) noteOutcome(job *Controller) {
	if s.clock == nil || job.Kind != KindJob || job.Job.Outcome == Unfinished || !job.Owner.Is(KindCronJob) {
		return
	}
	s.remember(job.Owner, func(memory *Memory) {
		if job.Job.Outcome == Succeeded {
			memory.LastSuccess = max(memory.LastSuccess, job.Job.Settled)
		} else {
			memory.LastFailure = max(memory.LastFailure, job.Job.Settled)
		}
	})
}

// originMemory lasts as long as an origin has a Job. Many keep their failed Jobs and delete the others at once.
type originMemory struct {
	jobs             int
	lastSuccessBegan Time
}

// origin names a Job's direct owner or its generateName. It is empty if the Job has neither.
func (c *Controller) origin() ownerKey {
	switch {
	case c.Owner != nil:
		return ownerKey{c.Owner.Key, c.Owner.Type}
	case c.Job.NamePrefix != "":
		return ownerKey{Key{c.Namespace, c.Job.NamePrefix}, c.Kind.Type()}
	}
	return ownerKey{}
}

// successBegan is 0 unless the Job has succeeded.
func (c *Controller) successBegan() Time {
	if c.Job.Outcome != Succeeded {
		return 0
	}
	return cmp.Or(c.Job.Started, c.Created)
}

// noteOrigin counts a Job that has come (1) or gone (-1). It ignores nil and other kinds.
func (s *Store) noteOrigin(job *Controller, change int) {
	if job == nil || job.Kind != KindJob || job.Owner.Is(KindCronJob) || job.origin() == (ownerKey{}) {
		return
	}
	memory := s.origins.Get(job.origin())
	if memory.jobs += change; memory.jobs == 0 {
		s.origins.Delete(job.origin())
		return
	}
	memory.lastSuccessBegan = max(memory.lastSuccessBegan, job.successBegan())
	s.origins.Set(job.origin(), memory)
}

// remember updates the memory of a stored controller only, whose deletion removes it.
func (s *Store) remember(owner *Owner, update func(*Memory)) {
	kind, key := owner.Kind, owner.Key
	if !owner.BuiltIn {
		kind, key = KindCustom, CustomKey(s.customResources[owner.Type], key)
	}
	stored := s.tables[kind].get(key)
	if stored == nil {
		return
	}
	memory := s.memories.Get(ownerKey{owner.Key, owner.Type})
	update(&memory)
	s.memories.Set(ownerKey{owner.Key, owner.Type}, memory)
	if set, empty := stored.(*EmptyReplicaSet); empty {
		s.handOverMemory(set)
	}
}

// notePod follows a pod from old to next. Either may be nil. It may change next, which is not yet stored.
func (s *Store) notePod(next, old *Pod) {
	if s.clock == nil {
		return
	}
	now := s.clock()
	if old != nil && next != nil && (next.Created != old.Created || next.Owner != old.Owner) { // another pod of the same name
		s.notePod(nil, old)
		old = nil
	}
	if old != nil && old.Owner != nil {
		s.noteDeparture(next, old, now)
	}
	if next == nil || next.Phase == PhaseFinished {
		return
	}
	if old != nil {
		keepEvidence(next, old, now)
	}
	if next.Owner != nil {
		s.noteArrival(next, old, now)
	}
}

func placeOf(pod *Pod) string {
	switch {
	case pod.Owner.Is(KindStatefulSet):
		return pod.Name
	case pod.Owner.Is(KindDaemonSet):
		return max(pod.Pin, pod.NodeName)
	}
	return ""
}

func (s *Store) noteDeparture(next, old *Pod, now Time) {
	if old.Phase == PhaseFinished {
		if next == nil && (old.Evicted || old.Reported == CauseRejected) {
			s.remember(old.Owner, func(memory *Memory) { memory.Failed = keepLatest(memory.Failed, old) })
		}
		return
	}
	gone := next == nil || next.Phase == PhaseFinished
	// A Job whose pending pod is replaced goes on waiting.
	if gone && (!old.Owner.Is(KindJob) || old.Phase == PhaseRunning) {
		s.remember(old.Owner, func(memory *Memory) { memory.LastGone = now })
	}
	if old.Terminating() || !gone && !next.Terminating() || old.Owner.Is(KindJob) {
		return
	}
	place := placeOf(old)
	s.remember(old.Owner, func(memory *Memory) {
		if !old.Available(now, 0) {
			memory.Vacancies = keepLatest(memory.Vacancies, Vacancy{place, Earliest(old.UnavailableSince(now), old.Replaces.Since), now})
		} else { // whatever an earlier pod left has been filled
			memory.Vacancies = without(memory.Vacancies, func(vacancy Vacancy) bool { return vacancy.Place == place })
		}
	})
}

func (s *Store) noteArrival(next, old *Pod, now Time) {
	key := ownerKey{next.Owner.Key, next.Owner.Type}
	memory, place := s.memories.Get(key), placeOf(next)
	switch {
	case len(memory.Vacancies)+len(memory.Failed) == 0:
		return
	case next.Available(now, 0) && (old == nil || !old.Ready):
		memory.Vacancies = without(memory.Vacancies, func(vacancy Vacancy) bool { return vacancy.Place == place })
		memory.Failed = without(memory.Failed, func(pod *Pod) bool { return pod.Reported == CauseRejected })
	case old == nil:
		for i, vacancy := range slices.Backward(memory.Vacancies) {
			if vacancy.Place == place {
				next.PodStatus = new(*next.PodStatus)
				next.Replaces, memory.Vacancies = vacancy, slices.Concat(memory.Vacancies[:i], memory.Vacancies[i+1:])
				break
			}
		}
	}
	s.memories.Set(key, memory)
}

// keepEvidence carries over what the kubelet's reports drop and bring back, so that a finding's text holds still.
func keepEvidence(next, old *Pod, now Time) {
	if old.Replaces.Since != 0 && !next.Available(now, 0) {
		next.PodStatus = new(*next.PodStatus)
		next.Replaces = old.Replaces
	}
	for i := range next.Containers {
		container := &next.Containers[i]
		at := slices.IndexFunc(old.Containers, func(earlier Container) bool { return earlier.Name == container.Name })
		if at < 0 {
			continue
		}
		earlier := &old.Containers[at]
		if container.LastRun == nil && container.Restarts > 0 {
			container.LastRun = earlier.LastRun
		}
		if container.Message == nil && container.Image == earlier.Image && (container.Reported == earlier.Reported || container.BackingOff()) {
			container.Message = earlier.Message
		}
	}
}
