package convert

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// CustomResource is a custom kind of workload, and where its objects say how many pods they want.
type CustomResource struct {
	schema.GroupResource
	// ReplicasPath is as the user gave it, such as ".spec.replicas".
	ReplicasPath string
}

var customResourceFlag = regexp.MustCompile(`^([a-z0-9-]+\.[a-z0-9.-]+)=((?:\.[\w-]+)+)$`)

// ParseCustomResources reads the values of --custom-workload.
func ParseCustomResources(values []string) ([]CustomResource, error) {
	var resources []CustomResource
	for _, value := range values {
		match := customResourceFlag.FindStringSubmatch(value)
		if match == nil {
			return nil, fmt.Errorf("--custom-workload %q is not RESOURCE.GROUP=.path.to.replicas, as in rollouts.argoproj.io=.spec.replicas", value)
		}
		resource := CustomResource{schema.ParseGroupResource(match[1]), match[2]}
		switch at := slices.IndexFunc(resources, func(other CustomResource) bool { return other.GroupResource == resource.GroupResource }); {
		case at < 0:
			resources = append(resources, resource)
		case resources[at] != resource:
			return nil, fmt.Errorf("--custom-workload gives two paths for %s", match[1])
		}
	}
	return resources, nil
}

// Holds reports whether a kind is this resource's. A dump has no discovery, so it goes by the usual plural.
func (r CustomResource) Holds(kind schema.GroupVersionKind) bool {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.GroupResource() == r.GroupResource
}

// Key returns the key of an object's record in the table of cluster.KindCustom.
func (r CustomResource) Key(object metav1.Object) cluster.Key {
	return cluster.CustomKey(r.String(), Key(object))
}

// replicas returns how many pods an object wants.
func (r CustomResource) replicas(object *unstructured.Unstructured) (count int32, found bool) {
	// CloudNativePG removes the pods of a hibernated cluster, and leaves its spec as it was.
	if object.GetAnnotations()["cnpg.io/hibernation"] == "on" && r.Group == "postgresql.cnpg.io" {
		return 0, true
	}
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, strings.Split(r.ReplicasPath, ".")[1:]...)
	switch value := value.(type) {
	case int64:
		return int32(value), value >= 0 && value <= math.MaxInt32
	case []any: // such as the pods of a StrimziPodSet
		return int32(len(value)), true
	}
	return 0, false
}

func (r CustomResource) blueGreen(object *unstructured.Unstructured) *cluster.BlueGreen {
	_, inUse, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "strategy", "blueGreen")
	active, _, _ := unstructured.NestedString(object.Object, "status", "blueGreen", "activeSelector")
	preview, _, _ := unstructured.NestedString(object.Object, "status", "blueGreen", "previewSelector")
	if r.Group != "argoproj.io" || !inUse || active == "" {
		return nil
	}
	return &cluster.BlueGreen{Active: active, Preview: preview}
}

// PutCustom stores a custom workload. If the path finds no number or list it returns
// false, and the workload is counted by its ReplicaSets or pods as if it had not been read.
func (s *Sink) PutCustom(resource CustomResource, object *unstructured.Unstructured) (foundReplicas bool) {
	replicas, found := resource.replicas(object)
	if !found {
		s.Store.Delete(cluster.KindCustom, resource.Key(object))
		return false
	}
	statusWritten, restWritten := lastWrites(object.GetManagedFields())
	s.put(cluster.KindCustom, &cluster.CustomWorkload{
		Resource: shared(resource.String()),
		Type:     workloadType(object.GetAPIVersion(), object.GetKind()),
		Controller: &cluster.Controller{
			Key: Key(object), Kind: cluster.KindCustom, UID: uid(object.GetUID()),
			Labels: sharedLabels(object.GetLabels()), Settings: settings(object.GetAnnotations()),
			Generation: object.GetGeneration(), Observed: true, Replicas: replicas, UnseenUntil: max(statusWritten, restWritten),
			Created: Time(new(object.GetCreationTimestamp())), Deleting: object.GetDeletionTimestamp() != nil, BlueGreen: resource.blueGreen(object),
		},
	})
	return true
}
