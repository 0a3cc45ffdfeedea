package wire

import (
	"testing"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// BenchmarkPods shows what pruning and the siblings' shared fields each save, on 3,000 pods.
func BenchmarkPods(b *testing.B) {
	var messages [][]byte
	for batch := range (fixture.Scale{Nodes: 100, Pods: 3000}).Batches() {
		for _, object := range batch {
			if fixture.KindOf(object) == cluster.KindPod.String() {
				messages = append(messages, testkit.Get(object.(interface{ Marshal() ([]byte, error) }).Marshal()))
			}
		}
	}
	decoder := newObjectDecoder(cluster.KindPod)
	run := func(name string, decode func(message []byte) (cluster.Object, error)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for _, message := range messages {
					convert.Record(testkit.Get(decode(message)))
				}
			}
		})
	}
	run("whole", func(message []byte) (cluster.Object, error) {
		pod := cluster.KindPod.New()
		return pod, pod.Unmarshal(message)
	})
	run("pruned", func(message []byte) (cluster.Object, error) {
		for _, part := range []*sharedPart{&decoder.siblings.metadata, &decoder.siblings.spec, &decoder.siblings.allocation} {
			part.last = part.last[:0]
		}
		return decoder.decode(message)
	})
	run("pruned and shared", decoder.decode)
}
