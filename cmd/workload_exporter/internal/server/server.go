// Package server serves the exporter over HTTP.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
)

// Source is what the server needs of the exporter.
type Source interface {
	WriteText(io.Writer) error
	Ready() bool
}

// Run serves until ctx ends, and then lets requests under way finish. Without pages, / has only links.
func Run(ctx context.Context, source Source, pages map[string]http.Handler, flags *web.FlagConfig, metricsPath string, logger *slog.Logger) error {
	handler, err := newHandler(source, pages, metricsPath, logger)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       10 * time.Minute,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.ListenAndServe(server, flags, logger) }()
	select {
	case err := <-failed:
		return fmt.Errorf("cannot serve: %w", err)
	case <-ctx.Done():
	}
	logger.Info("Shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func newHandler(source Source, pages map[string]http.Handler, metricsPath string, logger *slog.Logger) (http.Handler, error) {
	if !strings.HasPrefix(metricsPath, "/") || metricsPath == "/" || path.Clean(metricsPath) != metricsPath ||
		strings.HasPrefix(metricsPath, "/-/") || strings.ContainsAny(metricsPath, "{} \t") {
		return nil, fmt.Errorf("--web.telemetry-path %q must be a path such as /metrics", metricsPath)
	}
	landing, err := web.NewLandingPage(web.LandingConfig{
		Name:        "workload_exporter",
		Description: "What a Kubernetes cluster's workloads are doing, and why",
		Version:     version.Info(),
		Profiling:   "false",
		Links: []web.LandingLinks{
			{Address: metricsPath, Text: "Metrics"},
			{Address: "/-/healthy", Text: "Health"},
			{Address: "/-/ready", Text: "Readiness"},
		},
	})
	if err != nil {
		return nil, err
	}
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	if pages == nil {
		mux.Handle("GET /{$}", landing)
	}
	for pattern, page := range pages {
		if pattern == "GET "+metricsPath {
			return nil, fmt.Errorf("--web.telemetry-path %s is that of a page; choose another, or pass --no-web.pages", metricsPath)
		}
		mux.Handle(pattern, compress(page))
	}
	mux.Handle("GET "+metricsPath, compress(&metricsHandler{source: source, logger: logger}))
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, "Healthy.") })
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		if source.Ready() {
			answer(w, http.StatusOK, "Ready.")
		} else {
			answer(w, http.StatusServiceUnavailable, "Not ready: the first sync has not finished.")
		}
	})
	return mux, nil
}

func answer(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text) // the client may have gone
}
