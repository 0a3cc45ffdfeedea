//go:build e2e

package agreement

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// TestReleases asks the gate about releases, with and without a dry run, and then applies them.
func TestReleases(t *testing.T) {
	counts, binary := tally{}, testkit.Get(tools.BuildExporter(t.TempDir()))
	for seeds := range batches() {
		var releases []*release
		for _, seed := range seeds {
			releases = append(releases, randomRelease(seed))
		}
		inWorld(t, fmt.Sprint(seeds[0]), func(w *world) { w.release(binary, releases, counts) })
	}
	counts.log(t)
	counts.require(t, *caseCount/4, "ran", "failed")
	counts.require(t, *caseCount/10, "workloads whose pod the dry run refused")
	counts.require(t, *caseCount*9/10, "agreed")
}

// verdict is what the gate printed.
type verdict struct {
	fails  bool
	Alerts []struct{ Labels, Annotations map[string]string }
}

// saying returns the workloads that have a warning with some words.
func (v verdict) saying(words string) (workloads []string) {
	for _, alert := range v.Alerts {
		if alert.Labels["severity"] == "warning" && strings.Contains(alert.Annotations["description"], words) {
			workloads = append(workloads, alert.Labels["workload"])
		}
	}
	return workloads
}

// asManifest leaves out what only the API server writes.
func asManifest(object Object) []byte {
	fields := testkit.Get(runtime.DefaultUnstructuredConverter.ToUnstructured(object))
	fields["metadata"] = map[string]string{"namespace": object.GetNamespace(), "name": object.GetName()}
	delete(fields, "status")
	return testkit.Get(json.Marshal(fields))
}

func (w *world) gate(binary string, r *release, flags ...string) (said verdict) {
	var manifests bytes.Buffer
	for _, object := range r.manifests {
		manifests.Write(asManifest(object))
	}
	command := exec.CommandContext(w.ctx, binary, append([]string{"check", "--kubeconfig", w.Kubeconfig, "-f", "-", "-o", "json"}, flags...)...)
	command.Stdin = &manifests
	output, err := tools.Output(command)
	if said.fails = command.ProcessState.ExitCode() == 1; !said.fails {
		testkit.Must(err)
	}
	testkit.Must(json.Unmarshal([]byte(output), &said))
	return said
}

func (w *world) release(binary string, releases []*release, counts tally) {
	w.create(classes()...)
	forEach(releases, func(r *release) { w.create(slices.Concat(r.Objects, r.running)...) })
	w.rest(w.provisionDisks)
	forEach(releases, func(r *release) {
		w.create(r.policies...)
		patch := fmt.Appendf(nil, `{"metadata": {"labels": %s}}`, testkit.Get(json.Marshal(r.labels)))
		testkit.Get(w.Client.CoreV1().Namespaces().Patch(w.ctx, r.name, types.MergePatchType, patch, metav1.PatchOptions{}))
	})
	w.rest()
	w.keep("before", w.dump())

	modelled, asked, refused := make([]verdict, len(releases)), make([]verdict, len(releases)), make([]bool, len(releases))
	forEach(releases, func(r *release) {
		at := slices.Index(releases, r)
		modelled[at], asked[at] = w.gate(binary, r), w.gate(binary, r, "--dry-run=server")
	})
	forEach(releases, func(r *release) {
		// The controllers may get their objects in any order.
		for _, at := range seeded(len(r.String())).Perm(len(r.manifests)) {
			refused[slices.Index(releases, r)] = !w.apply(r.manifests[at]) || refused[slices.Index(releases, r)]
		}
	})
	w.rest(w.provisionDisks, func() { w.nudge(releases) })
	w.keep("after", w.dump())
	for at, r := range releases {
		byModel, byServer := modelled[at].saying("would refuse its pods"), asked[at].saying("In a dry run")
		if counts["workloads whose pod the dry run refused"] += len(byServer); !slices.Equal(byModel, byServer) || modelled[at].fails != asked[at].fails {
			w.t.Errorf("the model says %+v, and the dry run %+v: %v", modelled[at], asked[at], r)
		}
		w.compareRelease(r, modelled[at], !refused[at] && !slices.ContainsFunc(r.manifests, w.unfinished), counts)
	}
}

func (w *world) compareRelease(r *release, said verdict, ran bool, counts tally) {
	counts[map[bool]string{true: "ran", false: "failed"}[ran]]++
	switch {
	case said.fails != ran:
		counts["agreed"]++
	case ran && len(said.saying("")) == len(said.saying("depends on")):
		counts["ran, but was called a race"]++
	default:
		w.t.Errorf("it ran: %t, but the gate said %+v: %v", ran, said, r)
	}
}

func (w *world) at(request func(rest.Interface) *rest.Request, object Object) *rest.Request {
	group := w.Client.AppsV1().RESTClient()
	if KindOf(object) == "Job" {
		group = w.Client.BatchV1().RESTClient()
	}
	return request(group).Namespace(object.GetNamespace()).Resource(strings.ToLower(KindOf(object)) + "s").Name(object.GetName())
}

// apply does what kubectl apply would: it replaces the spec, but for an annotation that only the cluster has. It reports whether the API server took that.
func (w *world) apply(object Object) bool {
	live, err := w.at(rest.Interface.Get, object).Do(w.ctx).Get()
	if apierrors.IsNotFound(err) {
		w.create(object)
		return true
	}
	template := func(object runtime.Object) *corev1.PodTemplateSpec {
		switch object := object.(type) {
		case *appsv1.Deployment:
			return &object.Spec.Template
		case *appsv1.StatefulSet:
			return &object.Spec.Template
		}
		return &object.(*appsv1.DaemonSet).Spec.Template
	}
	template(object).Annotations = template(live).Annotations
	if err = w.at(rest.Interface.Put, object).SetHeader("Content-Type", "application/json").Body(asManifest(object)).Do(w.ctx).Error(); !apierrors.IsInvalid(err) {
		testkit.Must(err)
	}
	return err == nil
}

func (w *world) unfinished(object Object) bool {
	switch live := testkit.Get(w.at(rest.Interface.Get, object).Do(w.ctx).Get()).(type) {
	case *appsv1.Deployment:
		want, status := *live.Spec.Replicas, live.Status
		return status.Replicas != want || status.UpdatedReplicas != want || status.AvailableReplicas != want
	case *appsv1.StatefulSet:
		want, status := *live.Spec.Replicas, live.Status
		return status.Replicas != want || status.UpdatedReplicas != want || status.AvailableReplicas != want
	case *appsv1.DaemonSet:
		want, status := live.Status.DesiredNumberScheduled, live.Status
		return status.ObservedGeneration != live.Generation || status.UpdatedNumberScheduled != want || status.NumberAvailable != want
	default:
		return live.(*batchv1.Job).Status.Succeeded == 0
	}
}

// nudge wakes the controllers that were refused a pod, as retryRefused does a ReplicaSet's.
func (w *world) nudge(releases []*release) {
	forEach(releases, func(r *release) {
		for _, object := range r.manifests {
			if KindOf(object) != "Deployment" && w.unfinished(object) {
				patch := func(group rest.Interface) *rest.Request { return group.Patch(types.MergePatchType) }
				testkit.Must(w.at(patch, object).Body(fmt.Appendf(nil, `{"metadata": {"annotations": {"retry": "%d"}}}`, w.pulses)).Do(w.ctx).Error())
			}
		}
	})
}

// provisionDisks stands in for the driver of the class "disk", and waits for the claims to be bound.
func (w *world) provisionDisks() {
	w.await(func() (pending string) {
		for _, claim := range testkit.Get(w.Client.CoreV1().PersistentVolumeClaims("").List(w.ctx, metav1.ListOptions{})).Items {
			if claim.Status.Phase == corev1.ClaimBound || *claim.Spec.StorageClassName != "disk" {
				continue
			}
			volume := newVolume(claim.Namespace+"-"+claim.Name, corev1.ReadWriteOnce, "", "")
			volume.Spec.StorageClassName, volume.Spec.Capacity = "disk", claim.Spec.Resources.Requests
			volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
			if _, err := w.Client.CoreV1().PersistentVolumes().Create(w.ctx, volume, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
				testkit.Must(err)
			}
			pending = "claim " + volume.Name
		}
		return pending
	})
}
