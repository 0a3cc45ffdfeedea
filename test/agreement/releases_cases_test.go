//go:build e2e

package agreement

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

// release changes some workloads of a site, whose policies came after those that run.
type release struct {
	*site
	policies, running, manifests []Object
	labels                       map[string]string
	story                        []string
}

func (r *release) String() string { return fmt.Sprint(r.name, ": ", r.story) }

func classes() []Object {
	c := &Cluster{}
	c.StorageClass("disk", storagev1.VolumeBindingImmediate).Provisioner = "disk.csi.example"
	c.Add(&nodev1.RuntimeClass{
		Handler: "sandbox", Overhead: &nodev1.Overhead{PodFixed: Resources("cpu", "2")},
		Scheduling: &nodev1.Scheduling{NodeSelector: map[string]string{zone: "a"}},
	}, "node.k8s.io/v1", "RuntimeClass", "sandbox")
	return append(c.Objects, priorityClasses()...)
}

func limitRange(item corev1.LimitRangeItem) func(*release) {
	return func(r *release) {
		c := &Cluster{}
		c.Add(&corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}}}, "v1", "LimitRange", fmt.Sprint(r.name, "/limits-", len(r.policies)))
		r.policies = append(r.policies, c.Objects...)
	}
}

func quotaOf(pairs ...string) func(*release) {
	return func(r *release) {
		c := &Cluster{}
		c.Add(&corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: Resources(pairs...)}}, "v1", "ResourceQuota", fmt.Sprint(r.name, "/quota-", len(r.policies)))
		r.policies = append(r.policies, c.Objects...)
	}
}

func secured(mode, level string) func(*release) {
	return func(r *release) { r.labels["pod-security.kubernetes.io/"+mode] = level }
}

// policies has a group for each thing that a namespace can have. Two LimitRanges with defaults would apply in no fixed order.
var policies = []map[string]func(*release){
	{
		"baseline": secured("enforce", "baseline"), "restricted": secured("enforce", "restricted"), "warn": secured("warn", "restricted"),
		"restricted at 1.18": func(r *release) { secured("enforce", "restricted")(r); secured("enforce-version", "v1.18")(r) },
	},
	{
		"default limits":   limitRange(corev1.LimitRangeItem{Type: "Container", Default: Resources("cpu", "1", "memory", "256Mi")}),
		"large defaults":   limitRange(corev1.LimitRangeItem{Type: "Container", DefaultRequest: Resources("cpu", "3")}),
		"container max":    limitRange(corev1.LimitRangeItem{Type: "Container", Max: Resources("cpu", "4")}),
		"container min":    limitRange(corev1.LimitRangeItem{Type: "Container", Min: Resources("memory", "200Mi")}),
		"pod max":          limitRange(corev1.LimitRangeItem{Type: "Pod", Max: Resources("cpu", "2")}),
		"ratio":            limitRange(corev1.LimitRangeItem{Type: "Container", MaxLimitRequestRatio: Resources("cpu", "2")}),
		"claims up to 15G": limitRange(corev1.LimitRangeItem{Type: "PersistentVolumeClaim", Max: Resources("storage", "15Gi")}),
	},
	{
		"4 pods": quotaOf("pods", "4"), "7 pods": quotaOf("pods", "7"), "needs limits": quotaOf("limits.memory", "100Gi"), "10 CPUs": quotaOf("requests.cpu", "10"),
		"storage": quotaOf("requests.storage", "35Gi"), "3 claims of the class": quotaOf("disk.storageclass.storage.k8s.io/persistentvolumeclaims", "3"),
		"ephemeral storage": quotaOf("limits.ephemeral-storage", "1Gi"),
	},
}

func inSpec(change func(*corev1.PodSpec)) Option {
	return func(template *corev1.PodTemplateSpec) { change(&template.Spec) }
}

func hardened(template *corev1.PodTemplateSpec) {
	spec := &template.Spec
	spec.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: "RuntimeDefault"}}
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			containers[i].SecurityContext = &corev1.SecurityContext{AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}}
		}
	}
}

var traits = map[string][]Option{
	"plain": nil, "no resources": {Requests()}, "large": {Requests("cpu", "5")}, "medium": {Requests("cpu", "3")},
	"limits":      {Requests("cpu", "500m", "memory", "256Mi"), Limits("cpu", "1", "memory", "256Mi")},
	"wide limits": {Requests("cpu", "100m", "memory", "256Mi"), Limits("cpu", "6", "memory", "256Mi")},
	"only limits": {Requests(), Limits("cpu", "2", "memory", "512Mi")},
	"bare init":   {Limits("cpu", "200m", "memory", "256Mi"), inSpec(func(s *corev1.PodSpec) { s.InitContainers = []corev1.Container{{Name: "init", Image: "init"}} })},
	"pod limits": {Requests(), inSpec(func(s *corev1.PodSpec) {
		s.Resources = &corev1.ResourceRequirements{Limits: Resources("cpu", "5", "memory", "1Gi")}
	})},
	"host port":        {HostPort(443)},
	"apart by host":    {AntiAffinity(host)},
	"high priority":    {Requests("cpu", "5"), inSpec(func(s *corev1.PodSpec) { s.PriorityClassName = "high" })},
	"sandboxed":        {inSpec(func(s *corev1.PodSpec) { s.RuntimeClassName = new("sandbox") })},
	"no such priority": {inSpec(func(s *corev1.PodSpec) { s.PriorityClassName = "gold" })},
	"no such runtime":  {inSpec(func(s *corev1.PodSpec) { s.RuntimeClassName = new("wasm") })},
	"a path of the host": {inSpec(func(s *corev1.PodSpec) {
		s.Volumes = []corev1.Volume{{Name: "logs", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var/log"}}}}
	})},
}

func pickKey[V any](random *rand.Rand, among map[string]V) string {
	return Pick(random, slices.Sorted(maps.Keys(among))...)
}

// part is one workload, as it runs or as its manifest has it.
type part struct {
	name, kind, trait, image, class, size string
	replicas                              int32
	hardened                              bool
}

func randomRelease(seed int) *release {
	random, r := seeded(seed), &release{site: newSite(fmt.Sprint("release-", seed)), labels: map[string]string{}}
	for i := range 2 + random.IntN(3) {
		r.addNode(zoneNames[i%2])
	}
	for _, group := range policies {
		if name := pickKey(random, group); random.IntN(5) < 2 {
			group[name](r)
			r.story = append(r.story, name)
		}
	}
	for _, name := range []string{"api", "db", "web"}[:1+random.IntN(3)] {
		before := part{
			name: name, kind: Pick(random, "Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet", "Job"), image: "v1", class: "disk", size: "10Gi",
			trait: Pick(random, "plain", "limits", "limits", pickKey(random, traits)), replicas: 1 + random.Int32N(2), hardened: !oneIn(random, 4),
		}
		change, after := Pick(random, "new", "new", "image", "image", "trait", "scale up", "scale down", "unchanged", "disk"), before
		if before.kind == "Job" || before.trait == "no such priority" || before.trait == "no such runtime" {
			change = "new"
		}
		switch change {
		case "new":
			after.class, after.size = Pick(random, "disk", "disk", "disk", "disk", "missing"), Pick(random, "10Gi", "10Gi", "20Gi")
		case "image":
			after.image = "v2"
		case "trait":
			after.trait = pickKey(random, traits)
		case "scale up":
			after.replicas += 2
		case "scale down":
			after.replicas--
		case "disk":
			after.size = "12Gi"
		}
		if change != "new" {
			r.running = append(r.running, r.object(before, change == "unchanged" && oneIn(random, 2)))
		}
		r.manifests, r.story = append(r.manifests, r.object(after, false)), append(r.story, fmt.Sprintf("%s: %+v from %s", change, after, before.trait))
	}
	return r
}

func (r *release) object(p part, restarted bool) Object {
	c, name := &Cluster{}, r.name+"/"+p.name
	options := slices.Concat([]Option{r.inPool(), Image(p.image)}, traits[p.trait])
	if p.hardened {
		options = append(options, hardened)
	}
	if restarted {
		options = append(options, func(t *corev1.PodTemplateSpec) {
			t.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "yesterday"}
		})
	}
	switch p.kind {
	case "Job":
		return c.Job(name, 0, append(options, Image("done"))...).Job
	case "DaemonSet":
		return c.DaemonSet(name, options...).DaemonSet
	case "StatefulSet":
		set := c.StatefulSet(name, p.replicas, options...).Claims("data", p.class)
		set.Spec.PodManagementPolicy, set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests = appsv1.ParallelPodManagement, Resources("storage", p.size)
		return set.StatefulSet
	}
	return c.Deployment(name, p.replicas, options...).Deployment
}
