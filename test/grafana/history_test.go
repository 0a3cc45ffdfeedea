//go:build grafana

package grafana

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/rules/table"
	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// end is where backfill.mjs ends its history.
var end = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

// scrape is what Prometheus holds at one instant, ALERTS included.
type scrape []testkit.Series

func (s scrape) named(name string) scrape {
	return slices.DeleteFunc(slices.Clone(s), func(series testkit.Series) bool { return series.Name != name })
}

func (s scrape) where(label string, values ...string) scrape {
	return slices.DeleteFunc(slices.Clone(s), func(series testkit.Series) bool { return !slices.Contains(values, series.Labels[label]) })
}

func (s scrape) of(workload testkit.Series) scrape {
	for _, label := range []string{"namespace", "workload_type", "workload"} {
		s = s.where(label, workload.Labels[label])
	}
	return s
}

func (s scrape) problems() scrape {
	return slices.Concat(s.named("ALERTS").where("culprit", ""), s.named("workload_finding_info"))
}

// changed returns a copy in which each series has been edited.
func (s scrape) changed(edit func(*testkit.Series)) scrape {
	s = slices.Clone(s)
	for i := range s {
		s[i].Labels = maps.Clone(s[i].Labels)
		edit(&s[i])
	}
	return s
}

func (s scrape) in(cluster string) scrape {
	return s.changed(func(series *testkit.Series) { series.Labels["cluster"] = cluster })
}

func (s scrape) text() string {
	var text strings.Builder
	for _, series := range s {
		var labels []string
		for _, name := range slices.Sorted(maps.Keys(series.Labels)) {
			labels = append(labels, fmt.Sprintf("%s=%q", name, series.Labels[name]))
		}
		fmt.Fprintf(&text, "%s{%s} %v\n", series.Name, strings.Join(labels, ","), series.Value)
	}
	return text.String()
}

// scrapeDemo returns what `metrics --demo` prints, with the alerts that `check --demo` reports.
func scrapeDemo(folder string) scrape {
	exporter := testkit.Get(tools.BuildExporter(folder))
	demo := scrape(testkit.Parse(testkit.Get(tools.Output(exec.Command(exporter, "metrics", "--demo"))))).changed(func(series *testkit.Series) {
		for name, escaped := range series.Labels {
			series.Labels[name] = testkit.Get(strconv.Unquote(`"` + escaped + `"`))
		}
	})
	// The exit code says that there are problems. A real failure leaves no JSON.
	printed, err := tools.Output(exec.Command(exporter, "check", "--demo", "-o", "json"))
	var report struct {
		Alerts []struct{ Labels map[string]string }
	}
	if json.Unmarshal([]byte(printed), &report) != nil || len(report.Alerts) == 0 {
		panic(fmt.Errorf("check --demo reports no alerts: %w", err))
	}
	for _, alert := range report.Alerts {
		alert.Labels["alertstate"] = "firing"
		demo = append(demo, testkit.Series{Name: "ALERTS", Labels: alert.Labels, Value: 1})
	}
	if len(demo.named("workload_finding_info")) == 0 {
		panic("the demo has no findings")
	}
	return demo
}

// guards returns what the rules record about the exporter's sight.
func guards(t *testing.T, data scrape) (recorded scrape) {
	health := slices.DeleteFunc(slices.Clone(data), func(series testkit.Series) bool { return !strings.HasPrefix(series.Name, "workload_exporter_") })
	instant := testkit.Get(rules.NewInstant([]byte(health.text()), end))
	testkit.Get(testkit.Get(rules.Load("../../rules/exporter.yaml")).Evaluate(t.Context(), instant))
	for _, name := range []string{table.Blind, table.Down, table.Synced} {
		for _, sample := range testkit.Get(instant.Query(t.Context(), name+" * 1")) {
			recorded = append(recorded, testkit.Series{Name: name, Labels: sample.Metric.Map(), Value: sample.F})
		}
	}
	return recorded
}

// serve starts a Prometheus that has seen the same scrape for some minutes, and returns its URL.
func serve(t *testing.T, data scrape, minutes int) string {
	t.Helper()
	folder := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(folder, name)
		testkit.Must(os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	backfill := exec.CommandContext(t.Context(), "node", "backfill.mjs", write("metrics", data.text()+guards(t, data).text()))
	backfill.Env = append(os.Environ(), fmt.Sprint("HISTORY_MINUTES=", minutes))
	blocks := filepath.Join(folder, "blocks")
	testkit.Get(tools.Run(t.Context(), "promtool", "tsdb", "create-blocks-from", "openmetrics", write("history", testkit.Get(tools.Output(backfill))), blocks))

	address := controlplane.FreeAddress()
	prometheus := testkit.Get(controlplane.StartProcess(filepath.Join(folder, "log"), testkit.Get(tools.Find("prometheus")),
		"--config.file="+write("config", "{}"), "--storage.tsdb.path="+blocks, "--storage.tsdb.retention.time=100y", "--web.listen-address="+address))
	t.Cleanup(prometheus.Kill)
	testkit.Must(prometheus.Await(t.Context(), 2*time.Minute, func() error {
		response, err := http.Get("http://" + address + "/-/ready")
		if err != nil {
			return err
		}
		if err := response.Body.Close(); err != nil || response.StatusCode == http.StatusOK {
			return err
		}
		return fmt.Errorf("prometheus answers %s", response.Status)
	}))
	return "http://" + address
}
