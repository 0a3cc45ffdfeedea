//go:build e2e

package agreement

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

const podsPerCluster = 10

// smallCluster is a few odd nodes, and the pods that are offered to them one after another.
type smallCluster struct {
	*site
	random *rand.Rand
	// rack is a topology key that no other case has, so that nodeAffinityPolicy: Ignore does not reach their nodes.
	rack   string
	claims []string
	// favourite is a rule that many of its pods have, so that they come to stand in each other's way.
	favourite func(*smallCluster) Option
	pods      []*corev1.Pod
}

var podRules = []func(*smallCluster) Option{
	(*smallCluster).selector, (*smallCluster).nodeAffinity, (*smallCluster).port, (*smallCluster).requests, (*smallCluster).mount,
	(*smallCluster).spread, (*smallCluster).spread, (*smallCluster).affinity, (*smallCluster).antiAffinity, (*smallCluster).disks,
}

func newSmallCluster(seed int) *smallCluster {
	random := seeded(seed)
	c := &smallCluster{site: newSite(fmt.Sprint("place-", seed)), random: random, rack: fmt.Sprint("rack-", seed), favourite: podRules[2+seed%(len(podRules)-2)]}
	c.Namespace(c.name + "-other").Labels["team"] = c.name
	for range 2 + random.IntN(4) {
		c.addOddNode()
	}
	c.addStorage()
	c.addDisks()
	for i := range podsPerCluster {
		c.pods = append(c.pods, c.newPod(i))
	}
	return c
}

func (c *smallCluster) addOddNode() {
	random := c.random
	node := c.addNode(Pick(random, "a", "a", "b", "b", "c", ""))
	node.Labels["disk"], node.Labels["generation"] = Pick(random, "ssd", "hdd"), Pick(random, "1", "2", "3")
	if !oneIn(random, 6) {
		node.Labels[c.rack] = Pick(random, "1", "2", "3")
	}
	node.Status.Allocatable = Resources("cpu", Pick(random, "2", "4"), "memory", Pick(random, "4Gi", "8Gi"), "pods", Pick(random, "2", "110", "110", "110"))
	if oneIn(random, 3) {
		node.Status.Allocatable["example.com/gpu"] = Resources("gpu", "1")["gpu"]
	}
	node.Status.Capacity = node.Status.Allocatable
	switch random.IntN(8) {
	case 0:
		Cordon(node)
	case 1, 2:
		node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Value: Pick(random, "x", "y"), Effect: c.effect()}}
	}
}

func (c *smallCluster) effect() corev1.TaintEffect {
	return Pick(c.random, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
}

func (c *smallCluster) anyNode() string { return Pick(c.random, c.nodes...).Name }

func (c *smallCluster) anyZone() string { return Pick(c.random, "a", "b", "c") }

func (c *smallCluster) addStorage() {
	for i := range 3 {
		name := fmt.Sprint("data-", i)
		c.claims = append(c.claims, name)
		switch class := c.name + "-" + name; c.random.IntN(8) {
		case 0:
			c.addClaim(name, c.addVolume(corev1.ReadWriteOnce, zone, c.anyZone()))
		case 1:
			c.addClaim(name, c.addVolume(corev1.ReadWriteOnce, host, c.anyNode()))
		case 2:
			volume := c.addVolume(corev1.ReadWriteOnce, "", "")
			volume.Labels = map[string]string{Pick(c.random, zone, corev1.LabelFailureDomainBetaZone): Pick(c.random, "a", "b", "a__c")}
			c.addClaim(name, volume)
		case 3:
			c.addClaim(name, c.addVolume(corev1.ReadWriteOncePod, "", ""))
		case 4, 5:
			c.addLocalDisks(name, class)
		case 6:
			c.StorageClass(class, storagev1.VolumeBindingWaitForFirstConsumer).AllowedTopologies = []corev1.TopologySelectorTerm{{
				MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: zone, Values: []string{c.anyZone()}}},
			}}
			c.PendingClaim(c.name+"/"+name, class)
		default:
			c.PendingClaim(c.name+"/"+name, "no-such-class")
		}
	}
}

const disksPerCluster = 6

// addDisks adds disks that any node can reach, of which the last is yet to be provisioned, and gives most nodes a limit on them.
func (c *smallCluster) addDisks() {
	for i := range disksPerCluster - 1 {
		c.addClaim(fmt.Sprint("disk-", i), c.addVolume(corev1.ReadWriteMany, "", ""))
	}
	c.StorageClass(c.name, storagev1.VolumeBindingWaitForFirstConsumer)
	c.PendingClaim(fmt.Sprint(c.name, "/disk-", disksPerCluster-1), c.name)
	for _, node := range c.nodes {
		if !oneIn(c.random, 6) {
			c.VolumeLimit(node.Name, Pick[int32](c.random, 0, 1, 2, 2, 3))
		}
	}
}

// addLocalDisks adds two claims that wait for their consumer, and disks of which not all suit them.
func (c *smallCluster) addLocalDisks(name, class string) {
	c.StorageClass(class, storagev1.VolumeBindingWaitForFirstConsumer).Provisioner = "kubernetes.io/no-provisioner"
	for range 1 + c.random.IntN(3) {
		volume := c.addVolume(corev1.ReadWriteOnce, host, c.anyNode())
		volume.Spec.StorageClassName = class
		switch c.random.IntN(8) {
		case 0:
			volume.Spec.Capacity = Resources("storage", "5Gi")
		case 1:
			volume.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadOnlyMany}
		case 2:
			volume.Spec.VolumeMode = new(corev1.PersistentVolumeBlock)
		case 3, 4:
			volume.Labels = map[string]string{"speed": "fast"}
		}
	}
	c.PendingClaim(c.name+"/"+name, class)
	if twin := c.PendingClaim(c.name+"/"+name+"-twin", class); oneIn(c.random, 3) {
		twin.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"speed": "fast"}}
	}
	c.claims = append(c.claims, name+"-twin")
}

func (c *smallCluster) anyApp() string { return c.name + Pick(c.random, "-web", "-web", "-db") }

func (c *smallCluster) newPod(number int) *corev1.Pod {
	random := c.random
	options := []Option{c.inPool(), Label("version", Pick(random, "1", "2")), Label("round", fmt.Sprint(number)), c.toleration()}
	if !oneIn(random, 3) {
		options = append(options, c.favourite(c))
	}
	for range random.IntN(3) {
		options = append(options, Pick(random, podRules...)(c))
	}
	template, namespace := Template(c.anyApp(), options...), c.name
	if len(template.Spec.Volumes) == 0 && oneIn(random, 4) {
		namespace += "-other"
	}
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/asked"}}
	(&Cluster{}).Add(pod, "v1", "Pod", fmt.Sprint(namespace, "/", c.name, "-pod-", number))
	return pod
}

func (c *smallCluster) toleration() Option {
	return Pick(c.random, Tolerate("other"), Tolerate("dedicated"), Tolerate(""), Tolerate(corev1.TaintNodeUnschedulable), func(t *corev1.PodTemplateSpec) {
		t.Spec.Tolerations = []corev1.Toleration{{Key: "dedicated", Value: "x", Effect: c.effect()}}
	})
}

func (c *smallCluster) selector() Option {
	return func(t *corev1.PodTemplateSpec) { t.Spec.NodeSelector["disk"] = Pick(c.random, "ssd", "hdd") }
}

func (c *smallCluster) nodeAffinity() Option {
	expression := func() corev1.NodeSelectorRequirement {
		return Pick(c.random, []corev1.NodeSelectorRequirement{
			{Key: zone, Operator: corev1.NodeSelectorOpIn, Values: []string{c.anyZone(), "d"}},
			{Key: zone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{c.anyZone()}},
			{Key: c.rack, Operator: corev1.NodeSelectorOpExists},
			{Key: zone, Operator: corev1.NodeSelectorOpDoesNotExist},
			{Key: "generation", Operator: corev1.NodeSelectorOpGt, Values: []string{"1"}},
			{Key: "generation", Operator: corev1.NodeSelectorOpLt, Values: []string{"3"}},
		}...)
	}
	var terms []corev1.NodeSelectorTerm
	for range 1 + c.random.IntN(2) {
		byName := corev1.NodeSelectorRequirement{Key: "metadata.name", Operator: Pick(c.random, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn), Values: []string{c.anyNode()}}
		terms = append(terms, Pick(c.random, []corev1.NodeSelectorTerm{
			{MatchExpressions: []corev1.NodeSelectorRequirement{expression()}},
			{MatchExpressions: []corev1.NodeSelectorRequirement{expression(), expression()}},
			{MatchFields: []corev1.NodeSelectorRequirement{byName}},
		}...))
	}
	return func(t *corev1.PodTemplateSpec) {
		NodeAffinity(zone, corev1.NodeSelectorOpExists)(t)
		t.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms = terms
	}
}

func (c *smallCluster) port() Option {
	port := corev1.ContainerPort{
		ContainerPort: 80, HostPort: 80, HostIP: Pick(c.random, "", "", "127.0.0.1", "127.0.0.2"),
		Protocol: Pick(c.random, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP),
	}
	return func(t *corev1.PodTemplateSpec) {
		if len(t.Spec.Containers[0].Ports)+len(t.Spec.InitContainers) == 0 {
			Pick(c.random, Ports(port), Ports(port), HostNetwork(80), InitContainer("proxy", oneIn(c.random, 2), "100m", port))(t)
		}
	}
}

func (c *smallCluster) requests() Option {
	return func(t *corev1.PodTemplateSpec) {
		Requests("cpu", Pick(c.random, "500m", "1", "2", "3"), "memory", Pick(c.random, "1Gi", "1Gi", "3Gi"))(t)
		switch c.random.IntN(6) {
		case 0:
			t.Spec.Containers[0].Resources.Limits = Resources("example.com/gpu", "1")
		case 1, 2:
			InitContainer(fmt.Sprint("init-", len(t.Spec.InitContainers)), oneIn(c.random, 2), Pick(c.random, "1", "2"))(t)
		}
	}
}

func (c *smallCluster) mount() Option {
	return func(t *corev1.PodTemplateSpec) {
		if len(t.Spec.Volumes) > 0 {
			return
		}
		order := c.random.Perm(len(c.claims))
		for _, i := range order[:Pick(c.random, 1, 1, 1, 2)] {
			Mounts(c.claims[i])(t)
		}
	}
}

func (c *smallCluster) disks() Option {
	return func(t *corev1.PodTemplateSpec) {
		if len(t.Spec.Volumes) > 0 {
			return
		}
		for _, i := range c.random.Perm(disksPerCluster)[:Pick(c.random, 1, 1, 2)] {
			Mounts(fmt.Sprint("disk-", i))(t)
		}
	}
}

func (c *smallCluster) anyKey() string { return Pick(c.random, host, zone, c.rack) }

func (c *smallCluster) anySelector() *metav1.LabelSelector {
	selector := App(c.anyApp())
	if oneIn(c.random, 4) {
		selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: "app", Operator: metav1.LabelSelectorOpIn, Values: []string{c.name + "-web", c.name + "-db"}},
		}}
	}
	return selector
}

func (c *smallCluster) spread() Option {
	random, key := c.random, c.anyKey()
	add := Spread(key, func(constraint *corev1.TopologySpreadConstraint) {
		constraint.LabelSelector, constraint.MaxSkew = c.anySelector(), Pick[int32](random, 1, 1, 1, 2)
		constraint.MatchLabelKeys = Pick(random, nil, nil, []string{"version"})
		constraint.NodeTaintsPolicy = Pick(random, nil, new(corev1.NodeInclusionPolicyHonor))
		if key == c.rack {
			constraint.NodeAffinityPolicy = Pick(random, nil, new(corev1.NodeInclusionPolicyIgnore))
		}
		if oneIn(random, 8) {
			Anyway(constraint)
		} else if oneIn(random, 3) {
			constraint.MinDomains = new(Pick[int32](random, 2, 3, 4))
		}
	})
	return func(t *corev1.PodTemplateSpec) {
		for _, constraint := range t.Spec.TopologySpreadConstraints {
			if constraint.TopologyKey == key {
				return
			}
		}
		add(t)
	}
}

func (c *smallCluster) anyTerm() corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{TopologyKey: c.anyKey(), LabelSelector: c.anySelector()}
	switch c.random.IntN(8) {
	case 0:
		term.Namespaces = []string{c.name + "-other"}
	case 1:
		term.NamespaceSelector = &metav1.LabelSelector{}
	case 2:
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"team": c.name}}
		term.Namespaces = Pick(c.random, nil, []string{c.name})
	}
	switch c.random.IntN(6) {
	case 0:
		term.MatchLabelKeys = []string{"version"}
	case 1:
		term.MismatchLabelKeys = []string{"version"}
	}
	return term
}

func (c *smallCluster) affinity() Option {
	return func(t *corev1.PodTemplateSpec) {
		Beside(host, "")(t)
		terms := []corev1.PodAffinityTerm{c.anyTerm(), c.anyTerm()}
		t.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = terms[:Pick(c.random, 1, 1, 2)]
	}
}

func (c *smallCluster) antiAffinity() Option {
	return AntiAffinity(host, func(term *corev1.PodAffinityTerm) { *term = c.anyTerm() })
}
