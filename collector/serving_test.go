package collector

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const atMaximum = "ScalingLimited=True,TooManyReplicas"

func TestTimelinesOfWorkloadsThatRun(t *testing.T) {
	served := func(p *play) (*corev1.Service, Pod) {
		pod := p.Deployment("shop/web", 1).On("a")
		service := p.Service("shop/web", "web")
		p.begin()
		return service, pod
	}
	perform(t, map[string]func(*play){
		"a selector is broken and mended": func(p *play) {
			service, _ := served(p)
			alert := p.expect("WorkloadUnreachable", 6*minute)
			service.Spec.Selector["app"] = "wbe"
			p.wait(20 * minute)
			service.Spec.Selector["app"], alert.over = "web", p.clock
			p.wait(7 * minute)
		},
		"a Service is switched four minutes before its pods": func(p *play) {
			service, pod := served(p)
			service.Spec.Selector["app"] = "green"
			p.wait(4 * minute)
			pod.Labels["app"] = "green"
			p.wait(10 * minute)
		},
		"Services are lost from sight": func(p *play) {
			service, _ := served(p)
			p.expect("WorkloadUnreachable", 6*minute)
			service.Spec.Selector["app"] = "wbe"
			p.wait(7 * minute)
			p.replicas[1].synced &^= cluster.Kinds(cluster.KindService)
			p.wait(9 * minute)
		},
		"a peak at the maximum": func(p *play) {
			served(p)
			autoscaler := p.Autoscaler("shop/web", atMaximum)
			p.wait(14 * minute)
			autoscaler.Status.Conditions = nil
			p.wait(10 * minute)
		},
		"no metrics because every pod is down": func(p *play) {
			_, pod := served(p)
			p.expect("WorkloadDown", 3*minute)
			pod.Unready(0)
			p.Autoscaler("shop/web", "ScalingActive=False,FailedGetResourceMetric")
			p.wait(25 * minute)
		},
		"a finalizer holds a pod that has been replaced": func(p *play) {
			web := p.Deployment("shop/web", 1)
			old := web.On("a")
			p.begin()
			p.expectAt("WorkloadPodStuckTerminating", 65*minute+testkit.Step)
			old.Terminating(0, 0).Finished(corev1.PodSucceeded, 0).Finalizers = []string{"example.com/flush"}
			web.On("b").Born(0)
			p.wait(67 * minute)
		},
		"a finalizer holds a StatefulSet's pod": func(p *play) {
			last := p.StatefulSet("shop/db", 3).On("a", "b", "c")
			p.begin()
			p.expect("WorkloadDegraded", 18*minute)
			last.Terminating(0, 0).Finished(corev1.PodSucceeded, 0).Finalizers = []string{"example.com/flush"}
			p.wait(70 * minute)
		},
		"a probe at the wrong port keeps the waits of a start": func(p *play) {
			p.begin()
			p.expect("WorkloadDown", 13*minute).earliest = p.clock.Add(10 * minute)
			web := p.Deployment("shop/web", 1, Ports(corev1.ContainerPort{ContainerPort: 80}), func(t *corev1.PodTemplateSpec) {
				t.Spec.Containers[0].ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(81)}}}
			})
			p.Warning(web.On("a").Born(0).Unready(0).Pod, "Unhealthy", "Readiness probe failed: dial tcp 10.0.0.1:81: connect: connection refused", 0)
			p.wait(14 * minute)
		},
	})
}

func TestAFinishedPodThatGoesInTimeMakesNoSeries(t *testing.T) {
	w, c := newWatched(t), threeNodes()
	c.Bare("shop/task").On("a").Terminating(0, 0).Finished(corev1.PodSucceeded, 0).Finalizers = []string{"example.com/flush"}
	w.put(c.Objects...)
	check(t, text(t, w.Exporter), "workload_replicas_available none")
	w.pass(time.Hour)
	check(t, text(t, w.Exporter), `workload_finding_info{problem="PodStuckTerminating",pod="task-p1"} 1`)
}

func TestTheGateJudgesServices(t *testing.T) {
	const quiet, broken = `workload_problem{problem="Unreachable"} none`, `workload_problem{problem="Unreachable",workload="web"} 1`
	port := func(name string) Option { return Ports(corev1.ContainerPort{Name: name, ContainerPort: 8080}) }
	for name, test := range map[string]struct {
		release func(running, release *Cluster)
		want    string
	}{
		"the same again":           {func(_, r *Cluster) { r.Deployment("shop/web", 1, port("http"), Label("tier", "front")) }, quiet},
		"a port is renamed":        {func(_, r *Cluster) { r.Deployment("shop/web", 1, port("web"), Label("tier", "front")) }, broken},
		"a label is dropped":       {func(_, r *Cluster) { r.Deployment("shop/web", 1, port("http")) }, broken},
		"but it is scaled to zero": {func(_, r *Cluster) { r.Deployment("shop/web", 0, port("http")) }, quiet},
		"both change together":     {func(_, r *Cluster) { r.Deployment("shop/web", 1); r.Service("shop/front", "web") }, quiet},
		"only the Service":         {func(_, r *Cluster) { r.Service("shop/front", "web").Spec.Selector["tier"] = "back" }, broken},
		"another's Service": {func(c, r *Cluster) {
			named[*corev1.Service](c, "front").Spec.Selector["tier"] = "back"
			r.Service("shop/other", "other")
		}, quiet},
		"a new workload": {func(_, r *Cluster) { r.Deployment("bank/web", 1); r.Service("bank/web", "wbe") }, broken},
		"a new StatefulSet's pod": {func(_, r *Cluster) {
			r.StatefulSet("bank/web", 1)
			r.Service("bank/first", "web").Spec.Selector["statefulset.kubernetes.io/pod-name"] = "web-0"
		}, quiet},
		"a label that an operator adds": {func(c, r *Cluster) {
			named[*corev1.Service](c, "front").Spec.Selector["role"] = "leader"
			named[*corev1.Pod](c, "web-7c9d8f6b1-p1").Labels["role"] = "leader"
			r.Deployment("shop/web", 1, port("http"), Label("tier", "front"), Image("v2"))
		}, quiet},
	} {
		path := filepath.Join(t.TempDir(), "release.json")
		scenario(t, name, func(c *Cluster) string {
			c.Deployment("shop/web", 1, port("http"), Label("tier", "front")).On("a")
			front, release := c.Service("shop/front", "web"), &Cluster{}
			front.Spec.Selector["tier"], front.Spec.Ports[0].TargetPort = "front", intstr.FromString("http")
			test.release(c, release)
			testkit.Must(os.WriteFile(path, release.Without("ReplicaSet").JSON(), 0o600))
			return test.want
		}, func(config *Config) { config.Manifests = []string{path} })
	}
}

func TestExplainListsServicesAndTheirDeadEnds(t *testing.T) {
	c := threeNodes()
	c.Deployment("shop/web", 1).On("a")
	service := c.Service("shop/web", "web")
	service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Port: 9090, TargetPort: intstr.FromString("metrics")})
	exporter, _ := load(t, c.JSON())
	story := testkit.Get(exporter.Explain("web"))
	if len(story.Findings) != 0 || len(story.Services) != 1 || !story.Services[0].Leads {
		t.Fatalf("%+v", story)
	}
	says(t, story.Services[0].Evidence, "port 9090 to the port named metrics", "!443")
}

func TestABlueGreenRolloutCountsItsActivePods(t *testing.T) {
	crash := func(pod Pod) { pod.Restarted(9, time.Second, minute).BackingOff() }
	for name, test := range map[string]struct {
		change func(blue, green Pod)
		want   string
	}{
		"awaiting promotion": {func(_, _ Pod) {}, "workload_replicas_available 1\n" + because("Suspended", "Paused") + "workload_problem none"},
		"the active is down": {func(blue, _ Pod) { crash(blue) }, "workload_replicas_available 0\n" + `workload_problem{problem="Down"} 1`},
		"the preview is down": {func(_, green Pod) { crash(green) },
			"workload_replicas_available 1\n" + `workload_problem{problem="PodsUnavailable"} 1` + "\nworkload_replicas_broken none\n" + `workload_problem{problem="Down"} none`},
	} {
		scenario(t, name, func(c *Cluster) string {
			rollout := &unstructured.Unstructured{}
			c.Add(rollout, "argoproj.io/v1alpha1", "Rollout", "shop/web")
			testkit.Must(unstructured.SetNestedField(rollout.Object, map[string]any{"replicas": int64(1), "strategy": map[string]any{"blueGreen": map[string]any{}}}, "spec"))
			testkit.Must(unstructured.SetNestedStringMap(rollout.Object, map[string]string{"activeSelector": "blue", "previewSelector": "green"}, "status", "blueGreen"))
			revision := func(hash string) Pod {
				set, pods := c.ReplicaSet("shop/web-"+hash, 1, Label(cluster.LabelRolloutHash, hash))
				Own(rollout, set)
				return pods.On("a")
			}
			test.change(revision("blue"), revision("green"))
			return test.want
		}, func(config *Config) { config.CustomWorkloads = []string{"rollouts.argoproj.io=.spec.replicas"} })
	}
}

func TestAPrimaryThatItsOperatorMovesBlocksNoDrain(t *testing.T) {
	for instances, want := range map[int]string{1: "workload_drain_block_predicted 1", 2: "workload_drain_block_predicted none"} {
		scenario(t, want, func(c *Cluster) string {
			_, pods := c.Custom("postgresql.cnpg.io/v1", "Cluster", "shop/pg")
			primary := map[string]string{"cnpg.io/cluster": "pg", "cnpg.io/instanceRole": "primary"}
			pods.On([]string{"a", "b"}[:instances]...).Labels = primary
			c.Budget("shop/pg-primary", "pg", "1", "").Spec.Selector.MatchLabels = primary
			return want
		})
	}
}
