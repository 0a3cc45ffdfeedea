//go:build e2e

package kubelet

import (
	"errors"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestChartRunsFromTheImportedImage(t *testing.T) {
	testkit.Must(node.Import(imageArchive))
	s := newScene(t, "monitoring")
	s.run("kubectl", "label", "namespace", s.namespace, "pod-security.kubernetes.io/enforce=restricted")
	install := func(values ...string) (podIP string) {
		s.run("helm", append([]string{"upgrade", "--install", "workload-exporter", "../../deploy/chart"}, values...)...)
		s.run("kubectl", "rollout", "status", "deployment/workload-exporter", "--timeout", timeout.String())
		addresses := strings.Fields(s.run("kubectl", "get", "pods", "--sort-by", ".metadata.creationTimestamp", "-o", "jsonpath={.items[*].status.podIP}"))
		return addresses[len(addresses)-1]
	}
	// The pod reads the cluster with its own service account, and so sees itself.
	scrape := "wget -qO- http://" + install() + ":10187/metrics | grep ^workload_replicas_available"
	s.await(func() error {
		metrics, err := node.Run(scrape)
		return errors.Join(err, testkit.Check(testkit.Parse(metrics), `workload_replicas_available{workload="workload-exporter"} 1`))
	})
	s.alerts("ALERTS none")

	// The rollout ends only if the kubelet's probes pass over TLS.
	certificate := []string{"create", "secret", "generic", "certificate"}
	for key, content := range controlplane.SelfSigned("workload-exporter.monitoring.svc") {
		certificate = append(certificate, "--from-literal", key+"="+content)
	}
	s.run("kubectl", certificate...)
	s.run("kubectl", "create", "secret", "generic", "tls-only", "--from-literal", "web-config.yaml=tls_server_config: {cert_file: ../tls/tls.crt, key_file: ../tls/tls.key}")
	install("--set", "webConfig.secretName=tls-only,webConfig.tlsSecretName=certificate")
}
