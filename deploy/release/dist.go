package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
)

// dist writes an archive for each platform, the packaged chart, and their checksums.
func (r *release) dist() error {
	var checksums []byte
	publish := func(name, folder string, content files) error {
		archive, err := content.tarGzip(folder, r.date)
		if err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		return r.write(name, archive)
	}
	shared, err := readMatching("README.md", "docs/*.md", "rules/*.yaml", "dashboards/*.json", "deploy/examples/*.yaml")
	if err != nil {
		return err
	}
	for _, platform := range r.platforms {
		binary, err := r.compile(platform)
		if err != nil {
			return err
		}
		content, program := maps.Clone(shared), "workload_exporter"
		if platform.OS == "windows" {
			program += ".exe"
		}
		content[program] = file{binary, true}
		folder := fmt.Sprintf("workload_exporter-%s.%s-%s", r.version, platform.OS, platform.Architecture)
		if err := publish(folder+".tar.gz", folder, content); err != nil {
			return err
		}
	}
	chart, err := readFolder(chartFolder)
	if err != nil {
		return err
	}
	chart["Chart.yaml"] = file{content: chartVersions.ReplaceAll(chart["Chart.yaml"].content, []byte("$1: "+r.version))}
	if err := publish("workload-exporter-"+r.version+".tgz", "workload-exporter", chart); err != nil {
		return err
	}
	return r.write("sha256sums.txt", checksums)
}
