package collector

import (
	"testing"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestVolumeGauges(t *testing.T) {
	scenario(t, "only a claim that is not plain Bound has a series of its own", func(c *Cluster) string {
		c.StatefulSet("shop/db", 1).Claims("data", "").On("a")
		c.BoundClaim("shop/data-db-0", "")
		c.BoundClaim("shop/data-db-1", "")
		return is("VolumesBound") + `workload_volume_claims{template="data",state="Bound"} 1
			workload_volume_claims{template="data",state="Orphaned"} 1
			workload_volume_claim_state{persistentvolumeclaim="data-db-1",state="Orphaned"} 1
			workload_volume_claim_state 1
			workload_volume_orphaned_bytes{template="data"} 10737418240`
	})
}
