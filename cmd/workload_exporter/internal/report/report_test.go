package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
)

func alert(workload, name, severity string) rules.Alert {
	return rules.Alert{
		Labels:      map[string]string{"alertname": name, "severity": severity, "namespace": "shop", "workload_type": "deployment", "workload": workload},
		Annotations: map[string]string{"description": "one two\x07 three four"},
		For:         10 * time.Minute,
	}
}

func TestTextIsWorstFirstAndGroupedByWorkload(t *testing.T) {
	report := New([]rules.Alert{alert("a", "Middling", "warning"), alert("b", "Mild", "info"), alert("b", "Worst", "critical")},
		collector.Coverage{Workloads: 2, Pods: 1, Nodes: 3, MissingKinds: []string{"Job"}}, time.Unix(0, 0), false)
	var text strings.Builder
	if err := report.WriteText(&text, Style{Width: 20}); err != nil {
		t.Fatal(err)
	}
	const want = `shop/b (deployment)
  critical Worst (Prometheus would wait 10m)
    one two\a three
    four
  info Mild (Prometheus would wait 10m)
    one two\a three
    four

shop/a (deployment)
  warning Middling (Prometheus would wait 10m)
    one two\a three
    four

3 findings: 1 critical, 1 warning, 1 info. Checked 2 workloads with 1 pod on 3 nodes as of 1970-01-01T00:00:00Z. Could not check what needs Job objects.
`
	if difference := cmp.Diff(want, text.String()); difference != "" {
		t.Error(difference)
	}
	text.Reset()
	if err := report.WriteText(&text, Style{Colour: true}); err != nil || !strings.Contains(text.String(), "\x1b[1;31mcritical\x1b[0m") {
		t.Errorf("no colour in %q", text.String())
	}
}

func TestThreshold(t *testing.T) {
	for severity, highest := range map[string]string{"info": "info", "warning": "warning", "critical": "critical", "page": "warning", "": "warning"} {
		report, reached := New([]rules.Alert{alert("a", "A", severity)}, collector.Coverage{}, time.Time{}, false), ""
		for _, threshold := range []string{"info", "warning", "critical", "never"} {
			if report.Reaches(threshold) {
				reached = threshold
			}
		}
		if reached != highest {
			t.Errorf("severity %q reaches %q", severity, reached)
		}
	}
}

func TestProgressShowsOnlyDuringALongRead(t *testing.T) {
	for duration, want := range map[time.Duration]string{time.Second: "", 4 * time.Second: "Reading the cluster: 7 objects so far\n"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			stop := ShowProgress(&out, func() int { return 7 })
			time.Sleep(duration)
			if stop(); out.String() != want {
				t.Errorf("after %s: %q", duration, out.String())
			}
		})
	}
}
