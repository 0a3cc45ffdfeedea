//go:build grafana

package grafana

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func servePages(t *testing.T, binary string, args ...string) string {
	address := controlplane.FreeAddress()
	process := testkit.Get(controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), binary, append(args, "--web.listen-address", address)...))
	t.Cleanup(process.Kill)
	testkit.Must(process.Await(t.Context(), time.Minute, func() error {
		response, err := http.Get("http://" + address + "/-/ready")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}))
	return "http://" + address
}

func flawsOfPages(t *testing.T, shots ...string) string {
	folder := cmp.Or(os.Getenv("PICTURES"), t.TempDir())
	return testkit.Get(tools.Output(exec.CommandContext(t.Context(), "node", append([]string{"pages.mjs", folder}, shots...)...)))
}

func TestThePagesInChromium(t *testing.T) {
	binary := testkit.Get(tools.BuildExporter(t.TempDir()))
	c, long := &fixture.Cluster{}, strings.Repeat("payments", 30)
	fixture.Kill(c.Node(long, long[:63]))
	c.Node("b", "<img src=x>")
	odd := c.Deployment("shop/"+long, 40, fixture.Image("<script>alert(1)</script>"))
	for range 30 {
		odd.On(long).Unready(time.Hour)
	}
	odd.On("b").Waiting("ErrImagePull", time.Hour)
	odd.Update().Pending(time.Hour, "")
	dump := filepath.Join(t.TempDir(), "dump.json")
	testkit.Must(os.WriteFile(dump, c.Without("Namespace").JSON(), 0o600))

	demo, awkward := servePages(t, binary, "--demo"), servePages(t, binary, "--snapshot", dump, "--no-collector.ports")
	if flaws := flawsOfPages(t, "overview="+demo, "checkout="+demo+"/explain/shop/deployment/checkout", "cart="+demo+"/explain/shop/deployment/cart",
		"indexer="+demo+"/explain/shop/deployment/indexer", "unknown="+demo+"/explain/shop/deployment/chekout", "runbook="+demo+"/runbook#workloaddown",
		"awkward="+awkward, "awkward-story="+awkward+"/explain/shop/deployment/"+long); flaws != "" {
		t.Error(flaws)
	}
}

func TestEachCheckOfAPageCanFail(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`<!doctype html><body style="background:#fff"><img src=x><p style="width:2000px;color:#ddd">pale</p><code class=command>kubectl get pods</code>
			<form><input name=namespace></form><h3>shop/web</h3>`))
	}))
	defer server.Close()
	testkit.Says(t, flawsOfPages(t, "spoiled="+server.URL), "scrolls sideways", "has no style", "has markup", "dark ignores the colour scheme", "too little contrast in P",
		"fetches", "does not select", "cannot be narrowed")
}
