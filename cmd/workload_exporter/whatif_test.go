package main

import (
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestWhatIfIsUncertainWithoutAKindThatCouldChangeItsAnswer(t *testing.T) {
	c := &fixture.Cluster{}
	c.Node("a", "")
	c.Node("b", "")
	c.Deployment("shop/web", 2).On("a", "b")
	c.Node("c", "")
	c.Disk("shop/data")
	c.Deployment("shop/db", 1, fixture.Mounts("data")).On("c")
	for _, test := range []struct {
		forbidden, args string
		want            result
	}{
		{"poddisruptionbudgets.policy", "--drain a", result{exitError, "Uncertain: PodDisruptionBudget objects", "--allow-unseen"}},
		{"poddisruptionbudgets.policy", "--drain a -o json", result{exitError, `"forbidden": [`, "PodDisruptionBudget"}},
		{"poddisruptionbudgets.policy", "--drain a --allow-unseen", result{exitOK, "Uncertain: PodDisruptionBudget objects", ""}},
		{"poddisruptionbudgets.policy", "--drain a --drain b --drain c --allow-unseen", result{exitFindings, "Uncertain", ""}},
		{"poddisruptionbudgets.policy", "--lose a", result{exitOK, "no workload ends with fewer", ""}},
		{"resourcequotas", "--lose a", result{exitError, "Uncertain: ResourceQuota objects", ""}},
		{"persistentvolumes", "--drain a", result{exitOK, "finishes", ""}},
		{"csinodes.storage.k8s.io", "--drain a", result{exitOK, "finishes", ""}},
		{"csinodes.storage.k8s.io", "--drain c", result{exitError, "Uncertain: CSINode objects", ""}},
		{"events", "--drain a", result{exitOK, "finishes", ""}},
		{"events", "--drain a --no-collector.drain", result{exitError, "Uncertain: PodDisruptionBudget objects", ""}},
	} {
		resource, group, _ := strings.Cut(test.forbidden, ".")
		refusal := "Error from server (Forbidden): " + test.forbidden + ` is forbidden: User "ci" cannot list resource "` + resource + `" in API group "` + group + `" at the cluster scope`
		got := execute(t, string(c.JSON())+"\n"+refusal+"\n", strings.Fields("whatif --snapshot - "+test.args)...)
		if got.code != test.want.code || !strings.Contains(got.out, test.want.out) || !strings.Contains(got.err, test.want.err) {
			t.Errorf("%s without %s: want %v, got %v", test.args, test.forbidden, test.want, got)
		}
	}
}
