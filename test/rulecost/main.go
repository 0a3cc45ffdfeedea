//go:build linux

// Command rulecost measures the CPU time that a real Prometheus spends on one evaluation of all the rules.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"go.yaml.in/yaml/v2"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// workingTree stands for the rules as they are on disk.
const workingTree = "working tree"

// shape is a cluster of Deployments with three pods each, of which some have been in a crash loop for an hour.
type shape struct {
	name       string
	brokenPods int
}

var shapes = []shape{{"healthy", 0}, {"one pod of each crashes", 1}, {"every pod crashes", 3}}

var pods = flag.Int("pods", 30000, "the size of the cluster")

func main() {
	against := flag.String("against", "", "a git revision whose rules are measured too")
	rounds := flag.Int("evaluations", 10, "evaluations to measure, after one to warm up")
	only := flag.String("only", "", "measure only the clusters whose name holds this text")
	flag.Parse()
	revisions := []string{workingTree}
	if *against != "" {
		revisions = append(revisions, *against)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	for _, shape := range shapes {
		if err == nil && strings.Contains(shape.name, *only) {
			err = compare(ctx, shape, revisions, *rounds)
		}
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, shape shape, revisions []string, rounds int) error {
	metrics, err := metricsOf(ctx, shape)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "rulecost")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	server, err := startPrometheus(ctx, folder, metrics)
	if err != nil {
		return err
	}
	defer server.process.Kill()
	for _, revision := range revisions {
		rules, err := rulesAt(revision)
		if err != nil {
			return err
		}
		cost, pending, err := server.measure(ctx, rules, rounds)
		if err != nil {
			return err
		}
		fmt.Printf("%-24s %-13s %5d alerts pending  %6.3f s of CPU for each evaluation\n", shape.name, revision, pending, cost)
	}
	return nil
}

func metricsOf(ctx context.Context, shape shape) ([]byte, error) {
	const nodes = 1000
	c := &fixture.Cluster{}
	node := func(index int) string { return "node-" + strconv.Itoa(index%nodes) }
	for i := range nodes {
		c.Node(node(i), "zone-"+strconv.Itoa(i%3))
	}
	for i := range *pods / 3 {
		deployment := c.Deployment(fmt.Sprintf("team-%d/service-%d", i/20, i), 3)
		for replica := range 3 {
			if pod := deployment.On(node(3*i + replica)); replica < shape.brokenPods {
				pod.Restarted(15, time.Second, time.Minute).BackingOff().Unready(time.Hour)
			}
		}
	}
	config := collector.DefaultConfig()
	config.Snapshots, config.Stdin, config.Now = []string{"-"}, bytes.NewReader(c.JSON()), fixture.Now
	exporter, err := collector.New(config)
	if err != nil {
		return nil, err
	}
	if err := exporter.Load(ctx); err != nil {
		return nil, err
	}
	var metrics bytes.Buffer
	err = exporter.WriteText(&metrics)
	return metrics.Bytes(), err
}

type rule map[string]any

// rulesAt returns all the rules of a revision. Each alert's wait is lengthened, so that it stays pending.
func rulesAt(revision string) (rules []rule, err error) {
	paths, err := filepath.Glob(filepath.Join(tools.Root(), "rules", "*.yaml"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if revision != workingTree {
			content, err = exec.Command("git", "-C", tools.Root(), "show", revision+":rules/"+filepath.Base(path)).Output()
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w", filepath.Base(path), revision, err)
		}
		var file struct{ Groups []struct{ Rules []rule } }
		if err := yaml.Unmarshal(content, &file); err != nil {
			return nil, err
		}
		for _, group := range file.Groups {
			rules = append(rules, group.Rules...)
		}
	}
	for _, rule := range rules {
		if rule["alert"] != nil {
			rule["for"] = "1d"
		}
	}
	return rules, nil
}
