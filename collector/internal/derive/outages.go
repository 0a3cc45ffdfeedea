package derive

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// outages holds what many victims ask about, so that it is worked out once for each view.
type outages struct {
	darkZones []bool
	unevicted cluster.NodeSet
	dns       *DNSOutage
	dnsKnown  bool
	backends  map[cluster.Key]*cluster.Workload
	statuses  map[*cluster.Workload]*Status
	// lastLook is the creation of the newest pod that each scheduler has answered.
	lastLook map[string]cluster.Time
	// lastSandbox is the creation of the newest pod that runs with a network of its own, on each node.
	lastSandbox []cluster.Time
}

// DarkZone returns the zone of a node if two or more of its nodes, and over half, are not Ready. Otherwise it is "".
func DarkZone(v *View, node int32) string {
	zones := v.Nodes.FailureDomains(corev1.LabelTopologyZone)
	if v.outages.darkZones == nil {
		v.outages.darkZones = make([]bool, len(zones.Names))
		all, dead := v.Nodes.Every(), v.Nodes.Every().Exclude(v.Nodes.Ready)
		for zone := range v.outages.darkZones {
			lost := zones.Shared(dead, int32(zone))
			v.outages.darkZones[zone] = lost >= 2 && 2*lost > zones.Shared(all, int32(zone))
		}
	}
	if zone := zones.Of(node); zone != cluster.NoDomain && v.outages.darkZones[zone] {
		return zones.Names[zone]
	}
	return ""
}

// StatusOfCulprit is StatusOf for a workload that each of its victims asks about.
func StatusOfCulprit(v *View, workload *cluster.Workload) *Status {
	if v.outages.statuses[workload] == nil {
		v.outages.statuses[workload] = new(StatusOf(v, workload))
	}
	return v.outages.statuses[workload]
}

// DNSOutage is the cluster's DNS while it has no available pod.
type DNSOutage struct {
	Workload *cluster.Workload
	Since    cluster.Time
}

// DNSOutageOf returns nil unless the cluster's DNS is down, and the objects show since when.
func DNSOutageOf(v *View) *DNSOutage {
	if !v.outages.dnsKnown {
		v.outages.dns, v.outages.dnsKnown = findDNSOutage(v), true
	}
	return v.outages.dns
}

func findDNSOutage(v *View) (outage *DNSOutage) {
	for _, workload := range v.Workloads {
		if workload.Namespace != "kube-system" || workload.Name != "coredns" && workload.Name != "kube-dns" || workload.Members != nil {
			continue
		}
		if status := StatusOfCulprit(v, workload); !status.Counted || status.Available > 0 {
			return nil
		}
		// A cluster that has moved from one to the other may keep the old one, with no pods.
		if since := lastServed(workload); since != 0 && (outage == nil || since > outage.Since) {
			outage = &DNSOutage{workload, since}
		}
	}
	return outage
}

// lastServed returns when a workload that has no available pod lost its last one.
func lastServed(workload *cluster.Workload) cluster.Time {
	var lastLoss, firstSuccessor cluster.Time
	for _, pod := range workload.Pods {
		if pod.HasServed() {
			lastLoss = max(lastLoss, pod.ReadyChanged)
		} else {
			firstSuccessor = cluster.Earliest(firstSuccessor, pod.Created)
		}
	}
	switch {
	case lastLoss != 0:
		return lastLoss
	case firstSuccessor != 0 || workload.Controller == nil:
		return firstSuccessor
	}
	return lastActivity(workload, &podCounts{})
}

// Follows reports whether a pod turned unready or began to crash once the DNS was down.
func (o *DNSOutage) Follows(v *View, pod *UnavailablePod) bool {
	began := pod.Created
	if pod.Ready || pod.HasServed() {
		began = pod.ReadyChanged
	}
	if container := pod.CrashLooping(v.Now); container != nil {
		if container.Reported != cluster.CauseNone || container.LastRun.OutOfMemory() {
			return false
		}
		// Readiness changes with each crash, so only the count of restarts shows a loop to be older.
		began = min(began, v.Now.Add(-shortestLoop(container.Restarts)))
	}
	return cluster.Earliest(began, pod.Replaces.Since) >= o.Since
}

// shortestLoop is the time that the kubelet's back-off takes for so many restarts. The first is at once.
func shortestLoop(restarts int32) cluster.Seconds {
	const first, doublings, longest = 10, 5, 300
	waits := max(0, cluster.Seconds(restarts)-1)
	return first*(1<<min(waits, doublings)-1) + longest*max(0, waits-doublings)
}

// DownBehind returns the workload that a Service selects, if that has no available pod. Otherwise it is nil.
func DownBehind(v *View, key cluster.Key) *cluster.Workload {
	backend, known := v.outages.backends[key]
	if !known {
		backend = findDownBehind(v, key)
		v.outages.backends[key] = backend
	}
	return backend
}

func findDownBehind(v *View, key cluster.Key) (down *cluster.Workload) {
	service := v.Service(key)
	if service == nil || service.Selector == nil {
		return nil
	}
	for _, workload := range v.Workloads {
		if workload.Namespace != key.Namespace || workload.Name == "" || workload.HasJobs() || !selects(*service.Selector, workload) {
			continue
		}
		status := StatusOfCulprit(v, workload)
		if !status.Counted || status.Available > 0 {
			return nil
		}
		if down == nil || len(down.Pods) == 0 && status.Desired > 0 {
			down = workload
		}
	}
	return down
}

func selects(selector cluster.Selector, workload *cluster.Workload) bool {
	if template := workload.Template(); template != nil && selector.Matches(*template.Labels) {
		return true
	}
	return slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return selector.Matches(*pod.Labels) })
}

func answered(pod *cluster.PodInfo) bool {
	return pod.Placed() || pod.NominatedNode != "" || pod.Reported != cluster.CauseNone && pod.Reported != cluster.CauseSchedulingGated
}

// AwaitedClaim returns a claim for which the scheduler has chosen a node, and whose volume it waits for.
func AwaitedClaim(v *View, pod *cluster.PodInfo) (placement.Claim, bool) {
	for _, claim := range v.Placement.ClaimsOf(pod) {
		if claim.Record != nil && claim.Record.SelectedNode != "" && claim.Record.Volume == "" {
			return claim, true
		}
	}
	return placement.Claim{}, false
}

// overlooked reports whether a pod's scheduler should have answered it by now.
func overlooked(v *View, pod *cluster.PodInfo) bool {
	const patience = 30
	if answered(pod) || pod.Placement.ClaimsDevices || pod.Gang != "" || pod.Created == 0 || v.Now < pod.Created.Add(patience) {
		return false
	}
	_, waits := AwaitedClaim(v, pod)
	return !waits
}

// SchedulerIdle reports whether a pod's scheduler has answered neither it nor any later pod.
func SchedulerIdle(v *View, pod *cluster.PodInfo) bool {
	if !overlooked(v, pod) {
		return false
	}
	if v.outages.lastLook == nil {
		v.outages.lastLook = map[string]cluster.Time{}
		for i := range v.Pods {
			if other := &v.Pods[i]; answered(other) && !other.Static {
				v.outages.lastLook[other.Placement.Scheduler] = max(v.outages.lastLook[other.Placement.Scheduler], other.Created)
			}
		}
	}
	return v.outages.lastLook[pod.Placement.Scheduler] <= pod.Created
}

// MadeLaterSandbox reports whether a pod's node has set up the network of a later pod.
func MadeLaterSandbox(v *View, pod *cluster.PodInfo) bool {
	if v.outages.lastSandbox == nil {
		v.outages.lastSandbox = make([]cluster.Time, len(v.Nodes.List))
		for i := range v.Pods {
			if other := &v.Pods[i]; other.Node != cluster.NoNode && other.Phase == cluster.PhaseRunning && !other.Placement.HostNetwork {
				v.outages.lastSandbox[other.Node] = max(v.outages.lastSandbox[other.Node], other.Created)
			}
		}
	}
	return pod.Node != cluster.NoNode && v.outages.lastSandbox[pod.Node] > pod.Created
}
