package metrics

import (
	"fmt"
	"slices"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// Input is what one scrape is made from.
type Input struct {
	World *simulate.World
	// Health has an entry in CustomSynced for each custom resource that was asked for.
	Health watch.Health
	Store  *cluster.Store
	// These choose what this exporter publishes. InShard takes the name of a node or a domain, and is nil if some of their pods are unseen.
	Reports          func(*cluster.Workload) bool
	ReportsNamespace func(name string) bool
	InShard          func(name string) bool
}

// Scrape is one evaluation of the cluster.
type Scrape struct {
	Input
	publisher    *Publisher
	workloads    []verdicts
	nodes        []nodeVerdicts
	rooms        []derive.DomainRoom
	unusedClaims []*cluster.Claim
	runs         []collectorRun
	partial      bool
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

// Scrape judges every workload that is reported.
func (p *Publisher) Scrape(input Input) *Scrape {
	world, shard := input.World, p.shardLabel()
	result := &Scrape{Input: input, publisher: p, workloads: make([]verdicts, 0, len(world.Workloads)/p.settings.TotalShards)}
	for _, workload := range world.Workloads {
		if input.Reports(workload) {
			result.workloads = append(result.workloads, verdicts{
				subject: subject{values: [3]string{workload.Namespace, workload.Type, workload.Name}}, Verdicts: finding.Verdicts{Workload: workload}, shard: shard,
			})
		}
	}
	for _, group := range p.groups {
		start := time.Now()
		if group == &resourceGauges && world.Known.Has(cluster.KindPod) && input.InShard != nil {
			result.judgeNodes()
		}
		if group == &volumeGauges && input.InShard != nil {
			result.unusedClaims = slices.DeleteFunc(derive.UnusedClaims(world.View), func(claim *cluster.Claim) bool { return !input.ReportsNamespace(claim.Namespace) })
		}
		result.runs = append(result.runs, collectorRun{group.name, time.Since(start), group.needs&^world.Known == 0})
	}
	// A batch's pods stay in the processor's cache from the first collector to the last.
	const batchSize = 32
	for batch := range slices.Chunk(result.workloads, batchSize) {
		result.judgeWorkloads(batch)
	}
	return result
}

// Verdicts yields what was found about each workload.
func (s *Scrape) Verdicts(yield func(*finding.Verdicts) bool) {
	for i := range s.workloads {
		if !yield(&s.workloads[i].Verdicts) {
			return
		}
	}
}

// Only returns a scrape of some workloads, given by their places in Verdicts, and of no node.
func (s *Scrape) Only(places []int) *Scrape {
	part := &Scrape{Input: s.Input, publisher: s.publisher, runs: s.runs, partial: true}
	for _, place := range places {
		part.workloads = append(part.workloads, s.workloads[place])
	}
	return part
}

// Judge gives one workload's verdicts, as a scrape would.
func (p *Publisher) Judge(world *simulate.World, workload *cluster.Workload) *finding.Verdicts {
	found := verdicts{Verdicts: finding.Verdicts{Workload: workload}}
	for _, group := range p.groups {
		p.judge(group, world, &found)
	}
	return &found.Verdicts
}

func (s *Scrape) judgeWorkloads(batch []verdicts) {
	for i, group := range s.publisher.groups {
		run, start := &s.runs[i], time.Now()
		for j := range batch {
			run.succeeded = s.publisher.judge(group, s.World, &batch[j]) && run.succeeded
		}
		run.duration += time.Since(start)
	}
}

// judge keeps a fault with one workload from failing the scrape.
func (p *Publisher) judge(group *gaugeGroup, world *simulate.World, found *verdicts) (succeeded bool) {
	defer func() {
		if problem := recover(); problem != nil {
			world.Reset()
			p.CountError(errorKind(found.Workload), convert.ReasonOddObject)
			p.settings.Logger.Error("Leaving out a workload that cannot be judged", "collector", group.name, "workload", found.Workload.ID, "err", fmt.Sprint(problem))
		}
	}()
	group.judge(world, found)
	return true
}

func errorKind(workload *cluster.Workload) cluster.Kind {
	if workload.Controller == nil {
		return cluster.KindPod
	}
	return workload.Controller.Kind
}

func (s *Scrape) judgeNodes() {
	s.nodes = make([]nodeVerdicts, 0, len(s.World.Nodes.List)/s.publisher.settings.TotalShards)
	all := derive.NodeTotals(s.World.View)
	s.rooms = slices.DeleteFunc(derive.RoomByDomain(s.World.View, all), func(room derive.DomainRoom) bool { return !s.InShard(room.Domain) })
	for i, totals := range all {
		if name := s.World.Nodes.List[i].Name; s.InShard(name) {
			s.nodes = append(s.nodes, nodeVerdicts{subject{values: [3]string{name}}, totals})
		}
	}
}

// emit passes every sample to the receiver, family by family.
func (s *Scrape) emit(receiver sampleReceiver) {
	for _, gauge := range s.publisher.gauges {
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
	if !s.partial {
		s.publisher.reportOversized(s.workloads)
	}
}

// subject is the workload or node that a sample is about.
type subject struct {
	values [3]string
	// text is its labels in the text format, kept from its first sample for the rest.
	text []byte
	// series counts its samples, including those that were over the limit.
	series int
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
