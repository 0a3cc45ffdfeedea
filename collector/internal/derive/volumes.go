package derive

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Volumes is the state of a StatefulSet's claims.
type Volumes struct {
	AllBound  bool
	Templates []TemplateClaims
}

// TemplateClaims is the claims made from one volumeClaimTemplate.
type TemplateClaims struct {
	Name          string
	Counts        [ClaimStateCount]int
	Notable       []NamedClaim // those that are not plain Bound
	OrphanedBytes int64
}

// NamedClaim is one claim and its state.
type NamedClaim struct {
	Name  string
	State ClaimState
}

type numberedClaim struct {
	*cluster.Claim
	ordinal int
}

// Volumes returns nil for anything but a StatefulSet with templates whose claims can all be judged.
func (e *Evaluation) Volumes(group *cluster.Group) *Volumes {
	set := group.Object
	if set == nil || set.StatefulSet == nil || len(set.StatefulSet.ClaimTemplates) == 0 || group.Partial || !e.knows(cluster.KindClaim) {
		return nil
	}
	e.indexClaims()
	volumes := &Volumes{AllBound: true}
	for _, template := range set.StatefulSet.ClaimTemplates {
		claims, known := e.templateClaims(group, template)
		if !known {
			return nil
		}
		volumes.AllBound = volumes.AllBound && claims.Counts[ClaimBound]+claims.Counts[ClaimResizing] == set.Desired()
		volumes.Templates = append(volumes.Templates, claims)
	}
	return volumes
}

func claimPrefix(set *cluster.Workload, template string) cluster.Key {
	return cluster.Key{Namespace: set.Namespace, Name: template + "-" + set.Name}
}

// indexClaims files claims and StatefulSets under what precedes the ordinal in a claim's name.
func (e *Evaluation) indexClaims() {
	if e.volumes.claims != nil {
		return
	}
	e.volumes.claims, e.volumes.sets = map[cluster.Key][]numberedClaim{}, map[cluster.Key][]*cluster.Workload{}
	for _, claim := range e.snapshot.Claims {
		if prefix, number, found := ordinal(claim.Name); found {
			key := cluster.Key{Namespace: claim.Namespace, Name: prefix}
			e.volumes.claims[key] = append(e.volumes.claims[key], numberedClaim{claim, number})
		}
	}
	for _, group := range e.snapshot.Groups {
		if set := group.Object; set != nil && set.StatefulSet != nil {
			for _, template := range set.StatefulSet.ClaimTemplates {
				key := claimPrefix(set, template)
				e.volumes.sets[key] = append(e.volumes.sets[key], set)
			}
		}
	}
}

func (e *Evaluation) templateClaims(group *cluster.Group, template string) (TemplateClaims, bool) {
	set, claims := group.Object, TemplateClaims{Name: template}
	record := func(name string, state ClaimState) {
		claims.Counts[state]++
		if state != ClaimBound {
			claims.Notable = append(claims.Notable, NamedClaim{name, state})
		}
	}
	prefix := claimPrefix(set, template)
	for _, claim := range e.volumes.claims[prefix] {
		if _, wanted := desiredOffset(set, claim.ordinal); wanted {
			state := e.claimState(claim.Claim)
			if state == claimUnknown {
				return claims, false
			}
			record(claim.Name, state)
		} else if !belongsToNamesake(claim, set, e.volumes.sets[prefix]) {
			record(claim.Name, ClaimOrphaned)
			claims.OrphanedBytes = cluster.Sum(claims.OrphanedBytes, claim.Capacity)
		}
	}
	for _, pod := range group.Pods {
		_, number, numbered := ordinal(pod.Name)
		if _, wanted := desiredOffset(set, number); numbered && wanted && pod.Parent != nil {
			if name := template + "-" + pod.Name; e.snapshot.Claims[cluster.Key{Namespace: set.Namespace, Name: name}] == nil {
				record(name, ClaimMissing)
			}
		}
	}
	slices.SortFunc(claims.Notable, func(a, b NamedClaim) int { return strings.Compare(a.Name, b.Name) })
	return claims, true
}

// belongsToNamesake guards against calling a claim orphaned that is another
// set's: template a-b of set c makes the same names as template a of set b-c.
func belongsToNamesake(claim numberedClaim, set *cluster.Workload, sharingPrefix []*cluster.Workload) bool {
	return slices.ContainsFunc(sharingPrefix, func(other *cluster.Workload) bool {
		_, wanted := desiredOffset(other, claim.ordinal)
		return other != set && (wanted ||
			other.StatefulSet.ClaimSelector.Matches(claim.Labels) && !set.StatefulSet.ClaimSelector.Matches(claim.Labels))
	})
}
