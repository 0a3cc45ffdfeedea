package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func alert(workload, name, severity string) rules.Alert {
	return rules.Alert{
		Labels:      map[string]string{"alertname": name, "severity": severity, "namespace": "shop", "workload_type": "deployment", "workload": workload},
		Annotations: map[string]string{"description": "one two\x07 three four"},
		For:         10 * time.Minute,
	}
}

func TestTextIsWorstFirstAndGroupedByWorkload(t *testing.T) {
	report := New([]rules.Alert{alert("a", "Middling", "warning"), alert("b", "Mild", "info"), alert("b", "Worst", "critical")}, nil,
		collector.Coverage{Workloads: 2, Pods: 1, Nodes: 3, MissingKinds: []string{"Job"}}, time.Unix(0, 0))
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

func lastLine(report *Report) string {
	var text strings.Builder
	testkit.Must(report.WriteText(&text, Style{}))
	lines := strings.Split(strings.TrimSpace(text.String()), "\n")
	return strings.Replace(lines[len(lines)-1], " Checked 1 workload with 0 pods on 0 nodes as of 1970-01-01T00:00:00Z.", "", 1)
}

func TestTheLastLineSaysWhatWasNotSeen(t *testing.T) {
	const partly = "No problems found in what could be checked. Could not check "
	for want, coverage := range map[string]collector.Coverage{
		"No problems found. Nothing was skipped.":                                                {},
		"No problems found. Nothing was skipped. The dump has no Quota or Event objects.":        {AbsentKinds: []string{"Quota", "Event"}},
		`No problems found. Skipped 6 files with nothing to check (a\a, b, c, d, e and others).`: {PassedOver: []string{"x/a\a", "b", "c", "d", "e", "f"}},
		partly + "what needs Job, Event objects, or pods outside shop.":                          {MissingKinds: []string{"Job"}, MissingOptionalKinds: []string{"Event"}, Unseen: []string{"pods outside shop"}},
		partly + "1 workload with pods missing from what was read (deployment a/b).":             {IncompleteWorkloads: []string{"deployment a/b"}},
		partly + "Rollout a/b among the manifests.":                                              {SkippedManifests: []string{"Rollout a/b"}},
	} {
		coverage.Workloads = 1
		if got := lastLine(New(nil, nil, coverage, time.Unix(0, 0))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if got := lastLine(New(nil, nil, collector.Coverage{}, time.Unix(0, 0))); !strings.HasPrefix(got, "There was no workload to judge.") {
		t.Error(got)
	}
}

func TestFindingsAddDetailOrAreListedAsFailing(t *testing.T) {
	finding := func(workload, topic, problem string) collector.Finding {
		return collector.Finding{
			WorkloadID: collector.WorkloadID{Namespace: "shop", Type: "deployment", Name: workload},
			Topic:      topic, Problem: problem, WhyNoAlert: "It is " + workload + ".",
			Advice: collector.Advice{Cause: "Cause", Evidence: "Why.", Detail: "Of " + problem + "."},
		}
	}
	young := []collector.Finding{finding("young", "pods", "PodsFailing"), finding("young", "ports", "PortConflict"), finding("skewed", "topology", "OnOneNode")}
	report := New([]rules.Alert{alert("paged", "WorkloadDown", "critical"), alert("informed", "Other", "info")},
		append(young, finding("paged", "pods", "PodsFailing"), finding("paged", "pods", "Restarting"), finding("informed", "ports", "PortConflict")),
		collector.Coverage{Workloads: 1}, time.Unix(0, 0))
	var text, document strings.Builder
	testkit.Must(report.WriteText(&text, Style{}))
	testkit.Must(report.WriteJSON(&document))
	const want = `shop/paged (deployment)
  critical WorkloadDown (Prometheus would wait 10m)
    one two\a three four
    Of PodsFailing.

shop/informed (deployment)
  info Other (Prometheus would wait 10m)
    one two\a three four

Failing without an alert
  shop/informed (deployment) Cause
    Why. Of PortConflict.
    No alert: It is informed.
  shop/young (deployment) Cause
    Why. Of PodsFailing.
    No alert: It is young.

`
	if !strings.HasPrefix(text.String(), want) || !strings.Contains(document.String(), `"why_no_alert": "It is young."`) {
		t.Errorf("got:\n%s%s", &text, &document)
	}
	report = New(nil, young, collector.Coverage{Workloads: 1}, time.Unix(0, 0))
	if got := lastLine(report); got != "No alerts, but 1 workload failing. Nothing was skipped." || report.Reaches("info") {
		t.Error(got)
	}
}

func TestThreshold(t *testing.T) {
	for severity, highest := range map[string]string{"info": "info", "warning": "warning", "critical": "critical", "page": "warning", "": "warning"} {
		report, reached := New([]rules.Alert{alert("a", "A", severity)}, nil, collector.Coverage{}, time.Time{}), ""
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
