package testkit

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Series is one sample.
type Series struct {
	Name   string
	Labels map[string]string
	Value  float64
}

var (
	linePattern  = regexp.MustCompile(`^([\w:]+)(?:\{(.*)\})? (\S+)$`)
	labelPattern = regexp.MustCompile(`(\w+)="((?:[^"\\]|\\.)*)"`)
)

func split(line string) (series Series, value string, err error) {
	match := linePattern.FindStringSubmatch(line)
	if match == nil {
		return series, "", fmt.Errorf("cannot read %q", line)
	}
	series = Series{Name: match[1], Labels: map[string]string{}}
	for _, label := range labelPattern.FindAllStringSubmatch(match[2], -1) {
		series.Labels[label[1]] = label[2]
	}
	return series, match[3], nil
}

// Lines returns the lines of a text that are neither blank nor comments, without trailing comments.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, " # ")
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// Parse reads Prometheus's text format. It panics on anything else.
func Parse(metrics string) []Series {
	var all []Series
	for _, line := range Lines(metrics) {
		series, value, err := split(line)
		if err == nil {
			series.Value, err = strconv.ParseFloat(value, 64)
		}
		if err != nil {
			panic(err)
		}
		all = append(all, series)
	}
	return all
}

// Verdicts returns the sorted lines of the series that are about the cluster, not the exporter.
func Verdicts(metrics string) []string {
	lines := slices.DeleteFunc(Lines(metrics), func(line string) bool {
		return !strings.HasPrefix(line, "workload_") || strings.HasPrefix(line, "workload_exporter_")
	})
	slices.Sort(lines)
	return lines
}

// Alert turns an alert into a series named ALERTS.
func Alert(labels, annotations map[string]string) Series {
	series := Series{Name: "ALERTS", Labels: maps.Clone(labels), Value: 1}
	series.Labels["says"] = strings.Join(slices.Sorted(maps.Values(annotations)), " ")
	return series
}

func (s Series) matches(pattern Series) bool {
	if s.Labels["alertname"] == "WorkloadIncident" && pattern.Labels["alertname"]+pattern.Labels["culprit"] == "" {
		return false
	}
	for name, want := range pattern.Labels {
		if have := s.Labels[name]; have != want && (name != "says" || !strings.Contains(have, want)) {
			return false
		}
	}
	return s.Name == pattern.Name
}

// Check returns an error for each expectation that does not hold.
// The lines are such as these:
//
//	name{label="value"} 3      the matching series exist and add up to 3
//	name{label="value"} none   there are none
//	name{label="value"} zero   there are none, or they add up to 0
//
// An empty value asks for a label to be absent. A "says" label asks for text in an alert's annotations.
// WorkloadIncident only repeats other alerts, so it counts only where the line names it or a culprit.
func Check(all []Series, expectations string) error {
	lines := Lines(expectations)
	if len(lines) == 0 {
		return errors.New("nothing is expected")
	}
	var problems []error
	for _, line := range lines {
		problems = append(problems, checkLine(all, line))
	}
	return errors.Join(problems...)
}

func checkLine(all []Series, line string) error {
	pattern, want, err := split(line)
	if err != nil {
		return err
	}
	var found []Series
	sum := 0.0
	for _, series := range all {
		if series.matches(pattern) {
			found, sum = append(found, series), sum+series.Value
		}
	}
	number, notNumber := strconv.ParseFloat(want, 64)
	if want == "none" && len(found) == 0 || want == "zero" && sum == 0 || notNumber == nil && len(found) > 0 && math.Abs(sum-number) < 1e-6 {
		return nil
	}
	return fmt.Errorf("want %s, got %v", line, found[:min(len(found), 5)])
}
