package report

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/workloadexporter/workload_exporter/collector"
)

type jsonReport struct {
	Alerts  []jsonAlert        `json:"alerts"`
	Failing []failing          `json:"failing"`
	Checked jsonChecked        `json:"checked"`
	Release *collector.Release `json:"release,omitempty"`
}

type jsonAlert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	For         string            `json:"for"`
}

type jsonChecked struct {
	At                   time.Time `json:"at"`
	Workloads            int       `json:"workloads"`
	Pods                 int       `json:"pods"`
	Nodes                int       `json:"nodes"`
	MissingKinds         []string  `json:"missingKinds"`
	MissingOptionalKinds []string  `json:"missingOptionalKinds"`
	Skipped              []string  `json:"skipped"`
	FilesPassedOver      int       `json:"filesPassedOver"`
}

// WriteJSON writes the report for programs. An empty list is [] and never null.
func (r *Report) WriteJSON(out io.Writer) error {
	coverage := &r.coverage
	document := &jsonReport{
		Alerts:  make([]jsonAlert, len(r.alerts)),
		Failing: append([]failing{}, r.failing...),
		Release: coverage.Release,
		Checked: jsonChecked{
			At: r.at.UTC().Truncate(time.Second), Workloads: coverage.Workloads, Pods: coverage.Pods, Nodes: coverage.Nodes,
			MissingKinds:         joined(coverage.MissingKinds),
			MissingOptionalKinds: joined(coverage.MissingOptionalKinds, coverage.AbsentKinds),
			Skipped:              joined(coverage.IncompleteWorkloads, coverage.SkippedManifests, coverage.Unseen),
			FilesPassedOver:      len(coverage.PassedOver),
		},
	}
	for i, alert := range r.alerts {
		document.Alerts[i] = jsonAlert{alert.Labels, alert.Annotations, model.Duration(alert.For).String()}
	}
	return WriteJSON(out, document)
}

// WriteJSON writes a command's answer for programs.
func WriteJSON[T *jsonReport | *collector.Explanation | *collector.Outcome | *collector.Review](out io.Writer, answer T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(answer)
}

func joined(lists ...[]string) []string { return append([]string{}, slices.Concat(lists...)...) }
