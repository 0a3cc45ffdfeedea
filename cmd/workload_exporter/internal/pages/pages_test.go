package pages

import (
	"bytes"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/rules/table"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func exporterOf(t *testing.T, c *Cluster, changes ...func(*collector.Config)) *collector.Exporter {
	config := collector.DefaultConfig()
	config.Snapshots, config.Stdin, config.TeamKeys = []string{"-"}, bytes.NewReader(c.JSON()), []string{"team"}
	for _, change := range changes {
		change(&config)
	}
	exporter := testkit.Get(collector.New(config))
	testkit.Must(exporter.Watch(t.Context()))
	return exporter
}

type site struct{ *http.ServeMux }

func siteOf(survey func() *collector.Survey) site {
	mux := http.NewServeMux()
	for pattern, handler := range testkit.Get(New(survey, "/metrics", slog.New(slog.DiscardHandler))).Routes() {
		mux.Handle(pattern, handler)
	}
	return site{mux}
}

func (s site) get(path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

var (
	invisible = regexp.MustCompile(`(?s)<style>.*</style>|</?(a|code|span|small|b)\b[^>]*>`)
	tags      = regexp.MustCompile(`<[^>]*>`)
	links     = regexp.MustCompile(`href="(\./[^"]*)"`)
)

// words leaves out the quotes, which a page drops around a command.
func words(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, `"`, "")), " ")
}

func (s site) read(path string) string {
	return words(html.UnescapeString(tags.ReplaceAllString(invisible.ReplaceAllString(s.get(path).Body.String(), ""), " ")))
}

// quotation matches a message, which a terminal shows and a page does not. In the demo only a revision's date follows one.
var quotation = regexp.MustCompile(`The (kubelet|API server|container runtime|scheduler|\w+) says: .*`)

func assertSameWords(t *testing.T, printed, shown string) {
	t.Helper()
	for line := range strings.Lines(quotation.ReplaceAllString(printed, "")) {
		if !strings.Contains(shown, words(line)) {
			t.Errorf("the page lacks %q", line)
		}
	}
}

func check(t *testing.T, exporter *collector.Exporter) report.Overview {
	var metrics bytes.Buffer
	findings := testkit.Get(exporter.Evaluate(&metrics))
	alerts, _, err := report.Evaluate(t.Context(), testkit.Get(rules.Load()), metrics.Bytes(), exporter.Now())
	testkit.Must(err)
	return report.New(alerts, findings, exporter.Coverage(), exporter.Now()).Overview()
}

func TestThePagesSayWhatCheckAndExplainSay(t *testing.T) {
	for _, dump := range []string{"-", "../../../../test/clusters/company-bad-day.yaml.gz"} {
		exporter := exporterOf(t, Demo(), func(config *collector.Config) { config.Snapshots = []string{dump} })
		pages, checked := siteOf(exporter.Survey), check(t, exporter)
		shown := pages.read("/")
		assertSameWords(t, checked.Verdict+"\n"+checked.Scope, shown)
		for _, incident := range checked.Incidents {
			assertSameWords(t, incident.Heading+" "+incident.Description, shown)
			for _, victim := range incident.Victims {
				assertSameWords(t, victim.Severity+" "+victim.Subject+" "+victim.Name, shown)
			}
		}
		for _, subject := range checked.Subjects {
			for _, entry := range subject.Entries {
				assertSameWords(t, strings.Join([]string{entry.Subject, entry.Severity + " " + entry.Name, entry.Description, entry.Detail}, "\n"), shown)
			}
		}
	}
	exporter := exporterOf(t, Demo())
	pages := siteOf(exporter.Survey)
	for _, subject := range check(t, exporter).Subjects {
		id := subject.Entries[0].Workload
		var printed strings.Builder
		inNamespace := exporterOf(t, Demo(), func(config *collector.Config) { config.Namespaces = []string{id.Namespace} })
		testkit.Must(report.WriteExplanation(&printed, testkit.Get(inNamespace.Explain(id.Type+"/"+id.Name)), report.Style{}))
		shown := pages.read("/explain/" + id.Namespace + "/" + id.Type + "/" + id.Name)
		assertSameWords(t, printed.String(), shown)
		testkit.Says(t, shown, subject.Entries[0].Name, "!Nothing could be checked")
	}
}

func TestTheOverviewHasCulpritsThenFindingsThenRisks(t *testing.T) {
	shown := siteOf(exporterOf(t, Demo()).Survey).read("/")
	last := -1
	for _, next := range []string{"does not know Prometheus's waits", "Culprits", "db-credentials affects 3", "Findings", "critical WorkloadDown", "warning WorkloadJobFailed", "Risks", "WorkloadWillBlockDrain"} {
		at := strings.Index(shown[last+1:], next)
		if at < 0 {
			t.Fatalf("%q does not follow in %s", next, shown[last+1:])
		}
		last += at + 1
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	c := Demo()
	c.Bare("shop/stray").On("a1").Waiting("ErrImagePull", time.Hour)
	pages, seen := siteOf(exporterOf(t, c).Survey), map[string]bool{}
	for next := []string{"/"}; len(next) > 0; next = next[1:] {
		here := testkit.Get(url.Parse(next[0]))
		response := pages.get(here.RequestURI())
		if response.Code != http.StatusOK || here.Fragment != "" && !strings.Contains(response.Body.String(), `id="`+here.Fragment+`"`) {
			t.Errorf("%s: status %d, or no such anchor", here, response.Code)
		}
		for _, link := range links.FindAllStringSubmatch(response.Body.String(), -1) {
			if target := testkit.Get(here.Parse(html.UnescapeString(link[1]))).String(); !seen[target] {
				seen[target], next = true, append(next, target)
			}
		}
	}
	if !seen["/explain/shop/barepod/"] || !seen["/runbook#workloaddown"] {
		t.Errorf("only %v were reached", seen)
	}
	runbook := pages.get("/runbook").Body.String()
	for alert := range table.Alerts {
		testkit.Says(t, runbook, `id="`+strings.ToLower(alert.Name)+`"`, "!.md")
	}
}

func teams() *Cluster {
	c := &Cluster{}
	c.Node("a", "")
	for _, name := range []string{"shop/web", "shop/cart", "billing/invoices"} {
		c.Deployment(name, 1, Label("team", name[len(name)-3:])).On("a").Waiting("ErrImagePull", time.Hour).Saying("the canary sings")
	}
	c.Deployment("quiet/well", 1).On("a")
	return c
}

func TestNarrowingAndTheFlags(t *testing.T) {
	pages := siteOf(exporterOf(t, teams()).Survey)
	testkit.Says(t, pages.read("/?namespace=shop"), "2 findings", "Checked 2 workloads", "!billing/")
	testkit.Says(t, pages.read("/?team=web"), "1 finding:", "shop/web", "!shop/cart")
	testkit.Says(t, pages.read("/?namespace=quiet"), "No problems found.")
	testkit.Says(t, pages.read("/?namespace=shopp"), "There was no workload to judge.")

	pages = siteOf(exporterOf(t, teams(), func(config *collector.Config) { config.NamespacesDenylist = []string{"billing"} }).Survey)
	for _, path := range []string{"/", "/?namespace=billing", "/explain/shop/deployment/invoice", "/explain/billing/deployment/invoice"} {
		testkit.Says(t, pages.get(path).Body.String(), "leaves out billing", "!invoices")
	}
	owners := 0
	for shard := range 3 {
		pages = siteOf(exporterOf(t, teams(), func(config *collector.Config) { config.Shard, config.TotalShards = shard, 3 }).Survey)
		testkit.Says(t, pages.read("/"), fmt.Sprintf("shard %d of 3", shard))
		if pages.get("/explain/shop/deployment/web").Code == http.StatusOK {
			owners++
		} else {
			testkit.Says(t, pages.read("/explain/shop/deployment/web")+pages.read("/"), "Namespace shop belongs to shard", "!shop/cart")
		}
	}
	if owners != 1 {
		t.Errorf("%d shards tell of one workload", owners)
	}
}

func TestAnUnknownNameSuggestsTheNearest(t *testing.T) {
	pages := siteOf(exporterOf(t, teams()).Survey)
	for _, path := range []string{"shop/deployment/wbe", "shop/statefulset/web", "billing/deployment/web", "shop/pod/web-7c9d8f6b1-p1"} {
		response := pages.get("/explain/" + path)
		if testkit.Says(t, response.Body.String(), `explain/shop/deployment/web"`); response.Code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, response.Code)
		}
	}
}

func TestWhatIsUnseenComesFirstAndNothingIsCalledWell(t *testing.T) {
	c := &Cluster{}
	c.Node("a", "")
	c.Deployment("shop/web", 1).On("a")
	unsynced := testkit.Get(collector.New(collector.DefaultConfig()))
	for exporter, doubt := range map[*collector.Exporter]string{
		exporterOf(t, c.Without("Node")): "Could not check what needs Node objects", exporterOf(t, c.Without("Pod")): "Nothing could be checked", unsynced: "The first sync has not finished",
	} {
		for _, path := range []string{"/", "/explain/shop/deployment/web"} {
			top, rest, _ := strings.Cut(siteOf(exporter.Survey).get(path).Body.String(), "<h1>")
			testkit.Says(t, top, doubt)
			testkit.Says(t, rest, "!No problems")
		}
	}
}

func TestNoMessageIsQuotedAndTextStaysText(t *testing.T) {
	c := teams()
	c.Deployment("shop/waiting", 1).Pending(time.Hour, "the canary sings")
	c.Deployment("shop/refused", 1).Refused("the canary sings", time.Hour)
	_, odd := c.Custom("example.com/v1", "Cache", "shop/<i>'; rm x", Image(`"><script>`))
	odd.On("a").Waiting("ErrImagePull", time.Hour)
	exporter := exporterOf(t, c)
	pages, oddPath := siteOf(exporter.Survey), "/explain/shop/cache/"+url.PathEscape("<i>'; rm x")
	for _, name := range []string{"web", "waiting", "refused"} {
		testkit.Says(t, fmt.Sprintf("%#v", testkit.Get(exporter.Explain(name))), "canary")
		testkit.Says(t, pages.read("/")+pages.read("/explain/shop/deployment/"+name), "deployment shop/"+name, "!canary")
	}
	for _, path := range []string{"/", oddPath, "/?team=%22%3E%3Cscript%3E", "/explain/%3Cscript%3E/%3Ci%3E/x"} {
		response := pages.get(path)
		testkit.Says(t, response.Body.String(), "&lt;script&gt;", "!<script", "!<i>")
		testkit.Says(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'", "!unsafe")
	}
	testkit.Says(t, pages.read(oddPath), `explain cache/'<i>'\''; rm x' -n shop`)
}

func TestThePictureHasEveryPodInItsZoneAndNode(t *testing.T) {
	c := &Cluster{}
	c.Node("a1", "a")
	Kill(c.Node("b1", "b"))
	c.Node("c1", "c")
	web := c.Deployment("shop/web", 4)
	web.On("a1", "a1")
	web.On("b1").Unready(time.Hour)
	web.Update(Requests("cpu", "500")).Pending(time.Hour, "3 Insufficient cpu")
	pages := siteOf(exporterOf(t, c).Survey)
	testkit.Says(t, pages.read("/explain/shop/deployment/web"), "without a node ✕ InsufficientResources", "a a1 ✓ ✓", "b b1 not Ready ✕ NodeNotReady", "c no pod")
	if outdated := strings.Count(pages.get("/explain/shop/deployment/web").Body.String(), ` outdated" title`); outdated != 3 {
		t.Errorf("%d pods are drawn as outdated", outdated)
	}
}

func TestCommandsAreMarked(t *testing.T) {
	for text, want := range map[string][]string{
		`To go back, run "kubectl -n a rollout undo deployment/b". Read its log: kubectl -n a logs b -c app`: {"kubectl -n a rollout undo deployment/b", "kubectl -n a logs b -c app"},
		"Read it: kubectl describe node a.b Read the message: kubectl -n a describe pod b. It is old.":       {"kubectl describe node a.b", "kubectl -n a describe pod b"},
		"It was scaled by kubectl an hour ago.":                                                              nil,
	} {
		var commands []string
		for _, part := range spansOf(text) {
			if part.IsCommand {
				commands = append(commands, part.Text)
			}
		}
		if !slices.Equal(commands, want) {
			t.Errorf("%s has the commands %q", text, commands)
		}
	}
}

func TestALargeClusterFitsInAMegabyte(t *testing.T) {
	c, long := &Cluster{}, strings.Repeat("&", 240)
	c.Node("a", "")
	agent := c.DaemonSet("shop/agent")
	for i := range 2000 {
		name := fmt.Sprint(long, i)
		c.Deployment(fmt.Sprint("team-", i, "/", name), 1, Image(name)).On("a").Waiting("ErrImagePull", time.Hour)
		c.Node(name, fmt.Sprint(i%30))
		agent.On(name).Waiting("ErrImagePull", time.Hour)
	}
	pages := siteOf(exporterOf(t, c).Survey)
	for _, path := range []string{"/", "/explain/shop/daemonset/agent"} {
		body := pages.get(path).Body.String()
		if testkit.Says(t, body, "are left out", "</html>"); len(body) >= 1_000_000 {
			t.Errorf("%s has %d bytes", path, len(body))
		}
	}
	shown := pages.read("/")
	leftOut := regexp.MustCompile(`(\d+) more workloads are left out`).FindStringSubmatch(shown)
	testkit.Says(t, leftOut[0], fmt.Sprint(2001-strings.Count(shown, "critical WorkloadDown"), " more"))
}

func TestACrowdSharesOneEvaluation(t *testing.T) {
	exporter := exporterOf(t, teams())
	synctest.Test(t, func(t *testing.T) {
		surveys, codes := 0, make(chan int, 100)
		pages := siteOf(func() *collector.Survey {
			surveys++
			time.Sleep(10 * time.Second)
			return exporter.Survey()
		})
		var crowd sync.WaitGroup
		for i := range cap(codes) {
			crowd.Go(func() { codes <- pages.get([]string{"/", "/explain/shop/deployment/web"}[i%2]).Code })
		}
		crowd.Wait()
		counts := map[int]int{}
		for range cap(codes) {
			counts[<-codes]++
		}
		if counts[http.StatusOK] != maxReaders || counts[http.StatusServiceUnavailable] != cap(codes)-maxReaders {
			t.Errorf("the statuses were %v", counts)
		}
		for _, want := range []int{1, 2} { // one that took ten seconds serves for forty
			time.Sleep(30 * time.Second)
			if pages.get("/"); surveys != want {
				t.Errorf("%d evaluations, not %d", surveys, want)
			}
		}
	})
}

func TestAServedDemoStaysInThePresent(t *testing.T) {
	alertsOf := func(overview report.Overview) (names []string) {
		for _, subject := range overview.Subjects {
			for _, entry := range subject.Entries {
				names = append(names, entry.Subject+entry.Name)
			}
		}
		return names
	}
	want := alertsOf(check(t, exporterOf(t, Demo())))
	synctest.Test(t, func(t *testing.T) {
		exporter := exporterOf(t, &Cluster{}, func(config *collector.Config) { config.Demo, config.Snapshots = true, nil })
		for range 4 {
			if got := alertsOf(check(t, exporter)); !slices.Equal(got, want) {
				t.Errorf("at %s the demo has %v", time.Now(), got)
			}
			testkit.Says(t, siteOf(exporter.Survey).read("/"), "as of "+time.Now().UTC().Format(time.RFC3339), "Its latest run failed 1h 40m")
			var metrics strings.Builder
			testkit.Must(exporter.WriteText(&metrics))
			testkit.Says(t, metrics.String(), fmt.Sprint("} ", time.Now().Unix(), "\n"))
			time.Sleep(time.Hour + 19*time.Second)
		}
	})
}
