package convert

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	csitranslation "k8s.io/csi-translation-lib"
	"k8s.io/klog/v2"
)

// translateInTree returns the volume with the node affinity that the scheduler checks. For an in-tree disk, such as
// awsElasticBlockStore, the scheduler first rewrites the zone and region keys into those of the CSI driver.
// It does so only for nodes that have migrated, which is not kept here. So a node may fit either form.
func translateInTree(volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	translator, affinity := csitranslation.New(), volume.Spec.NodeAffinity
	// The library knows vSphere too, but the scheduler does not translate it.
	if affinity == nil || affinity.Required == nil || volume.Spec.VsphereVolume != nil || !translator.IsPVMigratable(volume) {
		return volume
	}
	translated, err := translator.TranslateInTreePVToCSI(klog.Background(), volume)
	if err != nil {
		return volume
	}
	either := *volume
	either.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
		NodeSelectorTerms: slices.Concat(translated.Spec.NodeAffinity.Required.NodeSelectorTerms, affinity.Required.NodeSelectorTerms),
	}}
	return &either
}

// driverOf returns the CSI driver of a volume, which for an in-tree disk is the one that has taken over.
func driverOf(volume *corev1.PersistentVolume) string {
	if volume.Spec.CSI != nil {
		return volume.Spec.CSI.Driver
	}
	plugin, _ := csitranslation.New().GetInTreePluginNameFromSpec(volume, nil) // it is empty for any other volume
	return csiName(plugin)
}

func csiName(provisioner string) string {
	if driver, err := csitranslation.New().GetCSINameFromInTreeName(provisioner); err == nil {
		return driver
	}
	if provisioner == noProvisioner {
		return ""
	}
	return provisioner
}
