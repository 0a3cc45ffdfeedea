package collector

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// These cases are small forms of those that test/agreement runs on a real control plane.

func TestAWaitingClaimNeedsAFreeVolumeThatSuitsIt(t *testing.T) {
	type (
		volume = corev1.PersistentVolume
		claim  = corev1.PersistentVolumeClaim
	)
	for name, test := range map[string]struct {
		// spoil changes the first of node a's two volumes, or the second of the pod's two claims. Node b has one volume.
		spoil func(*volume, *claim)
		open  []string
	}{
		"each claim takes its own": {func(*volume, *claim) {}, []string{"a"}},
		"too small":                {func(v *volume, _ *claim) { v.Spec.Capacity = Resources("storage", "1Gi") }, nil},
		"another access mode":      {func(v *volume, _ *claim) { v.Spec.AccessModes[0] = corev1.ReadOnlyMany }, nil},
		"a block device":           {func(v *volume, _ *claim) { v.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) }, nil},
		"kept for another claim":   {func(v *volume, _ *claim) { v.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "shop", Name: "other"} }, nil},
		"not selected":             {func(_ *volume, c *claim) { c.Spec.Selector = App("fast") }, nil},
		"selected": {func(v *volume, c *claim) {
			v.Labels, v.Spec.Capacity, c.Spec.Selector = map[string]string{"app": "fast"}, Resources("storage", "20Gi"), App("fast")
		}, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			c.StorageClass("local", storagev1.VolumeBindingWaitForFirstConsumer).Provisioner = "kubernetes.io/no-provisioner"
			var volumes []*volume
			for _, disk := range []string{"a1", "a2", "b1"} {
				_, free := (&Cluster{}).BoundClaim("shop/"+disk, disk[:1])
				free.ObjectMeta, free.Status.Phase = metav1.ObjectMeta{}, corev1.VolumeAvailable
				free.Spec.StorageClassName, free.Spec.Capacity = "local", Resources("storage", "10Gi")
				free.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
				c.Add(free, "v1", "PersistentVolume", disk)
				volumes = append(volumes, free)
			}
			c.PendingClaim("shop/data", "local")
			test.spoil(volumes[0], c.PendingClaim("shop/log", "local"))
			c.Deployment("shop/web", 1, Mounts("data"), Mounts("log")).Pending(hour, "")
			x, _ := load(t, c.JSON())
			if open := testkit.Get(x.Explain("web")).Pods[0].OpenNodes; !slices.Equal(open, test.open) {
				t.Errorf("%q are open, want %q", open, test.open)
			}
		})
	}
}

func TestDeadlocksOfWorkloadsThatAreShortOfPods(t *testing.T) {
	fixed := func(config *Config) { config.NodesFixed = true }
	scenario(t, "one is predicted", func(c *Cluster) string {
		web := c.Deployment("shop/web", 4, Requests("cpu", "5")).Rolling("1", "1")
		web.On("a", "b", "c")
		web.Pending(hour, "3 Insufficient cpu")
		return `workload_rollout_deadlock_predicted{cause="InsufficientResources"} 1`
	}, fixed)
	scenario(t, "a pod without a node counts for the quota", func(c *Cluster) string {
		web := c.Deployment("shop/web", 4, Requests("cpu", "5")).Rolling("1", "0")
		web.On("a", "b", "c")
		web.Pending(hour, "3 Insufficient cpu")
		c.Quota("shop/allowance", "pods", "4", "4")
		return `workload_rollout_deadlock_predicted{cause="Quota"} 1`
	}, fixed)
}

func TestSlotsLieWhereThePodIsTied(t *testing.T) {
	scenario(t, "by affinity", func(c *Cluster) string {
		c.Deployment("shop/cache", 1).On("a")
		c.Deployment("shop/web", 1, HostPort(443), Beside(hostname, "cache")).On("a")
		return "workload_rollout_slots 1\n" + `workload_rollout_deadlock_predicted{cause="PortConflict"} 1`
	})
	scenario(t, "by a volume", func(c *Cluster) string {
		c.BoundClaim("shop/data", "a")
		c.Deployment("shop/web", 1, HostPort(443), Mounts("data")).On("a")
		return "workload_rollout_slots 1\n" + `workload_rollout_deadlock_predicted{cause="PortConflict"} 1`
	})
}

func TestTheRemedyMendsTheTighterOfTwoExclusions(t *testing.T) {
	c := &Cluster{}
	c.Node("a", "one")
	c.Node("b", "one")
	web := c.Deployment("shop/web", 2, HostPort(443), AntiAffinity(zone)).Rolling("1", "0")
	web.On("a")
	web.Pending(hour, "")
	x, _ := load(t, c.JSON())
	if !slices.ContainsFunc(findingsOf(x), func(found Finding) bool { return strings.HasPrefix(found.Remedy, "Set maxUnavailable to 2 ") }) {
		t.Errorf("the findings are %+v", findingsOf(x))
	}
}

func TestAPendingPodTakesANodeThatIsGivenBack(t *testing.T) {
	c := &Cluster{}
	for _, name := range []string{"a", "b"} {
		c.Node(name, "")
	}
	c.Deployment("shop/web", 2, Requests("cpu", "4")).On("a", "b")
	c.Deployment("shop/big", 1, Requests("cpu", "6")).Pending(hour, "2 Insufficient cpu")
	x, _ := load(t, c.JSON())
	if outcome := testkit.Get(x.WhatIf(Scenario{Drain: []string{"a"}})); len(outcome.Workloads) != 1 {
		t.Errorf("a plain drain affects %+v", outcome.Workloads)
	}
	outcome := testkit.Get(x.WhatIf(Scenario{Drain: []string{"a"}, Each: true}))
	if big := outcome.Workloads[0]; big.Name != "big" || big.AvailableAfter != 1 {
		t.Errorf("giving the node back affects %+v", outcome.Workloads)
	}
}

func TestWhichPodIsEvictedFirstIsAMatterOfOrder(t *testing.T) {
	c := threeNodes()
	db := c.StatefulSet("shop/db", 2).Claims("data", "")
	db.Spec.PodManagementPolicy = "Parallel"
	db.On("a", "a")
	c.BoundClaim("shop/data-db-0", "a")
	c.BoundClaim("shop/data-db-1", "")
	c.Budget("shop/keep", "db", "", "1")
	x, _ := load(t, c.JSON())
	// If db-0 goes first it finds no node, and db-1 must stay. If db-1 goes first, both go.
	if outcome := testkit.Get(x.WhatIf(Scenario{Drain: []string{"a"}})); !outcome.Workloads[0].DependsOnOrder {
		t.Errorf("it is sure of %+v", outcome.Workloads)
	}
}

func TestTheRemedyAllowsForAPortBesideAntiAffinityByRevision(t *testing.T) {
	scenario(t, "four pods in three zones", func(c *Cluster) string {
		web := c.Deployment("shop/web", 4, HostPort(443), AntiAffinity(zone, PerRevision)).Rolling("1", "0")
		web.On("a", "b", "c")
		web.Pending(hour, "")
		return `workload_rollout_required_max_unavailable{cause="AntiAffinity"} 2`
	})
}

func TestAPendingPodSharesTheFaultOfAllItsSiblings(t *testing.T) {
	c := threeNodes()
	web := c.Deployment("shop/web", 2)
	web.On("a").Unready(hour)
	web.Pending(hour, "")
	x, _ := load(t, c.JSON())
	if outcome := testkit.Get(x.WhatIf(Scenario{Drain: []string{"a"}})); outcome.Workloads[0].AvailableAfter != 0 {
		t.Errorf("it expects %+v", outcome.Workloads)
	}
}
