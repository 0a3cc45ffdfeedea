package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/workloadexporter/workload_exporter/collector"
)

// WriteExplanation writes one workload's story for people.
func WriteExplanation(out io.Writer, story *collector.Explanation, style Style) error {
	p := &page{style: style}
	for _, passage := range Tell(story) {
		p.passage(passage)
	}
	p.WriteString("\n")
	p.line(0, faint, AsOf(story))
	_, err := io.WriteString(out, p.String())
	return err
}

// AsOf gives a story's moment, and what could not be seen.
func AsOf(story *collector.Explanation) string {
	return "As of " + story.At.Format(time.RFC3339) + "." + notSeen(story.NotSeen)
}

// Tell puts a story into words. The first passage says how the workload stands.
func Tell(story *collector.Explanation) []Passage {
	p := &passages{}
	p.heading(story.String())
	p.line(1, "", standing(story))
	if story.Group != "" {
		p.line(1, "", "It is a member of group "+story.Group+", which pages in its place.")
	}
	p.conditions(story)
	for _, found := range story.Findings {
		p.heading("Finding on " + found.Topic + ": " + found.Cause)
		p.advice(found.Advice)
	}
	for _, culprit := range story.Culprits {
		p.heading("Culprit: " + culprit.Kind + " " + culprit.Name)
		p.advice(culprit.Advice)
		if others := culprit.OtherVictims; len(others) > 0 {
			p.add(Line{Depth: 1, Text: "It also affects " + counted(len(others), "workload") + ":", Workloads: others})
		}
	}
	if len(story.Members) > 0 {
		p.heading("Members")
	}
	for _, member := range story.Members {
		p.line(1, "", fmt.Sprintf("%s: %d of %d available, %d outdated.", member, member.Available, member.Desired, member.Outdated))
	}
	p.pods(story)
	if len(story.Services) > 0 {
		p.heading("Services")
	}
	for _, service := range story.Services {
		verdict := map[bool]string{true: " leads to it. ", false: " does not lead to it. "}[service.Leads]
		p.line(1, "", service.Name+verdict+service.Evidence)
	}
	if len(story.Domains) > 0 {
		p.heading("Ready pods by domain")
	}
	for _, domains := range story.Domains {
		p.line(1, "", fmt.Sprintf("%s: %s. The loss of the fullest leaves %d.", domains.Key, byDomain(domains.ReadyPods), domains.Surviving))
		if len(domains.UnavailablePods) > 0 {
			p.line(2, "", "Unavailable: "+byDomain(domains.UnavailablePods)+".")
		}
		if len(domains.OutdatedPods) > 0 {
			p.line(2, "", "Outdated: "+byDomain(domains.OutdatedPods)+".")
		}
	}
	if len(story.Template) > 0 {
		p.heading("Its pods differ from their template")
	}
	for _, name := range slices.Sorted(maps.Keys(story.Template)) {
		p.line(1, "", "Made anew, they would ask for "+story.Template[name]+" "+name+" in all.")
	}
	if len(story.Claims) > 0 {
		p.heading("Claims")
	}
	for _, claim := range story.Claims {
		p.line(1, "", claim.State+": "+claim.Evidence)
	}
	if len(story.Resizes) > 0 {
		p.heading("Resizes")
	}
	for _, resize := range story.Resizes {
		p.line(1, "", resize.Evidence+" "+resize.Detail)
	}
	return *p
}

func byDomain(pods map[string]int) string {
	var counts []string
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		counts = append(counts, fmt.Sprintf("%d in %s", pods[name], name))
	}
	return someOf(counts)
}

func notSeen(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " Could not see " + strings.Join(names, ", ") + "."
}

func standing(story *collector.Explanation) string {
	text := counted(story.Available, "pod") + " available"
	if story.Desired != nil && !story.DesiredIsGuessed {
		text = fmt.Sprintf("%d of %s available", story.Available, counted(*story.Desired, "pod"))
	}
	if story.Outdated > 0 {
		text += fmt.Sprintf(", %d outdated", story.Outdated)
	}
	const unjudged = "It could not be judged as a whole, because its controller or some of its pods could not be read."
	switch {
	case !story.Judged && story.Available+len(story.Pods) == 0:
		return unjudged
	case !story.Judged:
		return fmt.Sprintf("%s seen, %d available. %s", counted(story.Available+len(story.Pods), "pod"), story.Available, unjudged)
	case story.DesiredIsGuessed:
		return text + ". How many it wants is not read, so a missing pod would not show: see --custom-workload."
	case len(story.Findings) == 0 && (story.Members == nil || len(story.Pods) == 0):
		return text + ". It has no finding."
	}
	return text + "."
}

// ago gives the two largest units of an age, as in " for 1h 40m".
func ago(at, since time.Time) string {
	if since.IsZero() || since.After(at) {
		return ""
	}
	units := durationUnit.FindAllString(model.Duration(at.Sub(since).Truncate(time.Second)).String(), 2)
	return " for " + strings.Join(units, " ")
}

var durationUnit = regexp.MustCompile(`\d+[a-z]`)

// conditions leaves out those that the count of pods has told, and a reason that a finding will tell.
func (p *passages) conditions(story *collector.Explanation) {
	running := slices.Contains(story.Conditions, collector.Condition{Name: "Running", Holds: true})
	var sentences []string
	for _, condition := range story.Conditions {
		if !condition.Holds || slices.Contains([]string{"Available", "Operational", "Running"}, condition.Name) {
			continue
		}
		if story.DesiredIsGuessed && condition.Name == "Complete" {
			continue
		}
		if running && condition.Name == "Progressing" { // they hold together, and this one has the time
			condition.Name = "Running"
		}
		text := condition.Name + ago(story.At, condition.Since)
		if condition.Reason != "" && condition.Reason != condition.Name &&
			!slices.ContainsFunc(story.Findings, func(found collector.Finding) bool { return found.Cause == condition.Reason }) {
			text += " (" + condition.Reason + ")"
		}
		sentences = append(sentences, text+".")
	}
	if len(sentences) > 0 {
		p.line(1, "", strings.Join(sentences, " "))
	}
}

// pods tells each story once. A pod whose story is that of an earlier one gets only its heading.
func (p *passages) pods(story *collector.Explanation) {
	told := map[string]string{}
	for _, pod := range story.Pods {
		heading := "Pod " + pod.Name + ": " + cmp.Or(pod.Cause, "unavailable") + ago(story.At, pod.Since)
		if pod.Node != "" {
			heading += ", on node " + pod.Node
		}
		if pod.Outdated {
			heading += ", outdated"
		}
		gist := strings.ReplaceAll(fmt.Sprint(pod.Evidence, pod.Obstacles), pod.Name, "")
		if first, repeated := told[gist]; repeated {
			p.line(0, "", heading+", like "+first+".")
			continue
		}
		told[gist] = pod.Name
		p.heading(heading)
		if !slices.ContainsFunc(story.Findings, func(found collector.Finding) bool { return found.Advice == pod.Advice }) {
			p.advice(pod.Advice)
		}
		for _, container := range pod.Containers {
			p.line(1, "", "Container "+container+".")
		}
		for _, obstacle := range pod.Obstacles {
			p.line(1, yellow, obstacle.Cause+" closes "+someOf(obstacle.Nodes)+":")
			p.line(2, "", strings.ToUpper(obstacle.Reason[:1])+obstacle.Reason[1:]+". "+obstacle.Detail)
		}
		if len(pod.OpenNodes) > 0 {
			p.line(1, "", "No rule that is known here closes "+someOf(pod.OpenNodes)+".")
		}
		if pod.Scheduler != "" {
			p.line(1, faint, "The scheduler says: "+pod.Scheduler)
		}
	}
}
