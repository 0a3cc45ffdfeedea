package pages

import (
	"maps"
	"net/http"
	"slices"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

// overview is what is wrong now.
type overview struct {
	report.Overview
	Findings, Risks []report.Subject
	// Namespace and Team are what it is narrowed to. The lists offer those in which something is wrong.
	Namespace, Team   string
	Namespaces, Teams []string
	Confines          []string
}

func (s *Site) overview(request *http.Request) (page, error) {
	found := s.shared.get()
	whole, err := found.checkAll(request.Context())
	if err != nil {
		return page{}, err
	}
	shown := &overview{Namespace: parameter(request, "namespace"), Team: parameter(request, "team"), Confines: found.Confines()}
	var doubts []string
	shown.Overview, doubts = found.narrow(whole, func(id collector.WorkloadID) bool {
		return (shown.Namespace == "" || shown.Namespace == id.Namespace) && (shown.Team == "" || shown.Team == found.Team(id))
	})
	for _, subject := range shown.Subjects {
		if subject.IsRisk() {
			shown.Risks = append(shown.Risks, subject)
		} else {
			shown.Findings = append(shown.Findings, subject)
		}
	}
	if len(doubts) > 0 && len(shown.Incidents)+len(shown.Subjects)+len(shown.Failing) == 0 {
		shown.Verdict = "Not everything could be checked."
	}
	namespaces, teams := map[string]bool{}, map[string]bool{}
	for _, id := range found.Troubled {
		namespaces[id.Namespace], teams[found.Team(id)] = true, true
	}
	delete(teams, "")
	shown.Namespaces, shown.Teams = slices.Sorted(maps.Keys(namespaces)), slices.Sorted(maps.Keys(teams))
	return page{Title: "What is wrong now", Source: found.Source(), Doubts: doubts, Overview: shown}, nil
}

func parameter(request *http.Request, name string) string {
	return shortened(request.URL.Query().Get(name))
}

// shortened bounds what a page repeats of a request. No name is longer.
func shortened(name string) string {
	const longest = 300
	return name[:min(len(name), longest)]
}
