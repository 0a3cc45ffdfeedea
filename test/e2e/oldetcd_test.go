//go:build e2e

package e2e

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestWatchesResumeOnAnOldEtcd(t *testing.T) {
	server := testkit.Get(controlplane.StartOnOldEtcd(t.Context(), t.TempDir()))
	t.Cleanup(server.Stop)
	addNode := func(name string) {
		c := &Cluster{}
		c.Node(name, "zone-a")
		testkit.Must(controlplane.Plant(t.Context(), server.Client, c.Objects))
	}
	addNode("a")
	// A watch ends when it has been quiet for half of this.
	x := startExporter(t, server.Kubeconfig, "--kube.stale-after=30s")
	x.eventually(allSynced)
	quietSince := time.Now()

	// A write to another kind makes the exporter check delivery before it resumes the watch of nodes.
	c := &Cluster{}
	c.Namespace("shop")
	testkit.Must(controlplane.Plant(t.Context(), server.Client, c.Objects))
	x.await(func() error {
		if !slices.ContainsFunc(testkit.Parse(x.metrics()), func(series testkit.Series) bool {
			return series.Name == "workload_exporter_resource_last_contact_timestamp_seconds" && series.Labels["resource"] == "nodes" &&
				series.Value > float64(quietSince.Add(10*time.Second).Unix())
		}) {
			return errors.New("the nodes have no second watch yet")
		}
		return nil
	})
	if err := testkit.Check(testkit.Parse(x.metrics()), allSynced+`workload_exporter_errors_total{reason="ServerError"} none`); err != nil {
		t.Fatal(err, "\n", x.Log())
	}
	addNode("b")
	x.eventually(`workload_exporter_resource_objects{resource="nodes"} 2`)
}
