package dump

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func TestRedactedFieldsRefuseOnlyIfTheyAreRead(t *testing.T) {
	for fields, refusal := range map[string]string{
		`"kind": "Node", "status": {"nodeInfo": {"machineID": 0, "bootID": true}, "daemonEndpoints": {"kubeletEndpoint": {"Port": "***"}}}`:  "",
		`"kind": "Pod", "spec": {"containers": [{"env": [{"name": "A", "value": 8080}]}], "volumes": [{"emptyDir": {"sizeLimit": "***"}}]}`:  "",
		`"kind": "Deployment", "spec": {"template": {"metadata": {"annotations": {"port": 80}}, "spec": {"containers": [{"args": "***"}]}}}`: "",
		`"kind": "Event", "count": "***", "firstTimestamp": "***"`:                                                                           "",
		`"kind": "Node", "status": {"nodeInfo": {"machineID": 0}}, "spec": {"unschedulable": "***"}`:                                         "spec.unschedulable",
		`"kind": "Pod", "spec": {"containers": [{"args": 1, "ports": [{"hostPort": "***"}]}]}`:                                               "hostPort",
	} {
		sink := newSink()
		contents, err := Load([]string{"-"}, strings.NewReader(`{"metadata": {"name": "a"}, `+fields+`}`), sink, nil)
		if refusal == "" && (err != nil || contents.Present == 0) || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

// TestUnreadFieldsChangeNoRecord spoils every field that readFields leaves out, in each captured object.
func TestUnreadFieldsChangeNoRecord(t *testing.T) {
	spoiled := 0
	reader := Reader{Visit: func(found Object) (bool, error) {
		kind, builtIn := cluster.LookupKind(found.APIVersion, found.Kind)
		if !builtIn {
			return false, nil
		}
		var clean, generic map[string]any
		testkit.Must(kubejson.Unmarshal(found.JSON, &clean))
		// Managed fields only sharpen some moments, and kubectl leaves them out.
		unstructured.RemoveNestedField(clean, "metadata", "managedFields")
		delete(clean, "firstTimestamp") // an Event's creation stands in for it
		testkit.Must(recode(clean, &generic))
		mendUnread(generic, reflect.TypeOf(kind.New()), func(any, reflect.Type) any {
			spoiled++
			return [][]bool{{true}}
		})
		// A template is compared as a whole. The pods show which of its fields are read.
		for _, path := range [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
			if template, has, _ := unstructured.NestedFieldNoCopy(clean, path...); has {
				parent, _, _ := unstructured.NestedFieldNoCopy(generic, path[:len(path)-1]...)
				parent.(object)["template"] = template
			}
		}
		want, got := kind.New(), kind.New()
		testkit.Must(recode(clean, want))
		if err := decode(testkit.Get(json.Marshal(generic)), got); err != nil {
			return true, err
		}
		if !reflect.DeepEqual(convert.Record(got), convert.Record(want)) {
			return true, errors.New("its record needs a field that readFields lacks")
		}
		return true, nil
	}}
	for _, path := range testkit.Get(filepath.Glob(filepath.Join(tools.Root(), "test", "clusters", "*.yaml.gz"))) {
		if err := reader.Read(path); err != nil {
			t.Error(err)
		}
	}
	if spoiled < 1000 {
		t.Errorf("only %d fields were spoiled", spoiled)
	}
}
