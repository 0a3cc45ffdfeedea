package finding_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// problemsOf lists a cluster's problems in order, each with its count and the optional resource on which it rests.
func problemsOf(t *testing.T, build func(*Cluster)) string {
	t.Helper()
	_, scrape := evaluate(t, build)
	var problems []string
	for _, series := range testkit.Parse(scrape) {
		if series.Name == "workload_problem" {
			problems = append(problems, strings.TrimSuffix(fmt.Sprintf("%s=%v@%s", series.Labels["problem"], series.Value, series.Labels["resource"]), "@"))
		}
	}
	slices.Sort(problems)
	return strings.Join(problems, " ")
}

// withUnready gives a controller pods, of which the first have stopped being ready.
func withUnready(controller *Controller, pods, unready int, ago time.Duration) {
	for i := range pods {
		if pod := controller.On(string(rune('a' + i%3))); i < unready {
			pod.Unready(ago)
		}
	}
}

func failedJob(ago time.Duration) func(*Cluster) {
	return func(c *Cluster) { c.Job("shop/web", 48*hour).Reports(batchv1.JobFailed, "BackoffLimitExceeded", ago) }
}

func tolerating(ago time.Duration) func(*Cluster) {
	return func(c *Cluster) {
		web := c.Deployment("shop/web", 3)
		web.Annotations = map[string]string{"workload-exporter/tolerate-unavailable": "2"}
		withUnready(web.Controller, 3, 2, ago)
	}
}

func deadDaemon(c *Cluster) {
	agent := c.DaemonSet("shop/web")
	agent.On("a", "b", "c").Unready(hour)
	node(c, "c").Status.Conditions[0].Status = corev1.ConditionUnknown
}

func TestProblems(t *testing.T) {
	const noRoom = "3 Insufficient cpu"
	young := func(c *Cluster) *Deployment {
		web := c.Deployment("shop/web", 1)
		web.CreationTimestamp, web.ReplicaSets[0].CreationTimestamp = Ago(minute), Ago(minute)
		return web
	}
	for name, test := range map[string]struct {
		want  string
		build func(*Cluster)
	}{
		"healthy":        {"", func(c *Cluster) { c.Deployment("shop/web", 3).On("a", "b", "c") }},
		"scaled to zero": {"", func(c *Cluster) { c.Deployment("shop/web", 0) }},
		"every pod broke": {"BrokenWithNoneLeft=2 Down=2 PodsFailing=2", func(c *Cluster) {
			withUnready(c.Deployment("shop/web", 2).Controller, 2, 2, minute)
		}},
		"a first start":          {"NoPodYet=1", func(c *Cluster) { young(c).On("a").Waiting("ContainerCreating", minute) }},
		"a first start unplaced": {"NoPodComing=1 PodsFailing=1", func(c *Cluster) { young(c).Pending(minute, noRoom) }},
		"no pod past the deadline": {"Degraded=1 Down=1 PodsFailing=1", func(c *Cluster) {
			c.Deployment("shop/web", 1).Refused("exceeded quota: compute", hour)
		}},
		"four of six broke":                {"MostlyDown=6 PodsFailing=4", func(c *Cluster) { withUnready(c.Deployment("shop/web", 6).Controller, 6, 4, minute) }},
		"three of six broke":               {"PodsFailing=3", func(c *Cluster) { withUnready(c.Deployment("shop/web", 6).Controller, 6, 3, minute) }},
		"most broke within its tolerance":  {"PodsFailing=2", tolerating(minute)},
		"most of a DaemonSet broke":        {"PodsFailing=2", func(c *Cluster) { withUnready(c.DaemonSet("shop/web").Controller, 3, 2, minute) }},
		"one pod is short for long":        {"Degraded=3 PodsFailing=1", func(c *Cluster) { withUnready(c.Deployment("shop/web", 3).Controller, 3, 1, hour) }},
		"a DaemonSet's pod on a dead node": {"PodsFailing=1", deadDaemon},
		"a rollout past its deadline": {"PodsFailing=1 RolloutFailed=3", func(c *Cluster) {
			web := c.Deployment("shop/web", 3)
			web.On("a", "b", "c")
			web.Update(Image("typo")).On("a").Waiting("ImagePullBackOff", hour)
		}},
		"a bare pod is not ready":      {"PodsFailing=1 PodsUnavailable=1", func(c *Cluster) { c.Bare("shop/web").On("a").Unready(minute) }},
		"a bare pod is starting":       {"", func(c *Cluster) { c.Bare("shop/web").On("a").Waiting("ContainerCreating", minute) }},
		"a Job failed today":           {"JobFailed=1", failedJob(23 * hour)},
		"a Job failed over a day ago":  {"", failedJob(25 * hour)},
		"a Job has waited":             {"JobWaiting=1 PodsFailing=1", func(c *Cluster) { c.Job("shop/web", hour).Pending(hour, noRoom) }},
		"a Job waits behind its gates": {"", func(c *Cluster) { c.Job("shop/web", hour).Pending(hour, "").Gated() }},
		"a suspended CronJob failed": {"", func(c *Cluster) {
			report := c.CronJob("shop/web")
			report.Spec.Suspend = new(true)
			report.Run(hour).Reports(batchv1.JobFailed, "BackoffLimitExceeded", minute)
		}},
		"a broken constraint": {"InOneFailureDomain=3 OnOneNode=3 TopologySkewed=3", func(c *Cluster) {
			c.Deployment("shop/web", 3, Spread(zone)).On("a", "a", "a")
		}},
		"a broken preference": {"PreferredSpreadSkewed=2", func(c *Cluster) { c.Deployment("shop/web", 3, Spread(zone, Anyway)).On("a", "a", "b") }},
		"one zone, unasked":   {"InOneDomainNoConstraint=2 OnOneNode=2", func(c *Cluster) { c.Deployment("shop/web", 2).On("a", "a") }},
		"skew while a pod starts": {"", func(c *Cluster) {
			c.Deployment("shop/web", 3, Spread(zone)).On("a", "a", "a").Waiting("ContainerCreating", minute)
		}},
		"a resize is infeasible": {"ResizeStuck=1", func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").CPU("20", "1", "1").Condition(corev1.PodResizePending, corev1.ConditionTrue, "Infeasible", minute)
		}},
		"a resize was just deferred": {"", func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").CPU("2", "1", "1").Condition(corev1.PodResizePending, corev1.ConditionTrue, "Deferred", minute)
		}},
		"a budget blocks a drain": {"BlocksDrain=1@poddisruptionbudgets WillBlockDrain=1@poddisruptionbudgets", func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a")
			c.Budget("shop/keep", "web", "1", "")
			Cordon(node(c, "a"))
		}},
		"a quota would stop a rollout": {"RolloutWillDeadlock=1@resourcequotas", func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a")
			c.Quota("shop/small", "pods", "1", "1")
		}},
	} {
		if got := problemsOf(t, test.build); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhyNoAlert(t *testing.T) {
	for want, build := range map[string]func(*Cluster){
		"max-severity silences it": func(c *Cluster) {
			web := c.Deployment("shop/web", 3)
			web.Annotations = map[string]string{"workload-exporter/max-severity": "none"}
			withUnready(web.Controller, 3, 1, hour)
		},
		"inside its deadline":  func(c *Cluster) { withUnready(c.Deployment("shop/web", 3).Controller, 3, 1, minute) },
		"to be Operational":    tolerating(hour),
		"the node's own alert": deadDaemon,
		"A Job alerts once":    func(c *Cluster) { c.Job("shop/web", minute).On("a").Waiting("ErrImagePull", minute) },
	} {
		if findings, _ := evaluate(t, build); len(findings) != 1 || !strings.Contains(findings[0].WhyNoAlert, want) {
			t.Errorf("want %q, got %+v", want, findings)
		}
	}
}
