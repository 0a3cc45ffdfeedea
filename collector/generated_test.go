package collector

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector/internal/source/demo"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestGeneratedDemo(t *testing.T) {
	want := fixture.Demo().JSON()
	if testkit.Updating() {
		var zipped bytes.Buffer
		writer := gzip.NewWriter(&zipped)
		if _, err := writer.Write(want); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		testkit.CheckGenerated(t, "internal/source/demo/cluster.json.gz", zipped.String())
		return
	}
	reader, err := gzip.NewReader(bytes.NewReader(demo.Cluster))
	if err != nil {
		t.Fatal(err)
	}
	if embedded, err := io.ReadAll(reader); err != nil || !bytes.Equal(embedded, want) {
		t.Errorf("the demo is out of date; run `make generate` (%v)", err)
	}
}

func TestDemoShowsEveryGauge(t *testing.T) {
	metrics := metricsOf(t, fixture.Demo())
	reference, _, _ := strings.Cut(testkit.Read(t, "../docs/reference/metrics.md"), "## The gate")
	for _, row := range regexp.MustCompile("(?m)^\\| `(workload_\\w+)`").FindAllStringSubmatch(reference, -1) {
		// The demo is too small to run out of steps.
		if !strings.Contains(metrics, "\n"+row[1]+"{") && row[1] != "workload_prediction_skipped" {
			t.Errorf("the demo has no %s", row[1])
		}
	}
}
