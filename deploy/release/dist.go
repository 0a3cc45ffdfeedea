package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// dist writes an archive for each platform, the packaged chart, and their checksums.
func (r *release) dist() error {
	shared, err := readMatching("README.md", "docs/*.md", "docs/*/*.md", "docs/pictures/*.png", "rules/*.yaml", "dashboards/*.json", "deploy/examples/*")
	if err != nil {
		return err
	}
	var names []string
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
		archive, err := content.tarGzip(folder, r.date)
		if err != nil {
			return err
		}
		if err := r.write(folder+".tar.gz", archive); err != nil {
			return err
		}
		names = append(names, folder+".tar.gz")
	}
	chart, err := r.packageChart()
	if err != nil {
		return err
	}
	return r.writeChecksums(append(names, chart))
}

// packageChart returns the name of the file that it wrote.
func (r *release) packageChart() (string, error) {
	r.chart.Metadata.Version, r.chart.Metadata.AppVersion = r.version, r.version
	r.chart.StampModTimes(r.date)
	path, err := chartutil.Save(r.chart, r.output)
	if err != nil {
		return "", fmt.Errorf("cannot package the chart: %w", err)
	}
	log.Print("Writing ", path)
	return filepath.Base(path), nil
}

func (r *release) writeChecksums(names []string) error {
	var checksums []byte
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(r.output, name))
		if err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), name)
	}
	return r.write("sha256sums.txt", checksums)
}
