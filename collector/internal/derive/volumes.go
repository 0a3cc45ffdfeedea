package derive

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Volumes is the state of a StatefulSet's claims.
type Volumes struct {
	AllBound  bool
	Templates []TemplateClaims
}

// TemplateClaims is the claims made from one volumeClaimTemplate.
type TemplateClaims struct {
	Name          string
	Counts        [placement.ClaimStateCount]int
	Notable       []placement.Claim // those that are not plain Bound
	OrphanedBytes int64
}

type numberedClaim struct {
	*cluster.Claim
	ordinal int
}

// VolumesOf returns nil for anything but a StatefulSet with templates whose claims can all be judged.
func VolumesOf(v *View, workload *cluster.Workload) *Volumes {
	set := workload.Controller
	if set == nil || set.StatefulSet == nil || len(set.StatefulSet.ClaimTemplates) == 0 || workload.Partial || !v.knows(cluster.KindClaim) {
		return nil
	}
	indexClaims(v)
	volumes := &Volumes{AllBound: true}
	for _, template := range set.StatefulSet.ClaimTemplates {
		claims, known := templateClaims(v, workload, template)
		if !known {
			return nil
		}
		volumes.AllBound = volumes.AllBound && claims.Counts[placement.ClaimBound]+claims.Counts[placement.ClaimResizing] == set.Desired()
		volumes.Templates = append(volumes.Templates, claims)
	}
	return volumes
}

func claimPrefix(set *cluster.Controller, template string) cluster.Key {
	return cluster.Key{Namespace: set.Namespace, Name: template + "-" + set.Name}
}

// indexClaims files claims and StatefulSets under what precedes the ordinal in a claim's name.
func indexClaims(v *View) {
	if v.claims != nil {
		return
	}
	v.claims, v.claimOwners = map[cluster.Key][]numberedClaim{}, map[cluster.Key][]*cluster.Controller{}
	for _, claim := range v.Claims {
		if prefix, number, found := ordinal(claim.Name); found {
			key := cluster.Key{Namespace: claim.Namespace, Name: prefix}
			v.claims[key] = append(v.claims[key], numberedClaim{claim, number})
		}
	}
	for _, workload := range v.Workloads {
		if set := workload.Controller; set != nil && set.StatefulSet != nil {
			for _, template := range set.StatefulSet.ClaimTemplates {
				key := claimPrefix(set, template)
				v.claimOwners[key] = append(v.claimOwners[key], set)
			}
		}
	}
}

func templateClaims(v *View, workload *cluster.Workload, template string) (TemplateClaims, bool) {
	set, claims := workload.Controller, TemplateClaims{Name: template}
	record := func(claim placement.Claim) {
		claims.Counts[claim.State]++
		if claim.State != placement.ClaimBound {
			claims.Notable = append(claims.Notable, claim)
		}
	}
	prefix := claimPrefix(set, template)
	for _, claim := range v.claims[prefix] {
		if _, wanted := desiredOffset(set, claim.ordinal); wanted {
			judged := v.Placement.ClaimNamed(claim.Key)
			if judged.State == placement.ClaimUnknown || judged.State == placement.ClaimStranded && !knowsEveryNode(v) {
				return claims, false
			}
			record(judged)
		} else if !belongsToNamesake(claim, set, v.claimOwners[prefix]) {
			record(placement.Claim{Name: claim.Name, State: placement.ClaimOrphaned, Record: claim.Claim})
			claims.OrphanedBytes = cluster.Sum(claims.OrphanedBytes, claim.Capacity)
		}
	}
	for _, pod := range workload.Pods {
		_, number, numbered := ordinal(pod.Name)
		if _, wanted := desiredOffset(set, number); numbered && wanted && pod.Parent != nil {
			if name := template + "-" + pod.Name; v.Claims[cluster.Key{Namespace: set.Namespace, Name: name}] == nil {
				record(placement.Claim{Name: name, State: placement.ClaimMissing})
			}
		}
	}
	slices.SortFunc(claims.Notable, func(a, b placement.Claim) int { return strings.Compare(a.Name, b.Name) })
	return claims, true
}

// belongsToNamesake guards against calling a claim orphaned that is another
// set's: template a-b of set c makes the same names as template a of set b-c.
func belongsToNamesake(claim numberedClaim, set *cluster.Controller, sharingPrefix []*cluster.Controller) bool {
	return slices.ContainsFunc(sharingPrefix, func(other *cluster.Controller) bool {
		_, wanted := desiredOffset(other, claim.ordinal)
		return other != set && (wanted ||
			other.StatefulSet.ClaimSelector.Matches(claim.Labels) && !set.StatefulSet.ClaimSelector.Matches(claim.Labels))
	})
}
