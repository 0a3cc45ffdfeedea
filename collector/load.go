package collector

import (
	"cmp"
	"context"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/manifest"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// fileNotes is what dumps and manifests leave open.
type fileNotes struct {
	// absent holds the optional kinds of which a dump has none. The cluster may have none either.
	absent       cluster.KindSet
	absentCustom []string
	// unneeded holds the kinds that a dump lacks without any verdict depending on them.
	unneeded cluster.KindSet
	// refused holds the kinds that a dump says could not be listed, wholly or in part.
	refused cluster.KindSet
	// release is nil without manifests.
	release             *manifest.Release
	skipped, passedOver []string
}

// Load reads the dump, or lists the cluster once.
func (x *Exporter) Load(ctx context.Context) error {
	// Manifests come first, so that a mistake in one shows before a long list.
	release, err := manifest.Read(x.config.Manifests, x.config.Stdin, x.manifestNamespace(), x.customResources)
	if err != nil {
		return err
	}
	var missing cluster.KindSet
	if x.config.live() {
		missing, err = x.listOnce(ctx)
	} else {
		missing, err = x.readDumps()
	}
	if err != nil {
		return err
	}
	if x.config.DryRun {
		if err := x.dryRun(ctx, release); err != nil {
			return err
		}
	}
	x.files.skipped, x.files.passedOver = release.Skipped, append(x.files.passedOver, release.PassedOver...)
	if len(x.config.Manifests) > 0 {
		x.files.release = release
	}
	for _, file := range x.files.passedOver {
		x.config.Logger.Debug("Skipped a file", "file", file)
	}
	health := heardAt(x.needs&^missing, x.Now())
	x.health = func() watch.Health { return health }
	return nil
}

func heardAt(kinds cluster.KindSet, moment time.Time) watch.Health {
	health := watch.Health{Synced: kinds, Ready: true}
	for kind := range kinds.All() {
		health.LastContact[kind] = moment
	}
	return health
}

func (x *Exporter) manifestNamespace() string {
	if x.config.ManifestNamespace == "" && len(x.config.Namespaces) == 1 {
		return x.config.Namespaces[0]
	}
	if x.config.ManifestNamespace == "" && x.config.live() && len(x.config.Manifests) > 0 {
		return x.locator().Namespace()
	}
	return cmp.Or(x.config.ManifestNamespace, "default")
}
