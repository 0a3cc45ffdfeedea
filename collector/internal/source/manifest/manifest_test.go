package manifest

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/dump"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func read(manifests string) (*Release, error) {
	return Read([]string{"-"}, strings.NewReader(manifests), "default", nil)
}

// applied returns a dump with the manifests applied to it, and the workloads that they concern.
func applied(running, manifests string) (*cluster.Snapshot, []*cluster.Workload) {
	sink := convert.Sink{Store: cluster.NewStore(), Logger: slog.New(slog.DiscardHandler)}
	testkit.Get(dump.Load([]string{"-"}, strings.NewReader(running), &sink, nil))
	snapshot := sink.Store.Snapshot(cluster.AllKinds)
	return snapshot, testkit.Get(read(manifests)).Apply(snapshot, true)
}

func TestAnUnchangedManifestIsUnchanged(t *testing.T) {
	written, stored := testkit.Read(t, "testdata/written.yaml"), testkit.Read(t, "testdata/stored.json")
	before128 := strings.NewReplacer(`"containerPort": 80`, `"containerPort": 80, "hostPort": 80`, `"containerPort": 81`, `"containerPort": 81, "hostPort": 81`).Replace(stored)
	for _, running := range []string{stored, before128} {
		for manifest, unchanged := range map[string]bool{written: true, running: true, strings.Replace(written, "lun: 0", "lun: 1", 1): false} {
			_, concerned := applied(running, manifest)
			if (concerned[0].Controller.Revision != cluster.UnappliedRevision) != unchanged {
				t.Errorf("want unchanged = %t for %.80q", unchanged, manifest)
			}
		}
	}
}

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app}]}}
`

func TestAWrongTypeIsAnErrorThatNamesIt(t *testing.T) {
	for _, test := range []struct{ old, changed, want string }{
		{"apps/v1", "app/v1", `line 1: Deployment "web": its apiVersion must be apps/v1, not "app/v1"`},
		{"apps/v1", "v1", `not "v1"`},
		{"apps/v1", "apps/v1.", `not "apps/v1."`},
		{"apps/v1", "apps.k8s.io/v1", `not "apps.k8s.io/v1"`},
		{"apps/v1", "extensions/v1beta1", `not "extensions/v1beta1"`},
		{"Deployment", "deployment", `deployment "web": the kind must be written Deployment`},
		{"Deployment", "Deploymnet", `Deploymnet "web": apps/v1 has no such kind`},
		{"Deployment", "Ｄｅｐｌｏｙｍｅｎｔ", "has no such kind"},
		{"Deployment", "HorizontalPodAutoscaler", "must be autoscaling/v2 or autoscaling/v1"},
		{"spec:\n", "kind: Deployment\nspec:\n", `line 4: the key "kind" is given twice`},
	} {
		if _, err := read(strings.Replace(web, test.old, test.changed, 1)); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: want %s, got %v", test.changed, test.want, err)
		}
	}
}

func TestWhatIsNotJudgedIsNamed(t *testing.T) {
	release := testkit.Get(read(strings.Join([]string{
		strings.NewReplacer("apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout").Replace(web),
		strings.NewReplacer("apps/v1", "apps.kruise.io/v1beta1", "Deployment", "StatefulSet").Replace(web),
		"{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db, namespace: data}, spec: {instances: 3}}\n",
		"{apiVersion: v1, kind: Pod, metadata: {name: test}}\n",
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: patch}, spec: {replicas: 2}}\n",
		strings.Replace(web, "replicas", "Replicas", 1),
		"{apiVersion: v1, kind: Service, metadata: {name: web}}\n",
		"{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: web}}\n",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {a: '{"containers": []}'}}`,
	}, "---\n")))
	want := []string{
		"Rollout default/web", "StatefulSet default/web", "Cluster data/db", "Pod default/test",
		"Deployment default/patch (it has no containers)", "the unknown field spec.Replicas of Deployment default/web",
	}
	if !slices.Equal(release.Skipped, want) {
		t.Errorf("skipped %q", release.Skipped)
	}
}

func TestAKustomizationIsPassedOverButABrokenFileIsNot(t *testing.T) {
	folder := t.TempDir()
	write := func(name, content string) string {
		testkit.Must(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
		return filepath.Join(folder, name)
	}
	for _, paths := range [][]string{{folder}, {write("kustomization.yaml", "resources: [web.yaml]\n"), write("web.yaml", web)}} {
		if release := testkit.Get(Read(paths, nil, "default", nil)); len(release.objects) != 1 || len(release.PassedOver) != 1 {
			t.Errorf("got %+v", release)
		}
	}
	write("deployments.yaml", strings.Replace(web, "kind", "Kind", 1))
	if _, err := Read([]string{folder}, nil, "default", nil); !strings.Contains(fmt.Sprint(err), "deployments.yaml: line 1: this object has no kind") {
		t.Errorf("got %v", err)
	}
}

func TestAnAutoscalerBoundsTheReplicas(t *testing.T) {
	autoscaler := func(least, most int) string {
		return fmt.Sprintf(`---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {minReplicas: %d, maxReplicas: %d, scaleTargetRef: {kind: Deployment, name: web}}}`, least, most)
	}
	running, unset := strings.Replace(web, "replicas: 3", "replicas: 7", 1), strings.Replace(web, "replicas: 3", "", 1)
	for manifests, want := range map[string]int32{
		web + autoscaler(5, 9):   5,
		unset + autoscaler(5, 9): 7,
		unset + autoscaler(8, 9): 8,
		unset + autoscaler(2, 4): 4,
		autoscaler(12, 20):       12,
		strings.Replace(web, "replicas: 3", "replicas: 0", 1) + autoscaler(5, 9): 0,
	} {
		if _, concerned := applied(running, manifests); concerned[0].Controller.Replicas != want {
			t.Errorf("want %d, got %+v for %s", want, concerned[0].Controller, manifests)
		}
	}
}

func TestBudgetsClaimsAndQuotasAreApplied(t *testing.T) {
	snapshot, concerned := applied(web+"---\n"+strings.ReplaceAll(web, "web", "other")+`---
{kind: PersistentVolumeClaim, metadata: {name: old}, status: {phase: Lost}}
---
{kind: ResourceQuota, metadata: {name: allowance}, status: {hard: {pods: 5}, used: {pods: 3}}}`, `
- {kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}}
- {kind: PersistentVolumeClaim, metadata: {name: old}}
- {kind: PersistentVolumeClaim, metadata: {name: new}, spec: {storageClassName: fast}}
- {kind: PersistentVolumeClaim, metadata: {name: typo}, spec: {storageClassName: fats}}
- {kind: StorageClass, metadata: {name: fast}}
- {kind: ResourceQuota, metadata: {name: allowance}, spec: {hard: {pods: 10}}}`)
	phase := func(name string) string {
		return string(snapshot.Claims[cluster.Key{Namespace: "default", Name: name}].Phase)
	}
	quota := snapshot.Quotas["default"][0]
	for what, holds := range map[string]bool{
		"the budget is there":             len(snapshot.Budgets["default"]) == 1,
		"only its workload is judged":     len(concerned) == 1 && concerned[0].Name == "web",
		"a claim that exists is as it is": phase("old") == "Lost",
		"a new claim gets a volume":       phase("new") == "Bound",
		"unless its class does not exist": phase("typo") == "Pending",
		"the quota keeps what's used":     quota.Hard[0].Value*3 == quota.Used[0].Value*10,
	} {
		if !holds {
			t.Errorf("untrue: %s", what)
		}
	}
}

func TestAnAnnotationThatOnlyTheClusterHasIsNoChange(t *testing.T) {
	annotated := func(pairs string) string {
		return strings.Replace(web, "{labels: {app: web}}", "{labels: {app: web}, annotations: {"+pairs+"}}", 1)
	}
	stored := func(pairs string) string {
		object := &appsv1.Deployment{}
		testkit.Must(yaml.Unmarshal([]byte(annotated(pairs)), object))
		applyDefaults(&object.Spec.Template.Spec)
		return string(testkit.Get(yaml.Marshal(object)))
	}
	for written, changed := range map[string]bool{"": false, "checksum: a": false, "checksum: b": true, "checksum: a, more: c": true} {
		if _, concerned := applied(stored("checksum: a, restartedAt: yesterday"), annotated(written)); concerned[0].Manifest.NewTemplate != changed {
			t.Errorf("%q: want changed = %t", written, changed)
		}
	}
}
