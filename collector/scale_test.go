package collector

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/test/testkit"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func liveHeap() uint64 {
	var stats runtime.MemStats
	for range 4 { // shared values are forgotten by clean-ups that run between collections
		runtime.GC()
		time.Sleep(20 * time.Millisecond)
	}
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestBadShapesGiveTheRightAnswers(t *testing.T) {
	w := newWatched(t)
	for batch := range (Scale{Nodes: 150, Pods: 900, OneNamespace: true, PendingPods: 30, OwnRules: true, BlockedDaemonSet: true, FinishedJobs: 20}).Batches() {
		w.put(batch...)
	}
	check(t, text(t, w.Exporter), `
		workload_unavailable_pods{cause="InsufficientResources"} 30
		workload_port_conflict_nodes{holder_workload="agent-0"} 150
		workload_rollout_slots{workload="service-00007"} 149
		workload_topology_skew{workload="service-00001",topology_key="kubernetes.io/hostname"} 1
		workload_condition{workload_type="job",condition="Complete"} 20`)
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	w := newWatched(t)
	w.put(Demo().Objects...)
	series, heap := testkit.Verdicts(text(t, w.Exporter)), liveHeap()

	// Each workload has its own labels, rules and requests, so that nothing shared can hide a leak.
	const pods, podsEach, aliveAtOnce = 200_000, 10, 4000
	var alive [][]Object
	for i := range pods / podsEach {
		c := &Cluster{}
		web := c.Deployment(fmt.Sprintf("churn-%d/web-%d", i%50, i), podsEach, Spread(zone), Requests("memory", fmt.Sprint(i+1)), Tolerate(fmt.Sprint("key-", i)))
		web.On("a1", "a1", "a1", "a1", "a1", "b1", "b1", "b1", "b1", "b1")
		w.put(c.Objects...)
		if alive = append(alive, c.Objects); len(alive) > aliveAtOnce {
			w.delete(alive[0][2:]...)
			w.delete(alive[0][:2]...)
			alive[0], alive = nil, alive[1:]
		}
	}
	for i := range alive {
		w.delete(alive[i]...)
		alive[i] = nil
	}

	const slack = 1 << 20
	if after := liveHeap(); after > heap+slack {
		t.Errorf("the heap grew from %d to %d bytes", heap, after)
	}
	if difference := cmp.Diff(series, testkit.Verdicts(text(t, w.Exporter))); difference != "" {
		t.Error(difference)
	}
}

// Simulations change a snapshot in place, so each scrape must have its own while the records stay shared.
func TestConcurrentScrapesAndUpdates(t *testing.T) {
	w, objects := newWatched(t), Demo().Objects
	w.options.NodesFixed = true
	w.put(objects...)
	want := testkit.Verdicts(text(t, w.Exporter))
	var running sync.WaitGroup
	for range 3 {
		running.Go(func() { w.put(objects...) })
		running.Go(func() { testkit.Get(w.WhatIf(Scenario{Lose: []string{"a2"}, Drain: []string{"b2"}})) })
		running.Go(func() {
			if difference := cmp.Diff(want, testkit.Verdicts(text(t, w.Exporter))); difference != "" {
				t.Error(difference)
			}
		})
	}
	running.Wait()
}
