package watch

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// The clock is synctest's, so the times are exact.
func TestOnlyAnEmptiedConnectionWaits(t *testing.T) {
	for name, test := range map[string]struct {
		size int
		gap  time.Duration
		want time.Duration
	}{
		"a trickle":       {100, 0, 2 * batchTime},
		"a flood":         {batchBytes, 0, 0},
		"a quiet cluster": {100, time.Second, 3 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, client := net.Pipe()
				conn := testkit.Get(inBatches(func(context.Context, string, string) (net.Conn, error) { return client, nil })(t.Context(), "", ""))
				sent := bytes.Repeat([]byte("abc"), test.size)
				go func() {
					for i := range 3 {
						time.Sleep(test.gap)
						testkit.Get(server.Write(sent[i*test.size:][:test.size]))
					}
				}()
				start, got := time.Now(), make([]byte, len(sent))
				testkit.Get(io.ReadFull(conn, got))
				if took := time.Since(start); took != test.want || !bytes.Equal(got, sent) {
					t.Errorf("took %v, want %v; intact: %t", took, test.want, bytes.Equal(got, sent))
				}
			})
		})
	}
}
