package collector

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// These are the faults and the times of the table "Beside kubernetes-mixin" in docs/reference/alerts.md.
func TestTimelinesBesideKubernetesMixin(t *testing.T) {
	// A story builds a healthy cluster and returns the fault.
	timed := func(alert string, minutes time.Duration, story func(p *play) (fault func())) func(*play) {
		return func(p *play) {
			fault := story(p)
			p.begin()
			p.expectAt(alert, minutes*minute+testkit.Step)
			fault()
			p.wait((minutes + 1) * minute)
		}
	}
	unready := func(pod Pod) func() { return func() { pod.Unready(0) } }
	statefulSetPod := func(p *play) func() { return unready(p.StatefulSet("shop/db", 3).On("a", "b", "c")) }
	daemonSetPod := func(p *play) func() { return unready(p.DaemonSet("shop/agent").On("a", "b", "c")) }
	daemonSetPodNotCreated := func(p *play) func() {
		p.DaemonSet("shop/agent").On("a", "b", "c")
		return func() { p.Node("d", "zone-a").CreationTimestamp = Ago(0) }
	}
	deadline := func(kind cluster.Kind, minutes cluster.Seconds, story func(*play) func()) func(*play) func() {
		return func(p *play) func() {
			p.replicas[1].options.Deadlines[kind] = minutes * 60
			return story(p)
		}
	}
	perform(t, map[string]func(*play){
		"a Deployment's pod is not ready":  timed("WorkloadDegraded", 12, func(p *play) func() { return unready(p.Deployment("shop/web", 3).On("a", "b", "c")) }),
		"a StatefulSet's pod is not ready": timed("WorkloadDegraded", 17, statefulSetPod),
		"a DaemonSet's pod is not ready":   timed("WorkloadDegraded", 32, daemonSetPod),
		"a bare pod is not ready":          timed("WorkloadPodsUnavailable", 15, func(p *play) func() { return unready(p.Bare("shop/debug").On("a")) }),
		"a DaemonSet's pod is not created": timed("WorkloadDegraded", 32, daemonSetPodNotCreated),

		"a StatefulSet's pod is not ready, with a deadline of 13m": timed("WorkloadDegraded", 15, deadline(cluster.KindStatefulSet, 13, statefulSetPod)),
		"a DaemonSet's pod is not ready, with a deadline of 8m":    timed("WorkloadDegraded", 10, deadline(cluster.KindDaemonSet, 8, daemonSetPod)),
		"a DaemonSet's pod is not created, with a deadline of 8m":  timed("WorkloadDegraded", 10, deadline(cluster.KindDaemonSet, 8, daemonSetPodNotCreated)),

		"a Deployment's update cannot pull its image": timed("WorkloadRolloutFailed", 12, func(p *play) func() {
			web := p.Deployment("shop/web", 3)
			web.On("a", "b", "c")
			return func() {
				p.release(web, Image("typo"))
				web.On("a").Waiting("ImagePullBackOff", 0)
			}
		}),
		"a StatefulSet's update cannot pull its image": timed("WorkloadRolloutFailed", 17, func(p *play) func() {
			db := p.StatefulSet("shop/db", 3)
			last := db.On("a", "b", "c")
			return func() {
				p.remove(last)
				successor(db.Update(Image("typo")), last, "c").Waiting("ImagePullBackOff", 0)
			}
		}),
		"a DaemonSet's update cannot pull its image": timed("WorkloadRolloutFailed", 32, func(p *play) func() {
			agent := p.DaemonSet("shop/agent")
			last := agent.On("a", "b", "c")
			return func() {
				p.remove(last)
				agent.Update(Image("typo")).On("c").Waiting("ImagePullBackOff", 0)
			}
		}),
		"a bare pod's container is never created": timed("WorkloadPodsUnavailable", 25, func(p *play) func() {
			return func() { p.Bare("shop/debug").On("a").Waiting("ContainerCreating", 0) }
		}),
		"a Deployment's new pod crash-loops": timed("WorkloadDegraded", 12, func(p *play) func() {
			web := p.Deployment("shop/web", 3)
			last := web.On("a", "b", "c")
			return func() {
				p.remove(last)
				web.On("c").Born(0).Restarted(1, time.Second, 0).BackingOff()
			}
		}),
		"a Job's pod crash-loops": timed("WorkloadJobWaiting", 16, func(p *play) func() {
			return func() { p.Job("shop/import", 0).On("a").Born(0).Restarted(1, time.Second, 0).BackingOff() }
		}),
		"a Job fails": timed("WorkloadJobFailed", 1, func(p *play) func() {
			job := p.Job("shop/import", hour)
			pod := job.On("a").Born(hour)
			return func() {
				pod.Finished(corev1.PodFailed, 0)
				job.Reports(batchv1.JobFailed, "BackoffLimitExceeded", 0)
			}
		}),
		"an autoscaler is at its maximum": timed("WorkloadCannotScale", 15, func(p *play) func() {
			p.Deployment("shop/web", 3).On("a", "b", "c")
			return func() { p.Autoscaler("shop/web", atMaximum) }
		}),
		"a Job passes 12 hours": timed("WorkloadJobOverdue", 0, func(p *play) func() {
			p.Job("shop/import", 12*hour).On("a").Born(12 * hour)
			return func() {}
		}),
	})
}
