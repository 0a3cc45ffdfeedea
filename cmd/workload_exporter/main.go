// Command workload_exporter is a Prometheus exporter that says what a Kubernetes cluster's workloads are doing, and why.
package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"
	"k8s.io/klog/v2"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/pages"
	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/server"
	"github.com/workloadexporter/workload_exporter/collector"
)

const (
	exitOK       = 0
	exitFindings = 1
	exitError    = 2
)

type streams struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	os.Exit(run(context.Background(), os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, std streams) int {
	code, err := dispatch(ctx, args, std)
	if err != nil {
		_, _ = fmt.Fprintln(std.err, "workload_exporter: error:", report.Printable(err.Error())) // nowhere else to say it
		return exitError
	}
	return code
}

func dispatch(ctx context.Context, args []string, std streams) (int, error) {
	fillInVersion()
	options, err := parseFlags(args, std.out)
	if err != nil || options.command == "" {
		return exitOK, err
	}
	options.logging.Writer = std.err
	logger := promslog.New(&options.logging)
	quietLibraries(ctx, logger)
	// Leaves GOMEMLIMIT alone if it is set.
	if _, err := memlimit.Set(memlimit.WithRatio(0.85)); err != nil {
		logger.Debug("Found no container memory limit", "err", err)
	}
	options.config.Logger, options.config.Stdin = logger, std.in
	exporter, err := collector.New(options.config)
	if err != nil {
		return exitError, err
	}
	switch options.command {
	case commandMetrics:
		return exitOK, printMetrics(ctx, exporter, std)
	case commandCheck:
		return check(ctx, exporter, options, std)
	case commandExplain:
		return exitOK, explain(ctx, exporter, options, std)
	case commandWhatIf:
		return whatIf(ctx, exporter, options, std)
	}
	return exitOK, serve(ctx, exporter, options, logger)
}

// fillInVersion gives a binary from `go install` its module's version.
func fillInVersion() {
	if info, found := debug.ReadBuildInfo(); found {
		version.Version = cmp.Or(version.Version, strings.TrimPrefix(info.Main.Version, "v"))
	}
}

// quietLibraries keeps client-go from repeating, outside the log format, errors that the exporter reports itself.
func quietLibraries(ctx context.Context, logger *slog.Logger) {
	if !logger.Enabled(ctx, slog.LevelDebug) {
		logger = slog.New(slog.DiscardHandler)
	}
	klog.SetSlogLogger(logger)
}

func printMetrics(ctx context.Context, exporter *collector.Exporter, std streams) error {
	if err := load(ctx, exporter, std); err != nil {
		return err
	}
	buffered := bufio.NewWriter(std.out)
	if err := exporter.WriteText(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

func load(ctx context.Context, exporter *collector.Exporter, std streams) error {
	defer report.ShowProgress(std.err, exporter.Objects)()
	return exporter.Load(ctx)
}

func serve(ctx context.Context, exporter *collector.Exporter, options *options, logger *slog.Logger) error {
	if os.Getenv("GOGC") == "" {
		// Headroom for the collector is most of a server's memory, and a little less of it costs little CPU.
		const gcPercent = 75
		debug.SetGCPercent(gcPercent)
	}
	watchCtx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	if err := exporter.Watch(watchCtx); err != nil {
		return err
	}
	logger.Info("Starting workload_exporter", "version", version.Info(), "build_context", version.BuildContext())
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var routes map[string]http.Handler
	if options.pages {
		site, err := pages.New(exporter.Survey, options.metricsPath, logger)
		if err != nil {
			return err
		}
		routes = site.Routes()
	}
	return server.Run(ctx, exporter, routes, options.web, options.metricsPath, logger)
}
