package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/promslog"
	promslogflag "github.com/prometheus/common/promslog/flag"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/workloadexporter/workload_exporter/collector"
)

const (
	commandServe   = "serve"
	commandMetrics = "metrics"
	commandCheck   = "check"
	commandExplain = "explain"
	commandWhatIf  = "whatif"
)

type options struct {
	// command is empty after --help or --version.
	command     string
	config      collector.Config
	logging     promslog.Config
	web         *web.FlagConfig
	metricsPath string
	pages       bool

	output    string
	failOn    string
	ruleFiles []string
	workload  []string
	scenario  collector.Scenario
	// allowUnseen accepts an answer that something unseen could change.
	allowUnseen   bool
	allNamespaces bool
	dryRun        string
}

// answered unwinds kingpin after it has printed help or the version.
type answered struct{}

func parseFlags(args []string, out io.Writer) (parsed *options, err error) {
	parsed = &options{config: collector.DefaultConfig()}
	app := kingpin.New("workload_exporter", "Says what a Kubernetes cluster's workloads are doing and why, as Prometheus metrics or in the terminal.\n\nTry it without a cluster: workload_exporter check --demo")
	app.Version(version.Print("workload_exporter")).UsageWriter(out).Terminate(func(int) { panic(answered{}) })
	app.HelpFlag.Short('h')
	defer func() {
		if stopped := recover(); stopped != nil && stopped != (answered{}) {
			panic(stopped)
		}
	}()

	now := addSourceFlags(app, &parsed.config)
	enabled := addReportingFlags(app, &parsed.config)
	app.Flag("all-namespaces", "Report every namespace, which is the default. A single -n then only says where manifests go.").Short('A').BoolVar(&parsed.allNamespaces)
	parsed.web = kingpinflag.AddFlags(app, ":10187")
	app.Flag("web.telemetry-path", "Path under which to serve the metrics.").Default("/metrics").StringVar(&parsed.metricsPath)
	app.Flag("web.pages", "Serve the findings, each workload's story and the runbook as web pages (default: enabled).").Default("true").BoolVar(&parsed.pages)
	promslogflag.AddFlags(app, &parsed.logging)

	app.Command(commandServe, "Watch the cluster and serve its metrics and pages.").Default()
	app.Command(commandMetrics, "Print the metrics once.")
	addCheckFlags(app.Command(commandCheck, "Evaluate the alert rules once and explain what fires. Exits 1 on a finding at or above --fail-on, 2 on an error."), parsed)
	addExplainFlags(app.Command(commandExplain, "Tell one workload's whole story: its conditions, its findings, and why each pod is not available."), parsed)
	addWhatIfFlags(app.Command(commandWhatIf, "Play out a drain or the loss of nodes, and change nothing. Exits 1 if a drain cannot finish or a workload ends with fewer pods."), parsed)

	if parsed.command, err = app.Parse(attachDashes(withOwnNames(args))); err != nil {
		return nil, fmt.Errorf("%w; see --help", err)
	}
	for name, on := range enabled {
		if !*on {
			parsed.config.DisabledCollectors = append(parsed.config.DisabledCollectors, name)
		}
	}
	parsed.config.DryRun = parsed.dryRun == "server"
	if config := &parsed.config; parsed.allNamespaces {
		if len(config.Namespaces) == 1 {
			config.ManifestNamespace = cmp.Or(config.ManifestNamespace, config.Namespaces[0])
		}
		config.Namespaces = nil
	}
	if *now != "" {
		if parsed.config.Now, err = time.Parse(time.RFC3339, *now); err != nil {
			return nil, fmt.Errorf("--now %q is not an RFC 3339 time such as 2026-01-31T12:00:00Z", *now)
		}
	}
	if slices.Contains(slices.Concat(parsed.config.Snapshots, parsed.config.Manifests, parsed.ruleFiles), "") {
		return nil, errors.New("--snapshot, --manifest and --rules each need a path")
	}
	return parsed, nil
}

func addSourceFlags(app *kingpin.Application, config *collector.Config) (now *string) {
	app.Flag("kubeconfig", "Kubeconfig file. Without it: $KUBECONFIG, ~/.kube/config, then the pod's service account.").PlaceHolder("FILE").StringVar(&config.Kubeconfig)
	app.Flag("context", "Kubeconfig context to use instead of the current one.").PlaceHolder("NAME").StringVar(&config.Context)
	app.Flag("as", "User to impersonate, as for kubectl.").PlaceHolder("USER").StringVar(&config.As)
	app.Flag("as-group", "Group to impersonate. Repeatable.").PlaceHolder("GROUP").StringsVar(&config.AsGroups)
	app.Flag("snapshot", "Read a dump instead of a cluster: YAML or JSON, gzipped or not, a folder, or - for standard input. Repeatable.").PlaceHolder("PATH").StringsVar(&config.Snapshots)
	app.Flag("demo", "Read a built-in sample cluster that shows every kind of finding.").BoolVar(&config.Demo)
	now = app.Flag("now", "A dump's clock. By default, the newest moment that the dump shows has passed.").PlaceHolder("RFC3339").String()
	app.Flag("custom-workload", "Read a custom kind's objects for their replica count, as in rollouts.argoproj.io=.spec.replicas. Repeatable.").PlaceHolder("RESOURCE.GROUP=PATH").StringsVar(&config.CustomWorkloads)
	durationFlag(app, "kube.stale-after", "Withhold the verdicts that need a resource when the API server has not been heard on it for this long.", &config.StaleAfter)
	return now
}

func addReportingFlags(app *kingpin.Application, config *collector.Config) (enabled map[string]*bool) {
	enabled = map[string]*bool{}
	for _, group := range collector.Groups() {
		enabled[group.Name] = app.Flag("collector."+group.Name, "Publish "+group.Help+" (default: enabled).").Default("true").Bool()
	}
	app.Flag("topology.key", "Node label that names a failure domain. Repeatable; giving it replaces the default.").Default(config.TopologyKeys...).SetValue(listOf(&config.TopologyKeys))
	app.Flag("team.key", "Label whose value becomes the team label of a workload's alerts. It is sought on the workload, its pods, then its namespace. Repeatable.").PlaceHolder("KEY").SetValue(listOf(&config.TeamKeys))
	app.Flag("group.key", "Label of pods or templates whose value names a group of workloads. Repeatable; giving it replaces the defaults.").Default(config.GroupKeys...).SetValue(listOf(&config.GroupKeys))
	app.Flag("nodes.fixed", "The cluster cannot add nodes, so also predict the trouble that more nodes would mend.").BoolVar(&config.NodesFixed)
	app.Flag("namespaces", "Report only these namespaces (comma-separated). Ports and resources held in others still count. --namespace is the same.").Short('n').PlaceHolder("NAMES").SetValue(listOf(&config.Namespaces))
	app.Flag("namespaces-denylist", "Do not report these namespaces (comma-separated).").PlaceHolder("NAMES").SetValue(listOf(&config.NamespacesDenylist))
	app.Flag("metric-allowlist", "Publish only these metrics, and the exporter's own health (comma-separated names or regular expressions).").PlaceHolder("PATTERNS").SetValue(listOf(&config.MetricAllowlist))
	app.Flag("metric-denylist", "Do not publish these metrics (comma-separated names or regular expressions).").PlaceHolder("PATTERNS").SetValue(listOf(&config.MetricDenylist))
	app.Flag("shard", "This process's shard, from 0.").Default("0").IntVar(&config.Shard)
	app.Flag("total-shards", "Number of processes that split the namespaces and nodes to report. Each still watches everything.").Default(strconv.Itoa(config.TotalShards)).IntVar(&config.TotalShards)
	durationFlag(app, "deadline.statefulset", "How long a StatefulSet may go without progress before it is Failed.", &config.StatefulSetDeadline)
	durationFlag(app, "deadline.daemonset", "The same for a DaemonSet.", &config.DaemonSetDeadline)
	durationFlag(app, "deadline.default", "The same for other kinds. A Deployment uses its progressDeadlineSeconds.", &config.DefaultDeadline)
	return enabled
}

func addOutputFlag(command *kingpin.CmdClause, parsed *options) {
	command.Flag("output", "Output format: text or json.").Short('o').Default("text").EnumVar(&parsed.output, "text", "json")
}

func addExplainFlags(command *kingpin.CmdClause, parsed *options) {
	addOutputFlag(command, parsed)
	command.Arg("workload", "NAME, TYPE/NAME or TYPE NAME, as in web or deploy/web. The name of one of its pods will also do.").Required().StringsVar(&parsed.workload)
}

func addWhatIfFlags(command *kingpin.CmdClause, parsed *options) {
	addOutputFlag(command, parsed)
	command.Flag("drain", "Drain these nodes as kubectl does, evicting pods with no controller too and leaving DaemonSets. A value with = is a label selector. Repeatable.").PlaceHolder("NODE|SELECTOR").StringsVar(&parsed.scenario.Drain)
	command.Flag("lose", "Let these nodes go dark, and stay in the API. A value with = is a label selector. With --each and no --drain, it is a label's key. Repeatable.").PlaceHolder("NODE|SELECTOR").StringsVar(&parsed.scenario.Lose)
	command.Flag("each", "Drain the nodes one at a time and give each back, as an upgrade does. Without --drain, lose each domain of a label in turn.").BoolVar(&parsed.scenario.Each)
	command.Flag("nodes.add", "Let the cluster grow by copies of its nodes, as an autoscaler would, and say how many it takes.").BoolVar(&parsed.config.NodesAdd)
	command.Flag("fail-on", "What makes the exit code 1, besides a drain that cannot finish: a workload that ends with fewer available pods, or one that is down.").Default("fewer").EnumVar(&parsed.failOn, "fewer", "down")
	command.Flag("allow-unseen", "Accept an answer that a forbidden kind, such as PodDisruptionBudget, could change. Without it, such an answer exits 2.").BoolVar(&parsed.allowUnseen)
}

func addCheckFlags(command *kingpin.CmdClause, parsed *options) {
	command.Flag("output", "Output format: text, json or markdown.").Short('o').Default("text").EnumVar(&parsed.output, "text", "json", "markdown")
	command.Flag("fail-on", "Lowest severity that makes the exit code 1: info, warning, critical or never. failing is warning, or a workload that is failing inside its deadline.").Default("warning").EnumVar(&parsed.failOn, "info", "failing", "warning", "critical", "never")
	command.Flag("rules", "Prometheus rule file to evaluate after the shipped ones. Repeatable.").PlaceHolder("FILE").StringsVar(&parsed.ruleFiles)
	command.Flag("manifest", "Ask whether this release, if applied, would run: whether its pods are admitted and fit, and its rollouts finish; - is standard input. Repeatable.").Short('f').PlaceHolder("FILE").StringsVar(&parsed.config.Manifests)
	command.Flag("manifest.namespace", "Namespace for manifests that name none. By default a single -n, else the context's, else \"default\".").PlaceHolder("NAME").StringVar(&parsed.config.ManifestNamespace)
	command.Flag("nodes.add", "Let a release count on more nodes like today's.").BoolVar(&parsed.config.NodesAdd)
	command.Flag("nodes.any", "Let a release count on new nodes of any kind, as where pools start from zero.").BoolVar(&parsed.config.NodesAny)
	command.Flag("dry-run", "With server, ask the API server and its webhooks to admit one pod of each template. That needs create on pods, and stores nothing.").Default("none").EnumVar(&parsed.dryRun, "none", "server")
	command.Flag("allow-unseen", "Accept a release of which something could not be judged. Without it, that exits 2.").BoolVar(&parsed.allowUnseen)
}

// durationFlag takes its default from the target.
func durationFlag(app *kingpin.Application, name, help string, target *time.Duration) {
	app.Flag(name, help).Default(strings.Replace(target.String(), "m0s", "m", 1)).DurationVar(target)
}

// commaList is a repeatable flag whose values may also be separated by commas.
type commaList []string

func listOf(target *[]string) *commaList {
	*target = nil
	return (*commaList)(target)
}

func (l *commaList) String() string     { return strings.Join(*l, ",") }
func (l *commaList) IsCumulative() bool { return true }

func (l *commaList) Set(value string) error {
	depth, start := 0, 0
	for i, character := range value + "," {
		switch {
		case character == '{': // a comma in a regular expression's {1,3} separates nothing
			depth++
		case character == '}':
			depth--
		case character == ',' && (depth <= 0 || i == len(value)):
			if entry := strings.TrimSpace(value[start:i]); entry != "" {
				*l = append(*l, entry)
			}
			start = i + 1
		}
	}
	return nil
}

// kubectlNames has the flags that kubectl calls otherwise.
var kubectlNames = map[string]string{"--namespace": "--namespaces", "--filename": "--manifest", "-f": "--manifest", "-n": "--namespaces", "-o": "--output"}

// withOwnNames also lets a short flag take its value after "=", as kubectl's do.
func withOwnNames(args []string) (renamed []string) {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		renamed = append(renamed, cmp.Or(kubectlNames[name], name)+arg[len(name):])
	}
	return renamed
}

// attachDashes turns "--snapshot -" into "--snapshot=-", since kingpin reads a lone dash as a flag.
func attachDashes(args []string) []string {
	var attached []string
	for _, arg := range args {
		if last := len(attached) - 1; arg == "-" && last >= 0 && slices.Contains([]string{"--snapshot", "--manifest"}, attached[last]) {
			attached[last] += "=-"
		} else {
			attached = append(attached, arg)
		}
	}
	return attached
}
