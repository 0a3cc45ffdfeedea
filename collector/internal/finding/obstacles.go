package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

func unplacedPod(w Writer, workload *cluster.Workload, pod *derive.UnavailablePod) Finding {
	found := w.Unplaced(workload, "Pod "+pod.Name, pod.PodInfo, pod.Obstacles(w.view))
	if found.Evidence == "" {
		found.Evidence = because("The scheduler finds no node for pod "+pod.Name, pod.Message)
		found.Detail = w.quoted(pod.Message)
		found.Remedy = sentences(w.Unmodelled(w.view.Placement.UnmodelledIn(pod.PodInfo)), cmp.Or(generalRemedy(pod.Cause, newNodeFor(w.view, pod.PodInfo)), "Read its Events: "+describePod(pod.Pod)))
		if pod.Message != nil && pod.Message.Remedy != "" {
			found.Remedy = pod.Message.Remedy
		} else if pod.Cause == cluster.CauseVolumeUnbound {
			found.Remedy = sentences(found.Remedy, storageQuota(w, pod.Namespace))
		}
	}
	if pod.Cause == cluster.CauseInsufficientResources {
		if other := w.view.Placement.ResizeInTheWay(pod.PodInfo); other != nil {
			found.Evidence = endingIn(found.Evidence, "It would fit node "+other.NodeName+" but for the room that the unfinished resize of pod "+other.Name+" of "+other.Holder().String()+" reserves.")
			found.Remedy = sentences("Take that resize back, or recreate that pod.", found.Remedy)
		}
	}
	// A node is also nominated while the scheduler binds a pod's volumes.
	if _, binding := derive.AwaitedClaim(w.view, pod.PodInfo); pod.NominatedNode != "" && pod.Reported != cluster.CauseNone && !binding {
		found.Detail = sentences(found.Detail, w.detail(func() string { return "The scheduler is making room for it on node " + pod.NominatedNode + "." }))
	}
	return withAnswer(w, found, pod.PodInfo)
}

// generalRemedy is for a cause that only the scheduler's message shows.
func generalRemedy(cause cluster.Cause, node newNode) string {
	return map[cluster.Cause]string{
		cluster.CauseNoEligibleNode:        "Correct its selector or tolerations, or uncordon " + choose(node.answered, "", "or add ") + "a node that matches.",
		cluster.CausePortConflict:          "Change the port, or move the pod that holds it.",
		cluster.CauseVolumeUnbound:         "Check its claims and their provisioner.",
		cluster.CauseAntiAffinity:          choose(node.answered, "Make", "Add nodes or domains, or make") + " the anti-affinity preferred.",
		cluster.CauseAffinity:              "Start the pods that it must run beside, or make the affinity preferred.",
		cluster.CauseTopologySpread:        "Make room in the emptiest domain, or raise maxSkew.",
		cluster.CauseVolumeConflict:        "Make room on a node that can attach its volume.",
		cluster.CauseInsufficientResources: "Lower its requests, or make room on a node that it can use.",
	}[cause]
}

// Unplaced explains why no node takes a pod. It returns nothing if there is no obstacle.
func (w Writer) Unplaced(workload *cluster.Workload, subject string, pod *cluster.PodInfo, obstacles []placement.Obstacle) Finding {
	if len(obstacles) == 0 {
		if len(w.view.Nodes.List) == 0 && w.view.Known.Has(cluster.KindNode) {
			return Finding{Evidence: subject + " fits no node: the cluster has none.", Remedy: choose(newNodeFor(w.view, pod).answered, "", "Add a node.")}
		}
		return Finding{}
	}
	if apart := w.view.Placement.ClaimsApart(pod); apart != nil {
		return claimsApart(pod, subject, apart)
	}
	obstacles, node := decisive(obstacles), newNodeFor(w.view, pod)
	opening := subject + " fits no node: "
	if _, pinned := obstacles[0].Reason.(placement.Pinned); pod.Pin != "" && !pinned {
		opening = subject + " does not fit node " + pod.Pin + ", the only one that it may use: "
	}
	found := Finding{Cause: obstacles[0].Reason.Cause().String(), Evidence: opening + clausesOf(w, obstacles) + "."}
	for _, obstacle := range obstacles[:min(len(obstacles), named)] {
		remedy := remedyFor(w, workload, pod, node, obstacle.Reason)
		if withholding(w, obstacle) != "" {
			remedy = "Check the device plugin's pod there, and the health of the devices."
		}
		if !strings.Contains(found.Remedy, remedy) {
			found.Remedy = sentences(found.Remedy, remedy)
		}
		found.Detail = sentences(found.Detail, w.detail(func() string { return w.Figures(obstacle) }))
		if unusable, is := obstacle.Reason.(placement.ClaimUnusable); is {
			found.Detail = sentences(found.Detail, w.quoted(claimMessage(w, unusable.Claim)))
		}
	}
	switch reason := obstacles[0].Reason.(type) {
	case placement.Pinned, placement.ClaimUnusable, placement.ClaimInUse, placement.VolumeNodeConflict: // they name the tie themselves
	case placement.Skewed:
		found.Evidence = endingIn(found.Evidence, w.tiedToDomain(pod, reason.Constraint.Key))
	case placement.KeptApart:
		found.Evidence = endingIn(found.Evidence, w.tiedToDomain(pod, reason.Key))
	default:
		found.Remedy = sentences(found.Remedy, node.whyNot)
	}
	return found
}

// decisive keeps the obstacles that a person should hear of first.
func decisive(obstacles []placement.Obstacle) []placement.Obstacle {
	if obstacles[0].Reason.Cause() != cluster.CauseInsufficientResources {
		return obstacles
	}
	// A resource that every node lacks is the cause, whichever others some of them lack today.
	all := obstacles[0].Nodes.Clone()
	for _, obstacle := range obstacles {
		all.Include(obstacle.Nodes)
	}
	if everywhere := slices.DeleteFunc(slices.Clone(obstacles), func(obstacle placement.Obstacle) bool { return !all.Within(obstacle.Nodes) }); len(everywhere) > 0 {
		return everywhere
	}
	return obstacles
}

func clausesOf(w Writer, obstacles []placement.Obstacle) string {
	var clauses []string
	for _, obstacle := range obstacles[:min(len(obstacles), named)] {
		clause := w.Clause(obstacle.Reason)
		switch reason := obstacle.Reason.(type) {
		case placement.Pinned:
		case placement.NodeDown:
			clause = nodeList(w.view, obstacle.Nodes) + choose(obstacle.Nodes.Count() == 1, " is", " are") + " not Ready"
		case placement.Cordoned:
			clause = nodeList(w.view, obstacle.Nodes) + choose(obstacle.Nodes.Count() == 1, " is", " are") + " cordoned"
		case placement.Unselected, placement.NoTermMatches:
			clause += ", which rules out " + nodeList(w.view, obstacle.Nodes)
		case placement.Lacks:
			if nodes := withholding(w, obstacle); nodes != "" {
				clause += ", and the device plugin makes none allocatable on " + nodes
			}
		case placement.AtVolumeLimit:
			clause += " on " + nodeList(w.view, obstacle.Nodes)
		case placement.Tainted:
			clause += " on " + nodeList(w.view, obstacle.Nodes)
			if drainer := drainers[placement.DrainerOfTaint(reason.Taint)]; drainer != "" {
				clause = drainer + " is draining " + nodeList(w.view, obstacle.Nodes)
			}
		}
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, "; ")
}

// withholding names the nodes that lack a device only because none of theirs is allocatable. It is "" for any other obstacle.
func withholding(w Writer, obstacle placement.Obstacle) string {
	lacks, isRoom := obstacle.Reason.(placement.Lacks)
	if !isRoom || !cluster.IsExtended(lacks.Name) {
		return ""
	}
	nodes := w.view.Nodes.None()
	for node := range obstacle.Nodes.All() {
		if slices.Contains(w.view.Nodes.List[node].Withheld, lacks.Name) {
			nodes.Add(node)
		}
	}
	return nodeList(w.view, nodes)
}

// Clause says in a few words what closes nodes to a pod.
func (w Writer) Clause(reason placement.Reason) string {
	switch reason := reason.(type) {
	case placement.Pinned:
		return "it is pinned to node " + reason.Node + choose(w.view.Nodes.Index(reason.Node) == cluster.NoNode, ", which does not exist", "")
	case placement.Unselected:
		return "its nodeSelector asks for " + reason.Requirement.String()
	case placement.NoTermMatches:
		return "its node affinity asks for " + nodeTerms(reason.Terms)
	case placement.NodeDown:
		return "the node is not Ready"
	case placement.Cordoned:
		return "the node is cordoned"
	case placement.Tainted:
		return "it does not tolerate the taint " + reason.Taint.ToString()
	case placement.PortHeld:
		return port(reason.Port) + " is held by " + reason.Holder.String()
	case placement.Lacks:
		if reason.Name == cluster.ResourcePods {
			return "the limit on pods per node is reached"
		}
		return "it asks for " + Quantity(reason.Name, reason.Value) + " " + reason.Name + choose(w.view.Placement.Advertised(reason.Name), ", which is more than is free", ", which no node advertises")
	case placement.ClaimUnusable:
		return claimProblem(w, reason.Claim)
	case placement.VolumeNodeConflict:
		if reason.Volume == nil {
			if nearest := w.view.Placement.NearestVolume(reason.Record); nearest.Volume != nil {
				return "claim " + reason.Name + " has no volume" + nearMiss(reason.Record, nearest)
			}
			return "claim " + reason.Name + " can get a volume of class " + reason.Record.Class + " on no node that is otherwise open"
		}
		return "claim " + reason.Name + " has its volume " + where(reason.Volume.Topology) + whyNotThere(w, reason.Volume.Topology)
	case placement.ClaimInUse:
		if reason.Record.OnePod {
			return "claim " + reason.Name + " is ReadWriteOncePod, and " + podOf(reason.Holder) + " has it"
		}
		return "the ReadWriteOnce disk of claim " + reason.Name + " is attached to node " + reason.Holder.NodeName + " for " + podOf(reason.Holder)
	case placement.AtVolumeLimit:
		return fmt.Sprintf("driver %s cannot attach its volumes within the limit of %d", reason.Driver, reason.Limit)
	case placement.Skewed:
		return skewClause(reason)
	case placement.Unlabelled:
		return "its spread constraint needs the node label " + reason.Key
	case placement.AffinityUnmet:
		wanted := "it must share a " + reason.Key + " with pods that match " + reason.Selector.String()
		if reason.Match == nil {
			return wanted + ", and none is running"
		}
		return wanted + ", and cannot be placed beside " + reason.Match.Holder().String()
	case placement.KeptApart:
		if reason.Theirs {
			return "the anti-affinity of " + reason.Holder.String() + " on " + reason.Key + " keeps it away"
		}
		return "its anti-affinity on " + reason.Key + " keeps it from the pods of " + reason.Holder.String()
	}
	return reason.Cause().String()
}

func port(held cluster.Port) string { return fmt.Sprintf("port %d/%s", held.Number, held.Protocol) }

// podOf names a pod, or its workload if the pod is only simulated.
func podOf(pod *cluster.PodInfo) string {
	if pod.Name == "" {
		return "a pod of " + pod.Holder().String()
	}
	return "pod " + pod.Name
}

func nodeTerms(terms []cluster.NodeTerm) string {
	var alternatives []string
	for _, term := range terms[:min(len(terms), named)] {
		alternatives = append(alternatives, slices.Concat(term.Labels, term.Names).String())
	}
	return strings.Join(alternatives, " or ")
}

// where says which nodes can use a volume.
func where(topology *cluster.VolumeTopology) string {
	rules := cluster.Selector(topology.Zones).String()
	if topology.Affinity != nil {
		rules = nodeTerms(topology.Affinity.Terms)
	}
	return "at " + rules
}

func whyNotThere(w Writer, topology *cluster.VolumeTopology) string {
	switch nodes := w.view.Placement.InTopology(topology); {
	case !nodes.Intersects(w.view.Nodes.Ready):
		return ", where no node is Ready"
	case nodes.Within(w.view.Placement.CordonedNodes()):
		return ", where every node is cordoned"
	}
	return ", where no node takes the pod"
}

func skewClause(skew placement.Skewed) string {
	constraint := skew.Constraint
	clause := fmt.Sprintf("its spread constraint on %s (maxSkew %d) ", constraint.Key, constraint.MaxSkew)
	switch {
	case skew.Domains < constraint.MinDomains:
		return clause + fmt.Sprintf("has minDomains %d, and there are fewer", constraint.MinDomains)
	case skew.EmptiestDown:
		return clause + "needs it in " + skew.Emptiest + ", the emptiest domain, where every node is down"
	case skew.EmptiestTainted:
		return clause + "needs it in " + skew.Emptiest + ", the emptiest domain, where every node is cordoned or tainted"
	}
	return clause + "needs it in " + skew.Emptiest + ", the emptiest domain, where no node takes it"
}

// Figures returns what an obstacle has to add that would drift in a label.
func (w Writer) Figures(obstacle placement.Obstacle) string {
	lacks, isRoom := obstacle.Reason.(placement.Lacks)
	if !isRoom || lacks.Name == cluster.ResourcePods || !w.view.Placement.Advertised(lacks.Name) {
		return ""
	}
	most := w.view.Placement.Roomiest(lacks, obstacle.Nodes)
	return "The most " + lacks.Name + " that an eligible node has free is " + Quantity(lacks.Name, most.Free) + ", on " + w.view.Nodes.List[most.Node].Name + "."
}

func remedyFor(w Writer, workload *cluster.Workload, pod *cluster.PodInfo, node newNode, reason placement.Reason) string {
	daemon := workload.Type == cluster.KindDaemonSet.Type()
	switch reason := reason.(type) {
	case placement.Pinned:
		return "Correct the node's name, or remove the pin."
	case placement.Unselected:
		return "Correct the nodeSelector, or label " + node.or("or add a node"+node.in, "a node that it can use") + " with " + reason.Requirement.String() + "."
	case placement.NoTermMatches:
		return "Correct the node affinity, or label " + node.or("or add a node"+node.in+" that matches it.", "a node so that it matches.")
	case placement.NodeDown:
		return "Repair the nodes that are not Ready" + node.or(", or replace them"+node.in+".", ".")
	case placement.Cordoned:
		return "Uncordon a node" + node.in + " when its maintenance is over" + node.or(", or add one.", ".")
	case placement.Tainted:
		return taintRemedy(reason, node)
	case placement.PortHeld:
		if reason.Holder == workload.ID && !daemon {
			return nodeEach(node)
		}
		return "Change one of the ports, or keep the two on different nodes."
	case placement.Lacks:
		return roomRemedy(w, pod, node, reason, daemon)
	case placement.ClaimUnusable:
		return claimRemedy(w, workload, reason.Claim)
	case placement.VolumeNodeConflict:
		if reason.Volume == nil {
			return "Create a volume of that class on a node that the pod can use, or correct the class's allowedTopologies."
		}
		return node.or("Repair, uncordon, free or add a node there.", "Repair, uncordon or free the node that has it.") + " The volume cannot move, so a node elsewhere would not help."
	case placement.ClaimInUse:
		return "Stop the pod that has the claim, or give each pod a claim of its own."
	case placement.AtVolumeLimit:
		return node.or("Add a node"+node.in+" that can reach its volumes, or move", "Move") + " other pods that have such volumes off those nodes."
	case placement.Skewed:
		return skewRemedy(w, pod, reason)
	case placement.Unlabelled:
		return "Label the nodes, or correct the constraint's topologyKey."
	case placement.AffinityUnmet:
		return choose(reason.Match == nil, "Start those pods, or correct the affinity's selector.", "Make room beside those pods, or make the affinity preferred.")
	case placement.KeptApart:
		if daemon {
			return "Make the anti-affinity preferred, or move the other pod off that node."
		}
		relax := "make the anti-affinity preferred" + choose(reason.Holder == workload.ID, " and delete a running pod that is in the way, which keeps the old term.", ".")
		if node.helps && w.tiedToDomain(pod, reason.Key) == "" {
			return "Add a node" + cmp.Or(node.in, " in a new "+reason.Key+" domain") + ", lower the replicas, or " + relax
		}
		return choose(reason.Holder == workload.ID, "Lower the replicas", "Move the other pod away") + ", or " + relax
	}
	return ""
}

func taintRemedy(tainted placement.Tainted, node newNode) string {
	switch drainer := drainers[placement.DrainerOfTaint(tainted.Taint)]; {
	case strings.HasPrefix(tainted.Taint.Key, "node.kubernetes.io/"):
		return "Mend the node condition behind that taint, and Kubernetes removes it."
	case drainer != "" && node.helps:
		return "Another node should take its place. If none comes, read the log of " + drainer + "."
	case drainer != "":
		return choose(node.answered, "", "Free the pod from that node, or stop its removal.")
	case placement.MarksAStart(tainted.Taint):
		return "That taint goes once the node is set up. If it stays, check the agent that should remove it."
	}
	return "Add a toleration if the pod belongs there, or else remove the taint" + node.or(" or add a node"+node.in+" without it.", ".")
}

func nodeEach(node newNode) string {
	return "Each pod needs a node of its own: " + node.or("add nodes"+node.in+" or lower the replicas.", "lower the replicas.")
}

func roomRemedy(w Writer, pod *cluster.PodInfo, node newNode, lacks placement.Lacks, daemon bool) string {
	switch {
	case !w.view.Placement.Advertised(lacks.Name):
		return node.or("Add a node"+node.in+" that has it, check", "Check") + " its device plugin, or correct the name of the resource."
	case !w.view.Placement.FitsAnEmptyNode(&pod.PodSpec, lacks.Amount):
		return "No eligible node is that large, even when empty. Lower the request" + node.or(", or add a larger node"+node.in+".", ".")
	case daemon:
		return "Give the DaemonSet a priorityClassName above that of the node's other pods, so that it takes their room, or lower its requests."
	case node.answered:
		return "Lower its requests, or scale down other workloads" + node.in + "."
	case !node.helps:
		return "Lower its requests, or move other pods off the nodes that it is tied to."
	}
	return "Add a node" + node.in + ", lower its requests, or scale down other workloads" + node.in + "."
}

func skewRemedy(w Writer, pod *cluster.PodInfo, skew placement.Skewed) string {
	tiedTo, _ := w.view.Placement.VolumeDomain(pod, skew.Constraint.Key)
	tiedElsewhere := tiedTo != "" && tiedTo != skew.Emptiest
	node := newNodeFor(w.view, pod)
	node.helps = node.helps && !tiedElsewhere
	switch {
	case skew.Domains < skew.Constraint.MinDomains:
		return node.or("Add a node in another domain, or lower minDomains.", "Lower minDomains.")
	case skew.EmptiestTainted && !skew.Constraint.HonorTaints:
		return "Set nodeTaintsPolicy: Honor on the constraint, so that " + skew.Emptiest + " stops counting" + choose(tiedElsewhere, ".", ", or bring back a node there.")
	case tiedElsewhere:
		return "Set whenUnsatisfiable: ScheduleAnyway, or raise maxSkew."
	}
	return "Make room" + node.or(" or add a node", "") + " in " + skew.Emptiest + ", or raise maxSkew."
}

// Unmodelled says what the exporter cannot judge about a pod.
func (w Writer) Unmodelled(what placement.Unmodelled) string {
	return [...]string{
		placement.AllModelled:       "",
		placement.DynamicResources:  "Whether its devices can be allocated is not known here.",
		placement.NodeFeatures:      "It needs a feature that nodes must declare, and which of them do was not judged.",
		placement.OtherScheduler:    "It has a scheduler of its own, whose rules are not known here.",
		placement.TruncatedSpec:     "It has more terms or resources than the exporter reads.",
		placement.UnknownClaims:     "Its claims or their volumes could not be read.",
		placement.UnknownNamespaces: "An affinity term selects namespaces, which could not be read.",
	}[what]
}
