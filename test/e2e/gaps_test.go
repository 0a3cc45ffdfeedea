//go:build e2e

package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestAnExporterThatIsKilledAgainAndAgainStillPages(t *testing.T) {
	t.Parallel()
	s := newSite(t, "killed", "a")
	s.deploy("crashing", 1, Image("crashing"))
	s.eventually(`workload_unavailable_pods{cause="CrashLoop"} 1`)
	x := startExporter(t, plane.Kubeconfig, "--namespaces", s.name)
	// Neither a life nor a death is as long as the wait.
	const life, death, wait = 3 * time.Second, 3 * time.Second, "for: 30s"
	p := startPager(t, pace{"1s", func(config string) string { return strings.ReplaceAll(hurried.edit(config), " for: 2s", " "+wait) }, patience}, x)

	const page, trouble = `alertname="WorkloadDown",workload="crashing",receiver="pager",`, `alertname="WorkloadExporterDown",receiver="pager",`
	paged := func(labels string) bool {
		found, _ := p.find(labels + `status="firing"`)
		return found != nil
	}
	for kills := 0; !paged(page) || !paged(trouble); kills++ {
		if kills == 30 {
			_, all := p.find(page)
			t.Fatalf("after %d kills, the receivers have only %v", kills, all)
		}
		x.await(func() error { return x.answers("/-/ready", http.StatusOK) })
		time.Sleep(life)
		x.Kill()
		time.Sleep(death)
		x.Process = testkit.Get(controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), binary, x.Command.Args[1:]...))
	}
	x.await(func() error { return x.answers("/-/ready", http.StatusOK) })
	assertContains(t, p.await(page + `status="firing"`).Annotations["description"], "0 of 1 pod available", "CrashLoop")
	p.assertNever(page + `status="resolved"`)
	s.kubectl("set", "image", "deployment/crashing", "app=registry.example/app:v1")
	p.await(page + `status="resolved"`)
}
