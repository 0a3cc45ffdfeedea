package finding_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func crash(pod Pod) { pod.Born(10*minute).Restarted(5, time.Second, minute).BackingOff() }

// released crashes a new revision beside a pod of the first.
func released(options ...Option) func(*Cluster) {
	return func(c *Cluster) {
		web := c.Deployment("shop/web", 1, Limits("memory", "1Gi"))
		web.On("a")
		crash(web.Update(options...).Began(10 * minute).On("b"))
	}
}

func inContainer(change func(*corev1.Container)) Option {
	return func(t *corev1.PodTemplateSpec) { change(&t.Spec.Containers[0]) }
}

func TestEachPartThatChangedIsNamedAlone(t *testing.T) {
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"hunter2"}}}}
	for want, option := range map[string]Option{
		"its image from app:v1 to app:v2":                      Image("v2"),
		"its image from registry.example/app:v1 to mirror/app": inContainer(func(c *corev1.Container) { c.Image = "bob:hunter2@mirror/app" }),
		"its image from app:v1 to app@sha256:aaaaaaaaaaaa…":    inContainer(func(c *corev1.Container) { c.Image = "registry.example/app@sha256:" + strings.Repeat("a", 64) }),
		"its memory limit from 1Gi to 128Mi":                   Limits("memory", "128Mi"),
		"its memory limit from 1Gi to none":                    Limits(),
		"its cpu request from 100m to 2":                       inContainer(func(c *corev1.Container) { c.Resources.Requests["cpu"] = Resources("cpu", "2")["cpu"] }),
		"the pod's cpu limit from none to 1": func(t *corev1.PodTemplateSpec) {
			t.Spec.Resources = &corev1.ResourceRequirements{Limits: Resources("cpu", "1")}
		},
		"its containers by adding migrate": InitContainer("migrate", false, "1"),
		"its environment":                  inContainer(func(c *corev1.Container) { c.Env = []corev1.EnvVar{{Name: "hunter2", Value: "hunter2"}} }),
		"its command":                      inContainer(func(c *corev1.Container) { c.Args = []string{"--password=hunter2"} }),
		"its readiness probe":              inContainer(func(c *corev1.Container) { c.ReadinessProbe = probe }),
		"its liveness probe":               inContainer(func(c *corev1.Container) { c.LivenessProbe = probe }),
		"its other settings":               inContainer(func(c *corev1.Container) { c.WorkingDir = "/hunter2" }),
		"its volumes":                      func(t *corev1.PodTemplateSpec) { t.Spec.Volumes = []corev1.Volume{{Name: "hunter2"}} },
		"its node selector":                NodeSelector(zone, "zone-b"),
		"its tolerations":                  Tolerate("hunter2"),
		"its labels or annotations":        func(t *corev1.PodTemplateSpec) { t.Annotations = map[string]string{"checksum": "hunter2"} },
	} {
		t.Run(want, func(t *testing.T) {
			testkit.Says(t, told(t, released(option), "pods"), "Revision 2 changed "+want+".", "kubectl -n shop rollout undo deployment/web --to-revision=1",
				"began at 2026-12-01 11:50 UTC, 10m ago", "!hunter2")
		})
	}
}

func TestWhenARevisionIsBlamed(t *testing.T) {
	blameless := []string{"!Revision", "!undo"}
	replacedAll := func(ago time.Duration) func(*Cluster) {
		return func(c *Cluster) { crash(c.Deployment("shop/web", 1).Update(Image("v2")).Replaced(ago).On("a")) }
	}
	for name, test := range map[string]struct {
		build func(*Cluster)
		want  []string
	}{
		"it has replaced every pod": {replacedAll(hour), []string{"app:v1 to app:v2", "--to-revision=1"}},
		"it ran for over a day":     {replacedAll(25 * hour), blameless},
		"a restart": {released(func(t *corev1.PodTemplateSpec) {
			t.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "now"}
		}), []string{"a restart that changed nothing", "!undo"}},
		"the one before it never ran": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			web.On("a")
			web.Update(Image("v2")).ReplicaSets[1].Spec.Replicas = new(int32(0))
			crash(web.Update(Image("v3")).On("b"))
		}, []string{"Revision 3 changed its image from app:v1 to app:v3", "--to-revision=1"}},
		"it has a long history": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			for version := 2; version <= 6; version++ {
				web.Update(Image(fmt.Sprint("v", version)))
			}
			crash(web.Replaced(hour).On("a"))
			slices.Reverse(c.Objects)
		}, []string{"app:v5 to app:v6", "--to-revision=5"}},
		"it is a rollback": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1).Began(10 * minute).Update(Image("v0")).Replaced(hour)
			crash(web.On("a"))
		}, blameless},
		"an old pod fails": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			crash(web.On("a"))
			web.Update(Image("v2")).Began(minute)
		}, blameless},
		"its node died": {func(c *Cluster) {
			killed(c, "a")
			c.Deployment("shop/web", 1).Update(Image("v2")).Replaced(hour).On("a").Unready(minute)
		}, blameless},
		"it has a culprit": {func(c *Cluster) {
			c.Deployment("shop/web", 1).Update(Image("v2")).Replaced(hour).On("a").Waiting("CreateContainerConfigError", hour).Saying(`secret "db" not found`)
		}, blameless},
		"an image cannot keep a pod from a node": {func(c *Cluster) {
			c.Deployment("shop/web", 1, NodeSelector("pool", "none")).Update(Image("v2")).Replaced(hour).Pending(hour, "3 node(s) didn't match Pod's node affinity/selector")
		}, blameless},
		"a selector can": {func(c *Cluster) {
			c.Deployment("shop/web", 1).Update(NodeSelector("pool", "none")).Replaced(hour).Pending(hour, "3 node(s) didn't match Pod's node affinity/selector")
		}, []string{"changed its node selector", "undo"}},
		"a policy refuses it": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			web.On("a")
			web.Update(HostNetwork(80)).Refused(`violates PodSecurity "baseline:latest": host namespaces`, hour)
		}, []string{"changed its ports and its other settings", "undo"}},
		"a policy came after its first pods": {func(c *Cluster) {
			web := c.Deployment("shop/web", 2).Update(Image("v2")).Replaced(hour)
			web.On("a")
			web.Refused(`violates PodSecurity "baseline:latest": host namespaces`, hour)
		}, blameless},
		"a StatefulSet": {func(c *Cluster) {
			crash(c.StatefulSet("shop/web", 1).Recorded().Update(Image("v2")).Recorded().On("a"))
		}, []string{"app:v1 to app:v2", "undo statefulset/web --to-revision=1", "delete pod web-0"}},
		"a DaemonSet": {func(c *Cluster) {
			web := c.DaemonSet("shop/web")
			web.On("a", "b")
			crash(web.Update(Image("v2")).On("c"))
		}, []string{"app:v1 to app:v2", "undo daemonset/web --to-revision=1"}},
		"a kind that has no undo": {func(c *Cluster) {
			rollout, _ := c.Custom("argoproj.io/v1alpha1", "Rollout", "shop/web")
			old, serving := c.ReplicaSet("shop/web-1", 1, Label("app", "web"))
			next, failing := c.ReplicaSet("shop/web-2", 1, Label("app", "web"), Image("v2"))
			Own(rollout, old)
			Own(rollout, next)
			serving.On("a")
			crash(failing.On("b"))
		}, []string{"Its newest revision changed its image from app:v1 to app:v2", "!undo"}},
		"more than a label holds": {released(Image("v2"), func(t *corev1.PodTemplateSpec) {
			for i := range 20 {
				t.Spec.Containers[0].Resources.Limits[corev1.ResourceName(fmt.Sprintf("example.com/device-%02d", i))] = Resources("cpu", "1")["cpu"]
			}
		}), []string{"app:v1 to app:v2", "and more. To go back", "It also changed", "device-19"}},
	} {
		t.Run(name, func(t *testing.T) { testkit.Says(t, told(t, test.build, "pods"), test.want...) })
	}
}
