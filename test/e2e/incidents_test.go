//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// recovery stands for the five minutes in which an incident keeps a culprit that is no longer named.
const recovery = 25 * time.Second

var brisk = pace{"2s", func(config string) string {
	return strings.ReplaceAll(waits.ReplaceAllString(config, "$1: 4s"), "[5m]", "["+recovery.String()+"]")
}, patience}

// mortal is a control plane of its own, whose node lifecycle controller notices a node that sends no heartbeat.
type mortal struct {
	*controlplane.Plane
	t *testing.T
}

func newMortal(t *testing.T, zones map[string]string) *mortal {
	m := &mortal{Plane: testkit.Get(controlplane.StartWithMortalNodes(t.Context(), t.TempDir(), 10*time.Second)), t: t}
	t.Cleanup(m.Stop)
	testkit.Must(m.StartControllers(t.Context()))
	for name, zone := range zones {
		m.create((&Cluster{}).Node(name, zone))
	}
	return m
}

func readyNow() []byte {
	return fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": %q}]}}`, time.Now().UTC().Format(time.RFC3339))
}

func (m *mortal) create(object Object) {
	testkit.Get(controlplane.Create(m.t.Context(), m.Client, object))
}

// deploy makes a workload that only one node can run, and that has no time to start.
func (m *mortal) deploy(name, node string) {
	deployment := (&Cluster{}).Deployment(name, 1, NodeSelector("kubernetes.io/hostname", node)).Deployment
	deployment.Annotations["workload-exporter/progress-deadline"] = "1s"
	m.create(deployment)
}

// revive plugs a node in, and reports its pods Ready as its kubelet would.
func (m *mortal) revive(node, exceptApp string) {
	m.Plug(node)
	testkit.Must(wait.PollUntilContextTimeout(m.t.Context(), time.Second, patience, false, func(ctx context.Context) (bool, error) {
		found, err := m.Client.CoreV1().Nodes().Get(ctx, node, metav1.GetOptions{})
		return err == nil && len(found.Spec.Taints) == 0, err
	}))
	for _, pod := range testkit.Get(m.Client.CoreV1().Pods("").List(m.t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running,spec.nodeName=" + node})).Items {
		if pod.Labels["app"] != exceptApp {
			testkit.Get(m.Client.CoreV1().Pods(pod.Namespace).Patch(m.t.Context(), pod.Name, types.StrategicMergePatchType, readyNow(), metav1.PatchOptions{}, "status"))
		}
	}
}

func TestADeadNodeIsOneIncidentFromStartToEnd(t *testing.T) {
	t.Parallel()
	m := newMortal(t, map[string]string{"a1": "a", "a2": "a", "a3": "a", "b1": "b", "b2": "b"})
	teams := []string{"payments", "search", "shop"}
	for _, team := range teams {
		namespace := (&Cluster{}).Namespace(team)
		namespace.Labels["team"] = team
		m.create(namespace)
	}
	victim := func(i int) string { return fmt.Sprintf("%s/w%d", teams[i%len(teams)], i) }
	for i := range 8 {
		m.deploy(victim(i), "a1")
	}
	m.deploy("shop/alone", "b1")
	var shards []*exporter
	for shard := range 2 {
		shards = append(shards, startExporter(t, m.Kubeconfig, "--team.key=team", "--total-shards=2", fmt.Sprint("--shard=", shard)))
	}
	shards[0].await(func() error {
		complete := 0
		for _, shard := range shards {
			own := strings.Count(shard.metrics(), `condition="Complete"} 1`)
			if complete += own; own == 0 {
				return errors.New("a shard has no complete workload")
			}
		}
		if complete != 9 {
			return fmt.Errorf("%d workloads are complete", complete)
		}
		return nil
	})
	p := startPager(t, brisk, shards...)
	// This one knows nothing of incidents, and groups every alert by its workload.
	byWorkload := startPager(t, pace{brisk.interval, func(config string) string {
		return strings.ReplaceAll(brisk.edit(config), `[alertname="WorkloadIncident"`, `[alertname="None"`)
	}, patience}, shards...)
	incident := func(culprit string, i int, status string) string {
		return fmt.Sprintf(`alertname="WorkloadIncident",culprit=%q,workload="w%d",status=%q`, culprit, i, status)
	}
	each := func(count int, culprit, status string) {
		t.Helper()
		for i := range count {
			p.await(incident(culprit, i, status))
		}
	}

	m.Unplug("a1")
	m.Unplug("b1")
	each(8, "a1", "firing")
	assertContains(t, p.await(incident("a1", 0, "firing")).Annotations["description"], "Node a1 is not Ready", "stopped posting")
	byWorkload.await(`alertname="WorkloadIncident",workload="alone",status="firing"`)
	m.revive("b1", "")
	for i := 8; i < 10; i++ {
		m.deploy(victim(i), "a1")
		p.await(incident("a1", i, "firing"))
	}

	shards[0].Kill()
	time.Sleep(recovery + 5*time.Second)
	shards[0].Process = testkit.Get(controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), binary, shards[0].Command.Args[1:]...))
	shards[0].await(func() error { return shards[0].answers("/-/ready", http.StatusOK) })
	p.assertNever(`culprit="a1",status="resolved"`)

	m.Unplug("a2")
	each(10, "a", "firing")
	each(10, "a1", "resolved")

	m.revive("a2", "")
	m.revive("a1", "w1")
	each(10, "a", "resolved")
	assertContains(t, p.await(`alertname="WorkloadDown",workload="w1",receiver="pager",status="firing"`).Annotations["description"], "NotReady")
	m.revive("a1", "")
	p.await(`alertname="WorkloadDown",workload="w1",status="resolved"`)

	want := map[string]int{"pager a1": 1, "pager a": 1, "payments-pager a1": 1, "payments-pager a": 1, "pager b1": 1, "pager w1": 1}
	if opened := p.awaitAllClosed(); !maps.Equal(opened, want) {
		t.Errorf("the receivers were opened for %v, not %v", opened, want)
	}
	byWorkload.awaitAllClosed()
	// Counting messages would be a race, since Alertmanager may flush in the moment between the two alerts of one evaluation.
	own := byWorkload.await(`alertname="WorkloadDown",workload="alone",status="resolved"`)
	repeat := byWorkload.await(`alertname="WorkloadIncident",workload="alone",status="resolved"`)
	if !own.StartsAt.Equal(repeat.StartsAt) || !own.EndsAt.Equal(repeat.EndsAt) {
		t.Errorf("without the new routes, %v does not share the notifications of %v", *repeat, *own)
	}
}

func TestABadDaySendsOnePageForEachCause(t *testing.T) {
	t.Parallel()
	x := startExporter(t, "", "--snapshot=../clusters/company-bad-day.yaml.gz", "--now=2026-12-27T12:57:42Z", "--team.key=example.com/team")
	p := startPager(t, brisk, x)
	// told waits for a workload's own alert, or for the incident that repeats it.
	told := func(workload, severity string) {
		x.await(func() error {
			_, all := p.find(`workload=""`)
			if !slices.ContainsFunc(all, func(alert notification) bool {
				return alert.Labels["workload"] == workload && alert.Labels["severity"] == severity
			}) {
				return fmt.Errorf("no %s names %s", severity, workload)
			}
			return nil
		})
	}
	for _, series := range testkit.Parse(x.metrics()) {
		if series.Name == "workload_problem" && series.Labels["problem"] == "Down" {
			told(series.Labels["workload"], "critical")
		}
	}
	for _, workload := range []string{"ingest", "fraud", "ledger", "query", "reviews", "checkout", "api", "gateway"} {
		told(workload, "warning")
	}
	time.Sleep(10 * time.Second) // for whatever else might come
	pages, all := 0, 0
	for _, message := range p.received() {
		// With waits this short, the exporter counts as down before its first scrape.
		if labels := message.Alerts[0].Labels; message.Receiver != "backlog" && labels["alertname"] != "WorkloadBlocksDrain" && labels["workload"] != "" {
			t.Log(message.thread(), len(message.Alerts))
			if all++; strings.HasSuffix(message.Receiver, "pager") {
				pages++
			}
		}
	}
	if pages != 8 || all != 16 {
		t.Errorf("%d pages, and %d notifications in all", pages, all)
	}
}
