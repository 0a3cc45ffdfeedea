//go:build e2e

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestKarpenterAtItsLimitAndHeldOff(t *testing.T) {
	t.Parallel()
	if !controlplane.InOwnNetwork(t) {
		return
	}
	testkit.Must(plane.StartKarpenter(t.Context()))
	testkit.Must(plane.Apply(t.Context(), controlplane.NodePool("grown", "9", "a")))
	s := newSite(t, "grown")
	p := startPager(t, hurried, s.exporter)
	s.deploy("mesh", 1)
	s.create((&Cluster{}).Budget("grown/keep-mesh", "mesh", "", "0"))
	s.deploy("notebook", 1, func(template *corev1.PodTemplateSpec) {
		template.Annotations = map[string]string{"karpenter.sh/do-not-disrupt": "true"}
	})
	s.kubectl("wait", "--for=condition=Available", "deployments", "--all", "--timeout", patience.String())
	first := strings.TrimSpace(s.kubectl("get", "nodeclaims", "-o", "name"))

	// The pool may have one node, and that takes one of these pods.
	render := (&Cluster{}).Deployment("grown/render", 2, s.inPool(), Requests("cpu", "5")).Deployment
	render.Annotations["workload-exporter/progress-deadline"] = "20s"
	s.create(render)
	s.eventually(`workload_finding_info{workload="render",remedy="Raise spec.limits of NodePool grown, or free room in that pool. Lower its requests, or scale down other workloads."} 1`)
	const short = `alertname="WorkloadIncident",culprit_kind="capacity",problem="Degraded",workload="render",`
	assertContains(t, p.await(short + `status="firing"`).Annotations["description"], "Karpenter adds no node", "NodePool=grown")
	testkit.Must(plane.Apply(t.Context(), controlplane.NodePool("grown", "80", "a")))
	p.await(short + `status="resolved"`)

	s.kubectl("delete", first, "--wait=false")
	const budget, annotation = `alertname="WorkloadBlocksDrain",workload="mesh",`, `alertname="WorkloadBlocksDrain",workload="notebook",`
	assertContains(t, p.await(budget + `status="firing"`).Annotations["description"], "which Karpenter is draining", "keep-mesh")
	description := p.await(annotation + `status="firing"`).Annotations["description"]
	assertContains(t, description, "An annotation keeps 1 pod", "karpenter.sh/do-not-disrupt")

	_, command, _ := strings.Cut(description, "kubectl ")
	run(t, "kubectl", strings.Fields(command)[:6]...)
	s.kubectl("patch", "pdb/keep-mesh", "-p", `{"spec": {"maxUnavailable": 1}}`)
	p.await(budget + `status="resolved"`)
	p.await(annotation + `status="resolved"`)
	s.kubectl("wait", "--for=delete", first, "--timeout", patience.String())
}
