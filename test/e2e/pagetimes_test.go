//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

var slow = flag.Bool("slow", false, "also run the cases that sit out the rules' real waits")

// failReadiness reports some of a workload's pods as a kubelet does when their probe fails.
func (s *site) failReadiness(workload string, count int) {
	for _, pod := range strings.Fields(s.kubectl("get", "pods", "-l", "app="+workload, "-o", "name"))[:count] {
		s.kubectl("patch", pod, "--subresource=status", "-p", fmt.Sprintf(
			`{"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "ContainersNotReady", "lastTransitionTime": %q}]}}`, time.Now().UTC().Format(time.RFC3339)))
	}
}

func TestSlowPagesComeInTime(t *testing.T) {
	if !*slow {
		t.Skip("make e2e-slow runs it")
	}
	t.Parallel()
	s := newSite(t, "times", "a", "a")
	onNode := func(name string) Option { return NodeSelector("kubernetes.io/hostname", name) }
	for name, replicas := range map[string]int32{"unready": 3, "mostly": 6, "uncreated": 1, "restarted": 1} {
		s.deploy(name, replicas)
	}
	s.create((&Cluster{}).Deployment("times/unplaced", 1, onNode("times-2")).Deployment)
	s.eventually(`workload_condition{condition="Complete"} 5`)
	p := startPager(t, asShipped, s.exporter)
	// The rules may look back at how the workloads were.
	time.Sleep(90 * time.Second)

	faults := []struct {
		workload, alert string
		within          time.Duration
		stage           func()
		began           time.Time
	}{
		{workload: "unready", alert: "WorkloadDown", within: 3 * time.Minute, stage: func() { s.failReadiness("unready", 3) }},
		{workload: "crashing", alert: "WorkloadDown", within: 3 * time.Minute, stage: func() { s.deploy("crashing", 2, Image("crashing")) }},
		{workload: "mostly", alert: "WorkloadMostlyDown", within: 6 * time.Minute, stage: func() { s.failReadiness("mostly", 5) }},
		{workload: "unplaced", alert: "WorkloadDown", within: 6 * time.Minute, stage: func() {
			s.kubectl("cordon", "times-2")
			s.kubectl("delete", "pods", "-l", "app=unplaced")
		}},
		{workload: "uncreated", alert: "WorkloadDown", within: 6 * time.Minute, stage: func() {
			// The replacement of this pod is placed, so it must page nobody.
			s.kubectl("delete", "pods", "-l", "app=restarted")
			s.eventually(`workload_replicas_available{workload="restarted"} 1`)
			s.kubectl("create", "quota", "frozen", "--hard", "pods=0")
			s.kubectl("wait", "quota/frozen", "--for", "jsonpath={.status.hard.pods}=0", "--timeout", patience.String())
			s.kubectl("delete", "pods", "-l", "app=uncreated")
		}},
	}
	for i := range faults {
		faults[i].began = time.Now()
		faults[i].stage()
	}
	for _, fault := range faults {
		name := fmt.Sprintf("alertname=%q", fault.alert)
		if fault.workload == "uncreated" { // the quota is its culprit
			name = `alertname="WorkloadIncident",problem="Down"`
		}
		alert := p.await(fmt.Sprintf(`%s,workload=%q,receiver="pager",status="firing"`, name, fault.workload))
		fired := alert.StartsAt.Sub(fault.began).Round(time.Second)
		t.Logf("%s: %s fired after %s, and reached the receiver after %s", fault.workload, fault.alert, fired, alert.received.Sub(fault.began).Round(time.Second))
		if fired > fault.within {
			t.Errorf("%s: that is later than %s", fault.workload, fault.within)
		}
	}
	p.assertNever(`workload="restarted"`)
	p.assertNever(`workload="unready",alertname="WorkloadMostlyDown"`)
	p.assertNever(`severity="warning"`)
}
