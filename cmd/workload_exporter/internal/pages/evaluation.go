package pages

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
)

// evaluation is what check would find at one moment.
type evaluation struct {
	*collector.Survey
	report  *report.Report
	skipped []string
}

// sharedEvaluation gives all readers one evaluation for a while, and then lets go of it. They must take turns.
type sharedEvaluation struct {
	survey  func() *collector.Survey
	rules   *rules.Set
	current atomic.Pointer[evaluation]
}

func (s *sharedEvaluation) get(ctx context.Context) (*evaluation, error) {
	if current := s.current.Load(); current != nil {
		return current, nil
	}
	start, survey := time.Now(), s.survey()
	var metrics bytes.Buffer
	findings, err := survey.Evaluate(&metrics)
	if err != nil {
		return nil, err
	}
	// The readers who wait need it, even if this one leaves.
	alerts, skipped, err := report.Evaluate(context.WithoutCancel(ctx), s.rules, metrics.Bytes(), survey.At)
	if err != nil {
		return nil, err
	}
	current := &evaluation{survey, report.New(alerts, findings, collector.Coverage{}, survey.At), skipped}
	s.current.Store(current)
	// However large the cluster, evaluations take at most a fifth of one processor.
	const shortest, rest = 5 * time.Second, 4
	time.AfterFunc(max(shortest, rest*time.Since(start)), func() { s.current.Store(nil) })
	return current, nil
}

// about narrows the evaluation, and returns what a reader must know before trusting it.
func (e *evaluation) about(wanted func(collector.WorkloadID) bool) (overview report.Overview, doubts []string) {
	coverage := e.Coverage(wanted)
	coverage.Unseen = append(coverage.Unseen, e.skipped...)
	overview, doubts = e.report.Narrowed(wanted, coverage).Overview(), e.Doubts()
	if coverage.Blind != nil {
		doubts = append(doubts, "Nothing could be checked: "+coverage.Blind.Error()+".")
	}
	return overview, slices.DeleteFunc(append(doubts, overview.Gaps), func(doubt string) bool { return doubt == "" })
}
