package finding

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// withChange adds what the newest revision changed, and how to take that back.
func withChange(w Writer, found Finding, workload *cluster.Workload, change *derive.Change) Finding {
	revision := choose(change.To == 0, "Its newest revision", fmt.Sprint("Revision ", change.To))
	found.Detail = sentences(found.Detail, w.detail(func() string {
		if change.Began == 0 {
			return ""
		}
		return revision + " began at " + moment(change.Began) + ", " + duration(max(0, cluster.Seconds(w.view.Now-change.Began))) + " ago."
	}))
	if change.OnlyRestarts() {
		found.Evidence = endingIn(found.Evidence, revision+" is a restart that changed nothing, so look at what the pod reads when it starts.")
		return found
	}
	clauses := clausesOfChange(change, found.Container)
	tell := func(shown int) string {
		told := slices.Clone(clauses[:shown])
		if shown < len(clauses) {
			told = append(told, "more")
		}
		return revision + " changed " + joinedWithAnd(told) + "."
	}
	shown := 1
	for room := MaxText - min(len(found.Evidence), MaxText/2) - 1; shown < len(clauses) && len(tell(shown+1)) <= room; {
		shown++
	}
	if found.Evidence = endingIn(found.Evidence, tell(shown)); shown < len(clauses) {
		found.Detail = sentences(found.Detail, w.detail(func() string { return "It also changed " + joinedWithAnd(clauses[shown:]) + "." }))
	}
	if workload.Is(cluster.KindDeployment) || workload.Is(cluster.KindStatefulSet) || workload.Is(cluster.KindDaemonSet) {
		undo := kubectl(workload.Namespace, "rollout undo", workload.Type+"/"+workload.Name)
		if change.From > 0 {
			undo += fmt.Sprint(" --to-revision=", change.From)
		}
		found.Remedy = `To go back, run "` + undo + `". ` + found.Remedy
	}
	return found
}

// clausesOfChange starts with the failing container, so that its changes are the last to be cut.
func clausesOfChange(change *derive.Change, failing string) []string {
	var first, rest []string
	add := func(container, what, from, to string) {
		clause := "its " + what
		if container == "" {
			clause = "the pod's " + what
		} else if change.Containers > 1 {
			clause = "the " + what + " of " + container
		}
		if clause += " from " + from + " to " + to; container == failing {
			first = append(first, clause)
		} else {
			rest = append(rest, clause)
		}
	}
	for _, image := range change.Images {
		from, to := shortImages(image.From, image.To)
		add(image.Container, "image", from, to)
	}
	for _, amount := range change.Amounts {
		quantity := func(value int64) string { return choose(value == 0, "none", Quantity(amount.Resource, value)) }
		add(amount.Container, amount.Resource+choose(amount.Limit, " limit", " request"), quantity(amount.From), quantity(amount.To))
	}
	if len(change.Added) > 0 {
		rest = append(rest, "its containers by adding "+list(change.Added))
	}
	if len(change.Removed) > 0 {
		rest = append(rest, "its containers by removing "+list(change.Removed))
	}
	for _, part := range change.Parts {
		rest = append(rest, "its "+part.String())
	}
	return append(first, rest...)
}

// shortImages leaves out a path that both have, and most of a digest.
func shortImages(from, to string) (string, string) {
	if path.Dir(from) == path.Dir(to) {
		from, to = path.Base(from), path.Base(to)
	}
	short := func(image string) string {
		const enough = len("sha256:") + 12
		if name, digest, pinned := strings.Cut(image, "@"); pinned && len(digest) > enough {
			return name + "@" + digest[:enough] + "…"
		}
		return image
	}
	return short(from), short(to)
}
