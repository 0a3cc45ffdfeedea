//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/expect"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/must"
)

var (
	trialCount = flag.Int("rollouts", 40, "how many random rollouts to try")
	firstSeed  = flag.Int("rollouts.seed", 1, "the seed of the first")
)

// trial is a random Deployment whose pods exclude each other, on nodes of its own.
type trial struct {
	name, story string
	replicas    int
	cordoned    []string
}

var exclusions = map[string][]Option{
	"port":             {HostPort(443)},
	"host":             {AntiAffinity(corev1.LabelHostname)},
	"zone":             {AntiAffinity(corev1.LabelTopologyZone)},
	"host by revision": {AntiAffinity(corev1.LabelHostname, PerRevision)},
	"zone by revision": {AntiAffinity(corev1.LabelTopologyZone, PerRevision)},
	"port, zone":       {HostPort(443), AntiAffinity(corev1.LabelTopologyZone)},
	"host, zone":       {AntiAffinity(corev1.LabelHostname), AntiAffinity(corev1.LabelTopologyZone)},
}

func newTrial(seed int) (trial, []Object) {
	random, c := rand.New(rand.NewPCG(uint64(seed), 0)), &Cluster{}
	next := trial{name: fmt.Sprint("trial-", seed), replicas: 1 + random.IntN(5)}
	c.Namespace(next.name)
	var nodes []string
	allZoned := true
	for i := range max(1, next.replicas-1+random.IntN(4)) {
		node, zone := fmt.Sprint(next.name, "-", i), Pick(random, "a", "b", "c", "d", "e", "")
		c.Node(node, zone, "pool="+next.name)
		allZoned = allZoned && zone != ""
		trouble := Pick(random, "port taken", "full", "cordoned later", "", "", "", "", "", "", "")
		if squat, found := map[string]Option{"port taken": HostPort(443), "full": Requests("cpu", "8")}[trouble]; found {
			squatter := &corev1.Pod{Spec: Template("squatter", squat).Spec}
			squatter.Spec.NodeName = node
			c.Add(squatter, "v1", "Pod", next.name+"/squatter-"+node)
		} else if trouble != "" {
			next.cordoned = append(next.cordoned, node)
		}
		nodes = append(nodes, strings.TrimSpace("zone="+zone+" "+trouble))
	}
	rule := Pick(random, slices.Sorted(maps.Keys(exclusions))...)
	cpu, surge, unavailable := Pick(random, "100m", "100m", "3", "5"), Pick(random, "0", "1", "25%", "100%"), Pick(random, "0", "0", "1", "2", "25%", "50%")
	if surge == "0" && unavailable == "0" {
		surge = "2"
	}
	// Where old and new pods may share a node, a lack of room would stall them, and that is no deadlock.
	if !allZoned || strings.HasSuffix(rule, "by revision") {
		cpu = "100m"
	}
	options := append([]Option{NodeSelector("pool", next.name), Requests("cpu", cpu)}, exclusions[rule]...)
	web := (&Cluster{}).Deployment(next.name+"/web", int32(next.replicas), options...).Rolling(surge, unavailable)
	next.story = fmt.Sprintf("%s: %d replicas of %s CPU apart by %s, maxSurge %s, maxUnavailable %s, on %q", next.name, next.replicas, cpu, rule, surge, unavailable, nodes)
	return next, append(c.Objects, web.Deployment)
}

// progress counts a trial's pods.
type progress struct{ settled, old int }

func observe(t *testing.T, server *controlplane.Plane) (trials map[string]progress, summary string) {
	trials = map[string]progress{}
	for _, pod := range must.Get(server.Client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{LabelSelector: "app=web"})).Items {
		seen := trials[pod.Namespace]
		if pod.Status.Phase == corev1.PodRunning || pod.Spec.NodeName == "" && len(pod.Status.Conditions) > 0 {
			seen.settled++
		}
		if strings.HasSuffix(pod.Spec.Containers[0].Image, ":v1") {
			seen.old++
		}
		trials[pod.Namespace], summary = seen, summary+pod.Name+pod.Spec.NodeName+string(pod.Status.Phase)
	}
	return trials, summary
}

// awaitRest waits until no pod has come, gone, moved or started for longer than the scheduler's longest back-off.
func awaitRest(t *testing.T, server *controlplane.Plane) map[string]progress {
	const rest = 12 * time.Second
	var last string
	for changed := time.Now(); ; time.Sleep(500 * time.Millisecond) {
		trials, now := observe(t, server)
		if now != last {
			last, changed = now, time.Now()
		} else if time.Since(changed) > rest {
			return trials
		}
	}
}

// TestRandomRolloutsEndAsPredicted takes the real controller's word: a rollout is deadlocked if old pods remain when all is at rest.
func TestRandomRolloutsEndAsPredicted(t *testing.T) {
	server := must.Get(controlplane.Start(t.Context(), t.TempDir()))
	t.Cleanup(server.Stop)
	must.Succeed(server.StartControllers(t.Context()))
	x := startExporter(t, server.Kubeconfig)
	var trials []trial
	for i := range *trialCount {
		next, objects := newTrial(*firstSeed + i)
		for _, object := range objects {
			must.Get(controlplane.Create(t.Context(), server.Client, object))
		}
		trials = append(trials, next)
	}
	awaitEach := func(complaint string, done func(trial, progress) bool) {
		x.await(func() error {
			seen, _ := observe(t, server)
			for _, trial := range trials {
				if !done(trial, seen[trial.name]) {
					return fmt.Errorf("one %s: %s", complaint, trial.story)
				}
			}
			return nil
		})
	}
	awaitEach("has not started", func(trial trial, seen progress) bool { return seen.settled == trial.replicas })
	for _, trial := range trials {
		for _, node := range trial.cordoned {
			must.Get(server.Client.CoreV1().Nodes().Patch(t.Context(), node, types.MergePatchType, []byte(`{"spec": {"unschedulable": true}}`), metav1.PatchOptions{}))
		}
	}
	raised := func(gauge string) map[string]bool {
		output := shell(t, "", nil, binary, "metrics", "--kubeconfig", server.Kubeconfig) // a list, unlike a watch, cannot lag
		namespaces := map[string]bool{}
		for _, series := range expect.Parse(output) {
			if series.Name == gauge && series.Value == 1 {
				namespaces[series.Labels["namespace"]] = true
			}
		}
		return namespaces
	}
	predicted := raised("workload_rollout_deadlock_predicted")
	for _, trial := range trials {
		must.Get(server.Client.AppsV1().Deployments(trial.name).Patch(t.Context(), "web", types.JSONPatchType,
			[]byte(`[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "registry.example/app:v2"}]`), metav1.PatchOptions{}))
	}
	awaitEach("was not predicted to deadlock, but is stuck", func(trial trial, seen progress) bool { return predicted[trial.name] || seen.old == 0 })
	outcomes := awaitRest(t, server)
	present := raised("workload_rollout_deadlock")
	for _, trial := range trials {
		stuck := outcomes[trial.name].old > 0
		// The controller may happen to delete a pod on a cordoned node last, which needs one slot fewer.
		lucky := len(trial.cordoned) > 0 && trial.replicas > 1
		if present[trial.name] != stuck || predicted[trial.name] && !stuck && !lucky {
			t.Errorf("stuck=%t predicted=%t present=%t for %s", stuck, predicted[trial.name], present[trial.name], trial.story)
		}
	}
	t.Logf("%d of %d rollouts deadlocked", len(present), len(trials))
}
