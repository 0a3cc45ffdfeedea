package main

import (
	"context"
	"errors"
	"slices"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

func whatIf(ctx context.Context, exporter *collector.Exporter, options *options, std streams) (int, error) {
	scenario := options.scenario
	switch {
	case len(scenario.Drain)+len(scenario.Lose) == 0:
		return exitError, errors.New("whatif needs --drain or --lose, with a node's name or a selector such as topology.kubernetes.io/zone=a")
	case scenario.Each && len(scenario.Drain) == 0:
		return exitError, errors.New("--each takes the nodes of --drain one at a time, so it needs --drain")
	}
	if err := load(ctx, exporter, std); err != nil {
		return exitError, err
	}
	scenario.Progress = report.NodeProgress(std.err)
	outcome, err := exporter.WhatIf(scenario)
	if err != nil {
		return exitError, err
	}
	if options.output == "json" {
		err = report.WriteJSON(std.out, outcome)
	} else {
		err = report.WriteOutcome(std.out, outcome, report.StyleFor(std.out))
	}
	if slices.ContainsFunc(outcome.Workloads, collector.AffectedWorkload.FallsShort) {
		return exitFindings, err
	}
	return exitOK, err
}
