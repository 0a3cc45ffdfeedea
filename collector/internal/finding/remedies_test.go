package finding_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// The remedies that a control plane can prove are followed in test/agreement.
func TestWordsThatDependOnWhatElseIsTrue(t *testing.T) {
	onHost := func(t *corev1.PodTemplateSpec) { t.Spec.HostNetwork = true }
	successorCrashes := func(node string, options ...Option) func(*Cluster) {
		return func(c *Cluster) {
			web := c.Deployment("shop/web", 1, options...)
			web.On("a")
			web.Update(Image("v2")).On(node).Restarted(5, minute, 0).BackingOff()
		}
	}
	infeasible := func(cpu string) func(*Cluster) {
		return func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").CPU(cpu, "1", "1").Condition(corev1.PodResizePending, corev1.ConditionTrue, corev1.PodReasonInfeasible, hour)
		}
	}
	daemonOnADeadNode := func(newPod func(Pod)) func(*Cluster) {
		return func(c *Cluster) {
			Kill(c.Node("dead", "zone-a"))
			web := c.DaemonSet("shop/web")
			web.On("a", "b", "dead").Unready(hour)
			newPod(web.Update(Image("v2")).On("c"))
		}
	}
	for name, test := range map[string]struct {
		build func(*Cluster)
		want  []string
	}{
		"a hostNetwork pod meets its elder": {successorCrashes("a", onHost), []string{"may want a port", "Recreate", "containerPort"}},
		"it is on another node":             {successorCrashes("b", onHost), []string{"CrashLoop", "!hostNetwork"}},
		"it has a network of its own":       {successorCrashes("a"), []string{"CrashLoop", "!hostNetwork"}},
		"a resize exceeds the node":         {infeasible("12"), []string{"a larger node"}},
		"a resize does not":                 {infeasible("2"), []string{"make it in the template", "!larger"}},
		"a dead node halts a good rollout":  {daemonOnADeadNode(func(Pod) {}), []string{"use up its maxUnavailable of 1", "Set maxUnavailable to 2"}},
		"a bad one must not be let on":      {daemonOnADeadNode(func(pod Pod) { pod.Waiting("ErrImagePull", hour) }), []string{"ImagePull", "!maxUnavailable"}},
		"a resize that would not free enough is not blamed": {func(c *Cluster) {
			c.Bare("shop/miner").On("a").CPU("7", "6", "6").Condition(corev1.PodResizePending, corev1.ConditionTrue, corev1.PodReasonDeferred, hour)
			c.Deployment("shop/web", 1, Requests("cpu", "3"), NodeSelector(zone, "zone-a")).Pending(hour, "1 Insufficient cpu")
		}, []string{"InsufficientResources", "!resize"}},
		"nothing says how many pods a custom kind wants": {func(c *Cluster) {
			_, pods := c.Custom("example.com/v1", "Herd", "shop/web")
			pods.On("a", "b")
			c.Budget("shop/keep", "web", "2", "")
		}, []string{"Whether some are missing is not known", "!every pod is healthy"}},
	} {
		t.Run(name, func(t *testing.T) { testkit.Says(t, told(t, test.build, ""), test.want...) })
	}
}
