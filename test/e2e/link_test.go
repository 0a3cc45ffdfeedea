//go:build e2e

package e2e

import (
	"net"
	"sync/atomic"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// link forwards TCP until it is silenced. Connections that were open then stay
// open and mute for good, as behind a load balancer that has forgotten them.
type link struct {
	net.Listener
	// era is odd while the link is silent.
	era atomic.Int32
}

func newLink(t *testing.T, target string) *link {
	l := &link{Listener: testkit.Get(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			era := l.era.Load()
			go l.forward(client, server, era)
			go l.forward(server, client, era)
		}
	}()
	return l
}

func (l *link) toggle() { l.era.Add(1) }

func (l *link) forward(from, to net.Conn, era int32) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		alive := era%2 == 0 && l.era.Load() == era
		if alive && err == nil {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			if _ = from.Close(); alive {
				_ = to.Close()
			}
			return
		}
	}
}
