package controlplane

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coordination "k8s.io/client-go/applyconfigurations/coordination/v1"
)

// attachedByController is what a kubelet writes on its node to leave the attaching of disks to the controller.
const attachedByController = "volumes.kubernetes.io/controller-managed-attach-detach"

// Unplug stops the stand-in kubelets of some nodes, and their heartbeats.
func (p *Plane) Unplug(nodes ...string) {
	for _, node := range nodes {
		p.unplugged.Store(node, true)
	}
}

// Plug starts one again.
func (p *Plane) Plug(node string) { p.unplugged.Delete(node) }

func (k *kubelet) isUp(name string) bool {
	_, unplugged := k.unplugged.Load(name)
	node := lookUp[corev1.Node](k.nodes, name)
	return !unplugged && (node == nil || readiness(node) != corev1.ConditionUnknown)
}

func readiness(node *corev1.Node) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status
		}
	}
	return ""
}

// registerNodes brings up the nodes that Karpenter has made, and those that are plugged in again.
func (k *kubelet) registerNodes(ctx context.Context) {
	nodes := k.Client.CoreV1().Nodes()
	for _, item := range k.nodes.List() {
		node := item.(*corev1.Node)
		_, unplugged := k.unplugged.Load(node.Name)
		switch ready := readiness(node); {
		case ready == "" && node.Spec.ProviderID != "":
			patch := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %q}, "annotations": {%q: "true"}}}`, corev1.LabelHostname, node.Name, attachedByController)
			if _, err := nodes.Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				continue
			}
		case ready != corev1.ConditionUnknown || unplugged || k.grace == 0:
			continue
		}
		now := metav1.Now()
		patch, _ := json.Marshal(map[string]corev1.NodeStatus{"status": { // it has nothing that could fail
			Capacity:   node.Status.Allocatable,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: now, LastTransitionTime: now}},
		}})
		_, _ = nodes.PatchStatus(ctx, node.Name, patch)
	}
}

// sendHeartbeats goes by name, so that nodes which are unplugged together were last heard of together.
func (k *kubelet) sendHeartbeats(ctx context.Context) {
	names := slices.DeleteFunc(k.nodes.ListKeys(), func(name string) bool {
		_, unplugged := k.unplugged.Load(name)
		return unplugged
	})
	slices.Sort(names)
	for _, name := range names {
		lease := coordination.Lease(name, corev1.NamespaceNodeLease).WithSpec(coordination.LeaseSpec().WithRenewTime(metav1.NowMicro()))
		_, _ = k.Client.CoordinationV1().Leases(corev1.NamespaceNodeLease).Apply(ctx, lease, metav1.ApplyOptions{FieldManager: "kubelet"})
	}
}
