//go:build e2e

package agreement

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const refusedAtVolumeLimit = "refused at a limit on volumes"

// TestPlacements holds each pod with a scheduling gate, asks the engine where it may go, and then lets the scheduler have it.
func TestPlacements(t *testing.T) {
	counts := tally{}
	for seeds := range batches() {
		inWorld(t, fmt.Sprint(seeds[0]), func(w *world) {
			var clusters []*smallCluster
			for _, seed := range seeds {
				clusters = append(clusters, newSmallCluster(seed))
			}
			forEach(clusters, func(c *smallCluster) { w.create(c.Objects...) })
			w.awaitStorageAndQuotas()
			for round := range podsPerCluster {
				w.offer(clusters, round, counts)
			}
		})
	}
	counts.log(t)
	counts.require(t, *caseCount*podsPerCluster/4, "placed", "unplaced")
	counts.require(t, *caseCount/10, "closed by NoEligibleNode", "closed by PortConflict", "closed by InsufficientResources", "closed by VolumeConflict",
		"closed by VolumeUnbound", "closed by TopologySpread", "closed by Affinity", "closed by AntiAffinity", refusedAtVolumeLimit)
}

// offer gives each cluster its next pod. A pod that finds no node is deleted, so that it cannot move in later.
func (w *world) offer(clusters []*smallCluster, round int, counts tally) {
	forEach(clusters, func(c *smallCluster) { w.create(c.pods[round]) })
	// The exporter says no more of a gated pod than that it is gated, so it gets a dump without the gates.
	dump := bytes.ReplaceAll(w.dump(), []byte(`"schedulingGates"`), []byte(`"liftedGates"`))
	dump = bytes.ReplaceAll(dump, []byte(corev1.PodReasonSchedulingGated), []byte(corev1.PodReasonUnschedulable))
	w.keep(fmt.Sprint(round), dump)
	config := collector.DefaultConfig()
	config.Snapshots, config.Stdin = []string{"-"}, bytes.NewReader(dump)
	x := w.load(config)

	forEach(clusters, func(c *smallCluster) {
		pod := c.pods[round]
		testkit.Get(w.Client.CoreV1().Pods(pod.Namespace).Patch(w.ctx, pod.Name, types.MergePatchType, []byte(`{"spec": {"schedulingGates": null}}`), metav1.PatchOptions{}))
	})
	judged := w.awaitScheduler(round)
	var refused []*corev1.Pod
	for _, c := range clusters {
		pod := judged[c.pods[round].Name]
		explained := testkit.Get(x.Explain("pod/" + pod.Name)).Pods
		said := explained[slices.IndexFunc(explained, func(other collector.PodExplanation) bool { return other.Name == pod.Name })]
		if pod.Spec.NodeName == "" {
			refused = append(refused, pod)
		}
		if !countPlacement(c, pod, &said, counts) {
			counts["disagreed"]++
			w.t.Errorf("%s: the engine calls %q open, but the scheduler picked %q: %s\n%s", pod.Name, said.OpenNodes, pod.Spec.NodeName,
				pod.Status.Conditions[0].Message, testkit.Get(json.Marshal(c.pods[round].Spec)))
		}
	}
	forEach(refused, func(pod *corev1.Pod) {
		testkit.Must(w.Client.CoreV1().Pods(pod.Namespace).Delete(w.ctx, pod.Name, metav1.DeleteOptions{}))
	})
}

func countPlacement(c *smallCluster, pod *corev1.Pod, said *collector.PodExplanation, counts tally) (agreed bool) {
	causes := map[string]bool{}
	for _, obstacle := range said.Obstacles {
		// Every pod's selector closes the nodes of the other cases, which tells nothing.
		if slices.ContainsFunc(c.nodes, func(node *corev1.Node) bool { return slices.Contains(obstacle.Nodes, node.Name) }) {
			causes[obstacle.Cause] = true
		}
	}
	for cause := range causes {
		counts["closed by "+cause]++
	}
	if pod.Spec.NodeName == "" {
		counts["unplaced"]++
		if strings.Contains(pod.Status.Conditions[0].Message, "max volume count") {
			counts[refusedAtVolumeLimit]++
		}
		return len(said.OpenNodes) == 0
	}
	counts["placed"]++
	return slices.Contains(said.OpenNodes, pod.Spec.NodeName)
}

// awaitScheduler returns the pods of a round by name, once each has a node or has been refused.
func (w *world) awaitScheduler(round int) (pods map[string]*corev1.Pod) {
	w.await(func() string {
		w.provision()
		pods = map[string]*corev1.Pod{}
		for _, pod := range testkit.Get(w.Client.CoreV1().Pods("").List(w.ctx, metav1.ListOptions{LabelSelector: fmt.Sprint("round=", round)})).Items {
			if pods[pod.Name] = &pod; pod.Spec.NodeName == "" && (len(pod.Status.Conditions) == 0 || pod.Status.Conditions[0].Reason != corev1.PodReasonUnschedulable) {
				return "the scheduler's word on " + pod.Name
			}
		}
		return w.unboundClaim()
	})
	return pods
}

// provision stands in for a storage driver: it makes a disk in the zone of the node that the scheduler has selected for a claim.
func (w *world) provision() {
	for _, claim := range testkit.Get(w.Client.CoreV1().PersistentVolumeClaims("").List(w.ctx, metav1.ListOptions{})).Items {
		selected := claim.Annotations["volume.kubernetes.io/selected-node"]
		if selected == "" || claim.Spec.VolumeName != "" {
			continue
		}
		node := testkit.Get(w.Client.CoreV1().Nodes().Get(w.ctx, selected, metav1.GetOptions{}))
		key := zone
		if node.Labels[zone] == "" {
			key = ""
		}
		volume := newVolume("pvc-"+string(claim.UID), corev1.ReadWriteOnce, key, node.Labels[zone])
		volume.Spec.StorageClassName = *claim.Spec.StorageClassName
		volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
		if _, err := controlplane.Create(w.ctx, w.Client, volume); !apierrors.IsAlreadyExists(err) {
			testkit.Must(err)
		}
	}
}
