package collector

import (
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestWillThisReleaseRun(t *testing.T) {
	const fits = "workload_will_not_fit none"
	large := Requests("cpu", "5")
	for name, test := range map[string]struct {
		build func(running, release *Cluster)
		want  string
	}{
		"one on each node": {func(_, r *Cluster) { r.Deployment("shop/web", 3, large) }, fits},
		"one too many":     {func(_, r *Cluster) { r.Deployment("shop/web", 4, large) }, `workload_will_not_fit{cause="InsufficientResources",certain="true"} 1`},
		"each fits, but not both": {func(_, r *Cluster) { r.Deployment("shop/api", 2, large); r.StatefulSet("shop/web", 2, large) },
			`workload_will_not_fit{workload="web"} 1` + "\nworkload_will_not_fit 1"},
		"its old pods make way": {func(c, r *Cluster) {
			c.StatefulSet("shop/web", 3, large).On("a", "b", "c")
			r.StatefulSet("shop/web", 3, large, Image("v2"))
		}, fits},
		"Jobs take turns": {func(_, r *Cluster) {
			r.Deployment("shop/web", 2, large)
			r.Job("shop/one", 0, large)
			r.Job("shop/two", 0, large)
		}, fits},
		"companions come first": {func(_, r *Cluster) {
			r.Deployment("shop/a-web", 1, Beside(hostname, "cache"))
			r.StatefulSet("shop/cache", 1)
		}, fits},
		"a DaemonSet with no node": {func(_, r *Cluster) { r.DaemonSet("shop/web", NodeSelector("pool", "none")) }, `workload_will_not_fit{cause="NoEligibleNode"} 1`},
		"a DaemonSet that preempts": {func(c, r *Cluster) {
			c.Deployment("shop/big", 1, Requests("cpu", "8")).On("a")
			r.DaemonSet("shop/web", func(t *corev1.PodTemplateSpec) { t.Spec.PriorityClassName = "system-node-critical" })
		}, fits},
		"quota": {func(c, r *Cluster) { c.Quota("shop/allowance", "pods", "3", "1"); r.Deployment("shop/web", 3) }, `workload_will_not_fit{cause="Quota",certain="true"} 1`},
		"a new quota counts the pods that run": {func(c, r *Cluster) {
			c.Deployment("shop/api", 2).On("a", "b")
			r.Quota("shop/allowance", "pods", "3", "0")
			r.Deployment("shop/web", 2)
		}, `workload_will_not_fit{cause="Quota"} 1`},
		"a missing claim":    {func(_, r *Cluster) { r.Deployment("shop/web", 1, Mounts("data")) }, `workload_will_not_fit{cause="VolumeUnbound",certain="true"} 1`},
		"a claim of its own": {func(_, r *Cluster) { r.PendingClaim("shop/data", "disk"); r.Deployment("shop/web", 1, Mounts("data")) }, fits},
		"a claim of no class": {func(c, r *Cluster) {
			c.StorageClass("disk", storagev1.VolumeBindingImmediate)
			r.PendingClaim("shop/data", "dsik")
			r.Deployment("shop/web", 1, Mounts("data"))
		}, `workload_will_not_fit{cause="VolumeUnbound"} 1`},
		"an ordinal's volume is on a cordoned node": {func(c, r *Cluster) {
			c.BoundClaim("shop/data-web-0", "a")
			Cordon(nodeA(c))
			r.StatefulSet("shop/web", 1).Claims("data", "")
		}, `workload_will_not_fit{cause="VolumeConflict"} 1`},
		"no room to surge": {func(c, r *Cluster) {
			c.Deployment("shop/web", 3, large).On("a", "b", "c")
			r.Deployment("shop/web", 3, large, Image("v2"))
		}, fits + "\nworkload_rollout_deadlock 1"},
		"a budget for a new workload": {func(_, r *Cluster) { r.Deployment("shop/web", 2); r.Budget("shop/keep", "web", "2", "") }, "workload_drain_block_predicted 1"},
	} {
		path := filepath.Join(t.TempDir(), "release.json")
		scenario(t, name, func(c *Cluster) string {
			release := &Cluster{}
			test.build(c, release)
			testkit.Must(os.WriteFile(path, release.Without("ReplicaSet").JSON(), 0o600))
			return test.want
		}, func(config *Config) { config.Manifests = []string{path} })
	}
}

func TestTheGateSaysHowManyPodsWouldRun(t *testing.T) {
	for _, test := range []struct {
		replicas  int32
		cpu, want string
	}{
		{4, "5", "Only 3 of its 4 pods would run. The next one fits no node"},
		{4, "50", "None of its 4 pods would run. The first fits no node"},
		{1, "50", "Its pod would not run. It fits no node"},
	} {
		release, path := &Cluster{}, filepath.Join(t.TempDir(), "release.json")
		release.Deployment("shop/web", test.replicas, Requests("cpu", test.cpu))
		testkit.Must(os.WriteFile(path, release.Without("ReplicaSet").JSON(), 0o600))
		exporter, _ := load(t, threeNodes().JSON(), func(config *Config) { config.Manifests = []string{path} })
		says(t, findingsOn(exporter, ""), test.want)
	}
}
