//go:build e2e

package e2e

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// The real API server and controller must leave the time of a change that the exporter did not see.
func TestClockOfAStatefulSetThatWasScaledBeforeTheStart(t *testing.T) {
	ctx := t.Context()
	server := testkit.Get(controlplane.Start(ctx, t.TempDir()))
	t.Cleanup(server.Stop)
	c := &Cluster{}
	c.Namespace("shop")
	c.Add(&corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: Resources("pods", "0")}}, "v1", "ResourceQuota", "shop/full")
	c.StatefulSet("shop/db", 0)
	for _, object := range c.Objects {
		testkit.Get(controlplane.Create(ctx, server.Client, object))
	}
	testkit.Must(server.StartControllers(ctx, "statefulset", "resourcequota", "serviceaccount"))
	earlier := startExporter(t, server.Kubeconfig)
	earlier.eventually(`workload_condition{condition="Complete"} 1`)

	time.Sleep(2 * time.Second) // times are in whole seconds
	sets, scaled := server.Client.AppsV1().StatefulSets("shop"), time.Now().Unix()
	testkit.Get(sets.Patch(ctx, "db", types.MergePatchType, []byte(`{"spec":{"replicas":1}}`), metav1.PatchOptions{}, "scale"))
	earlier.await(func() error {
		if set := testkit.Get(sets.Get(ctx, "db", metav1.GetOptions{})); set.Status.ObservedGeneration != set.Generation {
			return errors.New("the controller has not acted yet")
		}
		return nil
	})
	observed := time.Now().Unix()
	time.Sleep(2 * time.Second)

	later := startExporter(t, server.Kubeconfig)
	later.eventually(`workload_condition{condition="Progressing"} 1` + "\n" + `workload_unavailable_pods none`)
	for _, series := range testkit.Parse(later.metrics()) {
		if clock := int64(series.Value); series.Name == "workload_condition_since_timestamp_seconds" {
			if clock < scaled || clock > observed {
				t.Errorf("the clock is %d, but it was scaled between %d and %d", clock, scaled, observed)
			}
			return
		}
	}
	t.Error("it has no clock")
}
