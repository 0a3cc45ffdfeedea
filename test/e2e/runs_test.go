//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// checkLater runs `check` on the site as it is, as if it had stood still for an hour.
func (s *site) checkLater() string {
	dump := s.kubectl("get", "nodes,namespaces,pods,jobs,statefulsets", "-o", "json")
	output, _ := once("check", "-n", s.name, "--snapshot", write(s.t, "dump.json", dump), "--now", time.Now().Add(time.Hour).Format(time.RFC3339))
	return strings.Join(strings.Fields(output), " ")
}

func (s *site) assertNow(expectations string) {
	s.t.Helper()
	if err := testkit.Check(testkit.Parse(s.metrics()), expectations); err != nil {
		s.t.Error(err)
	}
}

func TestOnlyAJobWhoseIndexesRunTogetherStallsForRoom(t *testing.T) {
	t.Parallel()
	s := newSite(t, "batch-work", "a", "a")
	job := func(name string, completions int32, mode batchv1.CompletionMode) {
		object := (&Cluster{}).Job(s.name+"/"+name, 0, s.inPool(), Requests("cpu", "5")).Indexed(3).Job
		object.Spec.Completions, object.Spec.CompletionMode, object.Name, object.GenerateName = &completions, &mode, "", name+"-"
		s.create(object)
		s.eventually(fmt.Sprintf("workload_replicas_available{workload=%q} 2\n", name) + `workload_unavailable_pods{cause="InsufficientResources"} 1`)
	}
	job("queue", 50, batchv1.NonIndexedCompletion)
	for done := 1; done <= 3; done++ {
		running := s.kubectl("get", "pods", "--field-selector", "status.phase=Running", "-o", "jsonpath={.items[0].metadata.name}")
		s.kubectl("patch", "pod", running, "--subresource", "status", "-p", `{"status": {"phase": "Succeeded"}}`)
		s.kubectl("wait", "jobs", "--all", fmt.Sprintf("--for=jsonpath={.status.succeeded}=%d", done), "--timeout", patience.String())
		s.eventually("workload_replicas_available 2\n" + `workload_unavailable_pods{cause="InsufficientResources"} 1`)
		s.assertNow("workload_problem none")
	}
	assertContains(t, s.checkLater(), "No problems found")

	s.kubectl("delete", "jobs,pods", "--all")
	job("ranks", 3, batchv1.IndexedCompletion)
	assertContains(t, s.checkLater(), "batch-work/ranks (job)", "WorkloadJobStalled", "all of its indexes at once", "Add a node")
	s.addNodes("a")
	s.eventually("workload_replicas_available 3")
	assertContains(t, s.checkLater(), "No problems found")
}

func TestAQueueOfBarePodsAlertsOnlyOnceItStops(t *testing.T) {
	t.Parallel()
	s := newSite(t, "bare-queue", "a")
	for i := range 5 {
		s.create((&Cluster{}).Bare(fmt.Sprint(s.name, "/task-", i), s.inPool(), RunsOnce, Requests("cpu", "5")).On("").Pod)
		if i > 1 {
			s.kubectl("delete", "pod", fmt.Sprint("task-", i-2, "-p1"))
		}
		s.eventually(fmt.Sprintf("workload_replicas_available 1\nworkload_resource_requested{resource=\"cpu\"} %d", 5*min(i+1, 2)))
		if i > 0 {
			s.eventually(`workload_unavailable_pods{cause="InsufficientResources"} 1`)
		}
		s.assertNow(`workload_problem{problem="PodsUnavailable"} none`)
	}
	assertContains(t, s.checkLater(), "WorkloadPodsUnavailable")
}

func TestAGroupIsUpdatedZoneByZoneUntilASecondZoneFails(t *testing.T) {
	t.Parallel()
	s := newSite(t, "zonal", "a", "b", "c")
	for _, zone := range []string{"a", "b", "c"} {
		s.create((&Cluster{}).Zonal(s.name+"/ingester", zone, 2, s.inPool()).StatefulSet)
	}
	s.eventually("workload_group_replicas_available 6")
	p := startPager(t, hurried, s.exporter)
	// The test is the rollout-operator.
	update := func(zone, tag string) {
		s.kubectl("set", "image", "statefulset/ingester-"+zone, "app=registry.example/app:"+tag)
		s.eventually(fmt.Sprintf("workload_topology_outdated_pods{domain=%q} 2", zone))
		s.deleteStatefulPods("-l", "app=ingester-"+zone)
	}
	update("a", "broken")
	p.await(`alertname="WorkloadDown",workload="ingester-a",severity="warning"`)
	for _, zone := range []string{"a", "b", "c"} {
		update(zone, "v2")
		s.eventually("workload_group_replicas_available 6\nworkload_topology_outdated_pods none")
	}
	p.assertNever(`workload_type="group"`)

	update("a", "broken")
	update("b", "crashing")
	p.await(`alertname="WorkloadDisruptedAcrossDomains",workload_type="group",workload="ingester"`)
	page := p.await(`alertname="WorkloadMostlyDown",workload_type="group",workload="ingester",receiver="pager"`)
	assertContains(t, page.Annotations["description"], "2 of 6 pods available", "ingester-a and ingester-b")
	p.assertNever(`workload_type="statefulset",severity="critical"`)
}
