package main

import (
	"math"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestASkippedPredictionIsCountedAndNamed(t *testing.T) {
	c := &fixture.Cluster{}
	c.Node("a", "")
	c.Deployment("shop/small", 1).On("a")
	c.Deployment("shop/vast", math.MaxInt32, fixture.Requests("cpu", "1m")).On("a")
	for _, node := range "bcdefghijklmnopqrstuvwxyz" {
		c.Node(string(node), "").Status.Allocatable["pods"] = resource.MustParse("1000")
	}
	for command, want := range map[string]string{
		"metrics": `workload_prediction_skipped{namespace="shop",workload_type="deployment",workload="vast"} 1`,
		"check":   "the future of 1 workload too large to simulate (shop/vast (deployment))",
	} {
		got := execute(t, string(c.JSON()), command, "--snapshot", "-", "--nodes.fixed")
		if text := strings.Join(strings.Fields(got.out), " "); !strings.Contains(text, want) || strings.Count(text, "workload_prediction_skipped{") > 1 {
			t.Errorf("%s: want only %s, got %v", command, want, got)
		}
	}
}
