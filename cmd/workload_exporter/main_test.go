package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/client-go/util/cert"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/fixture"
)

const clusters = "../../test/clusters/"

type result struct {
	code     int
	out, err string
}

// progress appears only on a slow machine.
var progress = regexp.MustCompile(`Reading the cluster: .*\n`)

func execute(t *testing.T, input string, args ...string) result {
	var out, complaints strings.Builder
	code := run(t.Context(), args, streams{strings.NewReader(input), &out, &complaints})
	return result{code, out.String(), progress.ReplaceAllString(complaints.String(), "")}
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCommandLine(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	healthy, demo := "--snapshot="+clusters+"healthy.yaml.gz", fixture.Demo()
	unreachable := write(t, "kubeconfig", fmt.Sprintf(`{"clusters": [{"name": "c", "cluster": {"server": "http://%s"}}], "contexts": [{"name": "c", "context": {"cluster": "c"}}], "current-context": "c"}`, controlplane.FreeAddress()))
	ownRules := write(t, "own.yaml", `groups: [{name: own, rules: [{alert: Own, expr: 'vector(1)', annotations: {summary: "red\e[31m"}}]}]`)
	const manifest = `{"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "new"}, "spec": {"template": {"spec": {"containers": [{"ports": [{"hostPort": 9100}]}]}}}}`
	for _, test := range []struct {
		args, input string
		want        result
	}{
		{"--help", "", result{exitOK, "--[no-]collector.volumes", ""}},
		{"check --help", "", result{exitOK, "--manifest=FILE", ""}},
		{"--version", "", result{exitOK, "workload_exporter, version", ""}},
		{"--no-such-flag", "", result{exitError, "", "unknown long flag '--no-such-flag'; see --help"}},
		{"metrics", "", result{exitError, "", "tried the files in $KUBECONFIG, then the in-cluster service account"}},
		{"serve", "", result{exitError, "", "--snapshot FILE to read a dump, or --demo"}},
		{"check --kubeconfig " + unreachable, "", result{exitError, "", "connection refused"}},
		{"check --context other --kubeconfig " + unreachable, "", result{exitError, "", `context "other" does not exist`}},
		{"metrics --demo --now yesterday", "", result{exitError, "", "not an RFC 3339 time"}},
		{"--demo --web.telemetry-path=metrics", "", result{exitError, "", "must be a path"}},
		{"--demo --web.telemetry-path=/runbook", "", result{exitError, "", "--no-web.pages"}},
		{"metrics --snapshot no-such-file", "", result{exitError, "", "no-such-file: no such file"}},
		{"metrics --snapshot -", "kind: [", result{exitError, "", "standard input: line 1: invalid YAML"}},
		{"metrics --snapshot - --metric-allowlist=slo{1,2}ts,x", string(demo.JSON()), result{exitOK, "workload_rollout_slots{", ""}},
		{"check " + healthy, "", result{exitOK, "No problems found. Checked 7 workloads with 17 pods on 6 nodes", ""}},
		{"check -o json " + healthy, "", result{exitOK, `"alerts": [],`, ""}},
		{"check --no-collector.ports " + healthy, "", result{exitOK, "Could not check what needs the 6 gauges that flags leave out", ""}},
		{"check --snapshot -", string(demo.Without("Node").JSON()), result{exitFindings, "Could not check what needs Node objects.", "The dump has no Node"}},
		{"check --snapshot -", string(demo.Without("Pod").JSON()), result{exitError, "", "nothing could be checked: the Pods are missing"}},
		{"check --snapshot -", `{"apiVersion": "example.com/v1", "kind": "Widget"}`, result{exitError, "", "holds no Pods, Nodes, workloads"}},
		{"check -n shopp " + healthy, "", result{exitError, "", "found no namespace named shopp"}},
		{"check --demo --manifest -", strings.Replace(manifest, "apps/", "example.com/", 1), result{exitError, "Could not check DaemonSet default/new among the manifests", "--allow-unseen accepts that"}},
		{"check --demo", "", result{exitFindings, "critical WorkloadDown (Prometheus would wait 2m)", ""}},
		{"check --demo --fail-on never", "", result{exitOK, "WorkloadDown", ""}},
		{"check --demo --namespaces billing", "", result{exitFindings, "0 critical", ""}},
		{"check --demo --namespaces billing --fail-on critical", "", result{exitOK, "0 critical", ""}},
		{"check --rules " + ownRules + " " + healthy, "", result{exitFindings, `red\x1b[31m`, ""}},
		{"check --demo --manifest -", manifest, result{exitFindings, "held by daemonset monitoring/node-agent on 7 nodes", ""}},
		{"check --demo --manifest -", strings.Replace(manifest, "9100", "9101", 1), result{exitOK, "No problems found. Checked 1 workload from the manifests", ""}},
	} {
		got := execute(t, test.input, strings.Fields(test.args)...)
		if got.code != test.want.code || !strings.Contains(got.out, test.want.out) || !strings.Contains(got.err, test.want.err) ||
			(got.err == "") != (test.want.err == "") || strings.Contains(got.out, "\x1b") {
			t.Errorf("%s: want %v, got %.1500v", test.args, test.want, got)
		}
	}
}

func TestServeWithTLSAndBasicAuth(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	hash, _ := bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost)
	webConfig := write(t, "web.yaml", fmt.Sprintf("{tls_server_config: {cert: %q, key: %q}, basic_auth_users: {user: %q}}", certificate, key, hash))
	address := controlplane.FreeAddress()
	ctx, stop := context.WithCancel(t.Context())
	exited := make(chan int)
	go func() {
		exited <- run(ctx, []string{"--demo", "--web.listen-address", address, "--web.config.file", webConfig}, streams{nil, io.Discard, io.Discard})
	}()

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig.RootCAs, _ = cert.NewPoolFromBytes(certificate)
	get := func(url string) string {
		response, err := (&http.Client{Transport: transport}).Get(url)
		if err != nil {
			return err.Error()
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return response.Status + " " + string(body)
	}
	for try := 0; try < 600 && strings.Contains(get("https://"+address), "refused"); try++ {
		time.Sleep(50 * time.Millisecond)
	}
	for url, want := range map[string]string{
		"%s/metrics":                     "401 Unauthorized",
		"user:password@%s/metrics":       `workload_replicas_desired{namespace="shop",workload_type="deployment",workload="web"} 6`,
		"user:password@%s/":              `href="/metrics"`,
		"%s/":                            "401 Unauthorized",
		"%s/explain/shop/deployment/web": "401 Unauthorized",
		"user:password@%s/runbook":       `id="workloaddown"`,
		"user:password@%s/-/healthy":     "200 OK",
		"user:password@%s/-/ready":       "200 OK",
		"user:password@%s/other":         "404 Not Found",
	} {
		if got := get("https://" + fmt.Sprintf(url, address)); !strings.Contains(got, want) {
			t.Errorf("%s: want %s, got %.300s", url, want, got)
		}
	}
	transport.CloseIdleConnections()
	stop()
	if code := <-exited; code != exitOK {
		t.Errorf("exit code %d", code)
	}
}
