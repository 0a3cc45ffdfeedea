package convert

import (
	"encoding/json"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// take returns a field's value and clears it, so that whatever no part takes is left for PartOther.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

var containerParts = map[cluster.Part]func(*corev1.Container) corev1.Container{
	cluster.PartEnvironment: func(c *corev1.Container) corev1.Container {
		return corev1.Container{Env: take(&c.Env), EnvFrom: take(&c.EnvFrom)}
	},
	cluster.PartCommand: func(c *corev1.Container) corev1.Container {
		return corev1.Container{Command: take(&c.Command), Args: take(&c.Args)}
	},
	cluster.PartVolumes: func(c *corev1.Container) corev1.Container {
		return corev1.Container{VolumeMounts: take(&c.VolumeMounts), VolumeDevices: take(&c.VolumeDevices)}
	},
	cluster.PartReadinessProbe: func(c *corev1.Container) corev1.Container {
		return corev1.Container{ReadinessProbe: take(&c.ReadinessProbe)}
	},
	cluster.PartLivenessProbe: func(c *corev1.Container) corev1.Container {
		return corev1.Container{LivenessProbe: take(&c.LivenessProbe)}
	},
	cluster.PartStartupProbe: func(c *corev1.Container) corev1.Container {
		return corev1.Container{StartupProbe: take(&c.StartupProbe)}
	},
	cluster.PartSecurityContext: func(c *corev1.Container) corev1.Container {
		return corev1.Container{SecurityContext: take(&c.SecurityContext)}
	},
	cluster.PartPorts: func(c *corev1.Container) corev1.Container { return corev1.Container{Ports: take(&c.Ports)} },
}

var podParts = map[cluster.Part]func(*corev1.PodSpec) corev1.PodSpec{
	cluster.PartServiceAccount: func(p *corev1.PodSpec) corev1.PodSpec {
		return corev1.PodSpec{ServiceAccountName: take(&p.ServiceAccountName), DeprecatedServiceAccount: take(&p.DeprecatedServiceAccount)}
	},
	cluster.PartNodeSelector: func(p *corev1.PodSpec) corev1.PodSpec {
		return corev1.PodSpec{NodeSelector: take(&p.NodeSelector), NodeName: take(&p.NodeName)}
	},
	cluster.PartSpread: func(p *corev1.PodSpec) corev1.PodSpec {
		return corev1.PodSpec{TopologySpreadConstraints: take(&p.TopologySpreadConstraints)}
	},
	cluster.PartSecurityContext: func(p *corev1.PodSpec) corev1.PodSpec {
		return corev1.PodSpec{SecurityContext: take(&p.SecurityContext)}
	},
	cluster.PartPullSecrets: func(p *corev1.PodSpec) corev1.PodSpec {
		return corev1.PodSpec{ImagePullSecrets: take(&p.ImagePullSecrets)}
	},
	cluster.PartVolumes:     func(p *corev1.PodSpec) corev1.PodSpec { return corev1.PodSpec{Volumes: take(&p.Volumes)} },
	cluster.PartAffinity:    func(p *corev1.PodSpec) corev1.PodSpec { return corev1.PodSpec{Affinity: take(&p.Affinity)} },
	cluster.PartTolerations: func(p *corev1.PodSpec) corev1.PodSpec { return corev1.PodSpec{Tolerations: take(&p.Tolerations)} },
}

var (
	containerOutlines        pool[cluster.ContainerOutlines]
	emptyContainer, emptyPod = new(corev1.Container).Size(), new(corev1.PodSpec).Size()
)

// outline leaves the template as it is.
func outline(template *corev1.PodTemplateSpec, number int64, created *metav1.Time) cluster.Outline {
	record := cluster.Outline{Number: number, Created: Time(created)}
	if len(template.Spec.Containers) == 0 {
		return record
	}
	// Sums, so that neither the order of containers nor one that lacks the part changes its digest.
	add := func(part cluster.Part, content *identity) { record.Parts[part] += uint32(content.finish()[0]) }
	var images strings.Builder
	var sizes []cluster.ContainerOutline
	var piece corev1.Container
	spec, content := template.Spec, newIdentity()
	for _, containers := range [...][]corev1.Container{take(&spec.InitContainers), take(&spec.Containers)} {
		for _, container := range containers {
			name := clusterText(take(&container.Name))
			images.WriteString(cluster.Plain(message.Image(take(&container.Image)), cluster.MaxNameBytes) + " ")
			sizes = append(sizes, sizeOf(name, take(&container.Resources.Requests), take(&container.Resources.Limits), content))
			for part, of := range containerParts {
				if piece = of(&container); piece.Size() > emptyContainer {
					add(part, newIdentity().text(name).message(&piece))
				}
			}
			piece = container
			add(cluster.PartOther, newIdentity().text(name).message(&piece))
		}
	}
	if whole := spec.Resources; whole != nil {
		images.WriteString(" ")
		sizes, spec.Resources = append(sizes, sizeOf("", whole.Requests, whole.Limits, content)), nil
	}
	var podPiece corev1.PodSpec
	for part, of := range podParts {
		if podPiece = of(&spec); podPiece.Size() > emptyPod {
			add(part, newIdentity().message(&podPiece))
		}
	}
	add(cluster.PartOther, newIdentity().message(&spec))
	add(cluster.PartMetadata, newIdentity().message(ownMetadata(template)))
	record.Images = strings.Clone(images.String()) // the builder has room to spare
	record.Containers = containerOutlines.get(content, func() *cluster.ContainerOutlines { return &cluster.ContainerOutlines{List: sizes} })
	return record
}

func sizeOf(name string, requests, limits corev1.ResourceList, content *identity) cluster.ContainerOutline {
	size := cluster.ContainerOutline{Name: name, Requests: amounts(requests), Limits: amounts(limits)}
	content.text(name)
	for _, list := range [...]cluster.Resources{size.Requests, size.Limits} {
		content.numbers(int64(len(list)))
		for _, amount := range list {
			content.text(amount.Name).numbers(amount.Value)
		}
	}
	return size
}

// ownMetadata leaves out what controllers and kubectl write.
func ownMetadata(template *corev1.PodTemplateSpec) *metav1.ObjectMeta {
	metadata := &metav1.ObjectMeta{Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations)}
	delete(metadata.Labels, cluster.LabelTemplateHash)
	delete(metadata.Labels, "rollouts-pod-template-hash")
	delete(metadata.Annotations, "kubectl.kubernetes.io/restartedAt")
	return metadata
}

// revision reads the template from the patch with which a StatefulSet or a DaemonSet would be rolled back.
func revision(object *appsv1.ControllerRevision) cluster.Record {
	owner := controllerOf(object)
	if !owner.Is(cluster.KindDaemonSet) && !owner.Is(cluster.KindStatefulSet) {
		return nil
	}
	var patch struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	template := &patch.Spec.Template
	if json.Unmarshal(object.Data.Raw, &patch) != nil { // the revision still says which pods are up to date
		template = &corev1.PodTemplateSpec{}
	}
	return &cluster.Revision{
		Key: Key(object), Owner: owner, Hash: object.Labels[cluster.LabelRevisionHash], Outline: outline(template, object.Revision, &object.CreationTimestamp),
	}
}
