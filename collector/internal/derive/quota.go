package derive

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// QuotaLimit is one limit of one ResourceQuota.
type QuotaLimit struct {
	Quota *cluster.Quota
	// Resource is as the quota names it, such as "requests.cpu".
	Resource string
	// Hard is the limit, and Need what one new pod takes of it.
	Hard, Need int64
	left       int64
}

// quotaLedger holds the limits of a namespace, with what is left of each.
type quotaLedger []QuotaLimit

// quotaLimits returns the limits that bear on a new pod, as they would stand if the workload had no pods.
func quotaLimits(v *View, workload *cluster.Workload, spec *cluster.PodSpec) quotaLedger {
	limits := slices.DeleteFunc(namespaceQuota(v, workload.Namespace), func(limit QuotaLimit) bool { return limit.cost(spec) == 0 })
	for _, pod := range workload.Pods {
		if countsForQuota(v, pod) {
			limits.charge(&pod.PodSpec, -1)
		}
	}
	return limits
}

func namespaceQuota(v *View, namespace string) (limits quotaLedger) {
	for _, quota := range v.Quotas[namespace] {
		start := len(limits)
		for _, hard := range quota.Hard {
			limits = append(limits, QuotaLimit{Quota: quota, Resource: hard.Name, Hard: hard.Value, left: hard.Value - quota.Used.Get(hard.Name)})
		}
		if len(quota.Used) == 0 { // it is new, or from a manifest
			v.Placement.VisitMatching(namespace, nil, func(pod *cluster.PodInfo) {
				if pod.Name != "" && countsForQuota(v, pod) {
					limits[start:].charge(&pod.PodSpec, 1)
				}
			})
		}
	}
	return limits
}

// quotasHaveRoom reports whether the quotas' own status shows room for one more pod like this one.
func quotasHaveRoom(v *View, pod *cluster.PodInfo) bool {
	for _, quota := range v.Quotas[pod.Namespace] {
		for _, hard := range quota.Hard {
			limit := QuotaLimit{Quota: quota, Resource: hard.Name}
			if need := limit.cost(&pod.PodSpec); need > 0 && (len(quota.Used) == 0 || hard.Value-quota.Used.Get(hard.Name) < need) {
				return false
			}
		}
	}
	return true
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

// countsForQuota is false once a terminating pod has outlived its grace period.
func countsForQuota(v *View, pod *cluster.PodInfo) bool {
	return !pod.Terminating() || v.Now <= pod.Deleted
}

// OverQuota returns a limit that is already exceeded, so that a pod like this one would not be replaced.
func OverQuota(v *View, pod *cluster.PodInfo) *QuotaLimit {
	limits := namespaceQuota(v, pod.Namespace)
	limits.charge(&pod.PodSpec, -1)
	return limits.refusing(&pod.PodSpec)
}

func (l quotaLedger) charge(spec *cluster.PodSpec, pods int64) {
	for i := range l {
		l[i].left -= pods * l[i].cost(spec)
	}
}

// admits returns how many more such pods the limits allow.
func (l quotaLedger) admits(spec *cluster.PodSpec) int {
	if limit := l.limiting(spec); limit != nil {
		return int(min(math.MaxInt32, max(0, limit.left/limit.Need)))
	}
	return math.MaxInt32
}

// slots is admits with the pods that are charged given back.
func (l quotaLedger) slots(spec *cluster.PodSpec, charged []*cluster.PodInfo) int {
	freed := slices.Clone(l)
	for _, pod := range charged {
		freed.charge(&pod.PodSpec, -1)
	}
	return freed.admits(spec)
}

// limiting returns a copy of the limit that allows the fewest such pods, or nil if none applies.
func (l quotaLedger) limiting(spec *cluster.PodSpec) (tightest *QuotaLimit) {
	for _, limit := range l {
		if limit.Need = limit.cost(spec); limit.Need > 0 && (tightest == nil || limit.left/limit.Need < tightest.left/tightest.Need) {
			tightest = new(limit)
		}
	}
	return tightest
}

// refusing returns the limit that has no room for one more such pod, or nil.
func (l quotaLedger) refusing(spec *cluster.PodSpec) *QuotaLimit {
	if limit := l.limiting(spec); limit != nil && limit.left < limit.Need {
		return limit
	}
	return nil
}

func (l *QuotaLimit) cost(spec *cluster.PodSpec) int64 {
	for _, scope := range l.Quota.Scopes {
		if !inScope(scope, spec) {
			return 0
		}
	}
	if l.Resource == cluster.ResourcePods || l.Resource == "count/pods" {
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

func inScope(scope corev1.ScopedResourceSelectorRequirement, spec *cluster.PodSpec) bool {
	rules := spec.Placement
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return rules.HasDeadline == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		guaranteesSomething := slices.ContainsFunc(spec.Resources.Usage, func(usage cluster.Usage) bool {
			return usage.Requested > 0 && (usage.Name == cluster.ResourceCPU || usage.Name == "memory")
		})
		return guaranteesSomething == (scope.ScopeName == corev1.ResourceQuotaScopeNotBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		requirement := cluster.Requirement{Operator: cluster.Operator(scope.Operator), Values: scope.Values}
		return requirement.Accepts(rules.PriorityClass, rules.PriorityClass != "")
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(slices.Concat(rules.Affinity, rules.AntiAffinity), func(term cluster.AffinityTerm) bool {
			return term.SelectsNamespaces || len(term.Namespaces) > 0
		})
	}
	return false
}
