//go:build e2e

package agreement

import (
	"fmt"
	"regexp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func says(parts ...string) []string { return parts }

func nodeIn(zoneName string) func(*patient) { return func(p *patient) { p.newNode(zoneName) } }

func changeTo(spec string) func(*patient) { return func(p *patient) { p.changePodSpec(spec) } }

func changeAndDelete(spec string) func(*patient) {
	return func(p *patient) { p.changePodSpec(spec); p.deleteStuckPod() }
}

func labelNodes(label string) func(*patient) {
	return func(p *patient) {
		for _, node := range p.nodes {
			p.w.patchNode(node.Name, `{"metadata": {"labels": {`+label+`}}}`)
		}
	}
}

func closeNode(node *corev1.Node) {
	node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
}

const (
	smallRequest   = `{"containers": [{"name": "app", "resources": {"requests": {"cpu": "100m"}}}]}`
	twoAreUpToDate = "workload_replicas_available 2\nworkload_replicas_outdated 0"
	newImage       = `{"containers": [{"name": "app", "image": "registry.example/app:v2"}]}`
)

func zoneSpread(fields string) string {
	return `{"topologySpreadConstraints": [{"topologyKey": "` + zone + `", ` + fields + `}]}`
}

var (
	oneCPU        = Requests("cpu", "1")
	perRevision   = zoneSpread(`"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": "web"}}, "matchLabelKeys": ["pod-template-hash"]`)
	withoutZoneB  = func(p *patient) { p.nodes[1].Labels[zone] = "a" }
	bothNodesFull = func(p *patient) { p.fill(0); p.fill(1); p.deployment(1, oneCPU) }
)

// The rollouts test follows the remedies that change a strategy or a quota.
var cures = map[string]cure{
	"a selector: label a node": {
		build: func(p *patient) { p.deployment(1, NodeSelector("disk", "ssd")) }, says: says("label or add a node with disk=ssd"), follow: labelNodes(`"disk": "ssd"`),
	},
	"a node affinity: label a node": {
		build: func(p *patient) { p.deployment(1, NodeAffinity("disk", "In", "ssd")) }, says: says("label or add a node that matches"), follow: labelNodes(`"disk": "ssd"`),
	},
	"cordons: uncordon": {
		build: func(p *patient) { Cordon(p.nodes[0]); Cordon(p.nodes[1]); p.deployment(1) },
		says:  says("Uncordon a node"), follow: func(p *patient) { p.w.uncordon(p.nodes[0].Name) },
	},
	"a taint: tolerate it": {
		build: func(p *patient) { closeNode(p.nodes[0]); closeNode(p.nodes[1]); p.deployment(1) },
		says:  says("Add a toleration"), follow: changeTo(`{"tolerations": [{"key": "dedicated", "operator": "Exists"}]}`),
	},
	"no room: add a node":          {build: bothNodesFull, says: says("Add a node, lower"), follow: nodeIn("b")},
	"no room: lower the requests":  {build: bothNodesFull, says: says("lower its requests"), follow: changeTo(smallRequest)},
	"no room: scale down the rest": {build: bothNodesFull, says: says("scale down other"), follow: func(p *patient) { p.deleteOneOf("filler") }},
	"too large: add a larger node": {
		build: func(p *patient) { p.deployment(1, Requests("cpu", "12")) }, says: says("add a larger node"),
		follow: func(p *patient) {
			p.newNode("a", func(node *corev1.Node) { node.Status.Allocatable["cpu"] = Resources("cpu", "16")["cpu"] })
		},
	},
	"no room beside a zonal disk: add a node there": {
		build: func(p *patient) { p.fill(0); p.disk("data", zone, "a"); p.deployment(1, oneCPU, Mounts("data")) },
		says:  says("add a node there"), follow: nodeIn("a"),
	},
	"no room anywhere, with a zonal disk: add a node in its zone": {
		build: func(p *patient) {
			p.fill(0)
			p.fill(1)
			p.disk("data", zone, "b")
			p.deployment(1, oneCPU, Mounts("data"))
		},
		says: says("Add a node in b"), follow: nodeIn("b"),
	},
	"no room, with a local disk: free its node": {
		build: func(p *patient) {
			p.fill(0)
			p.fill(1)
			p.disk("data", host, p.nodes[0].Name)
			p.deployment(1, oneCPU, Mounts("data"))
		},
		says: says("move other pods off", "claim data has its volume", "!Add a node", "!add a node"), follow: func(p *patient) { p.deleteOneOf("filler") },
	},
	"a resize holds the room: take it back": {
		build: func(p *patient) {
			p.fill(1)
			p.pin("miner", p.nodes[0].Name, oneCPU)
			p.deployment(0, Requests("cpu", "3"))
		},
		spoil: func(p *patient) { p.resizeMiner("6"); p.change(`{"spec": {"replicas": 1}}`) },
		says:  says("unfinished resize of pod miner", "Take that resize back"), follow: func(p *patient) { p.resizeMiner("1") },
	},
	"its own port: add nodes": {build: func(p *patient) { p.deployment(3, HostPort(443)) }, says: says("add nodes or lower"), follow: nodeIn("a")},
	"another's port: change it": {
		build: func(p *patient) {
			p.pin("agent", p.nodes[0].Name, HostPort(443))
			p.pin("agent", p.nodes[1].Name, HostPort(443))
			p.deployment(1, HostPort(443))
		},
		says: says("Change one of the ports"), follow: changeTo(`{"containers": [{"name": "app", "ports": [{"containerPort": 443, "hostPort": 8443}]}]}`),
	},
	"apart by zone: add a zone": {build: func(p *patient) { p.deployment(3, AntiAffinity(zone)) }, says: says("Add a node in a new " + zone), follow: nodeIn("c")},
	"apart by zone, with zonal disks: prefer it": {
		build:  func(p *patient) { p.zonalSet(AntiAffinity(zone), "a", "a") },
		says:   says("ties it to a", "delete a running pod that is in the way", "!Add a node"),
		follow: func(p *patient) { changeAndDelete(`{"affinity": null}`)(p); p.deletePod("web-0") }, recovered: twoAreUpToDate,
	},
	"apart by host, with zonal disks: add a node in the zone": {
		build: func(p *patient) { p.zonalSet(AntiAffinity(host), "a", "a") }, says: says("Add a node in a,"), follow: nodeIn("a"), recovered: twoAreUpToDate,
	},
	"beside pods that do not run: start them": {
		build: func(p *patient) { p.deployment(1, Beside(host, "cache")) }, says: says("Start those pods"),
		follow: func(p *patient) { p.w.create((&Cluster{}).Deployment(p.name+"/cache", 1, p.inPool()).Deployment) },
	},
	"too few domains: add one": {
		build: func(p *patient) { p.deployment(3, podRulesByName["spread over three zones"]) }, says: says("Add a node in another domain"), follow: nodeIn("c"),
	},
	"the emptiest zone is full: add a node there": {
		build: func(p *patient) { p.fill(1); p.deployment(2, oneCPU, Spread(zone)) }, says: says("add a node in b"), follow: nodeIn("b"),
	},
	"the emptiest zone is tainted: honour taints": {
		build: func(p *patient) { closeNode(p.nodes[1]); p.deployment(2, Spread(zone)) },
		says:  says("nodeTaintsPolicy: Honor"), follow: changeTo(zoneSpread(`"nodeTaintsPolicy": "Honor"`)),
		recovered: twoAreUpToDate,
	},
	"nodes lack the spread key: label them": {build: func(p *patient) { p.deployment(1, Spread("rack")) }, says: says("Label the nodes"), follow: labelNodes(`"rack": "1"`)},
	"a disk ties a pod to the fullest zone: spread anyway": {
		build: func(p *patient) { p.zonalSet(Spread(zone), "a", "a", "b") },
		says:  says("ties it to a", "holds back web-2", "ScheduleAnyway", "!add a node"), follow: changeAndDelete(zoneSpread(`"whenUnsatisfiable": "ScheduleAnyway"`)),
	},
	"skewed: delete a pod from the fullest zone": {
		build: func(p *patient) { withoutZoneB(p); p.deployment(2, Spread(zone)) }, spoil: nodeIn("b"),
		says: says("delete pods from the fullest domain"), follow: func(p *patient) { p.deleteOneOf("web") },
	},
	"skewed, with zonal disks: move a pod with its claim": {
		build: func(p *patient) { withoutZoneB(p); p.statefulSet(2, Spread(zone)).Claims("data", p.lateClass()) }, spoil: nodeIn("b"),
		says: says("delete its claims with it", "loses its data", "!delete pods from"),
		follow: func(p *patient) {
			p.deleteClaim("data-web-1")
			p.deletePod("web-1")
		},
	},
	"in one zone: add a constraint": {
		build: func(p *patient) { withoutZoneB(p); p.deployment(2) }, spoil: nodeIn("b"),
		says: says("Add a topologySpreadConstraint", "matchLabelKeys"), follow: changeTo(perRevision),
	},
	"a constraint that selects no pod: correct it": {
		build: func(p *patient) {
			withoutZoneB(p)
			p.deployment(4, Spread(zone, func(constraint *corev1.TopologySpreadConstraint) { constraint.LabelSelector = nil }))
		},
		spoil: nodeIn("b"), says: says("Set the labelSelector", "matchLabelKeys"), follow: changeTo(perRevision),
	},
	"at the limit on volumes: add a node": {
		build: func(p *patient) {
			p.VolumeLimit(p.nodes[0].Name, 0)
			p.VolumeLimit(p.nodes[1].Name, 0)
			p.disk("data", "", "")
			p.deployment(1, Mounts("data"))
		},
		says: says("Add a node that can reach its volumes"), follow: nodeIn("a"),
	},
	"disks in two zones: make a claim again": {
		build: func(p *patient) {
			p.lateClass()
			p.disk("data", zone, "a")
			p.disk("logs", zone, "b")
			p.deployment(1, Mounts("data"), Mounts("logs"))
		},
		says: says("volumes share none", "WaitForFirstConsumer", "loses its data", "!add a node"), follow: func(p *patient) { p.makeClaimAgain("logs", p.name) },
	},
	"a missing claim: create it": {
		build: func(p *patient) { p.lateClass(); p.deployment(1, Mounts("data")) }, says: says("Create the claim"),
		follow: func(p *patient) { p.w.create((&Cluster{}).PendingClaim(p.name+"/data", p.name)) },
	},
	"a missing class: create it": {
		build: func(p *patient) { p.statefulSet(1).Claims("data", p.name) }, says: says("Create that StorageClass"),
		follow: func(p *patient) {
			p.w.create((&Cluster{}).StorageClass(p.name, storagev1.VolumeBindingWaitForFirstConsumer))
		},
	},
	"a claim with no volume: create one": {
		build: func(p *patient) { p.PendingClaim(p.name+"/data", p.staticClass()); p.deployment(1, Mounts("data")) }, says: says("Create a volume of that class"),
		follow: func(p *patient) {
			volume := newVolume(p.name, corev1.ReadWriteOnce, zone, "a")
			volume.Spec.StorageClassName = p.name
			p.w.create(volume)
		},
	},
	"a stranded disk: bring back a node": {
		build: func(p *patient) { p.zonalSet(oneCPU, p.name) }, says: says("Bring back a node there"), follow: func(p *patient) { p.newNode(p.name) },
	},
	"a stranded disk: give up the data": {
		build: func(p *patient) { p.zonalSet(oneCPU, p.name) }, says: says("deleting claim and pod"),
		follow: func(p *patient) { p.deleteClaim("data-web-0"); p.deletePod("web-0") },
	},
	"a claim that another pod has: stop that pod": {
		build: func(p *patient) {
			p.addClaim("data", p.addVolume(corev1.ReadWriteOncePod, "", ""))
			p.pin("backup", p.nodes[0].Name, Mounts("data"))
			p.deployment(1, Mounts("data"))
		},
		says: says("Stop the pod that has the claim"), follow: func(p *patient) { p.deleteOneOf("backup") },
	},
	"a claim template was added: delete the pods in order": {
		build: func(p *patient) {
			for i := range 3 {
				p.pin("web", p.nodes[0].Name, Label(appsv1.StatefulSetPodNameLabel, fmt.Sprint("web-", i)))
				p.Objects[len(p.Objects)-1].SetName(fmt.Sprint("web-", i))
			}
			p.statefulSet(3).Claims("journal", p.lateClass())
		},
		says: says("claim template journal", "delete pod web-0", "!Restore the claim"), follow: (*patient).deleteStuckPod,
		recovered: "workload_replicas_available 3\nworkload_replicas_outdated 0",
	},
	"a StatefulSet with a bad image: correct it, and delete the pod": {
		build: func(p *patient) { p.statefulSet(2, Image("broken")) }, says: says("Check the image name", "holds back web-1"), follow: changeAndDelete(newImage),
		recovered: "workload_replicas_available 2",
	},
	"a StatefulSet that asks too much: lower it, and delete the pod": {
		build: func(p *patient) { p.statefulSet(1, Requests("cpu", "12")) }, says: says("Lower the request"), follow: changeAndDelete(smallRequest),
	},
	"a rollout waits for its port: add a node": {
		build: func(p *patient) { p.deployment(2, HostPort(443)) }, spoil: changeTo(newImage), says: says("or add nodes; maxSurge"), follow: nodeIn("c"),
		recovered: twoAreUpToDate,
	},
	"a rollout waits for room: add a node": {
		build: func(p *patient) { p.deployment(2, Requests("cpu", "5")) }, spoil: changeTo(newImage), says: says("or add a node that it can use"), follow: nodeIn("c"),
		recovered: twoAreUpToDate,
	},
	"dead nodes halt a DaemonSet's rollout: raise maxUnavailable": {
		build: func(p *patient) {
			p.addNode("a")
			p.addNode("b")
			p.workload = (&Cluster{}).DaemonSet(p.name+"/web", p.inPool()).DaemonSet
		},
		spoil: func(p *patient) {
			for _, node := range p.nodes[:2] {
				p.w.patchNode(node.Name, `{"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}`, "status")
			}
			for _, pod := range p.podsOf("web") {
				if pod.Spec.NodeName == p.nodes[0].Name || pod.Spec.NodeName == p.nodes[1].Name {
					p.patchPod(pod.Name, `{"status": {"conditions": [{"type": "Ready", "status": "False"}]}}`, "status")
				}
			}
			p.changePodSpec(newImage)
		},
		says: says("use up its maxUnavailable of 1"),
		follow: func(p *patient) {
			advised := regexp.MustCompile(`Set maxUnavailable to (\d+)`).FindStringSubmatch(p.finding)
			p.change(`{"spec": {"updateStrategy": {"rollingUpdate": {"maxUnavailable": ` + advised[1] + `}}}}`)
		},
		recovered: twoAreUpToDate,
	},
}

// zonalSet is an ordered StatefulSet whose pods have their disks in these zones.
func (p *patient) zonalSet(option Option, zones ...string) {
	for i, name := range zones {
		p.disk(fmt.Sprint("data-web-", i), zone, name)
	}
	p.statefulSet(int32(len(zones)), option).Claims("data", p.lateClass())
}

func (p *patient) staticClass() string {
	class := p.StorageClass(p.name, storagev1.VolumeBindingWaitForFirstConsumer)
	class.Provisioner = "kubernetes.io/no-provisioner"
	return class.Name
}

func (p *patient) patchPod(name, patch, subresource string) {
	testkit.Get(p.w.Client.CoreV1().Pods(p.name).Patch(p.w.ctx, name, types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{}, subresource))
}

func (p *patient) resizeMiner(cpu string) {
	p.patchPod(p.podsOf("miner")[0].Name, `{"spec": {"containers": [{"name": "app", "resources": {"requests": {"cpu": "`+cpu+`"}}}]}}`, "resize")
}
