package pages

import (
	"fmt"
	"net/http"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

// story is one workload's page.
type story struct {
	collector.WorkloadID
	Standing report.Passage
	Alerts   []report.Entry
	Layout   []collector.Domain
	Passages []report.Passage
	AsOf     string
}

// unknown is the page for a name that is no workload's.
type unknown struct {
	collector.WorkloadID
	Reasons []string
	Nearest []collector.WorkloadID
}

func (s *Site) explain(request *http.Request) (page, error) {
	id := collector.WorkloadID{
		Namespace: shortened(request.PathValue("namespace")), Type: shortened(request.PathValue("type")), Name: shortened(request.PathValue("name")),
	}
	found := s.shared.get()
	alone, err := found.check(request.Context(), []collector.WorkloadID{id})
	if err != nil {
		return page{}, err
	}
	own, doubts := found.narrow(alone, func(other collector.WorkloadID) bool { return other == id })
	explained, layout := found.Explain(id)
	if explained == nil {
		missing := &unknown{id, found.Confines(), found.Nearest(id)}
		if shard, other := found.OtherShard(id.Namespace); other {
			missing.Reasons = append(missing.Reasons, fmt.Sprintf("Namespace %s belongs to shard %d.", id.Namespace, shard))
		}
		return page{Title: "No such workload", Source: found.Source(), Doubts: doubts, Unknown: missing, status: http.StatusNotFound}, nil
	}
	passages := report.Tell(explained)
	shown := &story{WorkloadID: id, Standing: passages[0], Layout: layout, Passages: passages[1:], AsOf: report.AsOf(explained)}
	for _, subject := range own.Subjects {
		shown.Alerts = append(shown.Alerts, subject.Entries...)
	}
	return page{Title: id.String(), Source: found.Source(), Doubts: doubts, Story: shown}, nil
}
