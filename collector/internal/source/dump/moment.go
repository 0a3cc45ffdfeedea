package dump

import (
	"cmp"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

type latestTime cluster.Time

func (l *latestTime) see(moments ...*metav1.Time) {
	for _, moment := range moments {
		*l = max(*l, latestTime(convert.Time(moment)))
	}
}

// farAhead is twice the time after which a kubelet reports its node's status even if nothing has changed.
const farAhead = 10 * time.Minute

// moments gathers the newest moment that each clock in the cluster shows has passed.
type moments struct {
	controlPlane latestTime
	nodes        map[string]nodeMoment
}

type nodeMoment struct {
	name   string
	latest latestTime
	// reporting is set if the node is Ready, so that its last heartbeat is recent.
	reporting bool
}

// FastNode is a node whose clock is far ahead of the rest of a dump.
type FastNode struct {
	Name  string
	Ahead time.Duration
}

// newest ignores a node that is far ahead of all else, provided that another node's heartbeat
// tells against it. Without one, that node may just be all that has stirred in a quiet cluster.
func (m *moments) newest() (newest cluster.Time, ignored []FastNode) {
	nodes := slices.SortedFunc(maps.Values(m.nodes), func(a, b nodeMoment) int { return cmp.Compare(b.latest, a.latest) })
	for i, node := range nodes {
		others := nodes[i+1:]
		if slices.ContainsFunc(others, func(other nodeMoment) bool { return other.reporting }) &&
			node.latest.since(max(m.controlPlane, others[0].latest)) > farAhead {
			continue
		}
		trusted := max(m.controlPlane, node.latest)
		for _, fast := range nodes[:i] {
			ignored = append(ignored, FastNode{fast.name, fast.latest.since(trusted)})
		}
		return cluster.Time(trusted), ignored
	}
	return cluster.Time(m.controlPlane), nil
}

func (l latestTime) since(earlier latestTime) time.Duration {
	return time.Unix(int64(l), 0).Sub(time.Unix(int64(earlier), 0))
}

func (m *moments) see(object cluster.Object) {
	latest := &m.controlPlane
	latest.see(new(object.GetCreationTimestamp()))
	for _, entry := range object.GetManagedFields() {
		latest.see(entry.Time)
	}
	// deletionTimestamp lies a grace period after the request.
	if grace := object.GetDeletionGracePeriodSeconds(); grace != nil {
		*latest = max(*latest, latestTime(convert.Time(object.GetDeletionTimestamp()).Add(-cluster.Seconds(*grace))))
	}
	switch object := object.(type) {
	case *corev1.Pod:
		m.seePod(object)
	case *corev1.Node:
		m.seeNode(object)
	case *appsv1.Deployment:
		for _, condition := range object.Status.Conditions {
			latest.see(&condition.LastUpdateTime, &condition.LastTransitionTime)
		}
	case *appsv1.ReplicaSet:
		for _, condition := range object.Status.Conditions {
			latest.see(&condition.LastTransitionTime)
		}
	case *batchv1.Job:
		latest.see(object.Status.StartTime, object.Status.CompletionTime)
		for _, condition := range object.Status.Conditions {
			latest.see(&condition.LastProbeTime, &condition.LastTransitionTime)
		}
	case *batchv1.CronJob:
		latest.see(object.Status.LastScheduleTime, object.Status.LastSuccessfulTime)
	case *corev1.PersistentVolumeClaim:
		for _, condition := range object.Status.Conditions {
			latest.see(&condition.LastTransitionTime)
		}
	case *corev1.PersistentVolume:
		latest.see(object.Status.LastPhaseTransitionTime)
	}
}

func (m *moments) seeNode(object *corev1.Node) {
	node := m.nodes[object.Name]
	node.name = object.Name
	for _, condition := range object.Status.Conditions {
		node.latest.see(&condition.LastHeartbeatTime)
		if condition.Status == corev1.ConditionUnknown { // the node controller has given up on the kubelet
			m.controlPlane.see(&condition.LastTransitionTime)
		} else {
			node.latest.see(&condition.LastTransitionTime)
		}
		if condition.Type == corev1.NodeReady {
			node.reporting = condition.Status == corev1.ConditionTrue && !condition.LastHeartbeatTime.IsZero()
		}
	}
	m.nodes[node.name] = node
}

// seePod takes the status of a pod that has a node for that node's word.
func (m *moments) seePod(pod *corev1.Pod) {
	if pod.Spec.NodeName == "" {
		m.controlPlane.seeStatus(pod)
		return
	}
	node := m.nodes[pod.Spec.NodeName]
	node.name = pod.Spec.NodeName
	node.latest.seeStatus(pod)
	m.nodes[node.name] = node
}

func (l *latestTime) seeStatus(pod *corev1.Pod) {
	l.see(pod.Status.StartTime)
	for _, condition := range pod.Status.Conditions {
		l.see(&condition.LastProbeTime, &condition.LastTransitionTime)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		for _, state := range [...]corev1.ContainerState{status.State, status.LastTerminationState} {
			if state.Running != nil {
				l.see(&state.Running.StartedAt)
			}
			if state.Terminated != nil {
				l.see(&state.Terminated.FinishedAt)
			}
		}
	}
}
