//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestPortConflictReachesAWebhookAndResolves(t *testing.T) {
	t.Parallel()
	s := newSite(t, "alerting", "a", "a")
	p := startPager(t, hurried, s.exporter, startExporter(t, plane.Kubeconfig, "--namespaces", s.name))
	const conflict = `alertname="WorkloadPortConflict",workload="web",cluster="test",instance="",receiver="on-call",`

	s.create((&Cluster{}).DaemonSet("alerting/agent", s.inPool(), HostNetwork(9100)).DaemonSet)
	s.eventually(complete)
	s.deploy("web", 1, HostPort(9100))
	assertContains(t, p.await(conflict + `status="firing",says="alerting/agent"`).Annotations["description"], "9100/TCP")
	s.kubectl("delete", "daemonset/agent")
	p.await(conflict + `status="resolved"`)
}

// assertSameWords checks that a notification, `check` and `explain` all hold a workload's finding.
func (s *site) assertSameWords(workload string, alert *notification) {
	s.t.Helper()
	var words []string
	for _, series := range testkit.Parse(s.metrics()) {
		if series.Name == "workload_finding_info" && series.Labels["workload"] == workload && series.Labels["topic"] == "pods" {
			words = append(words, series.Labels["cause"], series.Labels["evidence"], series.Labels["remedy"])
		}
	}
	if len(words) != 3 {
		s.t.Fatalf("the findings of %s are %q", workload, words)
	}
	checked, _ := once("check", "--kubeconfig", plane.Kubeconfig, "-n", s.name)
	explained, _ := once("explain", workload, "--kubeconfig", plane.Kubeconfig, "-n", s.name)
	for _, text := range []string{alert.Annotations["description"], checked, explained} {
		// The commands wrap their lines.
		assertContains(s.t, strings.Join(strings.Fields(text), " "), words...)
	}
	s.t.Log(alert.Annotations["description"])
}

func TestPagesNameTheThingAndTheRemedyResolvesThem(t *testing.T) {
	t.Parallel()
	s := newSite(t, "paging", "a")
	p := startPager(t, hurried, s.exporter)
	// follow waits for a workload's page, which must hold each text, then runs kubectl as the page advises.
	follow := func(workload string, texts []string, remedy ...string) {
		t.Helper()
		page := fmt.Sprintf(`alertname="WorkloadDown",workload=%q,receiver="pager",`, workload)
		alert := p.await(page + fmt.Sprintf(`status="firing",says=%q`, texts[0]))
		assertContains(t, alert.Annotations["description"], texts...)
		s.assertSameWords(workload, alert)
		p.assertNever(page + `status="resolved"`)
		s.kubectl(remedy...)
		p.await(page + `status="resolved"`)
	}
	// Without a fault of its own, a first start pages only after its deadline.
	hurry := func(workload string) {
		s.kubectl("annotate", "deployment/"+workload, "workload-exporter/progress-deadline=1s")
	}

	s.deploy("crashing", 1, Image("crashing"))
	s.eventually(`workload_unavailable_pods{cause="CrashLoop"} 1`)
	pod := s.kubectl("get", "pods", "-o", "jsonpath={.items[0].metadata.name}")
	follow("crashing", []string{"CrashLoop", "code 3", "kubectl -n paging logs " + pod + " -c app --previous"},
		"set", "image", "deployment/crashing", "app=registry.example/app:v1")

	s.kubectl("taint", "node", "paging-1", "dedicated=billing:NoSchedule")
	s.deploy("unplaced", 1)
	hurry("unplaced")
	follow("unplaced", []string{"NoEligibleNode", "dedicated=billing", "paging-1", "olerat"},
		"patch", "deployment/unplaced", "-p", `{"spec": {"template": {"spec": {"tolerations": [{"key": "dedicated", "operator": "Exists"}]}}}}`)

	s.kubectl("create", "quota", "small-team", "--hard", "pods=2")
	s.kubectl("wait", "quota/small-team", "--for", "jsonpath={.status.used.pods}=2", "--timeout", patience.String())
	s.deploy("refused", 1, Tolerate("dedicated"))
	hurry("refused")
	const incident = `alertname="WorkloadIncident",workload="refused",culprit="paging/small-team",receiver="pager",`
	assertContains(t, p.await(incident + `status="firing"`).Annotations["description"], "quota small-team has no room", "Raise quota")
	s.kubectl("patch", "quota/small-team", "-p", `{"spec": {"hard": {"pods": "3"}}}`)
	p.await(incident + `status="resolved"`)
	p.assertNever(`alertname="WorkloadDown",workload="refused"`)
}

func TestTeamAndMaxSeverityChooseTheReceiver(t *testing.T) {
	t.Parallel()
	s := newSite(t, "teams", "a")
	// A workload is created with its settings, or it might page before it has them.
	for name, metadata := range map[string]metav1.ObjectMeta{
		"checkout": {Labels: map[string]string{"example.com/team": "payments"}},
		"reports":  {Labels: map[string]string{"example.com/team": "payments"}, Annotations: map[string]string{"workload-exporter/max-severity": "warning"}},
		"sandbox":  {Annotations: map[string]string{"workload-exporter/max-severity": "none"}},
		"search":   {},
	} {
		deployment := (&Cluster{}).Deployment("teams/"+name, 1, s.inPool(), Image("crashing")).Deployment
		deployment.Labels, deployment.Annotations = metadata.Labels, metadata.Annotations
		s.create(deployment)
	}
	s.kubectl("label", "namespace", s.name, "example.com/team=platform")
	x := startExporter(t, plane.Kubeconfig, "--namespaces", s.name, "--team.key=example.com/team")
	x.eventually(`workload_unavailable_pods{cause="CrashLoop"} 4`)

	p := startPager(t, hurried, x)
	p.await(`alertname="WorkloadDown",workload="checkout",team="payments",severity="critical",receiver="payments-pager"`)
	p.await(`alertname="WorkloadDown",workload="reports",team="payments",severity="warning",receiver="payments-chat"`)
	p.await(`alertname="WorkloadDown",workload="search",team="platform",severity="critical",receiver="pager"`)
	p.assertNever(`workload="sandbox"`)
	p.assertNever(`workload="reports",severity="critical"`)
	p.assertNever(`team="payments",receiver="pager"`)
}

func TestCustomKindPagesWhileItsPodsAreMissing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "custom-paging", "a")
	installStandInCRDs(t, "Queue.paging.example.com")
	uid := s.kubectl("create", "-o", "jsonpath={.metadata.uid}", "-f", write(t, "queue.yaml", `
apiVersion: paging.example.com/v1
kind: Queue
metadata: {name: orders, annotations: {workload-exporter/progress-deadline: 1s}}
spec: {size: 2}`))
	// The test is the kind's controller.
	createPods := func() {
		for _, name := range []string{"orders-0", "orders-1"} {
			pod := (&Cluster{}).Bare(s.name+"/"+name, s.inPool()).On("").Pod
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "paging.example.com/v1", Kind: "Queue", Name: "orders", UID: types.UID(uid), Controller: new(true)}}
			s.create(pod)
		}
	}
	createPods()
	x := startExporter(t, plane.Kubeconfig, "--namespaces", s.name, "--custom-workload=queues.paging.example.com=.spec.size")
	x.eventually(complete + `workload_replicas_available{workload_type="queue",workload="orders"} 2`)
	p := startPager(t, hurried, x)

	s.kubectl("delete", "pods", "--all")
	const page = `alertname="WorkloadDown",workload_type="queue",workload="orders",receiver="pager",`
	assertContains(t, p.await(page + `status="firing"`).Annotations["description"], "0 of 2", "PodsNotCreated")
	createPods()
	p.await(page + `status="resolved"`)
}
