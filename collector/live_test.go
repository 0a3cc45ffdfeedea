package collector

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/scripted"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// liveExporter reads a scripted cluster that has a healthy Deployment in each of the namespaces shop and bank.
func liveExporter(t *testing.T, forbidden func(scripted.Request) bool, change func(*Config)) *Exporter {
	c, api := threeNodes(), scripted.New()
	c.Deployment("shop/web", 1).On("a")
	c.Deployment("bank/till", 1).On("a")
	api.Break(scripted.Forbid(forbidden))
	return exporterOf(t, c, api, change)
}

func exporterOf(t *testing.T, c *fixture.Cluster, api *scripted.Server, change func(*Config)) *Exporter {
	for _, object := range c.Objects {
		if kind, builtIn := kindOf(object); builtIn {
			api.Put(kind.Resource(), object)
		}
	}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	config := DefaultConfig()
	config.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(os.WriteFile(config.Kubeconfig, fmt.Appendf(nil,
		"{current-context: test, contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}", server.URL), 0o600))
	change(&config)
	return testkit.Get(New(config))
}

// eventually returns the first scrape that meets the expectations.
func eventually(t *testing.T, exporter *Exporter, want string) string {
	t.Helper()
	for end := time.Now().Add(minute); ; time.Sleep(50 * time.Millisecond) {
		metrics := text(t, exporter)
		err := testkit.Check(testkit.Parse(metrics), want)
		if err == nil {
			return metrics
		}
		if time.Now().After(end) {
			t.Fatal(err)
		}
	}
}

var liveReads = map[string]func(*Exporter, context.Context) error{"watched": (*Exporter).Watch, "listed once": (*Exporter).Load}

func TestALiveRunKeepsTheServersTime(t *testing.T) {
	for name, read := range liveReads {
		t.Run(name, func(t *testing.T) {
			c, api := threeNodes(), scripted.New()
			c.Deployment("shop/web", 1).On("a").Unready(minute)
			api.Break(func(w http.ResponseWriter, _ scripted.Request) bool {
				w.Header().Set("Date", fixture.Now.Format(http.TimeFormat))
				return false
			})
			exporter := exporterOf(t, c, api, func(*Config) {})
			testkit.Must(read(exporter, t.Context()))
			eventually(t, exporter, `workload_condition{condition="Progressing"} 1
				workload_condition{condition="Failed"} zero`)
			for _, moment := range []time.Time{exporter.Now(), exporter.health().LastContact[cluster.KindPod]} {
				if moment.Sub(fixture.Now).Abs() > 2*minute {
					t.Errorf("got %s, while the server says %s", moment, fixture.Now)
				}
			}
		})
	}
}

func TestOptionalResourcesThatAreLostLeaveNothingStale(t *testing.T) {
	const (
		always = "workload_exporter_resource_synced 14\n"
		gauges = `workload_exporter_optional_resource_synced{resource="poddisruptionbudgets"} %d
			workload_exporter_optional_resource_synced{resource="resourcequotas"} %[1]d
			workload_exporter_optional_resource_synced{resource="events"} %[1]d
			workload_exporter_optional_resource_synced{resource="rollouts.argoproj.io"} %[1]d
			workload_drain_block_predicted %s
			workload_rollout_deadlock_predicted{cause="Quota"} %[2]s
			workload_problem{resource="poddisruptionbudgets"} %[2]s
			workload_replicas_desired{workload_type="rollout"} %d`
	)
	seen, lost := always+fmt.Sprintf(gauges, 1, "1", 3), always+fmt.Sprintf(gauges, 0, "none", 1)
	optional := func(request scripted.Request) bool {
		return slices.Contains([]string{"poddisruptionbudgets", "resourcequotas", "events", "rollouts"}, request.Resource)
	}
	failing := func(fail func(http.ResponseWriter, scripted.Request)) scripted.Fault {
		return func(w http.ResponseWriter, request scripted.Request) bool {
			if optional(request) {
				fail(w, request)
			}
			return optional(request)
		}
	}
	for name, fault := range map[string]scripted.Fault{
		"forbidden":           scripted.Forbid(optional),
		"forbidden to watch":  scripted.Forbid(func(request scripted.Request) bool { return optional(request) && request.Watch }),
		"failing":             failing(func(w http.ResponseWriter, _ scripted.Request) { w.WriteHeader(http.StatusServiceUnavailable) }),
		"no longer installed": failing(func(w http.ResponseWriter, _ scripted.Request) { w.WriteHeader(http.StatusNotFound) }),
		"silent":              failing(func(_ http.ResponseWriter, request scripted.Request) { <-request.Done }),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, api := threeNodes(), scripted.New()
			c.Deployment("shop/web", 2).On("a", "b")
			c.Budget("shop/keep", "web", "2", "")
			c.Quota("shop/allowance", "pods", "2", "2")
			probed := c.Deployment("bank/till", 1).On("a").Unready(hour)
			c.Warning(probed.Pod, "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503", minute)
			rollout, pods := c.Custom("argoproj.io/v1alpha1", "Rollout", "bank/vault")
			pods.On("a")
			counted := testkit.Get(runtime.DefaultUnstructuredConverter.ToUnstructured(rollout))
			counted["spec"] = map[string]any{"replicas": int64(3)}
			api.Install("argoproj.io/v1alpha1", "rollouts")
			api.Put("rollouts", &unstructured.Unstructured{Object: counted})
			exporter := exporterOf(t, c, api, func(config *Config) {
				config.CustomWorkloads, config.StaleAfter = []string{"rollouts.argoproj.io=.spec.replicas"}, 3*time.Second
			})
			testkit.Must(exporter.Watch(t.Context()))
			expect := func(want string, fromEvent bool) {
				t.Helper()
				if metrics := eventually(t, exporter, want); strings.Contains(metrics, "fails its readiness probe") != fromEvent {
					t.Errorf("want the Event's evidence: %t, got %q", fromEvent, testkit.Verdicts(metrics))
				}
			}
			expect(seen, true)
			api.Break(fault)
			expect(lost, false)
			api.Break(nil)
			expect(seen, true)
		})
	}
}

func TestOptionalResourcesHaveTheirOwnGauge(t *testing.T) {
	const want = `workload_exporter_resource_synced 14
		workload_exporter_resource_synced{resource="events"} none
		workload_exporter_optional_resource_synced{resource="events"} 0
		workload_exporter_optional_resource_synced{resource="poddisruptionbudgets"} 0
		workload_exporter_optional_resource_synced{resource="resourcequotas"} 1
		workload_exporter_collector_success{collector="conditions"} 1
		workload_exporter_errors_total none
		workload_condition{condition="Complete"} 2`
	for name, read := range liveReads {
		t.Run(name, func(t *testing.T) {
			exporter := liveExporter(t, func(request scripted.Request) bool { return request.Resource == "events" || request.Group == "policy" }, func(*Config) {})
			testkit.Must(read(exporter, t.Context()))
			eventually(t, exporter, want)
		})
	}
}

func TestAnOperatorThatIsNotInstalledIsNoGapButAMisspeltKindIs(t *testing.T) {
	api := scripted.New()
	api.Install("argoproj.io/v1alpha1", "rollouts")
	exporter := exporterOf(t, threeNodes(), api, func(config *Config) {
		config.CustomWorkloads = []string{"rollouts.argoproj.io=.spec.replicas", "rollout.argoproj.io=.spec.replicas", "clusters.postgresql.cnpg.io=.spec.instances"}
	})
	testkit.Must(exporter.Watch(t.Context()))
	eventually(t, exporter, `workload_exporter_optional_resource_synced{resource="rollouts.argoproj.io"} 1
		workload_exporter_optional_resource_synced{resource="rollout.argoproj.io"} 0
		workload_exporter_optional_resource_synced{resource="clusters.postgresql.cnpg.io"} none`)
}

func TestARoleInOneNamespace(t *testing.T) {
	exporter := liveExporter(t, func(request scripted.Request) bool { return request.Namespace != "shop" },
		func(config *Config) { config.Namespaces = []string{"shop", "bank"} })
	testkit.Must(exporter.Load(t.Context()))
	check(t, text(t, exporter), `workload_condition{workload="web",condition="Complete"} 1
		workload_condition{workload="till"} none
		workload_exporter_resource_synced{resource="nodes"} 0`)
	if want := []string{"namespace bank (its pods are forbidden)", "pods outside shop"}; !slices.Equal(exporter.unseen, want) {
		t.Errorf("unseen: %q", exporter.unseen)
	}
}

func TestNodesHaveNoTotalsWhileSomeOfTheirPodsAreUnseen(t *testing.T) {
	exporter := liveExporter(t, func(request scripted.Request) bool { return request.Resource == "pods" && request.Namespace != "shop" },
		func(config *Config) { config.Namespaces = []string{"shop"} })
	testkit.Must(exporter.Load(t.Context()))
	check(t, text(t, exporter), `workload_exporter_resource_synced{resource="nodes"} 1
		workload_condition{workload="web",condition="Complete"} 1
		workload_node_resource_requested none`)
}
