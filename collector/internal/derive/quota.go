package derive

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// QuotaLimit is one limit of one ResourceQuota.
type QuotaLimit struct {
	Quota *cluster.Quota
	// Resource is as the quota names it, such as "requests.cpu".
	Resource   string
	Hard, Left int64
}

// QuotaLimits returns the limits of a namespace, with what the snapshot leaves of each.
func QuotaLimits(v *View, namespace string) (limits []QuotaLimit) {
	for _, quota := range v.Quotas[namespace] {
		for _, hard := range quota.Hard {
			limit := QuotaLimit{Quota: quota, Resource: hard.Name, Hard: hard.Value, Left: hard.Value - quota.Used.Get(hard.Name)}
			if !slices.ContainsFunc(quota.Used, func(used cluster.Amount) bool { return used.Name == hard.Name }) { // its controller has not counted yet
				v.Placement.VisitMatching(namespace, nil, func(pod *cluster.PodInfo) {
					if limit.Counts(v, pod) {
						limit.Left -= limit.Cost(&pod.PodSpec)
					}
				})
			}
			limits = append(limits, limit)
		}
	}
	return limits
}

// QuotaRefusal returns the word of one of a workload's controllers that a quota refuses its pods, if that still holds.
func QuotaRefusal(v *View, workload *cluster.Workload) *cluster.Message {
	if refusal := createFailure(v, workload, workload.Children); quotaStillRefuses(v, workload.Namespace, refusal) {
		return refusal
	}
	return nil
}

// quotaStillRefuses reports whether a refusal is a quota's, and would be given again. A ReplicaSet keeps
// the last one while it backs off, which can be minutes after the quota has room.
func quotaStillRefuses(v *View, namespace string, refusal *cluster.Message) bool {
	if !refusal.Says(cluster.CauseQuota) || !v.knows(cluster.KindQuota) {
		return refusal.Says(cluster.CauseQuota)
	}
	at := slices.IndexFunc(v.Quotas[namespace], func(quota *cluster.Quota) bool { return quota.Name == refusal.Fields[0] })
	if at < 0 {
		return false
	}
	// The amounts are the refusal's, since admission may add requests that the template does not show.
	quota := v.Quotas[namespace][at]
	for request := range strings.SplitSeq(refusal.Fields[1], ",") {
		name, text, _ := strings.Cut(request, "=")
		quantity, err := resource.ParseQuantity(text)
		if err != nil {
			return true
		}
		need := quantity.Value()
		if cluster.IsCPU(name) {
			need = quantity.MilliValue()
		}
		if slices.ContainsFunc(quota.Hard, func(hard cluster.Amount) bool { return hard.Name == name && hard.Value-quota.Used.Get(name) < need }) {
			return true
		}
	}
	return false
}

// CountsObjects reports whether the limit counts a pod for as long as its object exists.
func (l *QuotaLimit) CountsObjects() bool { return l.Resource == "count/pods" }

// Counts reports whether the limit counts a pod that exists. Most give one up once it has outlived its grace period.
func (l *QuotaLimit) Counts(v *View, pod *cluster.PodInfo) bool {
	return l.CountsObjects() || !pod.Terminating() || v.Now <= pod.Deleted
}

// Cost returns what one pod takes of the limit.
func (l *QuotaLimit) Cost(spec *cluster.PodSpec) int64 {
	if !l.Quota.Covers(spec) {
		return 0
	}
	if l.Resource == cluster.ResourcePods || l.CountsObjects() {
		return 1
	}
	if name, isLimit := strings.CutPrefix(l.Resource, "limits."); isLimit {
		return spec.Resources.Limits.Get(name)
	}
	for _, usage := range spec.Resources.Usage {
		if usage.Name == strings.TrimPrefix(l.Resource, "requests.") {
			return usage.Requested
		}
	}
	return 0
}
