package convert

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestReplicasOfACustomWorkload(t *testing.T) {
	const notFound = -1
	for _, test := range []struct {
		flag, object string
		want         int32
	}{
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": {"replicas": 3}}`, 3},
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": {"replicas": 0}}`, 0},
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": {}}`, notFound},
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": "text"}`, notFound},
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": {"replicas": "3"}}`, notFound},
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": {"replicas": -2}}`, notFound},
		{"rollouts.argoproj.io=.spec.replicas", `{"spec": {"replicas": 4294967299}}`, notFound},
		{"strimzipodsets.core.strimzi.io=.spec.pods", `{"spec": {"pods": [{}, {}]}, "status": {"pods": 0}}`, 2},
		{"clusters.postgresql.cnpg.io=.spec.instances", `{"metadata": {"annotations": {"cnpg.io/hibernation": "on"}}, "spec": {"instances": 3}}`, 0},
		{"clusters.postgresql.cnpg.io=.spec.instances", `{"metadata": {"annotations": {"cnpg.io/hibernation": "off"}}, "spec": {"instances": 3}}`, 3},
		{"caches.example.com=.spec.instances", `{"metadata": {"annotations": {"cnpg.io/hibernation": "on"}}, "spec": {"instances": 3}}`, 3},
	} {
		var object unstructured.Unstructured
		testkit.Must(json.Unmarshal([]byte(test.object), &object.Object))
		got, found := testkit.Get(ParseCustomResources([]string{test.flag}))[0].replicas(&object)
		if !found {
			got = notFound
		}
		if got != test.want {
			t.Errorf("%+v gives %d", test, got)
		}
	}
}
