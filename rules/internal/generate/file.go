package main

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

type group struct {
	Name  string `yaml:"name"`
	Rules []rule `yaml:"rules"`
}

type rule struct {
	comment       string
	Record        string            `yaml:"record,omitempty"`
	Alert         string            `yaml:"alert,omitempty"`
	Expr          string            `yaml:"expr"`
	For           string            `yaml:"for,omitempty"`
	KeepFiringFor string            `yaml:"keep_firing_for,omitempty"`
	Labels        map[string]string `yaml:"labels,omitempty"`
	Annotations   annotations       `yaml:"annotations,omitempty"`
}

type annotations struct {
	Summary     string `yaml:"summary"`
	Description string `yaml:"description"`
	Runbook     string `yaml:"runbook"`
}

// MarshalYAML puts the comment above the rule.
func (r rule) MarshalYAML() (any, error) {
	type plain rule
	var node yaml.Node
	err := node.Encode(plain(r))
	node.HeadComment = r.comment
	return &node, err
}

const groupPrefix = "workload-exporter."

func ruleFiles() map[string][]group {
	files := map[string][]group{"exporter.yaml": {exporterGroup()}}
	for _, g := range table.Groups {
		files[g.File] = append(files[g.File], workloadGroup(g))
	}
	return files
}

func ruleFile(groups []group) (string, error) {
	var text strings.Builder
	text.WriteString("# Generated from rules/table by `make generate`. Load all the files in this folder together, and keep each group's order.\n")
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(map[string][]group{"groups": groups})
	return text.String(), err
}
