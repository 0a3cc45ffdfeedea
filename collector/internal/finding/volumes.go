package finding

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// claimsFinding explains the first claim, which is in the worst state, and names the others.
func claimsFinding(w Writer, workload *cluster.Workload, claims []placement.Claim) Finding {
	found := w.Claim(workload, claims[0])
	var alike, unlike []string
	for _, claim := range claims[1:] {
		if claim.State == claims[0].State {
			alike = append(alike, claim.Name)
		} else {
			unlike = append(unlike, claim.Name+" is "+claim.State.String())
		}
	}
	if len(alike) > 0 {
		found.Evidence += " The same goes for " + list(alike) + "."
	}
	if len(unlike) > 0 {
		found.Evidence += " Also, " + list(unlike) + "."
	}
	return found
}

// Claim explains a claim that is not plain Bound.
func (w Writer) Claim(workload *cluster.Workload, claim placement.Claim) Finding {
	found := Finding{Cause: claim.State.String(), Evidence: capitalised(claimProblem(w, claim)) + ".", Remedy: claimRemedy(w, workload, claim)}
	found.Detail = w.quoted(claimMessage(w, claim))
	return found
}

// claimMessage returns the storage driver's word on a claim that gets no volume or does not grow, or nil.
func claimMessage(w Writer, claim placement.Claim) *cluster.Message {
	if claim.State != placement.ClaimPending && claim.State != placement.ClaimResizing {
		return nil
	}
	topic := cluster.EventProvision
	if claim.State == placement.ClaimResizing {
		topic = cluster.EventVolumeResize
	}
	if event := w.view.Event(cluster.KindClaim, claim.Record.Key, topic); event != nil {
		return event.Message
	}
	return nil
}

func claimProblem(w Writer, claim placement.Claim) string {
	subject := "claim " + claim.Name
	switch claim.State {
	case placement.ClaimMissing:
		return subject + " does not exist"
	case placement.ClaimTerminating:
		return subject + " is being deleted"
	case placement.ClaimLost:
		return subject + " has lost its volume " + claim.Record.Volume
	case placement.ClaimStranded:
		return subject + " has its volume " + where(claim.Volume.Topology) + ", where there is no node"
	case placement.ClaimOrphaned:
		return subject + " is outside the range of ordinals, and still holds " + Quantity("storage", claim.Record.Capacity)
	case placement.ClaimResizing:
		return subject + " asks for " + Quantity("storage", claim.Record.Requested) + " and has " + Quantity("storage", claim.Record.Capacity)
	case placement.ClaimWaitingForConsumer:
		return subject + " gets its volume once its pod is placed"
	case placement.ClaimBound:
		if claim.Volume != nil && claim.Volume.Topology != nil {
			return subject + " has " + Quantity("storage", claim.Record.Capacity) + " on volume " + claim.Record.Volume + ", " + where(claim.Volume.Topology)
		}
		return subject + " has " + Quantity("storage", claim.Record.Capacity) + " on volume " + claim.Record.Volume
	case placement.ClaimPending:
		return subject + " has no volume" + whyPending(w, claim.Record, claimMessage(w, claim))
	}
	return subject + " is " + claim.State.String()
}

func classMissing(w Writer, claim *cluster.Claim) bool {
	return claim.Class != "" && w.view.Known.Has(cluster.KindStorageClass) && w.view.Classes[cluster.Key{Name: claim.Class}] == nil
}

func whyPending(w Writer, claim *cluster.Claim, message *cluster.Message) string {
	class := w.view.Classes[cluster.Key{Name: claim.Class}]
	switch nearest := nearestVolume(w, claim); {
	case nearest.Volume != nil:
		return nearMiss(claim, nearest)
	case classMissing(w, claim):
		return ", and its StorageClass " + claim.Class + " does not exist"
	case claim.Class == "":
		return " and no StorageClass"
	}
	source := " from StorageClass " + claim.Class
	if class != nil && !class.Static {
		source += " and its provisioner " + class.Driver
	}
	if message != nil {
		return source + " (" + message.Phrase + ")"
	}
	return source
}

// nearestVolume passes over the volumes of other classes if the claim's own class is a slip.
func nearestVolume(w Writer, claim *cluster.Claim) placement.NearMiss {
	nearest := w.view.Placement.NearestVolume(claim)
	if nearest.Misfits&placement.WrongClass != 0 && classMissing(w, claim) {
		return placement.NearMiss{}
	}
	return nearest
}

func nearMiss(claim *cluster.Claim, nearest placement.NearMiss) string {
	volume, wants := nearest.Volume, cmp.Or(claim.Wants, nearest.Volume.Offers)
	var reasons []string
	add := func(misfit placement.Misfits, reason string) {
		if nearest.Misfits&misfit != 0 {
			reasons = append(reasons, reason)
		}
	}
	var lacked []string
	for _, mode := range wants.Modes {
		if !slices.Contains(volume.Offers.Modes, mode) {
			lacked = append(lacked, string(mode))
		}
	}
	add(placement.Taken, choose(volume.Released, "was bound to ", "is bound to ")+"claim "+volume.Claim.String()+choose(volume.Released, ", and is Released", ""))
	add(placement.TooSmall, "is too small, with "+Quantity("storage", volume.Capacity)+" for "+Quantity("storage", claim.Requested))
	add(placement.WrongAccessMode, "lacks the access mode "+list(lacked))
	add(placement.WrongVolumeMode, "has the volumeMode "+choose(volume.Offers.Block, "Block", "Filesystem"))
	add(placement.NotSelected, "does not match the claim's selector "+wants.Selector.String())
	add(placement.WrongClass, "is of class "+cmp.Or(volume.Class, "none")+", where the claim has "+cmp.Or(claim.Class, "none"))
	return choose(claim.Volume == "", ". The nearest, ", ". The one that it names, ") + volume.Name + ", " + joinedWithAnd(reasons)
}

// storageQuota points to a quota that may be why a claim does not exist, since a refused one leaves no trace.
func storageQuota(w Writer, namespace string) string {
	for _, quota := range w.view.Quotas[namespace] {
		if slices.ContainsFunc(quota.Hard, func(limit cluster.Amount) bool {
			return strings.HasSuffix(limit.Name, "requests.storage") || strings.HasSuffix(limit.Name, "persistentvolumeclaims")
		}) {
			return "If the claim was applied, see whether quota " + quota.Name + " refused it."
		}
	}
	return ""
}

func claimRemedy(w Writer, workload *cluster.Workload, claim placement.Claim) string {
	fromTemplate := workload.Is(cluster.KindStatefulSet) && slices.ContainsFunc(workload.Controller.StatefulSet.ClaimTemplates, func(template string) bool {
		return strings.HasPrefix(claim.Name, template+"-"+workload.Name+"-")
	})
	switch claim.State {
	case placement.ClaimMissing:
		if fromTemplate {
			return "Restore the claim, or delete its pod so that an empty one is made."
		}
		return sentences("Create the claim, or correct its name in the template.", storageQuota(w, workload.Namespace))
	case placement.ClaimTerminating:
		return "It goes as soon as its pod does: save the data, or set the volume's reclaim policy to Retain first."
	case placement.ClaimLost:
		return "Restore the volume, or delete claim and pod to start empty."
	case placement.ClaimStranded:
		return "Bring back a node there, or give up the data by deleting claim and pod."
	case placement.ClaimOrphaned:
		return "If the data is not needed for scaling up again, delete the claims or set persistentVolumeClaimRetentionPolicy.whenScaled to Delete."
	case placement.ClaimResizing:
		return growthRemedy(w, claim.Record)
	case placement.ClaimPending:
		if nearest := nearestVolume(w, claim.Record); nearest.Volume != nil {
			return "Create a volume that fits, or " + choose(nearest.Misfits == placement.Taken && nearest.Volume.Released, "remove the claimRef of that one, which still has the old data: ", "make the claim again to fit one that is free: ") +
				"kubectl get pv " + nearest.Volume.Name
		}
		if classMissing(w, claim.Record) {
			return "Create that StorageClass, or recreate the claim with one that exists."
		}
		return "Check the provisioner, or create a volume that fits: " + kubectl(workload.Namespace, "describe pvc", claim.Name)
	}
	return ""
}

func growthRemedy(w Writer, claim *cluster.Claim) string {
	class := w.view.Classes[cluster.Key{Name: claim.Class}]
	switch {
	case claim.ResizeProblem == corev1.PersistentVolumeClaimFileSystemResizePending:
		return "The disk has grown, and its file system grows when it is next mounted: restart the pod."
	case class != nil && (class.Static || !class.Expandable):
		return "StorageClass " + class.Name + " does not expand volumes: copy the data to a larger claim."
	}
	return "Check that the storage driver's resizer runs, and that the backend allows that size: " + kubectl(claim.Namespace, "describe pvc", claim.Name)
}
