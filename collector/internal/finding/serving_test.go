package finding_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

// aimed adds a Service for the pods of an app, with one port for each target.
func aimed(c *Cluster, name, app string, targets ...string) *corev1.Service {
	service := c.Service("shop/"+name, app)
	service.Spec.Ports = nil
	for i, target := range targets {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Port: int32(80 + i), TargetPort: intstr.Parse(target)})
	}
	return service
}

func TestServicesThatLeadNowhere(t *testing.T) {
	web := func(change func(*Cluster, Pod), options ...Option) func(*Cluster) {
		return func(c *Cluster) {
			change(c, c.Deployment("shop/web", 1, append([]Option{declaresHTTP, Label("tier", "front")}, options...)...).On("a"))
		}
	}
	to := func(targets ...string) func(*Cluster, Pod) {
		return func(c *Cluster, _ Pod) { aimed(c, "web", "web", targets...) }
	}
	inject := func(pod Pod, ports ...corev1.ContainerPort) {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "istio-proxy", Ports: ports})
	}
	nearMiss := func(c *Cluster, _ Pod) { aimed(c, "shop", "wbe", "http").Spec.Selector["tier"] = "front" }
	tell(t, map[string]story{
		"by name":   {web(func(c *Cluster, _ Pod) { aimed(c, "web", "wbe", "http") }), says("SelectsNoPod: Service web selects app=wbe, and its pods have app=web.")},
		"near miss": {web(nearMiss), says("Service shop selects app=wbe, and its pods have app=web.", "!tier")},
		"a slip in the key": {web(func(c *Cluster, _ Pod) { aimed(c, "web", "", "http").Spec.Selector = map[string]string{"name": "web"} }),
			says("selects name=web, and its pods have app=web and tier=front but no label name.")},
		"a near miss of two": {web(func(c *Cluster, pod Pod) { nearMiss(c, pod); c.Deployment("shop/api", 0, Label("tier", "front")) }), nil},
		"a near miss of a Job too": {web(func(c *Cluster, pod Pod) {
			nearMiss(c, pod)
			c.Job("shop/migrate", minute, Label("tier", "front")).On("a")
		}), says("SelectsNoPod")},
		"a leftover":          {web(func(c *Cluster, _ Pod) { aimed(c, "old", "old", "http") }), nil},
		"for one that is off": {web(func(c *Cluster, _ Pod) { aimed(c, "web", "next", "http"); c.Deployment("shop/next", 0) }), nil},
		"another leads":       {web(func(c *Cluster, _ Pod) { aimed(c, "web", "wbe", "http"); aimed(c, "public", "web", "8080") }), nil},
		"ExternalName":        {web(func(c *Cluster, _ Pod) { aimed(c, "web", "wbe").Spec.Type = corev1.ServiceTypeExternalName }), nil},
		"an operator's endpoints": {web(func(c *Cluster, _ Pod) {
			aimed(c, "web", "", "1").Spec.Selector = nil
			aimed(c, "admin", "web", "admin")
		}), nil},
		"no pod is available": {web(func(c *Cluster, pod Pod) { aimed(c, "web", "wbe", "http"); pod.Unready(minute) }), says("NotReady", "!Service")},

		"a name":          {web(to("grpc")), says("PortMismatch: Service web sends port 80 to the port named grpc. Its pods declare only http (8080).", "!guess", "!TCP")},
		"a number":        {web(to("8081")), says("sends port 80 to 8081", "guess", "!TCP")},
		"no target":       {web(to("0")), says("sends port 80 to 80.")},
		"one of two fits": {web(to("grpc", "8080")), nil},
		"no port":         {web(to()), nil},
		"a protocol": {web(func(c *Cluster, _ Pod) { aimed(c, "web", "web", "http").Spec.Ports[0].Protocol = corev1.ProtocolUDP }),
			says("the port named http over UDP (the pods declare it as TCP)")},
		"a container declares nothing":         {web(to("8081"), InitContainer("helper", true, "1m")), nil},
		"a sidecar's name":                     {web(to("admin"), InitContainer("helper", true, "1m", corev1.ContainerPort{Name: "admin", ContainerPort: 9000})), nil},
		"an init container's name":             {web(to("admin"), InitContainer("helper", false, "1m", corev1.ContainerPort{Name: "admin", ContainerPort: 9000})), says("PortMismatch")},
		"a proxy with no port changes nothing": {web(func(c *Cluster, pod Pod) { to("8081")(c, pod); inject(pod) }), says("PortMismatch")},
		"nor does one with a port":             {web(func(c *Cluster, pod Pod) { to("8081")(c, pod); inject(pod, corev1.ContainerPort{ContainerPort: 15090}) }, Ports()), nil},
		"headless, with a number":              {web(func(c *Cluster, _ Pod) { aimed(c, "web", "web", "55555").Spec.ClusterIP = corev1.ClusterIPNone }), nil},
		"which hides no other": {web(func(c *Cluster, pod Pod) {
			aimed(c, "peers", "web", "55555").Spec.ClusterIP = corev1.ClusterIPNone
			to("grpc")(c, pod)
		}), says("PortMismatch", "!peers")},
		"several": {web(func(c *Cluster, pod Pod) { aimed(c, "admin", "web", "admin"); to("grpc")(c, pod) }), says("Service web sends", "Nor does Service admin lead to it.")},
		"a worker with its server's labels": {web(func(c *Cluster, _ Pod) {
			c.Deployment("shop/api", 1, Label("tier", "front"), Ports(corev1.ContainerPort{Name: "grpc", ContainerPort: 9000})).On("a")
			aimed(c, "api", "", "grpc").Spec.Selector = map[string]string{"tier": "front"}
		}), nil},
		"a Service for each pod": {func(c *Cluster) {
			c.StatefulSet("shop/web", 1).On("a").Labels["statefulset.kubernetes.io/pod-name"] = "web-0"
			for i := range 3 {
				aimed(c, fmt.Sprint("web-", i), "web", "1").Spec.Selector["statefulset.kubernetes.io/pod-name"] = fmt.Sprint("web-", i)
			}
		}, nil},
	})
}

func TestAutoscalersThatCannotScale(t *testing.T) {
	const (
		atMaximum = "ScalingLimited=True,TooManyReplicas"
		noMetrics = "ScalingActive=False,FailedGetResourceMetric,the HPA was unable to compute the replica count: failed to get cpu utilization: missing request for cpu in container app of Pod web-1"
	)
	with := func(least int32, conditions ...string) func(*Cluster) {
		return func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a")
			c.Autoscaler("shop/web", conditions...).Spec.MinReplicas = &least
		}
	}
	tell(t, map[string]story{
		"at its maximum":      {with(1, atMaximum), says("TooManyReplicas: HorizontalPodAutoscaler web wants more pods than its maxReplicas of 3.")},
		"pinned":              {with(3, atMaximum), nil},
		"at its minimum":      {with(1, "ScalingLimited=True,TooFewReplicas"), nil},
		"limited in pace":     {with(1, "ScalingLimited=True,ScaleUpLimit"), nil},
		"no metrics":          {with(1, atMaximum, noMetrics), says("missing request for cpu in container app", "!maxReplicas")},
		"no scale":            {with(1, noMetrics, "AbleToScale=False,FailedUpdateScale,token=hunter2"), says("FailedUpdateScale: ", "!missing request", "!hunter2")},
		"disabled, and stale": {with(1, atMaximum, "ScalingActive=False,ScalingDisabled"), nil},
		"version 1": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a")
			c.Autoscaler("shop/web").Annotations = map[string]string{"autoscaling.alpha.kubernetes.io/conditions": `[{"type":"ScalingLimited","status":"True","reason":"TooManyReplicas"}]`}
		}, says("maxReplicas")},
		"of another kind": {func(c *Cluster) { c.StatefulSet("shop/web", 1).On("a"); c.Autoscaler("shop/web", atMaximum) }, nil},
	})
}

func TestPodsThatDoNotGo(t *testing.T) {
	replaced := func(change func(*Cluster, Pod)) func(*Cluster) {
		return func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			web.On("b")
			change(c, web.On("a").Terminating(2*hour, minute))
		}
	}
	held := func(pod Pod) { pod.Finished(corev1.PodSucceeded, 2*hour).Finalizers = []string{"example.com/flush"} }
	tell(t, map[string]story{
		"the kubelet": {replaced(func(c *Cluster, pod Pod) {
			c.Warning(pod.Pod, "FailedKillPod", `error killing pod: failed to "KillContainer" for "app" with KillContainerError: "rpc error: code = DeadlineExceeded"`, minute)
		}), says("Terminating: ", "the kubelet of node a reports FailedKillPod: the container runtime cannot stop container app.")},
		"a finalizer":    {replaced(func(_ *Cluster, pod Pod) { held(pod) }), says("finalizer example.com/flush")},
		"under an hour":  {replaced(func(_ *Cluster, pod Pod) { pod.Terminating(hour, minute) }), nil},
		"a long grace":   {replaced(func(_ *Cluster, pod Pod) { pod.Terminating(2*hour, 90*minute) }), nil},
		"on a dead node": {replaced(func(c *Cluster, _ Pod) { Kill(node(c, "a")) }), nil},
		"its owner is gone": {func(c *Cluster) {
			web := c.StatefulSet("shop/web", 1)
			held(web.On("a").Terminating(2*hour, minute))
			c.Remove(web.StatefulSet)
		}, says("finalizer example.com/flush")},
		"a name that is taken, told once": {func(c *Cluster) { held(c.StatefulSet("shop/web", 1).On("a").Terminating(2*hour, minute)) },
			says("Pod web-0", "example.com/flush", "keeps the name that its replacement needs", "!;Terminating", "!quota")},
	})
}
