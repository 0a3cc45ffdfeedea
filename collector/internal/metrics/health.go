package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

const healthPrefix = "workload_exporter_"

var healthGauges = []*gauge{
	{
		name:   "workload_exporter_resource_synced",
		help:   "1 while the resource is listed and its watch is known to be alive. Verdicts that need a resource at 0 are left out. The shard label is present only with several shards.",
		labels: []string{"resource", "shard"},
		perScrape: func(s *Scrape, out *samples) {
			for kind := range s.publisher.requiredKinds().All() {
				out.add(flag(s.Health.Synced.Has(kind)), kind.Resource(), s.publisher.shardLabel())
			}
		},
	},
	{
		name:   "workload_exporter_optional_resource_synced",
		help:   "The same for the optional kinds, such as Events and PodDisruptionBudgets, and for each --custom-workload whose API group is installed. At 0, only what needs the resource is left out, and the exporter is not stale.",
		labels: []string{"resource", "shard"},
		perScrape: func(s *Scrape, out *samples) {
			for kind := range (s.publisher.Needs & cluster.OptionalKinds).All() {
				out.add(flag(s.Health.Synced.Has(kind)), kind.Resource(), s.publisher.shardLabel())
			}
			for _, resource := range slices.Sorted(maps.Keys(s.Health.CustomSynced)) {
				out.add(flag(s.Health.CustomSynced[resource]), resource, s.publisher.shardLabel())
			}
		},
	},
	{
		name:   "workload_exporter_resource_last_contact_timestamp_seconds",
		help:   "When the API server last showed that the resource's watch is alive. For a dump, its clock.",
		labels: []string{"resource"},
		perScrape: func(s *Scrape, out *samples) {
			for kind := range s.publisher.requiredKinds().All() {
				if contact := s.Health.LastContact[kind]; !contact.IsZero() {
					out.add(float64(contact.Unix()), kind.Resource())
				}
			}
		},
	},
	{
		name:   "workload_exporter_resource_objects",
		help:   "Objects of which a record is kept. Finished pods are kept if they are a Job's or the kubelet failed them, revisions for DaemonSets only.",
		labels: []string{"resource"},
		perScrape: func(s *Scrape, out *samples) {
			for kind := range s.publisher.Needs.All() {
				out.add(float64(s.Store.Count(kind)), kind.Resource())
			}
		},
	},
	{
		name:      "workload_exporter_errors_total",
		help:      "Errors by reason: Forbidden, Expired, Throttled, ServerError, Unreachable, InvalidAnnotation, OddObject or OverLimit. Present only when above 0.",
		labels:    []string{"resource", "reason"},
		counter:   true,
		perScrape: func(s *Scrape, out *samples) { s.publisher.errors.addTo(out) },
	},
	{
		name:   "workload_exporter_collector_duration_seconds",
		help:   "Time that the collector took to reach its verdicts in this scrape.",
		labels: []string{"collector"},
		perScrape: func(s *Scrape, out *samples) {
			for _, run := range s.runs {
				out.add(run.duration.Seconds(), run.name)
			}
		},
	},
	{
		name:   "workload_exporter_collector_success",
		help:   "1 if the collector had all its resources and judged every workload in this scrape.",
		labels: []string{"collector"},
		perScrape: func(s *Scrape, out *samples) {
			for _, run := range s.runs {
				out.add(flag(run.succeeded), run.name)
			}
		},
	},
	{
		name:   "workload_exporter_shards",
		help:   "The number of shards, labelled with this process's own.",
		labels: []string{"shard"},
		perScrape: func(s *Scrape, out *samples) {
			out.add(float64(s.publisher.settings.TotalShards), strconv.Itoa(s.publisher.settings.Shard))
		},
	},
}

func (p *Publisher) shardLabel() string {
	if p.settings.TotalShards == 1 {
		return ""
	}
	return strconv.Itoa(p.settings.Shard)
}

func (p *Publisher) requiredKinds() cluster.KindSet {
	return p.Needs & cluster.AllKinds &^ cluster.OptionalKinds
}

type errorKey struct {
	kind   cluster.Kind
	reason string
}

type errorCounts struct {
	mutex  sync.Mutex
	counts map[errorKey]int
}

// CountError adds to workload_exporter_errors_total.
func (p *Publisher) CountError(kind cluster.Kind, reason string) {
	c := &p.errors
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.counts == nil {
		c.counts = map[errorKey]int{}
	}
	c.counts[errorKey{kind, reason}]++
}

func (c *errorCounts) addTo(out *samples) {
	c.mutex.Lock()
	counts := maps.Clone(c.counts)
	c.mutex.Unlock()
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b errorKey) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.reason, b.reason))
	}) {
		out.add(float64(counts[key]), key.kind.Resource(), key.reason)
	}
}
