package collector

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	gracePeriod = 30 * time.Second
	noRoom      = "3 Insufficient cpu"
	noFreePort  = "3 node(s) didn't have free ports for the requested pod ports"
)

func podsOn(controller *Controller, nodes ...string) (pods []Pod) {
	for _, node := range nodes {
		pods = append(pods, controller.On(node))
	}
	return pods
}

// stop deletes pods, which take their grace period to go.
func (p *play) stop(grace time.Duration, pods ...Pod) {
	for _, pod := range pods {
		pod.Terminating(p.now(), grace).Unready(p.now())
	}
	p.wait(grace)
	for _, pod := range pods {
		p.remove(pod)
	}
}

// boot takes new pods through a slow image pull and a slow first probe, each of the given length.
func (p *play) boot(each time.Duration, pods ...Pod) {
	placed := p.now()
	enter := func(state func(Pod)) {
		for _, pod := range pods {
			state(pod)
			if pending := p.objects[pod.UID]; pending != nil { // it may have waited for its node
				pod.CreationTimestamp = pending.GetCreationTimestamp()
			}
		}
	}
	enter(func(pod Pod) { pod.Waiting("ContainerCreating", placed) })
	p.wait(each)
	enter(func(pod Pod) { pod.Born(placed).Unready(placed) })
	p.wait(each)
	enter(func(pod Pod) { pod.Born(placed).Condition(corev1.PodReady, corev1.ConditionTrue, "", p.now()) })
}

// release gives a Deployment a new template and ReplicaSet.
func (p *play) release(d *Deployment, options ...Option) {
	d.Update(options...).Began(p.now())
}

// successor makes the pod that takes the name of a StatefulSet's deleted one.
func successor(set *StatefulSet, of Pod, node string) Pod {
	pod := set.On(node)
	pod.Name = of.Name
	set.Status.Replicas--
	return pod
}

// The incidents leave their fault standing, for as long as the caller waits.

func everyProbeFails(p *play) {
	pods := podsOn(p.Deployment("shop/web", 3).Controller, "a", "b", "c")
	p.begin()
	p.expect("WorkloadDown", 3*minute)
	for _, pod := range pods {
		pod.Unready(0)
	}
}

func fiveOfSixAreDown(p *play) {
	pods := podsOn(p.Deployment("shop/web", 6).Controller, "a", "b", "c", "a", "b", "c")
	p.begin()
	p.expect("WorkloadMostlyDown", 6*minute)
	for _, pod := range pods[1:] {
		pod.Unready(0)
	}
}

func replacementFindsNoRoom(p *play) {
	web := p.Deployment("shop/web", 1)
	old := web.On("a")
	p.begin()
	p.expect("WorkloadDown", 6*minute)
	web.Pending(0, noRoom)
	p.stop(gracePeriod, old)
}

func deadNodeIsDeleted(p *play) {
	db := p.StatefulSet("shop/db", 1, NodeSelector(hostname, "a"))
	old := db.On("a")
	p.begin()
	p.expect("WorkloadDown", 3*minute)
	node := named[*corev1.Node](p.Cluster, "a")
	Kill(node)
	old.Unready(0)
	p.wait(4 * minute)
	p.remove(node)
	p.wait(minute) // the garbage collector's wait
	p.remove(old)
	successor(db, old, "").Unplaced(p.now(), "2 node(s) didn't match Pod's node affinity/selector")
}

func kubeletRefusesEveryPod(p *play) {
	db := p.StatefulSet("shop/db", 1)
	old := db.On("a")
	p.begin()
	p.expect("WorkloadDown", 3*minute)
	p.remove(old)
	for range 40 {
		pod := successor(db, old, "a").Waiting("ContainerCreating", p.now())
		p.wait(3 * time.Second)
		pod.Refused("SysctlForbidden", "forbidden sysctl", p.now()+3*time.Second)
		p.wait(time.Second)
		p.remove(pod)
	}
}

func lasting(d time.Duration, incident func(*play)) func(*play) {
	return func(p *play) {
		incident(p)
		p.wait(d)
	}
}

func TestTimelinesThatMustPage(t *testing.T) {
	perform(t, map[string]func(*play){
		"every pod fails its readiness probe":               lasting(15*minute, everyProbeFails),
		"five of six pods are down":                         lasting(15*minute, fiveOfSixAreDown),
		"the last pod's replacement cannot be placed":       lasting(20*minute, replacementFindsNoRoom),
		"a dead node is deleted and no other takes the pod": lasting(20*minute, deadNodeIsDeleted),
		"the kubelet refuses every pod":                     lasting(20*minute, kubeletRefusesEveryPod),
		"the last pod's replacement cannot be created": func(p *play) {
			web := p.Deployment("shop/web", 1)
			old := web.On("a")
			p.begin()
			p.expect("WorkloadDown", 6*minute)
			web.Refused("exceeded quota: compute", 0)
			p.stop(gracePeriod, old)
			p.wait(15 * minute)
		},
		"a StatefulSet's last pod is slow to go, and its replacement cannot be placed": func(p *play) {
			db := p.StatefulSet("shop/db", 1)
			old := db.On("a")
			p.begin()
			p.expect("WorkloadDown", 6*minute)
			p.stop(3*minute, old)
			successor(db, old, "").Unplaced(p.now(), noRoom)
			p.wait(15 * minute)
		},
		"a first start cannot pull its image, and is mended": func(p *play) {
			p.begin()
			web := p.Deployment("shop/web", 1)
			web.CreationTimestamp = Ago(0)
			page, broken := p.expect("WorkloadDown", 3*minute), web.On("a").Waiting("ErrImagePull", 0)
			p.wait(4 * minute)
			p.remove(broken)
			p.boot(4*minute, web.On("a"))
			page.over = p.clock
			p.wait(8 * minute)
		},
		"a workload that is down is scaled to zero": func(p *play) {
			lasting(5*minute, everyProbeFails)(p)
			p.expected[0].over = p.clock
			named[*appsv1.Deployment](p.Cluster, "web").Spec.Replicas = new(int32(0))
			p.wait(8 * minute)
		},
		"an Argo Rollout has 0 of 3 pods": func(p *play) {
			rollout, _ := p.Custom("argoproj.io/v1alpha1", "Rollout", "shop/web")
			set, controller := p.ReplicaSet("shop/web-1", 3)
			Own(rollout, set)
			pods := podsOn(controller, "a", "b", "c")
			p.begin()
			p.expect("WorkloadDown", 3*minute)
			for _, pod := range pods {
				pod.Restarted(1, time.Second, 0).BackingOff()
			}
			p.wait(20 * minute)
		},
		"a rollout cannot pull its image": func(p *play) {
			web := p.Deployment("shop/web", 3)
			web.On("a", "b", "c")
			p.begin()
			p.expect("WorkloadRolloutFailed", 13*minute)
			p.release(web, Image("typo"))
			web.On("a").Waiting("ImagePullBackOff", 0)
			p.wait(20 * minute)
		},
		"a rollout waits for its own host port": func(p *play) {
			web := p.Deployment("shop/web", 3, HostPort(80))
			web.On("a", "b", "c")
			p.begin()
			p.expect("WorkloadRolloutDeadlocked", 3*minute)
			p.release(web, Image("v2"))
			web.Pending(0, noFreePort)
			p.wait(20 * minute)
		},
		"replacing a broken pod does not reset the clock": func(p *play) {
			web := p.Deployment("shop/web", 3)
			pod := web.On("a", "b", "c")
			p.begin()
			p.expect("WorkloadDegraded", 13*minute)
			pod.Unready(0)
			for range 5 {
				p.wait(4 * minute)
				p.remove(pod)
				pod = web.On("c").Born(p.now()).Unready(p.now())
			}
		},
		"out-of-memory kills come four minutes apart": func(p *play) {
			pod := p.Deployment("shop/web", 1).On("a").Restarted(2, 4*minute, prelude)
			p.begin()
			p.expect("WorkloadDown", 3*minute)
			for restarts := range int32(5) {
				pod.Restarted(3+restarts, 4*minute, p.now()).OutOfMemory("256Mi")
				p.wait(4 * minute)
			}
		},
		"out-of-memory kills come twelve minutes apart": func(p *play) {
			pod := p.Deployment("shop/web", 1).On("a").Restarted(2, 12*minute, 12*minute)
			p.begin()
			p.expect("WorkloadRestarting", 10*minute)
			for restarts := range int32(2) {
				pod.Restarted(3+restarts, 12*minute, p.now()).OutOfMemory("256Mi").Unready(p.now())
				p.wait(40 * time.Second)
				pod.Condition(corev1.PodReady, corev1.ConditionTrue, "", p.now())
				p.wait(12*minute - 40*time.Second)
			}
		},
		"a Job outruns its max-runtime": func(p *play) {
			job := p.Job("shop/import", hour)
			job.Annotations = map[string]string{"workload-exporter/max-runtime": "1h"}
			job.On("a").Born(hour)
			p.begin()
			p.expect("WorkloadJobOverdue", minute)
			p.wait(5 * minute)
		},
	})
}

// cronJob adds a CronJob whose last run started and succeeded some time ago.
func (p *play) cronJob(schedule string, policy batchv1.ConcurrencyPolicy, ago time.Duration) *CronJob {
	report := p.CronJob("shop/report")
	report.Spec.Schedule, report.Spec.ConcurrencyPolicy = schedule, policy
	report.Status.LastScheduleTime, report.Status.LastSuccessfulTime = new(Ago(ago)), new(Ago(ago))
	return report
}

// startRun starts a Job of a CronJob, which runs until it is removed.
func (p *play) startRun(of *CronJob) (*Job, Pod) {
	job := of.Run(p.now())
	of.Status.LastScheduleTime, of.Status.Active = new(Ago(p.now())), []corev1.ObjectReference{{Name: job.Name}}
	return job, job.On("a").Born(p.now())
}

func TestTimelinesOfAnHour(t *testing.T) {
	perform(t, map[string]func(*play){
		"a CronJob's run does not start, in its own time zone": func(p *play) {
			p.cronJob("0 21 * * *", batchv1.AllowConcurrent, 24*hour).Spec.TimeZone = new("Asia/Tokyo")
			p.begin()
			p.expectAt("WorkloadScheduleMissed", 16*minute+testkit.Step)
			p.wait(20 * minute)
		},
		"a CronJob is held up by one run that never ends": func(p *play) {
			report := p.cronJob("*/10 * * * *", batchv1.ForbidConcurrent, 10*minute)
			p.begin()
			p.expectAt("WorkloadScheduleMissed", 61*minute+testkit.Step)
			p.startRun(report)
			p.wait(63 * minute)
		},
		"each run of a CronJob is replaced before it succeeds": func(p *play) {
			report := p.cronJob("*/10 * * * *", batchv1.ReplaceConcurrent, 10*minute)
			p.begin()
			p.expectAt("WorkloadScheduleMissed", 51*minute+testkit.Step)
			for range 6 {
				job, pod := p.startRun(report)
				p.wait(10 * minute)
				p.remove(pod)
				p.remove(job.Job)
			}
		},
		"a CronJob runs as it should": func(p *play) {
			report := p.cronJob("*/10 * * * *", batchv1.ForbidConcurrent, 10*minute)
			p.begin()
			for range 6 {
				job, pod := p.startRun(report)
				p.wait(7 * minute)
				pod.Finished(corev1.PodSucceeded, p.now())
				job.Reports(batchv1.JobComplete, "", p.now())
				report.Status.LastSuccessfulTime, report.Status.Active = new(Ago(p.now())), nil
				p.wait(3 * minute)
			}
		},
		"a claim never grows": func(p *play) {
			p.StatefulSet("shop/db", 1).Claims("data", "").On("a")
			claim, _ := p.BoundClaim("shop/data-db-0", "")
			p.begin()
			p.expectAt("WorkloadVolumeResizeStuck", hour+testkit.Step)
			claim.Spec.Resources.Requests = Resources("storage", "20Gi")
			p.wait(63 * minute)
		},
	})
}

func TestTimelinesOfPlannedWork(t *testing.T) {
	rolloutWithHostPorts := func(each time.Duration) func(*play) {
		return func(p *play) {
			web := p.Deployment("shop/web", 3, HostPort(80)).Rolling("1", "1")
			old := podsOn(web.Controller, "a", "b", "c")
			p.begin()
			p.release(web, Image("v2"))
			next := web.Pending(0, noFreePort)
			for i, pod := range old {
				placed := next
				if i < len(old)-1 {
					next = web.Pending(p.now(), noFreePort)
				}
				*web.ReplicaSets[0].Spec.Replicas--
				p.stop(each, pod)
				placed.Spec.NodeName = pod.Spec.NodeName
				p.boot(each, placed)
			}
			p.wait(3 * minute)
		}
	}
	perform(t, map[string]func(*play){
		"an ordinary rollout with host ports": rolloutWithHostPorts(20 * time.Second),
		"a slow rollout with host ports":      rolloutWithHostPorts(150 * time.Second),
		"a slow rollout of a DaemonSet with host ports": func(p *play) {
			agent := p.DaemonSet("shop/agent", HostPort(9100))
			old := podsOn(agent.Controller, "a", "b", "c")
			p.begin()
			agent.Update(Image("v2"))
			for _, pod := range old {
				p.stop(2*minute, pod)
				p.boot(2*minute, agent.On(pod.Spec.NodeName))
			}
			p.wait(3 * minute)
		},
		"a first start waits for a node": func(p *play) {
			p.begin()
			web := p.Deployment("shop/web", 1)
			web.CreationTimestamp = Ago(0)
			pod := web.Pending(0, noRoom)
			p.wait(5 * minute)
			pod.Spec.NodeName = "a"
			p.boot(2*minute, pod)
			p.wait(3 * minute)
		},
		"a scale-up soon after a scale to zero waits for a node": func(p *play) {
			web := p.Deployment("shop/web", 1)
			old := web.On("a")
			p.begin()
			scale := func(replicas int32) {
				web.Spec.Replicas, web.ReplicaSets[0].Spec.Replicas = &replicas, &replicas
				web.Generation++
				web.Status.ObservedGeneration++
			}
			scale(0)
			p.stop(gracePeriod, old)
			p.wait(minute)
			scale(1)
			pod := web.Pending(p.now(), noRoom)
			p.wait(5 * minute)
			pod.Spec.NodeName = "a"
			p.boot(2*minute, pod)
			p.wait(3 * minute)
		},
		"a slow Recreate": func(p *play) {
			web := p.Deployment("shop/web", 3)
			web.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
			old := podsOn(web.Controller, "a", "b", "c")
			p.begin()
			web.ReplicaSets[0].Spec.Replicas = new(int32(0))
			p.release(web, Image("v2"))
			p.stop(3*minute, old...)
			p.wait(testkit.Step) // one scrape finds no pod at all
			p.boot(3*minute, podsOn(web.Controller, "a", "b", "c")...)
			p.wait(3 * minute)
		},
		"a single pod is restarted": func(p *play) {
			db := p.StatefulSet("shop/db", 1)
			old := db.On("a")
			p.begin()
			p.stop(3*minute, old)
			p.boot(5*minute, successor(db, old, "a"))
			p.wait(3 * minute)
		},
		"a custom kind's single pod is restarted": func(p *play) {
			rollout, _ := p.Custom("argoproj.io/v1alpha1", "Rollout", "shop/web")
			set, controller := p.ReplicaSet("shop/web-1", 1)
			Own(rollout, set)
			old := controller.On("a")
			p.begin()
			p.stop(gracePeriod, old)
			p.boot(4*minute, controller.On("a"))
			p.wait(8 * minute)
		},
	})
}

// No trouble of the exporter's own may resolve a page, or send it twice.
func TestTimelinesOfADisturbedExporter(t *testing.T) {
	const longerThanKeepFiringFor = 11 * minute
	disturbances := map[string]func(*play){
		"a missed scrape": func(p *play) {
			p.misses = func(time.Time) bool { return true }
			p.wait(testkit.Step)
			p.misses = nil
		},
		"a restart": func(p *play) { p.restartOldest(minute) },
		"a long absence": func(p *play) {
			warning := p.expect("WorkloadExporterDown", 6*minute)
			p.restartOldest(longerThanKeepFiringFor)
			warning.over = p.clock.Add(-testkit.Step)
		},
		"a long loss of the API server": func(p *play) {
			warning := p.expect("WorkloadExporterStale", 6*minute)
			p.replicas[1].synced = 0
			p.wait(longerThanKeepFiringFor)
			p.replicas[1].synced, warning.over = cluster.AllKinds, p.clock
		},
		"two replicas that restart in turn": func(p *play) {
			p.startReplica()
			p.wait(2 * minute)
			p.restartOldest(minute)
			p.restartOldest(minute)
		},
	}
	stories := map[string]func(*play){}
	for fault, incident := range map[string]func(*play){
		"failing probes": everyProbeFails, "five of six down": fiveOfSixAreDown, "no room": replacementFindsNoRoom,
		"a deleted node": deadNodeIsDeleted, "refused pods": kubeletRefusesEveryPod,
	} {
		for trouble, disturb := range disturbances {
			stories[fault+", then "+trouble] = func(p *play) {
				incident(p)
				p.wait(6*minute + p.now())
				disturb(p)
				p.wait(7 * minute)
			}
		}
	}
	perform(t, stories)
}
