package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
)

func check(ctx context.Context, exporter *collector.Exporter, options *options, std streams) (int, error) {
	ruleSet, err := rules.Load(options.ruleFiles...)
	if err != nil {
		return exitError, err
	}
	if err := load(ctx, exporter, std); err != nil {
		return exitError, err
	}
	coverage := exporter.Coverage()
	if coverage.Blind != nil {
		return exitError, fmt.Errorf("nothing could be checked: %w", coverage.Blind)
	}
	var metrics bytes.Buffer
	findings, err := exporter.Evaluate(&metrics)
	if err != nil {
		return exitError, err
	}
	alerts, skipped, err := report.Evaluate(ctx, ruleSet, metrics.Bytes(), exporter.Now())
	if err != nil {
		return exitError, err
	}
	coverage.Unseen = append(coverage.Unseen, report.SkippedPredictions(skipped)...)
	if coverage.Release != nil {
		coverage.Release.Unjudged = append(coverage.Release.Unjudged, report.SkippedPredictions(skipped)...)
	}
	result := report.New(alerts, findings, coverage, exporter.Now())
	switch options.output {
	case "json":
		err = result.WriteJSON(std.out)
	case "markdown":
		err = result.WriteMarkdown(std.out)
	default:
		err = result.WriteText(std.out, report.StyleFor(std.out))
	}
	switch {
	case err == nil && coverage.Release != nil && len(coverage.Release.Unjudged) > 0 && !options.allowUnseen:
		return exitError, fmt.Errorf("could not judge %s; --allow-unseen accepts that", strings.Join(coverage.Release.Unjudged, ", or "))
	case result.Reaches(options.failOn):
		return exitFindings, err
	}
	return exitOK, err
}
