package collector

import (
	"bytes"
	"context"
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/source/demo"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/dump"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// playDemo keeps the demo in the present. Its faults would otherwise age out before the alerts' waits were over.
func (x *Exporter) playDemo(ctx context.Context) error {
	if err := x.Load(ctx); err != nil {
		return err
	}
	written, loaded := x.Now(), x.health()
	redate := func() error {
		text, err := demo.Later(time.Since(written).Truncate(time.Second))
		if err == nil {
			_, err = dump.Load([]string{dump.StandardInput}, bytes.NewReader(text), &x.sink, x.customResources)
		}
		return err
	}
	x.clock = time.Now
	x.health = func() watch.Health { return heardAt(loaded.Synced, time.Now()) }
	go func() {
		for ticks := time.Tick(time.Minute); ; {
			select {
			case <-ticks:
				_ = redate() // it has worked once
			case <-ctx.Done():
				return
			}
		}
	}()
	return redate()
}
