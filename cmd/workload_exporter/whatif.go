package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

func whatIf(ctx context.Context, exporter *collector.Exporter, options *options, std streams) (int, error) {
	scenario := options.scenario
	scenario.AddNodes = options.config.NodesAdd
	reviews := scenario.Each && len(scenario.Drain) == 0
	switch {
	case len(scenario.Drain)+len(scenario.Lose) == 0:
		return exitError, errors.New("whatif needs --drain or --lose, with a node's name or a selector such as topology.kubernetes.io/zone=a")
	case reviews && (len(scenario.Lose) > 1 || collector.IsSelector(scenario.Lose[0])):
		return exitError, errors.New("--each takes the nodes of --drain one at a time, so it needs --drain, or else one --lose with a label's key, such as topology.kubernetes.io/zone")
	}
	if err := load(ctx, exporter, std); err != nil {
		return exitError, err
	}
	scenario.Progress = report.StepProgress(std.err)
	play := playOnce
	if reviews {
		play = playEachDomain
	}
	outcomes, err := play(exporter, scenario, options.output == "json", std)
	if err != nil {
		return exitError, err
	}
	code := exitOK
	for _, outcome := range outcomes {
		if len(outcome.Forbidden) > 0 && !options.allowUnseen {
			return exitError, fmt.Errorf("the answer is uncertain without the %s objects; grant list on them, or accept that with --allow-unseen", strings.Join(outcome.Forbidden, ", "))
		}
		if options.failOn == "fewer" && outcome.FallsShort() || options.failOn == "down" && outcome.Fails() {
			code = exitFindings
		}
	}
	return code, nil
}

func playOnce(exporter *collector.Exporter, scenario collector.Scenario, asJSON bool, std streams) ([]*collector.Outcome, error) {
	outcome, err := exporter.WhatIf(scenario)
	switch {
	case err != nil:
		return nil, err
	case asJSON:
		return []*collector.Outcome{outcome}, report.WriteJSON(std.out, outcome)
	}
	return []*collector.Outcome{outcome}, report.WriteOutcome(std.out, outcome, report.StyleFor(std.out))
}

func playEachDomain(exporter *collector.Exporter, scenario collector.Scenario, asJSON bool, std streams) (outcomes []*collector.Outcome, err error) {
	review, err := exporter.LoseEach(scenario.Lose[0], scenario.AddNodes, scenario.Progress)
	if err != nil {
		return nil, err
	}
	for _, domain := range review.Domains {
		outcomes = append(outcomes, domain.Outcome)
	}
	if asJSON {
		return outcomes, report.WriteJSON(std.out, review)
	}
	return outcomes, report.WriteReview(std.out, review, report.StyleFor(std.out))
}
