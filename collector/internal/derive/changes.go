package derive

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Change is how a workload's newest revision differs from the last that ran.
type Change struct {
	From, To int64
	Began    cluster.Time
	// Added and Removed name containers.
	Added, Removed []string
	Images         []ImageChange
	Amounts        []AmountChange
	Parts          []cluster.Part
	// Containers counts those of the newest revision.
	Containers int
}

// ImageChange is a container's new image.
type ImageChange struct{ Container, From, To string }

// AmountChange is a new request or limit. An amount is 0 where there is none, and Container is empty for the whole pod's.
type AmountChange struct {
	Container, Resource string
	Limit               bool
	// Reserves is set for a request, and for a limit that stands in for one.
	Reserves bool
	From, To int64
}

// OnlyRestarts reports whether the two revisions run the same thing.
func (c *Change) OnlyRestarts() bool {
	return len(c.Added)+len(c.Removed)+len(c.Images)+len(c.Amounts)+len(c.Parts) == 0
}

// Raises reports whether the newest revision asks for more of a resource.
func (c *Change) Raises(resource string) bool {
	return c != nil && slices.ContainsFunc(c.Amounts, func(amount AmountChange) bool {
		return amount.Resource == resource && amount.Reserves && amount.To > amount.From
	})
}

// MovesPods reports whether it changes anything that the scheduler may look at.
func (c *Change) MovesPods() bool {
	return len(c.Added)+len(c.Amounts) > 0 || slices.ContainsFunc(c.Parts, func(part cluster.Part) bool { return part >= cluster.PartVolumes })
}

// suspectFor is how long a revision that has replaced all others must have run before a fault is no longer put down to it.
const suspectFor cluster.Seconds = 24 * 60 * 60

// ChangeBehind returns nil unless the failing pod is of the newest revision, and that is recent or still rolling out.
// The pod is nil if it could not be created.
func ChangeBehind(v *View, workload *cluster.Workload, failing *cluster.PodInfo) *Change {
	if workload.Controller == nil || workload.HasJobs() {
		return nil
	}
	revisions := v.RevisionsOf(workload)
	if len(revisions) < 2 {
		return nil
	}
	newest, earlier := revisions[0], revisions[1:]
	// A template that has been admitted before is not what a refusal is about.
	if failing != nil && !madeFrom(failing, newest) || failing == nil && podsOf(workload, newest).served {
		return nil
	}
	// A rollback gives an old revision a new number. It has run before, and only its pods show when it came back.
	began, rolledBack := newest.Created, earlier[0].Created > newest.Created
	if rolledBack {
		began = podsOf(workload, newest).firstCreated
	}
	last := slices.IndexFunc(earlier, func(revision cluster.PastRevision) bool { return podsOf(workload, revision).served })
	if set := workload.Controller.StatefulSet; last < 0 && set != nil && workload.Controller.Strategy.Type != cluster.OnDelete {
		last = slices.IndexFunc(earlier, func(revision cluster.PastRevision) bool { return revision.Name == set.CurrentRevision })
	}
	if last < 0 {
		faultBegan := v.Now
		if failing != nil {
			faultBegan = max(failing.Created, failing.ReadyChanged)
		}
		if rolledBack || faultBegan > began.Add(suspectFor) {
			return nil
		}
		// One that still has pods, none of which has served, did not run.
		if last = slices.IndexFunc(earlier, func(revision cluster.PastRevision) bool { return podsOf(workload, revision).firstCreated == 0 }); last < 0 {
			return nil
		}
	}
	change := compareOutlines(earlier[last].Outline, newest.Outline)
	change.Began = began
	return change
}

func madeFrom(pod *cluster.PodInfo, revision cluster.PastRevision) bool {
	if pod.Owner.Is(cluster.KindReplicaSet) {
		return pod.Owner.Name == revision.Name
	}
	hash := pod.Labels.Get(cluster.LabelRevisionHash)
	return hash != "" && (hash == revision.Name || hash == revision.Hash)
}

type revisionPods struct {
	firstCreated cluster.Time
	served       bool
}

func podsOf(workload *cluster.Workload, revision cluster.PastRevision) (found revisionPods) {
	for _, pod := range workload.Pods {
		if madeFrom(pod, revision) {
			ran := (pod.Ready || pod.HasServed()) && !slices.ContainsFunc(pod.Containers, func(c cluster.Container) bool { return c.BackingOff() })
			found = revisionPods{cluster.Earliest(found.firstCreated, pod.Created), found.served || ran}
		}
	}
	return found
}

func compareOutlines(old, next *cluster.Outline) *Change {
	change := &Change{From: old.Number, To: next.Number, Containers: len(next.Containers.List)}
	oldImages, nextImages := strings.Split(old.Images, " "), strings.Split(next.Images, " ")
	places := make(map[string]int, len(old.Containers.List))
	for i, container := range old.Containers.List {
		places[container.Name] = i
	}
	for i, container := range next.Containers.List {
		at, kept := places[container.Name]
		delete(places, container.Name)
		switch {
		case kept:
			if oldImages[at] != nextImages[i] {
				change.Images = append(change.Images, ImageChange{container.Name, oldImages[at], nextImages[i]})
			}
			change.addAmounts(container.Name, &old.Containers.List[at], &container)
		case container.Name == "":
			change.addAmounts("", &cluster.ContainerOutline{}, &container)
		default:
			change.Added = append(change.Added, container.Name)
		}
	}
	for _, container := range old.Containers.List {
		if _, gone := places[container.Name]; gone && container.Name == "" {
			change.addAmounts("", &container, &cluster.ContainerOutline{})
		} else if gone {
			change.Removed = append(change.Removed, container.Name)
		}
	}
	for part := range cluster.PartCount {
		// Every container has other settings.
		explained := part == cluster.PartOther && len(change.Added)+len(change.Removed) > 0
		if old.Parts[part] != next.Parts[part] && !explained {
			change.Parts = append(change.Parts, part)
		}
	}
	return change
}

func (c *Change) addAmounts(container string, old, next *cluster.ContainerOutline) {
	compare := func(limit bool, from, to cluster.Resources) {
		for _, amount := range to {
			if before := from.Get(amount.Name); before != amount.Value {
				c.Amounts = append(c.Amounts, AmountChange{container, amount.Name, limit, !limit || next.Requests.Get(amount.Name) == 0, before, amount.Value})
			}
		}
		for _, amount := range from {
			if amount.Value != 0 && !slices.ContainsFunc(to, func(other cluster.Amount) bool { return other.Name == amount.Name }) {
				c.Amounts = append(c.Amounts, AmountChange{container, amount.Name, limit, !limit, amount.Value, 0})
			}
		}
	}
	compare(true, old.Limits, next.Limits)
	compare(false, old.Requests, next.Requests)
}
