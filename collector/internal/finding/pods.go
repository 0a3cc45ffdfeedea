package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// podsFinding explains why a workload is short of pods, and ends with the causes that this leaves untold.
// Pods that merely start or stop are left out of those, since they come and go.
func podsFinding(w Writer, workload *cluster.Workload, status *derive.Status) Finding {
	fault := faultOf(w.view, workload, status)
	found, told := faultFinding(w, &fault)
	var others []string
	for cause := range cluster.CauseUnknown {
		untold := func(pod derive.UnavailablePod) bool { return pod.Cause == cause && !isHistory(workload, &pod) }
		if telling(cause) && !slices.Contains(told, cause) && slices.ContainsFunc(status.Evidence.Pods, untold) {
			others = append(others, cause.String())
		}
	}
	if len(others) > 0 {
		found.Evidence = endingIn(found.Evidence, "Other pods: "+strings.Join(others, ", ")+".")
	}
	if change := fault.change(w.view); change != nil && fault.blames(w.view) == nil {
		found = withChange(w, found, workload, change)
	}
	return found
}

// faultFinding also returns the causes of the pods that it tells of.
func faultFinding(w Writer, fault *fault) (Finding, []cluster.Cause) {
	workload, evidence, pod := fault.workload, fault.evidence, fault.pod
	switch fault.kind {
	case faultUnknown:
		return Finding{}, nil
	case faultNotObserved:
		return Finding{
			Cause:    derive.ReasonNotObserved,
			Evidence: "Its controller has not acted on its latest spec.",
			Remedy:   "Check that kube-controller-manager, or the operator of this kind, is running and has a leader.",
		}, nil
	case faultLacksVolume:
		return lackingVolume(workload, evidence.Lacking), nil
	case faultHalted:
		found := w.Pod(workload, pod)
		found.Cause = derive.ReasonNeedsPodDeletion
		found.Evidence = sentences("The StatefulSet waits for a pod of a template that has since been replaced.", found.Evidence)
		found.Remedy = "Delete that pod, and it comes back with the new template: " + kubectl(workload.Namespace, "delete pod", pod.Name)
		return withHalts(found, evidence), []cluster.Cause{pod.Cause}
	case faultNameTaken:
		return nameTaken(w, evidence.NameTaken), nil
	case faultRefused:
		return refused(w, evidence.Refused), []cluster.Cause{cluster.CauseRejected}
	case faultNotCreated:
		return notCreated(w, workload, evidence), nil
	}
	found, told := withContrast(w.view, w.Pod(workload, pod), fault), []cluster.Cause{pod.Cause}
	if replacement := fault.replacement; replacement != nil {
		found, told = withReplacement(w, found, workload, replacement), append(told, replacement.Cause)
	}
	if evidence.CreateFailure != nil {
		found.Evidence = sentences(found.Evidence, because("Other pods cannot be created", evidence.CreateFailure))
		found.Detail = sentences(found.Detail, w.quoted(evidence.CreateFailure))
	}
	if mayNeedNewTemplate(pod.Cause) {
		found = withPodDeletion(found, workload)
	}
	return withHalts(found, evidence), told
}

// Pod explains one pod that is not available.
func (w Writer) Pod(workload *cluster.Workload, pod *derive.UnavailablePod) Finding {
	var found Finding
	switch pod.Cause {
	case cluster.CauseSchedulingGated:
		found.Evidence = "Pod " + pod.Name + " is held by the scheduling gate " + pod.Gate + "."
		found.Remedy = "Ask the controller that set the gate why it holds the pod."
	case cluster.CauseNodeNotReady:
		found = deadNode(w, pod.PodInfo)
	case cluster.CauseTerminating:
		found = terminating(w, pod.Pod)
	case cluster.CauseImagePull:
		found = imagePull(w, pod.Pod)
	case cluster.CauseConfigError:
		found = configError(w, pod.Pod)
	case cluster.CauseCrashLoop:
		found = withPortGuess(w, pod.PodInfo, crashLoop(w, pod.PodInfo, cmp.Or(pod.CrashLooping(w.view.Now), &cluster.Container{})))
	case cluster.CauseNotReady:
		found = notReady(w, pod.PodInfo)
	case cluster.CauseStarting, cluster.CauseRejected, cluster.CauseUnknown:
		found = starting(w, pod.PodInfo)
	default:
		found = unplacedPod(w, workload, pod)
	}
	found.Cause, found.Pod, found.Node = pod.Cause.String(), pod.Name, cmp.Or(pod.NodeName, pod.Pin)
	return found.bounded()
}

func notCreated(w Writer, workload *cluster.Workload, evidence *derive.Evidence) Finding {
	message := evidence.CreateFailure
	found := Finding{Cause: derive.ReasonPodsNotCreated, Evidence: because("Its controller cannot create a pod", message), Detail: w.quoted(message)}
	switch {
	case message == nil && evidence.Missing == 0:
		found.Evidence = "Its pods are available, but its controller does not finish replacing or removing the old ones."
		found.Remedy = "Read its conditions and Events: " + describe(workload)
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
		found := crashLoop(w, &cluster.PodInfo{Pod: pod}, restart.Container)
		found.Cause, found.Pod, found.Node = restart.Cause(), pod.Name, pod.NodeName
		return found
	}
	return byKubelet(w, pod, restart.Cause(), "Three or more of its pods were evicted within an hour, the first from node "+pod.NodeName,
		"Raise the pod's requests to what it really uses, or relieve the node.")
}
