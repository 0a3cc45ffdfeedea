package finding_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func restartsAndWaits(c *Cluster) {
	web := c.Deployment("shop/web", 2, Requests("cpu", "9"))
	web.On("a").Restarted(5, 25*minute+30*time.Second, minute).OutOfMemory("1Gi")
	web.Pending(hour, "3 Insufficient cpu")
}

func TestFindingsNameTheThingAndARemedyThatCanWork(t *testing.T) {
	const pod, noRoom = "web-7c9d8f6b1-p1", "3 Insufficient cpu"
	for name, test := range map[string]struct {
		build func(*Cluster)
		topic string
		want  []string
	}{
		"exit code": {func(c *Cluster) { crashing(c) }, "pods",
			[]string{"CrashLoop: Container app of pod " + pod, "exit code 1", "kubectl -n shop logs " + pod + " -c app --previous [It has restarted 5 times", "container=app node=a"}},
		"several causes": {func(c *Cluster) {
			web := c.Deployment("shop/web", 5)
			for range 2 {
				web.On("a").Restarted(5, time.Second, minute).BackingOff()
			}
			web.On("b").Unready(minute)
			web.On("b").Waiting("ErrImagePull", minute)
			web.On("c").Waiting("ContainerCreating", minute)
		}, "pods", []string{"exit code 1. Other pods: ImagePull, NotReady. Read"}},
		"restarts beside a pod that waits": {restartsAndWaits, "Restarting", []string{"was OOMKilled at its memory limit of 1Gi", "its last run lasted 25m 30s", "!fits no node"}},
		"a pod that waits beside restarts": {restartsAndWaits, "PodsFailing", []string{"InsufficientResources", "!OOMKilled"}},
		"a message of no known form": {func(c *Cluster) { c.Deployment("shop/web", 1).Refused("ask the platform team", minute) }, "pods",
			[]string{"a pod: the API server reports an error.", "Read the message: kubectl -n shop get deployment web -o yaml [The API server says: ask the platform team.]"}},
		"memory": {func(c *Cluster) { crashing(c).OutOfMemory("256Mi") }, "pods", []string{"OOMKilled at its memory limit of 256Mi", "Raise the memory limit"}},
		"liveness": {func(c *Cluster) {
			c.Warning(crashing(c).Pod, "Unhealthy", "Liveness probe failed: password=hunter2", minute)
		}, "pods",
			[]string{"fails its liveness probe", "!hunter2"}},
		"a command that cannot start": {func(c *Cluster) {
			ended := crashing(c).Status.ContainerStatuses[0].LastTerminationState.Terminated
			ended.Reason, ended.Message = "StartError", `OCI runtime create failed: unable to start container process: exec: "/nope": no such file or directory: unknown`
		}, "pods", []string{"cannot start: its command /nope does not exist.", `The container runtime says: exec: "/nope": no such file or directory`, "!kubectl"}},
		"the same under crun": {func(c *Cluster) {
			ended := crashing(c).Status.ContainerStatuses[0].LastTerminationState.Terminated
			ended.Reason, ended.Message = "StartError", "failed to create containerd task: failed to create shim task: OCI runtime create failed: executable file `/nope` not found: unknown"
		}, "pods", []string{"cannot start: its command /nope does not exist."}},
		"a container's own last words": {func(c *Cluster) {
			crashing(c).Status.ContainerStatuses[0].LastTerminationState.Terminated.Message = "token=hunter2"
		}, "pods", []string{"CrashLoop", "!hunter2"}},
		"image": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").Waiting("ErrImagePull", minute).Saying("pull access denied, repository does not exist")
		}, "pods", []string{"cannot pull image registry.example/app:v1: the registry denies access", "imagePullSecrets"}},
		"key": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").Waiting("CreateContainerConfigError", minute).Saying("couldn't find key url in Secret shop/db")
		}, "pods", []string{"key url in Secret shop/db", "Add that key"}},
		"readiness": {func(c *Cluster) {
			c.Warning(c.Deployment("shop/web", 1).On("a").Unready(minute).Pod, "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503", 0)
		}, "pods", []string{"NotReady: Container app", "fails its readiness probe", "[The probe says: HTTP status 503.]"}},
		"mount": {func(c *Cluster) {
			c.Warning(c.Deployment("shop/web", 1).On("a").Waiting("ContainerCreating", hour).Pod, "FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "cert" not found`, 0)
		}, "pods", []string{"Starting: ", "volume tls needs Secret cert, which does not exist.", "Create it in namespace shop"}},
		"a StatefulSet on a dead node": {func(c *Cluster) { c.StatefulSet("shop/web", 1).On("a").Unready(minute); Kill(node(c, "a")) }, "pods",
			[]string{"NodeNotReady: Pod web-0 is on node a", "Every node in zone zone-a is down", "kubectl delete node a"}},
		"the replacement from a dead node": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1, NodeSelector(zone, "zone-a"))
			web.On("a").Unready(hour).Terminating(hour, minute)
			web.Pending(hour, "1 node(s) had untolerated taint")
			Kill(node(c, "a"))
		}, "pods", []string{"NodeNotReady: Pod " + pod + " is on node a", "Repair node a", "!selector", "!toleration"}},
		"selector": {func(c *Cluster) {
			c.Node("d", "")
			c.Deployment("shop/web", 1, NodeSelector("pool", "gpu")).Pending(minute, "x")
		}, "pods",
			[]string{"NoEligibleNode", "nodeSelector asks for pool=gpu, which rules out a, b, c and others"}},
		"a taint on the nodes that it wants": {func(c *Cluster) {
			taint(node(c, "a"))
			Cordon(node(c, "b"))
			c.Deployment("shop/web", 1, NodeSelector(zone, "zone-a")).Pending(minute, "x")
		}, "pods", []string{"the taint dedicated:NoSchedule on a", "!cordoned", "!nodeSelector"}},
		"cordon": {func(c *Cluster) {
			Cordon(node(c, "a"))
			c.Deployment("shop/web", 1, NodeSelector(zone, "zone-a")).Pending(minute, "x")
		}, "pods", []string{"a is cordoned", "Uncordon", "!taint"}},
		"room": {func(c *Cluster) {
			c.Deployment("shop/big", 3, Requests("cpu", "7700m")).On("a", "b", "c")
			c.Deployment("shop/web", 1, Requests("cpu", "500m")).Pending(minute, noRoom)
		}, "pods", []string{"asks for 500m cpu", "Add a node", "[The most cpu that an eligible node has free is 300m, on a.]"}},
		"larger than any node": {func(c *Cluster) {
			c.Deployment("shop/web", 1, Requests("memory", "64Gi")).Pending(minute, "3 Insufficient memory")
		}, "pods",
			[]string{"64Gi memory", "add a larger node"}},
		"a DaemonSet's room": {func(c *Cluster) {
			c.Deployment("shop/big", 1, Requests("cpu", "8")).On("b")
			c.DaemonSet("shop/web").On("a", "c", "b").Unplaced(minute, noRoom)
		}, "pods", []string{"does not fit node b", "priorityClassName", "!Add a node", "node=b"}},
		"spread with a tainted zone": {func(c *Cluster) {
			taint(node(c, "c"))
			web := c.Deployment("shop/web", 3, Spread(zone))
			web.On("a", "b")
			web.Pending(minute, "2 node(s) didn't match pod topology spread constraints")
		}, "pods", []string{"(maxSkew 1) needs it in zone-c", "nodeTaintsPolicy: Honor"}},
		"another workload's anti-affinity": {func(c *Cluster) {
			c.Deployment("shop/shy", 3, AntiAffinity(hostname, func(term *corev1.PodAffinityTerm) { term.LabelSelector = App("web") })).On("a", "b", "c")
			c.Deployment("shop/web", 1).Pending(minute, "3 node(s) didn't satisfy existing pods anti-affinity rules")
		}, "pods", []string{"the anti-affinity of deployment shop/shy on kubernetes.io/hostname"}},
		"affinity": {func(c *Cluster) {
			c.Deployment("shop/web", 1, Beside(zone, "cache")).Pending(minute, "3 node(s) didn't match pod affinity rules")
		}, "pods", []string{"pods that match app=cache, and none is running", "Start those pods"}},
		"a volume on a cordoned node": {func(c *Cluster) {
			c.BoundClaim("shop/data", "a")
			Cordon(node(c, "a"))
			c.Deployment("shop/web", 1, Mounts("data")).Pending(minute, "2 node(s) had volume node affinity conflict")
		}, "pods", []string{"claim data has its volume at kubernetes.io/hostname=a, where every node is cordoned"}},
		"a class that does not exist": {func(c *Cluster) {
			c.StorageClass("disk", storagev1.VolumeBindingImmediate)
			c.PendingClaim("shop/data", "dsik")
			c.Deployment("shop/web", 1, Mounts("data")).Pending(minute, "pod has unbound immediate PersistentVolumeClaims")
		}, "pods", []string{"VolumeUnbound", "StorageClass dsik does not exist"}},
		"a rule that only the scheduler knows": {func(c *Cluster) { c.Deployment("shop/web", 1).Pending(minute, "3 node(s) exceed max volume count") }, "pods",
			[]string{": nodes are at their max volume count.", "[The scheduler says: 0/3 nodes are available: 3 node(s) exceed"}},
		"quota": {func(c *Cluster) {
			c.Deployment("shop/web", 1).Refused("exceeded quota: allowance, requested: pods=1, used: pods=4, limited: pods=4", minute)
		}, "pods", []string{"PodsNotCreated: Its controller cannot create a pod: quota allowance has no room for pods=1 under its limit of pods=4. Raise quota allowance"}},
		"a StatefulSet's refusal, from an Event": {func(c *Cluster) {
			c.Warning(c.StatefulSet("shop/web", 1).StatefulSet, "FailedCreate",
				`create Pod web-0 in StatefulSet web failed error: pods "web-0" is forbidden: error looking up service account shop/db: serviceaccount "db" not found`, 0)
		}, "pods", []string{"a pod: service account shop/db does not exist.", "Create that service account"}},
		"refused": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("b").Refused("OutOfcpu", "Node didn't have enough resource: cpu, requested: 9000, used: 300, capacity: 8000", minute)
		}, "pods", []string{"Rejected: Node b refuses its pods with the reason OutOfcpu: a pod asks for 9000m cpu, which is more than is free of the node's 8000m.", "pod= "}},
		"evicted": {func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			for ago := range time.Duration(3) {
				web.On("b").Evicted("The node was low on resource: memory. Threshold quantity: 100Mi, available: 51Mi. Container app was using 2Gi.", (ago+1)*minute)
			}
			web.On("a")
		}, "pods", []string{"Evicted: ", "the first from node b: the node was low on memory. Raise"}},
		"finalizer": {func(c *Cluster) {
			c.StatefulSet("shop/web", 1).On("a").Terminating(hour, minute).Finalizers = []string{"example.com/backup"}
		}, "pods", []string{"Terminating: Pod web-0", "finalizer example.com/backup"}},
		"resize": {func(c *Cluster) {
			c.Deployment("shop/web", 1).On("a").CPU("2", "500m", "500m").Condition(corev1.PodResizePending, corev1.ConditionTrue, corev1.PodReasonDeferred, hour)
		}, "resize", []string{"Deferred: ", "container app asks for a cpu request of 2 and has 500m", "container=app"}},
		"a failed Job and its pod": {func(c *Cluster) {
			c.Job("shop/web", hour).Reports(batchv1.JobFailed, "BackoffLimitExceeded", minute).On("a").Finished(corev1.PodFailed, minute)
		}, "job", []string{"Job web failed with BackoffLimitExceeded", "exit code 1", "kubectl -n shop logs web-p1 -c app [", "!roll back"}},
		"a failed Job with no pod": {func(c *Cluster) { c.Job("shop/web", hour).Reports(batchv1.JobFailed, "BackoffLimitExceeded", minute) }, "job",
			[]string{"None of its pods is left", "!kubectl"}},
		"a quota on Jobs": {func(c *Cluster) { c.CronJob("shop/web"); c.Quota("shop/allowance", "count/jobs.batch", "2", "2") }, "schedule",
			[]string{"NotStarted: ", "quota allowance has no room for another Job"}},
	} {
		t.Run(name, func(t *testing.T) { testkit.Says(t, told(t, test.build, test.topic), test.want...) })
	}
}

func TestOrdinaryWorkHasNoFinding(t *testing.T) {
	for name, build := range map[string]func(*Cluster){
		"healthy":       func(c *Cluster) { c.Deployment("shop/web", 2).On("a", "b") },
		"a first start": func(c *Cluster) { c.Deployment("shop/web", 1).On("a").Waiting("ContainerCreating", minute) },
		"a slow start":  func(c *Cluster) { c.Deployment("shop/web", 1).On("a").Born(3 * minute).Unready(3 * minute) },
		"a rollout that waits for its own port": func(c *Cluster) {
			web := c.Deployment("shop/web", 3, HostPort(80)).Rolling("1", "1")
			web.On("a", "b")
			web.Update(Image("v2")).On("c").Waiting("ContainerCreating", 3*minute)
			web.Pending(3*minute, "3 node(s) didn't have free ports")
		},
		"a paused rollout": func(c *Cluster) {
			web := c.Deployment("shop/web", 1)
			web.On("a")
			web.Update(Image("v2")).Spec.Paused = true
		},
		"a Job that queues": func(c *Cluster) {
			c.Job("shop/web", minute, Requests("cpu", "9")).Pending(minute, "3 Insufficient cpu")
		},
		"a Job that failed before": func(c *Cluster) { c.Job("shop/web", 30*hour).Reports(batchv1.JobFailed, "Why", 25*hour) },
	} {
		if text := told(t, build, ""); text != "" {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestAFindingHoldsStillWhileFiguresDrift(t *testing.T) {
	build := func(c *Cluster, step int) {
		later := time.Duration(step) * minute
		loop := c.Deployment("shop/loop", 2)
		loop.On("a").Born(hour).Restarted(int32(5+step), later+time.Second, minute).BackingOff()
		loop.On("b").Born(30*minute-later).Restarted(9, time.Second, minute).BackingOff()
		c.Deployment("shop/filler", 3, Requests("cpu", fmt.Sprint(2+step))).On("a", "b", "c")
		c.Deployment("shop/big", 1, Requests("cpu", "7")).Pending(hour+later, fmt.Sprint(3+step, " Insufficient cpu"))
		c.Deployment("shop/refused", 1).Refused(fmt.Sprintf("exceeded quota: allowance, requested: cpu=1,memory=1Gi, used: cpu=%d,memory=2Gi, limited: cpu=3,memory=2Gi", step), minute)
		rejected := c.Deployment("shop/rejected", 1)
		for i := range step + 1 {
			rejected.On("a").Refused("OutOfcpu", fmt.Sprintf("Node didn't have enough resource: cpu, requested: 9000, used: %d, capacity: 8000", step), 9*minute-time.Duration(i)*minute)
		}
		c.Warning(c.Deployment("shop/offline", 1).On("a").Waiting("ContainerCreating", hour).Pod, "FailedCreatePodSandBox",
			fmt.Sprintf(`failed to setup network for sandbox "%064x": no IP addresses available`, step+1), 0)
		c.Warning(c.Deployment("shop/slow", 1).On("a").Waiting("ContainerCreating", hour).Pod, "FailedMount",
			`MountVolume.MountDevice failed for volume "pv-1" : rpc error: code = `+[]string{"DeadlineExceeded", "Aborted"}[step/2]+" desc = request "+fmt.Sprint(step), 0)
		c.Deployment("shop/unknown", 1).Refused(fmt.Sprint("ticket ", step, " is not approved"), minute)
	}
	findings := func(step int) []string {
		_, scrape := evaluate(t, func(c *Cluster) { build(c, step) })
		return slices.DeleteFunc(testkit.Verdicts(scrape), func(line string) bool { return !strings.HasPrefix(line, "workload_finding_info") })
	}
	if difference := cmp.Diff(findings(0), findings(2)); difference != "" || len(findings(0)) != 7 {
		t.Error(difference, findings(0))
	}
}

func TestADetailStaysBoundedText(t *testing.T) {
	findings, _ := evaluate(t, func(c *Cluster) {
		c.Deployment("shop/web", 1).On("a").Waiting("CreateContainerConfigError", minute).Saying("{{ query \"up\" }}\x1b[2J\n\u202e\xff" + strings.Repeat("é ", 5000))
	})
	detail := findings[0].Detail
	testkit.Says(t, detail, `{{ query "up" }} [2J ?é é`)
	if len(detail) > 600 || !utf8.ValidString(detail) || strings.ContainsFunc(detail, func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Errorf("%d bytes: %q", len(detail), detail)
	}
}
