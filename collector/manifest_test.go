package collector

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

const handWritten = `
apiVersion: v1
kind: Service
metadata: {name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: true
      containers:
        - name: app
          image: registry.example/app:v1
          ports: [{containerPort: 80}]
          resources: {requests: {cpu: 0.1, memory: 128Mi}}
`

func storedDefaults(t *corev1.PodTemplateSpec) {
	t.Spec.DNSPolicy, t.Spec.RestartPolicy, t.Spec.SchedulerName = "ClusterFirst", "Always", "default-scheduler"
	t.Spec.SecurityContext, t.Spec.TerminationGracePeriodSeconds = &corev1.PodSecurityContext{}, new(int64(30))
	app := &t.Spec.Containers[0]
	app.ImagePullPolicy, app.TerminationMessagePath, app.TerminationMessagePolicy = "IfNotPresent", "/dev/termination-log", "File"
	app.Ports[0].Protocol = "TCP"
}

func TestManifest(t *testing.T) {
	for name, test := range map[string]struct {
		edits []string
		want  string
	}{
		"unchanged":               {nil, deadlock("PortConflict", 0, 1, 3) + pending(0)},
		"a new image":             {[]string{":v1", ":v2"}, deadlock("PortConflict", 1, 1, 3)},
		"with maxUnavailable":     {[]string{":v1", ":v2", "replicas: 3", "replicas: 3\n  strategy: {rollingUpdate: {maxUnavailable: 1}}"}, deadlock("PortConflict", 0, 0, 3)},
		"a free port":             {[]string{"Port: 80", "Port: 81"}, deadlock("PortConflict", 0, 1, 3) + pending(0)},
		"a port that is held":     {[]string{"Port: 80", "Port: 9100"}, pending(3) + `workload_port_conflict_nodes{port="9100",holder_workload="agent"} 3`},
		"more pods than nodes":    {[]string{"replicas: 3", "replicas: 5"}, pending(2) + `workload_port_conflict_nodes{holder_workload="web"} 3`},
		"replicas left as is":     {[]string{"replicas: 3", ""}, "workload_replicas_desired 3"},
		"a new one has 1 replica": {[]string{"replicas: 3", "", "name: web", "name: new"}, "workload_replicas_desired 1\nworkload_port_conflict_pending_pods 1"},
		"another namespace":       {[]string{"{name: web}", "{name: web, namespace: test}"}, pending(3) + `workload_port_conflict_nodes{holder_namespace="shop"} 3`},
		"a new DaemonSet":         {[]string{"Deployment", "DaemonSet", "Port: 80", "Port: 9100"}, pending(3)},
		"a limit implies the request": {
			[]string{"replicas: 3", "replicas: 1", "name: web", "name: new", "Port: 80", "Port: 81", "requests: {cpu: 0.1", "limits: {cpu: 9"},
			"workload_rollout_slots 0",
		},
		"a surging DaemonSet": {
			[]string{"Deployment", "DaemonSet", "name: web", "name: agent", "Port: 80", "Port: 9100", "replicas: 3", "updateStrategy: {rollingUpdate: {maxSurge: 1}}"},
			"workload_rollout_deadlock 1\nworkload_port_conflict_pending_pods 0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, manifestMetrics(t, strings.NewReplacer(test.edits...).Replace(handWritten)), test.want+"\nworkload_condition none\n"+`workload_replicas_desired{workload="other"} none`)
		})
	}
	daemonSet := func(name, port string) string {
		return strings.NewReplacer("Deployment", "DaemonSet", "name: web", "name: "+name, "Port: 80", "Port: "+port).Replace(handWritten) + "---"
	}
	t.Run("two manifests want one port", func(t *testing.T) {
		check(t, manifestMetrics(t, daemonSet("first", "81")+daemonSet("web", "81")), pending(3)+`workload_port_conflict_nodes{workload="web",holder_workload="first"} 3`)
	})
	t.Run("one manifest gives up the port that another takes", func(t *testing.T) {
		check(t, manifestMetrics(t, daemonSet("agent", "9101")+daemonSet("web", "9100")), pending(0))
	})
}

func manifestMetrics(t *testing.T, manifest string) string {
	c := threeNodes()
	c.Deployment("shop/web", 3, HostNetwork(80), storedDefaults).On("a", "b", "c")
	c.Deployment("shop/other", 1).On("a")
	c.DaemonSet("shop/agent", HostPort(9100)).On("a", "b", "c")
	named[*appsv1.Deployment](c, "web").Status.UpdatedReplicas = 3
	path := filepath.Join(t.TempDir(), "manifest.yaml")
	if err := os.WriteFile(path, []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	return metricsOf(t, c, func(config *Config) { config.Manifests, config.ManifestNamespace = []string{path}, "shop" })
}
