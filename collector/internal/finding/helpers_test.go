package finding_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	zone     = corev1.LabelTopologyZone
	hostname = corev1.LabelHostname
	minute   = time.Minute
	hour     = time.Hour
)

// evaluate builds on the nodes a, b and c, each in the zone of its name. It returns the findings and the scrape.
func evaluate(t *testing.T, build func(*Cluster)) ([]collector.Finding, string) {
	t.Helper()
	c := &Cluster{}
	for _, name := range []string{"a", "b", "c"} {
		c.Node(name, "zone-"+name)
	}
	build(c)
	return evaluateDump(t, c.JSON())
}

func evaluateDump(t *testing.T, dump []byte) ([]collector.Finding, string) {
	t.Helper()
	config := collector.DefaultConfig()
	config.Snapshots, config.Stdin, config.Now, config.Logger = []string{"-"}, bytes.NewReader(dump), Now, slog.New(slog.DiscardHandler)
	exporter := testkit.Get(collector.New(config))
	testkit.Must(exporter.Load(t.Context()))
	var scrape strings.Builder
	findings := testkit.Get(exporter.Evaluate(&scrape))
	testkit.Says(t, scrape.String(), `!reason="OddObject"`)
	return findings, scrape.String()
}

// told returns the findings of the workload named web as one text. The subject is a topic, a problem, or "" for all.
func told(t *testing.T, build func(*Cluster), subject string) (text string) {
	t.Helper()
	findings, _ := evaluate(t, build)
	for _, found := range findings {
		if found.Name == "web" && slices.Contains([]string{"", found.Topic, found.Problem}, subject) {
			text += fmt.Sprintf("%s: %s %s [%s] pod=%s container=%s node=%s;", found.Cause, found.Evidence, found.Remedy, found.Detail, found.Pod, found.Container, found.Node)
		}
	}
	return text
}

func node(c *Cluster, name string) *corev1.Node {
	return c.Objects[slices.IndexFunc(c.Objects, func(object Object) bool { return object.GetName() == name })].(*corev1.Node)
}

func taint(node *corev1.Node) {
	node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
}

func crashing(c *Cluster) Pod {
	return c.Deployment("shop/web", 1).On("a").Restarted(5, time.Second, minute).BackingOff()
}
