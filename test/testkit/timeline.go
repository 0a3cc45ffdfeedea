package testkit

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/test/tools"
)

// Step is the interval between scrapes, and between evaluations. It is the chart's default.
const Step = 30 * time.Second

// Prometheus collects scrapes that lie a whole number of steps after its start, and says when each shipped alert fired.
// The rule engine is promtool's, which is Prometheus's own, so `for` and `keep_firing_for` apply.
type Prometheus struct {
	start     time.Time
	steps     int
	ruleFiles []string
	// named holds the metrics that the rules mention. The rest would only slow the test down.
	named  map[string]bool
	values map[string][]string
}

// NewPrometheus returns a Prometheus with the shipped rules and no samples.
func NewPrometheus(start time.Time) (*Prometheus, error) {
	files, err := filepath.Glob(filepath.Join(tools.Root(), "rules", "*.yaml"))
	if err != nil {
		return nil, err
	}
	p := &Prometheus{start: start, ruleFiles: files, named: map[string]bool{}, values: map[string][]string{}}
	for _, file := range files {
		rules, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, name := range regexp.MustCompile(`workload_\w+`).FindAllString(string(rules), -1) {
			p.named[name] = true
		}
	}
	return p, nil
}

// Scrape adds one target's metrics. The target's labels are written as in PromQL: cluster="a",instance="b".
func (p *Prometheus) Scrape(at time.Time, target, metrics string) {
	step := int(at.Sub(p.start) / Step)
	p.steps = max(p.steps, step+1)
	for line := range strings.Lines(metrics) {
		nameEnd, seriesEnd := strings.IndexAny(line, "{ "), strings.LastIndexByte(line, ' ')
		if nameEnd < 0 || !p.named[line[:nameEnd]] {
			continue
		}
		series := fmt.Sprintf("%s{%s,%s}", line[:nameEnd], target, strings.Trim(line[nameEnd:seriesEnd], "{}"))
		p.values[series] = append(absentUntil(p.values[series], step), strings.TrimSpace(line[seriesEnd:]))
	}
}

// absentUntil ends a series as Prometheus does when a scrape fails or lacks it.
func absentUntil(values []string, step int) []string {
	if len(values) > 0 && len(values) < step {
		values = append(values, "stale")
	}
	return append(values, slices.Repeat([]string{"_"}, step-len(values))...)
}

// Episode is one unbroken stretch in which an alert fires, and so one notification.
type Episode struct {
	Labels map[string]string
	// From and Until are the first and the last evaluation at which it fired.
	From, Until time.Time
}

func (e Episode) String() string {
	return fmt.Sprintf("%s of %s/%s from %s until %s", e.Labels["alertname"], e.Labels["namespace"], e.Labels["workload"], e.From.Format(time.TimeOnly), e.Until.Format(time.TimeOnly))
}

// Evaluate runs the rules at every step. It writes promtool's input into folder.
func (p *Prometheus) Evaluate(ctx context.Context, folder string) ([]Episode, error) {
	var input []map[string]string
	for series, values := range p.values {
		input = append(input, map[string]string{"series": series, "values": strings.Join(absentUntil(values, p.steps), " ")})
	}
	// promtool prints a query's result only if it is not the expected one. So each step expects nothing, and gets at least vector(1).
	var queries []map[string]string
	for step := range p.steps {
		queries = append(queries, map[string]string{"expr": `ALERTS{alertstate="firing"} or on (alertname) vector(1)`, "eval_time": (time.Duration(step) * Step).String()})
	}
	test, err := json.Marshal(map[string]any{
		"rule_files": p.ruleFiles, "evaluation_interval": Step.String(),
		"tests": []map[string]any{{
			"start_timestamp": p.start.Format(time.RFC3339), "interval": Step.String(), "input_series": input, "promql_expr_test": queries,
		}},
	})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "timeline.json")
	if err := os.WriteFile(path, test, 0o600); err != nil {
		return nil, err
	}
	promtool, err := tools.Find("promtool")
	if err != nil {
		return nil, err
	}
	report, err := exec.CommandContext(ctx, promtool, "test", "rules", path).CombinedOutput()
	results := regexp.MustCompile(`(?m)^ +got: .*`).FindAllString(string(report), -1)
	if len(results) != p.steps {
		return nil, fmt.Errorf("promtool (%w) answered for %d of %d steps: %.2000s", err, len(results), p.steps, report)
	}
	return p.episodesIn(results), nil
}

func (p *Prometheus) episodesIn(results []string) (episodes []Episode) {
	alert := regexp.MustCompile(`\{__name__="ALERTS".*?"\}`)
	latest := map[string]int{}
	for step, result := range results {
		at := p.start.Add(time.Duration(step) * Step)
		for _, series := range alert.FindAllString(result, -1) {
			if index, seen := latest[series]; !seen || at.Sub(episodes[index].Until) > Step {
				latest[series] = len(episodes)
				episodes = append(episodes, Episode{Labels: Parse("ALERTS" + series + " 1")[0].Labels, From: at})
			}
			episodes[latest[series]].Until = at
		}
	}
	return episodes
}
