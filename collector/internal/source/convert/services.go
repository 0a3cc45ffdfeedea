package convert

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var serviceSelectors pool[cluster.Selector]

func service(object *corev1.Service) cluster.Record {
	spec := &object.Spec
	if spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	record := &cluster.Service{Key: Key(object), Headless: spec.ClusterIP == corev1.ClusterIPNone}
	if len(spec.Selector) > 0 {
		record.Selector = serviceSelectors.get(filterIdentity(spec.Selector, nil), func() *cluster.Selector { return new(equalities(spec.Selector)) })
	}
	for _, port := range spec.Ports {
		target := namedPort(port.TargetPort.StrVal, 0, port.Protocol)
		if target.Name == "" {
			target.Number = cmp.Or(port.TargetPort.IntVal, port.Port)
		}
		record.Ports = append(record.Ports, cluster.ServicePort{Number: port.Port, Target: target})
	}
	return record
}
