package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// component-helpers has these too, but its package would link in the clients of every API group.
const (
	selectedNodeAnnotation  = "volume.kubernetes.io/selected-node"
	provisionedByAnnotation = "pv.kubernetes.io/provisioned-by"
	noProvisioner           = "kubernetes.io/no-provisioner"
)

// ClaimClass returns the name of a claim's StorageClass, which is empty if it has none.
func ClaimClass(object *corev1.PersistentVolumeClaim) string {
	return class(object.Annotations, ptr.Deref(object.Spec.StorageClassName, ""))
}

// class lets the old annotation win over the field, as Kubernetes does.
func class(annotations map[string]string, field string) string {
	if name, found := annotations[corev1.BetaStorageClassAnnotation]; found {
		return name
	}
	return field
}

func claim(object *corev1.PersistentVolumeClaim) cluster.Record {
	capacity := amountIn(object.Status.Capacity, corev1.ResourceStorage)
	requested := amountIn(object.Spec.Resources.Requests, corev1.ResourceStorage)
	record := &cluster.Claim{
		Key:          Key(object),
		Labels:       *sharedLabels(object.Labels),
		Phase:        object.Status.Phase,
		Class:        shared(ClaimClass(object)),
		Volume:       object.Spec.VolumeName,
		Capacity:     capacity,
		Terminating:  object.DeletionTimestamp != nil,
		Requested:    requested,
		Created:      Time(&object.CreationTimestamp),
		SelectedNode: shared(object.Annotations[selectedNodeAnnotation]),
		OnePod:       slices.Contains(object.Spec.AccessModes, corev1.ReadWriteOncePod),
		Resizing:     capacity > 0 && requested > capacity,
	}
	if record.Phase != corev1.ClaimBound {
		record.Wants = volumeTerms(object.Spec.AccessModes, object.Spec.VolumeMode)
		if object.Spec.Selector != nil {
			record.Wants.Selector = labelSelector(object.Spec.Selector, nil)
		}
	}
	for _, condition := range object.Status.Conditions {
		switch condition.Type {
		case corev1.PersistentVolumeClaimResizing, corev1.PersistentVolumeClaimFileSystemResizePending,
			corev1.PersistentVolumeClaimControllerResizeError, corev1.PersistentVolumeClaimNodeResizeError:
			if condition.Status == corev1.ConditionTrue {
				record.Resizing, record.ResizeProblem = true, condition.Type
			}
		}
	}
	return record
}

func volumeTerms(modes []corev1.PersistentVolumeAccessMode, form *corev1.PersistentVolumeMode) *cluster.VolumeTerms {
	return &cluster.VolumeTerms{Modes: slices.Clone(modes), Block: form != nil && *form == corev1.PersistentVolumeBlock}
}

var reaches pool[cluster.VolumeTopology]

func volume(object *corev1.PersistentVolume) cluster.Record {
	object = translateInTree(object)
	record := &cluster.Volume{Key: Key(object), OneNode: attachesToOneNode(&object.Spec), Driver: shared(driverOf(object))}
	record.Available, record.Released = object.Status.Phase == corev1.VolumeAvailable, object.Status.Phase == corev1.VolumeReleased
	if object.DeletionTimestamp == nil && (record.Available || object.Annotations[provisionedByAnnotation] == "") {
		record.Class, record.Capacity = shared(class(object.Annotations, object.Spec.StorageClassName)), amountIn(object.Spec.Capacity, corev1.ResourceStorage)
		record.Offers = volumeTerms(object.Spec.AccessModes, object.Spec.VolumeMode)
		record.Offers.Labels = *sharedLabels(object.Labels)
		if claim := object.Spec.ClaimRef; claim != nil {
			record.Claim = cluster.Key{Namespace: shared(claim.Namespace), Name: cmp.Or(claim.Name, "?")}
		}
	}
	var required *corev1.NodeSelector
	if object.Spec.NodeAffinity != nil {
		required = object.Spec.NodeAffinity.Required
	}
	zoneLabels := map[string]string{}
	for _, key := range cluster.VolumeZoneLabels {
		if value := object.Labels[key]; value != "" {
			zoneLabels[key] = value
		}
	}
	if required == nil && len(zoneLabels) == 0 {
		return record
	}
	record.Topology = reaches.get(filterIdentity(zoneLabels, required), func() *cluster.VolumeTopology {
		zones := equalities(zoneLabels)
		for i := range zones {
			zones[i].Values = strings.Split(zones[i].Values[0], "__") // a regional disk lists its zones so
		}
		return &cluster.VolumeTopology{Affinity: nodeFilter(nil, required), Zones: zones}
	})
	return record
}

// fileShareDrivers mount without attaching, so nothing holds their ReadWriteOnce volumes to one node.
var fileShareDrivers = regexp.MustCompile(`(?i)nfs|smb|efs|cephfs|file|fuse|s3|lustre|fsx|hostpath`)

func forOneNode(modes []corev1.PersistentVolumeAccessMode) bool {
	return len(modes) > 0 && !slices.Contains(modes, corev1.ReadWriteMany) && !slices.Contains(modes, corev1.ReadOnlyMany)
}

// HoldsToOneNode reports whether a provisioner's volume with these modes is attached to one node at a time.
func HoldsToOneNode(modes []corev1.PersistentVolumeAccessMode, driver string) bool {
	return forOneNode(modes) && !fileShareDrivers.MatchString(driver)
}

func attachesToOneNode(spec *corev1.PersistentVolumeSpec) bool {
	if spec.CSI != nil {
		return HoldsToOneNode(spec.AccessModes, spec.CSI.Driver)
	}
	return forOneNode(spec.AccessModes) && (spec.ISCSI != nil || spec.FC != nil || spec.RBD != nil ||
		spec.AWSElasticBlockStore != nil || spec.GCEPersistentDisk != nil || spec.AzureDisk != nil || spec.Cinder != nil || spec.VsphereVolume != nil)
}

func storageClass(object *storagev1.StorageClass) cluster.Record {
	record := &cluster.StorageClass{
		Key:              Key(object),
		WaitsForConsumer: ptr.Deref(object.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer,
		Static:           object.Provisioner == noProvisioner,
		Driver:           csiName(object.Provisioner),
		Default:          object.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" || object.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true",
		Expandable:       ptr.Deref(object.AllowVolumeExpansion, false),
	}
	if len(object.AllowedTopologies) == 0 {
		return record
	}
	record.Topology = &cluster.VolumeTopology{Affinity: &cluster.NodeFilter{Affinity: true}}
	for _, topology := range object.AllowedTopologies {
		var term cluster.NodeTerm
		for _, expression := range topology.MatchLabelExpressions {
			term.Labels = append(term.Labels, cluster.Requirement{Key: expression.Key, Operator: cluster.In, Values: expression.Values})
		}
		record.Topology.Affinity.Terms = append(record.Topology.Affinity.Terms, term)
	}
	return record
}

func csiNode(object *storagev1.CSINode) cluster.Record {
	record := &cluster.CSINode{Key: Key(object)}
	for _, driver := range object.Spec.Drivers {
		if driver.Name != "" && driver.Allocatable != nil && driver.Allocatable.Count != nil {
			record.Limits = append(record.Limits, cluster.Amount{Name: shared(driver.Name), Value: int64(*driver.Allocatable.Count)})
		}
	}
	return record
}
