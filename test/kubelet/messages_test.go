//go:build e2e

package kubelet

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

// saying is the expectation that each workload's finding holds its phrase.
func saying(phrases map[string]string) (expectations string) {
	for workload, phrase := range phrases {
		expectations += fmt.Sprintf("workload_finding_info{workload=%q,says=%q} 1\n", workload, phrase)
	}
	return expectations + `workload_finding_info{says="hunter2"} none`
}

func TestTheKubeletsMessagesAreOfKnownForms(t *testing.T) {
	s := newScene(t, "messages")
	s.run("kubectl", "create", "secret", "generic", "db", "--from-literal", "password=hunter2")
	key := func(secret string) fixture.Option {
		return container(func(c *corev1.Container) {
			c.Env = []corev1.EnvVar{{Name: "URL", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: "url"}}}}
		})
	}
	mounts := func(source corev1.VolumeSource) fixture.Option {
		return func(template *corev1.PodTemplateSpec) {
			template.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}}
			template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
		}
	}
	s.deploy("secret", asleep, key("gone"))
	s.deploy("key", asleep, key("db"))
	s.deploy("root", asleep, container(func(c *corev1.Container) { c.SecurityContext = &corev1.SecurityContext{RunAsNonRoot: new(true)} }))
	s.deploy("name", asleep, fixture.Image("svc:hunter2@test.invalid/app:1"))
	s.deploy("command", asleep, container(func(c *corev1.Container) { c.Command = []string{"db --password hunter2"} }))
	s.deploy("item", asleep, mounts(corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "db", Items: []corev1.KeyToPath{{Key: "url", Path: "url"}}}}))
	s.deploy("path", asleep, mounts(corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/no/such", Type: new(corev1.HostPathDirectory)}}))
	s.deploy("driver", asleep, mounts(corev1.VolumeSource{CSI: &corev1.CSIVolumeSource{Driver: "disk.example.com"}}))
	// A pod that only waits for a volume has a finding after half its deadline.
	for _, name := range []string{"item", "path", "driver"} {
		s.run("kubectl", "patch", "deployment", name, "--patch", `{"spec": {"progressDeadlineSeconds": 10}}`)
	}
	s.shows(saying(map[string]string{
		"secret":  "Secret gone does not exist",
		"key":     "there is no key url in Secret messages/db",
		"root":    "it has runAsNonRoot and would run as root",
		"name":    "cannot pull image test.invalid/app:1: the name is not valid",
		"command": "its command db does not exist",
		"item":    "volume data needs the key url",
		"path":    "volume data needs /no/such on the node",
		"driver":  "needs the CSI driver disk.example.com",
	}))
	s.alerts(`ALERTS{workload="command",says="executable file"} 1` + "\n" + `ALERTS{says="hunter2"} none`)
}

func TestTheAPIServersRefusalsAreOfKnownForms(t *testing.T) {
	s := newScene(t, "admission")
	s.run("kubectl", "label", "namespace", s.namespace, "pod-security.kubernetes.io/enforce=baseline")
	s.run("kubectl", "create", "quota", "team", "--hard", "requests.cpu=100m")
	limits := &corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Max: fixture.Resources("memory", "1Gi")}}}}
	(&fixture.Cluster{}).Add(limits, "v1", "LimitRange", s.namespace+"/limits")
	s.create(limits)
	deploy := func(name string, change func(*corev1.PodSpec)) {
		s.deploy(name, asleep, func(template *corev1.PodTemplateSpec) {
			template.Spec.HostNetwork = false
			change(&template.Spec)
		})
	}
	deploy("quota", func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Requests = fixture.Resources("cpu", "200m") })
	deploy("unspecified", func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Requests = nil })
	deploy("limit", func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Limits = fixture.Resources("memory", "2Gi") })
	deploy("invalid", func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Requests = fixture.Resources("memory", "2Gi") })
	deploy("security", func(spec *corev1.PodSpec) { spec.HostNetwork = true })
	deploy("priority", func(spec *corev1.PodSpec) { spec.PriorityClassName = "urgent" })
	deploy("runtime", func(spec *corev1.PodSpec) { spec.RuntimeClassName = new("sandboxed") })
	s.shows(saying(map[string]string{
		"quota":       "quota team has no room for requests.cpu=200m under its limit of requests.cpu=100m",
		"unspecified": "every container must specify requests.cpu",
		"limit":       "a LimitRange sets the maximum memory of a Container at 1Gi",
		"invalid":     "its field spec.containers[0].resources.requests is not valid",
		"security":    "baseline:latest",
		"priority":    "PriorityClass urgent does not exist",
		"runtime":     "RuntimeClass sandboxed does not exist",
	}))
}
