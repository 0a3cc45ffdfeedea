package dump

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// bundle maps paths to contents.
type bundle map[string]string

func (b bundle) with(other bundle) bundle {
	joined := maps.Clone(b)
	maps.Copy(joined, other)
	return joined
}

func (b bundle) tar() string {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	testkit.Must(writer.WriteHeader(&tar.Header{Name: "folder.json/", Typeflag: tar.TypeDir}))
	for _, name := range slices.Sorted(maps.Keys(b)) {
		testkit.Must(writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(b[name]))}))
		testkit.Get(io.WriteString(writer, b[name]))
	}
	testkit.Must(writer.Close())
	return buffer.String()
}

func (b bundle) zip() string {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(b)) {
		testkit.Get(io.WriteString(testkit.Get(writer.Create(name)), b[name]))
	}
	testkit.Must(writer.Close())
	return buffer.String()
}

func (b bundle) folder(t *testing.T) string {
	folder := t.TempDir()
	for name, content := range b {
		testkit.Must(os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		testkit.Must(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return folder
}

// saved returns the bundle's path in each form.
func (b bundle) saved(t *testing.T) []string {
	archives := bundle{"b.tar": b.tar(), "b.tar.gz": zipped(b.tar()), "b.zip": b.zip()}.folder(t)
	return []string{b.folder(t), filepath.Join(archives, "b.tar"), filepath.Join(archives, "b.tar.gz"), filepath.Join(archives, "b.zip")}
}

// laidOut saves the sample's objects under the paths that place gives, with those that share a path in one list.
func laidOut(place func(kind cluster.Kind, namespace, name string) string, encode func(kind cluster.Kind, items []object) string) bundle {
	items, kinds, files := map[string][]object{}, map[string]cluster.Kind{}, bundle{}
	for _, item := range builtInSample() {
		kind, _ := cluster.LookupKind("", item["kind"].(string))
		metadata := item["metadata"].(object)
		namespace, _ := metadata["namespace"].(string)
		delete(item, "kind")
		delete(item, "apiVersion")
		path := place(kind, namespace, metadata["name"].(string))
		items[path], kinds[path] = append(items[path], item), kind
	}
	for path := range items {
		files[path] = encode(kinds[path], items[path])
	}
	return files
}

const stranger = `[{"metadata": {"name": "a", "namespace": "jobs"}, "spec": {"replicas": "many"}}]`

// clutter is what bundles hold beside our kinds.
var clutter = bundle{
	"b/version.json":                        `{"info": {"major": "1"}}`,
	"b/results.yaml":                        "name: smoke\nitems:\n- name: one\n",
	"b/empty.yaml":                          "",
	"b/._pods.json":                         "\x00\x05",
	"b/logs/app.log":                        "{ not data",
	"b/logs/app.json":                       "{\"level\": \"info\"}\n{\"level\": oops\npanic: [\n",
	"b/audit.json":                          `{"kind": "Event", "apiVersion": "audit.k8s.io/v1"}` + "\n" + `{"kind": "Event", "apiVer`,
	"b/redacted.yaml":                       "- kind: Widget\n  metadata:\n    ownerReferences:\n    - kind: Deployment\n  ip: ***HIDDEN***\n",
	"b/nodes.longhorn.io/storage.yaml":      "- apiVersion: longhorn.io/v1beta2\n  ip: ***HIDDEN***\n  kind: Node\n",
	"b/events/shop.json":                    `{"items": [{"namespace": "shop", "reason": "FailedUpdate", "type": "Warning"}]}`,
	"b/nodes/a/cpus.json":                   "cannot read: {",
	"b/namespaces/shop/streams/a.json":      stranger,
	"b/cluster-resources/ingress/jobs.json": stranger,
	"b/cluster-resources/pods-errors.json":  `["could not list"]`,
	"b/resources/ns/jobs/Ingresses.json":    stranger,
	"b/config/configmaps/nodes.json":        stranger,
}

func TestBundlesGiveTheSameObjects(t *testing.T) {
	want := testkit.Get(objectsAt("-", asJSON(sample())))
	array := func(_ cluster.Kind, items []object) string { return asJSON(items) }
	troubleshootNames := strings.NewReplacer("persistentvolumeclaims", "pvcs", "persistentvolumes", "pvs", "storageclasses", "storage-classes",
		"poddisruptionbudgets", "pod-disruption-budgets", "resourcequotas", "resource-quota")
	for name, files := range map[string]bundle{
		"must-gather": laidOut(func(kind cluster.Kind, namespace, _ string) string {
			return filepath.Join("b/namespaces", namespace, "core", kind.Resource()+".yaml")
		}, func(kind cluster.Kind, items []object) string {
			return "---\n" + asYAML(object{"apiVersion": kind.GroupVersion().String(), "kind": kind.String() + "List", "items": items})
		}),
		"troubleshoot": laidOut(func(kind cluster.Kind, namespace, _ string) string {
			return filepath.Join("b/cluster-resources", troubleshootNames.Replace(kind.Resource()), namespace) + ".json"
		}, func(_ cluster.Kind, items []object) string {
			return asJSON(object{"metadata": object{}, "items": items})
		}),
		"old Sonobuoy": laidOut(func(kind cluster.Kind, namespace, _ string) string {
			return "resources/ns/jobs" + namespace + "/" + strings.ToUpper(kind.Resource()[:1]) + kind.Resource()[1:] + ".json"
		}, array),
		"Sonobuoy": laidOut(func(kind cluster.Kind, _, _ string) string {
			return "resources/cluster/" + cmp.Or(kind.Group(), "core") + "_v1_" + kind.Resource() + ".json"
		}, array),
		"Insights": laidOut(func(kind cluster.Kind, namespace, name string) string {
			return filepath.Join("config", kind.Type(), namespace, "x"+name+".json")
		}, func(_ cluster.Kind, items []object) string { return oneLine(items[0]) }),
		"compressed files": laidOut(func(kind cluster.Kind, _, _ string) string { return kind.Permission() + ".YAML.gz" },
			func(_ cluster.Kind, items []object) string { return zipped(asYAML(items)) }),
	} {
		t.Run(name, func(t *testing.T) {
			for _, path := range files.with(clutter).saved(t) {
				var reader Reader
				got, err := readAll(&reader, path)
				if difference := gocmp.Diff(want, got); err != nil || difference != "" || len(reader.Skipped)+len(reader.Unchecked) != len(clutter) || len(reader.Unchecked) != 5 {
					t.Errorf("%s: %v, skipped %q, unchecked %v %.1000s", path, err, reader.Skipped, reader.Unchecked, difference)
				}
			}
		})
	}
}

const node = `{"kind": "Node", "metadata": {"name": "a"}}`

func TestAFileThatBreaksBesideOurKindsEndsABundle(t *testing.T) {
	for name, content := range map[string]string{
		"cut.json":         `{"kind": "List", "items": [` + node + `, {"metadata": {"na`,
		"redacted.yaml":    "kind: Pod\nmetadata: {name: a}\n---\nip: ***HIDDEN***\n",
		"wrong-type.json":  `{"kind": "Deployment", "metadata": {"name": "a"}, "spec": {"replicas": "many"}}`,
		"half-object.yaml": "kind: Pod\nmetadata: {name: a}\n---\nspec: {}\n",
		"later.yaml":       "spec: {}\n---\nkind: Pod\nmetadata: {name: a}\n",
	} {
		for _, path := range (bundle{"a.json": node, name: content}).saved(t) {
			if _, err := objectsAt(path, ""); !strings.Contains(fmt.Sprint(err), name+": ") {
				t.Errorf("%s in %s: got %v", name, filepath.Base(path), err)
			}
		}
	}
}

func TestAnyOtherBrokenFileIsNamedAsUnchecked(t *testing.T) {
	for _, broken := range []struct {
		name, content, cause string
		kinds                cluster.KindSet
	}{
		{"cut.json", `{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"na`, "cut short", 0},
		{"cut.yaml", "apiVersion: v1\nitems:\n- kind: Pod\n  metadata: {name: a}\n", "cut short", 0},
		{"pvcs/shop.json", `[{"meta`, "cut short", cluster.Kinds(cluster.KindClaim)},
		{"nodes/a/cpus.json", `{"cpus": oops}`, "invalid JSON", 0},
		{"redacted.yaml", "apiVersion: v1\nip: ***HIDDEN***\nkind: Pod\n", "line 2: invalid YAML", 0},
		{"key-twice.yaml", "kind: Pod\nspec: {}\nspec: {}\n", "given twice", 0},
		{"damaged.json.gz", zipped(strings.Repeat(node, 100))[:30], "damaged", 0},
		{"header.json.gz", "\x1f\x8b", "damaged", 0},
		{"packed.json", xz, "no format that can be read", 0},
		{"vast.json", `{"padding": "` + strings.Repeat("x", 5<<20) + `"}`, "limit of 4 MiB", 0},
	} {
		for _, path := range (bundle{broken.name: broken.content, "z.json": node}).saved(t) {
			var reader Reader
			objects, err := readAll(&reader, path)
			if err != nil || len(objects) != 1 || len(reader.Unchecked) != 1 || len(reader.Skipped) != 0 || reader.Unreadable != broken.kinds ||
				!strings.HasSuffix(reader.Unchecked[0].Name, broken.name) || !strings.Contains(reader.Unchecked[0].Cause.Error(), broken.cause) {
				t.Errorf("%s in %s: %v, %d objects, %+v", broken.name, filepath.Base(path), err, len(objects), reader.Notes)
			}
		}
		if _, err := objectsAt(bundle{broken.name: broken.content}.folder(t), ""); !strings.Contains(fmt.Sprint(err), broken.cause) {
			t.Errorf("%s alone: %v", broken.name, err)
		}
	}
}

func TestBrokenArchives(t *testing.T) {
	files := bundle{"a.json": node, "b.json": node}
	compressed := zipped(files.tar())
	for archive, want := range map[string]string{
		files.tar()[:3*512]:                         "cut short", // between its two files
		files.tar()[:2*512+10]:                      "cut short",
		compressed[:len(compressed)-4]:              "cut short",
		files.zip()[:100]:                           "cut short",
		bundle{"logs/app.log": "text"}.tar():        "holds no Kubernetes objects",
		compressed[:len(compressed)-8] + "12345678": "damaged",
	} {
		if _, err := objectsAt("-", archive); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := readAll(&Reader{Stdin: io.MultiReader(strings.NewReader(files.zip()))}, "-"); !strings.Contains(fmt.Sprint(err), "from a pipe") {
		t.Errorf("got %v", err)
	}
}

func TestLimitsCoverAWholeArchive(t *testing.T) {
	small := defaultLimits
	small.bytes, small.objects = 1<<20, 1000
	large, many := strings.Repeat("# padding\n", 40_000), strings.Repeat("{}", 400)
	for archive, want := range map[string]string{
		bundle{"a.yaml": large, "b.yaml": large, "c.yaml.gz": zipped(large)}.zip(): "larger than the limit of 1 MiB",
		zipped(bundle{"a.log": large, "b.log": large, "c.yaml": large}.tar()):      "larger than the limit of 1 MiB",
		bundle{"a.json": many, "b.json": many, "c.json": many}.tar():               "more objects than the limit of 1000",
	} {
		if _, err := readAll(&Reader{Stdin: strings.NewReader(archive), limits: small}, "-"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestManifestsInABundleAreNotPods(t *testing.T) {
	sink, files := newSink(), bundle{"a.json": node, "host/manifests/etcd.yaml": "kind: Pod\nmetadata: {name: etcd}\nspec: {}\nstatus: {}\n"}
	if contents := testkit.Get(Load([]string{files.folder(t)}, nil, sink, nil)); sink.Store.Count(cluster.KindPod) != 0 || len(contents.Skipped) != 1 {
		t.Errorf("got %+v", contents)
	}
}

func FuzzArchive(f *testing.F) {
	for name, content := range clutter {
		files := bundle{name: content, "pods/shop.json": `[{"metadata": {"name": "a", "uid": "1"}}]`}
		f.Add([]byte(files.tar()))
		f.Add([]byte(zipped(files.tar())))
		f.Add([]byte(files.zip()))
	}
	f.Fuzz(readsOrExplains)
}
