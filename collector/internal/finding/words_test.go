package finding

import (
	"testing"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func TestADurationHasAtMostTwoUnits(t *testing.T) {
	for length, want := range map[cluster.Seconds]string{0: "0s", 59: "59s", 90: "1m 30s", 6000: "1h 40m", 6007: "1h 40m", 3605: "1h", 26 * 3600: "1d 2h"} {
		if got := duration(length); got != want {
			t.Errorf("%d seconds are %s, want %s", length, got, want)
		}
	}
}
