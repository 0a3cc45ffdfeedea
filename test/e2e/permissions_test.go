//go:build e2e

package e2e

import (
	"strings"
	"testing"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// tenant makes a ServiceAccount with no permissions, and returns a kubeconfig for it.
func tenant(t *testing.T, namespace string) string {
	run(t, "kubectl", "create", "serviceaccount", "tenant", "-n", namespace)
	return testkit.Get(plane.WriteKubeconfig(plane.Address, strings.TrimSpace(run(t, "kubectl", "create", "token", "tenant", "-n", namespace))))
}

// grant lets a namespace's tenant list and watch resources, with a "role" or a "clusterrole".
func grant(t *testing.T, sort, name, namespace, resources string) {
	run(t, "kubectl", "create", sort, name, "-n", namespace, "--verb=list,watch", "--resource="+resources)
	run(t, "kubectl", "create", sort+"binding", name, "-n", namespace, "--"+sort+"="+name, "--serviceaccount="+namespace+":tenant")
}

const (
	namespacedResources = "pods,deployments,replicasets,replicationcontrollers,statefulsets,daemonsets,controllerrevisions,jobs,cronjobs,persistentvolumeclaims"
	requiredResources   = namespacedResources + ",nodes,namespaces,persistentvolumes,storageclasses"
)

func TestOptionalResourcesComeLater(t *testing.T) {
	t.Parallel()
	s := newSite(t, "optional", "a")
	s.deploy("web", 1)
	kubeconfig := tenant(t, "optional")
	grant(t, "clusterrole", "required", "optional", requiredResources)
	x := startExporter(t, kubeconfig, "--custom-workload=herds.example.com=.spec.size", "--kube.stale-after=40s")
	x.eventually(allSynced + `workload_exporter_optional_resource_synced 0
		workload_condition{namespace="optional",workload="web",condition="Complete"} 1`)

	run(t, "kubectl", "apply", "-f", write(t, "crd.yaml", `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: herds.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: herds, kind: Herd}
  versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`))
	run(t, "kubectl", "wait", "--for=condition=Established", "crd/herds.example.com")
	run(t, "kubectl", "apply", "-f", write(t, "herd.yaml", `
apiVersion: example.com/v1beta2
kind: Herd
metadata: {name: cows, namespace: optional}
spec: {size: 3}`))
	grant(t, "clusterrole", "optional", "optional", "csinodes,events,horizontalpodautoscalers,poddisruptionbudgets,priorityclasses,resourcequotas,runtimeclasses,services,herds.example.com")
	x.eventually(allSynced + `workload_exporter_optional_resource_synced 9
		workload_replicas_desired{workload_type="herd",workload="cows"} 3`)
	if lines := strings.Count(x.Log(), "list and watch on events"); lines != 1 {
		t.Errorf("%d lines name the permission:\n%s", lines, x.Log())
	}
}

func TestARoleInOneNamespace(t *testing.T) {
	t.Parallel()
	s := newSite(t, "tenant", "a")
	s.deploy("broken", 1, Image("broken"))
	s.eventually(`workload_unavailable_pods{cause="ImagePull"} 1`)
	kubeconfig := tenant(t, "tenant")
	grant(t, "role", "reader", "tenant", namespacedResources)

	output, _ := once("check", "--kubeconfig", kubeconfig, "-n", "tenant")
	assertContains(t, output, "broken", "ImagePull", "pods outside tenant")
	output, _ = once("explain", "broken", "--kubeconfig", kubeconfig, "-n", "tenant")
	assertContains(t, output, "ImagePull", "pods outside tenant")
	output, code := once("check", "--kubeconfig", kubeconfig)
	if assertContains(t, output, "name them with --namespaces"); code != 2 {
		t.Errorf("exit code %d without -n", code)
	}
}
