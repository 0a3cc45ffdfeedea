package collector

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Explanation is one workload's whole story.
type Explanation struct {
	WorkloadID
	At time.Time `json:"evaluated_at"`
	// Desired is nil for a kind that has no such count.
	Desired *int `json:"desired,omitempty"`
	// DesiredIsGuessed is set for a custom kind whose object is not read, so that Desired is only the number of its pods.
	DesiredIsGuessed bool `json:"desired_is_guessed,omitempty"`
	Available        int  `json:"available"`
	Outdated         int  `json:"outdated"`
	// Judged is false if some of its pods or objects could not be read, so that only its pods tell anything.
	Judged     bool             `json:"judged"`
	Conditions []Condition      `json:"conditions"`
	Findings   []Finding        `json:"findings"`
	Culprits   []Culprit        `json:"culprits,omitempty"`
	Pods       []PodExplanation `json:"unavailable_pods"`
	Domains    []Domains        `json:"domains,omitempty"`
	Services   []ServiceState   `json:"services,omitempty"`
	Claims     []ClaimState     `json:"claims,omitempty"`
	Resizes    []Advice         `json:"resizes,omitempty"`
	// Group is set for a member of one, and Members for the group.
	Group   string   `json:"group,omitempty"`
	Members []Member `json:"members,omitempty"`
	// Template holds what its pods would ask for if they were made anew, for each resource in which that differs.
	Template map[string]string `json:"template_requests,omitempty"`
	// NotSeen names the kinds and objects that could not be read.
	NotSeen []string `json:"not_seen,omitempty"`
}

// Member is one workload of a group.
type Member struct {
	WorkloadID
	Desired   int `json:"desired"`
	Available int `json:"available"`
	Outdated  int `json:"outdated"`
}

// Condition is one series of workload_condition, with its reason.
type Condition struct {
	Name   string `json:"condition"`
	Holds  bool   `json:"holds"`
	Reason string `json:"reason,omitempty"`
	// Since is when the fault, the wait or the run began. It is zero unless the objects show that.
	Since time.Time `json:"since,omitzero"`
}

// PodExplanation is a pod that is not available.
type PodExplanation struct {
	Name     string    `json:"pod"`
	Node     string    `json:"node,omitempty"`
	Outdated bool      `json:"outdated"`
	Since    time.Time `json:"since,omitzero"`
	Advice
	// Containers has a line on each container that is not ready or has restarted often.
	Containers []string `json:"containers,omitempty"`
	// Scheduler is the scheduler's own message on an unplaced pod.
	Scheduler string `json:"scheduler_message,omitempty"`
	// Obstacles are listed for the oldest unplaced pods only, as many as explainedPods.
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	// OpenNodes are those that no rule known here closes.
	OpenNodes []string `json:"open_nodes,omitempty"`
}

// Obstacle is one rule's reason for closing some nodes to a pod.
type Obstacle struct {
	Cause  string   `json:"cause"`
	Reason string   `json:"reason"`
	Nodes  []string `json:"nodes"`
	Detail string   `json:"detail,omitempty"`
}

// Domains is a workload's ready pods in the domains of one topology key.
type Domains struct {
	Key       string         `json:"topology_key"`
	ReadyPods map[string]int `json:"ready_pods"`
	Surviving int            `json:"surviving_pods"`
	// These two leave out the domains that have no such pod.
	UnavailablePods map[string]int `json:"unavailable_pods,omitempty"`
	OutdatedPods    map[string]int `json:"outdated_pods,omitempty"`
}

// ClaimState is one of a workload's claims.
type ClaimState struct {
	Name     string `json:"persistentvolumeclaim"`
	State    string `json:"state"`
	Evidence string `json:"evidence"`
}

// explainedPods bounds the lists of nodes in one answer, which a DaemonSet would otherwise square.
const explainedPods = 20

// Explain tells the story of the workload named [TYPE/]NAME. The name of one of its pods will also do.
func (x *Exporter) Explain(name string) (*Explanation, error) {
	world := x.world(x.health())
	workload, err := x.findWorkload(world.View, name)
	if err != nil {
		return nil, err
	}
	everyone := func(yield func(*finding.Verdicts) bool) {
		for _, other := range world.Workloads {
			if !yield(x.publisher.Judge(world, other)) {
				return
			}
		}
	}
	return x.tell(world.View, finding.NewWriter(world.View, true), x.publisher.Judge(world, workload), everyone), nil
}

func (x *Exporter) tell(view *derive.View, writer finding.Writer, found *finding.Verdicts, everyone iter.Seq[*finding.Verdicts]) *Explanation {
	workload, status := found.Workload, &found.Status
	story := &Explanation{
		WorkloadID: WorkloadID(workload.ID), At: timeOf(view.Now), Available: status.Available, Outdated: status.Outdated, Judged: status.Counted,
		Conditions: conditionsOf(status), Findings: wordedFindings(writer, found), Pods: explainPods(view, writer, workload, status),
		Claims: claimsOf(view, writer, found), NotSeen: x.notSeen(view), Group: groupNameOf(workload), DesiredIsGuessed: workload.CountsItsPods(), Template: map[string]string{},
	}
	story.Culprits, story.Services = culpritsOf(writer, found, everyone), servicesOf(view, writer, workload)
	if status.Replicated {
		story.Desired = &status.Desired
	}
	if status.Group != nil {
		story.addMembers(view, writer, workload, status.Group)
	}
	for _, layout := range found.Topology.Layouts {
		story.Domains = append(story.Domains, domainsOf(layout))
	}
	for _, amount := range found.Resources.Template {
		story.Template[amount.Name] = finding.Quantity(amount.Name, amount.Value)
	}
	for _, pod := range found.Resources.Resizing {
		for i := range pod.Resize.Stages {
			story.Resizes = append(story.Resizes, adviceOf(writer.ResizeOf(pod, &pod.Resize.Stages[i])))
		}
	}
	return story
}

func (story *Explanation) addMembers(view *derive.View, writer finding.Writer, workload *cluster.Workload, group *derive.Group) {
	story.Desired, story.Available, story.Judged = &group.Desired, group.Available, true
	for i, member := range workload.Members {
		status := &group.Members[i]
		story.Members = append(story.Members, Member{WorkloadID(member.ID), status.Desired, status.Available, status.Outdated})
		if story.Outdated += status.Outdated; len(story.Pods) < explainedPods {
			story.Pods = append(story.Pods, explainPods(view, writer, member, status)...)
		}
	}
}

func domainsOf(layout derive.Layout) Domains {
	domains := Domains{Key: layout.Key, ReadyPods: map[string]int{}, Surviving: layout.Surviving, UnavailablePods: map[string]int{}, OutdatedPods: map[string]int{}}
	for _, domain := range layout.Domains {
		if domains.ReadyPods[domain.Name] = domain.Ready; domain.Unavailable > 0 {
			domains.UnavailablePods[domain.Name] = domain.Unavailable
		}
		if domain.Outdated > 0 {
			domains.OutdatedPods[domain.Name] = domain.Outdated
		}
	}
	return domains
}

func timeOf(moment cluster.Time) time.Time {
	if moment == 0 {
		return time.Time{}
	}
	return time.Unix(int64(moment), 0).UTC()
}

func conditionsOf(status *derive.Status) []Condition {
	conditions := []Condition{}
	for condition := range derive.ConditionCount {
		if detail := status.Detail(condition); status.Defined.Has(condition) {
			conditions = append(conditions, Condition{condition.String(), status.Holding.Has(condition), detail.Reason, timeOf(detail.Began)})
		}
	}
	return conditions
}

func explainPods(view *derive.View, writer finding.Writer, workload *cluster.Workload, status *derive.Status) []PodExplanation {
	explained := []PodExplanation{}
	if status.Evidence == nil {
		return explained
	}
	unplaced := 0
	for _, pod := range slices.SortedFunc(slices.Values(status.Evidence.Pods), func(a, b derive.UnavailablePod) int { return cluster.CompareAge(a.PodInfo, b.PodInfo) }) {
		entry := PodExplanation{
			Name: pod.Name, Node: pod.NodeName, Outdated: pod.Outdated, Since: timeOf(pod.FaultBegan(view.Now)),
			Advice: adviceOf(writer.Pod(workload, &pod)), Containers: writer.Containers(pod.Pod),
		}
		if !pod.Placed() && pod.Cause != cluster.CauseSchedulingGated {
			entry.Scheduler = writer.Quote(pod.Message)
			if unplaced++; unplaced <= explainedPods {
				for _, obstacle := range view.Placement.AllObstacles(pod.PodInfo) {
					entry.Obstacles = append(entry.Obstacles, Obstacle{
						obstacle.Reason.Cause().String(), writer.Clause(obstacle.Reason), view.Nodes.Names(obstacle.Nodes, len(view.Nodes.List)), writer.Occupants(obstacle),
					})
				}
				entry.OpenNodes = view.Nodes.Names(view.Placement.Open(pod.PodInfo), len(view.Nodes.List))
			}
		}
		explained = append(explained, entry)
	}
	return explained
}

func claimsOf(view *derive.View, writer finding.Writer, found *finding.Verdicts) (states []ClaimState) {
	claims := map[string]placement.Claim{}
	for _, pod := range found.Workload.Pods {
		for _, claim := range view.Placement.ClaimsOf(pod) {
			claims[claim.Name] = claim
		}
	}
	if found.Volumes != nil {
		for _, template := range found.Volumes.Templates {
			for _, claim := range template.Notable {
				claims[claim.Name] = claim
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		states = append(states, ClaimState{name, claims[name].State.String(), writer.Claim(found.Workload, claims[name]).Evidence})
	}
	return states
}
