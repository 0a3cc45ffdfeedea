package collector

import (
	"fmt"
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

func (x *Exporter) scrape() *scrape {
	result := &scrape{exporter: x, health: x.health()}
	known := result.health.Synced
	if !result.health.Ready {
		known = 0
	}
	snapshot := x.sink.Store.Snapshot(known)
	evaluation := derive.New(snapshot, cluster.Time(x.Now().Unix()), x.options)
	result.workloads = make([]verdicts, 0, len(snapshot.Groups)/x.config.TotalShards)
	for _, group := range snapshot.Groups {
		if x.config.reports(group) {
			result.workloads = append(result.workloads, verdicts{group: group, subject: subject{values: [3]string{group.Namespace, group.Type, group.Name}}})
		}
	}
	for _, group := range x.groups {
		start, succeeded := time.Now(), group.needs&^known == 0
		for i := range result.workloads {
			succeeded = x.judge(group, evaluation, &result.workloads[i]) && succeeded
		}
		if group == &resourceGauges && known.Has(cluster.KindPod) {
			result.judgeNodes(snapshot, evaluation)
		}
		result.runs = append(result.runs, collectorRun{group.name, time.Since(start), succeeded})
	}
	return result
}

// judge keeps a fault with one workload from failing the scrape.
func (x *Exporter) judge(group *gaugeGroup, evaluation *derive.Evaluation, workload *verdicts) (succeeded bool) {
	defer func() {
		if problem := recover(); problem != nil {
			kind := cluster.KindPod
			if object := workload.group.Object; object != nil {
				kind = object.Kind
			}
			x.errors.count(kind, convert.ReasonOddObject)
			x.config.Logger.Error("Leaving out a workload that cannot be judged", "collector", group.name, "workload", workload.group.ID, "err", fmt.Sprint(problem))
		}
	}()
	group.judge(evaluation, workload)
	return true
}

func (s *scrape) judgeNodes(snapshot *cluster.Snapshot, evaluation *derive.Evaluation) {
	for i, totals := range evaluation.NodeTotals() {
		if name := snapshot.Nodes.List[i].Name; s.exporter.config.ownsShardOf(name) {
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
}

// subject is the workload or node that a sample is about.
type subject struct {
	values [3]string
	// text is its labels in the text format, kept from its first sample for the rest.
	text []byte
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
	s.labelValues = append(s.labelValues[:0], labelValues...) // the copy keeps the arguments off the heap
	s.receiver.receive(s, value)
}
