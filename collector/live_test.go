package collector

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/scripted"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// liveExporter reads a scripted cluster that has a healthy Deployment in each of the namespaces shop and bank.
func liveExporter(t *testing.T, forbidden func(scripted.Request) bool, change func(*Config)) *Exporter {
	c, api := threeNodes(), scripted.New()
	c.Deployment("shop/web", 1).On("a")
	c.Deployment("bank/till", 1).On("a")
	for _, object := range c.Objects {
		kind, _ := kindOf(object)
		api.Put(kind.Resource(), object)
	}
	api.Break(scripted.Forbid(forbidden))
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	config := DefaultConfig()
	config.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(os.WriteFile(config.Kubeconfig, fmt.Appendf(nil,
		"{current-context: test, contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}", server.URL), 0o600))
	change(&config)
	return testkit.Get(New(config))
}

func TestOptionalResourcesHaveTheirOwnGauge(t *testing.T) {
	const want = `workload_exporter_resource_synced 14
		workload_exporter_resource_synced{resource="events"} none
		workload_exporter_optional_resource_synced{resource="events"} 0
		workload_exporter_optional_resource_synced{resource="poddisruptionbudgets"} 0
		workload_exporter_optional_resource_synced{resource="resourcequotas"} 1
		workload_exporter_optional_resource_synced{resource="rollouts.argoproj.io"} 0
		workload_exporter_collector_success{collector="conditions"} 1
		workload_exporter_errors_total none
		workload_condition{condition="Complete"} 2`
	for name, read := range map[string]func(*Exporter, context.Context) error{"watched": (*Exporter).Watch, "listed once": (*Exporter).Load} {
		t.Run(name, func(t *testing.T) {
			exporter := liveExporter(t, func(request scripted.Request) bool { return request.Resource == "events" || request.Group == "policy" },
				func(config *Config) { config.CustomWorkloads = []string{"rollouts.argoproj.io=.spec.replicas"} })
			testkit.Must(read(exporter, t.Context()))
			for end := time.Now().Add(minute); time.Now().Before(end) && testkit.Check(testkit.Parse(text(t, exporter)), want) != nil; {
				time.Sleep(20 * time.Millisecond)
			}
			check(t, text(t, exporter), want)
		})
	}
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
