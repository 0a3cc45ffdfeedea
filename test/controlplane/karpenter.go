package controlplane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/test/tools"
)

// instanceTypes offers one machine in three zones. Once the kubelet has its share, that has the size of a fixture's node.
func instanceTypes() []byte {
	var offerings []string
	for _, zone := range []string{"a", "b", "c"} {
		offerings = append(offerings, fmt.Sprintf(`{"price": 1, "requirements": [{"key": "karpenter.sh/capacity-type", "operator": "In", "values": ["on-demand"]},
			{"key": "topology.kubernetes.io/zone", "operator": "In", "values": [%q]}]}`, zone))
	}
	return fmt.Appendf(nil, `[{"name": "standard", "architecture": "amd64", "operatingSystems": ["linux"],
		"resources": {"cpu": "8100m", "memory": "32778Mi"}, "offerings": [%s]}]`, strings.Join(offerings, ","))
}

// StartKarpenter runs Karpenter with the provider that makes Node objects and no machines. It listens on every address, so the test must be InOwnNetwork.
func (p *Plane) StartKarpenter(ctx context.Context) error {
	locate := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/karpenter")
	locate.Dir, locate.Env = filepath.Join(tools.Root(), "test", "tools", "karpenter"), append(os.Environ(), "GOTOOLCHAIN=auto")
	module, err := tools.Output(locate)
	if err != nil {
		return err
	}
	for _, crds := range []string{"pkg/apis/crds", "kwok/apis/crds"} {
		if err := p.kubectl(ctx, "create", "-f", filepath.Join(strings.TrimSpace(module), crds)); err != nil {
			return err
		}
	}
	if err := p.kubectl(ctx, "wait", "--for=condition=Established", "crd", "--all"); err != nil {
		return err
	}
	if err := p.Apply(ctx, `{"apiVersion": "karpenter.kwok.sh/v1alpha1", "kind": "KWOKNodeClass", "metadata": {"name": "default"}}`); err != nil {
		return err
	}
	path, err := tools.Find("karpenter")
	if err != nil {
		return err
	}
	if err := os.WriteFile(p.file("instance-types.json"), instanceTypes(), 0o600); err != nil {
		return err
	}
	process, err := StartProcess(p.file("karpenter.log"), "env", "KUBECONFIG="+p.Kubeconfig, path, "--disable-leader-election",
		"--instance-types-file-path", p.file("instance-types.json"), "--batch-idle-duration=100ms", "--batch-max-duration=1s")
	if err != nil {
		return err
	}
	p.others = append(p.others, process)
	return process.Await(ctx, 2*time.Minute, func() error {
		if !strings.Contains(process.Log(), "Starting workers") {
			return errors.New("its controllers have not started")
		}
		return nil
	})
}

// NodePool returns a pool whose nodes have the label pool=name, and which removes none by itself.
func NodePool(name, cpuLimit string, zones ...string) string {
	listed, _ := json.Marshal(zones) // strings always can be
	return fmt.Sprintf(`{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": %[1]q}, "spec": {
		"limits": {"cpu": %[2]q}, "disruption": {"consolidateAfter": "Never", "budgets": [{"nodes": "0"}]},
		"template": {"metadata": {"labels": {"pool": %[1]q}}, "spec": {
			"nodeClassRef": {"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": "default"},
			"requirements": [{"key": "topology.kubernetes.io/zone", "operator": "In", "values": %[3]s}]}}}}`, name, cpuLimit, listed)
}

// Apply applies objects of any kind.
func (p *Plane) Apply(ctx context.Context, objects ...string) error {
	if err := os.WriteFile(p.file("applied.json"), []byte(strings.Join(objects, "\n")), 0o600); err != nil {
		return err
	}
	return p.kubectl(ctx, "apply", "--server-side", "-f", p.file("applied.json"))
}

func (p *Plane) kubectl(ctx context.Context, args ...string) error {
	_, err := tools.Run(ctx, "kubectl", append([]string{"--kubeconfig", p.Kubeconfig}, args...)...)
	return err
}
