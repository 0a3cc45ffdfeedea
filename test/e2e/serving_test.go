//go:build e2e

package e2e

import (
	"testing"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

// The control plane has no metrics API, so the real autoscaler can compute nothing.
func TestAnAutoscalerWithNoMetricsAndAServiceWithNoPod(t *testing.T) {
	t.Parallel()
	s := newSite(t, "serving", "a")
	s.deploy("web", 1)
	s.create((&Cluster{}).Autoscaler(s.name + "/web"))
	s.create((&Cluster{}).Service(s.name+"/web", "wbe"))
	p := startPager(t, hurried, s.exporter)
	const cannotScale, unreachable = `alertname="WorkloadCannotScale",workload="web",`, `alertname="WorkloadUnreachable",workload="web",`
	assertContains(t, p.await(cannotScale + `status="firing"`).Annotations["description"], "FailedGetResourceMetric", "resource metrics API", "metrics-server")
	assertContains(t, p.await(unreachable + `status="firing"`).Annotations["description"], "selects app=wbe, and its pods have app=web")

	s.kubectl("set", "selector", "service/web", "app=web")
	s.kubectl("patch", "hpa/web", "-p", `{"spec": {"maxReplicas": 1}}`)
	p.await(unreachable + `status="resolved"`)
	p.await(cannotScale + `status="resolved"`)
}
