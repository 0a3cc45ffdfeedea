package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	if err == nil && len(outcome.Forbidden) > 0 && !options.allowUnseen {
		return exitError, fmt.Errorf("the answer is uncertain without the %s objects; grant list on them, or accept that with --allow-unseen", strings.Join(outcome.Forbidden, ", "))
	}
	if slices.ContainsFunc(outcome.Workloads, collector.AffectedWorkload.FallsShort) {
		return exitFindings, err
	}
	return exitOK, err
}
