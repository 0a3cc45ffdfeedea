// Package pages serves what check and explain say, and the runbook, as read-only web pages.
package pages

import (
	"bytes"
	"cmp"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
)

// maxReaders bounds the pages that wait or are on their way, and with them the memory that slow readers hold.
const maxReaders = 32

// Site is the pages of one exporter.
type Site struct {
	metricsPath string
	logger      *slog.Logger
	runbook     template.HTML
	shared      sharedEvaluation
	readers     chan struct{}
	// turn lets one reader at a time use the processor, so that a crowd cannot starve a scrape.
	turn chan struct{}
}

// New evaluates nothing until a page is asked for.
func New(survey func() *collector.Survey, metricsPath string, logger *slog.Logger) (*Site, error) {
	ruleSet, err := rules.Load()
	if err != nil {
		return nil, err
	}
	runbook, err := runbookHTML()
	return &Site{
		metricsPath: metricsPath, logger: logger, runbook: runbook, shared: sharedEvaluation{survey: survey, rules: ruleSet},
		readers: make(chan struct{}, maxReaders), turn: make(chan struct{}, 1),
	}, err
}

// Routes has a handler for each pattern of an http.ServeMux.
func (s *Site) Routes() map[string]http.Handler {
	return map[string]http.Handler{
		"GET /{$}": s.handle(s.overview),
		"GET /explain/{namespace}/{type}/{name...}": s.handle(s.explain),
		"GET /runbook": s.handle(func(*http.Request) (page, error) {
			return page{Title: "Runbook", Runbook: s.runbook}, nil
		}),
	}
}

func (s *Site) handle(compose func(*http.Request) (page, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		select {
		case s.readers <- struct{}{}:
			defer func() { <-s.readers }()
		default:
			w.Header().Set("Retry-After", "5")
			http.Error(w, "Too many pages are being read. Try again in a few seconds.", http.StatusServiceUnavailable)
			return
		}
		status, body, err := s.inTurn(request, compose)
		if err != nil {
			if request.Context().Err() == nil {
				s.logger.Error("Cannot make a page", "err", err)
			}
			http.Error(w, "The page could not be made. The exporter's log says why.", http.StatusInternalServerError)
			return
		}
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = body.WriteTo(w) // the client may have gone
	})
}

func (s *Site) inTurn(request *http.Request, compose func(*http.Request) (page, error)) (status int, body *bytes.Buffer, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-request.Context().Done():
		return 0, nil, request.Context().Err()
	}
	composed, err := compose(request)
	if err != nil {
		return 0, nil, err
	}
	// Links between pages are relative, so that they also work behind a proxy's prefix.
	composed.Root, composed.MetricsPath = "./"+strings.Repeat("../", strings.Count(request.URL.EscapedPath(), "/")-1), s.metricsPath
	body, err = composed.render()
	return cmp.Or(composed.status, http.StatusOK), body, err
}
