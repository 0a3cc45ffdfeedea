//go:build e2e

package agreement

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

// The kinds of drill.
const (
	drain = "drain"
	each  = "drain one at a time"
	lose  = "lose"
)

// drill takes some of a site's nodes away from its workloads.
type drill struct {
	*site
	kind      string
	targets   []string
	workloads []Object
	story     []string
	// remedy is set in a drill that was written to block.
	remedy        *remedy
	hiddenCrashes map[string]bool
	diedApart     bool
	nodesBefore   int
}

// service is one workload. Its budgets are each "min=N" or "max=N".
type service struct {
	name, kind, rule, cpu, priority string
	replicas                        int
	budgets                         []string
	crashing, alwaysAllow           bool
	// inTree gives a Deployment a disk of awsElasticBlockStore, and hooked a finished Job whose pod has its labels.
	inTree, hooked bool
	// onFailure is for a Job: its backoffLimit, or the action of a podFailurePolicy for evicted pods.
	onFailure string
}

func priorityClasses() []Object {
	c := &Cluster{}
	for name, value := range map[string]int32{"low": -10, "high": 1000} {
		c.Add(&schedulingv1.PriorityClass{Value: value}, "scheduling.k8s.io/v1", "PriorityClass", name)
	}
	return c.Objects
}

// newDrill targets the first zone.
func newDrill(name, kind string, zones, nodesPerZone int) *drill {
	d := &drill{site: newSite(name), kind: kind, story: []string{fmt.Sprintf("%s: %s, %d zones of %d", name, kind, zones, nodesPerZone)}}
	for i := range zones * nodesPerZone {
		node := d.addNode(zoneNames[i/nodesPerZone])
		// The node controller counts each region's zones apart.
		if node.Labels[corev1.LabelTopologyRegion] = name; i < nodesPerZone {
			d.targets = append(d.targets, node.Name)
		}
	}
	return d
}

var zoneNames = []string{"a", "b", "c"}

func (d *drill) String() string {
	return fmt.Sprint(strings.Join(d.story, "; "), "; takes ", d.targets)
}

func randomDrill(seed int) *drill {
	random := seeded(seed)
	d := newDrill(fmt.Sprint("drill-", seed), []string{drain, lose, drain, each, lose}[seed%5], 2+random.IntN(2), 1+random.IntN(2))
	if d.kind == lose && oneIn(random, 6) {
		d = newDrill(d.name, lose, 2, 4+random.IntN(3))
		d.targets = d.targets[:3]
	}
	return d.populate(random)
}

func (d *drill) populate(random *rand.Rand) *drill {
	if d.kind == each {
		d.targets = nil
		for _, node := range d.nodes[:min(3, len(d.nodes))] {
			d.targets = append(d.targets, node.Name)
		}
	} else if d.kind == drain && oneIn(random, 2) {
		d.targets = d.targets[:1]
	}
	web := randomService(random, "web")
	if oneIn(random, 6) {
		web.kind, web.rule = Pick(random, "OrderedReady", "Parallel"), "limited disks"
	}
	if oneIn(random, 8) {
		web.kind, web.rule = "Deployment", "disks"
	}
	d.add(web)
	switch random.IntN(5) {
	case 0, 1:
		d.add(randomService(random, "db"))
	case 2:
		d.add(service{name: "placeholder", kind: "Deployment", cpu: "3", priority: "low", replicas: len(d.nodes)})
	}
	// A Job waits twice as long after each failure, so none is in an upgrade.
	if d.kind != each && oneIn(random, 3) {
		d.add(service{
			name: "report", kind: "Job", cpu: "100m", replicas: 1 + random.IntN(2), rule: Pick(random, "", "apart by host"),
			onFailure: Pick(random, "0", "1", "6", "Ignore", "Count", "FailJob"), budgets: Pick(random, nil, nil, nil, []string{"max=1"}),
		})
	}
	if oneIn(random, 8) {
		d.workloads = append(d.workloads, (&Cluster{}).DaemonSet(d.name+"/agent", d.inPool()).DaemonSet)
	}
	return d
}

func randomService(random *rand.Rand, name string) service {
	s := service{
		name: name, kind: Pick(random, "Deployment", "Deployment", "Deployment", "OrderedReady", "Parallel"), replicas: 1 + random.IntN(5),
		rule: Pick(random, "", "", "port", "apart by host", "apart by zone", "zone spread", "zone spread that honors taints", "host spread", "beside a cache", "disks"),
		cpu:  Pick(random, "100m", "100m", "2", "3", "5"), priority: Pick(random, "", "", "", "high"), crashing: oneIn(random, 10), alwaysAllow: oneIn(random, 3),
	}
	s.budgets = Pick(random, [][]string{
		nil, nil, nil, {"max=1"}, {"max=1"}, {"max=1"}, {"max=2"}, {"max=0"}, {"max=10%"}, {"max=50%"},
		{"min=1"}, {"min=2"}, {fmt.Sprint("min=", s.replicas)}, {"min=50%"}, {"min=80%"}, {"max=1", "min=1"},
	}...)
	s.inTree, s.hooked = oneIn(random, 2), len(s.budgets) == 1 && oneIn(random, 4)
	return s
}

func (d *drill) add(s service) {
	d.story = append(d.story, fmt.Sprintf("%+v", s))
	options := []Option{d.inPool(), Requests("cpu", s.cpu), func(t *corev1.PodTemplateSpec) {
		t.Spec.PriorityClassName = s.priority
		// This stands in for the default of five minutes.
		t.Spec.Tolerations = []corev1.Toleration{{
			Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(0)),
		}}
	}}
	if s.hooked {
		hook := (&Cluster{}).Job(d.name+"/"+s.name+"-hook", 0, d.inPool(), Requests(), Image("done"), Label("app", s.name))
		d.workloads = append(d.workloads, hook.Job)
	}
	if s.crashing {
		options = append(options, Image("crashing"))
	}
	switch {
	case s.rule == "beside a cache":
		d.pin(s.name+"-cache", d.nodes[0].Name, options...)
		d.pin(s.name+"-cache", d.nodes[len(d.nodes)-1].Name, options...)
		options = append(options, Beside(zone, s.name+"-cache"))
	case s.rule == "disks" && s.kind == "Deployment":
		d.addClaim(s.name, s.disk(d.addVolume(corev1.ReadWriteOnce, "", "")))
		options, s.replicas = append(options, Mounts(s.name)), 1
	case podRulesByName[s.rule] != nil:
		options = append(options, podRulesByName[s.rule])
	}
	d.workloads = append(d.workloads, d.controller(s, options))
	for i, setting := range s.budgets {
		limits := map[string]string{}
		name, value, _ := strings.Cut(setting, "=")
		limits[name] = value
		if budget := d.Budget(fmt.Sprint(d.name, "/", s.name, "-", i), s.name, limits["min"], limits["max"]); s.alwaysAllow {
			budget.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
		}
	}
}

func (s service) disk(volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	if s.inTree {
		id := fmt.Sprintf("vol-%x", volume.Name)
		volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: id}}
	}
	return volume
}

func (d *drill) job(s service, options []Option) Object {
	job := (&Cluster{}).Job(d.name+"/"+s.name, 0, options...).Job
	job.Spec.Parallelism = new(int32(s.replicas))
	if limit, err := strconv.Atoi(s.onFailure); err == nil {
		job.Spec.BackoffLimit = new(int32(limit))
		return job
	}
	job.Spec.BackoffLimit, job.Spec.PodFailurePolicy = new(int32(1)), &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action: batchv1.PodFailurePolicyAction(s.onFailure), OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}},
	}}}
	return job
}

func (d *drill) controller(s service, options []Option) Object {
	if s.kind == "Job" {
		return d.job(s, options)
	}
	if s.kind == "Deployment" {
		return (&Cluster{}).Deployment(d.name+"/"+s.name, int32(s.replicas), options...).Deployment
	}
	set := (&Cluster{}).StatefulSet(d.name+"/"+s.name, int32(s.replicas), options...)
	set.Spec.PodManagementPolicy = appsv1.PodManagementPolicyType(s.kind)
	if s.rule == "limited disks" {
		set.Claims("data", "")
		for i := range s.replicas {
			d.addClaim(fmt.Sprint("data-", s.name, "-", i), d.addVolume(corev1.ReadWriteOnce, "", ""))
		}
		for _, node := range d.nodes {
			d.VolumeLimit(node.Name, int32((s.replicas-1)/len(d.nodes)+1))
		}
	}
	if s.rule == "disks" {
		set.Claims("data", "")
		for i := range s.replicas {
			d.addClaim(fmt.Sprint("data-", s.name, "-", i), d.addVolume(corev1.ReadWriteOnce, zone, d.nodes[i%len(d.nodes)].Labels[zone]))
		}
	}
	return set.StatefulSet
}
