package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestExplainAndWhatIfCommands(t *testing.T) {
	twins := fixture.Demo()
	twins.StatefulSet("shop/cart", 0)
	twins.Node("bell", "zone-\a\x1b[31m")
	twins.Deployment("shop/loud", 1).On("bell").Waiting("CreateContainerConfigError", fixture.Age).Saying("red \x1b[31m")
	for _, test := range []struct {
		args string
		want result
	}{
		{"explain checkout -n shop", result{exitOK, "OOMKilled at its memory limit of 256Mi", ""}},
		{"explain deploy/checkout", result{exitOK, "like checkout-7c9d8f6b2-p1", ""}},
		{"explain deployments.apps/checkout", result{exitOK, "0 of 2 pods available", ""}},
		{"explain pod/kafka-0", result{exitOK, "statefulset data/kafka", ""}},
		{"explain job/backup-29935320", result{exitOK, "cronjob batch/backup", ""}},
		{"explain probe", result{exitOK, "Port 9100/TCP is held by daemonset monitoring/node-agent", ""}},
		{"explain postgres", result{exitOK, "Claim data-postgres-0 has 10Gi", ""}},
		{"explain catalog", result{exitOK, "3 of 3 pods available. It has no finding.", ""}},
		{"explain loud", result{exitOK, `zone-\a\x1b[31m`, ""}},
		{"explain cart", result{exitError, "", "deployment/cart -n shop, statefulset/cart -n shop"}},
		{"explain chekout -n shop", result{exitError, "", "the nearest names are deployment/checkout -n shop"}},
		{"explain kafka -n shop", result{exitError, "", "the nearest names are statefulset/kafka -n data"}},
		{"explain", result{exitError, "", "required argument 'workload'"}},

		{"whatif --drain a3", result{exitFindings, "Draining a3 does not finish", ""}},
		{"whatif --drain a3 -n edge", result{exitFindings, "keep-licences", ""}},
		{"whatif --drain bell", result{exitOK, "Draining bell finishes. No workload ends with fewer available pods.", ""}},
		{"whatif --lose topology.kubernetes.io/zone=zone-b", result{exitFindings, "after, unless nodes are added", ""}},
		{"whatif --drain pool=edge --each", result{exitFindings, "Draining a1, b1, c1, one at a time, does not finish", ""}},
		{"whatif --drain nowhere", result{exitError, "", `--drain "nowhere" matches no node`}},
		{"whatif --lose pool=none", result{exitError, "", `--lose "pool=none" matches no node`}},
		{"whatif --lose a=b=c", result{exitError, "", "is not a label selector"}},
		{"whatif", result{exitError, "", "needs --drain or --lose"}},
		{"whatif --lose a1 --each", result{exitError, "", "needs --drain"}},
	} {
		got := execute(t, string(twins.JSON()), append(strings.Fields(test.args), "--snapshot", "-")...)
		if got.code != test.want.code || !strings.Contains(got.out, test.want.out) || !strings.Contains(got.err, test.want.err) || strings.ContainsAny(got.out, "\a\x1b") {
			t.Errorf("%s: want %+v, got %+v", test.args, test.want, got)
		}
	}
}

func TestWhatIfSaysWhatItCouldNotSee(t *testing.T) {
	got := execute(t, string(fixture.Demo().Without("PodDisruptionBudget").JSON()), "whatif", "--drain", "a3", "--snapshot", "-")
	if !strings.Contains(got.out, "PodDisruptionBudgets could not be seen") {
		t.Errorf("%+v", got)
	}
	if got = execute(t, string(fixture.Demo().Without("Pod").JSON()), "whatif", "--drain", "a3", "--snapshot", "-"); got.code != exitError {
		t.Errorf("%+v", got)
	}
}

func TestCheckAndExplainSayTheSameWords(t *testing.T) {
	var checked struct {
		Alerts []struct{ Labels, Annotations map[string]string }
	}
	if err := json.Unmarshal([]byte(execute(t, "", "check", "--demo", "-o", "json").out), &checked); err != nil || len(checked.Alerts) < 20 {
		t.Fatal(err, len(checked.Alerts))
	}
	for _, alert := range checked.Alerts {
		var story collector.Explanation
		told := execute(t, "", "explain", alert.Labels["workload_type"]+"/"+alert.Labels["workload"], "-n", alert.Labels["namespace"], "--demo", "-o", "json")
		if err := json.Unmarshal([]byte(told.out), &story); err != nil {
			t.Fatal(err, told.err)
		}
		same := false
		for _, found := range story.Findings {
			same = same || strings.HasSuffix(alert.Annotations["description"], found.Cause+": "+found.Evidence+" "+found.Remedy)
		}
		for _, culprit := range story.Culprits {
			same = same || alert.Annotations["description"] == culprit.Evidence+" "+culprit.Remedy
		}
		if !same {
			t.Errorf("check says %q, and explain %+v", alert.Annotations["description"], story.Findings)
		}
	}
}
