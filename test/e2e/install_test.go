//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/must"
)

// runAsInstalled runs the exporter with a Deployment's arguments and its ServiceAccount's token.
func runAsInstalled(t *testing.T, namespace, name string) *exporter {
	t.Helper()
	deployment := must.Get(plane.Client.AppsV1().Deployments(namespace).Get(t.Context(), name, metav1.GetOptions{}))
	spec := deployment.Spec.Template.Spec
	token := strings.TrimSpace(run(t, "kubectl", "--namespace", namespace, "create", "token", spec.ServiceAccountName))
	x := startExporter(t, must.Get(plane.WriteKubeconfig(plane.Address, token)), spec.Containers[0].Args...)
	x.eventually(allSynced)
	// Its pods exist only if the restricted level admitted them.
	x.await(func() error {
		pods := must.Get(plane.Client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(deployment.Spec.Selector)}))
		if len(pods.Items) < int(*deployment.Spec.Replicas) {
			return fmt.Errorf("%s has %d pods", name, len(pods.Items))
		}
		return nil
	})
	if _, err := controlplane.Create(t.Context(), plane.Client, (&Cluster{}).Bare(namespace+"/unrestricted").On("").Pod); !apierrors.IsForbidden(err) {
		t.Errorf("the namespace does not enforce the restricted level: %v", err)
	}

	core := must.Get(kubernetes.NewForConfig(controlplane.Config(plane.Address, token))).CoreV1()
	_, getSecret := core.Secrets(namespace).Get(t.Context(), "any", metav1.GetOptions{})
	_, listSecrets := core.Secrets(namespace).List(t.Context(), metav1.ListOptions{})
	_, listConfigMaps := core.ConfigMaps(namespace).List(t.Context(), metav1.ListOptions{})
	for _, err := range []error{getSecret, listSecrets, listConfigMaps, core.Pods(namespace).Delete(t.Context(), "any", metav1.DeleteOptions{})} {
		if !apierrors.IsForbidden(err) {
			t.Errorf("want Forbidden, got %v", err)
		}
	}
	return x
}

func TestKustomize(t *testing.T) {
	t.Parallel()
	run(t, "kubectl", "apply", "-k", "../../deploy/kubernetes")
	runAsInstalled(t, "workload-exporter", "workload-exporter")
}

// standInCRD has the operator's names but not its schema.
func standInCRD(kind string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %ss.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: %s, plural: %[1]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, strings.ToLower(kind), kind)
}

func TestHelm(t *testing.T) {
	t.Parallel()
	namespace := (&Cluster{}).Namespace("monitoring")
	namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted"
	must.Get(controlplane.Create(t.Context(), plane.Client, namespace))
	assertContains(t, run(t, "helm", "install", "test", "../../deploy/chart", "--namespace", "monitoring"), "No ServiceMonitor was made")
	runAsInstalled(t, "monitoring", "test-workload-exporter")

	crds := write(t, "crds.yaml", standInCRD("ServiceMonitor")+standInCRD("PrometheusRule"))
	run(t, "kubectl", "apply", "-f", crds)
	run(t, "kubectl", "wait", "--for=condition=Established", "-f", crds)
	run(t, "helm", "upgrade", "test", "../../deploy/chart", "--namespace", "monitoring", "--values", "testdata/values.yaml")
	runAsInstalled(t, "monitoring", "test-workload-exporter-shard-1").eventually(`workload_exporter_shards{shard="1"} 2`)
	assertContains(t,
		run(t, "kubectl", "--namespace", "monitoring", "get", "servicemonitors,prometheusrules,poddisruptionbudgets,networkpolicies,configmaps,deployments", "-l", "release=stack", "-o", "yaml"),
		"honorLabels: true", "regex: namespace|pod|container", "alert: WorkloadDown", "kind: PodDisruptionBudget", "kind: NetworkPolicy",
		`grafana_dashboard: "1"`, "--topology.key=example.com/rack", "--namespaces-denylist=kube-system", "key: dedicated")
	run(t, "helm", "uninstall", "test", "--namespace", "monitoring")
}
