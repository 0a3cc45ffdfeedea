package controlplane

import (
	"context"
	"crypto/sha256"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

// largestResize is the most CPU that the stand-in kubelet grants a running container.
var largestResize = resource.MustParse("4")

// kubelet stands in for every node's kubelet.
type kubelet struct {
	client                       kubernetes.Interface
	pods, nodes, claims, volumes cache.Store
	// attached holds the node of each claim whose disk is in use.
	attached map[string]string
	// idle holds the started pods that had nothing to do in the last round. A change to a pod gives it another address.
	idle map[*corev1.Pod]bool
}

// runKubelet starts pods at once, fails to pull images tagged "broken", crash-loops those tagged "crashing",
// answers resizes and finishes deletions. It holds back a pod whose disk is attached to another node, and
// does nothing for a node that is not Ready. It ignores errors, since the next round tries again.
func runKubelet(ctx context.Context, client kubernetes.Interface) {
	follow := func(resource string, example runtime.Object) cache.Store {
		store := cache.NewStore(cache.MetaNamespaceKeyFunc)
		go cache.NewReflector(cache.NewListWatchFromClient(client.CoreV1().RESTClient(), resource, "", fields.Everything()), example, store, 0).RunWithContext(ctx)
		return store
	}
	k := &kubelet{
		client: client, pods: follow("pods", &corev1.Pod{}), nodes: follow("nodes", &corev1.Node{}),
		claims: follow("persistentvolumeclaims", &corev1.PersistentVolumeClaim{}), volumes: follow("persistentvolumes", &corev1.PersistentVolume{}),
	}
	wait.UntilWithContext(ctx, k.round, 200*time.Millisecond)
}

func lookUp[T any](store cache.Store, key string) *T {
	item, _, _ := store.GetByKey(key)
	object, _ := item.(*T)
	return object
}

func (k *kubelet) round(ctx context.Context) {
	var pods []*corev1.Pod
	for _, item := range k.pods.List() {
		if pod := item.(*corev1.Pod); pod.Spec.NodeName != "" && !isDark(lookUp[corev1.Node](k.nodes, pod.Spec.NodeName)) {
			pods = append(pods, pod)
		}
	}
	k.detachUnused(pods)
	var writes errgroup.Group
	writes.SetLimit(16)
	idle := map[*corev1.Pod]bool{}
	for _, pod := range pods {
		if k.idle[pod] {
			idle[pod] = true
			continue
		}
		client := k.client.CoreV1().Pods(pod.Namespace)
		if pod.DeletionTimestamp != nil {
			writes.Go(func() error {
				return client.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
			})
		} else if next := k.next(pod); next != nil {
			writes.Go(func() error {
				_, err := client.UpdateStatus(ctx, next, metav1.UpdateOptions{})
				return err
			})
		} else {
			idle[pod] = pod.Status.StartTime != nil
		}
	}
	k.idle = idle
	_ = writes.Wait()
}

// isDark reports whether a node's kubelet has stopped answering.
func isDark(node *corev1.Node) bool {
	return node != nil && slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown
	})
}

// next returns a copy of the pod with its next status, or nil if it has none.
func (k *kubelet) next(pod *corev1.Pod) *corev1.Pod {
	next := new(*pod)
	next.Status = *pod.Status.DeepCopy()
	switch {
	case pod.Status.StartTime != nil || k.attach(pod):
		if !advance(next) {
			return nil
		}
	case len(pod.Status.ContainerStatuses) > 0:
		return nil
	default:
		container := pod.Spec.Containers[0]
		next.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: container.Name, Image: container.Image, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}},
		}}
	}
	return next
}

// advance reports whether it changed the pod's status.
func advance(pod *corev1.Pod) bool {
	container := pod.Spec.Containers[0]
	if pod.Status.StartTime == nil {
		start(pod)
		return true
	}
	status := &pod.Status.ContainerStatuses[0]
	last := &pod.Status.Conditions[len(pod.Status.Conditions)-1]
	switch {
	case equality.Semantic.DeepEqual(container.Resources.Requests, status.AllocatedResources):
		return false
	case container.Resources.Requests.Cpu().Cmp(largestResize) <= 0:
		status.AllocatedResources, status.Resources = container.Resources.Requests, &container.Resources
		if last.Type == corev1.PodResizePending {
			pod.Status.Conditions = pod.Status.Conditions[:len(pod.Status.Conditions)-1]
		}
	case last.Type == corev1.PodResizePending:
		return false
	default:
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: corev1.PodReasonDeferred, LastTransitionTime: metav1.Now(),
		})
	}
	return true
}

// addressOf makes up an address, without which a pod is no endpoint.
func addressOf(pod *corev1.Pod) string {
	sum := sha256.Sum256([]byte(pod.UID))
	return netip.AddrFrom4([4]byte{10, 128 | sum[0], sum[1], sum[2]}).String()
}

func start(pod *corev1.Pod) {
	class := pod.Status.QOSClass
	pod.Status = fixture.RunningStatus(&pod.Spec, metav1.Now())
	pod.Status.QOSClass, pod.Status.PodIP = class, addressOf(pod)
	ready, status := &pod.Status.Conditions[len(pod.Status.Conditions)-1], &pod.Status.ContainerStatuses[0]
	switch image := pod.Spec.Containers[0].Image; {
	case strings.HasSuffix(image, ":broken"):
		pod.Status.Phase, ready.Status = corev1.PodPending, corev1.ConditionFalse
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}
	case strings.HasSuffix(image, ":crashing"):
		ready.Status, status.Ready, status.RestartCount = corev1.ConditionFalse, false, 1
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 3, Reason: "Error", StartedAt: *pod.Status.StartTime, FinishedAt: *pod.Status.StartTime}
	}
}
