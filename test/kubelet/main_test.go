//go:build e2e

package kubelet

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

var slow = flag.Bool("slow", false, "also run the cases that wait minutes for Kubernetes")

// The tests share one node, and take turns.
var (
	plane           *controlplane.Plane
	node            *Node
	binary, address string
	// imageArchive is what `make image` wrote.
	imageArchive string
)

func TestMain(m *testing.M) {
	folder := testkit.Get(os.MkdirTemp("", "kubelet"))
	defer func() { _ = os.RemoveAll(folder) }()
	ctx := context.Background()
	binary, address = testkit.Get(tools.BuildExporter(folder)), controlplane.FreeAddress()
	// An idle guest still uses CPU, so everything is built before it boots.
	testkit.Get(tools.Output(exec.Command("make", "-C", tools.Root(), "image", "DIST="+folder, "IMAGE=", "VERSION=")))
	imageArchive = testkit.Get(filepath.Glob(filepath.Join(folder, "*.oci.tar")))[0]
	plane = testkit.Get(controlplane.StartForRealNodes(ctx, folder))
	defer plane.Stop()
	testkit.Must(plane.StartControllers(ctx))
	defer testkit.Get(controlplane.StartProcess(filepath.Join(folder, "exporter.log"), binary, "--kubeconfig", plane.Kubeconfig, "--web.listen-address", address)).Kill()
	node = testkit.Get(Start(ctx, plane, folder))
	defer node.Stop()
	m.Run()
}
