package derive

import (
	"maps"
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

// VolumesOf returns nil for anything but a StatefulSet with templates, or a custom kind that stands in for one, whose claims can all be judged.
func VolumesOf(v *View, workload *cluster.Workload) *Volumes {
	set := workload.Controller
	switch {
	case set == nil || workload.Partial || !v.knows(cluster.KindClaim):
		return nil
	case keepsClaims(workload):
		return mountedVolumes(v, workload)
	case set.StatefulSet == nil || len(set.StatefulSet.ClaimTemplates) == 0:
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

// mountedVolumes takes what a claim's name has beside its pod's for the name of a template.
func mountedVolumes(v *View, workload *cluster.Workload) *Volumes {
	byTemplate, seen := map[string]*TemplateClaims{}, map[string]bool{}
	for _, pod := range slices.SortedFunc(slices.Values(workload.Pods), cluster.CompareAge) {
		for _, claim := range v.Placement.ClaimsOf(pod) {
			if seen[claim.Name] || pod.Terminating() || !slices.Contains(pod.Claims.List, claim.Name) {
				continue
			}
			if !canJudge(v, claim) {
				return nil
			}
			template := strings.Trim(strings.Replace(claim.Name, pod.Name, "", 1), "-")
			if seen[claim.Name] = true; byTemplate[template] == nil {
				byTemplate[template] = &TemplateClaims{Name: template}
			}
			byTemplate[template].record(claim)
		}
	}
	volumes := &Volumes{AllBound: true}
	for _, template := range slices.Sorted(maps.Keys(byTemplate)) {
		claims := byTemplate[template]
		claims.sort()
		volumes.AllBound = volumes.AllBound && len(claims.Notable) == claims.Counts[placement.ClaimResizing]
		volumes.Templates = append(volumes.Templates, *claims)
	}
	return volumes
}

func canJudge(v *View, claim placement.Claim) bool {
	return claim.State != placement.ClaimUnknown && (claim.State != placement.ClaimStranded || knowsEveryNode(v))
}

func (c *TemplateClaims) record(claim placement.Claim) {
	if c.Counts[claim.State]++; claim.State != placement.ClaimBound {
		c.Notable = append(c.Notable, claim)
	}
}

func (c *TemplateClaims) sort() {
	slices.SortFunc(c.Notable, func(a, b placement.Claim) int { return strings.Compare(a.Name, b.Name) })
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
	prefix := claimPrefix(set, template)
	for _, claim := range v.claims[prefix] {
		if _, wanted := desiredOffset(set, claim.ordinal); wanted {
			judged := v.Placement.ClaimNamed(claim.Key)
			if !canJudge(v, judged) {
				return claims, false
			}
			claims.record(judged)
		} else if !belongsToNamesake(claim, set, v.claimOwners[prefix]) {
			claims.record(placement.Claim{Name: claim.Name, State: placement.ClaimOrphaned, Record: claim.Claim})
			claims.OrphanedBytes = cluster.Sum(claims.OrphanedBytes, claim.Capacity)
		}
	}
	for _, pod := range workload.Pods {
		_, number, numbered := ordinal(pod.Name)
		if _, wanted := desiredOffset(set, number); numbered && wanted && pod.Parent != nil && mountsTemplate(pod, template) {
			if name := template + "-" + pod.Name; v.Claims[cluster.Key{Namespace: set.Namespace, Name: name}] == nil {
				claims.record(placement.Claim{Name: name, State: placement.ClaimMissing})
			}
		}
	}
	claims.sort()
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
