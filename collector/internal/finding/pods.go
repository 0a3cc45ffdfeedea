package finding

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// podsFinding explains why a workload is short of pods, and ends with the causes that this leaves untold.
// Pods that merely start or stop are left out of those, since they come and go.
func podsFinding(w Writer, verdicts *Verdicts) Finding {
	found, told := mainFault(w, verdicts)
	var others []string
	for cause := range cluster.CauseUnknown {
		if telling(cause) && !slices.Contains(told, cause) && slices.ContainsFunc(verdicts.Status.Evidence.Pods, func(pod derive.UnavailablePod) bool { return pod.Cause == cause }) {
			others = append(others, cause.String())
		}
	}
	if len(others) > 0 {
		found.Evidence = endingIn(found.Evidence, "Other pods: "+strings.Join(others, ", ")+".")
	}
	return found
}

// mainFault also returns the causes of the pods that it tells of.
func mainFault(w Writer, verdicts *Verdicts) (Finding, []cluster.Cause) {
	workload, status := verdicts.Workload, &verdicts.Status
	evidence := status.Evidence
	if status.Detail(derive.Failed).Reason == derive.ReasonNotObserved {
		return Finding{
			Cause:    derive.ReasonNotObserved,
			Evidence: "Its controller has not acted on its latest spec.",
			Remedy:   "Check that kube-controller-manager, or the operator of this kind, is running and has a leader.",
		}, nil
	}
	if evidence.Lacking != nil {
		return lackingVolume(workload, evidence.Lacking), nil
	}
	if halted := evidence.HaltedAt; halted != nil {
		found := w.Pod(workload, halted)
		found.Cause = derive.ReasonNeedsPodDeletion
		found.Evidence = sentences("The StatefulSet waits for a pod of a template that has since been replaced.", found.Evidence)
		found.Remedy = "Delete that pod, and it comes back with the new template: " + kubectl(workload.Namespace, "delete pod", halted.Name)
		return withHalts(found, evidence), []cluster.Cause{halted.Cause}
	}
	example := examplePod(workload, evidence)
	switch {
	case example != nil && example.Cause == cluster.CauseUnknown:
		return Finding{}, nil
	case evidence.Refused != nil && (example == nil || example.Cause >= cluster.CauseRejected):
		return refused(w, evidence.Refused), []cluster.Cause{cluster.CauseRejected}
	case example == nil || !telling(example.Cause) && (evidence.CreateFailure != nil || example.Cause == cluster.CauseTerminating && evidence.Missing > 0 && w.view.Now <= example.Deleted):
		return notCreated(w, verdicts), nil
	}
	found, told := withDeadNode(w, workload, evidence, example)
	if evidence.CreateFailure != nil {
		found.Evidence = sentences(found.Evidence, because("Other pods cannot be created", evidence.CreateFailure))
		found.Detail = sentences(found.Detail, w.quoted(evidence.CreateFailure))
	}
	if mayNeedNewTemplate(example.Cause) {
		found = withPodDeletion(found, workload)
	}
	return withHalts(found, evidence), told
}

// telling is false for the causes that every ordinary start or rollout has too.
func telling(cause cluster.Cause) bool {
	return cause != cluster.CauseStarting && cause != cluster.CauseTerminating && cause != cluster.CauseSchedulingGated
}

// examplePod returns the oldest pod with the commonest cause. The oldest is the one that stays while others come and go.
func examplePod(workload *cluster.Workload, evidence *derive.Evidence) (example *derive.UnavailablePod) {
	var counts derive.Causes
	for i := range evidence.Pods {
		counts[evidence.Pods[i].Cause]++
	}
	weight := func(cause cluster.Cause) int32 {
		switch {
		case cause == cluster.CauseNodeNotReady && workload.Is(cluster.KindDaemonSet): // a dead node must not hide its own faults
			return 0
		case cause == cluster.CauseTerminating:
			return -2
		case !telling(cause):
			return -1
		}
		return counts[cause]
	}
	for i := range evidence.Pods {
		pod := &evidence.Pods[i]
		if example == nil || cmp.Or(cmp.Compare(weight(example.Cause), weight(pod.Cause)), cmp.Compare(pod.Cause, example.Cause), cluster.CompareAge(pod.PodInfo, example.PodInfo)) < 0 {
			example = pod
		}
	}
	return example
}

func oldestPod(pods []derive.UnavailablePod, accept func(cluster.Cause) bool) (oldest *derive.UnavailablePod) {
	for i := range pods {
		if accept(pods[i].Cause) && (oldest == nil || cluster.CompareAge(pods[i].PodInfo, oldest.PodInfo) < 0) {
			oldest = &pods[i]
		}
	}
	return oldest
}

// withDeadNode tells the two halves of a node's death together: the pod that was lost, and the replacement that finds no node.
func withDeadNode(w Writer, workload *cluster.Workload, evidence *derive.Evidence, example *derive.UnavailablePod) (Finding, []cluster.Cause) {
	lost := oldestPod(evidence.Pods, func(cause cluster.Cause) bool { return cause == cluster.CauseNodeNotReady })
	unplaced := oldestPod(evidence.Pods, cluster.Cause.Unplaced)
	replacesPods := !workload.Is(cluster.KindDaemonSet) && !workload.Is(cluster.KindStatefulSet)
	if lost == nil || unplaced == nil || !replacesPods || example.Cause != cluster.CauseNodeNotReady && !example.Cause.Unplaced() {
		return w.Pod(workload, example), []cluster.Cause{example.Cause}
	}
	wouldHaveGoneThere := slices.ContainsFunc(w.view.Placement.EligibilityObstacles(unplaced.PodInfo), func(obstacle placement.Obstacle) bool {
		return obstacle.Reason == placement.Reason(placement.NodeDown{}) && obstacle.Nodes.Has(lost.Node)
	})
	death, replacement := w.Pod(workload, lost), w.Pod(workload, unplaced)
	switch {
	case !wouldHaveGoneThere:
		return w.Pod(workload, example), []cluster.Cause{example.Cause}
	case unplaced.Cause == cluster.CauseNoEligibleNode:
		death.Evidence = sentences(death.Evidence, replacement.Evidence)
		node := w.newNodeFor(unplaced.PodInfo)
		death.Remedy = sentences("Repair node "+lost.NodeName+node.or(", or add a node"+node.in+" that the pods can use.", "."), node.whyNot)
		return death, []cluster.Cause{lost.Cause, unplaced.Cause}
	}
	replacement.Evidence, replacement.Node = sentences(death.Evidence, replacement.Evidence), lost.NodeName
	replacement.Remedy = "Repair node " + lost.NodeName + ". If that takes long: " + replacement.Remedy
	return replacement, []cluster.Cause{lost.Cause, unplaced.Cause}
}

// Pod explains one pod that is not available.
func (w Writer) Pod(workload *cluster.Workload, pod *derive.UnavailablePod) Finding {
	var found Finding
	switch pod.Cause {
	case cluster.CauseSchedulingGated:
		found.Evidence = "Pod " + pod.Name + " is held by the scheduling gate " + pod.Gate + "."
		found.Remedy = "Ask the controller that set the gate why it holds the pod."
	case cluster.CauseNodeNotReady:
		found = deadNode(w, workload, pod.PodInfo)
	case cluster.CauseTerminating:
		found = terminating(w, pod.PodInfo)
	case cluster.CauseImagePull:
		found = imagePull(w, pod.Pod)
	case cluster.CauseConfigError:
		found = configError(w, pod.Pod)
	case cluster.CauseCrashLoop:
		found = withPortGuess(w, pod.PodInfo, crashLoop(w, pod.Pod, cmp.Or(pod.CrashLooping(w.view.Now), &cluster.Container{})))
	case cluster.CauseNotReady:
		found = notReady(w, pod.Pod)
	case cluster.CauseStarting, cluster.CauseRejected, cluster.CauseUnknown:
		found = starting(w, pod.PodInfo)
	default:
		found = unplacedPod(w, workload, pod)
	}
	found.Cause, found.Pod, found.Node = pod.Cause.String(), pod.Name, cmp.Or(pod.NodeName, pod.Pin)
	return found.bounded()
}

func deadNode(w Writer, workload *cluster.Workload, pod *cluster.PodInfo) Finding {
	if pod.Node == cluster.NoNode { // a dump that lacks a node never gets here
		return Finding{
			Evidence: "Pod " + pod.Name + " is on node " + pod.NodeName + ", which no longer exists.",
			Remedy:   "Kubernetes removes such a pod within a minute. If it stays, check its finalizers and kube-controller-manager.",
		}
	}
	found := Finding{Evidence: "Pod " + pod.Name + " is on node " + pod.NodeName + ", which is not Ready."}
	zones := w.view.Nodes.FailureDomains(corev1.LabelTopologyZone)
	if zone := zones.Of(pod.Node); zone != cluster.NoDomain && !zones.Touches(w.view.Nodes.Ready, zone) {
		found.Evidence += " Every node in zone " + zones.Names[zone] + " is down."
	}
	switch {
	case workload.Type == cluster.KindStatefulSet.Type():
		found.Remedy = "Repair the node. A StatefulSet does not replace a pod that may still be running, so if the machine is off for good, delete the node: kubectl delete node " + pod.NodeName
	case workload.Type == cluster.KindDaemonSet.Type() || workload.Name == "" || placement.StaysOnLostNode(pod):
		found.Remedy = "Repair the node, or delete it if the machine is gone for good."
	default:
		found.Remedy = "Repair the node. Kubernetes replaces the pod five minutes after the node is lost, or at once if you delete the node."
	}
	return found
}

func terminating(w Writer, pod *cluster.PodInfo) Finding {
	switch {
	case w.view.Now <= pod.Deleted:
		return Finding{Evidence: "Pod " + pod.Name + " is shutting down.", Remedy: "Wait for its grace period to end."}
	case len(pod.Finalizers) > 0:
		return Finding{
			Evidence: "Pod " + pod.Name + " has outlived its grace period, and has the finalizer " + list(pod.Finalizers) + ".",
			Remedy:   "Check the controller that owns the finalizer. If that controller is gone, remove the finalizer from the pod.",
		}
	}
	return Finding{
		Evidence: "Pod " + pod.Name + " has outlived its grace period on node " + pod.NodeName + ".",
		Remedy:   "Read the kubelet's log on that node for a container or a volume that it cannot release.",
	}
}

func notCreated(w Writer, verdicts *Verdicts) Finding {
	workload, message := verdicts.Workload, verdicts.Status.Evidence.CreateFailure
	found := Finding{Cause: derive.ReasonPodsNotCreated, Evidence: because("Its controller cannot create a pod", message), Detail: w.quoted(message)}
	switch {
	case message == nil && verdicts.Status.Evidence.Missing == 0:
		found.Evidence = "Its pods are available, but its controller does not finish replacing or removing the old ones."
		found.Remedy = "Read its conditions and Events: " + kubectl(workload.Namespace, "describe", workload.Type, workload.Name)
	case message == nil:
		found.Evidence = "Its controller has not created all of its pods, and no condition or Warning Event says why."
		found.Remedy = "Look for a quota, an admission policy or a missing service account: " + eventsWith(workload.Namespace, "")
	default:
		found.Remedy = refusalRemedy(workload, message)
	}
	return found
}

// refusalRemedy answers a message with which the API server refused to create an object.
func refusalRemedy(workload *cluster.Workload, message *cluster.Message) string {
	show := eventsWith(workload.Namespace, "FailedCreate")
	if workload.Is(cluster.KindDeployment) { // its condition outlasts the Events
		show = kubectl(workload.Namespace, "get deployment", workload.Name, "-o yaml")
	}
	return advice(message, "Change the template so that the API server accepts it, or change the policy that refuses it.", show)
}

// byKubelet explains pods that the kubelet refuses or evicts. It names no pod, since each is replaced at once.
func byKubelet(w Writer, pod *cluster.Pod, cause, statement, generalRemedy string) Finding {
	return Finding{
		Cause: cause, Node: pod.NodeName, Evidence: because(statement, pod.Message),
		Remedy: advice(pod.Message, generalRemedy, eventsWith(pod.Namespace, pod.Reason)),
		Detail: w.detail(func() string { return sentences("One of them is pod "+pod.Name+".", w.quoted(pod.Message)) }),
	}
}

func withReason(pod *cluster.Pod) string {
	return choose(pod.Reason == "", "", " with the reason "+pod.Reason)
}

func refused(w Writer, pod *cluster.Pod) Finding {
	return byKubelet(w, pod, cluster.CauseRejected.String(), "Node "+pod.NodeName+" refuses its pods"+withReason(pod),
		"Change the template so that the node can run it, or cordon the node so that its pods go elsewhere.")
}

func restarting(w Writer, restart *derive.Restart) Finding {
	pod := restart.Pod
	if !restart.Evicted() {
		found := crashLoop(w, pod, restart.Container)
		found.Cause, found.Pod, found.Node = restart.Cause(), pod.Name, pod.NodeName
		return found
	}
	return byKubelet(w, pod, restart.Cause(), "Three or more of its pods were evicted within an hour, the first from node "+pod.NodeName,
		"Raise the pod's requests to what it really uses, or relieve the node.")
}
