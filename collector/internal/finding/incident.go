package finding

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// Incident is a culprit in words. They are about the culprit, so that one victim's can stand for all.
type Incident struct {
	*Culprit
	Evidence, Remedy string
}

// Incidents words each of a workload's culprits.
func (w Writer) Incidents(verdicts *Verdicts) (incidents []Incident) {
	for _, problem := range verdicts.Problems {
		culprit := problem.Culprit
		if culprit != nil && !slices.ContainsFunc(incidents, func(other Incident) bool { return other.Kind == culprit.Kind && other.Name == culprit.Name }) {
			evidence, remedy := w.blame(culprit)
			incidents = append(incidents, Incident{culprit, cluster.Plain(evidence, MaxText), cluster.Plain(remedy, MaxText)})
		}
	}
	return incidents
}

// withCulprit names a culprit that the pod's own story does not, and takes away advice that would then mislead.
func withCulprit(found Finding) Finding {
	culprit := found.Culprit
	if culprit == nil {
		return found
	}
	var sentence string
	switch workload := culprit.workload; culprit.how {
	case isRefusedByRegistry:
		sentence = "Its pull secret is " + culprit.Name + "."
	case outranks:
		sentence, found.Remedy = capitalised(workload.String())+" holds that room with pods of higher priority.", outrankedRemedy(culprit)
	case servesWebhook:
		sentence = capitalised(workload.String()) + " serves that webhook and has no available pod."
	case servesDNS:
		sentence, found.Remedy = "The cluster's DNS went down before that, which is a guess at the cause.", "Mend the DNS first: "+describe(workload)
	default:
		return found
	}
	found.Evidence = endingIn(found.Evidence, sentence)
	return found
}

func describe(workload *cluster.Workload) string {
	return kubectl(workload.Namespace, "describe", workload.Type, workload.Name)
}

func outrankedRemedy(culprit *Culprit) string {
	return choose(culprit.answer == nil, "Add nodes, or scale ", "Scale ") + culprit.workload.Name + " down or lower its priority: " + describe(culprit.workload)
}

func blameCapacity(culprit *Culprit) (evidence, remedy string) {
	evidence = "No node has enough " + choose(culprit.Name == cluster.ResourcePods, "places for pods", culprit.Name) + " free for the pods that wait."
	if culprit.answer == nil {
		return evidence, "Add nodes that these pods can use, or find why the node autoscaler adds none. Otherwise scale down other workloads."
	}
	said, remedy := answerInWords(culprit.answer, "one or more of them", "kubectl get events -A --field-selector involvedObject.kind=Pod")
	return sentences(evidence, said), remedy
}

func (w Writer) blame(culprit *Culprit) (evidence, remedy string) {
	name := culprit.Name
	namespace, short, _ := strings.Cut(name, "/")
	switch culprit.Kind {
	case cluster.CulpritZone:
		return w.blameZone(name)
	case cluster.CulpritNode:
		return w.blameNode(culprit)
	case cluster.CulpritWorkload:
		return w.blameWorkload(culprit)
	case cluster.CulpritRegistry:
		return because("Images cannot be pulled from "+name, culprit.message), culprit.message.Remedy
	case cluster.CulpritQuota:
		return because("Pods or Jobs cannot be created in namespace "+namespace, cmp.Or(culprit.message, &cluster.Message{Phrase: "quota " + short + " has no room"})),
			advice(culprit.message, "Raise that quota, or delete finished Jobs: "+kubectl(namespace, "describe resourcequota", short), "")
	case cluster.CulpritWebhook:
		return "Pods cannot be created, since admission webhook " + name + " does not answer.", "Repair that webhook, or set its failurePolicy to Ignore until it works."
	case cluster.CulpritCapacity:
		return blameCapacity(culprit)
	case cluster.CulpritScheduler:
		return "Scheduler " + name + " has looked at no new pod.", "Check that it is running and has a leader" + choose(name == corev1.DefaultSchedulerName, ".", ", and that the pods' schedulerName is right.")
	case cluster.CulpritStorageClass:
		return w.blameClass(culprit)
	}
	if culprit.how == isRefusedByRegistry {
		return "Registry " + culprit.subject + " denies access to pods that use the pull secret " + name + ".",
			"Check that the Secret exists, and renew its credentials. The kubelet then pulls the images by itself."
	}
	kind := map[cluster.CulpritKind]string{cluster.CulpritSecret: "Secret", cluster.CulpritConfigMap: "ConfigMap", cluster.CulpritServiceAccount: "Service account"}[culprit.Kind]
	return kind + " " + name + " does not exist, and pods need it.", "Create it, or correct the references to it. Kubernetes then tries again by itself."
}

func (w Writer) blameZone(name string) (evidence, remedy string) {
	zones, dead := w.view.Nodes.FailureDomains(corev1.LabelTopologyZone), w.view.Nodes.None()
	zones.AddTo(dead, zones.Find(name))
	share := choose(dead.Intersects(w.view.Nodes.Ready), "Most nodes", "All nodes")
	first := w.view.Nodes.List[dead.Exclude(w.view.Nodes.Ready).First()]
	return share + " in zone " + name + " are down: " + nodeList(w.view, dead) + ". " + because("Node "+first.Name+" is not Ready", first.NotReady), zoneRemedy
}

const zoneRemedy = "Ask your provider about the zone, and check its network. Pods that a disk or a spread constraint ties to it must wait for it, and the others need room elsewhere."

func (w Writer) blameNode(culprit *Culprit) (evidence, remedy string) {
	subject, show := "Node "+culprit.Name, "kubectl describe node "+culprit.Name
	node := w.view.Nodes.Index(culprit.Name)
	switch {
	case culprit.how == makesNoSandbox:
		return because(subject+" cannot make a pod's sandbox", culprit.message), cmp.Or(culprit.message.Remedy, sandboxRemedy)
	case culprit.how == isUnderPressure:
		return subject + " takes no pod, since it has the taint " + culprit.subject + ".", "Mend the condition behind that taint, and Kubernetes removes it: " + show
	case culprit.how != isDead:
		return because(subject+" does not run its pods", culprit.message), culprit.message.Remedy
	case node == cluster.NoNode:
		return subject + " no longer exists, and pods are still on it.", goneNodeRemedy
	case culprit.victim != nil && culprit.victim.Owner.Is(cluster.KindStatefulSet):
		remedy = deadNodeRemedy(w, culprit.victim)
	default:
		remedy = sentences(repairOf(w.view.Nodes.List[node]), "Its conditions may say more: "+show)
	}
	return because(subject+" is not Ready", w.view.Nodes.List[node].NotReady), remedy
}

func (w Writer) blameClass(culprit *Culprit) (evidence, remedy string) {
	namespace, name, _ := strings.Cut(culprit.subject, "/")
	claim := w.view.Placement.ClaimNamed(cluster.Key{Namespace: namespace, Name: name})
	if classMissing(w, claim.Record) {
		return "StorageClass " + culprit.Name + " does not exist, and claims ask for it.", "Create that StorageClass, or recreate the claims with one that exists."
	}
	return because("StorageClass "+culprit.Name+" gives its claims no volume", claimMessage(w, claim)),
		"Check its provisioner, or create volumes that fit: " + kubectl(namespace, "describe pvc", name)
}

func (w Writer) blameWorkload(culprit *Culprit) (evidence, remedy string) {
	workload := culprit.workload
	subject := capitalised(workload.String())
	if culprit.how == outranks {
		return subject + " has pods of higher priority, which hold the " + choose(culprit.subject == cluster.ResourcePods, "places", culprit.subject) + " that other pods lack.",
			outrankedRemedy(culprit)
	}
	evidence = subject + " is the cluster's DNS and has no available pod. That is a guess at the cause: other pods failed afterwards."
	if culprit.how == servesWebhook {
		evidence = subject + " serves admission webhook " + culprit.subject + " and has no available pod, so pods cannot be created."
	}
	switch status := derive.StatusOfCulprit(w.view, workload); {
	case status.Replicated && status.Desired == 0:
		return evidence + " It is scaled to zero.", "Scale it up" + choose(culprit.how == servesWebhook, ", or delete the webhook's configuration if it is no longer wanted.", ".")
	case status.Evidence != nil:
		own := podsFinding(w, workload, status)
		return sentences(evidence, own.Evidence), own.Remedy
	}
	return evidence, "Read its conditions and Events: " + describe(workload)
}
