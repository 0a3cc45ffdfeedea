package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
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

func TestWhatIfAnswersInItsFirstLines(t *testing.T) {
	c := &fixture.Cluster{}
	for i := range 10 {
		node := c.Node(fmt.Sprint("n", i), fmt.Sprint("zone-", i%5)).Name
		c.Deployment("shop/large-"+node, 1, fixture.Requests("cpu", "5")).On(node)
		c.Deployment("shop/small-"+node, 1).On("n0")
	}
	c.StatefulSet("shop/db", 2).On("n1", "n2")
	const zones = " --lose topology.kubernetes.io/zone --each"
	for args, want := range map[string]struct {
		code int
		says []string
	}{
		"--drain n0":                               {exitFindings, []string{"available pods: shop/large-n0.\nThat is so unless nodes are added. It takes 1 more node: 1 in zone-0 like n0."}},
		"--drain n0 --nodes.add":                   {exitOK, []string{"\nIt takes 1 more node", "11 workloads, told by the first", "!Its only available pod, small-n1"}},
		"--drain n0 --nodes.fixed":                 {exitFindings, []string{"!unless nodes", "!more node"}},
		"--drain n0 --drain n1 --drain n2":         {exitFindings, []string{"These fall short only for want of nodes", "!Add a node"}},
		"--lose n1 --nodes.add":                    {exitFindings, []string{"shop/db: 2 of 2 available before, 1 after"}},
		"--lose n1 --nodes.add --fail-on down":     {exitOK, nil},
		"--lose n1 --fail-on down":                 {exitFindings, nil},
		zones:                                      {exitFindings, []string{"zone-0  zone-1", "0/1*", "Losing zone-4 takes 2 more nodes"}},
		zones + " --nodes.add":                     {exitFindings, []string{"statefulset shop/db  ok      1/2     1/2     ok      ok\n", "!*"}},
		zones + " --nodes.add --fail-on down":      {exitOK, nil},
		zones + " -o json":                         {exitFindings, []string{`"domain": "zone-3"`, `"nodes_needed"`}},
		"--lose kubernetes.io/hostname --each":     {exitFindings, []string{"SHORT WITHOUT", "1/2    n1, n2\n"}},
		"--lose rack --each":                       {exitError, []string{`no node has the label "rack"`}},
		"--lose a=b --each":                        {exitError, []string{"a label's key"}},
		"--drain n0 --nodes.add --nodes.fixed":     {exitError, []string{"contradict"}},
		"--drain n3 --drain n4 --nodes.add -ojson": {exitOK, []string{`"nodes_added": [`, `"like": "n3"`, `"zone": "zone-3"`, `"count": 1`}},
	} {
		got := execute(t, string(c.JSON()), strings.Fields("whatif --snapshot - "+args)...)
		if testkit.Says(t, got.out+got.err, want.says...); got.code != want.code {
			t.Errorf("%s: want exit %d, got %v", args, want.code, got)
		}
	}
}
