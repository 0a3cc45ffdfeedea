//go:build e2e

package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func shell(t *testing.T, folder string, env []string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir, command.Env = folder, append(os.Environ(), env...)
	output, err := tools.Output(command)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func assertWorksOutsideTheCheckout(t *testing.T, program, version string) {
	t.Helper()
	assertContains(t, shell(t, t.TempDir(), nil, program, "--version"), "version "+version+" ")
	assertContains(t, shell(t, t.TempDir(), nil, program, "check", "--demo", "--fail-on", "never"), "held by daemonset monitoring/node-agent")
}

func TestArchive(t *testing.T) {
	dist := t.TempDir()
	shell(t, tools.Root(), nil, "make", "dist", "VERSION=1.2.3", "DIST="+dist, "DIST_PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	folder := "workload_exporter-1.2.3." + runtime.GOOS + "-" + runtime.GOARCH
	for _, file := range []string{folder + ".tar.gz", "workload-exporter-1.2.3.tgz"} {
		assertContains(t, testkit.Read(t, filepath.Join(dist, "sha256sums.txt")), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(testkit.Read(t, filepath.Join(dist, file)))), file))
	}
	assertContains(t, shell(t, dist, nil, "tar", "-xvzf", folder+".tar.gz"), "rules/workloads.yaml", "dashboards/overview.json", "docs/runbook.md")
	assertWorksOutsideTheCheckout(t, filepath.Join(dist, folder, "workload_exporter"), "1.2.3")
	assertContains(t, run(t, "helm", "template", filepath.Join(dist, "workload-exporter-1.2.3.tgz")), `image: "workload-exporter:1.2.3"`, "grafana_dashboard")
	assertContains(t, run(t, "helm", "template", filepath.Join(dist, "workload-exporter-1.2.3.tgz"), "--set", "prometheusRule.enabled=true"), "alert: WorkloadDown")
}

func TestImage(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	dist, repository := t.TempDir(), server.Listener.Addr().String()+"/team/workload-exporter"
	shell(t, tools.Root(), nil, "make", "image", "VERSION=1.2.3", "DIST="+dist, "IMAGE="+repository)

	reference := testkit.Get(name.NewTag(repository + ":1.2.3"))
	pushed := testkit.Get(remote.Index(reference))
	if err := validate.Index(pushed); err != nil {
		t.Error(err)
	}
	shell(t, dist, nil, "tar", "-xf", "workload-exporter-1.2.3.oci.tar")
	if archived := testkit.Get(testkit.Get(layout.ImageIndexFromPath(dist)).IndexManifest()).Manifests[0].Digest; archived != testkit.Get(pushed.Digest()) {
		t.Errorf("the archive holds %s, not what was pushed", archived)
	}
	for _, architecture := range []string{"amd64", "arm64"} {
		image := testkit.Get(remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture})))
		config, root := testkit.Get(image.ConfigFile()), t.TempDir()
		unpack := exec.Command("tar", "-xvf", "-", "-C", root)
		unpack.Stdin = bytes.NewReader(testkit.Get(io.ReadAll(mutate.Extract(image))))
		if files := testkit.Get(tools.Output(unpack)); files != "workload_exporter\n" || config.Config.User != "65534:65534" {
			t.Errorf("the image holds %q and runs as %q", files, config.Config.User)
		}
		program := filepath.Join(root, config.Config.Entrypoint[0])
		assertContains(t, shell(t, root, nil, "go", "version", "-m", program), "GOARCH="+architecture, "CGO_ENABLED=0")
		if runtime.GOOS == "linux" && runtime.GOARCH == architecture {
			assertWorksOutsideTheCheckout(t, program, "1.2.3")
		}
	}
}

func TestGoInstallFromGit(t *testing.T) {
	const module = "github.com/workloadexporter/workload_exporter"
	repository, bin := t.TempDir(), t.TempDir()
	for file := range strings.Lines(shell(t, tools.Root(), nil, "git", "ls-files", "--cached", "--others", "--exclude-standard")) {
		file = strings.TrimSpace(file)
		if content, err := os.ReadFile(filepath.Join(tools.Root(), file)); err == nil { // it may be deleted but still listed
			testkit.Must(os.MkdirAll(filepath.Dir(filepath.Join(repository, file)), 0o700))
			testkit.Must(os.WriteFile(filepath.Join(repository, file), content, 0o600))
		}
	}
	// A new version each time, or the module cache would answer with an earlier run's code.
	version := fmt.Sprint("0.0.", time.Now().Unix())
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test", "tag v" + version} {
		shell(t, repository, nil, append([]string{"git"}, strings.Fields(args)...)...)
	}
	shell(t, bin, []string{
		"GOBIN=" + bin, "GOPRIVATE=" + path.Dir(module), "GOFLAGS=-modcacherw",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", module+"/cmd/workload_exporter@v"+version)
	t.Cleanup(func() {
		cache, _ := tools.Output(exec.Command("go", "env", "GOMODCACHE"))
		downloaded, _ := filepath.Glob(filepath.Join(strings.TrimSpace(cache), "cache/download", module, "@v/v"+version+".*"))
		for _, leftover := range append(downloaded, filepath.Join(strings.TrimSpace(cache), module+"@v"+version)) {
			_ = os.RemoveAll(leftover)
		}
	})
	assertWorksOutsideTheCheckout(t, filepath.Join(bin, "workload_exporter"), version)
}
