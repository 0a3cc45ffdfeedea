package main

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestCommandsTellOnlyWhatTheObjectsShow(t *testing.T) {
	c := &fixture.Cluster{}
	c.Node("a", "zone-a")
	web := c.Deployment("shop/web", 1)
	web.Update(fixture.Image("v2")).ReplicaSets[0].Spec.Replicas = new(int32(0))
	web.On("a").Unready(100*time.Minute + 7*time.Second)
	c.Deployment("shop/crashing", 1).On("a").Born(29*time.Minute).Restarted(4, time.Second, 0).BackingOff()
	c.Job("batch/import", time.Hour).On("a").Born(time.Hour).Finished(corev1.PodFailed, time.Minute)
	c.StatefulSet("shop/db", 3).On("a", "a", "elsewhere").BackingOff()
	dump := string(c.Without("Job").Without("StatefulSet").JSON())
	for args, wanted := range map[string][]string{
		"explain web":              {"\n  Failed for 1h 40m.\n", "NotReady for 1h 40m, on node a"},
		"explain rs/web-7c9d8f6b1": {"deployment shop/web"},
		"explain crashing":         {"\n  Failed.\n", "CrashLoop, on node a"},
		"explain db":               {"3 pods seen, 2 available.", "Pod db-2: CrashLoop"},
		"check":                    {"batch/import (job) PodsFailed", "pod import-p1 ended with exit code 1."},
	} {
		got := execute(t, dump, append(strings.Fields(args), "--snapshot", "-")...)
		for _, want := range wanted {
			if !strings.Contains(got.out, want) {
				t.Errorf("%s: want %q in:\n%s", args, want, got.out)
			}
		}
	}
}
