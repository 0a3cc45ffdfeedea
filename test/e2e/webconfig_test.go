//go:build e2e

package e2e

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/common/config"
	"golang.org/x/crypto/bcrypt"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// secrets holds the content of Secrets by name and key.
type secrets map[string]map[string]string

func (s secrets) value(selector corev1.SecretKeySelector) string {
	return s[selector.Name][selector.Key]
}

// endpoint is the part of a ServiceMonitor's endpoint that says how to connect.
type endpoint struct {
	Scheme    string
	TLSConfig struct {
		ServerName string
		CA, Cert   struct{ Secret corev1.SecretKeySelector }
		KeySecret  corev1.SecretKeySelector
	}
	BasicAuth *struct{ Username, Password corev1.SecretKeySelector }
}

// scrape uses Prometheus's own HTTP client, set up as the operator would set it up.
func (e endpoint) scrape(address string, secrets secrets) error {
	settings := config.HTTPClientConfig{TLSConfig: config.TLSConfig{
		ServerName: e.TLSConfig.ServerName, CA: secrets.value(e.TLSConfig.CA.Secret),
		Cert: secrets.value(e.TLSConfig.Cert.Secret), Key: config.Secret(secrets.value(e.TLSConfig.KeySecret)),
	}}
	if e.BasicAuth != nil {
		settings.BasicAuth = &config.BasicAuth{Username: secrets.value(e.BasicAuth.Username), Password: config.Secret(secrets.value(e.BasicAuth.Password))}
	}
	return getOK(testkit.Get(config.NewClientFromConfig(settings, "test")), e.Scheme, address, "/metrics")
}

func getOK(client *http.Client, scheme, address, path string) error {
	if scheme == "" {
		scheme = "http"
	}
	response, err := client.Get(strings.ToLower(scheme) + "://" + address + path)
	if err != nil {
		return err
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(fmt.Errorf("%s answers %s", path, response.Status), err)
	}
	return nil
}

// probeAsKubelet has no credentials and checks no certificate.
func probeAsKubelet(probe *corev1.Probe, address string) error {
	if probe.HTTPGet != nil {
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
		return getOK(client, string(probe.HTTPGet.Scheme), address, probe.HTTPGet.Path)
	}
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	return connection.Close()
}

func TestHelmWebConfigKeepsProbesAndScrapesWorking(t *testing.T) {
	t.Parallel()
	const serverTLS = "tls_server_config:\n  cert_file: ../tls/tls.crt\n  key_file: ../tls/tls.key\n"
	const clientTLS = "  client_auth_type: RequireAndVerifyClientCert\n  client_ca_file: ../tls/ca.crt\n"
	users := fmt.Sprintf("basic_auth_users: {prometheus: %q}\n", testkit.Get(bcrypt.GenerateFromPassword([]byte("sesame"), bcrypt.MinCost)))
	certificate := controlplane.SelfSigned("test-workload-exporter.secure.svc")
	for name, test := range map[string]struct{ webConfig, values string }{
		"TLS":                {serverTLS, "webConfig.tlsSecretName=server"},
		"password":           {users, "webConfig.basicAuthSecretName=login"},
		"TLS and password":   {serverTLS + users, "webConfig.tlsSecretName=server,webConfig.basicAuthSecretName=login"},
		"client certificate": {serverTLS + clientTLS, "webConfig.tlsSecretName=server,webConfig.clientCertSecretName=client"},
	} {
		t.Run(name, func(t *testing.T) {
			secrets := secrets{"config": {"web-config.yaml": test.webConfig}, "server": certificate, "client": certificate, "login": {"username": "prometheus", "password": "sesame"}}
			render := func(template string) []byte {
				return []byte(run(t, "helm", "template", "test", chart, "--namespace", "secure", "--show-only", "templates/"+template,
					"--set", "serviceMonitor.enabled=true,webConfig.secretName=config,"+test.values))
			}
			var deployment appsv1.Deployment
			var monitor struct {
				Spec struct{ Endpoints []endpoint }
			}
			testkit.Must(errors.Join(yaml.UnmarshalStrict(render("deployment.yaml"), &deployment), yaml.Unmarshal(render("servicemonitor.yaml"), &monitor)))

			root, address, pod := t.TempDir(), controlplane.FreeAddress(), deployment.Spec.Template.Spec
			container := pod.Containers[0]
			for i, mount := range container.VolumeMounts {
				testkit.Must(os.MkdirAll(filepath.Join(root, mount.MountPath), 0o700))
				for key, content := range secrets[pod.Volumes[i].Secret.SecretName] {
					testkit.Must(os.WriteFile(filepath.Join(root, mount.MountPath, key), []byte(content), 0o600))
				}
			}
			args := []string{"--demo", "--web.listen-address", address}
			for _, arg := range container.Args {
				args = append(args, strings.Replace(arg, "=/", "="+root+"/", 1))
			}
			if err := start(t, binary, args...).Await(t.Context(), patience, func() error {
				return errors.Join(probeAsKubelet(container.LivenessProbe, address), probeAsKubelet(container.ReadinessProbe, address), monitor.Spec.Endpoints[0].scrape(address, secrets))
			}); err != nil {
				t.Fatal(err)
			}
			if (endpoint{}).scrape(address, nil) == nil {
				t.Error("a plain scrape is answered too")
			}
		})
	}
}
