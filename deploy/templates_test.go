package deploy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func TestTheExampleTemplateTellsOneIncident(t *testing.T) {
	const path = "examples/workload-exporter.tmpl"
	testkit.Read(t, path)
	type alert struct {
		Status              string
		Labels, Annotations map[string]string
	}
	victim := func(status, workload, problem string) alert {
		return alert{status, map[string]string{"namespace": "shop", "workload_type": "deployment", "workload": workload, "problem": problem, "team": "pay"},
			map[string]string{"description": "Node n1 is not Ready."}}
	}
	node := map[string]string{"cluster": "eu", "culprit_kind": "node", "culprit": "n1"}
	own := alert{"firing", map[string]string{"alertname": "WorkloadDown"}, map[string]string{"summary": "It is down.", "description": "It crashes.", "explain_url": "https://pages.example/web"}}
	for _, test := range []struct {
		Status      string
		GroupLabels map[string]string
		Alerts      []alert
		want        string
	}{
		{"firing", node, []alert{victim("firing", "cart", "Down"), victim("firing", "(web", "Down"), victim("firing", "cart", "MostlyDown"), victim("resolved", "db", "Down")}, `[FIRING] eu: node n1 affects 2 workloads
Node n1 is not Ready.

Affected:
- deployment shop/cart: Down (team pay)
- deployment shop/(web: Down (team pay)
- deployment shop/cart: MostlyDown (team pay)
No longer affected:
- deployment shop/db: Down (team pay)
`},
		{"resolved", node, []alert{victim("resolved", "db", "Down")}, "[RESOLVED] eu: node n1 no longer affects 1 workload\nNo longer affected:\n- deployment shop/db: Down (team pay)\n"},
		{"firing", nil, []alert{own}, "[FIRING] It is down.\nWorkloadDown (firing): It crashes.\nhttps://pages.example/web\n"},
	} {
		data := filepath.Join(t.TempDir(), "data.json")
		testkit.Must(os.WriteFile(data, testkit.Get(json.Marshal(test)), 0o600))
		got, err := tools.Run(t.Context(), "amtool", "template", "render", "--template.glob="+path, "--template.data="+data,
			`--template.text={{ template "workload_exporter.title" . }}{{ "\n" }}{{ template "workload_exporter.text" . }}`)
		if err != nil || got != test.want {
			t.Errorf("%v\n%s", err, got)
		}
	}
}
