package message

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var sources = []*Source{Pull, Config, Start, Probe, Sandbox, Mount, Claim, Create, Failure, Resize, Scheduling, Stop, Devices, NodeReady, Autoscaler, Karpenter, ClusterAutoscaler}

func eachRealMessage(t *testing.T, visit func(source *Source, text, phrase string)) {
	var source *Source
	for lines := testkit.Lines(testkit.Read(t, "testdata/examples.txt")); len(lines) > 0; lines = lines[2:] {
		if at := slices.IndexFunc(sources, func(source *Source) bool { return lines[0] == "["+source.Name+"]" }); at >= 0 {
			source, lines = sources[at], lines[1:]
		}
		visit(source, strings.ReplaceAll(lines[0], `\n`, "\n"), strings.TrimPrefix(lines[1], "-"))
	}
}

func TestRealMessagesGetTheirPhrase(t *testing.T) {
	eachRealMessage(t, func(source *Source, text, phrase string) {
		if got := source.Read("shop", text).Phrase; got != phrase {
			t.Errorf("%s\n got: %s\nwant: %s", text, got, phrase)
		}
	})
}

// Where two forms match, their order in the table picks the remedy, and a shared word can pick the wrong one.
func TestNoRealMessageMatchesTwoForms(t *testing.T) {
	exemplified := map[*regexp.Regexp]bool{}
	eachRealMessage(t, func(source *Source, text, _ string) {
		for _, cause := range source.causesIn(source.unwrapped(text)) {
			var matching []string
			for _, form := range source.forms {
				if form.pattern.MatchString(cause) && !form.general {
					matching = append(matching, form.phrase)
				}
			}
			if len(matching) > 1 {
				t.Errorf("%s matches %q", cause, matching)
			}
			if found, known := source.match(cause); known {
				exemplified[source.forms[found.form].pattern] = true
				if source.forms[found.form].general && len(matching) > 0 {
					t.Errorf("a general form hides %q in %s", matching, cause)
				}
			}
		}
	})
	for _, source := range sources {
		for _, form := range source.forms {
			if !exemplified[form.pattern] {
				t.Errorf("%s has no real message for %q", source.Name, form.phrase)
			}
		}
	}
}

func TestAMessageThatSaysNothingIsNone(t *testing.T) {
	for _, text := range []string{"", "ErrImagePull: ", `ImagePullBackOff: Back-off pulling image "web:v1"`} {
		if read := Pull.Read("shop", text); read != (cluster.Message{}) {
			t.Errorf("%q gives %+v", text, read)
		}
	}
}

const canary = "canary"

// forger writes texts that a pattern matches.
type forger struct {
	*rand.Rand
	// freeText is put wherever the pattern takes any text outside its fields, and name in each field that takes it.
	freeText, name string
}

var (
	trees    = map[*regexp.Regexp]*syntax.Regexp{}
	compiled = map[*syntax.Regexp]*regexp.Regexp{}
)

func (f forger) write(pattern *regexp.Regexp) string {
	if trees[pattern] == nil {
		trees[pattern] = testkit.Get(syntax.Parse(pattern.String(), syntax.Perl))
	}
	return f.text(trees[pattern], f.freeText)
}

func (f forger) text(node *syntax.Regexp, filler string) (text string) {
	takes := func(text string) bool {
		if compiled[node] == nil {
			compiled[node] = regexp.MustCompile("^(?:" + node.String() + ")$")
		}
		return compiled[node].MatchString(text)
	}
	switch node.Op {
	case syntax.OpLiteral:
		return string(node.Rune)
	case syntax.OpCharClass:
		return string(node.Rune[f.IntN(len(node.Rune))])
	case syntax.OpAnyChar:
		return "x"
	case syntax.OpCapture:
		if takes(f.name) {
			return f.name
		}
		return f.text(node.Sub[0], "")
	case syntax.OpAlternate:
		return f.text(node.Sub[f.IntN(len(node.Sub))], filler)
	case syntax.OpConcat:
		for _, part := range node.Sub {
			text += f.text(part, filler)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		for _, choice := range []string{filler, canary} {
			if filler != "" && takes(choice) {
				return choice
			}
		}
		times := max(1, node.Min)
		if node.Op == syntax.OpStar || node.Op == syntax.OpQuest {
			times = f.IntN(2)
		}
		for range times {
			text += f.text(node.Sub[0], filler)
		}
	}
	return text
}

// The free text imitates another form, as a webhook's or a driver's may, with the canary for its names.
func TestOnlyNamedFieldsReachALabel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, source := range sources {
		for _, form := range source.forms {
			want, recognised := regexp.MustCompile("^"+regexp.MustCompile(`\\\$(\d|\\\{\d\\\})`).ReplaceAllString(regexp.QuoteMeta(form.phrase), ".+")), false
			for round := range 3 * len(source.forms) {
				imitation := forger{random, canary, canary}.write(source.forms[round%len(source.forms)].pattern)
				genuine := forger{random, canary + " says " + imitation, "web"}
				text := genuine.write(source.wrapper) + genuine.write(form.pattern)
				for _, text := range []string{text, text + " " + genuine.freeText, genuine.freeText + " " + text} {
					read := source.Read("shop", text)
					recognised = recognised || want.MatchString(read.Phrase)
					if label := fmt.Sprint(read.Phrase, read.Remedy, read.Fields); strings.Contains(label, canary) || strings.Contains(label, "$") {
						t.Fatalf("%s: %q gives %s", source.Name, text, label)
					}
				}
			}
			if !recognised || form.upstream == "" {
				t.Errorf("%s: the form %s is hidden by an earlier one, or has no upstream", source.Name, form.pattern)
			}
		}
	}
}

func TestAFieldIsNoLongerThanAName(t *testing.T) {
	if got := Config.Read("shop", `secret "`+strings.Repeat("a", 254)+`" not found`).Phrase; got != "the kubelet reports an error" {
		t.Error(got)
	}
}

func TestAQuotationIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		`exec: "redis-server --requirepass hunter2": executable file not found in $PATH`:        `exec: "redis-server": executable file not found in $PATH`,
		`exec: "/bin/db -p hunter2": stat /bin/db -p hunter2: no such file or directory`:        `exec: "/bin/db": no such file or directory`,
		`exec: \"db\\nhunter2 \\\"x\\\"\": permission denied`:                                   `exec: \"db\": permission denied`,
		`exec: "db hunter2 and then it is cut`:                                                  `exec: "db`,
		"executable file `db `hunter2`` not found in $PATH":                                     "executable file `db` not found in $PATH",
		"mount failed: exit status 32\nMounting arguments: -t cifs //a hunter2\nOutput: denied": "mount failed: exit status 32 Output: denied",
		"mount failed: exit status 32\nMounting arguments: -t cifs //a hunter2":                 "mount failed: exit status 32",
		"mount -t cifs -o user=svc,pw=hunter2 //files failed":                                   "mount -t cifs -o … //files failed",
		"an error occurred while running mount args: [-t ceph hunter2] stderr: denied":          "an error occurred while running mount args … stderr: denied",
		`Get "https://svc:hun?ter2@bucket.example/blob?Signature=hunter2": EOF`:                 `Get "https://bucket.example/blob": EOF`,
		"postgres://svc:hun/ter2@db is down":                                                    "postgres://db is down",
		`image "svc:hunter2@r.example:5000/web@sha256:ab"`:                                      `image "r.example:5000/web@sha256:ab"`,
		`has DB_PASSWORD=hunter2 and apiKey="hunter 2" and TIER=web`:                            `has DB_PASSWORD=… and apiKey=… and TIER=web`,
		`{"token": "hunter2"} with Bearer hunter2hunter2`:                                       `{"token": …} with Bearer …`,
		`error finding executable "db hunter2" in PATH [/bin]`:                                  `error finding executable "db`,
		`cannot find the file. extra info: {"CommandLine":"db hunter2"}`:                        "cannot find the file.",
		`setenv: invalid argument hunter2`:                                                      "",
		// The end of what is read falls between the password and the @ that shows it to be one.
		strings.Repeat(" ", longestRead-20) + "at https://svc:hunter2hunter2@host": "at …",
	} {
		if got := Start.Read("shop", text).Quote; got != want {
			t.Errorf("%s\n got: %s\nwant: %s", text, got, want)
		}
	}
	testkit.Says(t, Start.Read("shop", "first "+strings.Repeat("é ", 600)+"the cause").Quote, "first é", "…", "é the cause")
	testkit.Says(t, fmt.Sprint(Probe.Read("shop", "Readiness probe failed: hunter2")), "!hunter2")
}

func TestAnImageLosesItsUserInformation(t *testing.T) {
	for image, want := range map[string]string{
		"r.example:5000/web:v1@sha256:ab12":       "r.example:5000/web:v1@sha256:ab12",
		"web@sha256:ab12":                         "web@sha256:ab12",
		"svc:hun@ter 2@r.example/web@sha256:ab12": "r.example/web@sha256:ab12",
		"https://hunter2@r.example/web?t=hunter2": "https://r.example/web",
		"web:${TAG} hunter2":                      "web:${TAG}",
	} {
		if got := Image(image); got != want {
			t.Errorf("%s gives %s", image, got)
		}
	}
}

func TestAReasonIsKeptIfItIsOneWord(t *testing.T) {
	for reason, kept := range map[string]bool{
		"BackoffLimitExceeded": true, "OutOfephemeral-storage": true, "OutOfhugepages-2Mi": true, "OutOfnvidia.com/gpu": true,
		"two words": false, "ghp_token": false, "key=value": false, "arn:aws:iam": false, "123456789012": false, strings.Repeat("A", 64): false,
	} {
		if got := Reason(reason); (got == reason) != kept || !kept && got != "" {
			t.Errorf("%s gives %q", reason, got)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		Scheduling.Read("shop", "0/900 nodes are available: 3 node(s) had untolerated taint(s), 400 Insufficient cpu, 497 node(s) didn't match Pod's node affinity/selector.")
	}
}
