//go:build e2e

// Package e2e runs the built exporter against a real control plane.
package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

var (
	binary string
	// plane has a scheduler, controllers and a kubelet. Each test keeps to its own namespace and nodes.
	plane *controlplane.Plane
)

// patience bounds every wait. It is no measure of speed.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	folder := testkit.Get(os.MkdirTemp("", "e2e"))
	defer func() { _ = os.RemoveAll(folder) }()
	var flags []string
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = []string{"-race"}
	}
	binary = testkit.Get(tools.BuildExporter(folder, flags...))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	plane = testkit.Get(controlplane.Start(ctx, folder))
	defer plane.Stop()
	if err := plane.StartControllers(ctx); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.Must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// run runs kubectl or helm as the administrator.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := tools.Run(t.Context(), program, append([]string{"--kubeconfig", plane.Kubeconfig}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func start(t *testing.T, path string, args ...string) *controlplane.Process {
	process := testkit.Get(controlplane.StartProcess(filepath.Join(t.TempDir(), "log"), path, args...))
	t.Cleanup(process.Kill)
	return process
}

// once runs `metrics` or `check` and returns all that it prints.
func once(args ...string) (output string, code int) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, binary, args...)
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

type exporter struct {
	*controlplane.Process
	t       *testing.T
	address string
}

func startExporter(t *testing.T, kubeconfig string, args ...string) *exporter {
	address := controlplane.FreeAddress()
	if kubeconfig != "" {
		args = append(args, "--kubeconfig", kubeconfig)
	}
	x := &exporter{start(t, binary, append(args, "--web.listen-address", address)...), t, address}
	x.await(func() error { return x.answers("/-/healthy", http.StatusOK) })
	t.Cleanup(func() {
		if code := x.Signal(syscall.SIGTERM); code != 0 {
			t.Errorf("exit code %d after SIGTERM:\n%s", code, x.Log())
		}
	})
	return x
}

func (x *exporter) await(check func() error) {
	x.t.Helper()
	if err := x.Await(x.t.Context(), patience, check); err != nil {
		x.t.Fatal(err)
	}
}

func (x *exporter) get(path string) (status int, body string) {
	response, err := http.Get("http://" + x.address + path)
	if err != nil {
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func (x *exporter) answers(path string, want int) error {
	if status, _ := x.get(path); status != want {
		return fmt.Errorf("%s answers %d, not %d", path, status, want)
	}
	return nil
}

func (x *exporter) metrics() string {
	_, metrics := x.get("/metrics")
	return metrics
}

// eventually waits until one scrape meets all the expectations.
func (x *exporter) eventually(expectations string) {
	x.t.Helper()
	x.await(func() error {
		return testkit.Check(testkit.Parse(x.metrics()), expectations+"\nworkload_exporter_build_info 1")
	})
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}
