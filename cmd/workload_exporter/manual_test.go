package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func manual(t *testing.T) []string {
	return slices.Concat([]string{"../../README.md"}, testkit.Glob(t, "../../docs/*.md"), testkit.Glob(t, "../../docs/*/*.md"))
}

// An ellipsis stands for any text.
func TestTheManualShowsRealOutput(t *testing.T) {
	example, commands := regexp.MustCompile("(?s)```console\n\\$ \\S*(?: run \\S+)? ([^\n]+)\n(.*?)```"), map[string]bool{}
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, path := range manual(t) {
		for _, match := range example.FindAllStringSubmatch(testkit.Read(t, path), -1) {
			args := strings.Fields(match[1])
			printed, shown := execute(t, "", args...).out, strings.ReplaceAll(regexp.QuoteMeta(oneLine(match[2])), "…", ".*")
			if commands[args[0]] = true; !regexp.MustCompile("^" + shown + "$").MatchString(oneLine(printed)) {
				t.Errorf("%s should show:\n%s", path, printed)
			}
		}
	}
	if len(commands) != 3 {
		t.Errorf("the manual shows %v", commands)
	}
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	link, punctuation := regexp.MustCompile(`(?:\]\(|src=")([^#)"]*)#?([^)"]*)`), regexp.MustCompile(`[^\w \n#-]`)
	for _, path := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(testkit.Read(t, path), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			anchors := strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(testkit.Read(t, target), "")), " ", "-")
			if match[2] != "" && !strings.Contains(anchors, "#-"+match[2]+"\n") {
				t.Errorf("%s links to %s#%s, which is no heading", path, match[1], match[2])
			}
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	page := testkit.Read(t, "../../docs/reference/usage.md")
	for word := range strings.FieldsSeq(strings.ReplaceAll(execute(t, "", "check", "--help").out+execute(t, "", "whatif", "--help").out, "[no-]", "")) {
		name, _, _ := strings.Cut(word, "=")
		if name = strings.TrimRight(name, ".,"); strings.HasPrefix(name, "--") && !strings.HasPrefix(name, "--help") && !strings.HasPrefix(name, "--collector.") && !strings.Contains(page, "`"+name) {
			t.Errorf("docs/reference/usage.md lacks %s", name)
		}
	}
}
