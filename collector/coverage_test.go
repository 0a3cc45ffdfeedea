package collector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func refusal(resource string) string {
	return "Error from server (Forbidden): " + resource + " is forbidden\n"
}

func coverageOf(t *testing.T, dump string, namespaces ...string) Coverage {
	t.Helper()
	exporter, _ := load(t, []byte(dump), func(config *Config) { config.Namespaces = namespaces })
	return exporter.Coverage()
}

func oneDeployment() *Cluster {
	c := threeNodes()
	c.Namespace("empty")
	c.Deployment("shop/web", 1).On("a")
	return c
}

func TestCoverageTellsBlindnessFromEmptiness(t *testing.T) {
	whole, nodes := string(oneDeployment().JSON()), string(threeNodes().JSON())
	for name, test := range map[string]struct {
		coverage Coverage
		want     string
	}{
		"a whole dump":       {coverageOf(t, whole), "<nil>"},
		"an empty namespace": {coverageOf(t, whole, "empty"), "<nil>"},
		"one good namespace": {coverageOf(t, whole, "shop", "shopp"), "<nil>"},
		"no such namespace":  {coverageOf(t, whole, "shopp"), "no namespace named shopp"},
		"pods left out":      {coverageOf(t, string(oneDeployment().Without("Pod").JSON())), "Pods are missing"},
		"pods forbidden":     {coverageOf(t, refusal("pods")+nodes), "Pods are missing or forbidden"},
		"only nodes":         {coverageOf(t, nodes), "no Pods and no workloads"},
	} {
		if got := fmt.Sprint(test.coverage.Blind); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCoverageNamesAllThatWasSkippedAndOnlyThat(t *testing.T) {
	c := oneDeployment()
	agent := c.DaemonSet("shop/agent")
	agent.On("a", "b", "c")
	c.BoundClaim("shop/data", "a")
	whole := string(c.Without("ControllerRevision").Without("StorageClass").JSON())
	for name, test := range map[string]struct {
		coverage Coverage
		want     []string
	}{
		"kinds that nothing needs": {coverageOf(t, whole), nil},
		"a refused kind":           {coverageOf(t, refusal("cronjobs.batch")+whole), []string{"CronJob"}},
		"a partly refused kind":    {coverageOf(t, refusal("pods")+whole), []string{"the Pod objects that kubectl could not list"}},
		"partly refused claims":    {coverageOf(t, refusal("persistentvolumeclaims")+whole), []string{"PersistentVolumeClaim"}},
		"a kind that is not read":  {coverageOf(t, refusal("secrets")+whole), nil},
		"a mistyped namespace":     {coverageOf(t, whole, "shop", "shopp"), []string{"namespace shopp (not found)"}},
	} {
		if got := slices.Concat(test.coverage.MissingKinds, test.coverage.MissingOptionalKinds, test.coverage.Unseen); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	for _, object := range c.Objects {
		if pod, isPod := object.(*corev1.Pod); isPod && pod.Spec.NodeName == "c" {
			pod.Labels[cluster.LabelTemplateGeneration] = "0"
		}
	}
	if got := coverageOf(t, string(c.Without("ControllerRevision").JSON())).MissingKinds; !slices.Equal(got, []string{"ControllerRevision"}) {
		t.Errorf("with a pod of an earlier template: got %q", got)
	}
}

func TestAWorkloadWhosePodsAreMissingIsNamedAndNotCalledDown(t *testing.T) {
	c := oneDeployment()
	c.Deployment("bank/till", 2).On("a", "b")
	c.Objects = slices.DeleteFunc(c.Objects, func(object Object) bool { return KindOf(object) == "Pod" && object.GetNamespace() == "bank" })
	exporter, _ := load(t, c.JSON())
	if got := exporter.Coverage(); got.Workloads != 1 || !slices.Equal(got.IncompleteWorkloads, []string{"deployment bank/till"}) {
		t.Errorf("got %+v", got)
	}
	check(t, text(t, exporter), `workload_condition{workload="till"} none`)
	if got := testkit.Get(exporter.WhatIf(Scenario{Lose: []string{"b"}})).NotSeen; !slices.Contains(got, "pods of deployment bank/till") {
		t.Errorf("whatif did not see %q", got)
	}
	if got := coverageOf(t, string(c.JSON()), "bank").Blind; !strings.Contains(fmt.Sprint(got), "such as deployment bank/till") {
		t.Errorf("got %v", got)
	}
}

func TestOptionalKindsAreAbsentOrRefused(t *testing.T) {
	const noQuotas = `{"apiVersion": "v1", "kind": "ResourceQuotaList", "items": []}`
	got := coverageOf(t, refusal("events")+noQuotas+string(oneDeployment().JSON()))
	if !slices.Equal(got.AbsentKinds, []string{"PodDisruptionBudget", "Service", "HorizontalPodAutoscaler"}) || !slices.Equal(got.MissingOptionalKinds, []string{"Event"}) || got.MissingKinds != nil {
		t.Errorf("got %+v", got)
	}
}

func TestTheDocumentedDumpHasEveryKind(t *testing.T) {
	var documented []string
	for _, match := range regexp.MustCompile(`(?m)^kubectl get (\S+)`).FindAllStringSubmatch(testkit.Read(t, "../docs/reference/dumps.md"), -1) {
		documented = append(documented, match[1])
	}
	if got := "kubectl get " + strings.Join(documented, ",") + " "; !strings.HasPrefix(dumpCommand(), got) {
		t.Errorf("docs/reference/dumps.md has %s, but the kinds are those of %s", got, dumpCommand())
	}
}
