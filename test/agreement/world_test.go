//go:build e2e

// Package agreement holds the exporter's predictions against what a real scheduler, controllers and eviction API do.
// Seeded cases run side by side on one control plane, each with a namespace and a pool of nodes of its own.
package agreement

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var (
	caseCount = flag.Int("cases", 30, "how many seeded cases each test tries")
	firstSeed = flag.Int("seed", 1, "the seed of the first case")
	keepIn    = flag.String("keep", "", "a folder in which to keep dumps of the cluster, to look into a disagreement")
)

// enoughCases is the least that must show every kind of outcome. A smaller run repeats a few seeds.
const enoughCases = 30

// batches yields the seeds for one control plane at a time. The scheduler
// retries waiting pods whenever any pod goes, so its work grows with the square of a batch.
func batches() iter.Seq[[]int] {
	seeds := make([]int, *caseCount)
	for i := range seeds {
		seeds[i] = *firstSeed + i
	}
	return slices.Chunk(seeds, 50)
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

// world is a control plane with its controllers.
type world struct {
	*controlplane.Plane
	t   *testing.T
	ctx context.Context
	// pulses counts the pods that have been sent through the controllers to see that they have caught up.
	pulses int
	// mortal is set if the node lifecycle controller runs, and grows if Karpenter does.
	mortal, grows bool
}

func inWorld(t *testing.T, name string, test func(w *world)) {
	t.Run(name, func(t *testing.T) {
		test(newWorld(t, testkit.Get(controlplane.Start(t.Context(), t.TempDir(), "GOGC=400"))))
	})
}

// inMortalWorld gives a node long enough that a busy machine does not kill it.
func inMortalWorld(t *testing.T, name string, test func(w *world)) {
	t.Run(name, func(t *testing.T) {
		w := newWorld(t, testkit.Get(controlplane.StartWithMortalNodes(t.Context(), t.TempDir(), 30*time.Second, "GOGC=400")))
		w.mortal = true
		test(w)
	})
}

func newWorld(t *testing.T, plane *controlplane.Plane) *world {
	w := &world{Plane: plane, t: t, ctx: t.Context()}
	t.Cleanup(w.Stop)
	testkit.Must(w.StartControllers(w.ctx, "deployment-controller", "replicaset-controller", "statefulset-controller", "daemonset-controller", "job-controller",
		"disruption-controller", "resourcequota-controller", "persistentvolume-binder-controller", "persistentvolumeclaim-protection-controller", "taint-eviction-controller",
		"persistentvolume-attach-detach-controller", "endpointslice-controller"))
	w.create(pulseObjects()...)
	return w
}

func (w *world) create(objects ...Object) {
	for _, object := range objects {
		testkit.Get(controlplane.Create(w.ctx, w.Client, object))
	}
}

// forEach works on several cases at a time.
func forEach[T any](cases []T, work func(T)) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, one := range cases {
		group.Go(func() error { work(one); return nil })
	}
	testkit.Must(group.Wait())
}

func (w *world) pods() []corev1.Pod {
	return testkit.Get(w.Client.CoreV1().Pods(metav1.NamespaceAll).List(w.ctx, metav1.ListOptions{})).Items
}

func (w *world) patchDeployment(namespace, name, patch string) {
	testkit.Get(w.Client.AppsV1().Deployments(namespace).Patch(w.ctx, name, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}))
}

func (w *world) createQuota(namespace string, hard corev1.ResourceList) {
	quota := &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: hard}}
	(&Cluster{}).Add(quota, "v1", "ResourceQuota", namespace+"/quota")
	w.create(quota)
}

func (w *world) setQuota(namespace string, hard corev1.ResourceList) {
	patch := fmt.Appendf(nil, `{"spec": {"hard": %s}}`, testkit.Get(json.Marshal(hard)))
	testkit.Get(w.Client.CoreV1().ResourceQuotas(namespace).Patch(w.ctx, "quota", types.MergePatchType, patch, metav1.PatchOptions{}))
}

// cordon also sets the taint, where no node lifecycle controller does.
func (w *world) cordon(node string) {
	if w.patchNode(node, `{"spec": {"unschedulable": true}}`); !w.mortal {
		w.patchNode(node, `{"spec": {"taints": [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]}}`)
	}
	w.awaitTaints(node, 1)
}

func (w *world) uncordon(node string) {
	if w.patchNode(node, `{"spec": {"unschedulable": null}}`); !w.mortal {
		w.patchNode(node, `{"spec": {"taints": null}}`)
	}
	w.awaitTaints(node, 0)
}

func (w *world) taints(node string) int {
	return len(testkit.Get(w.Client.CoreV1().Nodes().Get(w.ctx, node, metav1.GetOptions{})).Spec.Taints)
}

// awaitTaints waits for so many or more, or for none.
func (w *world) awaitTaints(node string, least int) {
	w.await(func() string {
		if found := w.taints(node); found < least || least == 0 && found > 0 {
			return "the taints of " + node
		}
		return ""
	})
}

func (w *world) patchNode(node, patch string, subresource ...string) {
	testkit.Get(w.Client.CoreV1().Nodes().Patch(w.ctx, node, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...))
}

// exporter lists the cluster once, as with --nodes.fixed unless it grows. A list, unlike a watch, cannot lag.
func (w *world) exporter(moment string) *collector.Exporter {
	if *keepIn != "" {
		w.keep(moment, w.dump())
	}
	config := collector.DefaultConfig()
	config.Kubeconfig, config.NodesFixed = w.Kubeconfig, !w.grows
	return w.load(config)
}

func (w *world) load(config collector.Config) *collector.Exporter {
	x := testkit.Get(collector.New(config))
	testkit.Must(x.Load(w.ctx))
	return x
}

// dump lists every kind that the cases use.
func (w *world) dump() []byte {
	var dump bytes.Buffer
	for _, path := range []string{
		"api/v1/namespaces", "api/v1/nodes", "api/v1/pods", "api/v1/persistentvolumes", "api/v1/persistentvolumeclaims", "api/v1/resourcequotas",
		"apis/apps/v1/deployments", "apis/apps/v1/replicasets", "apis/apps/v1/statefulsets", "apis/apps/v1/daemonsets", "apis/apps/v1/controllerrevisions",
		"apis/storage.k8s.io/v1/storageclasses", "apis/storage.k8s.io/v1/csinodes", "apis/policy/v1/poddisruptionbudgets", "apis/batch/v1/jobs",
		"api/v1/limitranges", "apis/scheduling.k8s.io/v1/priorityclasses", "apis/node.k8s.io/v1/runtimeclasses",
	} {
		dump.Write(testkit.Get(w.Client.CoreV1().RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(w.ctx)))
	}
	return dump.Bytes()
}

func (w *world) keep(moment string, dump []byte) {
	if *keepIn != "" {
		testkit.Must(os.WriteFile(filepath.Join(*keepIn, strings.ReplaceAll(w.t.Name(), "/", "-")+"-"+moment+".json"), dump, 0o600))
	}
}

// tally counts outcomes by name.
type tally map[string]int

func (counts tally) log(t *testing.T) {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&lines, "\n%5d %s", counts[name], name)
	}
	t.Log(lines.String())
}

// require fails the test if the cases are lopsided, since agreement would then say little.
func (counts tally) require(t *testing.T, least int, names ...string) {
	t.Helper()
	for _, name := range names {
		if *caseCount >= enoughCases && counts[name] < least {
			t.Errorf("the cases are lopsided: %q came up %d times, and should %d times or more", name, counts[name], least)
		}
	}
}
