package controlplane

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

// Plant creates fixture objects, owners first, with the statuses that they have.
// It is for a plane with no controllers, which would otherwise act on them.
func Plant(ctx context.Context, client kubernetes.Interface, objects []fixture.Object) error {
	realUID := map[types.UID]types.UID{}
	for _, object := range objects {
		for i, owner := range object.GetOwnerReferences() {
			object.GetOwnerReferences()[i].UID = realUID[owner.UID]
		}
		created, err := Create(ctx, client, object)
		if err != nil {
			return err
		}
		realUID[object.GetUID()] = created.GetUID()
		if err := writeStatus(ctx, client, object, created); err != nil {
			return fmt.Errorf("status of %s: %w", object.GetName(), err)
		}
	}
	return nil
}

// Create creates an object and returns it as stored.
func Create(ctx context.Context, client kubernetes.Interface, object fixture.Object) (fixture.Object, error) {
	if node, isNode := object.(*corev1.Node); isNode {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, attachedByController, "true")
	}
	kind := object.GetObjectKind().GroupVersionKind()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	group := map[string]rest.Interface{
		"": client.CoreV1().RESTClient(), "apps": client.AppsV1().RESTClient(), "batch": client.BatchV1().RESTClient(),
		"node.k8s.io":    client.NodeV1().RESTClient(),
		"autoscaling":    client.AutoscalingV2().RESTClient(),
		"storage.k8s.io": client.StorageV1().RESTClient(), "policy": client.PolicyV1().RESTClient(), "scheduling.k8s.io": client.SchedulingV1().RESTClient(),
	}[kind.Group]
	created, err := group.Post().NamespaceIfScoped(object.GetNamespace(), object.GetNamespace() != "").Resource(resource.Resource).Body(object).Do(ctx).Get()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", kind.Kind, object.GetName(), err)
	}
	return created.(fixture.Object), nil
}

func writeStatus(ctx context.Context, client kubernetes.Interface, wanted, created fixture.Object) (err error) {
	switch created := created.(type) {
	case *corev1.Pod:
		class := created.Status.QOSClass
		created.Status = wanted.(*corev1.Pod).Status
		created.Status.QOSClass = class
		_, err = client.CoreV1().Pods(created.Namespace).UpdateStatus(ctx, created, metav1.UpdateOptions{FieldManager: "kubelet"})
	case *autoscalingv2.HorizontalPodAutoscaler:
		created.Status = wanted.(*autoscalingv2.HorizontalPodAutoscaler).Status
		_, err = client.AutoscalingV2().HorizontalPodAutoscalers(created.Namespace).UpdateStatus(ctx, created, metav1.UpdateOptions{FieldManager: "kube-controller-manager"})
	case *appsv1.Deployment:
		replicas := wanted.(*appsv1.Deployment).Status.Replicas
		created.Status = appsv1.DeploymentStatus{
			ObservedGeneration: created.Generation, Replicas: replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable"},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			},
		}
		_, err = client.AppsV1().Deployments(created.Namespace).UpdateStatus(ctx, created, metav1.UpdateOptions{FieldManager: "kube-controller-manager"})
	}
	return err
}
