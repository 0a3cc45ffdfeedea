//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// runAsInstalled runs the exporter with a Deployment's arguments and its ServiceAccount's token.
func runAsInstalled(t *testing.T, namespace, name string) *exporter {
	t.Helper()
	deployment := testkit.Get(plane.Client.AppsV1().Deployments(namespace).Get(t.Context(), name, metav1.GetOptions{}))
	spec := deployment.Spec.Template.Spec
	token := strings.TrimSpace(run(t, "kubectl", "--namespace", namespace, "create", "token", spec.ServiceAccountName))
	x := startExporter(t, testkit.Get(plane.WriteKubeconfig(plane.Address, token)), spec.Containers[0].Args...)
	x.eventually(allSynced)
	// Its pods exist only if the restricted level admitted them.
	x.await(func() error {
		pods := testkit.Get(plane.Client.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(deployment.Spec.Selector)}))
		if len(pods.Items) < int(*deployment.Spec.Replicas) {
			return fmt.Errorf("%s has %d pods", name, len(pods.Items))
		}
		return nil
	})
	if _, err := controlplane.Create(t.Context(), plane.Client, (&Cluster{}).Bare(namespace+"/unrestricted").On("").Pod); !apierrors.IsForbidden(err) {
		t.Errorf("the namespace does not enforce the restricted level: %v", err)
	}

	core := testkit.Get(kubernetes.NewForConfig(controlplane.Config(plane.Address, token))).CoreV1()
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

// standInCRDs writes definitions that have the real names but no schema. Each kind is given as Kind.group.
func standInCRDs(t *testing.T, kinds ...string) (path string) {
	var definitions strings.Builder
	for _, name := range kinds {
		kind, group, _ := strings.Cut(name, ".")
		fmt.Fprintf(&definitions, `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.%[3]s}
spec:
  group: %[3]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[1]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, strings.ToLower(kind), kind, group)
	}
	return write(t, "crds.yaml", definitions.String())
}

func installStandInCRDs(t *testing.T, kinds ...string) {
	t.Helper()
	path := standInCRDs(t, kinds...)
	run(t, "kubectl", "apply", "-f", path)
	run(t, "kubectl", "wait", "--for=condition=Established", "--timeout", patience.String(), "-f", path)
}

const chart = "../../deploy/chart"

func createRestrictedNamespace(t *testing.T, name string) {
	namespace := (&Cluster{}).Namespace(name)
	namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted"
	testkit.Get(controlplane.Create(t.Context(), plane.Client, namespace))
}

// assertMayWatch checks which of some resources the ServiceAccount of the release "test" may list and watch.
func assertMayWatch(t *testing.T, namespace string, want map[string]bool) {
	t.Helper()
	for name, allowed := range want {
		resource := schema.ParseGroupResource(name)
		for _, verb := range []string{"list", "watch"} {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + namespace + ":test-workload-exporter",
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource},
			}}
			if err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
				answer, err := plane.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
				return err == nil && answer.Status.Allowed == allowed, err
			}); err != nil {
				t.Fatalf("whether it may %s %s is not %v: %v", verb, name, allowed, err)
			}
		}
	}
}

func TestHelmRoleFollowsTheSwitches(t *testing.T) {
	t.Parallel()
	const namespace = "switches"
	createRestrictedNamespace(t, namespace)
	run(t, "helm", "install", "test", chart, "--namespace", namespace, "--values", write(t, "values.yaml", `
rbac: {csiNodes: false, events: false, horizontalPodAutoscalers: false, podDisruptionBudgets: false, priorityClasses: false, resourceQuotas: false, runtimeClasses: false, services: false}
teamKeys: [example.com/team]
nodesFixed: true
groupKeys: [example.com/service]
customWorkloads: {argoRollouts: false, extra: [{resource: caches.example.com, replicasPath: .spec.size}]}`))
	assertMayWatch(t, namespace, map[string]bool{
		"csinodes.storage.k8s.io": false, "events": false, "horizontalpodautoscalers.autoscaling": false, "poddisruptionbudgets.policy": false, "priorityclasses.scheduling.k8s.io": false, "resourcequotas": false, "runtimeclasses.node.k8s.io": false, "services": false,
		"rollouts.argoproj.io": false, "clusters.postgresql.cnpg.io": true, "strimzipodsets.core.strimzi.io": true,
		"clonesets.apps.kruise.io": true, "statefulsets.apps.kruise.io": true, "daemonsets.apps.kruise.io": true, "caches.example.com": true,
	})
	x := runAsInstalled(t, namespace, "test-workload-exporter")
	assertContains(t, strings.Join(x.Command.Args, " "), "--team.key=example.com/team", "--group.key=example.com/service", "--nodes.fixed", "--custom-workload=caches.example.com=.spec.size")
	run(t, "helm", "uninstall", "test", "--namespace", namespace)
}

func TestHelmReplicasSpreadAndRaiseNoAlert(t *testing.T) {
	t.Parallel()
	// Zones of uneven size, and nodes that are in no zone.
	for name, zones := range map[string][]string{"spread-zones": {"a", "a", "a", "b"}, "spread-nodes": {"", ""}} {
		s := newSite(t, name, zones...)
		for revision := range 3 {
			run(t, "helm", "upgrade", "--install", "test", chart, "--namespace", name, "--set-json", fmt.Sprintf(
				`{"replicas": 2, "shards": 2, "podDisruptionBudget": {"enabled": true}, "nodeSelector": {"kubernetes.io/os": null, "pool": %q}, "image": {"tag": "v%d"}}`, name, revision))
			s.kubectl("rollout", "status", "deployment", "--timeout", patience.String())
			s.await(func() error {
				if output, code := once("check", "--kubeconfig", plane.Kubeconfig, "--namespaces", name, "--nodes.fixed", "--fail-on", "info"); code != 0 || !strings.Contains(output, "No problems found") {
					return fmt.Errorf("%s, revision %d: %s", name, revision, output)
				}
				return nil
			})
			for _, shard := range []string{"0", "1"} {
				s.await(func() error {
					if nodes := strings.Fields(s.kubectl("get", "pods", "-l", "workload-exporter/shard="+shard, "-o", "jsonpath={.items[*].spec.nodeName}")); len(nodes) != 2 || nodes[0] == nodes[1] {
						return fmt.Errorf("shard %s is on %v", shard, nodes)
					}
					return nil
				})
			}
		}
		run(t, "helm", "uninstall", "test", "--namespace", name)
	}
}

func TestHelm(t *testing.T) {
	t.Parallel()
	createRestrictedNamespace(t, "monitoring")
	assertContains(t, run(t, "helm", "install", "test", chart, "--namespace", "monitoring"), "No ServiceMonitor was made")
	assertMayWatch(t, "monitoring", map[string]bool{"csinodes.storage.k8s.io": true, "events": true, "horizontalpodautoscalers.autoscaling": true, "poddisruptionbudgets.policy": true, "priorityclasses.scheduling.k8s.io": true, "resourcequotas": true, "runtimeclasses.node.k8s.io": true, "services": true, "rollouts.argoproj.io": true})
	runAsInstalled(t, "monitoring", "test-workload-exporter")

	installStandInCRDs(t, "ServiceMonitor.monitoring.coreos.com", "PrometheusRule.monitoring.coreos.com")
	run(t, "helm", "upgrade", "test", chart, "--namespace", "monitoring", "--values", "testdata/values.yaml")
	runAsInstalled(t, "monitoring", "test-workload-exporter-shard-1").eventually(`workload_exporter_shards{shard="1"} 2`)
	assertContains(t,
		run(t, "kubectl", "--namespace", "monitoring", "get", "servicemonitors,prometheusrules,poddisruptionbudgets,networkpolicies,configmaps,deployments", "-l", "release=stack", "-o", "yaml"),
		"honorLabels: true", "regex: namespace|pod|container", "alert: WorkloadDown", "kind: PodDisruptionBudget", "kind: NetworkPolicy",
		`grafana_dashboard: "1"`, "--topology.key=example.com/rack", "--namespaces-denylist=kube-system", "key: dedicated", "--deadline.daemonset=1h")
	run(t, "helm", "uninstall", "test", "--namespace", "monitoring")
}
