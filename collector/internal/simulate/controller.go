package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// controller does in a world what the controller of one workload would. Its moves go through the journal.
type controller struct {
	w        *World
	workload *cluster.Workload
	// incoming stands for its new pods.
	incoming *cluster.PodInfo
	// It has at most replicas+surge pods, and removes an old one only while more than keep would be left.
	replicas, surge, keep int

	// old holds the outdated pods. fresh holds the up-to-date ones that have a node, and pending those that wait for one.
	old, fresh, pending []*cluster.PodInfo
	// distinct holds the pods that it is yet to create, if they differ as a DaemonSet's and a StatefulSet's do.
	distinct []*cluster.PodInfo
	// vacated holds the nodes from which it has removed a pod. It may be nil.
	vacated cluster.NodeSet
	// displaced holds the pods that it has preempted.
	displaced []*cluster.PodInfo
	// anyNode is set if every new pod is taken to find a node, so that only quotas matter.
	anyNode bool
}

// newController takes away the pods that are on their way out. The pods that wait for a node give up their nominations.
func newController(w *World, workload *cluster.Workload, current, outdated, leaving []*cluster.PodInfo) *controller {
	record := workload.Controller
	c := &controller{w: w, workload: workload, incoming: w.newPod(workload, current), replicas: record.Desired(), old: slices.Clone(outdated)}
	c.surge, c.keep = record.Strategy.MaxSurge.Ceil(c.replicas), c.replicas-derive.MaxUnavailable(record)
	for _, pod := range leaving {
		w.delete(pod)
	}
	c.fresh = make([]*cluster.PodInfo, 0, len(current)+len(outdated))
	for _, pod := range current {
		if pod.Placed() {
			c.fresh = append(c.fresh, pod)
		} else {
			w.displace(pod)
			c.pending = append(c.pending, pod)
		}
	}
	return c
}

// newPod returns a pod of the latest template, which will be Ready once it can start.
func (w *World) newPod(workload *cluster.Workload, current []*cluster.PodInfo) *cluster.PodInfo {
	spec := *workload.Controller.Template
	if len(current) > 0 && replacesByTemplate(workload) && (workload.Manifest == nil || !workload.Manifest.Exact) {
		// A real pod shows what admission adds to the template: tolerations, selectors, sidecars, a priority.
		spec = slices.MaxFunc(current, cluster.CompareAge).PodSpec
		spec.Pin = workload.Controller.Template.Pin
	} else {
		spec = revised(workload, w.WithClasses(spec), revisionOf(workload, current))
	}
	return w.podOf(workload, spec)
}

func (w *World) podOf(workload *cluster.Workload, spec cluster.PodSpec) *cluster.PodInfo {
	pod := w.Placement.NewPod(workload, "", spec)
	pod.Ready = true
	return pod
}

func replacesByTemplate(workload *cluster.Workload) bool {
	return workload.Is(cluster.KindDeployment) || workload.Is(cluster.KindDaemonSet)
}

func revisionLabel(workload *cluster.Workload) string {
	if workload.Is(cluster.KindDeployment) {
		return cluster.LabelTemplateHash
	}
	return cluster.LabelRevisionHash
}

// revisionOf names the revision of the pods that are up to date.
func revisionOf(workload *cluster.Workload, current []*cluster.PodInfo) string {
	if len(current) == 0 {
		return "(new)"
	}
	return current[0].Labels.Get(revisionLabel(workload))
}

// revised returns a spec as a pod of that revision would have it.
func revised(workload *cluster.Workload, spec cluster.PodSpec, revision string) cluster.PodSpec {
	spec.Labels = new(spec.Labels.With(revisionLabel(workload), revision))
	return spec
}

// on returns the new pod as a DaemonSet makes it for one node.
func (c *controller) on(node int32) *cluster.PodInfo {
	spec := c.incoming.PodSpec
	spec.Pin = c.w.Nodes.List[node].Name
	return c.w.podOf(c.workload, spec)
}

// listDaemons plans a pod for each node that should have one and has none.
func (c *controller) listDaemons() {
	targets := derive.DaemonTargets(c.w.View, c.workload.Controller)
	c.fresh = slices.DeleteFunc(c.fresh, func(pod *cluster.PodInfo) bool { return !targets.Has(pod.Node) })
	for _, pod := range c.fresh {
		targets.Remove(pod.Node)
	}
	for node := range targets.All() {
		c.distinct = append(c.distinct, c.on(node))
	}
	c.replicas = len(c.fresh) + len(c.distinct)
}

// listOrdinals gives each pod the claims that its ordinal already has, since those may tie it to a zone.
func (c *controller) listOrdinals() {
	statefulSet, running := c.workload.Controller.StatefulSet, map[string]bool{}
	for _, pod := range c.fresh {
		running[pod.Name] = true
	}
	for offset := 0; len(c.fresh)+len(c.distinct) < min(c.replicas, cluster.MaxPods); offset++ {
		name, spec, claims := fmt.Sprintf("%s-%d", c.workload.Name, statefulSet.FirstOrdinal+offset), c.incoming.PodSpec, cluster.ClaimNames{}
		if running[name] {
			continue
		}
		if spec.Claims != nil {
			claims.List = slices.Clone(spec.Claims.List)
		}
		for _, template := range statefulSet.ClaimTemplates {
			if c.w.Claims[cluster.Key{Namespace: c.workload.Namespace, Name: template + "-" + name}] != nil {
				claims.List = append(claims.List, template+"-"+name)
			}
		}
		spec.Claims = &claims
		c.distinct = append(c.distinct, c.w.podOf(c.workload, spec))
	}
}

func (c *controller) mountsExclusiveClaim() bool {
	return slices.ContainsFunc(c.w.Placement.ClaimsOf(c.incoming), placement.Claim.Exclusive)
}

// available takes every new pod that has a node to become so, unless it waits for a disk.
func (c *controller) available() int {
	available := len(c.fresh)
	if !c.anyNode && c.mountsExclusiveClaim() {
		for _, pod := range c.fresh {
			if _, held := c.w.waitingForDisk(pod); held {
				available--
			}
		}
	}
	return available
}

func (c *controller) mayRemove() bool { return len(c.old) > 0 && len(c.old)+c.available() > c.keep }

// remove deletes an old pod.
func (c *controller) remove(at int) {
	w, last := c.w, len(c.old)-1
	pod := c.old[at]
	if w.spend(1); c.vacated != nil {
		c.vacated.Add(pod.Node)
	}
	w.delete(pod)
	set(w, &c.old[at], c.old[last])
	set(w, &c.old[last], nil) // an append may reuse its place
	set(w, &c.old, c.old[:last])
}

func (c *controller) removeAll() {
	for len(c.old) > 0 {
		c.remove(len(c.old) - 1)
	}
}

// create makes one more pod, if it wants one and the quotas admit it.
func (c *controller) create() bool {
	w, pod := c.w, c.incoming
	if len(c.distinct) > 0 {
		pod = c.distinct[0]
	}
	if len(c.fresh)+len(c.pending) >= min(c.replicas, c.replicas+c.surge-len(c.old)) || w.admit(pod) != nil {
		return false
	}
	if len(c.distinct) > 0 {
		set(w, &c.distinct, c.distinct[1:])
	}
	set(w, &c.pending, append(c.pending, new(*pod)))
	return true
}

// feasible returns the nodes that one of its pods may get.
func (c *controller) feasible(pod *cluster.PodInfo) (cluster.NodeSet, []*cluster.PodInfo) {
	return c.w.feasible(pod, len(c.old)+len(c.fresh), placement.ByName)
}

// waitingAs returns the pod that the scheduler is asked about in place of a pending one. A real one may lack what its successors will have.
func (c *controller) waitingAs(pod *cluster.PodInfo) *cluster.PodInfo {
	if pod.Name != "" {
		return c.incoming
	}
	return pod
}

// start gives a pending pod a node.
func (c *controller) start(at int, node int32, victims []*cluster.PodInfo) {
	w, pod, last := c.w, c.waitingAs(c.pending[at]), len(c.pending)-1
	for _, victim := range victims {
		w.displace(victim)
		set(w, &c.displaced, append(c.displaced, victim))
	}
	set(w, &c.pending[at], c.pending[last])
	set(w, &c.pending[last], nil)
	set(w, &c.pending, c.pending[:last])
	set(w, &c.fresh, append(c.fresh, w.bind(pod, node)))
}

// schedule starts a pending pod where the scheduler is likely to, and reports whether it found a node.
func (c *controller) schedule(at int) bool {
	if c.anyNode {
		c.start(at, cluster.NoNode, nil)
		return c.w.spend(1)
	}
	open, victims := c.feasible(c.waitingAs(c.pending[at]))
	if open.Empty() {
		node, added := c.w.newNodeFor(c.waitingAs(c.pending[at]))
		if added {
			c.start(at, node, nil)
		}
		return added
	}
	// A pod that takes the room of its forerunner leaves the rest as it was.
	if c.vacated != nil && open.Intersects(c.vacated) {
		open.Keep(c.vacated)
	}
	// The scheduler does not know that pods share a disk, so a release must not count on their landing together.
	if c.workload.Manifest != nil && len(c.fresh) > 0 && open.Count() > 1 && c.mountsExclusiveClaim() {
		open.Remove(c.fresh[0].Node)
	}
	c.start(at, c.w.Placement.Choose(open, placement.Spreading), victims)
	return true
}

func (c *controller) podsDiffer() bool {
	return c.workload.Is(cluster.KindDaemonSet) || c.workload.Is(cluster.KindStatefulSet)
}

// fill creates and starts as many pods as it can, and reports whether it started any. Of pods that are alike it leaves only one waiting.
func (c *controller) fill() (progress bool) {
	for at := 0; !c.w.exhausted() && (at < len(c.pending) || c.create()); {
		if c.schedule(at) {
			progress = true
		} else if at++; !c.podsDiffer() {
			break
		}
	}
	return progress
}

// advance goes on with a rolling update for as long as it can, and reports whether it moved.
func (c *controller) advance() (progress bool) {
	for progress = c.fill(); c.mayRemove() && !c.w.exhausted(); progress = true {
		c.remove(c.removable()[0])
		c.fill()
	}
	return progress
}

// sortOld puts the pods that a ReplicaSet removes first at the end. Among equals, those whose node is of no use to a new pod come there, since that is the worst case.
func (c *controller) sortOld() {
	eligible := c.w.Placement.Eligible(&c.incoming.PodSpec)
	rank := func(pod *cluster.PodInfo) int {
		switch {
		case !pod.Placed():
			return 2
		case !eligible.Has(pod.Node):
			return 1
		}
		return 0
	}
	slices.SortFunc(c.old, func(a, b *cluster.PodInfo) int {
		if order := cmp.Or(rank(a)-rank(b), int(a.Node-b.Node)); order != 0 {
			return order
		}
		return cluster.CompareAge(a, b)
	})
}

// manyPods is the size beyond which only one order of removal is followed, to keep the cost linear.
const manyPods = 100

// removable returns the places in old of the pods that a ReplicaSet would remove first: those that
// have no node, then those that have not started, and then those that share a node with the most others.
func (c *controller) removable() (choices []int) {
	last := len(c.old) - 1
	if c.anyNode || len(c.old) > manyPods || !c.old[last].Placed() {
		return []int{last}
	}
	crowd := make(map[int32]int, len(c.old))
	for _, pods := range [...][]*cluster.PodInfo{c.old, c.fresh} {
		for _, pod := range pods {
			crowd[pod.Node]++
		}
	}
	unstarted := func(pod *cluster.PodInfo) bool { return pod.Phase == cluster.PhasePending && !pod.Ready }
	most, anyUnstarted := 0, slices.ContainsFunc(c.old, unstarted)
	for i, pod := range slices.Backward(c.old) {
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
