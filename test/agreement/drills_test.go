//go:build e2e

package agreement

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// TestDrills asks whatif about drains and lost zones, and then carries them out.
func TestDrills(t *testing.T) {
	counts, written := tally{}, writtenDrills()
	for seeds := range batches() {
		drills := written
		written = nil
		for _, seed := range seeds {
			drills = append(drills, randomDrill(seed))
		}
		inMortalWorld(t, fmt.Sprint(seeds[0]), func(w *world) { w.drill(drills, counts) })
	}
	counts.log(t)
	counts.require(t, *caseCount/10, "a drain blocked", "pods were lost", "all was well")
	// The excuse must not become the rule.
	counts.require(t, *caseCount*2/3, "whatif was certain")
}

// fate is how a drill leaves a workload.
type fate struct{ available, notEvicted int }

// fates holds those of one namespace by workload. The pods that have no controller go by an empty name.
type fates map[string]fate

// workloadOf returns false for a DaemonSet's pod.
func workloadOf(pod *corev1.Pod) (name string, drained bool) {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return "", true
	}
	if owner.Kind == "Job" {
		return owner.Name, true
	}
	return pod.Labels["app"], owner.Kind != "DaemonSet"
}

// census counts the available pods of each namespace's workloads, and the pods that are left on the nodes.
func (w *world) census(nodes map[string]bool) map[string]fates {
	census := map[string]fates{}
	for _, pod := range w.pods() {
		if name, drained := workloadOf(&pod); drained {
			if census[pod.Namespace] == nil {
				census[pod.Namespace] = fates{}
			}
			counted := census[pod.Namespace][name]
			if isAvailable(&pod) {
				counted.available++
			}
			if nodes[pod.Spec.NodeName] {
				counted.notEvicted++
			}
			census[pod.Namespace][name] = counted
		}
	}
	return census
}

func (w *world) drill(drills []*drill, counts tally) {
	w.create(priorityClasses()...)
	forEach(drills, func(d *drill) { w.create(d.Objects...) })
	w.awaitStorageAndQuotas()
	w.rest() // the nodes turn Ready together, so that the pods spread
	forEach(drills, func(d *drill) { w.create(d.workloads...) })
	w.rest()
	if w.grows {
		w.pack(drills)
	}
	for _, d := range drills {
		if d.remedy != nil && d.remedy.prepare != nil {
			d.remedy.prepare(w, d.name)
		}
	}
	w.awaitStorageAndQuotas()

	x, before, said := w.exporter("before"), w.census(nil), map[*drill]*collector.Outcome{}
	for _, d := range drills {
		scenario := collector.Scenario{Drain: d.targets, Each: d.kind == each}
		if d.kind == lose {
			scenario = collector.Scenario{Lose: d.targets}
		}
		scenario.AddNodes = w.grows
		said[d] = testkit.Get(x.WhatIf(scenario))
	}
	w.noteHiddenCrashes(drills)
	after := w.carryOut(drills)
	for _, d := range drills {
		w.compare(d, said[d], before[d.name], after[d.name], counts)
	}
	w.checkBlockedGauge(drills, after)
	w.checkRemedies(slices.DeleteFunc(drills, func(d *drill) bool { return d.remedy == nil }), said, after)
}

// noteHiddenCrashes finds the crashing workloads that have had no node yet, so that no object shows their fault.
func (w *world) noteHiddenCrashes(drills []*drill) {
	pods := w.pods()
	for _, d := range drills {
		d.hiddenCrashes = map[string]bool{}
		for _, pod := range pods {
			if name, _ := workloadOf(&pod); pod.Namespace == d.name && strings.HasSuffix(pod.Spec.Containers[0].Image, ":crashing") {
				hidden, seen := d.hiddenCrashes[name]
				d.hiddenCrashes[name] = pod.Spec.NodeName == "" && (hidden || !seen)
			}
		}
	}
}

// carryOut runs all the drills in step. One that takes its nodes one at a time gives up on a node that does not drain.
func (w *world) carryOut(drills []*drill) map[string]fates {
	var left []map[string]fates
	for step := 0; ; step++ {
		var cordoned, borrowed, lost []string
		for _, d := range drills {
			switch {
			case d.kind == each && step < len(d.targets):
				borrowed = append(borrowed, d.targets[step])
			case d.kind == drain && step == 0:
				cordoned = append(cordoned, d.targets...)
			case d.kind == lose && step == 0:
				lost = append(lost, d.targets...)
			}
		}
		if cordoned = append(cordoned, borrowed...); len(cordoned)+len(lost) == 0 {
			break
		}
		forEach(cordoned, w.cordon)
		w.Unplug(lost...)
		w.awaitDeath(drills, lost)
		w.pulse()
		left = append(left, w.drain(cordoned))
		forEach(borrowed, w.uncordon)
		w.rest()
	}
	after := w.census(nil)
	for _, census := range left {
		for namespace, workloads := range census {
			for name, counted := range workloads {
				if counted.notEvicted > 0 {
					after[namespace][name] = fate{after[namespace][name].available, after[namespace][name].notEvicted + counted.notEvicted}
				}
			}
		}
	}
	return after
}

// awaitDeath waits for the node controller to close the nodes, and gives it a few of its rounds to evict from them.
func (w *world) awaitDeath(drills []*drill, lost []string) {
	if len(lost) == 0 {
		return
	}
	for _, node := range lost {
		w.awaitTaints(node, 1)
	}
	time.Sleep(5 * time.Second)
	for _, d := range drills {
		d.diedApart = d.kind == lose && slices.ContainsFunc(d.targets, func(node string) bool { return w.taints(node) != w.taints(d.targets[0]) })
	}
}

// drain asks the eviction API for every pod on the nodes, again and again as kubectl does, until nothing moves.
func (w *world) drain(nodes []string) map[string]fates {
	draining := map[string]bool{}
	for _, node := range nodes {
		draining[node] = true
	}
	w.rest(func() {
		byNamespace := map[string][]corev1.Pod{}
		for _, pod := range w.pods() {
			if _, drained := workloadOf(&pod); drained && draining[pod.Spec.NodeName] && pod.DeletionTimestamp == nil {
				byNamespace[pod.Namespace] = append(byNamespace[pod.Namespace], pod)
			}
		}
		forEach(slices.Collect(maps.Values(byNamespace)), func(pods []corev1.Pod) {
			for i := range pods {
				w.evict(&pods[i])
			}
		})
	})
	return w.census(draining)
}

func (w *world) evict(pod *corev1.Pod) {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID))},
	}
	var status int
	err := w.Client.PolicyV1().RESTClient().Post().AbsPath("/api/v1").Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		MaxRetries(0).Body(eviction).Do(w.ctx).StatusCode(&status).Error()
	// The server answers 429 for a budget, and 500 for two. The pod may also have been preempted meanwhile.
	if !slices.Contains([]int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusNotFound, http.StatusConflict}, status) {
		testkit.Must(err)
	}
}

func (w *world) compare(d *drill, said *collector.Outcome, before, after fates, counts tally) {
	predicted, excused := maps.Clone(before), map[string]bool{}
	for _, workload := range said.Workloads {
		predicted[workload.Name] = fate{workload.AvailableAfter, workload.NotEvicted}
		if workload.DependsOnOrder {
			excused[workload.Name] = true
		}
		if workload.AvailableBefore != before[workload.Name].available {
			w.t.Errorf("%s has %d available pods, but whatif starts from %d: %v", workload.Name, before[workload.Name].available, workload.AvailableBefore, d)
		}
	}
	verdict, outcome := "agreed", "all was well"
	for name, foretold := range predicted {
		if after[name].notEvicted > 0 {
			outcome = "a drain blocked"
		} else if after[name].available < before[name].available && outcome == "all was well" {
			outcome = "pods were lost"
		}
		switch {
		case foretold == after[name]:
		case d.diedApart:
			verdict = "differed since the controller noticed its nodes in different rounds"
		case d.hiddenCrashes[name]:
			verdict = "differed for a crashing workload that had never run"
		case !excused[name]:
			verdict = "disagreed"
			w.t.Errorf("%q went from %+v to %+v, but whatif said %+v: %v", name, before[name], after[name], foretold, d)
		case verdict == "agreed":
			verdict = "differed where it depends on order"
		}
	}
	if len(excused) == 0 && verdict == "agreed" && (len(said.StuckNodes) > 0) != (outcome == "a drain blocked") {
		w.t.Errorf("%s, but whatif calls %q stuck: %v", outcome, said.StuckNodes, d)
	}
	if d.remedy == nil {
		counts[outcome]++
		counts[d.kind+": "+verdict]++
		for _, workload := range said.Workloads {
			if workload.FallsShort() {
				counts["cause "+workload.Cause]++
			}
		}
		if w.grows {
			w.compareNodes(d, said, counts)
		}
		if len(excused) == 0 {
			counts["whatif was certain"]++
		}
	}
}

// checkBlockedGauge compares the gauge behind WorkloadBlocksDrain with the pods that the eviction API goes on refusing.
func (w *world) checkBlockedGauge(drills []*drill, after map[string]fates) {
	blocked := map[string]int{}
	for _, series := range w.gauges("after") {
		if key := series.Labels["namespace"] + "/" + series.Labels["workload"]; series.Name == "workload_drain_blocked_pods" {
			blocked[key] = max(blocked[key], int(series.Value))
		}
	}
	for _, d := range drills {
		for name, ended := range after[d.name] {
			if gauge := blocked[d.name+"/"+name]; d.kind == drain && gauge != ended.notEvicted {
				w.t.Errorf("%d pods of %s cannot be evicted, but the gauge says %d: %v", ended.notEvicted, name, gauge, d)
			}
		}
	}
}

func (w *world) checkRemedies(drills []*drill, said map[*drill]*collector.Outcome, after map[string]fates) {
	if len(drills) == 0 {
		return
	}
	var nodes []string
	for _, d := range drills {
		advice := said[d].Workloads[0].Advice
		if after[d.name]["web"].notEvicted == 0 || advice.Cause != d.remedy.cause || !strings.Contains(advice.Remedy, d.remedy.advice) {
			w.t.Errorf("it should block by %s with the advice %q, but ends %+v with %+v: %v", d.remedy.cause, d.remedy.advice, after[d.name], advice, d)
		}
		d.remedy.apply(w, d.name)
		nodes = append(nodes, d.targets...)
	}
	mended := w.drain(nodes)
	for _, d := range drills {
		if end := mended[d.name]["web"]; end.notEvicted > 0 || end.available < after[d.name]["web"].available {
			w.t.Errorf("after %q it ends %+v: %v", d.remedy.advice, end, d)
		}
	}
}
