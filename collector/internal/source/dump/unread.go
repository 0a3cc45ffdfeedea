package dump

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// readFields names the fields that can change a verdict, for the API types of which only some do.
var readFields = map[string]string{
	"ObjectMeta": "Name Namespace UID ResourceVersion Generation CreationTimestamp DeletionTimestamp DeletionGracePeriodSeconds " +
		"Labels Annotations OwnerReferences Finalizers",
	"OwnerReference":  "APIVersion Kind Name UID Controller",
	"ObjectReference": "APIVersion Kind Namespace Name UID FieldPath",
	"Namespace":       "ObjectMeta",
	"NodeSpec":        "Taints Unschedulable",
	"Taint":           "Key Value Effect",
	"NodeStatus":      "Allocatable Capacity Conditions NodeInfo",
	"NodeCondition":   "Type Status Message LastHeartbeatTime LastTransitionTime",
	"NodeSystemInfo":  "KubeletVersion",
	"PodSpec": "ActiveDeadlineSeconds Affinity Containers HostNetwork HostUsers ImagePullSecrets InitContainers NodeName NodeSelector Overhead PreemptionPolicy Priority " +
		"PriorityClassName ReadinessGates ResourceClaims Resources RestartPolicy RuntimeClassName SchedulerName SchedulingGates SchedulingGroup Tolerations TopologySpreadConstraints Volumes",
	"Container":                "Name Image Ports LivenessProbe ReadinessProbe StartupProbe Resources ResizePolicy RestartPolicy RestartPolicyRules VolumeMounts",
	"VolumeMount":              "BindMountOptions",
	"Probe":                    "ProbeHandler InitialDelaySeconds PeriodSeconds FailureThreshold",
	"ProbeHandler":             "HTTPGet TCPSocket GRPC",
	"HTTPGetAction":            "Host Port",
	"GRPCAction":               "Port",
	"ContainerPort":            "Name ContainerPort HostIP HostPort Protocol",
	"VolumeSource":             "PersistentVolumeClaim Ephemeral Image EmptyDir",
	"EmptyDirVolumeSource":     "-",
	"NodeAffinity":             "RequiredDuringSchedulingIgnoredDuringExecution",
	"PodAffinity":              "RequiredDuringSchedulingIgnoredDuringExecution",
	"PodAntiAffinity":          "RequiredDuringSchedulingIgnoredDuringExecution",
	"PodStatus":                "Phase Reason Message Conditions ContainerStatuses InitContainerStatuses NominatedNodeName StartTime Resize Resources AllocatedResources",
	"ContainerStatus":          "Name Image Ready RestartCount State LastTerminationState Resources AllocatedResources",
	"ContainerStateTerminated": "ExitCode Reason Message StartedAt FinishedAt",

	"DeploymentSpec":              "Replicas Selector Template Strategy MinReadySeconds Paused ProgressDeadlineSeconds",
	"DeploymentStatus":            "ObservedGeneration Replicas ReadyReplicas UpdatedReplicas Conditions",
	"ReplicaSetStatus":            "ObservedGeneration Replicas ReadyReplicas Conditions",
	"ReplicationControllerStatus": "ObservedGeneration Replicas ReadyReplicas Conditions",
	"StatefulSetSpec":             "Replicas Selector ServiceName Template UpdateStrategy MinReadySeconds Ordinals PodManagementPolicy VolumeClaimTemplates",
	"StatefulSetStatus":           "ObservedGeneration Replicas ReadyReplicas CurrentRevision UpdateRevision Conditions",
	"DaemonSetSpec":               "Selector Template UpdateStrategy MinReadySeconds",
	"DaemonSetStatus":             "ObservedGeneration CurrentNumberScheduled DesiredNumberScheduled NumberMisscheduled NumberReady Conditions",
	"JobSpec":                     "Template CompletionMode Completions Parallelism Suspend ManagedBy TTLSecondsAfterFinished BackoffLimit BackoffLimitPerIndex PodFailurePolicy PodReplacementPolicy",
	"JobStatus":                   "Active Failed Succeeded StartTime CompletionTime Conditions",
	"CronJobSpec":                 "Schedule TimeZone Suspend ConcurrencyPolicy JobTemplate",

	"PersistentVolumeClaimSpec":     "AccessModes Resources Selector StorageClassName VolumeMode VolumeName",
	"PersistentVolumeClaimStatus":   "Phase Capacity Conditions",
	"PersistentVolumeSpec":          "AccessModes Capacity ClaimRef NodeAffinity PersistentVolumeSource StorageClassName VolumeMode",
	"PersistentVolumeSource":        "CSI AWSElasticBlockStore AzureDisk AzureFile Cinder FC GCEPersistentDisk ISCSI PortworxVolume RBD VsphereVolume",
	"CSIPersistentVolumeSource":     "Driver VolumeHandle",
	"PersistentVolumeStatus":        "Phase LastPhaseTransitionTime",
	"StorageClass":                  "ObjectMeta Provisioner AllowVolumeExpansion AllowedTopologies VolumeBindingMode",
	"PodDisruptionBudgetStatus":     "Conditions",
	"Event":                         "ObjectMeta Type Reason Message InvolvedObject EventTime LastTimestamp Series",
	"Service":                       "ObjectMeta Spec",
	"ServiceSpec":                   "ClusterIP Ports Selector Type",
	"ServicePort":                   "Port Protocol TargetPort",
	"HorizontalPodAutoscalerSpec":   "ScaleTargetRef MinReplicas MaxReplicas",
	"HorizontalPodAutoscalerStatus": "Conditions",
	"PriorityClass":                 "ObjectMeta Value GlobalDefault PreemptionPolicy",
	"RuntimeClass":                  "ObjectMeta Overhead Scheduling",
	"EventSeries":                   "LastObservedTime",
}

// decode fills an API object. A malformed field is an error only if it is read, since bundles redact values without regard to their type.
func decode(raw []byte, object any) error {
	if kubejson.Unmarshal(raw, object) == nil {
		return nil
	}
	var generic any
	if err := kubejson.Unmarshal(raw, &generic); err != nil {
		return err
	}
	mendUnread(generic, reflect.TypeOf(object), func(value any, wanted reflect.Type) any {
		if recode(value, reflect.New(wanted).Interface()) != nil {
			return nil
		}
		return value
	})
	reflect.ValueOf(object).Elem().SetZero()
	return recode(generic, object)
}

func recode(generic, into any) error {
	raw, err := json.Marshal(generic)
	return cmp.Or(err, kubejson.Unmarshal(raw, into))
}

// mendUnread replaces each field that is not read with what mend makes of it. Annotations, of which few are read, become text.
func mendUnread(generic any, wanted reflect.Type, mend func(value any, wanted reflect.Type) any) {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	if elements, isList := generic.([]any); isList && wanted.Kind() == reflect.Slice {
		for _, element := range elements {
			mendUnread(element, wanted.Elem(), mend)
		}
	}
	fields, isObject := generic.(map[string]any)
	if !isObject || wanted.Kind() != reflect.Struct {
		return
	}
	read := strings.Fields(readFields[wanted.Name()])
	for field := range wanted.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch value := fields[name]; {
		case name == "" && field.Anonymous:
			mendUnread(fields, field.Type, mend)
		case value == nil:
		case len(read) > 0 && !slices.Contains(read, field.Name):
			fields[name] = mend(value, field.Type)
		case field.Name == "Annotations":
			annotations, _ := value.(map[string]any)
			for key, annotation := range annotations {
				if annotation != nil {
					annotations[key] = fmt.Sprint(annotation)
				}
			}
		default:
			mendUnread(value, field.Type, mend)
		}
	}
}
