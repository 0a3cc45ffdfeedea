package controlplane

import (
	"context"
	"crypto/sha256"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

// largestResize is the most CPU that the stand-in kubelet grants a running container.
var largestResize = resource.MustParse("4")

// kubelet stands in for every node's kubelet.
type kubelet struct {
	*Plane
	pods, nodes, claims, volumes, attachments cache.Store
	// idle holds the started pods that had nothing to do in the last round. A change to a pod gives it another address.
	idle map[*corev1.Pod]bool
}

// runKubelet starts a pod as soon as its disks are attached, fails to pull images tagged "broken", crash-loops those tagged "crashing",
// ends those tagged "done", answers resizes and finishes deletions. It does nothing for a node that is unplugged or
// not Ready. It ignores errors, since the next round tries again.
func runKubelet(ctx context.Context, plane *Plane) {
	follow := func(group rest.Interface, resource string, example runtime.Object) cache.Store {
		store := cache.NewStore(cache.MetaNamespaceKeyFunc)
		go cache.NewReflector(cache.NewListWatchFromClient(group, resource, "", fields.Everything()), example, store, 0).RunWithContext(ctx)
		return store
	}
	core := plane.Client.CoreV1().RESTClient()
	k := &kubelet{
		Plane: plane, pods: follow(core, "pods", &corev1.Pod{}), nodes: follow(core, "nodes", &corev1.Node{}),
		claims: follow(core, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{}), volumes: follow(core, "persistentvolumes", &corev1.PersistentVolume{}),
		attachments: follow(plane.Client.StorageV1().RESTClient(), "volumeattachments", &storagev1.VolumeAttachment{}),
	}
	const round = 200 * time.Millisecond
	go wait.UntilWithContext(ctx, k.registerNodes, round)
	if plane.grace > 0 {
		go wait.UntilWithContext(ctx, k.sendHeartbeats, plane.grace/8)
	}
	wait.UntilWithContext(ctx, k.round, round)
}

func lookUp[T any](store cache.Store, key string) *T {
	item, _, _ := store.GetByKey(key)
	object, _ := item.(*T)
	return object
}

func (k *kubelet) round(ctx context.Context) {
	var pods []*corev1.Pod
	for _, item := range k.pods.List() {
		if pod := item.(*corev1.Pod); pod.Spec.NodeName != "" && k.isUp(pod.Spec.NodeName) {
			pods = append(pods, pod)
		}
	}
	attached := k.attachDisks(ctx)
	var writes errgroup.Group
	writes.SetLimit(16)
	idle := map[*corev1.Pod]bool{}
	for _, pod := range pods {
		if k.idle[pod] {
			idle[pod] = true
			continue
		}
		client := k.Client.CoreV1().Pods(pod.Namespace)
		if pod.DeletionTimestamp != nil {
			writes.Go(func() error {
				if err := stop(ctx, client, pod); err != nil {
					return err
				}
				return client.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
			})
		} else if next := k.next(pod, attached); next != nil {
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

// stop reports the end of a deleted pod whose controller waits to hear of it.
func stop(ctx context.Context, client corev1client.PodInterface, pod *corev1.Pod) error {
	if len(pod.Finalizers) == 0 || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
		return nil
	}
	const terminated = 143
	stopped := pod.DeepCopy()
	end(stopped, corev1.PodFailed, terminated)
	_, err := client.UpdateStatus(ctx, stopped, metav1.UpdateOptions{})
	return err
}

func end(pod *corev1.Pod, phase corev1.PodPhase, exitCode int32) {
	pod.Status.Phase = phase
	for i := range pod.Status.ContainerStatuses {
		status := &pod.Status.ContainerStatuses[i]
		status.Ready, status.State = false, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode, FinishedAt: metav1.Now()}}
	}
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == corev1.PodReady {
			pod.Status.Conditions[i].Status = corev1.ConditionFalse
		}
	}
}

// next returns a copy of the pod with its next status, or nil if it has none.
func (k *kubelet) next(pod *corev1.Pod, attached map[attachment]bool) *corev1.Pod {
	next := new(*pod)
	next.Status = *pod.Status.DeepCopy()
	switch {
	case pod.Status.StartTime != nil || k.hasDisks(pod, attached):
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
	case strings.HasSuffix(image, ":done"):
		end(pod, corev1.PodSucceeded, 0)
	case strings.HasSuffix(image, ":crashing"):
		ready.Status, status.Ready, status.RestartCount = corev1.ConditionFalse, false, 1
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 3, Reason: "Error", StartedAt: *pod.Status.StartTime, FinishedAt: *pod.Status.StartTime}
	}
}
