package tools

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// goTool is pinned by a module in this folder, which keeps it out of the exporter's own go.mod.
type goTool struct{ module, mainPackage, tags, toolchain string }

// onlyKubernetesDiscovery leaves out the cloud providers' SDKs, which are over half of the code to compile.
const onlyKubernetesDiscovery = "remove_all_sd,enable_kubernetes_sd"

var goTools = map[string]goTool{
	"promtool":           {module: "prometheus", mainPackage: "github.com/prometheus/prometheus/cmd/promtool", tags: onlyKubernetesDiscovery},
	"prometheus":         {module: "prometheus", mainPackage: "github.com/prometheus/prometheus/cmd/prometheus", tags: onlyKubernetesDiscovery},
	"amtool":             {module: "prometheus", mainPackage: "github.com/prometheus/alertmanager/cmd/amtool"},
	"etcd":               {module: "etcd", mainPackage: "go.etcd.io/etcd/server/v3"},
	"kube-state-metrics": {module: "peer", mainPackage: "k8s.io/kube-state-metrics/v2", toolchain: "go1.27.3"},
	"karpenter":          {module: "karpenter", mainPackage: "sigs.k8s.io/karpenter/kwok", toolchain: "go1.27.3"},
}

// OldEtcd names an etcd that cannot report a watch's progress, so that an API server on it streams no lists.
const OldEtcd = "etcd@3.4"

// condaPackages is keyed by the program's name. A suffix after "@" tells a second version of it from the first.
var condaPackages = map[string]string{
	"kube-apiserver":          "kubernetes-server=1.34.3",
	"kube-scheduler":          "kubernetes-server=1.34.3",
	"kube-controller-manager": "kubernetes-server=1.34.3",
	"kubelet":                 "kubernetes-server=1.34.3",
	"kubectl":                 "kubernetes-client=1.34.3",
	"helm":                    "kubernetes-helm=4.2.0",
	OldEtcd:                   "etcd=3.4.16",
}

// build keeps the program in a folder that is named after the content of its go.mod, so a new pin makes a new build.
func (t goTool) build(name string) (string, error) {
	module := filepath.Join(Root(), "test", "tools", t.module)
	pins, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Appendf(pins, "%s %s %s", t.mainPackage, t.tags, t.toolchain))
	return cached(fmt.Sprintf("%s-%x", name, digest[:6]), name, func(_, path string) error {
		// The program is renamed into place, so that an interrupted build leaves nothing that looks finished.
		command := exec.Command("go", "build", "-tags", t.tags, "-ldflags", "-s -w", "-o", path+".partial", t.mainPackage)
		command.Dir = module
		if t.toolchain != "" {
			command.Env = append(os.Environ(), "GOTOOLCHAIN="+t.toolchain)
		}
		if _, err := Output(command); err != nil {
			return err
		}
		return os.Rename(path+".partial", path)
	})
}

func installFromCondaForge(name string) (string, error) {
	pinned, known := condaPackages[name]
	if !known {
		return "", errors.New("put it on PATH")
	}
	program, _, _ := strings.Cut(name, "@")
	return cached(strings.ReplaceAll(pinned, "=", "-"), program, func(folder, _ string) error {
		if _, err := Output(exec.Command("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge", pinned)); err != nil {
			return fmt.Errorf("put it on PATH, or install micromamba so that it can be fetched: %w", err)
		}
		return nil
	})
}
