// Package controlplane runs a real etcd, API server, scheduler and controller manager on loopback.
package controlplane

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/workloadexporter/workload_exporter/test/tools"
)

// Plane is a running control plane.
type Plane struct {
	// Address is the API server's host and port.
	Address string
	// Token and Kubeconfig are an administrator's.
	Token, Kubeconfig string
	Client            *kubernetes.Clientset

	folder    string
	etcd      string
	etcdURL   string
	serverEnv []string
	// realNodes says that real kubelets join, so nothing stands in for them.
	realNodes bool
	// grace is how long the node lifecycle controller waits for a heartbeat. It is 0 if that controller does not run.
	grace time.Duration
	// unplugged holds the names of the nodes whose stand-in does nothing.
	unplugged sync.Map
	apiServer *Process
	others    []*Process
}

// Start runs etcd and the API server, with their files in folder. Each NAME=value in serverEnv is set for them.
func Start(ctx context.Context, folder string, serverEnv ...string) (*Plane, error) {
	return launch(ctx, &Plane{folder: folder, etcd: "etcd", serverEnv: serverEnv})
}

// StartOnOldEtcd is Start with tools.OldEtcd.
func StartOnOldEtcd(ctx context.Context, folder string) (*Plane, error) {
	return launch(ctx, &Plane{folder: folder, etcd: tools.OldEtcd})
}

// StartForRealNodes is Start for a plane that real kubelets will join. Its pods get service account tokens, and its nodes can die.
func StartForRealNodes(ctx context.Context, folder string) (*Plane, error) {
	return launch(ctx, &Plane{folder: folder, etcd: "etcd", realNodes: true})
}

// StartWithMortalNodes is Start with the node lifecycle controller, which gives up on a node that has been unplugged for so long.
func StartWithMortalNodes(ctx context.Context, folder string, grace time.Duration, serverEnv ...string) (*Plane, error) {
	return launch(ctx, &Plane{folder: folder, etcd: "etcd", grace: grace, serverEnv: serverEnv})
}

func launch(ctx context.Context, plane *Plane) (*Plane, error) {
	plane.Address, plane.Token, plane.etcdURL = FreeAddress(), rand.Text(), "http://"+FreeAddress()
	if err := plane.start(ctx); err != nil {
		plane.Stop()
		return nil, err
	}
	return plane, nil
}

func (p *Plane) start(ctx context.Context) error {
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(p.file("accounts.key"), key, 0o600), os.WriteFile(p.file("tokens.csv"), []byte(p.Token+",admin,admin,system:masters\n"), 0o600)); err != nil {
		return err
	}
	if p.Kubeconfig, err = p.WriteKubeconfig(p.Address, p.Token); err != nil {
		return err
	}
	if p.Client, err = kubernetes.NewForConfig(Config(p.Address, p.Token)); err != nil {
		return err
	}
	peers := "http://" + FreeAddress()
	etcd, err := p.run(p.etcd, "--data-dir", p.file("etcd"), "--unsafe-no-fsync", "--quota-backend-bytes", strconv.Itoa(8<<30), "--log-level=error",
		"--listen-client-urls", p.etcdURL, "--advertise-client-urls", p.etcdURL,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers)
	if err != nil {
		return err
	}
	p.others = append(p.others, etcd)
	return p.StartAPIServer(ctx)
}

func (p *Plane) file(name string) string { return filepath.Join(p.folder, name) }

func (p *Plane) run(program string, args ...string) (*Process, error) {
	path, err := tools.Find(program)
	if err != nil {
		return nil, err
	}
	return StartProcess(p.file(program+".log"), "env", slices.Concat(p.serverEnv, []string{path}, args)...)
}

// Config returns client settings for a server on loopback, whose certificate is self-signed.
func Config(address, token string) *rest.Config {
	return &rest.Config{
		Host: "https://" + address, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{Insecure: true},
		QPS: -1, ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeProtobuf}, WarningHandler: rest.NoWarnings{},
	}
}

// WriteKubeconfig returns the path of a new kubeconfig.
func (p *Plane) WriteKubeconfig(address, token string) (string, error) {
	path := p.file("kubeconfig-" + rand.Text())
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: "https://" + address, InsecureSkipTLSVerify: true}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, path)
}

// StartAPIServer starts the API server, or starts it again after KillAPIServer, and waits until it is ready.
func (p *Plane) StartAPIServer(ctx context.Context) (err error) {
	disabled := "ServiceAccount,TaintNodesByCondition"
	if p.realNodes {
		disabled = ""
	} else if p.grace > 0 {
		disabled = "ServiceAccount"
	}
	p.apiServer, err = p.run("kube-apiserver",
		"--etcd-servers", p.etcdURL, "--cert-dir", p.file("certificates"),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port", strconv.Itoa(Port(p.Address)),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--disable-admission-plugins="+disabled,
		"--authorization-mode=RBAC", "--token-auth-file", p.file("tokens.csv"),
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file", p.file("accounts.key"), "--service-account-signing-key-file", p.file("accounts.key"))
	if err != nil {
		return err
	}
	return p.apiServer.Await(ctx, 3*time.Minute, func() error {
		return p.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// KillAPIServer ends the API server without warning.
func (p *Plane) KillAPIServer() { p.apiServer.Kill() }

// StartControllers runs the scheduler, the controller manager and, until ctx ends, the stand-in kubelet if no real one joins.
// If controllers are named, the manager runs only those.
func (p *Plane) StartControllers(ctx context.Context, only ...string) error {
	common := []string{"--kubeconfig", p.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400"}
	manager := []string{"--controllers=" + cmp.Or(strings.Join(only, ","), "*")}
	switch {
	case p.realNodes:
		manager = []string{"--root-ca-file=" + p.file("certificates/apiserver.crt")}
	case p.grace > 0:
		manager = []string{manager[0] + ",node-lifecycle-controller", "--node-monitor-period=1s", "--node-monitor-grace-period=" + p.grace.String(), "--node-eviction-rate=100"}
	default: // the stand-in then sends no heartbeats, so the lifecycle controller would mark every node dead
		manager[0] += ",-node-lifecycle-controller"
	}
	for program, args := range map[string][]string{
		"kube-scheduler":          common,
		"kube-controller-manager": slices.Concat(common, manager),
	} {
		process, err := p.run(program, args...)
		if err != nil {
			return fmt.Errorf("cannot start %s: %w", program, err)
		}
		p.others = append(p.others, process)
	}
	if !p.realNodes {
		go runKubelet(ctx, p)
	}
	return nil
}

// Stop ends every process.
func (p *Plane) Stop() {
	if p.apiServer != nil {
		p.apiServer.Kill()
	}
	for _, process := range p.others {
		process.Kill()
	}
}
