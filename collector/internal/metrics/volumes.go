package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

var volumeGauges = gaugeGroup{
	name:  "volumes",
	help:  "the state of volume claims",
	needs: cluster.Kinds(cluster.KindPod, cluster.KindNode, cluster.KindStatefulSet, cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass),
	judge: func(world *simulate.World, v *verdicts) { v.Volumes = derive.VolumesOf(world.View, v.Workload) },
	gauges: []*gauge{
		&conditionGauge,
		{
			name:   "workload_volume_claims",
			help:   "The claims of a StatefulSet, or of a custom kind's own pods, by state. Bound is always present, the others when above 0.",
			labels: []string{"template", "state"},
			perWorkload: perTemplate(func(claims *derive.TemplateClaims, out *samples) {
				for state := range placement.ClaimStateCount {
					if count := claims.Counts[state]; count > 0 || state == placement.ClaimBound {
						out.add(float64(count), claims.Name, state.String())
					}
				}
			}),
		},
		{
			name:   "workload_volume_claim_state",
			help:   "1 for each claim that is not plain Bound.",
			labels: []string{"template", "persistentvolumeclaim", "state"},
			perWorkload: perTemplate(func(claims *derive.TemplateClaims, out *samples) {
				for _, claim := range claims.Notable {
					out.add(1, claims.Name, claim.Name, claim.State.String())
				}
			}),
		},
		{
			name:   "workload_volume_orphaned_bytes",
			help:   "Capacity of the claims whose ordinal is outside the desired range.",
			labels: []string{"template"},
			perWorkload: perTemplate(func(claims *derive.TemplateClaims, out *samples) {
				out.add(float64(claims.OrphanedBytes), claims.Name)
			}),
		},
		{
			name:   "workload_volume_unused_bytes",
			help:   "Capacity of a bound claim that no pod mounts and no workload's template names. It needs the kinds that the conditions collector watches.",
			labels: []string{"namespace", "persistentvolumeclaim"},
			perScrape: func(s *Scrape, out *samples) {
				for _, claim := range s.unusedClaims {
					out.add(float64(claim.Capacity), claim.Namespace, claim.Name)
				}
			},
		},
	},
}

func perTemplate(add func(*derive.TemplateClaims, *samples)) func(*verdicts, *samples) {
	return func(v *verdicts, out *samples) {
		if v.Volumes == nil {
			return
		}
		for i := range v.Volumes.Templates {
			add(&v.Volumes.Templates[i], out)
		}
	}
}
