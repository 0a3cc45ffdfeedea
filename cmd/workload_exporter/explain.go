package main

import (
	"context"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

func explain(ctx context.Context, exporter *collector.Exporter, options *options, std streams) error {
	if err := load(ctx, exporter, std); err != nil {
		return err
	}
	story, err := exporter.Explain(options.workload)
	if err != nil {
		return err
	}
	if options.output == "json" {
		return report.WriteJSON(std.out, story)
	}
	return report.WriteExplanation(std.out, story, report.StyleFor(std.out))
}
