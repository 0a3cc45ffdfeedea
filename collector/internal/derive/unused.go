package derive

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// UnusedClaims returns the bound claims that no pod mounts and no template names, in order. It is empty if a user may be unseen.
func UnusedClaims(v *View) (unused []*cluster.Claim) {
	if len(v.Claims) == 0 || (cluster.WorkloadKinds|cluster.Kinds(cluster.KindPod))&^v.Known != 0 {
		return nil
	}
	used := map[cluster.Key]bool{}
	use := func(namespace string, spec *cluster.PodSpec, pod string) {
		if spec == nil || spec.Claims == nil {
			return
		}
		for _, name := range spec.Claims.List {
			used[cluster.Key{Namespace: namespace, Name: name}] = true
		}
		for _, volume := range spec.Claims.Ephemeral {
			used[cluster.Key{Namespace: namespace, Name: pod + "-" + volume}] = true
		}
	}
	for i := range v.Pods {
		use(v.Pods[i].Namespace, &v.Pods[i].PodSpec, v.Pods[i].Name)
	}
	for _, workload := range v.Workloads {
		if workload.Controller != nil {
			use(workload.Namespace, workload.Controller.Template, "")
		}
		for _, child := range workload.Children {
			use(workload.Namespace, child.Template, "")
		}
	}
	indexClaims(v)
	for key, claim := range v.Claims {
		prefix, _, _ := ordinal(claim.Name)
		if claim.Phase == corev1.ClaimBound && !used[key] && len(v.claimOwners[cluster.Key{Namespace: key.Namespace, Name: prefix}]) == 0 {
			unused = append(unused, claim)
		}
	}
	slices.SortFunc(unused, func(a, b *cluster.Claim) int { return a.Compare(b.Key) })
	return unused
}
