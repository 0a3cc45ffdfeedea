package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Claims admits the claims of a release into a snapshot, one after another, and gives them volumes as the cluster would.
type Claims struct {
	snapshot *cluster.Snapshot
	// classesKnown is false if a class may exist although the snapshot lacks it.
	classesKnown bool
	defaultClass string
	used         map[*cluster.Quota]map[string]int64
	// free holds the volumes that no claim has taken, by class and from the smallest.
	free map[string][]*cluster.Volume
}

// NewClaims starts from the snapshot as the release's policies leave it.
func NewClaims(snapshot *cluster.Snapshot, fromDump bool) *Claims {
	c := &Claims{snapshot: snapshot, used: map[*cluster.Quota]map[string]int64{}, free: map[string][]*cluster.Volume{}}
	c.classesKnown = snapshot.Known.Has(cluster.KindStorageClass) && (len(snapshot.Classes) > 0 || !fromDump)
	for _, class := range snapshot.Classes {
		if class.Default {
			c.defaultClass = max(c.defaultClass, class.Name)
		}
	}
	for _, volume := range snapshot.Volumes {
		if volume.Available && volume.Offers != nil {
			c.free[volume.Class] = append(c.free[volume.Class], volume)
		}
	}
	for _, volumes := range c.free {
		slices.SortFunc(volumes, func(a, b *cluster.Volume) int {
			return cmp.Or(cmp.Compare(a.Capacity, b.Capacity), cmp.Compare(a.Name, b.Name))
		})
	}
	return c
}

// Apply creates a claim, or judges the change to one that exists. It may change the object.
func (c *Claims) Apply(object *corev1.PersistentVolumeClaim) *cluster.Refusal {
	object.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}
	claim := convert.Record(object).(*cluster.Claim)
	subject, live := "claim "+claim.Name, c.snapshot.Claims[claim.Key]
	if object.Spec.StorageClassName == nil && claim.Class == "" {
		if claim.Class = c.defaultClass; live != nil {
			claim.Class = live.Class
		}
	}
	var refusal *cluster.Refusal
	if live == nil {
		if refusal = cmp.Or(c.bounds(object), c.charge(claim, 1, claim.Requested)); refusal == nil {
			c.snapshot.Claims[claim.Key], refusal = claim, c.provision(claim)
		}
	} else {
		refusal = c.change(object, claim, live)
	}
	if refusal != nil {
		refusal.Subject = subject
	}
	return refusal
}

func (c *Claims) change(object *corev1.PersistentVolumeClaim, claim, live *cluster.Claim) *cluster.Refusal {
	class := c.snapshot.Classes[cluster.Key{Name: live.Class}]
	switch grows := claim.Requested > live.Requested; {
	case claim.Class != live.Class:
		return &cluster.Refusal{Kind: cluster.RefusedChange, Field: "spec.storageClassName"}
	case claim.Requested < live.Requested && claim.Requested <= live.Capacity:
		return &cluster.Refusal{Kind: cluster.RefusedChange, Field: "spec.resources.requests.storage"}
	case grows && c.classesKnown && (class == nil || !class.Expandable):
		return &cluster.Refusal{Kind: cluster.RefusedGrowth, Policy: live.Class}
	case grows:
		return cmp.Or(c.bounds(object), c.charge(claim, 0, claim.Requested-live.Requested))
	}
	return nil
}

func (c *Claims) bounds(object *corev1.PersistentVolumeClaim) *cluster.Refusal {
	for _, ranges := range c.snapshot.LimitRanges[object.Namespace] {
		for _, item := range ranges.Limits {
			size := object.Spec.Resources.Requests
			if refusal := outOfBounds(item, "", size, size); refusal != nil && item.Type == corev1.LimitTypePersistentVolumeClaim {
				refusal.Policy = ranges.Name
				return refusal
			}
		}
	}
	return nil
}

// costOf returns what so many claims and bytes of a class take of one limit of a quota.
func costOf(limit, class string, claims, bytes int64) int64 {
	switch ofClass := class + ".storageclass.storage.k8s.io/"; limit {
	case "persistentvolumeclaims", "count/persistentvolumeclaims", ofClass + "persistentvolumeclaims":
		return claims
	case "requests.storage", ofClass + "requests.storage":
		return bytes
	}
	return 0
}

func (c *Claims) charge(claim *cluster.Claim, claims, bytes int64) *cluster.Refusal {
	for _, quota := range c.snapshot.Quotas[claim.Namespace] {
		for _, hard := range quota.Hard {
			cost := costOf(hard.Name, claim.Class, claims, bytes)
			if cost == 0 || len(quota.Scopes) > 0 {
				continue
			}
			used := c.usedOf(quota)
			if used[hard.Name] = cluster.Sum(used[hard.Name], cost); used[hard.Name] > hard.Value {
				text := func(amount int64) string { return resource.NewQuantity(amount, resource.BinarySI).String() }
				return &cluster.Refusal{Kind: cluster.RefusedStorage, Policy: quota.Name, Resource: hard.Name, Bound: text(hard.Value), Value: text(used[hard.Name])}
			}
		}
	}
	return nil
}

// usedOf counts the claims itself for a limit that is new.
func (c *Claims) usedOf(quota *cluster.Quota) map[string]int64 {
	if c.used[quota] != nil {
		return c.used[quota]
	}
	used := map[string]int64{}
	for _, claim := range c.snapshot.Claims {
		for i := 0; i < len(quota.Hard) && claim.Namespace == quota.Namespace; i++ {
			name := quota.Hard[i].Name
			used[name] = cluster.Sum(used[name], costOf(name, claim.Class, 1, claim.Requested))
		}
	}
	for _, counted := range quota.Used {
		used[counted.Name] = counted.Value
	}
	c.used[quota] = used
	return used
}

// provision leaves a claim Pending if it would get no volume.
func (c *Claims) provision(claim *cluster.Claim) *cluster.Refusal {
	class, free := c.snapshot.Classes[cluster.Key{Name: claim.Class}], c.free[claim.Class]
	at := slices.IndexFunc(free, func(volume *cluster.Volume) bool { return placement.Suits(volume, claim) })
	switch waits := class != nil && class.WaitsForConsumer; {
	case claim.Volume != "":
	case class != nil && !class.Static && (at < 0 || waits):
		volume := &cluster.Volume{Key: cluster.Key{Name: "(" + claim.String() + ")"}, Topology: class.Topology, Driver: class.Driver}
		volume.OneNode = convert.HoldsToOneNode(claim.Wants.Modes, class.Driver)
		claim.Volume, c.snapshot.Volumes[volume.Key] = volume.Name, volume
	case at >= 0 && waits: // the scheduler chooses among them, so they are only counted
		c.free[claim.Class] = slices.Delete(free, at, at+1)
		return nil
	case at >= 0:
		taken := *free[at]
		taken.Available, taken.Claim = false, claim.Key
		claim.Volume, c.snapshot.Volumes[taken.Key], c.free[claim.Class] = taken.Name, &taken, slices.Delete(free, at, at+1)
	case waits && c.snapshot.Known.Has(cluster.KindVolume):
		return &cluster.Refusal{Kind: cluster.NoVolumeLeft, Policy: claim.Class}
	case c.classesKnown:
		return nil
	}
	claim.Phase = corev1.ClaimBound
	return nil
}
