//go:build linux

// Command bench fills a real API server, then measures this exporter and kube-state-metrics on it in turn. It needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func main() {
	var scale fixture.Scale
	flag.IntVar(&scale.Nodes, "nodes", 1000, "nodes in the cluster")
	flag.IntVar(&scale.Pods, "pods", 30000, "pods in the cluster")
	again := flag.Bool("again", false, "keep the cluster; on each SIGHUP, rebuild the exporter and measure again")
	lists := flag.String("lists", "paged,streamed", "how the server answers lists, for each comparison")
	storm := flag.Int("storm", 100000, "Warning Events in the storm that ends the run; 0 for none, as with -again")
	dumps := flag.Bool("dumps", false, "measure the reading of dumps instead, with no API server")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *dumps {
		err = measureDumps(ctx, scale)
	} else {
		err = run(ctx, scale, strings.Split(*lists, ","), *storm, *again)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, scale fixture.Scale, lists []string, storm int, again bool) error {
	hangUps := make(chan os.Signal, 1)
	if again {
		signal.Notify(hangUps, syscall.SIGHUP)
		storm = 0 // its Events would stay for the next round
	}
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	// With 150,000 pods, this leaves the peer room on a 24 GB machine. At 9 GiB the API server thrashes.
	plane, err := controlplane.Start(ctx, folder, "GOMEMLIMIT=13GiB")
	if err != nil {
		return err
	}
	defer plane.Stop()
	log.Printf("Filling the API server with %d nodes and %d pods; its kubeconfig is %s", scale.Nodes, scale.Pods, plane.Kubeconfig)
	b := &bench{plane: plane, etcdURL: plane.EtcdURL(), folder: folder, scale: scale}
	if err := b.fill(ctx); err != nil {
		return err
	}
	for {
		err := compare(ctx, b, lists, storm)
		if !again {
			return err
		}
		log.Printf("Done (error: %v). Waiting for SIGHUP to process %d", err, os.Getpid())
		select {
		case <-hangUps:
		case <-ctx.Done():
			return nil
		}
	}
}

func compare(ctx context.Context, b *bench, lists []string, storm int) error {
	ourBinary, err := tools.BuildExporter(b.folder)
	if err != nil {
		return err
	}
	peerBinary, err := tools.Find("kube-state-metrics")
	if err != nil {
		return err
	}
	var ours figures
	var streamed bool
	for _, mode := range lists {
		streamed = mode == "streamed"
		if ours, err = b.measure(ctx, workloadExporter(ourBinary), streamed, rest); err != nil {
			return err
		}
		peer, err := b.measure(ctx, kubeStateMetrics(peerBinary), streamed, rest)
		if err != nil {
			return err
		}
		if err := printComparison(b.scale, streamed, ours, peer); err != nil {
			return err
		}
	}
	if storm == 0 {
		return nil
	}
	stormy, err := b.measure(ctx, workloadExporter(ourBinary), streamed, b.storm(storm))
	if err != nil {
		return err
	}
	return printStorm(storm, ours, stormy)
}

func printStorm(events int, calm, stormy figures) error {
	const mostGrowth = 0.2
	growth, verdict := stormy.peakMiB/calm.peakMiB-1, "met"
	if growth > mostGrowth {
		verdict = "MISSED"
	}
	return printTable([]string{
		fmt.Sprintf("\nA storm of %d Warning Events\twithout\twith\tgrowth\ttarget", events),
		fmt.Sprintf("Peak memory (MiB)\t%.0f\t%.0f\t%.0f%%\t%.0f%% %s", calm.peakMiB, stormy.peakMiB, 100*growth, 100*mostGrowth, verdict),
	})
}

func printComparison(scale fixture.Scale, streamed bool, ours, peer figures) error {
	type row struct {
		name       string
		ours, peer float64
		format     string
		// target is the N of "at most 1/N", or 0.
		target float64
	}
	lists := "not streamed"
	if streamed {
		lists = "streamed"
	}
	rows := []row{
		{"Peak memory against the peer's peak (MiB)", ours.peakMiB, peer.peakMiB, "%.0f", 0},
		{"Peak memory against the peer's settled (MiB)", ours.peakMiB, peer.settledMiB, "%.0f", 5},
		{"Settled memory (MiB)", ours.settledMiB, peer.settledMiB, "%.0f", 0},
		{"CPU for a scrape (s)", ours.scrapeCPU, peer.scrapeCPU, "%.3f", 15},
		{"CPU to sync (s)", ours.syncCPU, peer.syncCPU, "%.2f", 4},
		{"Series", float64(ours.series), float64(peer.series), "%.0f", 15},
	}
	lines := []string{fmt.Sprintf("\n%d nodes, %d pods, lists %s\tworkload_exporter\tkube-state-metrics\tratio\ttarget", scale.Nodes, scale.Pods, lists)}
	for _, row := range rows {
		verdict := ""
		if row.target > 0 {
			verdict = fmt.Sprintf("1/%.0f met", row.target)
			if row.ours*row.target > row.peer {
				verdict = fmt.Sprintf("1/%.0f MISSED", row.target)
			}
		}
		lines = append(lines, fmt.Sprintf("%s\t"+row.format+"\t"+row.format+"\t1/%.1f\t%s", row.name, row.ours, row.peer, row.peer/row.ours, verdict))
	}
	return printTable(lines)
}

func printTable(lines []string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		if _, err := fmt.Fprintln(table, line); err != nil {
			return err
		}
	}
	return table.Flush()
}
