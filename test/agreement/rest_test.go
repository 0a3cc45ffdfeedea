//go:build e2e

package agreement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// patience bounds every wait. It is no measure of speed.
const patience = 15 * time.Minute

// await polls until pending has nothing left to name.
func (w *world) await(pending func() string) {
	w.t.Helper()
	deadline := time.Now().Add(patience)
	for what := pending(); what != ""; what = pending() {
		if time.Now().After(deadline) {
			w.keep("stuck", w.dump())
			w.t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(wait.Jitter(200*time.Millisecond, 1))
	}
}

const pulseName = "pulse"

func pulseObjects() []Object {
	c := &Cluster{}
	c.Namespace(pulseName)
	c.Node(pulseName, "", "pool="+pulseName).Status.Allocatable["pods"] = Resources("pods", "10000")["pods"]
	return append(c.Objects, (&Cluster{}).Deployment(pulseName+"/"+pulseName, 0, NodeSelector("pool", pulseName), Requests()).Deployment)
}

// pulse sends one more pod through the controllers, the scheduler and the
// kubelet, and through Karpenter if that runs. It waits behind the work that they had, however slow the machine is.
func (w *world) pulse() {
	w.pulses++
	w.patchDeployment(pulseName, pulseName, fmt.Sprintf(`{"spec": {"replicas": %d}}`, w.pulses))
	w.await(func() string {
		if int(testkit.Get(w.Client.AppsV1().Deployments(pulseName).Get(w.ctx, pulseName, metav1.GetOptions{})).Status.AvailableReplicas) < w.pulses {
			return "a pod to pass through the controllers"
		}
		return ""
	})
}

// rest returns once several pulses in a row have changed nothing. Before each it runs the steps, which act for a user or an operator.
func (w *world) rest(steps ...func()) {
	w.t.Helper()
	const quietPulses = 4
	var last map[string]string
	quiet := 0
	w.await(func() string {
		for _, step := range steps {
			step()
		}
		w.pulse()
		state, busy := w.state()
		if quiet++; busy != "" || !maps.Equal(state, last) {
			quiet = 0
		}
		if last = state; quiet < quietPulses {
			return "the cluster to come to rest" + busy
		}
		return ""
	})
}

// state describes all that the controllers move, and names something that is plainly under way.
func (w *world) state() (state map[string]string, busy string) {
	state = map[string]string{}
	note := func(object metav1.Object, underWay bool, facts ...any) {
		if object.GetNamespace() != pulseName {
			state[string(object.GetUID())] = fmt.Sprintln(facts...)
		}
		if underWay {
			busy = fmt.Sprintf(" (%T %s/%s)", object, object.GetNamespace(), object.GetName())
		}
	}
	all := metav1.ListOptions{}
	pods := w.pods()
	attaching := w.attaching(pods)
	for _, pod := range pods {
		waits := pod.Spec.NodeName == "" && len(pod.Status.Conditions) == 0 || attaching[pod.UID]
		uncounted := pod.Status.Phase == corev1.PodFailed && slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) // the Job controller acts once a second
		note(&pod, waits || uncounted, pod.Spec.NodeName, pod.Status.NominatedNodeName, pod.Status.Phase, len(pod.Status.ContainerStatuses), pod.DeletionTimestamp != nil)
	}
	for _, set := range testkit.Get(w.Client.AppsV1().ReplicaSets("").List(w.ctx, all)).Items {
		note(&set, set.Generation != set.Status.ObservedGeneration, *set.Spec.Replicas, set.Status.Replicas, set.Status.AvailableReplicas)
		w.retryRefused(&set)
	}
	for _, deployment := range testkit.Get(w.Client.AppsV1().Deployments("").List(w.ctx, all)).Items {
		note(&deployment, deployment.Generation != deployment.Status.ObservedGeneration, deployment.Generation)
	}
	for _, job := range testkit.Get(w.Client.BatchV1().Jobs("").List(w.ctx, all)).Items {
		note(&job, backsOff(&job), job.Status.Active, job.Status.Succeeded, job.Status.Failed, len(job.Status.Conditions))
	}
	for _, node := range testkit.Get(w.Client.CoreV1().Nodes().List(w.ctx, all)).Items {
		if joining := func(taint corev1.Taint) bool {
			return taint.Key == corev1.TaintNodeNotReady || taint.Key == "karpenter.sh/unregistered"
		}; w.mortal && node.Labels["pool"] != pulseName {
			note(&node, slices.ContainsFunc(node.Spec.Taints, joining), len(node.Spec.Taints))
		}
	}
	for _, budget := range testkit.Get(w.Client.PolicyV1().PodDisruptionBudgets("").List(w.ctx, all)).Items {
		note(&budget, len(budget.Status.DisruptedPods) > 0, budget.ResourceVersion)
		w.expireDisruptions(&budget)
	}
	for _, quota := range testkit.Get(w.Client.CoreV1().ResourceQuotas("").List(w.ctx, all)).Items {
		note(&quota, !maps.EqualFunc(quota.Spec.Hard, quota.Status.Hard, resource.Quantity.Equal), quota.ResourceVersion)
	}
	return state, busy
}

// backsOff reports whether a Job has yet to replace a pod, which it does ten seconds after a failure at the earliest.
func backsOff(job *batchv1.Job) bool {
	present := job.Status.Active + job.Status.Succeeded
	if job.Spec.PodFailurePolicy != nil {
		present += ptr.Deref(job.Status.Terminating, 0)
	}
	neverFails := strings.HasSuffix(job.Spec.Template.Spec.Containers[0].Image, ":done")
	return !neverFails && len(job.Status.Conditions) == 0 && present < *job.Spec.Parallelism
}

// attaching returns the pods that wait on a live node for claims that no pod on another node has. That takes the controller a few seconds.
func (w *world) attaching(pods []corev1.Pod) map[types.UID]bool {
	claimsOf := func(pod *corev1.Pod) (claims []string) {
		for _, volume := range pod.Spec.Volumes {
			if volume.PersistentVolumeClaim != nil && pod.Spec.NodeName != "" {
				claims = append(claims, pod.Namespace+"/"+volume.PersistentVolumeClaim.ClaimName)
			}
		}
		return claims
	}
	started, waiting := map[string]string{}, map[types.UID]bool{}
	for _, pod := range pods {
		for _, claim := range claimsOf(&pod) {
			if pod.Status.StartTime != nil {
				started[claim] = pod.Spec.NodeName
			}
		}
	}
	for _, pod := range pods {
		claims := claimsOf(&pod)
		held := slices.ContainsFunc(claims, func(claim string) bool { return cmp.Or(started[claim], pod.Spec.NodeName) != pod.Spec.NodeName })
		waiting[pod.UID] = len(claims) > 0 && !held && pod.Status.StartTime == nil && len(pod.Status.ContainerStatuses) > 0 && pod.DeletionTimestamp == nil
	}
	return waiting
}

// retryRefused touches a ReplicaSet that could not create a pod. Its controller would otherwise wait for up to a quarter of an hour.
func (w *world) retryRefused(set *appsv1.ReplicaSet) {
	if len(set.Status.Conditions) > 0 {
		patch := fmt.Sprintf(`{"metadata": {"annotations": {"retry": "%d"}}}`, w.pulses)
		testkit.Get(w.Client.AppsV1().ReplicaSets(set.Namespace).Patch(w.ctx, set.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}))
	}
}

// expireDisruptions forgets evictions that are over. If a StatefulSet's pod is back under the same
// name before the controller has seen it go, the controller counts it as evicted for two more minutes.
func (w *world) expireDisruptions(budget *policyv1.PodDisruptionBudget) {
	if len(budget.Status.DisruptedPods) > 0 {
		patch := []byte(`{"status": {"disruptedPods": null}}`)
		testkit.Get(w.Client.PolicyV1().PodDisruptionBudgets(budget.Namespace).Patch(w.ctx, budget.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status"))
	}
}

// awaitStorageAndQuotas waits until the claims that name a volume are bound, and the quotas are counted.
func (w *world) awaitStorageAndQuotas() {
	w.await(func() string {
		for _, volume := range testkit.Get(w.Client.CoreV1().PersistentVolumes().List(w.ctx, metav1.ListOptions{})).Items {
			if volume.Status.Phase == corev1.VolumePending {
				return "volume " + volume.Name
			}
		}
		_, busy := w.state()
		return busy + w.unboundClaim()
	})
	w.pulse()
}

func (w *world) unboundClaim() string {
	for _, claim := range testkit.Get(w.Client.CoreV1().PersistentVolumeClaims("").List(w.ctx, metav1.ListOptions{})).Items {
		if claim.Spec.VolumeName != "" && claim.Status.Phase != corev1.ClaimBound {
			return "claim " + claim.Namespace + "/" + claim.Name
		}
	}
	return ""
}

func isAvailable(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
		}
	}
	return false
}
