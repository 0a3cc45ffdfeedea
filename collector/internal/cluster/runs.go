package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// typePod is the workload_type of what a pod owns, as Spark's driver does its executors.
const typePod = "pod"

// IsRun reports whether the pod does one piece of work and ends. Any other pod serves.
func (p *Pod) IsRun() bool { return p.Placement.Run || p.Owner.Is(KindJob) }

// IsLoneRun reports whether the pod is a run that no Job would make again.
func (p *Pod) IsLoneRun() bool { return p.IsRun() && !p.Owner.Is(KindJob) }

// HasJobs reports whether the workload is a Job, a CronJob, or the Jobs of one origin.
func (w *Workload) HasJobs() bool { return w.Controller != nil && w.Controller.Job != nil }

// Folded reports whether the workload is the Jobs of one origin that is no CronJob. They are its Children.
func (w *Workload) Folded() bool { return w.Is(KindJob) && w.Controller.Inferred }

// mayFold reports whether the workload is made of runs alone. A CronJob is an origin already, and has a schedule to be judged by.
func (w *Workload) mayFold() bool {
	return w.Is(KindJob) || w.Controller == nil && w.Name != "" && w.Members == nil && !IsBuiltInType(w.Type)
}

// foldRuns makes one workload of the runs of each origin, and then of each group of runs.
func (j *joiner) foldRuns() {
	j.fold(j.originOf)
	for _, workload := range j.inOrder {
		if workload.Type == TypeBarePod {
			workload.movePods(func(pod *PodInfo) *Workload {
				if !pod.IsRun() {
					return nil
				}
				return j.groupOfRuns(pod.Namespace, j.groupIn(pod.Labels))
			})
		}
	}
	j.fold(func(runs *Workload) *Workload {
		if runs.Type == TypeGroup {
			return nil
		}
		return j.groupOfRuns(runs.Namespace, j.groupNameOf(runs))
	})
}

// fold finds every target before it moves anything, since finding one follows the workloads of pods.
func (j *joiner) fold(targetOf func(*Workload) *Workload) {
	var moves [][2]*Workload
	for _, workload := range j.inOrder {
		if workload.mayFold() {
			if target := targetOf(workload); target != nil && target != workload {
				moves = append(moves, [2]*Workload{workload, target})
			}
		}
	}
	targets := map[*Workload]bool{}
	for _, move := range moves {
		move[1].absorb(move[0])
		targets[move[1]] = true
	}
	for target := range targets {
		j.completeFolded(target)
	}
}

// originOf follows owners to the top. It returns nil for owners that form a ring.
func (j *joiner) originOf(runs *Workload) *Workload {
	const deepest = 8
	for range deepest {
		above := j.above(runs)
		if above == nil || above == runs {
			return runs
		}
		runs = above
	}
	return nil
}

// above returns the workload of the next owner, or nil if there is none or it serves.
func (j *joiner) above(runs *Workload) *Workload {
	switch job := runs.Controller; {
	case job == nil && runs.Type == typePod:
		return j.workloadOfDriver(Key{runs.Namespace, runs.Name})
	case !runs.Is(KindJob):
		return nil
	case job.Owner == nil && job.Job.NamePrefix == "":
		return nil
	case job.Owner == nil:
		return j.workload(ID{job.Namespace, runs.Type, job.Job.NamePrefix})
	}
	owner, above := runs.Controller.Owner, (*Workload)(nil)
	switch id := (ID{owner.Namespace, owner.Type, owner.Name}); {
	case owner.Is(KindJob):
		above = j.lineageOf(KindJob, owner.Key).workload
	case owner.Type == typePod:
		above = j.workloadOfDriver(owner.Key)
	case !owner.BuiltIn && !j.delegating[id]:
		above = j.workload(id)
	}
	if above == nil || !above.mayFold() {
		return nil
	}
	return above
}

// workloadOfDriver returns the workload of a run that owns others, or nil. One with no owner of its own is the origin, and joins them.
func (j *joiner) workloadOfDriver(key Key) *Workload {
	if j.runsByKey == nil {
		j.runsByKey = map[Key]*PodInfo{}
		for i := range j.pods {
			if pod := &j.pods[i]; pod.IsRun() {
				j.runsByKey[pod.Key] = pod
			}
		}
	}
	driver := j.runsByKey[key]
	if driver == nil || driver.Workload == nil || driver.Workload.Type == TypeStaticPod {
		return nil
	}
	if driver.Workload.Type == TypeBarePod {
		origin := j.workload(ID{key.Namespace, typePod, key.Name})
		if !origin.mayFold() {
			return nil
		}
		driver.Workload, origin.Pods = origin, append(origin.Pods, driver)
	}
	if !driver.Workload.mayFold() && !driver.Workload.Is(KindCronJob) {
		return nil
	}
	return driver.Workload
}

// movePods gives each pod to the workload that target returns for it, unless that is nil. It also drops those that have moved already.
func (w *Workload) movePods(target func(*PodInfo) *Workload) {
	w.Pods = slices.DeleteFunc(w.Pods, func(pod *PodInfo) bool {
		if pod.Workload == w {
			if other := target(pod); other != nil {
				pod.Workload, pod.Parent, other.Pods = other, nil, append(other.Pods, pod)
			}
		}
		return pod.Workload != w
	})
}

// absorb leaves the other workload empty.
func (w *Workload) absorb(other *Workload) {
	if other.Controller != nil && !w.Folded() {
		w.Children = w.jobs()
		w.Controller = &Controller{Key: Key{w.Namespace, w.Name}, Kind: KindJob, Job: &Job{}, Observed: true, Inferred: true}
	}
	for _, pod := range other.Pods {
		pod.Workload = w
	}
	w.Children, w.Pods, w.Partial = append(w.Children, other.jobs()...), append(w.Pods, other.Pods...), w.Partial || other.Partial
	w.Lingering = append(w.Lingering, other.Lingering...)
	if w.History == nil {
		w.History = other.History
	} else {
		maps.Copy(w.History, other.History)
	}
	*other = Workload{ID: other.ID}
}

func (w *Workload) jobs() []*Controller {
	if w.Controller == nil || w.Folded() {
		return w.Children
	}
	return []*Controller{w.Controller}
}

// completeFolded lets the newest Job stand in for the origin, whose object is not read.
func (j *joiner) completeFolded(workload *Workload) {
	controller := workload.Controller
	for _, pod := range workload.Pods {
		if pod.Owner != nil && pod.Owner.Type == typePod {
			if driver := j.runsByKey[pod.Owner.Key]; driver != nil && driver.Owner.Is(KindJob) {
				pod.Parent = driver.Parent
			}
		}
		if pod.Parent == nil && !pod.Owner.Is(KindJob) {
			pod.Parent = controller
		}
	}
	if !workload.Folded() {
		return
	}
	newest := slices.MaxFunc(workload.Children, func(a, b *Controller) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), strings.Compare(a.Name, b.Name))
	})
	controller.Labels, controller.Settings, controller.Template, controller.StatusPods = newest.Labels, newest.Settings, newest.Template, 0
	for _, job := range workload.Children {
		controller.StatusPods += job.StatusPods
		controller.Job.LastSuccessBegan = max(controller.Job.LastSuccessBegan, job.successBegan(), j.origins[job.origin()].lastSuccessBegan)
	}
}
