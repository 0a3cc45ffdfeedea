package cluster

// PodStatus is what the scheduler and the kubelet report of a pod beyond that it runs.
type PodStatus struct {
	// Reported is the cause that their words name, if any.
	Reported Cause
	// Failed is set for a finished pod whose failure is on record.
	Failed bool
	// Evicted is set for a failed pod that the kubelet ended. One that it refused has the cause Rejected.
	Evicted bool
	// PartlyDone is set if all that keeps the pod from being Ready is containers that have finished with exit code 0.
	PartlyDone bool
	// HasSandbox is set for a pending pod that is known to have got that far.
	HasSandbox bool
	// Reason and Message are the kubelet's on a failed pod. For an unplaced one, Message is the scheduler's.
	Reason  string
	Message *Message
	// Gate is the first of its scheduling gates or, once its containers are ready, of its readiness gates that are shut. Reason is then that gate's.
	Gate string
	// Gang names the group of pods with which an unplaced one must be placed.
	Gang          string
	NominatedNode string
	Finalizers    []string
	// Containers holds those that are not ready, or that have restarted often or after a short run.
	Containers []Container
	// Replaces is set by a watching exporter on a pod that has taken the place of a broken one, until it is available.
	Replaces Vacancy
}

// PlainStatus is the PodStatus of every pod that has none. It must not be changed.
var PlainStatus = &PodStatus{}

// Container is the state of one container of a troubled pod.
type Container struct {
	Name, Image string
	// Reported is ImagePull, ConfigError, or CrashLoop for a command that cannot start.
	Reported Cause
	// Waiting is the kubelet's reason, and Message its words. A container's own termination message is never kept.
	Waiting string
	Message *Message
	// LastRun is nil if the kubelet has none on record.
	LastRun      *Run
	RunningSince Time
	MemoryLimit  int64
	// Restarts leaves out those that resizes caused.
	Restarts    int32
	Init, Ready bool
}

// Run is a run of a container that has ended.
type Run struct {
	Ended    Time
	Lasted   Seconds
	Reason   string
	ExitCode int32
}

// OutOfMemory is false for nil.
func (r *Run) OutOfMemory() bool { return r != nil && r.Reason == "OOMKilled" }

// WithAllContainers reports whether a restartPolicyRule ended the run. The kubelet then records no times.
func (r *Run) WithAllContainers() bool { return r != nil && r.Reason == "RestartingAllContainers" }

// Signalled reports whether the exit code is that of SIGKILL or SIGTERM.
func (r *Run) Signalled() bool { return r != nil && (r.ExitCode == 137 || r.ExitCode == 143) }

// The bounds of a restart loop.
const (
	// LoopRestarts is the fewest restarts that make a loop.
	LoopRestarts = 3
	// ShortRun is the run after which the kubelet resets its back-off.
	ShortRun Seconds = 10 * 60
	longRun  Seconds = 60 * 60
)

// BackingOff reports whether the kubelet is waiting before it restarts the container.
func (c *Container) BackingOff() bool { return c.Waiting == "CrashLoopBackOff" }

// loop returns the length of the container's runs, and whether it is in a loop of them.
func (c *Container) loop(podAge Seconds, now Time) (Seconds, bool) {
	var lasted Seconds
	switch {
	case c.Reported == CauseCrashLoop:
		return 0, true
	case c.LastRun != nil && !c.LastRun.WithAllContainers():
		lasted = c.LastRun.Lasted
	case !c.BackingOff() && c.Restarts > 0: // a back-off itself shows that the runs are short
		lasted = podAge / Seconds(c.Restarts)
	}
	return lasted, c.BackingOff() || c.Restarts >= LoopRestarts && c.young(lasted, now)
}

// young reports whether the container has yet to outlast, by a margin, runs of that length.
func (c *Container) young(lasted Seconds, now Time) bool {
	return c.RunningSince == 0 || now < c.RunningSince.Add(2*lasted+60)
}

// JustRestarted reports whether the container's last run was short, and the present one may still end likewise.
func (c *Container) JustRestarted(now Time) bool {
	return c.LastRun != nil && c.LastRun.Lasted < ShortRun && c.young(c.LastRun.Lasted, now)
}

func (p *Pod) looping(now Time, from, below Seconds) *Container {
	for i := range p.Containers {
		container := &p.Containers[i]
		if lasted, loops := container.loop(max(0, Seconds(now-p.Created)), now); loops && lasted >= from && lasted < below {
			return container
		}
	}
	return nil
}

// CrashLooping returns a container that is in a loop of runs under ten minutes, or nil.
func (p *Pod) CrashLooping(now Time) *Container { return p.looping(now, 0, ShortRun) }

// Restarting returns a container that is in a loop of runs from ten minutes to an hour, or nil.
func (p *Pod) Restarting(now Time) *Container { return p.looping(now, ShortRun, longRun) }
