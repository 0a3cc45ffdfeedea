//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// site is a namespace with a pool of nodes, and an exporter that reports on it.
type site struct {
	*exporter
	name  string
	nodes int
}

func newSite(t *testing.T, name string, zones ...string) *site {
	s := &site{exporter: startExporter(t, plane.Kubeconfig, "--namespaces", name), name: name}
	s.create((&Cluster{}).Namespace(name))
	s.addNodes(zones...)
	return s
}

func (s *site) create(object Object) {
	testkit.Get(controlplane.Create(s.t.Context(), plane.Client, object))
}

func (s *site) addNodes(zones ...string) {
	for _, zone := range zones {
		s.nodes++
		s.create((&Cluster{}).Node(fmt.Sprintf("%s-%d", s.name, s.nodes), zone, "pool="+s.name))
	}
}

func (s *site) inPool() Option { return NodeSelector("pool", s.name) }

func (s *site) deploy(name string, replicas int32, options ...Option) {
	s.create((&Cluster{}).Deployment(s.name+"/"+name, replicas, append(options, s.inPool())...).Deployment)
}

func (s *site) kubectl(args ...string) string {
	s.t.Helper()
	return run(s.t, "kubectl", append([]string{"--namespace", s.name}, args...)...)
}

// deleteStatefulPods does not wait. kubectl can take a new pod of the same name for the old one, and then waits for ever (kubernetes#135563).
func (s *site) deleteStatefulPods(selection ...string) {
	s.t.Helper()
	s.kubectl(append([]string{"delete", "pods", "--wait=false"}, selection...)...)
}

const complete = `workload_condition{condition="Complete"} 1` + "\n"

// rolledOut waits for the controller's own word that every pod runs the image.
func (s *site) rolledOut(name, tag string) {
	s.t.Helper()
	s.kubectl("rollout", "status", "deployment/"+name, "--timeout", patience.String())
	s.eventually(complete + "workload_replicas_outdated 0\nworkload_rollout_deadlock 0\nworkload_unavailable_pods none")
	images := strings.Fields(s.kubectl("get", "pods", "-o", "jsonpath={.items[*].spec.containers[0].image}"))
	if !slices.Equal(slices.Compact(images), []string{"registry.example/app:" + tag}) {
		s.t.Errorf("the pods run %v", images)
	}
}

func TestThreeOnThreeDeadlockAndRecover(t *testing.T) {
	t.Parallel()
	s := newSite(t, "three", "a", "a", "a")
	s.deploy("edge", 3, HostNetwork(443))
	s.eventually(complete + "workload_rollout_deadlock_predicted 1\nworkload_rollout_deadlock 0\nworkload_rollout_slots 3")

	s.kubectl("patch", "deployment/edge", "-p", `{"spec": {"progressDeadlineSeconds": 3}}`)
	s.kubectl("set", "image", "deployment/edge", "app=registry.example/app:v2")
	s.kubectl("wait", "deployment/edge", "--for=condition=Progressing=False", "--timeout", patience.String())
	s.eventually(`workload_rollout_deadlock{cause="PortConflict"} 1
		workload_replicas_outdated 3
		workload_condition_reason{condition="Failed",reason="PortConflict"} 1
		workload_port_conflict_nodes{port="443",holder_workload="edge"} 3`)
	output, code := once("check", "--kubeconfig", plane.Kubeconfig, "--namespaces", s.name)
	if assertContains(t, output, "WorkloadRolloutDeadlocked", "3 slots for 3 replicas", "maxUnavailable to 1", "1 finding"); code != 1 {
		t.Errorf("exit code %d", code)
	}

	s.kubectl("patch", "deployment/edge", "-p", `{"spec": {"progressDeadlineSeconds": 600, "strategy": {"rollingUpdate": {"maxUnavailable": 1}}}}`)
	s.eventually(complete + "workload_rollout_deadlock_predicted 0")
	s.rolledOut("edge", "v2")
}

func TestFiveOnFiveFinish(t *testing.T) {
	t.Parallel()
	s := newSite(t, "five", "a", "a", "a", "a", "a")
	s.deploy("edge", 5, HostNetwork(443))
	s.eventually(complete + "workload_rollout_deadlock_predicted 0\nworkload_rollout_slots 5")
	s.kubectl("set", "image", "deployment/edge", "app=registry.example/app:v2")
	s.rolledOut("edge", "v2")
}

// This is where the exporter departs from "slots ≤ replicas − maxUnavailable".
func TestPodOnACordonedNodeRollsIntoTheOnlySlot(t *testing.T) {
	t.Parallel()
	s := newSite(t, "cordon", "a")
	s.deploy("edge", 1, HostPort(443))
	s.eventually(complete + "workload_rollout_deadlock_predicted 1")
	s.addNodes("a")
	s.kubectl("cordon", "cordon-1")
	s.eventually("workload_rollout_slots 1\nworkload_rollout_deadlock_predicted 0")
	s.kubectl("set", "image", "deployment/edge", "app=registry.example/app:v2")
	s.rolledOut("edge", "v2")
}

func TestDroppedAntiAffinityStillDeadlocks(t *testing.T) {
	t.Parallel()
	s := newSite(t, "dropped", "a", "a")
	s.deploy("web", 2, AntiAffinity(corev1.LabelHostname))
	s.eventually(complete)
	s.kubectl("patch", "deployment/web", "-p", `{"spec": {"template": {"spec": {"affinity": null}}}}`)
	s.eventually(`workload_rollout_deadlock{cause="AntiAffinity"} 1
		workload_unavailable_pods{cause="AntiAffinity"} 1
		workload_rollout_deadlock_predicted 0`)
}

func TestAddedZoneShowsSkew(t *testing.T) {
	t.Parallel()
	s := newSite(t, "zones", "a", "b")
	s.deploy("web", 4, Spread(corev1.LabelTopologyZone))
	s.eventually(complete + "workload_topology_skew 0\nworkload_topology_surviving_pods 2")
	s.addNodes("c")
	s.eventually("workload_topology_skew 2\nworkload_topology_max_skew 1\n" + `workload_topology_ready_pods{domain="c"} 0`)
}

func TestResize(t *testing.T) {
	t.Parallel()
	s := newSite(t, "resize", "a")
	s.deploy("web", 1)
	s.eventually(complete)
	resize := func(cpu string) {
		s.kubectl("patch", strings.TrimSpace(s.kubectl("get", "pods", "-o", "name")), "--subresource", "resize", "-p",
			`{"spec": {"containers": [{"name": "app", "resources": {"requests": {"cpu": "`+cpu+`"}}}]}}`)
	}
	resize("2")
	s.eventually(`workload_resource_allocated{resource="cpu"} 2
		workload_pod_resize none`)
	resize("6")
	s.eventually(`workload_pod_resize{state="Deferred"} 1
		workload_resource_requested{resource="cpu"} 6
		workload_resource_allocated{resource="cpu"} 2
		workload_node_resource_reserved{node="resize-1",resource="cpu"} 6`)
	// The scheduler charges the same: three more CPUs fit beside the two granted, but not beside the six reserved.
	s.deploy("neighbour", 1, Requests("cpu", "3"))
	s.eventually(`workload_unavailable_pods{workload="neighbour",cause="InsufficientResources"} 1`)
}

func TestClaimStaysPending(t *testing.T) {
	t.Parallel()
	s, c := newSite(t, "claims", "a"), &Cluster{}
	s.create(c.StorageClass("nothing-provisions", storagev1.VolumeBindingImmediate))
	s.create(c.StatefulSet("claims/db", 2, s.inPool()).Claims("data", "nothing-provisions").StatefulSet)
	s.eventually(`workload_volume_claim_state{persistentvolumeclaim="data-db-0",state="Pending"} 1
		workload_volume_claims 1
		workload_unavailable_pods{cause="VolumeUnbound"} 1
		workload_condition{condition="VolumesBound"} 0`)
}

func TestRevertedStatefulSetNeedsItsPodDeleted(t *testing.T) {
	t.Parallel()
	s := newSite(t, "revert", "a")
	db := (&Cluster{}).StatefulSet("revert/db", 2, s.inPool())
	db.Annotations = map[string]string{"workload-exporter/progress-deadline": "1s"}
	s.create(db.StatefulSet)
	s.eventually(complete)
	s.kubectl("set", "image", "statefulset/db", "app=registry.example/app:broken")
	s.eventually(`workload_condition_reason{reason="ImagePull"} 1`)
	s.kubectl("rollout", "undo", "statefulset/db")
	s.eventually(`workload_condition_reason{reason="NeedsPodDeletion"} 1`)
	s.deleteStatefulPods("db-1")
	s.eventually(complete)
}

func TestDeletedWorkloadsLoseTheirSeries(t *testing.T) {
	t.Parallel()
	s, c := newSite(t, "deleted", "a", "b"), &Cluster{}
	s.deploy("web", 2)
	s.create(c.DaemonSet("deleted/agent", s.inPool()).DaemonSet)
	s.create(c.Job("deleted/job", 0, s.inPool()).Job)
	s.eventually(`workload_condition{condition="Complete"} 2
		workload_condition{workload="job",condition="Running"} 1`)
	s.kubectl("delete", "deployment/web", "daemonset/agent", "job/job")
	s.await(func() error {
		if strings.Contains(s.metrics(), `namespace="deleted"`) {
			return errors.New("series remain")
		}
		return nil
	})
}

func TestManifestIsComparedWithWhatTheServerStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, "manifest", "a", "a")
	s.kubectl("apply", "-f", "testdata/manifest.yaml")
	s.eventually(complete)
	check := func(edits ...string) string {
		output, code := once("check", "--kubeconfig", plane.Kubeconfig, "--manifest.namespace", s.name,
			"--manifest", write(t, "manifest.yaml", strings.NewReplacer(edits...).Replace(testkit.Read(t, "testdata/manifest.yaml"))))
		return fmt.Sprint(output, "exit ", code)
	}
	assertContains(t, check(), "WorkloadRolloutWillDeadlock", "1 finding", "exit 0")
	assertContains(t, check("app:v1", "app:v2"), "WorkloadRolloutDeadlocked", "exit 1")
	assertContains(t, check("app:v1", "app:v2", "8443", "8444", "replicas: 2", "replicas: 1"), "No problems found", "exit 0")
	assertContains(t, check("name: edge", "name: rival"), "port 8443/TCP is held by deployment manifest/edge on 2 nodes", "exit 1")
}

func TestDumpGivesTheSameGaugesAsTheWatch(t *testing.T) {
	t.Parallel()
	s, c := newSite(t, "mixed", "a", "b"), &Cluster{}
	s.deploy("web", 3, HostPort(80), Spread(corev1.LabelTopologyZone, Anyway))
	s.deploy("broken", 1, Image("broken"))
	s.create(c.DaemonSet("mixed/agent", s.inPool(), HostNetwork(9100)).Surging().DaemonSet)
	s.create(c.StatefulSet("mixed/db", 1, s.inPool()).Claims("data", "").StatefulSet)
	s.create(c.Job("mixed/job", 0, s.inPool(), Requests("cpu", "64")).Job)
	s.eventually(`workload_unavailable_pods{cause="Starting"} none
		workload_unavailable_pods 4
		workload_replicas_available 4`)

	// The command is the one that the exporter itself recommends.
	partial := write(t, "pods.yaml", s.kubectl("get", "pods", "-o", "yaml"))
	warning, _ := once("metrics", "--snapshot", partial)
	command := strings.Fields(regexp.MustCompile(`"kubectl (get .*?)"`).FindStringSubmatch(warning)[1])
	ofSite := func(metrics string) []string {
		return slices.DeleteFunc(testkit.Verdicts(metrics), func(line string) bool { return !strings.Contains(line, `="mixed`) })
	}
	for name, flags := range map[string]func() []string{
		"YAML": func() []string { return []string{"--snapshot", write(t, "dump", run(t, "kubectl", command...))} },
		"JSON": func() []string {
			return []string{"--snapshot", write(t, "dump", run(t, "kubectl", append(command, "-o", "json", "--show-managed-fields")...))}
		},
		"one list": func() []string { return []string{"--kubeconfig", plane.Kubeconfig} },
	} {
		s.await(func() error {
			output, _ := once(append([]string{"metrics"}, flags()...)...)
			if difference := cmp.Diff(ofSite(s.metrics()), ofSite(output)); difference != "" {
				return fmt.Errorf("%s: %s", name, difference)
			}
			return nil
		})
	}

	folder := t.TempDir()
	run(t, "kubectl", "cluster-info", "dump", "--namespaces", "nothing-here", "--output-directory", folder)
	output, code := once("metrics", "--snapshot", folder)
	if assertContains(t, output, `workload_node_resource_allocatable{node="mixed-1",resource="cpu",unit="core"} 8`); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestItOnlyListsAndWatchesWhatItNeeds(t *testing.T) {
	t.Parallel()
	proxy := controlplane.NewProxy(plane.Address, false)
	t.Cleanup(proxy.Close)
	x := startExporter(t, testkit.Get(plane.WriteKubeconfig(proxy.Address(), plane.Token)),
		"--no-collector.conditions", "--no-collector.topology", "--no-collector.ports", "--no-collector.volumes", "--no-collector.drain", "--no-collector.serving", "--no-collector.findings")
	x.eventually("workload_exporter_resource_synced 5")
	var seen []string
	for _, request := range proxy.Requests() {
		seen = append(seen, request.Method+" "+request.Resource)
		if request.List && !request.Streamed {
			t.Errorf("%s was not streamed", request.Resource)
		}
	}
	slices.Sort(seen)
	if want := []string{"GET jobs", "GET nodes", "GET pods", "GET replicasets", "GET replicationcontrollers"}; !slices.Equal(slices.Compact(seen), want) {
		t.Errorf("it asked for %v", seen)
	}
}
