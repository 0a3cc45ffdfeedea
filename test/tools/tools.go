// Package tools finds the programs that tests run, building or installing the pinned versions if need be.
package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// goTools are pinned by the modules in this folder, which keeps them out of the exporter's own go.mod.
var goTools = map[string]struct{ module, tool, toolchain string }{
	"promtool":           {module: "prometheus", tool: "promtool"},
	"prometheus":         {module: "prometheus", tool: "prometheus"},
	"amtool":             {module: "prometheus", tool: "amtool"},
	"etcd":               {module: "etcd", tool: "go.etcd.io/etcd/server/v3"},
	"kube-state-metrics": {module: "peer", tool: "k8s.io/kube-state-metrics/v2", toolchain: "go1.27.3"},
}

var condaPackages = map[string]string{
	"kube-apiserver":          "kubernetes-server=1.34.3",
	"kube-scheduler":          "kubernetes-server=1.34.3",
	"kube-controller-manager": "kubernetes-server=1.34.3",
	"kubectl":                 "kubernetes-client=1.34.3",
	"helm":                    "kubernetes-helm=4.2.0",
}

var (
	mutex sync.Mutex
	found = map[string]string{}
)

// Root returns the checkout's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Find returns the path of a program.
func Find(name string) (string, error) {
	mutex.Lock()
	defer mutex.Unlock()
	if found[name] != "" {
		return found[name], nil
	}
	path, err := locate(name)
	if err != nil {
		return "", fmt.Errorf("cannot get %s: %w", name, err)
	}
	found[name] = path
	return path, nil
}

func locate(name string) (string, error) {
	if pinned, isGoTool := goTools[name]; isGoTool {
		command := exec.Command("go", "tool", "-n", pinned.tool)
		command.Dir = filepath.Join(Root(), "test", "tools", pinned.module)
		if pinned.toolchain != "" {
			command.Env = append(os.Environ(), "GOTOOLCHAIN="+pinned.toolchain)
		}
		path, err := Output(command)
		return strings.TrimSpace(path), err
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	if name == "alertmanager" { // its Go module lacks the files of its UI, and does not build
		if path, err := exec.LookPath("prometheus-alertmanager"); err == nil {
			return path, nil
		}
		return "", errors.New("put it on PATH, for example with `apt-get install prometheus-alertmanager`")
	}
	return installFromCondaForge(name)
}

func installFromCondaForge(name string) (string, error) {
	pinned, known := condaPackages[name]
	cache, err := os.UserCacheDir()
	if !known || err != nil {
		return "", errors.Join(errors.New("put it on PATH"), err)
	}
	prefix := filepath.Join(cache, "workload_exporter", strings.ReplaceAll(pinned, "=", "-"))
	path := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if _, err := Output(exec.Command("micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", pinned)); err != nil {
		return "", fmt.Errorf("put it on PATH, or install micromamba so that it can be fetched: %w", err)
	}
	return path, nil
}

// Run runs a program and returns its standard output.
func Run(ctx context.Context, name string, args ...string) (string, error) {
	path, err := Find(name)
	if err != nil {
		return "", err
	}
	return Output(exec.CommandContext(ctx, path, args...))
}

// Output returns a command's standard output. Its error holds all that the command printed.
func Output(command *exec.Cmd) (string, error) {
	var out, complaints bytes.Buffer
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); err != nil {
		return out.String(), fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, slices.Concat(out.Bytes(), complaints.Bytes()))
	}
	return out.String(), nil
}

// BuildExporter builds the exporter into a folder.
func BuildExporter(folder string, flags ...string) (string, error) {
	binary := filepath.Join(folder, "workload_exporter")
	command := exec.Command("go", slices.Concat([]string{"build", "-o", binary}, flags, []string{"./cmd/workload_exporter"})...)
	command.Dir = Root()
	_, err := Output(command)
	return binary, err
}
