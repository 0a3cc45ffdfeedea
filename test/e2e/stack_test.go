//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

const stackValues = "../../deploy/examples/kube-prometheus-stack.yaml"

type stack struct {
	DefaultRules struct{ Disabled map[string]bool }
	Alertmanager struct{ Config json.RawMessage }
}

// fates gives a real Alertmanager some alerts, and returns for each its receiver, or "muted".
func fates(t *testing.T, values string, alerts map[string]string) map[string]string {
	var parsed stack
	testkit.Must(yaml.Unmarshal([]byte(values), &parsed))
	address := controlplane.FreeAddress()
	process := start(t, testkit.Get(tools.Find("alertmanager")), "--config.file", write(t, "alertmanager.yaml", string(parsed.Alertmanager.Config)),
		"--storage.path", t.TempDir(), "--web.listen-address", address, "--cluster.listen-address=")
	type alert struct {
		Labels, Annotations map[string]string
		Receivers           []struct{ Name string }
		Status              struct{ State string }
	}
	var sent []map[string]map[string]string
	for text := range alerts {
		series := testkit.Parse("alert{" + text + "} 1")[0]
		sent = append(sent, map[string]map[string]string{"labels": series.Labels, "annotations": {"text": text}})
	}
	found, url := map[string]string{}, "http://"+address+"/api/v2/alerts"
	testkit.Must(process.Await(t.Context(), patience, func() error {
		response, err := http.Post(url, "application/json", bytes.NewReader(testkit.Get(json.Marshal(sent))))
		if err != nil {
			return err
		}
		testkit.Must(response.Body.Close())
		if response, err = http.Get(url); err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		var held []alert
		testkit.Must(json.NewDecoder(response.Body).Decode(&held))
		for _, each := range held {
			if found[each.Annotations["text"]] = each.Receivers[0].Name; each.Status.State == "suppressed" {
				found[each.Annotations["text"]] = "muted"
			}
		}
		for text, want := range alerts { // the inhibitor learns of alerts a moment late
			if found[text] == "" || want == "muted" && found[text] != want {
				return fmt.Errorf("%s is %q", text, found[text])
			}
		}
		return nil
	}))
	return found
}

func TestBesideKubePrometheusStack(t *testing.T) {
	t.Parallel()
	const (
		prediction = `alertname="WorkloadWillBlockDrain",severity="info",namespace="quiet",workload="web"`
		namesake   = `alertname="WorkloadDown",severity="warning",namespace="shop",workload="cart"`
	)
	want := map[string]string{
		prediction: "backlog", namesake: "on-call",
		`alertname="WorkloadDown",severity="critical",namespace="shop",workload="web"`:                   "pager",
		`alertname="WorkloadDegraded",severity="warning",namespace="shop",workload="web"`:                "muted",
		`alertname="WorkloadIncident",severity="critical",namespace="shop",workload="db",problem="Down"`: "pager",
		`alertname="WorkloadDown",severity="critical",namespace="shop",workload="db"`:                    "muted",
		`alertname="InfoInhibitor",severity="none",namespace="quiet"`:                                    "null",
		`alertname="Watchdog",severity="none"`:                                                           "null",
		`alertname="CPUThrottlingHigh",severity="info",namespace="quiet"`:                                "muted",
		`alertname="KubePersistentVolumeFillingUp",severity="critical",namespace="shop"`:                 "pager",
		`alertname="KubePersistentVolumeFillingUp",severity="warning",namespace="shop"`:                  "muted",
	}
	values := testkit.Read(t, stackValues)
	if got := fates(t, values, want); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	// The stack's inhibitions, as it ships them, do mute ours.
	want[prediction], want[namesake] = "muted", "muted"
	fates(t, strings.ReplaceAll(values, `, alertname!~"Workload.*"`, ""), want)

	var parsed stack
	testkit.Must(yaml.Unmarshal([]byte(values), &parsed))
	var replaced []string
	for _, row := range regexp.MustCompile("`(Kube\\w+)` \\| Replace").FindAllStringSubmatch(testkit.Read(t, "../../docs/reference/alerts.md"), -1) {
		replaced = append(replaced, row[1])
	}
	if slices.Sort(replaced); !slices.Equal(replaced, slices.Sorted(maps.Keys(parsed.DefaultRules.Disabled))) {
		t.Errorf("the manual replaces %v", replaced)
	}
}
