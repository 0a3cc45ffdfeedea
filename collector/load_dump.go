package collector

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/demo"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/dump"
)

func (x *Exporter) readDumps() (missing cluster.KindSet, err error) {
	paths, input := x.config.Snapshots, x.config.Stdin
	if x.config.Demo {
		paths, input = []string{dump.StandardInput}, io.Reader(bytes.NewReader(demo.Cluster))
	}
	contents, err := dump.Load(paths, input, &x.sink, x.customResources)
	if err != nil {
		return 0, err
	}
	moment := x.config.Now
	if moment.IsZero() && contents.Newest != 0 {
		moment = time.Unix(int64(contents.Newest), 0)
		for _, node := range contents.FastNodes {
			x.config.Logger.Warn("Ignoring the clock of a node that is far ahead of the rest of the dump; --now sets the dump's clock", "node", node.Name, "ahead", node.Ahead)
		}
	}
	if !moment.IsZero() {
		x.clock = func() time.Time { return moment }
	}
	x.files.passedOver = contents.Skipped
	x.noteUnchecked(contents.Unchecked)
	x.noteCustomResources(contents.Custom)
	return x.missingKinds(&contents), nil
}

// missingKinds returns the kinds that dumps do not show in full, and warns of those that matter.
func (x *Exporter) missingKinds(contents *dump.Contents) cluster.KindSet {
	referenced, needed := contents.Referenced, contents.Needed
	if len(x.config.Manifests) > 0 { // a release needs somewhere to run, and may bring claims
		referenced |= cluster.Kinds(cluster.KindNode)
		needed |= referenced &^ cluster.Kinds(cluster.KindControllerRevision)
	}
	// What a dump has of a refused kind is used, since workloads show when they lack pods. Pods would wrongly seem to lack claims.
	partial := contents.Refused | contents.Unreadable
	refused := partial & x.needs & (^contents.Present | cluster.Kinds(cluster.KindClaim))
	lacking := referenced & x.needs &^ contents.Present &^ refused
	x.files.absent = cluster.OptionalKinds & x.needs &^ (contents.Present | contents.Listed | refused)
	x.files.unneeded, x.files.refused = lacking&^needed, partial
	for kind := range (refused & contents.Refused).All() {
		x.config.Logger.Warn("The dump says that "+kind.String()+" objects could not be listed", "grant", "list on "+kind.Permission(), "left_out", metrics.LeftOutWithout[kind])
	}
	for kind := range (lacking & needed).All() {
		x.config.Logger.Warn("The dump has no "+kind.String()+", although other objects point to one",
			"left_out", metrics.LeftOutWithout[kind], "for_a_full_dump", dumpCommand())
	}
	for kind := range (contents.Refused & x.needs &^ refused).All() {
		x.unseen = append(x.unseen, "the "+kind.String()+" objects that kubectl could not list")
	}
	if contents.OtherErrors > 0 {
		x.unseen = append(x.unseen, `what the dump's "Error from server" lines stand for`)
	}
	return refused | lacking | x.files.absent
}

func (x *Exporter) noteUnchecked(files []dump.UncheckedFile) {
	const named = 5
	for i, file := range files {
		level := slog.LevelDebug
		if i < named {
			level, x.unseen = slog.LevelWarn, append(x.unseen, "the unreadable file "+file.Name)
		}
		x.config.Logger.Log(context.Background(), level, "A file cannot be read, and is left unchecked", "file", file.Name, "err", file.Cause)
	}
	if len(files) > named {
		x.unseen = append(x.unseen, fmt.Sprintf("other unreadable files (%d)", len(files)-named))
	}
}

func (x *Exporter) noteCustomResources(found map[convert.CustomResource]bool) {
	for _, resource := range x.customResources {
		if counted, present := found[resource]; !present {
			x.files.absentCustom = append(x.files.absentCustom, resource.String())
		} else if !counted {
			x.unseen = append(x.unseen, "the replica count of "+resource.String()+" where "+resource.ReplicasPath+" is not a number")
		}
	}
}

func dumpCommand() string {
	var resources []string
	for kind := range cluster.AllKinds.All() {
		resources = append(resources, kind.Resource())
	}
	return "kubectl get " + strings.Join(resources, ",") + " --all-namespaces --show-managed-fields -o yaml"
}
