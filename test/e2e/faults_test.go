//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	staleAfter = 10 * time.Second
	allSynced  = "workload_exporter_resource_synced 14\n"
	blind      = "workload_exporter_resource_synced 0\nworkload_condition none\nworkload_resource_requested none\nworkload_node_resource_allocatable none"
)

// troubled is an API server of a test's own, with no controllers.
type troubled struct {
	*controlplane.Plane
	t      *testing.T
	serial int
}

// TestFaults runs alone, since its short --kube.stale-after leaves little room for a busy machine.
func TestFaults(t *testing.T) {
	server := testkit.Get(controlplane.Start(t.Context(), t.TempDir()))
	t.Cleanup(server.Stop)
	c := &Cluster{}
	c.Namespace("shop")
	c.Node("a", "zone-a")
	c.Deployment("shop/steady", 1).On("a")
	testkit.Must(controlplane.Plant(t.Context(), server.Client, c.Objects))
	shared := &troubled{Plane: server}
	for name, test := range map[string]func(*troubled){
		"down at start, then restarted":       (*troubled).downAndRestarted,
		"quiet, then silent":                  (*troubled).quietThenSilent,
		"expired watches with paged lists":    func(p *troubled) { p.expired(true) },
		"expired watches with streamed lists": func(p *troubled) { p.expired(false) },
		"etcd restored":                       (*troubled).restored,
		"watches withheld":                    (*troubled).withheld,
		"throttled":                           (*troubled).throttled,
		"one resource forbidden":              (*troubled).forbidden,
		"many scrapes and slow readers":       (*troubled).crowded,
	} {
		t.Run(name, func(t *testing.T) {
			shared.t = t
			test(shared)
		})
	}
}

func (p *troubled) watchThrough(address, token string) *exporter {
	return startExporter(p.t, testkit.Get(p.WriteKubeconfig(address, token)), "--kube.stale-after", staleAfter.String())
}

// add makes a workload, and returns the expectation that shows it and a function that removes it.
func (p *troubled) add() (shown string, remove func() (gone string)) {
	p.serial++
	c, name := &Cluster{}, fmt.Sprint("web-", p.serial)
	pod := c.Deployment("shop/"+name, 1).On("a")
	testkit.Must(controlplane.Plant(p.t.Context(), p.Client, c.Objects))
	return fmt.Sprintf("workload_condition{workload=%q,condition=\"Complete\"} 1\n", name), func() string {
		testkit.Must(p.Client.AppsV1().Deployments("shop").Delete(p.t.Context(), name, metav1.DeleteOptions{}))
		testkit.Must(p.Client.CoreV1().Pods("shop").Delete(p.t.Context(), pod.Name, *metav1.NewDeleteOptions(0)))
		return fmt.Sprintf("workload_condition{workload=%q} none\nworkload_resource_requested{workload=%[1]q} none\n", name)
	}
}

func (x *exporter) awaitErrors(reason string, atLeast float64) {
	x.t.Helper()
	x.await(func() error {
		counted := 0.0
		for _, series := range testkit.Parse(x.metrics()) {
			if series.Name == "workload_exporter_errors_total" && series.Labels["reason"] == reason {
				counted += series.Value
			}
		}
		if counted < atLeast {
			return fmt.Errorf("%v errors are %s", counted, reason)
		}
		return nil
	})
}

func (p *troubled) downAndRestarted() {
	shown, remove := p.add()
	p.KillAPIServer()
	route := newLink(p.t, p.Address)
	x := p.watchThrough(route.Addr().String(), p.Token)
	x.eventually(blind)
	x.await(func() error { return x.answers("/-/ready", http.StatusServiceUnavailable) })

	testkit.Must(p.StartAPIServer(p.t.Context()))
	x.eventually(allSynced + shown)
	x.await(func() error { return x.answers("/-/ready", http.StatusOK) })

	p.KillAPIServer()
	x.eventually(blind)
	x.await(func() error { return x.answers("/-/healthy", http.StatusOK) })
	route.toggle() // so that the deletion happens unseen
	testkit.Must(p.StartAPIServer(p.t.Context()))
	gone := remove()
	route.toggle()
	x.eventually(allSynced + gone)
}

func (p *troubled) quietThenSilent() {
	shown, remove := p.add()
	route := newLink(p.t, p.Address)
	x := p.watchThrough(route.Addr().String(), p.Token)
	x.eventually(allSynced + shown)
	for end := time.Now().Add(staleAfter * 3 / 2); time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		if err := testkit.Check(testkit.Parse(x.metrics()), allSynced); err != nil {
			p.t.Fatal("a quiet cluster went stale: ", err, x.Log())
		}
	}
	route.toggle()
	gone := remove()
	x.eventually(blind)
	_, page := x.get("/")
	testkit.Says(p.t, page, "The data is stale: the API server has not been heard on", "!No problems")
	route.toggle()
	x.eventually(allSynced + gone)
}

func (p *troubled) expired(pagedLists bool) {
	shown, remove := p.add()
	proxy := controlplane.NewProxy(p.Address, pagedLists)
	p.t.Cleanup(proxy.Close)
	x := p.watchThrough(proxy.Address(), p.Token)
	x.eventually(allSynced + shown)
	proxy.ExpireWatches()
	gone := remove()
	x.awaitErrors("Expired", 1)
	x.eventually(allSynced + gone)
	shown, _ = p.add()
	x.eventually(shown)
}

func (p *troubled) restored() {
	ctx := p.t.Context()
	kept, removeKept := p.add()
	restore := testkit.Get(p.BackUpEtcd(ctx))
	// The exporter must find out by itself, and not by going stale.
	x := startExporter(p.t, p.Kubeconfig, "--kube.stale-after=1h")
	x.eventually(allSynced + kept)
	for range 300 { // more writes than a restarted server makes
		testkit.Get(p.Client.CoreV1().ConfigMaps("shop").Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "later-"}}, metav1.CreateOptions{}))
	}
	lost, _ := p.add()
	x.eventually(lost + removeKept())

	// While it is stopped it does not see the outage, as behind a load balancer that holds its requests.
	testkit.Must(x.Command.Process.Signal(syscall.SIGSTOP))
	err := restore()
	testkit.Must(errors.Join(err, x.Command.Process.Signal(syscall.SIGCONT)))
	fresh, _ := p.add()
	x.eventually(allSynced + kept + fresh + strings.Replace(lost, "} 1", "} none", 1))
	assertContains(p.t, x.Log(), "etcd is restored")
}

func (p *troubled) withheld() {
	var withholding atomic.Bool
	proxy := controlplane.NewProxy(p.Address, false)
	p.t.Cleanup(proxy.Close)
	buffering := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !withholding.Load() || request.URL.Query().Get("watch") != "true" {
			proxy.ServeHTTP(w, request)
			return
		}
		w.(http.Flusher).Flush()
		<-request.Context().Done()
	}))
	p.t.Cleanup(buffering.Close)
	x := p.watchThrough(buffering.Listener.Addr().String(), p.Token)
	x.eventually(allSynced)
	withholding.Store(true)
	buffering.CloseClientConnections()
	shown, _ := p.add()
	x.eventually(`workload_exporter_resource_synced{resource="pods"} 0`)
	withholding.Store(false)
	x.eventually(allSynced + shown)
}

// account returns a token, and a function that sets the resources that it may list and watch.
func (p *troubled) account(name string) (token string, grant func(resources ...string)) {
	ctx, meta, roles := p.t.Context(), metav1.ObjectMeta{Name: name}, p.Client.RbacV1().ClusterRoles()
	testkit.Get(p.Client.CoreV1().ServiceAccounts("shop").Create(ctx, &corev1.ServiceAccount{ObjectMeta: meta}, metav1.CreateOptions{}))
	testkit.Get(roles.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta}, metav1.CreateOptions{}))
	testkit.Get(p.Client.RbacV1().ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "shop", Name: name}},
	}, metav1.CreateOptions{}))
	request := testkit.Get(p.Client.CoreV1().ServiceAccounts("shop").CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{}))
	return request.Status.Token, func(resources ...string) {
		rules := []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: resources, Verbs: []string{"list", "watch"}}}
		testkit.Get(roles.Update(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.UpdateOptions{}))
	}
}

func (p *troubled) forbidden() {
	token, grant := p.account("limited")
	grant(strings.Fields(`namespaces pods deployments replicasets replicationcontrollers statefulsets daemonsets controllerrevisions
		jobs cronjobs persistentvolumeclaims persistentvolumes storageclasses`)...)
	x := p.watchThrough(p.Address, token)
	x.eventually(`workload_exporter_resource_synced 13
		workload_exporter_resource_synced{resource="nodes"} 0
		workload_condition{workload="steady",condition="Complete"} 1
		workload_topology_skew none`)
	x.await(func() error { return x.answers("/-/ready", http.StatusOK) })
	x.awaitErrors("Forbidden", 3)
	if lines := strings.Count(x.Log(), "list and watch on nodes"); lines != 1 {
		p.t.Errorf("%d lines name the permission:\n%s", lines, x.Log())
	}
	output, _ := once("check", "--kubeconfig", testkit.Get(p.WriteKubeconfig(p.Address, token)))
	assertContains(p.t, output, "list on nodes", "Could not check what needs Node")

	grant("*")
	x.eventually(allSynced + `workload_topology_skew{workload="steady"} 0`)
}

// throttled has the server's own priority and fairness turn the exporter away.
func (p *troubled) throttled() {
	token, grant := p.account("throttled")
	grant("*")
	ctx, flows, meta, all := p.t.Context(), p.Client.FlowcontrolV1(), metav1.ObjectMeta{Name: "jail"}, []string{"*"}
	testkit.Get(flows.PriorityLevelConfigurations().Create(ctx, &flowcontrolv1.PriorityLevelConfiguration{ObjectMeta: meta, Spec: flowcontrolv1.PriorityLevelConfigurationSpec{
		Type: "Limited",
		Limited: &flowcontrolv1.LimitedPriorityLevelConfiguration{
			NominalConcurrencyShares: new(int32(0)), BorrowingLimitPercent: new(int32(0)), LimitResponse: flowcontrolv1.LimitResponse{Type: "Reject"},
		},
	}}, metav1.CreateOptions{}))
	testkit.Get(flows.FlowSchemas().Create(ctx, &flowcontrolv1.FlowSchema{ObjectMeta: meta, Spec: flowcontrolv1.FlowSchemaSpec{
		PriorityLevelConfiguration: flowcontrolv1.PriorityLevelConfigurationReference{Name: "jail"}, MatchingPrecedence: 10,
		Rules: []flowcontrolv1.PolicyRulesWithSubjects{{
			Subjects:      []flowcontrolv1.Subject{{Kind: "ServiceAccount", ServiceAccount: &flowcontrolv1.ServiceAccountSubject{Namespace: "shop", Name: "throttled"}}},
			ResourceRules: []flowcontrolv1.ResourcePolicyRule{{Verbs: all, APIGroups: all, Resources: all, Namespaces: all, ClusterScope: true}},
		}},
	}}, metav1.CreateOptions{}))
	x := p.watchThrough(p.Address, token)
	x.awaitErrors("Throttled", 3)
	testkit.Must(flows.FlowSchemas().Delete(ctx, "jail", metav1.DeleteOptions{}))
	shown, _ := p.add()
	x.eventually(allSynced + shown)
}

func (p *troubled) crowded() {
	x := p.watchThrough(p.Address, p.Token)
	x.eventually(allSynced)
	for range 50 {
		conn := testkit.Get(net.Dial("tcp", x.address))
		defer func() { _ = conn.Close() }()
		// Requests whose answers are never read fill the socket, and block the handler.
		testkit.Get(fmt.Fprint(conn, strings.Repeat("GET /metrics HTTP/1.1\r\nHost: test\r\n\r\n", 200)))
	}
	var scrapers sync.WaitGroup
	for range 50 {
		scrapers.Go(func() {
			for range 5 {
				if status, metrics := x.get("/metrics"); status != http.StatusOK || !strings.Contains(metrics, `workload="steady"`) {
					p.t.Errorf("a scrape got %d and %d bytes", status, len(metrics))
				}
			}
		})
	}
	shown, remove := p.add()
	x.eventually(shown)
	x.eventually(remove())
	scrapers.Wait()
}
