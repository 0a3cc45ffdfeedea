package collector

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

func jobOf(c *Cluster, owner Object, name string, began time.Duration) *Job {
	job := c.Job("batch/"+name, began)
	Own(owner, job.Job)
	return job
}

func fails(job *Job, ago time.Duration) {
	job.Reports(batchv1.JobFailed, batchv1.JobReasonBackoffLimitExceeded, ago)
}

func probed(container string) Option {
	return func(t *corev1.PodTemplateSpec) {
		if container != "app" {
			t.Spec.Containers = append(t.Spec.Containers, corev1.Container{Name: container})
		}
		t.Spec.Containers[len(t.Spec.Containers)-1].ReadinessProbe = &corev1.Probe{}
	}
}

func TestRunsOfOneOriginAreOneWorkload(t *testing.T) {
	scaledJob := func(c *Cluster) Object {
		owner, _ := c.Custom("keda.sh/v1alpha1", "ScaledJob", "batch/transcode")
		return owner
	}
	scenario(t, "failures that no later Job has made up for are counted", func(c *Cluster) string {
		owner := scaledJob(c)
		fails(jobOf(c, owner, "made-up-for", 50*minute), 45*minute)
		jobOf(c, owner, "good", 40*minute).Reports(batchv1.JobComplete, "", 5*minute)
		fails(jobOf(c, owner, "first", 42*minute), 30*minute)
		fails(jobOf(c, owner, "second", 20*minute), 10*minute)
		jobOf(c, owner, "running", minute).On("a").Born(minute)
		return since("Failed", 10*minute) + is("Running") + `workload_problem{workload_type="scaledjob",workload="transcode",problem="JobFailed"} 2
			workload_finding_info{evidence="Job first failed with BackoffLimitExceeded. None of its pods is left."} 1
			workload_condition{workload_type="job"} none
			workload_topology_ready_pods none`
	})
	scenario(t, "a sibling's success does not hide a failure", func(c *Cluster) string {
		owner, _ := c.Custom("jobset.x-k8s.io/v1alpha2", "JobSet", "batch/train")
		fails(jobOf(c, owner, "workers", hour), hour)
		jobOf(c, owner, "driver", hour).Reports(batchv1.JobComplete, "", minute)
		return is("Failed") + isNot("Complete")
	})
	scenario(t, "Jobs with one generateName, and one that has that name", func(c *Cluster) string {
		for _, name := range []string{"migrate-x1", "migrate-x2", "migrate"} {
			job := c.Job("batch/"+name, minute)
			if job.On("a").Born(minute); name != "migrate" {
				job.GenerateName = "migrate-"
			}
		}
		return `workload_replicas_available{workload_type="job",workload="migrate"} 3
			workload_replicas_available 3`
	})
	scenario(t, "executors follow their driver to its owner, or to its Job", func(c *Cluster) string {
		_, application := c.Custom("sparkoperator.k8s.io/v1beta2", "SparkApplication", "batch/etl", RunsOnce)
		for name, driver := range map[string]Pod{"a": application.On("a"), "b": c.Job("batch/submit", minute).On("a"), "c": c.Bare("batch/by-hand", RunsOnce).On("a")} {
			Own(driver.Pod, c.Bare("batch/executor-"+name, RunsOnce).On("b").Pod)
		}
		return `workload_replicas_available{workload_type="sparkapplication",workload="etl"} 2
			workload_replicas_available{workload_type="job",workload="submit"} 2
			workload_replicas_available{workload_type="pod",workload="by-hand-p1"} 2
			workload_replicas_available{workload_type="barepod"} none`
	})
	scenario(t, "they stop below an owner that serves", func(c *Cluster) string {
		database, pods := c.Custom("postgresql.cnpg.io/v1", "Cluster", "batch/db")
		pods.On("a")
		fails(jobOf(c, database, "db-join", hour), minute)
		Own(database, c.Bare("batch/db-backup", RunsOnce).On("a").Pod)
		operator, _ := c.Custom("example.com/v1", "Search", "batch/search")
		set := c.StatefulSet("batch/search-data", 1)
		Own(operator, set.StatefulSet)
		jobOf(c, operator, "snapshot", minute).On("a")
		Own(set.On("a").Pod, c.Bare("batch/executor", RunsOnce).On("b").Pod)
		return `workload_condition{workload_type="cluster",condition="Complete"} 1
			workload_condition{workload_type="job",workload="db-join",condition="Failed"} 1
			workload_replicas_available{workload_type="barepod"} 1
			workload_replicas_available{workload_type="job",workload="snapshot"} 1
			workload_replicas_available{workload_type="pod",workload="search-data-0"} 1`
	})
	scenario(t, "Jobs and pods of one owner are each judged in their own way", func(c *Cluster) string {
		owner, workers := c.Custom("kubeflow.org/v2beta1", "MPIJob", "batch/mpi", RunsOnce)
		jobOf(c, owner, "launcher", hour).On("a").Born(hour)
		workers.On("b").Waiting("ErrImagePull", hour)
		return is("Running") + `workload_problem{workload_type="mpijob",problem="PodsUnavailable"} 1`
	})
	scenario(t, "owners in a ring fold nothing", func(c *Cluster) string {
		jobs := []*Job{c.Job("batch/x", minute), c.Job("batch/y", minute), c.Job("batch/z", minute)}
		for i, job := range jobs {
			Own(jobs[(i+1)%3].Job, job.Job)
			job.On("a")
		}
		return `workload_replicas_available{workload="x"} 1` + "\nworkload_replicas_available 3"
	})
	for container, want := range map[string]string{"app": "1", "istio-proxy": "none"} {
		scenario(t, "a readiness probe on "+container, func(c *Cluster) string {
			_, pods := c.Custom("ray.io/v1", "RayCluster", "batch/ray", RunsOnce, probed(container))
			pods.On("a")
			return "workload_replicas_desired " + want
		})
	}
}

func TestARunBetweenItsStepsIsAtWorkUnlessItsNodeIsDead(t *testing.T) {
	for name, want := range map[string]string{"a": "workload_replicas_available 1\nworkload_problem none", "b": `workload_unavailable_pods{cause="NodeNotReady"} 1`} {
		scenario(t, "on node "+name, func(c *Cluster) string {
			kill(c, "b")
			_, pods := c.Custom("tekton.dev/v1", "TaskRun", "ci/build", RunsOnce, func(t *corev1.PodTemplateSpec) {
				t.Spec.Containers = append(t.Spec.Containers, corev1.Container{Name: "step-2"})
			})
			first := &pods.On(name).Condition(corev1.PodReady, corev1.ConditionFalse, "", hour).Status.ContainerStatuses[0]
			first.Ready, first.State = false, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}
			return want
		})
	}
}

func TestJobsThatStall(t *testing.T) {
	const stalled, fine = `workload_problem{problem="JobStalled"} 1`, "workload_problem none"
	for name, build := range map[string]func(*Job) string{
		"a rank has no node":   func(j *Job) string { j.Indexed(2).Pending(16*minute, noRoom); return stalled },
		"not yet for long":     func(j *Job) string { j.Indexed(2).Pending(14*minute, noRoom); return fine },
		"a rank has succeeded": func(j *Job) string { j.Indexed(3).Pending(hour, noRoom); j.Status.Succeeded = 1; return fine },
		"its indexes take turns": func(j *Job) string {
			j.Indexed(9).Pending(hour, noRoom)
			j.Spec.Parallelism = new(int32(2))
			return fine
		},
		"it has more work than room":   func(j *Job) string { j.Pending(hour, noRoom); return fine },
		"a pod has a fault of its own": func(j *Job) string { j.On("b").Waiting("ErrImagePull", hour); return stalled },
		"a lost pod has been replaced": func(j *Job) string { j.On("c").Unready(hour).Terminating(hour, minute); return fine },
		"a lost pod is not replaced": func(j *Job) string {
			j.Spec.PodReplacementPolicy = new(batchv1.Failed)
			j.On("c").Unready(hour).Terminating(hour, minute)
			return stalled
		},
		"an index has failed for good": func(j *Job) string {
			j.Indexed(2).On("b").Finished(corev1.PodFailed, 20*minute)
			j.Status.FailedIndexes = new("0")
			return stalled + "\n" + `workload_finding_info{cause="FailedIndexes",pod="train-0-abcde"} 1`
		},
		"its last try was a moment ago": func(j *Job) string {
			j.Indexed(2).On("b").Finished(corev1.PodFailed, hour).Name = "train-0-first"
			j.On("b").Finished(corev1.PodFailed, minute).Name = "train-0-again"
			j.Status.FailedIndexes = new("0")
			return fine
		},
	} {
		scenario(t, name, func(c *Cluster) string {
			kill(c, "c")
			job := c.Job("batch/train", 2*hour)
			want := build(job)
			job.On("a").Born(2 * hour)
			return want
		})
	}
}

func TestHowLongAJobMayRun(t *testing.T) {
	for _, test := range []struct {
		ran, activeDeadline time.Duration
		onNamespace, onJob  string
		overdue             string
	}{
		{13 * hour, 0, "", "", "1"}, {13 * hour, 48 * hour, "", "", "none"}, {2 * hour, hour, "", "", "1"}, {hour + minute, hour, "", "", "none"},
		{2 * hour, 48 * hour, "1h", "", "1"}, {2 * hour, 0, "1h", "3h", "none"},
	} {
		scenario(t, fmt.Sprint(test), func(c *Cluster) string {
			job := c.Job("batch/train", test.ran)
			job.On("a").Born(test.ran)
			if test.activeDeadline > 0 {
				job.Spec.ActiveDeadlineSeconds = new(int64(test.activeDeadline.Seconds()))
			}
			for object, limit := range map[Object]string{c.Namespace("batch"): test.onNamespace, job.Job: test.onJob} {
				if limit != "" {
					annotate(object, "max-runtime", limit)
				}
			}
			return "workload_job_overdue " + test.overdue
		})
	}
}

func TestRunsQueueForAPort(t *testing.T) {
	for _, test := range []struct {
		holder        Option
		waited        time.Duration
		conflict, own string
	}{{RunsOnce, 5 * minute, "none", "none"}, {RunsOnce, hour, "none", "1"}, {Image("v1"), hour, "1", "none"}} {
		scenario(t, fmt.Sprint(test.waited, test.conflict), func(c *Cluster) string {
			c.Bare("batch/holder", HostPort(29500), test.holder).On("a", "b", "c")
			_, pods := c.Custom("tekton.dev/v1", "TaskRun", "batch/next", RunsOnce, HostPort(29500))
			pods.Pending(test.waited, noFreePort)
			return `workload_problem{problem="PortConflict"} ` + test.conflict + "\n" + `workload_problem{problem="PodsUnavailable"} ` + test.own
		})
	}
}

// Each Job's pod is seen before its Job and after it, as can happen with two watches.
func TestShortJobsOfOneOriginMakeNoNewSeries(t *testing.T) {
	w, c := newWatched(t), threeNodes()
	owner, _ := c.Custom("keda.sh/v1alpha1", "ScaledJob", "batch/transcode")
	jobOf(c, owner, "long", hour).On("a").Born(hour)
	w.put(c.Objects...)
	names := func() (names []string) {
		for _, line := range testkit.Verdicts(text(t, w.Exporter)) {
			names = append(names, line[:strings.LastIndexByte(line, ' ')])
		}
		return names
	}
	before := names()
	for i := range 2000 {
		job := jobOf(&Cluster{}, owner, fmt.Sprint("short-", i), 0)
		pod := job.On("b").Born(0)
		for _, step := range []func(){
			func() { w.put(pod.Pod) }, func() { w.put(job.Job) }, func() { w.put(job.Reports(batchv1.JobComplete, "", 0).Job) },
			func() { w.delete(job.Job) }, func() { w.delete(pod.Pod) },
		} {
			if step(); i%200 == 0 && !slices.Equal(names(), before) {
				t.Fatalf("the series were %q, and are %q", before, names())
			}
		}
	}
}

func TestASuccessCountsAfterItsJobIsDeleted(t *testing.T) {
	w, c := newWatched(t), threeNodes()
	owner, _ := c.Custom("keda.sh/v1alpha1", "ScaledJob", "batch/transcode")
	fails(jobOf(c, owner, "bad", hour), 50*minute)
	w.put(c.Objects...)
	check(t, text(t, w.Exporter), is("Failed"))
	good := jobOf(c, owner, "good", minute).Reports(batchv1.JobComplete, "", 0)
	w.put(good.Job)
	w.delete(good.Job)
	check(t, text(t, w.Exporter), isNot("Failed")+is("Complete"))
}

func TestWhatIfLosesARunThatNoJobOwns(t *testing.T) {
	c := threeNodes()
	_, driver := c.Custom("sparkoperator.k8s.io/v1beta2", "SparkApplication", "batch/etl", RunsOnce)
	driver.On("a")
	owner, _ := c.Custom("keda.sh/v1alpha1", "ScaledJob", "batch/transcode")
	jobOf(c, owner, "one", minute).On("a")
	exporter, _ := load(t, c.JSON())
	for _, scenario := range []Scenario{{Drain: []string{"a"}}, {Lose: []string{"a"}}} {
		var got []string
		for _, workload := range testkit.Get(exporter.WhatIf(scenario)).Workloads {
			got = append(got, fmt.Sprint(workload.Name, " ", workload.AvailableAfter, " ", workload.Cause))
		}
		if want := []string{"transcode 1 Interrupted", "etl 0 RunLost"}; !slices.Equal(got, want) {
			t.Errorf("%v: got %q", scenario, got)
		}
	}
}
