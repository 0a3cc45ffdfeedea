// Command generate writes all that follows from the table of alerts. Run it in the project's root.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	files, err := generated(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generated returns what each file should hold, by its path.
func generated(root string) (map[string]string, error) {
	files := map[string]string{}
	for name, groups := range ruleFiles() {
		content, err := ruleFile(groups)
		if err != nil {
			return nil, err
		}
		files[filepath.Join(root, "rules", name)] = content
	}
	for name, part := range map[string]string{
		"deploy/examples/alertmanager.yaml": inhibitions(), "deploy/examples/kube-prometheus-stack.yaml": inhibitions(), "docs/reference/alerts.md": manualTable(),
	} {
		path := filepath.Join(root, name)
		content, err := withPart(path, part)
		if err != nil {
			return nil, err
		}
		files[path] = content
	}
	return files, nil
}

// withPart replaces the lines between the two markers of a file that is otherwise written by hand, and indents them as the markers are.
func withPart(path, part string) (string, error) {
	const begin, end = "Generated from rules/table", "End of what is generated"
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text := string(content)
	from, to := strings.Index(text, begin), strings.Index(text, end)
	if from < 0 || to < from {
		return "", fmt.Errorf("%s lacks the lines %q and %q", path, begin, end)
	}
	rest := text[strings.LastIndexByte(text[:to], '\n')+1:]
	filled, indent := text[:from+strings.IndexByte(text[from:], '\n')+1], rest[:len(rest)-len(strings.TrimLeft(rest, " "))]
	for line := range strings.Lines(part) {
		filled += indent + line
	}
	return filled + rest, nil
}
