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

// Culprit is the one thing outside a workload that is at fault for a problem. It has no words.
type Culprit struct {
	Kind cluster.CulpritKind
	Name string

	how blame
	// Each of these is set only where the words need it.
	message  *cluster.Message
	answer   *derive.Answer
	workload *cluster.Workload
	victim   *cluster.PodInfo
	// subject is the resource that is lacking, the registry that denies access, or the claim that has no volume.
	subject string
}

// blame says in which way a culprit is at fault, where its kind has several.
type blame uint8

const (
	plainly blame = iota
	isDead
	makesNoSandbox
	isUnderPressure
	isRefusedByRegistry
	outranks
	servesWebhook
	servesDNS
)

// Labels returns the values of culprit_kind and culprit, which are empty for nil.
func (c *Culprit) Labels() (kind, name string) {
	if c == nil {
		return "", ""
	}
	return string(c.Kind), cluster.LabelValue(c.Name, 2*cluster.MaxNameBytes)
}

func culpritWorkload(how blame, workload *cluster.Workload) *Culprit {
	return &Culprit{Kind: cluster.CulpritWorkload, Name: workload.Namespace + "/" + workload.Name, how: how, workload: workload}
}

// addCulprits names the culprit of each problem that has one.
func (p problems) addCulprits(v *derive.View, verdicts *Verdicts) {
	var ofPods *Culprit
	if slices.ContainsFunc(p, func(problem Problem) bool { return problem.Kind == PodsFailing }) {
		ofPods = culpritOfPods(v, verdicts)
	}
	evidence := verdicts.Status.Evidence
	for i := range p {
		problem := &p[i]
		switch problem.Kind {
		case PodsFailing, Down, NoPodYet, NoPodComing, MostlyDown, BrokenWithNoneLeft, RolloutFailed, Degraded, PodsUnavailable, DisruptedAcrossDomains, JobWaiting:
			problem.Culprit = ofPods
		case VolumeClaimUnusable:
			problem.Culprit = culpritOfClaim(problem.claims[0])
		case Restarting:
			if restart := evidence.Restarting; restart.OneNode {
				problem.Culprit = culpritOfFailure(restart.Pod)
			}
		case JobStalled:
			if pod := evidence.StalledRun.Pod; pod != nil {
				problem.Culprit = culpritOfPod(v, verdicts.Workload, pod)
			}
		case JobFailed:
			if pod := evidence.FailedRun.Pod; pod != nil {
				problem.Culprit = culpritOfFailure(pod)
			}
		case ScheduleMissed:
			problem.Culprit = culpritOfRefusal(v, verdicts.Workload, evidence.MissedSchedule.CreateFailure)
			if quota := evidence.MissedSchedule.Quota; quota != nil && evidence.MissedSchedule.CreateFailure == nil {
				problem.Culprit = &Culprit{Kind: cluster.CulpritQuota, Name: quota.String()}
			}
		}
		if culprit := problem.Culprit; culprit != nil && culprit.workload != nil && (culprit.workload == verdicts.Workload || culprit.workload.Group == verdicts.Workload) {
			problem.Culprit = nil
		}
	}
}

// culpritOfPods gives a group the culprit of the member that its finding tells of, provided that every member that fails has one.
func culpritOfPods(v *derive.View, verdicts *Verdicts) *Culprit {
	group := verdicts.Status.Group
	if group == nil && verdicts.Status.Evidence.Doomed != nil {
		return nil
	}
	if group == nil {
		return new(faultOf(v, verdicts.Workload, &verdicts.Status)).culprit(v)
	}
	var ofGroup *Culprit
	told := memberToTell(group)
	for i, member := range verdicts.Workload.Members {
		if !failing(group.Members[i]) {
			continue
		}
		culprit := new(faultOf(v, member, &group.Members[i])).culprit(v)
		if culprit == nil {
			return nil
		}
		if i == told {
			ofGroup = culprit
		}
	}
	return ofGroup
}

// blames returns what is at fault for the pod or the refusal that the finding tells of.
func (f *fault) blames(v *derive.View) *Culprit {
	switch f.kind {
	case faultRefused:
		return culpritOfFailure(f.evidence.Refused)
	case faultNotCreated:
		return culpritOfRefusal(v, f.workload, f.evidence.CreateFailure)
	case faultOfPod:
		return culpritOfPod(v, f.workload, f.pod)
	}
	return nil
}

// culprit is nil if other pods have a fault of their own, since an incident would mute the only alert that tells of it.
func (f *fault) culprit(v *derive.View) *Culprit {
	culprit := f.blames(v)
	if culprit == nil {
		return nil
	}
	for i := range f.evidence.Pods {
		if pod := &f.evidence.Pods[i]; pod != f.pod && pod.OwnFault() && pod.Cause != cluster.CauseRejected && !lacksReason(v, pod) && culpritOfPod(v, f.workload, pod) == nil {
			return nil
		}
	}
	return culprit
}

// lacksReason holds while a kubelet before 1.32 backs off from a pull, since it then says only that, and its Event may be unseen.
func lacksReason(v *derive.View, pod *derive.UnavailablePod) bool {
	return pod.Cause == cluster.CauseImagePull && failedPull(v, pod.Pod).Message == nil
}

func culpritOfPod(v *derive.View, workload *cluster.Workload, pod *derive.UnavailablePod) *Culprit {
	switch cause := pod.Cause; {
	case cause == cluster.CauseNodeNotReady:
		return culpritOfDeath(v, pod.PodInfo)
	case cause == cluster.CauseImagePull:
		return culpritOfPull(pod.Pod, failedPull(v, pod.Pod))
	case cause == cluster.CauseConfigError:
		return culpritInMessage(pod.Pod, reporting(pod.Pod, cause).Message)
	case cause == cluster.CauseCrashLoop, cause == cluster.CauseNotReady:
		if outage := derive.DNSOutageOf(v); outage != nil && outage.Follows(v, pod) {
			return culpritWorkload(servesDNS, outage.Workload)
		}
		return culpritInMessage(pod.Pod, reporting(pod.Pod, cluster.CauseCrashLoop).Message)
	case cause == cluster.CauseStarting:
		return culpritOfStart(v, pod)
	case cause.Unplaced():
		return culpritOfUnplaced(v, workload, pod)
	}
	return nil
}

func culpritOfDeath(v *derive.View, pod *cluster.PodInfo) *Culprit {
	if zone := derive.DarkZone(v, pod.Node); zone != "" {
		return &Culprit{Kind: cluster.CulpritZone, Name: zone}
	}
	return &Culprit{Kind: cluster.CulpritNode, Name: pod.NodeName, how: isDead, victim: pod}
}

// culpritOfNodes is for the only nodes that a pod could use. They must lie in one dark zone, or be one dead node.
func culpritOfNodes(v *derive.View, nodes cluster.NodeSet) *Culprit {
	first := nodes.First()
	if zone := derive.DarkZone(v, first); zone != "" && v.Nodes.FailureDomains(corev1.LabelTopologyZone).CountIn(nodes) == 1 {
		return &Culprit{Kind: cluster.CulpritZone, Name: zone}
	}
	if nodes.Count() == 1 && !v.Nodes.Ready.Has(first) {
		return &Culprit{Kind: cluster.CulpritNode, Name: v.Nodes.List[first].Name, how: isDead}
	}
	return nil
}

func culpritOfPull(pod *cluster.Pod, container *cluster.Container) *Culprit {
	message, secret := container.Message, pod.Placement.PullSecret
	switch {
	case message.Blames(cluster.CulpritRegistry):
		return &Culprit{Kind: cluster.CulpritRegistry, Name: registryOf(container.Image), message: message}
	case !message.Blames(cluster.CulpritSecret):
		return culpritInMessage(pod, message)
	case secret == "":
		return nil
	}
	return &Culprit{Kind: cluster.CulpritSecret, Name: pod.Namespace + "/" + secret, how: isRefusedByRegistry, subject: registryOf(container.Image)}
}

// registryOf follows the runtimes, for which a name's first part is a host only if it looks like one.
func registryOf(image string) string {
	if host, _, found := strings.Cut(image, "/"); found && (strings.ContainsAny(host, ".:") || host == "localhost") {
		return host
	}
	return "docker.io"
}

// culpritInMessage is for a message about a pod. It blames the pod's node, or an object that the pod needs.
func culpritInMessage(pod *cluster.Pod, message *cluster.Message) *Culprit {
	switch {
	case message == nil || message.Culprit == "":
		return nil
	case message.Culprit == cluster.CulpritNode:
		return &Culprit{Kind: cluster.CulpritNode, Name: pod.NodeName, message: message}
	}
	return &Culprit{Kind: message.Culprit, Name: pod.Namespace + "/" + message.CulpritName}
}

func culpritOfFailure(pod *cluster.Pod) *Culprit { return culpritInMessage(pod, pod.Message) }

func culpritOfRefusal(v *derive.View, workload *cluster.Workload, message *cluster.Message) *Culprit {
	switch {
	case message == nil || message.Culprit == "":
		return nil
	case message.Culprit != cluster.CulpritWebhook:
		return &Culprit{Kind: message.Culprit, Name: workload.Namespace + "/" + message.CulpritName, message: message}
	}
	if backend := derive.DownBehind(v, cluster.Key{Name: message.Fields[1], Namespace: message.Fields[2]}); backend != nil {
		culprit := culpritWorkload(servesWebhook, backend)
		culprit.subject = message.CulpritName
		return culprit
	}
	return &Culprit{Kind: cluster.CulpritWebhook, Name: message.CulpritName}
}

func culpritOfStart(v *derive.View, pod *derive.UnavailablePod) *Culprit {
	if !pod.Placed() {
		if derive.SchedulerIdle(v, pod.PodInfo) {
			return &Culprit{Kind: cluster.CulpritScheduler, Name: cmp.Or(pod.Placement.Scheduler, corev1.DefaultSchedulerName)}
		}
		return nil
	}
	if disk, held := v.Placement.DiskHeld(pod.PodInfo); held && derive.CauseOf(v, disk.Holder) == cluster.CauseNodeNotReady {
		return culpritOfDeath(v, disk.Holder)
	}
	event, topic := derive.StartEvent(v, pod.Pod)
	switch {
	case event == nil || event.Message == nil:
		return nil
	case topic != cluster.EventSandbox:
		return culpritInMessage(pod.Pod, event.Message)
	}
	// An error that is not understood in full may be about the pod, so the node must not have done better since.
	if message := event.Message; message.Blames(cluster.CulpritNode) || message.Partial && !derive.MadeLaterSandbox(v, pod.PodInfo) {
		return &Culprit{Kind: cluster.CulpritNode, Name: pod.NodeName, how: makesNoSandbox, message: message}
	}
	return nil
}

func culpritOfClaim(claim placement.Claim) *Culprit {
	if claim.State != placement.ClaimPending || claim.Record.Class == "" {
		return nil
	}
	return &Culprit{Kind: cluster.CulpritStorageClass, Name: claim.Record.Class, subject: claim.Record.String()}
}

func culpritOfUnplaced(v *derive.View, workload *cluster.Workload, pod *derive.UnavailablePod) *Culprit {
	obstacles := pod.Obstacles(v)
	if len(obstacles) == 0 {
		return nil
	}
	if unusable, is := obstacles[0].Reason.(placement.ClaimUnusable); is {
		return culpritOfClaim(unusable.Claim)
	}
	for _, claim := range v.Placement.TiedClaims(pod.PodInfo) {
		if culprit := culpritOfNodes(v, v.Placement.InTopology(claim.Volume.Topology).Clone()); culprit != nil {
			return culprit
		}
	}
	for _, obstacle := range decisive(obstacles) {
		var culprit *Culprit
		switch reason := obstacle.Reason.(type) {
		case placement.NodeDown:
			culprit = culpritOfNodes(v, v.Placement.OpenOnceReady(pod.PodInfo, obstacle.Nodes))
		case placement.Skewed:
			if reason.Domains >= reason.Constraint.MinDomains {
				culprit = culpritOfNodes(v, reason.InEmptiest)
			}
		case placement.Tainted:
			if strings.HasPrefix(reason.Taint.Key, "node.kubernetes.io/") && strings.HasSuffix(reason.Taint.Key, "-pressure") && obstacle.Nodes.Count() == 1 {
				culprit = &Culprit{Kind: cluster.CulpritNode, Name: nodeList(v, obstacle.Nodes), how: isUnderPressure, subject: reason.Taint.Key}
			}
		case placement.Lacks:
			return culpritOfShortage(v, workload, pod.PodInfo, reason, obstacle.Nodes)
		}
		if culprit != nil {
			return culprit
		}
	}
	return nil
}

func culpritOfShortage(v *derive.View, workload *cluster.Workload, pod *cluster.PodInfo, lacks placement.Lacks, nodes cluster.NodeSet) *Culprit {
	if !v.Placement.FitsAnEmptyNode(&pod.PodSpec, lacks.Amount) || derive.ChangeBehind(v, workload, pod).Raises(lacks.Name) {
		return nil
	}
	if holder := v.Placement.OutrankedBy(pod, lacks, nodes); holder != nil {
		culprit := culpritWorkload(outranks, holder)
		culprit.subject, culprit.answer = lacks.Name, derive.AnswerFor(v, pod)
		return culprit
	}
	// Then the cluster's size is not what is wrong, and the pod's own finding has the remedy.
	if !wouldHelp(v, pod).helps || v.Placement.ResizeInTheWay(pod) != nil {
		return nil
	}
	return &Culprit{Kind: cluster.CulpritCapacity, Name: lacks.Name, answer: derive.AnswerFor(v, pod)}
}
