package dump

import (
	"fmt"
	"testing"
	"time"
)

func TestOneFastNodeDoesNotSetTheClock(t *testing.T) {
	const day = "2026-01-01T"
	nodeAt := func(name, ready, heartbeat, transition string) string {
		return fmt.Sprintf(`{"kind": "Node", "metadata": {"name": %q, "creationTimestamp": "%s08:00:00Z"}, "status": {"conditions":
			[{"type": "Ready", "status": %q, "lastHeartbeatTime": "%[2]s%[4]s:00Z", "lastTransitionTime": "%[2]s%[5]s:00Z"}]}}`, name, day, ready, heartbeat, transition)
	}
	ready := func(name, heartbeat string) string { return nodeAt(name, "True", heartbeat, "08:00") }
	pod := func(node, created, started string) string {
		return fmt.Sprintf(`{"kind": "Pod", "metadata": {"name": "on-%s", "creationTimestamp": "%s%s:00Z"}, "spec": {"nodeName": %[1]q},
			"status": {"startTime": "%[2]s%[4]s:00Z"}}`, node, day, created, started)
	}
	for name, test := range map[string]struct{ text, want string }{
		"a fast heartbeat":          {ready("a", "12:00") + ready("b", "13:00"), "12:00 [{b 1h0m0s}]"},
		"and its pods' statuses":    {ready("a", "12:00") + ready("b", "12:12") + pod("b", "12:01", "12:12"), "12:01 [{b 11m0s}]"},
		"two that disagree":         {ready("a", "12:00") + ready("b", "13:00") + ready("c", "15:00"), "12:00 [{c 3h0m0s} {b 1h0m0s}]"},
		"two that agree":            {ready("a", "12:00") + ready("b", "13:00") + ready("c", "13:02"), "13:02 []"},
		"heartbeats out of step":    {ready("a", "12:00") + ready("b", "12:05"), "12:05 []"},
		"a slow node":               {ready("a", "11:00") + ready("b", "12:00") + pod("b", "11:55", "11:55"), "12:00 []"},
		"the only node":             {ready("a", "12:00"), "12:00 []"},
		"the only node that is up":  {ready("a", "12:00") + nodeAt("b", "Unknown", "09:00", "09:01"), "12:00 []"},
		"the node controller's say": {ready("a", "12:00") + nodeAt("b", "Unknown", "12:00", "12:30"), "12:30 []"},
		"a dump without nodes":      {pod("a", "08:00", "08:00") + pod("b", "08:00", "12:00"), "12:00 []"},
	} {
		contents, _ := load(test.text)
		if got := fmt.Sprint(time.Unix(int64(contents.Newest), 0).UTC().Format("15:04 "), contents.FastNodes); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
