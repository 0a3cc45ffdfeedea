package finding_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// Each route is one by which a component's text comes to a finding.
func routes() map[string]func(c *Cluster, text string) {
	routes := map[string]func(c *Cluster, text string){
		"ReplicaFailure": func(c *Cluster, text string) { c.Deployment("shop/web", 1).Refused(text, minute) },
		"ReplicaFailure beside a crash": func(c *Cluster, text string) {
			web := c.Deployment("shop/web", 2)
			web.On("a").Restarted(5, time.Second, minute).BackingOff()
			web.Refused(text, minute)
		},
		"a StatefulSet's Event": func(c *Cluster, text string) {
			c.Warning(c.StatefulSet("shop/web", 1).StatefulSet, "FailedCreate", text, 0)
		},
		"a Job's Event":     func(c *Cluster, text string) { c.Warning(c.Job("shop/web", hour).Job, "FailedCreate", text, 0) },
		"a CronJob's Event": func(c *Cluster, text string) { c.Warning(c.CronJob("shop/web").CronJob, "FailedCreate", text, 0) },
		"a schedule":        func(c *Cluster, text string) { c.CronJob("shop/web").Spec.Schedule = text },
		"the scheduler":     func(c *Cluster, text string) { c.Deployment("shop/web", 1).Pending(hour, text) },
		"a start error": func(c *Cluster, text string) {
			ended := crashing(c).Status.ContainerStatuses[0].LastTerminationState.Terminated
			ended.Reason, ended.Message = "StartError", text
		},
		"a refusal": func(c *Cluster, text string) { c.Deployment("shop/web", 1).On("a").Refused(text, text, minute) },
		"evictions": func(c *Cluster, text string) {
			web := c.Deployment("shop/web", 1)
			for range 3 {
				web.On("b").Evicted(text, minute)
			}
			web.On("a")
		},
		"a failed Job": func(c *Cluster, text string) {
			pod := c.Job("shop/web", hour).Reports(batchv1.JobFailed, text, minute).On("a").Finished(corev1.PodFailed, minute)
			pod.Status.Reason, pod.Status.Message = "Terminated", text
		},
		"a custom kind's pod": func(c *Cluster, text string) {
			_, web := c.Custom("example.com/v1", "Cache", "shop/web")
			web.On("a").Waiting("CreateContainerError", hour).Saying(text)
		},
		"a resize": func(c *Cluster, text string) {
			pod := c.Deployment("shop/web", 1).On("a").CPU("2", "2", "1").Condition(corev1.PodResizeInProgress, corev1.ConditionTrue, corev1.PodReasonError, hour)
			pod.Status.Conditions[len(pod.Status.Conditions)-1].Message = text
		},
		"a claim's Event": func(c *Cluster, text string) {
			c.StorageClass("disk", storagev1.VolumeBindingImmediate)
			c.Warning(c.PendingClaim("shop/data", "disk"), "ProvisioningFailed", text, 0)
			c.Deployment("shop/web", 1, Mounts("data")).Pending(hour, "pod has unbound immediate PersistentVolumeClaims")
		},
	}
	for _, reason := range []string{"ErrImagePull", "ImageInspectError", "CreateContainerConfigError", "CreateContainerError", "RunContainerError"} {
		routes[reason] = func(c *Cluster, text string) { c.Deployment("shop/web", 1).On("a").Waiting(reason, hour).Saying(text) }
	}
	for _, reason := range []string{"FailedMount", "FailedMapVolume", "FailedAttachVolume", "FailedCreatePodSandBox", "NetworkNotReady"} {
		routes[reason] = func(c *Cluster, text string) {
			c.Warning(c.Deployment("shop/web", 1).On("a").Waiting("ContainerCreating", hour).Pod, reason, text, 0)
		}
	}
	return routes
}

func TestAMessageIsQuotedInTheDetailAndNeverInTheMetrics(t *testing.T) {
	for name, route := range routes() {
		t.Run(name, func(t *testing.T) {
			findings, scrape := evaluate(t, func(c *Cluster) { route(c, "the canary sings") })
			testkit.Says(t, scrape, "workload_finding_info{", "!canary")
			testkit.Says(t, fmt.Sprintf("%#v", findings), "the canary sings")
			if name != "a schedule" {
				testkit.Says(t, scrape, "kubectl -n shop ")
			}
		})
	}
}

func TestWhatAContainerWritesIsNeverKept(t *testing.T) {
	for name, build := range map[string]func(*Cluster){
		"termination": func(c *Cluster) {
			ended := crashing(c).Status.ContainerStatuses[0].LastTerminationState.Terminated
			ended.Reason, ended.Message = "canary sings", "canary"
		},
		"probe": func(c *Cluster) { c.Warning(crashing(c).Pod, "Unhealthy", "Liveness probe failed: canary", 0) },
		"image": func(c *Cluster) {
			c.Deployment("shop/web", 1, Image("svc:canary@r.example/web")).On("a").Waiting("InvalidImageName", hour).Saying("repository name (canary) must be lowercase")
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings, scrape := evaluate(t, build)
			testkit.Says(t, fmt.Sprintf("%#v", findings)+scrape, "workload_finding_info{", "!canary")
		})
	}
}

// This finds a route that the list above lacks, if an object of the demo has its field.
func TestNoMessageOrReasonOfAnyObjectReachesTheMetrics(t *testing.T) {
	text := regexp.MustCompile(`"(message|note)": ?"(?:[^"\\]|\\.)*`)
	reason := regexp.MustCompile(`"reason": ?"[^"]*`)
	for _, pattern := range []*regexp.Regexp{text, reason} {
		_, scrape := evaluateDump(t, pattern.ReplaceAll(Demo().JSON(), []byte("$0 canary")))
		testkit.Says(t, scrape, "workload_finding_info{", "!canary")
	}
}
