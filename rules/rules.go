// Package rules embeds the shipped Prometheus rules and evaluates them at one
// instant with Prometheus's own engine.
package rules

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/template"
)

//go:embed *.yaml
var shipped embed.FS

// exporterRules watch the scrape itself, which one instant does not have.
const exporterRules = "exporter.yaml"

// Set is rules in the order of their evaluation.
type Set struct{ rules []rulefmt.Rule }

// Alert is an alert whose expression holds.
type Alert struct {
	Labels, Annotations map[string]string
	// For is how long Prometheus would wait before firing it.
	For time.Duration
}

// Load returns the shipped rules, less those about the exporter, followed by those in the files.
func Load(paths ...string) (*Set, error) {
	names, err := fs.Glob(shipped, "*.yaml")
	if err != nil {
		return nil, err
	}
	set := &Set{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == exporterRules }) {
		if err := set.add(name, shipped.ReadFile); err != nil {
			return nil, err
		}
	}
	for _, path := range paths {
		if err := set.add(path, os.ReadFile); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (s *Set) add(name string, readFile func(string) ([]byte, error)) error {
	content, err := readFile(name)
	if err != nil {
		return err
	}
	const ignoreUnknownFields = false
	groups, problems := rulefmt.Parse(content, ignoreUnknownFields, model.UTF8Validation, parser.NewParser(parser.Options{}), slog.New(slog.DiscardHandler))
	if len(problems) > 0 {
		return fmt.Errorf("%s is not a valid Prometheus rule file: %w", name, errors.Join(problems...))
	}
	for _, group := range groups.Groups {
		for _, rule := range group.Rules {
			for label, value := range group.Labels {
				if _, own := rule.Labels[label]; !own {
					rule.Labels = withEntry(rule.Labels, label, value)
				}
			}
			s.rules = append(s.rules, rule)
		}
	}
	return nil
}

func withEntry(entries map[string]string, key, value string) map[string]string {
	if entries == nil {
		entries = map[string]string{}
	}
	entries[key] = value
	return entries
}

// Evaluate runs the rules in order and adds what each yields to the instant.
// An alert fires without its `for`, so later rules see it in ALERTS.
func (s *Set) Evaluate(ctx context.Context, instant *Instant) ([]Alert, error) {
	var alerts []Alert
	for _, rule := range s.rules {
		found, err := evaluateRule(ctx, instant, rule)
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", rule.Alert+rule.Record, err)
		}
		alerts = append(alerts, found...)
	}
	return alerts, nil
}

func evaluateRule(ctx context.Context, instant *Instant, rule rulefmt.Rule) ([]Alert, error) {
	samples, err := instant.Query(ctx, rule.Expr)
	if err != nil {
		return nil, err
	}
	var alerts []Alert
	for i, sample := range samples {
		series := labels.NewBuilder(sample.Metric).Set(model.MetricNameLabel, rule.Record)
		if rule.Record != "" {
			for name, value := range rule.Labels {
				series.Set(name, value)
			}
		} else {
			alert, err := makeAlert(ctx, instant, rule, sample, series)
			if err != nil {
				return nil, err
			}
			alerts = append(alerts, alert)
			sample.F = 1
			series.Set(model.MetricNameLabel, "ALERTS").Set("alertstate", "firing")
		}
		samples[i] = promql.Sample{Metric: series.Labels(), F: sample.F}
	}
	if samples.ContainsSameLabelset() {
		return nil, errors.New("two of its results have the same labels")
	}
	for _, sample := range samples {
		instant.series.add(sample.Metric, sample.F)
	}
	return alerts, nil
}

// makeAlert expands the rule's templates, and leaves the alert's labels in series.
func makeAlert(ctx context.Context, instant *Instant, rule rulefmt.Rule, sample promql.Sample, series *labels.Builder) (Alert, error) {
	const variables = "{{$labels := .Labels}}{{$externalLabels := .ExternalLabels}}{{$externalURL := .ExternalURL}}{{$value := .Value}}"
	data := template.AlertTemplateData(sample.Metric.Map(), nil, "", sample)
	query := func(ctx context.Context, expression string, _ time.Time) (promql.Vector, error) {
		return instant.Query(ctx, expression)
	}
	var problems []error
	expand := func(text string) string {
		expanded, err := template.NewTemplateExpander(ctx, variables+text, rule.Alert, data, model.TimeFromUnixNano(instant.at.UnixNano()), query, &url.URL{}, nil).Expand()
		problems = append(problems, err)
		return expanded
	}
	for name, value := range rule.Labels {
		series.Set(name, expand(value))
	}
	alert := Alert{Labels: series.Set(model.AlertNameLabel, rule.Alert).Labels().Map(), Annotations: map[string]string{}, For: time.Duration(rule.For)}
	for name, value := range rule.Annotations {
		alert.Annotations[name] = expand(value)
	}
	return alert, errors.Join(problems...)
}
