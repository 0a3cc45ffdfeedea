package main

import (
	"context"
	"errors"
	"strings"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

func explain(ctx context.Context, exporter *collector.Exporter, options *options, std streams) error {
	if len(options.workload) > 2 {
		return errors.New("explain takes one workload, as NAME, TYPE/NAME or TYPE NAME")
	}
	if err := load(ctx, exporter, std); err != nil {
		return err
	}
	story, err := exporter.Explain(strings.Join(options.workload, "/"))
	if err != nil {
		return err
	}
	if options.output == "json" {
		return report.WriteJSON(std.out, story)
	}
	return report.WriteExplanation(std.out, story, report.StyleFor(std.out))
}
