package finding

import (
	"fmt"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

func shortfallFinding(w Writer, workload *cluster.Workload, shortfall *simulate.Shortfall) Finding {
	if shortfall.Refused != nil {
		return refusalFinding(w, workload, shortfall.Refused)
	}
	share, subject := fmt.Sprintf("Only %d of its %d pods would run.", shortfall.Fitting, shortfall.Desired), "The next one"
	switch {
	case shortfall.Desired == 0:
		share, subject = "", "The DaemonSet"
	case shortfall.Desired == 1:
		share, subject = "Its pod would not run.", "It"
	case shortfall.Fitting == 0:
		share, subject = fmt.Sprintf("None of its %d pods would run.", shortfall.Desired), "The first"
	}
	found := w.Unplaced(workload, subject, shortfall.Pod, shortfall.Obstacles)
	if shortfall.Quota != nil {
		found.Evidence = capitalised(quotaClause(shortfall.Quota)) + "."
		found.Remedy = "Raise quota " + shortfall.Quota.Quota.Name + ", or lower the requests or the replicas."
	}
	found.Cause = shortfall.Reason()
	found.Evidence = sentences(share, found.Evidence, w.Unmodelled(shortfall.Unmodelled))
	return found
}

// withOutlook says whether a release's failure turns on a race, and what more nodes would do for it.
func withOutlook(found Finding, release *simulate.Outcome) Finding {
	if release == nil || found.Cause == "" {
		return found
	}
	if release.Races {
		found.Evidence = endingIn(found.Evidence, "That depends on which of the release's controllers acts first.")
	}
	var outlook string
	switch growth := release.Growth; {
	case growth == nil || !growth.AnyNodes:
		return found
	case growth.LikeNodes > 0:
		outlook = "It would run with " + count(growth.LikeNodes, "more node") + " like today's" + choose(growth.Accepted, ".", ": if the cluster adds nodes, pass --nodes.add.")
	case growth.Accepted:
		outlook = "It would run if the cluster added nodes that suit it."
	default:
		outlook = "More nodes like today's would not mend it: if the cluster can add other kinds, pass --nodes.any."
	}
	found.Evidence = endingIn(found.Evidence, outlook)
	return found
}

func preemptionFinding(displaced []*cluster.PodInfo) Finding {
	var victims []string
	for _, pod := range displaced {
		victims = append(victims, podOf(pod)+choose(pod.Name == "", "", " of "+pod.Holder().String()))
	}
	slices.Sort(victims)
	return Finding{
		Cause: "Preemption", Evidence: "It fits by its priority, and takes the room of " + list(slices.Compact(victims)) + ".",
		Remedy: "Make room first if those pods matter, or use a PriorityClass with preemptionPolicy: Never.",
	}
}

func refusalFinding(w Writer, workload *cluster.Workload, r *cluster.Refusal) Finding {
	const pods = "The API server would refuse its pods"
	found := Finding{Cause: r.Cause(), Detail: w.detail(func() string { return r.Detail })}
	switch r.Kind {
	case cluster.RefusedChange:
		found.Evidence = "The API server would refuse " + choose(r.Subject == "", "it", r.Subject) + ", since " + r.Field + " cannot be changed" + choose(r.Subject == "", ".", " in that way.")
		found.Remedy = immutableRemedy(workload, r)
	case cluster.RefusedSelector:
		found.Evidence, found.Remedy = "The API server would refuse it, since its selector does not match the labels of its template.", "Give the template every label that the selector asks for."
	case cluster.RefusedBySecurity:
		found.Evidence = pods + ": they violate PodSecurity " + r.Policy + " by " + r.Field + "."
		found.Remedy = "Change the pods to meet that level, or change the namespace's label pod-security.kubernetes.io/enforce."
	case cluster.RefusedByLimitRange:
		found.Evidence = "The API server would refuse " + choose(r.Resource == "storage", "a claim", "its pods") + ": LimitRange " + r.Policy + " sets " + r.Field + " to " + r.Bound +
			" for " + r.Resource + ", and " + r.Subject + choose(r.Value == "", " lacks the request or limit that this needs.", " has "+r.Value+".")
		found.Remedy = "Bring its requests and limits within that, or change the LimitRange."
	case cluster.RefusedRequest:
		found.Evidence = pods + ": " + r.Subject + " has " + r.Value + " " + r.Resource + ", which is above the " + r.Bound + " that bounds it" +
			choose(r.Policy == "", ".", ", the default limit of LimitRange "+r.Policy+".")
		found.Remedy = "Set a limit that is no lower than the request."
	case cluster.RefusedUnspecified:
		found.Evidence = pods + ": under quota " + r.Policy + " every container must specify " + r.Resource + ", and " + r.Subject + " does not."
		found.Remedy = "Set that on every container, init containers too, or add a LimitRange with defaults."
	case cluster.RefusedStorage:
		found.Evidence = "The API server would refuse " + r.Subject + ": quota " + r.Policy + " limits " + r.Resource + " to " + r.Bound + ", and it would make " + r.Value + "."
		found.Remedy = "Raise quota " + r.Policy + ", ask for less, or delete claims that are no longer used."
	case cluster.RefusedGrowth:
		found.Evidence = "The API server would refuse to enlarge " + r.Subject + ", since its StorageClass " + choose(r.Policy == "", "", r.Policy+" ") + "does not allow volume expansion."
		found.Remedy = "Keep the size, or set allowVolumeExpansion on the class if its driver can do that."
	case cluster.NoVolumeLeft:
		found.Evidence = "No free volume of class " + r.Policy + " is left that fits " + r.Subject + ", and the class has no provisioner."
		found.Remedy = "Create a volume for each new claim, or use another class."
	case cluster.NoPriorityClass, cluster.NoRuntimeClass:
		found.Evidence, found.Remedy = pods+": "+r.Cause()+" "+r.Policy+" does not exist.", "Create that "+r.Cause()+", or correct its name in the template."
	case cluster.RefusedByRuntimeClass:
		found.Evidence, found.Remedy = pods+": RuntimeClass "+r.Policy+" selects another value of "+r.Field+" than they do.", "Take that label out of the nodeSelector."
	case cluster.RefusedByServer:
		found.Evidence, found.Detail = because("In a dry run, the API server refuses its pod", r.Message), w.quoted(r.Message)
		found.Remedy = choose(r.Message.Remedy == "", "Change the template so that the API server accepts it, or change the policy that refuses it.", r.Message.Remedy)
	}
	return found
}

func immutableRemedy(workload *cluster.Workload, r *cluster.Refusal) string {
	switch {
	case r.Subject != "" || workload.Controller == nil:
		return "Keep the present value, or make a new object under another name."
	case workload.Is(cluster.KindJob):
		return "Give the Job a new name, or delete the old one first."
	case workload.Is(cluster.KindStatefulSet) && r.Field != "spec.selector":
		return "Keep the present value, or first delete the StatefulSet and leave its pods: " + kubectl(workload.Namespace, "delete statefulset", workload.Name, "--cascade=orphan")
	}
	return "Keep the present selector, or give the workload a new name and delete the old one once that runs."
}
