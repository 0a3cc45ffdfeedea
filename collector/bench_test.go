//go:build unix

package collector

import (
	"cmp"
	flags "flag"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var benchNodes = flags.Int("nodes", 5000, "The size of the benchmarks' cluster. Each node has 30 pods.")

func cpuTime() time.Duration {
	var usage syscall.Rusage
	testkit.Must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// atTheLimit returns a cluster at Kubernetes' limit, and the memory that its records take.
func atTheLimit(b *testing.B, scale Scale) (w *watched, records uint64) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // building it makes much garbage, and is not what is measured
	scale.Nodes, scale.Pods = *benchNodes, cmp.Or(scale.Pods, 30**benchNodes)
	before, w := liveHeap(), newWatched(b)
	for batch := range scale.Batches() {
		w.put(batch...)
	}
	return w, liveHeap() - before
}

// measure reports the CPU time of an action, garbage collection included.
func measure(b *testing.B, action func()) {
	start := cpuTime()
	b.ReportAllocs()
	for b.Loop() {
		action()
	}
	b.ReportMetric(float64((cpuTime()-start).Milliseconds())/float64(b.N), "cpu-ms/op")
}

// BenchmarkScrape evaluates and writes the cluster, healthy and in each bad shape.
func BenchmarkScrape(b *testing.B) {
	for _, shape := range []struct {
		name       string
		scale      Scale
		nodesFixed bool
	}{
		{"healthy", Scale{}, false},
		{"healthy-nodes-fixed", Scale{}, true},
		{"one-namespace", Scale{OneNamespace: true}, false},
		{"stray-services-one-namespace", Scale{OneNamespace: true, StrayServices: true}, false},
		{"pending-pods", Scale{PendingPods: 20_000, NearlyFull: true}, false},
		{"crashing", Scale{Crashing: true}, false},
		{"dead-zone", Scale{DeadZone: true}, false},
		{"own-rules", Scale{OwnRules: true}, false},
		{"own-rules-one-namespace", Scale{OwnRules: true, OneNamespace: true}, false},
		{"namespace-selector", Scale{NamespaceSelector: true}, false},
		{"blocked-daemonset", Scale{BlockedDaemonSet: true}, false},
		{"finished-jobs", Scale{FinishedJobs: 50_000}, false},
		{"one-group", Scale{Grouped: true, OneNamespace: true}, false},
		{"one-group-crashing", Scale{Grouped: true, OneNamespace: true, Crashing: true}, false},
		{"finished-jobs-of-one-origin", Scale{Grouped: true, OneNamespace: true, FinishedJobs: 50_000}, false},
		{"budgets", Scale{Budgets: true}, false},
		{"quotas", Scale{Quotas: true}, false},
		{"nearly-full-nodes-fixed", Scale{NearlyFull: true}, true},
		{"packed-nodes-fixed", Scale{Packed: true}, true},
		// Each of the next two follows the healthy cluster with as many pods and workloads.
		{"three-a-node", Scale{Pods: 3 * *benchNodes}, false},
		{"one-deployment-nodes-fixed", Scale{Pods: 3 * *benchNodes, Replicas: 3 * *benchNodes, HostSpread: true}, true},
		{"single-pods", Scale{Replicas: 1, OneNamespace: true}, false},
		{"overlapping-budgets-nodes-fixed", Scale{Replicas: 1, OneNamespace: true, OverlappingBudgets: true}, true},
	} {
		b.Run(shape.name, func(b *testing.B) {
			w, records := atTheLimit(b, shape.scale)
			w.options.NodesFixed = shape.nodesFixed
			measure(b, func() { testkit.Must(w.WriteText(io.Discard)) })
			b.ReportMetric(float64(records)/(1<<20), "MiB-records")
		})
	}
}

// BenchmarkGate times check on a dump of 30,000 pods, alone and with a release that gives 100 of its Deployments a new image.
func BenchmarkGate(b *testing.B) {
	for name, scale := range map[string]Scale{"roomy": {}, "packed": {Packed: true}} {
		scale.Nodes, scale.Pods = 1000, 30_000
		running, release := &Cluster{}, &Cluster{}
		for batch := range scale.Batches() {
			running.Objects = append(running.Objects, batch...)
		}
		for _, object := range running.Objects {
			if deployment, is := object.(*appsv1.Deployment); is && len(release.Objects) < 100 {
				deployment = deployment.DeepCopy()
				deployment.Spec.Template.Spec.Containers[0].Image += "-next"
				release.Objects = append(release.Objects, deployment)
			}
		}
		dump, path := running.JSON(), filepath.Join(b.TempDir(), "release.json")
		testkit.Must(os.WriteFile(path, release.JSON(), 0o600))
		for command, manifests := range map[string][]string{"check": nil, "gate": {path}} {
			b.Run(name+"/"+command, func(b *testing.B) {
				measure(b, func() {
					exporter, _ := load(b, dump, func(config *Config) { config.Manifests = manifests })
					exporter.Coverage()
					testkit.Get(exporter.Evaluate(io.Discard))
				})
			})
		}
	}
}

// BenchmarkWhatIf gives every workload a budget, so that a drain takes several rounds.
func BenchmarkWhatIf(b *testing.B) {
	for _, nodes := range []struct {
		name  string
		scale Scale
	}{{"roomy", Scale{Budgets: true}}, {"nearly-full", Scale{Budgets: true, NearlyFull: true}}, {"packed", Scale{Packed: true}}} {
		w, _ := atTheLimit(b, nodes.scale)
		for _, test := range []struct {
			name     string
			scenario Scenario
		}{
			{"drain-one-node", Scenario{Drain: []string{"node-00042"}}},
			{"lose-one-zone", Scenario{Lose: []string{zone + "=zone-1"}}},
			{"each-node", Scenario{Drain: []string{"kubernetes.io/os=linux"}, Each: true}},
			{"drain-one-node-add", Scenario{Drain: []string{"node-00042"}, AddNodes: true}},
			{"lose-one-zone-add", Scenario{Lose: []string{zone + "=zone-1"}, AddNodes: true}},
			{"each-node-add", Scenario{Drain: []string{"kubernetes.io/os=linux"}, Each: true, AddNodes: true}},
		} {
			b.Run(nodes.name+"/"+test.name, func(b *testing.B) {
				measure(b, func() {
					if len(testkit.Get(w.WhatIf(test.scenario)).Workloads) == 0 {
						b.Fatal("no workload is affected")
					}
				})
			})
		}
	}
}
