package wire

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// fields names the Go fields of a message that are not decoded. A nil entry drops all of a field.
type fields map[string]fields

func drop(names ...string) fields {
	dropped := fields{}
	for _, name := range names {
		dropped[name] = nil
	}
	return dropped
}

func (f fields) within(name string, inner fields) fields {
	f[name] = inner
	return f
}

// allBut is for one pass over a message whose other fields another pass decodes.
func allBut[Message any](names ...string) fields {
	dropped := fields{}
	for field := range reflect.TypeFor[Message]().Fields() {
		if field.Tag.Get("protobuf") != "" && !slices.Contains(names, field.Name) {
			dropped[field.Name] = nil
		}
	}
	return dropped
}

// unread lists large fields that package convert does not read; a test compares the records.
// Templates stay whole, since a change to any part of one starts a rollout.
func unread(kind cluster.Kind) fields {
	object := fields{"ObjectMeta": drop("ManagedFields")}
	if cluster.WorkloadKinds.Has(kind) {
		object.within("ObjectMeta", fields{"ManagedFields": allBut[metav1.ManagedFieldsEntry]("Time", "Subresource")})
	}
	switch kind {
	case cluster.KindPod:
		volume := fields{"VolumeSource": drop("ConfigMap", "Secret", "Projected", "DownwardAPI")}
		run := drop("ContainerID")
		state := fields{"Terminated": run}
		container := drop(append(allocationFields, "ImageID", "ContainerID", "VolumeMounts", "User")...).
			within("State", state).within("LastTerminationState", state)
		return object.
			within("ObjectMeta", drop(append(sharedMetadataFields, "ManagedFields", "GenerateName")...)).
			within("Spec", allBut[corev1.PodSpec](ownPodFields...).within("Volumes", volume)).
			within("Status", drop("HostIP", "HostIPs", "PodIP", "PodIPs", "QOSClass", "EphemeralContainerStatuses").
				within("ContainerStatuses", container).within("InitContainerStatuses", container))
	case cluster.KindReplicaSet:
		return object.within("Spec", drop("Selector"))
	case cluster.KindNode:
		return object.within("Status", drop("Images", "Addresses"))
	case cluster.KindService:
		return object.within("ObjectMeta", drop("ManagedFields", "Labels", "Annotations")).within("Status", nil)
	case cluster.KindAutoscaler:
		return object.within("Spec", drop("Metrics", "Behavior")).within("Status", drop("CurrentMetrics"))
	}
	return object
}

// A pod's fields are split between those that are its own and those that siblings.complete adds.
var (
	ownPodFields         = []string{"NodeName", "Hostname", "Volumes"}
	sharedMetadataFields = []string{"Labels", "OwnerReferences"}
	allocationFields     = []string{"Resources", "AllocatedResources"}
)

func allButSharedMetadata() fields {
	return allBut[corev1.Pod]("ObjectMeta").within("ObjectMeta", allBut[metav1.ObjectMeta](sharedMetadataFields...))
}

func allButAllocation() fields {
	container := allBut[corev1.ContainerStatus](allocationFields...)
	return allBut[corev1.Pod]("Status").
		within("Status", allBut[corev1.PodStatus]().within("ContainerStatuses", container).within("InitContainerStatuses", container))
}

func allButSharedSpec() fields {
	probe := fields{"ProbeHandler": drop("Exec").within("HTTPGet", allBut[corev1.HTTPGetAction]("Port", "Host"))}
	container := drop("Command", "Args", "Env", "EnvFrom", "VolumeDevices", "Lifecycle", "SecurityContext").
		within("VolumeMounts", allBut[corev1.VolumeMount]("BindMountOptions")).
		within("ReadinessProbe", probe).within("LivenessProbe", probe).within("StartupProbe", probe)
	return allBut[corev1.Pod]("Spec").within("Spec", drop(ownPodFields...).
		within("SecurityContext", nil).within("EphemeralContainers", nil).
		within("Containers", container).within("InitContainers", container))
}
