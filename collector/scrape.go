package collector

import (
	"fmt"
	"slices"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// scrape is one evaluation of the cluster.
type scrape struct {
	exporter  *Exporter
	health    watch.Health
	view      *derive.View
	workloads []verdicts
	nodes     []nodeVerdicts
	runs      []collectorRun
}

type nodeVerdicts struct {
	subject
	totals derive.Totals
}

type collectorRun struct {
	name      string
	duration  time.Duration
	succeeded bool
}

// view returns the cluster as it stands, with only the kinds that can be trusted.
func (x *Exporter) view(health watch.Health) *derive.View {
	known := health.Synced
	if !health.Ready {
		known = 0
	}
	return derive.NewView(x.sink.Store.Snapshot(known), cluster.Time(x.Now().Unix()), x.options)
}

func (x *Exporter) scrape() *scrape {
	result := &scrape{exporter: x, health: x.health()}
	view := x.view(result.health)
	result.view, result.workloads = view, x.spareVerdicts.Take(len(view.Workloads) / x.config.TotalShards)[:0]
	for _, workload := range view.Workloads {
		if x.config.reports(workload) {
			result.workloads = append(result.workloads, verdicts{
				subject: subject{values: [3]string{workload.Namespace, workload.Type, workload.Name}}, Verdicts: derive.Verdicts{Workload: workload},
			})
		}
	}
	for _, group := range x.groups {
		start := time.Now()
		if group == &resourceGauges && view.Known.Has(cluster.KindPod) && !x.somePodsOnly {
			result.judgeNodes()
		}
		result.runs = append(result.runs, collectorRun{group.name, time.Since(start), group.needs&^view.Known == 0})
	}
	// A batch's pods stay in the processor's cache from the first collector to the last.
	const batchSize = 32
	for batch := range slices.Chunk(result.workloads, batchSize) {
		result.judgeWorkloads(batch)
	}
	return result
}

// recycle lets the next scrape have this one's memory.
func (s *scrape) recycle() {
	s.exporter.spareVerdicts.Return(s.workloads)
	s.exporter.sink.Store.Recycle(s.view.Snapshot)
}

func (s *scrape) judgeWorkloads(batch []verdicts) {
	for i, group := range s.exporter.groups {
		run, start := &s.runs[i], time.Now()
		for j := range batch {
			run.succeeded = s.exporter.judge(group, s.view, &batch[j]) && run.succeeded
		}
		run.duration += time.Since(start)
	}
}

// judge keeps a fault with one workload from failing the scrape.
func (x *Exporter) judge(group *gaugeGroup, view *derive.View, found *verdicts) (succeeded bool) {
	defer func() {
		if problem := recover(); problem != nil {
			view.Placement.Rollback(0)
			x.errors.count(errorKind(found.Workload), convert.ReasonOddObject)
			x.config.Logger.Error("Leaving out a workload that cannot be judged", "collector", group.name, "workload", found.Workload.ID, "err", fmt.Sprint(problem))
		}
	}()
	group.judge(view, found)
	return true
}

func errorKind(workload *cluster.Workload) cluster.Kind {
	if workload.Controller == nil {
		return cluster.KindPod
	}
	return workload.Controller.Kind
}

func (s *scrape) judgeNodes() {
	s.nodes = make([]nodeVerdicts, 0, len(s.view.Nodes.List)/s.exporter.config.TotalShards)
	for i, totals := range derive.NodeTotals(s.view) {
		if name := s.view.Nodes.List[i].Name; s.exporter.config.ownsShardOf(name) {
			s.nodes = append(s.nodes, nodeVerdicts{subject{values: [3]string{name}}, totals})
		}
	}
}

// emit passes every sample to the receiver, family by family.
func (s *scrape) emit(receiver sampleReceiver) {
	for _, gauge := range s.exporter.gauges {
		out := samples{receiver: receiver, gauge: gauge, subject: &subject{}}
		switch {
		case gauge.perWorkload != nil:
			out.subjectLabels = workloadLabels
			for i := range s.workloads {
				out.subject = &s.workloads[i].subject
				gauge.perWorkload(&s.workloads[i], &out)
			}
		case gauge.perNode != nil:
			out.subjectLabels = nodeLabels
			for i := range s.nodes {
				out.subject = &s.nodes[i].subject
				gauge.perNode(s.nodes[i].totals, &out)
			}
		default:
			gauge.perScrape(s, &out)
		}
	}
	s.exporter.reportOversized(s.workloads)
}

// subject is the workload or node that a sample is about.
type subject struct {
	values [3]string
	// text is its labels in the text format, kept from its first sample for the rest.
	text []byte
	// series counts its samples, including those that were over the limit.
	series int
	// startsPiece is set for the few at which the text is cut.
	startsPiece bool
}

// samples is where a gauge's function puts its samples.
type samples struct {
	receiver      sampleReceiver
	gauge         *gauge
	subject       *subject
	subjectLabels []string
	// labelValues are the current sample's, for gauge.labels.
	labelValues []string
}

type sampleReceiver interface {
	receive(sample *samples, value float64)
}

// add emits a sample. A label with an empty value is left out, as Prometheus would.
func (s *samples) add(value float64, labelValues ...string) {
	if s.subject.series++; s.subject.series > maxSeries && s.gauge.perWorkload != nil && !s.gauge.always {
		return
	}
	s.labelValues = append(s.labelValues[:0], labelValues...) // the copy keeps the arguments off the heap
	s.receiver.receive(s, value)
}

// addPositive emits a count only if it is above 0, so that a healthy workload has no such series.
func (s *samples) addPositive(count int, labelValues ...string) {
	if count > 0 {
		s.add(float64(count), labelValues...)
	}
}
