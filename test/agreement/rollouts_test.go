//go:build e2e

package agreement

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// TestRollouts changes each workload's image and takes the real controller's word on the outcome. Then it follows the exporter's advice.
func TestRollouts(t *testing.T) {
	counts, written := tally{}, writtenTrials()
	for seeds := range batches() {
		trials := written
		written = nil
		for _, seed := range seeds {
			trials = append(trials, randomTrial(seed))
		}
		inWorld(t, fmt.Sprint(seeds[0]), func(w *world) { w.roll(trials, counts) })
	}
	counts.log(t)
	counts.require(t, *caseCount/5, "deadlocked", "finished")
}

// standing is where a rollout stands, and what the exporter says of it.
type standing struct {
	old, newAvailable int
	// unplaced counts the pods of either revision that have no node.
	unplaced int
	// predicted and present are causes.
	predicted, present string
	// cause and remedy are those of the finding.
	cause, remedy string
	// complains is set if the exporter has a finding on the workload, or gives a cause for an unavailable pod.
	complains bool
}

func (w *world) standings(moment string) map[string]standing {
	standings := map[string]standing{}
	for _, pod := range w.pods() {
		now := standings[pod.Namespace]
		if pod.Spec.NodeName == "" {
			now.unplaced++
		}
		switch {
		case pod.Labels["app"] != "web":
		case strings.HasSuffix(pod.Spec.Containers[0].Image, ":v1"):
			now.old++
		case isAvailable(&pod):
			now.newAvailable++
		}
		standings[pod.Namespace] = now
	}
	for _, series := range w.gauges(moment) {
		now := standings[series.Labels["namespace"]]
		switch {
		case series.Value == 0 || series.Labels["workload"] != "web":
		case series.Name == "workload_rollout_deadlock_predicted":
			now.predicted = series.Labels["cause"]
		case series.Name == "workload_rollout_deadlock":
			now.present = series.Labels["cause"]
		case series.Name == "workload_unavailable_pods":
			now.complains = true
		case series.Name == "workload_finding_info":
			if now.complains = true; series.Labels["topic"] == "rollout" {
				now.cause, now.remedy = series.Labels["cause"], series.Labels["remedy"]
			}
		}
		standings[series.Labels["namespace"]] = now
	}
	return standings
}

func (w *world) gauges(moment string) []testkit.Series {
	var text strings.Builder
	testkit.Must(w.exporter(moment).WriteText(&text))
	return testkit.Parse(text.String())
}

func (w *world) roll(trials []*trial, counts tally) {
	w.deploy(trials)
	before := w.standings("before")
	forEach(trials, func(t *trial) {
		w.patchTrial(t, `{"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "registry.example/app:v2"}]}}}}`)
	})
	w.rest()
	after := w.standings("after")

	advice, end := map[*trial]string{}, after
	for attempt := range 2 {
		for _, t := range trials {
			switch now := end[t.name]; {
			case now.old == 0:
			case attempt == 0:
				advice[t] = w.follow(t, now, before[t.name].unplaced)
			case now.present != "" && now.cause != after[t.name].cause:
				counts["a second cause hid behind the first"]++
				advice[t] = w.follow(t, now, before[t.name].unplaced)
			}
		}
		w.rest()
		end = w.standings(fmt.Sprint("remedy-", attempt))
	}
	for _, t := range trials {
		outcome, fault := judgeRollout(t, before[t.name], after[t.name], end[t.name], advice[t])
		if fault != "" {
			counts["disagreed"]++
			w.t.Errorf("%s: %v\nbefore %+v\nafter %+v\nend %+v", fault, t, before[t.name], after[t.name], end[t.name])
		}
		if t.cause == "" {
			counts[outcome]++
		}
		if stuck := after[t.name]; stuck.present != "" && t.cause == "" {
			counts["deadlocked by "+stuck.cause]++
			counts["remedy: "+advice[t]]++
		}
	}
}

func (w *world) deploy(trials []*trial) {
	workloads := map[*trial]Object{}
	for _, t := range trials {
		workloads[t] = t.build()
	}
	forEach(trials, func(t *trial) {
		w.create(t.Objects...)
		if hard := t.quota(0); hard != nil {
			w.createQuota(t.name, hard)
		}
	})
	w.awaitStorageAndQuotas()
	forEach(trials, func(t *trial) { w.create(workloads[t]) })
	w.rest()
	forEach(trials, func(t *trial) {
		for i, host := range t.hosts {
			if host.trouble == cordonedLater {
				w.cordon(t.nodes[i].Name)
			}
		}
	})
	w.rest() // a cordon can change a spread constraint's domains, and so let a waiting pod in
}

func (w *world) patchTrial(t *trial, patch string) {
	if t.daemonSet {
		testkit.Get(w.Client.AppsV1().DaemonSets(t.name).Patch(w.ctx, "web", types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}))
	} else {
		w.patchDeployment(t.name, "web", patch)
	}
}

const forced = "none, so the old pods were removed"

var advisedMaxUnavailable = regexp.MustCompile(`maxUnavailable to (\d+) or more`)

// follow does as a remedy says, and returns what it did. Where no setting
// is advised it removes all old pods, to learn whether they were in the way.
func (w *world) follow(t *trial, now standing, unavailableAnyway int) string {
	remedy := now.remedy
	rolling := func(unavailable string) {
		if t.daemonSet {
			w.patchTrial(t, `{"spec": {"updateStrategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": `+unavailable+`}}}}`)
		} else {
			w.patchTrial(t, `{"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": `+unavailable+`}}}}`)
		}
	}
	switch number := advisedMaxUnavailable.FindStringSubmatch(remedy); {
	case now.present == "":
	case strings.Contains(remedy, "Recreate"):
		w.patchTrial(t, `{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}`)
		return "Recreate"
	case t.prefersQuota && strings.Contains(remedy, "raise the quota by one pod's worth"):
		w.setQuota(t.name, t.quota(1))
		return "raise the quota"
	case number != nil && t.daemonSet:
		rolling(fmt.Sprint(testkit.Get(strconv.Atoi(number[1])) + unavailableAnyway))
		return "maxUnavailable"
	case number != nil:
		rolling(number[1])
		return "maxUnavailable"
	}
	rolling(`"100%"`)
	return forced
}

func judgeRollout(t *trial, before, after, end standing, advice string) (outcome, fault string) {
	switch {
	case t.cause != "" && (before.predicted != t.cause || after.present != t.cause || advice == forced || end.newAvailable != t.replicas):
		return "", "it should deadlock as predicted, and then finish as advised"
	case after.old == 0 && after.present != "":
		return "finished", "it finished, but is called deadlocked"
	case after.old == 0 && before.predicted == "":
		return "finished", ""
	case after.old == 0 && t.hasChoice():
		return "finished by a lucky choice", ""
	case after.old == 0:
		return "finished", "a deadlock was predicted, but it finished and no choice could have stopped it"
	case after.present == "" && end.newAvailable > after.newAvailable:
		return "deadlocked", "its old pods are in the way, but it is not called deadlocked"
	case after.present == "" && !after.complains:
		return "stopped", "it is stuck, and nothing is said"
	case after.present == "":
		return "stopped, and would without its old pods too", ""
	}
	return "deadlocked", judgeDeadlock(t, before, end, advice)
}

func judgeDeadlock(t *trial, before, end standing, advice string) (fault string) {
	switch {
	case before.predicted == "":
		return "the deadlock was not predicted"
	case advice == forced && end.newAvailable == t.replicas:
		return "no setting was advised, although one mends it"
	case advice != forced && (end.old > 0 || end.newAvailable == 0):
		return "the remedy did not work"
	}
	return ""
}
