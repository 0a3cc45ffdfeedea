package collector

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
)

// Survey is one evaluation that answers many questions, for readers who need no password: it quotes no message from the cluster.
// It is not safe for concurrent use.
type Survey struct {
	At time.Time
	// Troubled are the workloads that have a problem or lack a prediction. The shipped rules say nothing of the others.
	Troubled []WorkloadID

	x      *Exporter
	scrape *metrics.Scrape
	writer finding.Writer
	judged map[WorkloadID]judged
}

type judged struct {
	*finding.Verdicts
	place int
}

// Survey judges every workload that is reported.
func (x *Exporter) Survey() *Survey {
	scrape := x.scrape()
	survey := &Survey{At: timeOf(scrape.World.Now), x: x, scrape: scrape, writer: finding.NewWriter(scrape.World.View, true).Unquoting(), judged: map[WorkloadID]judged{}}
	for verdicts := range scrape.Verdicts {
		id := WorkloadID(verdicts.Workload.ID)
		survey.judged[id] = judged{verdicts, len(survey.judged)}
		if len(verdicts.Problems) > 0 || verdicts.PredictionSkipped {
			survey.Troubled = append(survey.Troubled, id)
		}
	}
	return survey
}

// Evaluate returns the findings of some workloads, and writes their metrics. It passes over those that are not reported.
func (s *Survey) Evaluate(workloads []WorkloadID, metrics io.Writer) (findings []Finding, err error) {
	var places []int
	for _, id := range workloads {
		if found, reported := s.judged[id]; reported {
			places, findings = append(places, found.place), append(findings, wordedFindings(s.writer, found.Verdicts)...)
		}
	}
	return findings, s.scrape.Only(places).WriteText(metrics)
}

// Team is empty for a workload that has none.
func (s *Survey) Team(id WorkloadID) string {
	if found, reported := s.judged[id]; reported {
		return found.Routing.Team
	}
	return ""
}

// Coverage says what the survey covers of the workloads that are wanted, and of their members.
func (s *Survey) Coverage(wanted func(WorkloadID) bool) Coverage {
	coverage := s.x.coverageOf(s.scrape.World.Snapshot, func(workload *cluster.Workload) bool {
		return s.x.reports(workload) && (wanted(WorkloadID(workload.ID)) || workload.Group != nil && wanted(WorkloadID(workload.Group.ID)))
	})
	custom := s.scrape.Health.CustomSynced
	for _, resource := range slices.Sorted(maps.Keys(custom)) {
		if !custom[resource] && s.x.config.live() {
			coverage.Unseen = append(coverage.Unseen, resource)
		}
	}
	return coverage
}

// Source says in a sentence that this is no live cluster, or is empty.
func (s *Survey) Source() string {
	switch {
	case s.x.config.Demo:
		return "This is the demo, a built-in sample cluster."
	case !s.x.config.live():
		return "This is a dump as of " + s.At.Format(time.RFC3339) + ", and not a live cluster."
	}
	return ""
}

// Doubts says in sentences why the records may not be those of the cluster as it is now.
func (s *Survey) Doubts() (doubts []string) {
	health := &s.scrape.Health
	if !health.Ready {
		return []string{"The first sync has not finished, so nothing has been judged."}
	}
	var stale cluster.KindSet
	var heard time.Time
	for kind := range (s.x.needs &^ health.Synced).All() {
		if contact := health.LastContact[kind]; !contact.IsZero() {
			if stale |= cluster.Kinds(kind); contact.After(heard) {
				heard = contact
			}
		}
	}
	if stale != 0 {
		doubts = append(doubts, "The data is stale: the API server has not been heard on "+strings.Join(kindNames(stale), ", ")+" objects since "+heard.UTC().Format(time.RFC3339)+".")
	}
	return doubts
}

// Confines says in sentences which namespaces the flags leave out.
func (s *Survey) Confines() (confines []string) {
	config := &s.x.config
	if len(config.Namespaces) > 0 {
		confines = append(confines, "This exporter reports only "+strings.Join(config.Namespaces, ", ")+".")
	}
	if len(config.NamespacesDenylist) > 0 {
		confines = append(confines, "This exporter leaves out "+strings.Join(config.NamespacesDenylist, ", ")+".")
	}
	if config.TotalShards > 1 {
		confines = append(confines, fmt.Sprintf("This is shard %d of %d, counted from 0, and it shows only its own namespaces.", config.Shard, config.TotalShards))
	}
	return confines
}

// OtherShard returns the shard that a namespace belongs to, unless it is this one. It does not tell whether the namespace exists.
func (s *Survey) OtherShard(namespace string) (shard int, other bool) {
	return s.x.config.shardOf(namespace), !s.x.config.ownsShardOf(namespace)
}

// Explain returns nil unless the workload is reported.
func (s *Survey) Explain(id WorkloadID) (*Explanation, []Domain) {
	verdicts := s.judged[id].Verdicts
	if verdicts == nil {
		return nil, nil
	}
	view := s.scrape.World.View
	return s.x.tell(view, s.writer, verdicts, s.scrape.Verdicts), layoutOf(view, verdicts)
}

// Nearest returns the reported workloads whose names are most like this one. The name of a pod gives its workload.
func (s *Survey) Nearest(id WorkloadID) (nearest []WorkloadID) {
	reported := slices.DeleteFunc(slices.Clone(s.scrape.World.Workloads), func(workload *cluster.Workload) bool { return !s.x.reports(workload) })
	for _, workload := range reported {
		if workload.Namespace == id.Namespace && slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return pod.Name == id.Name }) {
			return []WorkloadID{WorkloadID(workload.ID)}
		}
	}
	for _, workload := range nearestTo(id.Name, reported, func(namespace string) bool { return namespace == id.Namespace }) {
		nearest = append(nearest, WorkloadID(workload.ID))
	}
	return nearest
}
