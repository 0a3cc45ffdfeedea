package placement

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestTheLimitOnAttachedVolumes(t *testing.T) {
	// Node a takes one volume and has it, b takes two and has one, and c has no limit.
	for name, test := range map[string]struct {
		mounts []string
		change func(*Cluster)
		want   string
	}{
		"one more":                       {[]string{"free"}, nil, "[b c]"},
		"two more":                       {[]string{"free", "spare"}, nil, "[c]"},
		"a claim that is mounted twice":  {[]string{"free", "free"}, nil, "[b c]"},
		"a volume that the node has":     {[]string{"on-a"}, nil, "[a b c]"},
		"one that it has, and one more":  {[]string{"on-b", "free"}, nil, "[b c]"},
		"a node that is over its limit":  {[]string{"on-a"}, func(c *Cluster) { c.Bare("shop/extra", Mounts("spare")).On("a") }, "[a b c]"},
		"two pods that share one volume": {[]string{"free"}, func(c *Cluster) { c.Bare("shop/twin", Mounts("on-b")).On("b") }, "[b c]"},
		"a volume of no driver":          {[]string{"nfs"}, func(c *Cluster) { c.BoundClaim("shop/nfs", "") }, "[a b c]"},
		"a volume of another driver":     {[]string{"x"}, func(c *Cluster) { _, volume := c.Disk("shop/x"); volume.Spec.CSI.Driver = "other" }, "[a b c]"},
		"a volume that is yet to be made": {[]string{"x"}, func(c *Cluster) {
			c.PendingClaim("shop/x", c.StorageClass("fast", storagev1.VolumeBindingWaitForFirstConsumer).Name)
		}, "[b c]"},
		"a nominated pod": {[]string{"free"}, func(c *Cluster) {
			c.Bare("shop/next", Mounts("spare")).Pending(time.Minute, "").Status.NominatedNodeName = "b"
		}, "[c]"},
		"an in-tree disk": {[]string{"x"}, func(c *Cluster) {
			_, volume := c.BoundClaim("shop/x", "")
			volume.Spec.AWSElasticBlockStore = &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-1"}
			c.VolumeLimit("c", 0)
			c.Objects[len(c.Objects)-1].(*storagev1.CSINode).Spec.Drivers[0].Name = "ebs.csi.aws.com"
		}, "[a b]"},
	} {
		c := &Cluster{}
		for i, node := range []string{"a", "b"} {
			c.Node(node, "")
			c.VolumeLimit(node, int32(i+1))
			c.Disk("shop/on-" + node)
			c.Bare("shop/holder-"+node, Mounts("on-"+node)).On(node)
		}
		c.Node("c", "")
		c.Disk("shop/free")
		c.Disk("shop/spare")
		var mounts []Option
		for _, claim := range test.mounts {
			mounts = append(mounts, Mounts(claim))
		}
		asked := c.Deployment("shop/web", 1, mounts...).Pending(time.Minute, "").Name
		if test.change != nil {
			test.change(c)
		}
		s := New(snapshotOf(c.Objects))
		pod := &s.snapshot.Pods[slices.IndexFunc(s.snapshot.Pods, func(pod cluster.PodInfo) bool { return pod.Name == asked })]
		if got := fmt.Sprint(s.nodes.Names(s.Open(pod), 3)); got != test.want {
			t.Errorf("%s: %s are open, and not %s", name, got, test.want)
		}
	}
}
