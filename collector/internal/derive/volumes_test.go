package derive

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

const noClaims facts = "its claims are not judged\n"

func allBound(bound bool) facts { return fact("all claims are bound: %t", bound) }

// claims gives the state of every claim of a template, in the order of the alphabet.
func claims(template string, states ...string) facts {
	return fact("claims of %s: %v", template, states)
}

func orphaned(template string, bytes int64) facts {
	return fact("orphans of %s hold %d bytes", template, bytes)
}

func volumeFacts(volumes *Volumes) facts {
	if volumes == nil {
		return noClaims
	}
	found := allBound(volumes.AllBound)
	for _, template := range volumes.Templates {
		states := slices.Repeat([]string{"Bound"}, template.Counts[placement.ClaimBound])
		for _, claim := range template.Notable {
			states = append(states, claim.State.String())
		}
		slices.Sort(states)
		found += claims(template.Name, states...) + orphaned(template.Name, template.OrphanedBytes)
	}
	return found
}

func TestClaimStates(t *testing.T) {
	type claim = corev1.PersistentVolumeClaim
	type volume = corev1.PersistentVolume
	unbind := func(claim *claim, class string) {
		claim.Spec.VolumeName, claim.Spec.StorageClassName, claim.Status = "", &class, corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}
	}
	for _, test := range []struct {
		state string
		spoil func(*claim, *volume)
	}{
		{"Missing", func(c *claim, _ *volume) { c.Name = "unrelated" }},
		{"Terminating", func(c *claim, _ *volume) { c.DeletionTimestamp, c.Status.Phase = new(Ago(minute)), corev1.ClaimLost }},
		{"Lost", func(c *claim, _ *volume) { c.Status.Phase = corev1.ClaimLost }},
		{"WaitingForConsumer", func(c *claim, _ *volume) { unbind(c, "late") }},
		{"Pending", func(c *claim, _ *volume) { unbind(c, "no-such-class") }},
		{"Pending", func(c *claim, _ *volume) {
			unbind(c, "late")
			c.Annotations = map[string]string{"volume.kubernetes.io/selected-node": "a"}
		}},
		{"Stranded", func(c *claim, v *volume) {
			v.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Values = []string{"gone"}
			c.Spec.Resources.Requests = Resources("storage", "20Gi")
		}},
		{"Stranded", func(_ *claim, v *volume) { v.Labels = map[string]string{zone: "zone-b__zone-c"} }},
		{"Bound", func(_ *claim, v *volume) {
			v.Labels = map[string]string{corev1.LabelFailureDomainBetaZone: "zone-x__zone-a"}
		}},
		{"Resizing", func(c *claim, _ *volume) { c.Spec.Resources.Requests = Resources("storage", "20Gi") }},
		{"Resizing", func(c *claim, _ *volume) {
			c.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: "FileSystemResizePending", Status: "True"}}
		}},
		{"Bound", func(c *claim, _ *volume) {
			c.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: "Unused", Status: "True"}}
		}},
	} {
		scenario(t, test.state, func(c *Cluster) facts {
			c.StorageClass("late", storagev1.VolumeBindingWaitForFirstConsumer)
			c.StatefulSet("shop/db", 1).Claims("data", "").On("a")
			test.spoil(c.BoundClaim("shop/data-db-0", "a"))
			return claims("data", test.state) + orphaned("data", 0) + allBound(test.state == "Bound" || test.state == "Resizing")
		})
	}
}

func TestClaimsOfASet(t *testing.T) {
	scenario(t, "orphans lie above or below the range, whatever else they are", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 1).Claims("data", "").Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 1}
		for _, name := range []string{"shop/data-db-0", "shop/data-db-1", "shop/data-db-07", "shop/data-db-x", "shop/data-db-1-5", "other/data-db-5"} {
			c.BoundClaim(name, "")
		}
		c.BoundClaim("shop/data-db-2", "gone")
		return allBound(true) + claims("data", "Bound", "Orphaned", "Orphaned") + orphaned("data", 20<<30)
	})
	scenario(t, "an ordinal with neither pod nor claim has no state", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 2_000_000_000).Claims("data", "").On("a")
		c.BoundClaim("shop/data-db-0", "")
		return allBound(false) + claims("data", "Bound")
	})
	scenario(t, "every template must be bound", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 1).Claims("data", "").Claims("log", "")
		c.BoundClaim("shop/data-db-0", "")
		c.PendingClaim("shop/log-db-0", "")
		return allBound(false) + claims("data", "Bound") + claims("log", "Pending")
	})
	scenario(t, "another set's claim of the same form is no orphan", func(c *Cluster) facts {
		c.StatefulSet("shop/c", 0).Claims("a-b", "")
		c.StatefulSet("shop/b-c", 1).Claims("a", "")
		c.BoundClaim("shop/a-b-c-0", "")
		left, _ := c.BoundClaim("shop/a-b-c-1", "")
		left.Labels = map[string]string{"app": "b-c"}
		return claims("a-b").of("c") + claims("a", "Bound", "Orphaned").of("b-c")
	})
	scenario(t, "no templates, no condition", func(c *Cluster) facts {
		c.StatefulSet("shop/db", 1).On("a")
		return noClaims
	})
}
