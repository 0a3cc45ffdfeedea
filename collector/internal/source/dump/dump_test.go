package dump

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

type object = map[string]any

func sample() (objects []object) {
	for _, typed := range fixture.Demo().Objects {
		var generic object
		if err := json.Unmarshal(testkit.Get(json.Marshal(typed)), &generic); err != nil {
			panic(err)
		}
		objects = append(objects, generic)
	}
	return objects
}

func builtInSample() []object {
	return slices.DeleteFunc(sample(), func(item object) bool {
		_, known := cluster.LookupKind(item["apiVersion"].(string), item["kind"].(string))
		return !known
	})
}

func asYAML(value any) string { return string(testkit.Get(yaml.Marshal(value))) }
func asJSON(value any) string {
	return string(testkit.Get(json.MarshalIndent(value, "", "    "))) + "\n"
}
func oneLine(value any) string { return string(testkit.Get(json.Marshal(value))) }

func listOf(objects []object) object {
	return object{"apiVersion": "v1", "kind": "List", "items": objects, "metadata": object{"resourceVersion": ""}}
}

// typedLists returns one list for each kind, whose items name none.
func typedLists() (lists []object) {
	byKind := map[any]object{}
	for _, item := range sample() {
		kind := item["kind"]
		if byKind[kind] == nil {
			byKind[kind] = object{"apiVersion": item["apiVersion"], "kind": fmt.Sprint(kind, "List"), "items": []object{}}
			lists = append(lists, byKind[kind])
		}
		delete(item, "kind")
		delete(item, "apiVersion")
		byKind[kind]["items"] = append(byKind[kind]["items"].([]object), item)
	}
	return lists
}

func each(objects []object, encode func(any) string, separator string) string {
	var parts []string
	for _, item := range objects {
		parts = append(parts, encode(item))
	}
	return strings.Join(parts, separator)
}

func kindFirst(value any) string {
	list := value.(object)
	return fmt.Sprintf("{\n  \"kind\": %q,\n  \"apiVersion\": %q,\n  \"items\": %s}\n", list["kind"], list["apiVersion"], asJSON(list["items"]))
}

func versionFirst(value any) string {
	rest := maps.Clone(value.(object))
	delete(rest, "apiVersion")
	return fmt.Sprintf("apiVersion: %s\n%s", value.(object)["apiVersion"], asYAML(rest))
}

func kindFirstYAML(list object) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nitems:\n%s", list["apiVersion"], list["kind"], asYAML(list["items"]))
}

func zipped(text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	testkit.Get(io.WriteString(writer, text))
	testkit.Must(writer.Close())
	return buffer.String()
}

func utf16(text string, order unicode.Endianness) string {
	return testkit.Get(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text))
}

// readAll returns the objects of the built-in kinds, in a form that can be compared.
func readAll(reader *Reader, path string) ([]string, error) {
	var objects []string
	reader.Visit = func(found Object) (bool, error) {
		kind, known := cluster.LookupKind(found.APIVersion, found.Kind)
		if !known {
			return false, nil
		}
		object := kind.New()
		if err := json.Unmarshal(found.JSON, object); err != nil {
			return true, err
		}
		object.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		objects = append(objects, kind.String()+oneLine(object))
		return true, nil
	}
	err := reader.Read(path)
	slices.Sort(objects)
	return objects, err
}

func objectsAt(path, standardInput string) ([]string, error) {
	return readAll(&Reader{Stdin: strings.NewReader(standardInput)}, path)
}

const containerLog = "==== START logs for container app of pod shop/web ====\n{\"level\": broken\n---\nkind: Pod\nno newline==== END logs for container app of pod shop/web ====\n"

// smallObjects makes the sample's lists count as vast.
var smallObjects = limits{bytes: defaultLimits.bytes, objects: defaultLimits.objects, objectBytes: 8 << 10}

func TestEveryFormGivesTheSameObjects(t *testing.T) {
	objects := sample()
	want := testkit.Get(objectsAt("-", string(fixture.Demo().JSON())))
	if builtIn := len(builtInSample()); len(want) != builtIn {
		t.Fatalf("read %d of %d objects", len(want), builtIn)
	}
	plain, half := asYAML(listOf(objects)), len(objects)/2
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	const warnings = "Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice\nW1225 12:00:00.000001   12 warnings.go:70] x: [\nError from server (Forbidden): secrets is forbidden\n"
	unknown := []object{
		{"apiVersion": "apps.kruise.io/v1beta1", "kind": "StatefulSet", "metadata": object{"name": "x"}, "spec": object{"replicas": "many"}},
		{"apiVersion": "example.com/v1", "kind": "Basket", "metadata": "odd", "items": []string{"apple"}},
	}
	for name, text := range map[string]string{
		"-o yaml":                plain,
		"-o json":                asJSON(listOf(objects)),
		"minified JSON":          oneLine(listOf(objects)),
		"a JSON array":           asJSON(objects),
		"a YAML sequence":        asYAML(objects),
		"several documents":      "%YAML 1.1\n---\n" + each(objects, asYAML, "--- # next\n") + "...\n",
		"end markers":            each(objects, asYAML, "...\n"),
		"content after a marker": "--- " + each(objects, func(value any) string { return "{flow: style, " + oneLine(value)[1:] }, "\n--- "),
		"appended objects":       each(objects, versionFirst, ""),
		"items last":             each(typedLists(), func(value any) string { return kindFirstYAML(value.(object)) }, "---\n"),
		"joined YAML with marks": "\ufeff" + asYAML(listOf(objects[:half])) + "\ufeff" + asYAML(listOf(objects[half:])),
		"concatenated JSON":      each(objects, oneLine, ""),
		"JSON between markers":   each(objects, asJSON, "---\n"),
		"typed lists in YAML":    each(typedLists(), asYAML, "---\n"),
		"typed lists in JSON":    each(typedLists(), asJSON, ""),
		"cluster-info dump":      each(typedLists(), kindFirst, containerLog),
		"appended YAML":          asYAML(listOf(objects[:half])) + asYAML(listOf(objects[half:])),
		"YAML, then JSON":        asYAML(listOf(objects[:half])) + "---\n" + asJSON(listOf(objects[half:])),
		"a list of lists":        asYAML(listOf(typedLists())),
		"indented items":         "kind: List\nitems: # all\n\n  " + strings.ReplaceAll(asYAML(objects), "\n", "\n  "),
		"flow-style YAML":        "---\n{kind: List, items: " + asJSON(objects) + "}",
		"no final newline":       strings.TrimSpace(plain),
		"gzip":                   zipped(plain),
		"CRLF":                   crlf(plain),
		"a byte-order mark":      "\ufeff" + asJSON(listOf(objects[:half])) + "\ufeff" + asJSON(listOf(objects[half:])),
		"PowerShell":             utf16(crlf(plain), unicode.LittleEndian),
		"zipped big-endian JSON": zipped(utf16(asJSON(listOf(objects)), unicode.BigEndian)),
		"warnings above YAML":    warnings + plain,
		"warnings above JSON":    warnings + asJSON(listOf(objects)),
		"empty documents":        "---\n# nothing\n---\nnull\n---\n{}\n---\nkind: List\nitems: []\n---\n" + plain + "---\n",
		"unknown kinds":          each(unknown, asYAML, "---\n") + "---\n" + each(unknown, asJSON, "") + asYAML(listOf(slices.Concat(unknown, objects))),
		"unknown fields":         strings.ReplaceAll(plain, "\n  spec:\n", "\n  future: {a: [1]}\n  spec:\n    novel: true\n"),
	} {
		t.Run(name, func(t *testing.T) {
			for _, limits := range []limits{defaultLimits, smallObjects} {
				if limits == smallObjects && (name == "a list of lists" || name == "flow-style YAML") {
					continue // these are always read whole
				}
				got, err := readAll(&Reader{Stdin: strings.NewReader(text), limits: limits}, "-")
				if difference := cmp.Diff(want, got); err != nil || difference != "" {
					t.Errorf("with %+v: %v %.1000s", limits, err, difference)
				}
			}
		})
	}
}

func TestSpacesInALineLongerThanTheBufferAreKept(t *testing.T) {
	spaces := strings.Repeat(" ", 200<<10)
	pods := testkit.Get(objectsAt("-", asJSON(object{"kind": "Pod", "status": object{"message": spaces}})))
	if !strings.Contains(pods[0], `"`+spaces+`"`) {
		t.Errorf("the message has %d spaces", strings.Count(pods[0], " "))
	}
}

const withAnchors = `kind: PodList
items:
- metadata: {name: a, labels: &labels {app: web, day: 2026-01-01}}
  spec: &spec
    hostNetwork: yes
    nodeName: one
    priority: 0x10
- metadata: {name: b, labels: *labels}
  spec:
    <<: [*spec]
    nodeName: two
- metadata: &third {name: c, labels: *labels}
- metadata: {name: d, labels: &labels {app: other}}
- metadata: {<<: *third, name: e, annotations: *labels}
`

func TestAnchorsReachAcrossItems(t *testing.T) {
	pods := testkit.Get(objectsAt("-", withAnchors))
	if want := `"labels":{"app":"web","day":"2026-01-01"},"annotations":{"app":"other"}`; !strings.Contains(pods[4], want) {
		t.Errorf("no %s in %s", want, pods[4])
	}
	second := pods[1]
	for _, want := range []string{`"app":"web","day":"2026-01-01"`, `"nodeName":"two"`, `"hostNetwork":true`, `"priority":16`} {
		if !strings.Contains(second, want) {
			t.Errorf("no %s in %s", want, second)
		}
	}
}

func TestAVastListGetsPlaceAndCause(t *testing.T) {
	start := "# a comment\napiVersion: v1\nitems:\n" + strings.Repeat("- kind: Pod\n  metadata: &name {name: a}\n", 1000)
	for rest, want := range map[string]string{
		"": "line 2003: the list ends without its kind",
		"- kind: Pod\n  metadata: *name\nkind: List\n": "line 2004: invalid YAML: unknown anchor; in a list of over",
		"- kind: Pod\n  a: b\n   c: d\nkind: List\n":   "line 2006: invalid YAML",
		"- kind: Pod\n  spec: []\nkind: List\n":        `line 2004: Pod "": json: cannot unmarshal array`,
		"kind: List\na: b\na: c\n":                     `line 2006: the key "a" is given twice`,
	} {
		if _, err := readAll(&Reader{Stdin: strings.NewReader(start + rest), limits: smallObjects}, "-"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTheLargestObjectThatAServerStoresIsRead(t *testing.T) {
	variables := slices.Repeat([]object{{"name": "NAME", "value": "a,b,c,d,e,f,g,h,i,j"}}, 50_000)
	pods := listOf([]object{{"kind": "Pod", "spec": object{"containers": []object{{"env": variables}}}}})
	for _, text := range []string{asJSON(pods), asYAML(pods)} {
		if got, err := objectsAt("-", text); err != nil || strings.Count(got[0], "NAME") != len(variables) {
			t.Errorf("for %.20q: %v", text, err)
		}
	}
}

func aliasBomb() string {
	text := "kind: Pod\na0: &a0 [lol, lol]\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

const (
	secret = "hunter2"
	// xz is how such a file starts.
	xz = "\xfd7zXZ\x00\x00\x04"
)

var brokenFiles = []struct{ text, want string }{
	{"", "holds no Kubernetes objects"},
	{"Warning: deprecated\n", "holds no Kubernetes objects"},
	{"kind: Pod\nmetadata: {name: a}\nspec: {}\nmetadata: {name: b}\n", `line 4: the key "metadata" is given twice`},
	{"apiVersion: v1\napiVersion: v1\nkind: Pod\n", `line 2: the key "apiVersion" is given twice`},
	{"apiVersion: v1\nkind: Pod\nmetadata: {name: a}\napiVersion: v1\nspec: {}\n", `line 4: the key "apiVersion" is given twice`},
	{"kind: Pod\r---\rkind: Node\r", "lines end in CR alone"},
	{"```yaml\nkind: Pod\n```\n", "line 1: invalid YAML: found character that cannot start any token, such as a tab or the backtick"},
	{"# web\napiVersion:\u00a0v1\nkind: Pod\n", "line 3: invalid YAML: mapping values are not allowed in this context; look for wrong indentation, a no-break space"},
	{"items:\n- kind: Pod\n- kind: Pod\n  spec: []\nkind: List\n", `line 1: item 2: Pod "": json: cannot unmarshal array`},
	{"items:\n- apiVersion: v1\n\tkind: Pod\nkind: List\n", "line 3: invalid YAML: found a tab character"},
	{"  kind: Pod\nspec: {}\n", "invalid YAML"},
	{"{kind: Pod}\n{kind: Node}\n", "invalid YAML"},
	{"kind: Pod\n---" + secret + "\n", "line 3: invalid YAML"},
	{"kind: Pod\nspec: {{ " + secret + " }}\n", "invalid map key"},
	{"kind: Pod\nspec: {~: " + secret + "}\n", "unsupported map key"},
	{"kind: Pod\nspec: !!int " + secret + "\n", "cannot decode"},
	{"items:\n- kind: Pod\n- kind: Pod\nkind: List\nmetadata:\n  a: b\n   c: d\n", "line 7: invalid YAML"},
	{"kind: Pod\na: &a " + strings.Repeat("x", 1<<20) + "\nb: [*a, *a, *a, *a, *a]\n", "aliases expand past the limit of 4 MiB"},
	{"NAME READY\nweb  1/1\n", "line 1: this is not a Kubernetes object"},
	{"\n\nreplicas: 3\n", "line 3: this object has no kind"},
	{"items:\n- kind: Pod\n  metadata: {name: a}\n- kind: Pod\n  metadata:\n    name: a\n     oops: " + secret + "\nkind: List\n", "line 7: invalid YAML"},
	{"apiVersion: v1\nitems:\n- kind: Pod\n  metadata: {name: a}\n", "line 4: the list ends without its kind"},
	{"{\n \"kind\": \"List\",\n \"items\": [\n  {\"kind\": \"Pod\"", "line 4: the JSON ends in the middle"},
	{"{\n \"kind\": \"List\",\n \"items\": [\n  {\"kind\":\n  oops}]}", "line 5: invalid JSON"},
	{"{\"items\": [\n{},\n{\"metadata\": {\"name\": \"a\"},\n\"spec\": {\"replicas\": \"" + secret + "\"}}\n], \"kind\": \"DeploymentList\"}", `line 3: Deployment "a": json: cannot unmarshal string into Go struct field DeploymentSpec.spec.replicas`},
	{"kind: Pod\nspec: *" + secret + "\n", "unknown anchor"},
	{zipped(strings.Repeat("# padding\n", 1000))[:40], "gzip data is damaged or cut short"},
	{xz, "no format that can be read. Those are JSON and YAML"},
	{xz + strings.Repeat("x", 5<<20), "no format that can be read"},
	{zipped(zipped("kind: Pod")), "no format that can be read"},
	{utf16("kind: Pod\n", unicode.LittleEndian)[2:], "UTF-16 with a byte-order mark"},
	{aliasBomb(), "excessive aliasing"},
	{"kind: Pod\nspec: &self [*self]\n", "invalid YAML"},
	{"kind: Pod\nspec: &self {<<: *self}\n", "invalid YAML"},
	{"kind: Pod\nspec: " + strings.Repeat("[", 20_000), "deeper than the limit"},
	{`{"kind": "Pod", "spec": ` + strings.Repeat("[", 20_000), "deeper than the limit"},
	{zipped(`{"kind": "Pod", "spec": {"containers": [` + strings.Repeat("{},", 2<<20) + "{}]}}"), "larger than the limit of 4 MiB"},
	{zipped(`{"items": [{"kind": "Pod", "spec": {"containers": [` + strings.Repeat("{},\n", 2<<20) + "{}]}}]}"), "larger than the limit of 4 MiB"},
	{zipped("kind: Pod\nspec: {containers: [" + strings.Repeat("{},", 2<<20) + "]}"), "line 1: one object"},
	{zipped("items:\n- kind: Pod\n- kind: Pod\n  spec:\n    containers:\n" + strings.Repeat("    - {}\n", 1<<19)), "line 3: one object"},
	{`{"kind": "Pod", "spec": {"containers": [` + strings.Repeat("0,", mostEntries) + "0]}}", "more entries than the limit of 100000"},
	{"kind: Pod\nspec: {containers: [" + strings.Repeat("~,", mostEntries) + "~]}", "more entries than the limit of 100000"},
}

func TestBrokenFileGetsNamePlaceAndCause(t *testing.T) {
	for _, broken := range brokenFiles {
		path := filepath.Join(t.TempDir(), "dump.yaml")
		testkit.Must(os.WriteFile(path, []byte(broken.text), 0o600))
		_, err := objectsAt(path, "")
		if message := fmt.Sprint(err); !strings.HasPrefix(message, path+": ") || !strings.Contains(message, broken.want) || strings.Contains(message, secret) {
			t.Errorf("for %.60q want %q, got %v", broken.text, broken.want, err)
		}
	}
}

func TestLimitsOnAWholeFile(t *testing.T) {
	small := defaultLimits
	small.bytes, small.objects = 1<<20, 1000
	for text, want := range map[string]string{
		strings.Repeat("{}", 1001):                 "more objects than the limit of 1000",
		strings.Repeat("Warning: again\n", 80_000): "larger than the limit of 1 MiB",
	} {
		if _, err := readAll(&Reader{Stdin: strings.NewReader(text), limits: small}, "-"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestMemoryFollowsRecordsNotText(t *testing.T) {
	const items, itemSize = 500, 16 << 10
	padding := strings.Repeat("x", itemSize)
	for name, form := range map[string][3]string{
		"YAML":       {"items:\n", "- kind: Pod\n  padding: " + padding + "\n", "kind: List\n"},
		"JSON":       {`{"items": [`, `{"kind": "Pod", "padding": "` + padding + `"},`, `null], "kind": "List"}`},
		"documents":  {"", "kind: Pod\npadding: " + padding + "\n---\n", ""},
		"a sequence": {"", "- kind: Pod\n  padding: " + padding + "\n", ""},
		"typed YAML": {"items:\n", "- padding: " + padding + "\n", "kind: PodList\n"},
	} {
		parts := []io.Reader{strings.NewReader(form[0])}
		for range items {
			parts = append(parts, strings.NewReader(form[1]))
		}
		heap := func() int64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc)
		}
		before, seen, grown := heap(), 0, int64(0)
		reader := Reader{Stdin: io.MultiReader(append(parts, strings.NewReader(form[2]))...), limits: limits{1 << 30, 1000, 4 * itemSize}, Visit: func(Object) (bool, error) {
			if seen++; seen == 1 || seen == items {
				grown = max(grown, heap()-before)
			}
			return true, nil
		}}
		testkit.Must(reader.Read("-"))
		if seen != items || grown > items*itemSize/4 {
			t.Errorf("%s: %d items read, holding %d bytes", name, seen, grown)
		}
	}
}

func FuzzRead(f *testing.F) {
	objects := sample()
	for i := 0; i < len(objects); i += 7 {
		f.Add([]byte(asYAML(listOf(objects[i : i+1]))))
		f.Add([]byte(oneLine(objects[i])))
	}
	f.Add([]byte(withAnchors))
	for _, broken := range brokenFiles {
		if len(broken.text) < 1000 {
			f.Add([]byte(broken.text))
		}
	}
	f.Fuzz(readsOrExplains)
}

// readsOrExplains checks that any input gives a snapshot or an error that names it, and never a panic.
func readsOrExplains(t *testing.T, data []byte) {
	sink := newSink()
	sink.CountError = func(kind cluster.Kind, reason string) {
		if reason == convert.ReasonOddObject {
			t.Errorf("a %s made the conversion panic", kind)
		}
	}
	reader := Reader{
		Stdin: bytes.NewReader(data), Visit: newLoader(sink, nil).visit,
		limits: limits{bytes: 1 << 20, objectBytes: 1 << 12, objects: 1000},
	}
	if err := reader.Read("-"); err != nil && !strings.HasPrefix(err.Error(), "standard input: ") {
		t.Errorf("the error does not name the file: %v", err)
	}
	sink.Store.Snapshot(cluster.AllKinds)
}
