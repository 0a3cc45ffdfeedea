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

// evaluation is one survey, with what check would find in it once somebody has asked.
type evaluation struct {
	*collector.Survey
	rules *rules.Set
	whole *checked
	// expiry lets go of it, and of the memory that it holds.
	expiry *time.Timer
	took   time.Duration
}

type checked struct {
	report  *report.Report
	skipped []collector.WorkloadID
}

// sharedEvaluation gives all readers one evaluation for a while. They must take turns.
type sharedEvaluation struct {
	survey  func() *collector.Survey
	rules   *rules.Set
	current atomic.Pointer[evaluation]
}

func (s *sharedEvaluation) get() *evaluation {
	current := s.current.Load()
	if current == nil {
		start := time.Now()
		current = &evaluation{Survey: s.survey(), rules: s.rules}
		s.current.Store(current)
		current.expiry = time.AfterFunc(time.Hour, func() { s.current.CompareAndSwap(current, nil) })
		current.charge(start)
	}
	return current
}

// charge keeps a costly evaluation for longer, so that evaluations take at most a fifth of one processor.
func (e *evaluation) charge(start time.Time) {
	const shortest, rest = 5 * time.Second, 4
	e.took += time.Since(start)
	e.expiry.Reset(max(shortest, rest*e.took))
}

func (e *evaluation) checkAll(ctx context.Context) (_ *checked, err error) {
	if e.whole == nil {
		e.expiry.Stop()
		defer e.charge(time.Now())
		// The readers who wait need it, even if this one leaves.
		e.whole, err = e.check(context.WithoutCancel(ctx), e.Troubled)
	}
	return e.whole, err
}

// check takes a few workloads at a time, since the rules need far more memory for each than the exporter does. No alert rests on two.
func (e *evaluation) check(ctx context.Context, workloads []collector.WorkloadID) (*checked, error) {
	const batchSize = 250
	var alerts []rules.Alert
	var findings []collector.Finding
	var skipped []collector.WorkloadID
	for batch := range slices.Chunk(workloads, batchSize) {
		var metrics bytes.Buffer
		found, err := e.Evaluate(batch, &metrics)
		if err != nil {
			return nil, err
		}
		firing, unpredicted, err := report.Evaluate(ctx, e.rules, metrics.Bytes(), e.At)
		if err != nil {
			return nil, err
		}
		alerts, findings, skipped = append(alerts, firing...), append(findings, found...), append(skipped, unpredicted...)
	}
	return &checked{report.New(alerts, findings, collector.Coverage{}, e.At), skipped}, nil
}

// narrow also returns what a reader must know before trusting the overview.
func (e *evaluation) narrow(found *checked, wanted func(collector.WorkloadID) bool) (overview report.Overview, doubts []string) {
	coverage := e.Coverage(wanted)
	skipped := slices.DeleteFunc(slices.Clone(found.skipped), func(id collector.WorkloadID) bool { return !wanted(id) })
	coverage.Unseen = append(coverage.Unseen, report.SkippedPredictions(skipped)...)
	overview, doubts = found.report.Narrowed(wanted, coverage).Overview(), e.Doubts()
	if coverage.Blind != nil {
		doubts = append(doubts, "Nothing could be checked: "+coverage.Blind.Error()+".")
	}
	if overview.Gaps != "" {
		doubts = append(doubts, overview.Gaps)
	}
	return overview, doubts
}
