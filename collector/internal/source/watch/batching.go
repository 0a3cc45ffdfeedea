package watch

import (
	"bufio"
	"context"
	"io"
	"net"
	"time"

	"k8s.io/client-go/util/connrotation"
)

// A server sends each event by itself, and waking for one costs about as much as decoding it. So a connection
// that has been emptied is left to fill for batchTime. A longer wait would slow a list where socket buffers are small.
const (
	batchTime  = 10 * time.Millisecond
	batchBytes = 32 << 10
)

func inBatches(dial connrotation.DialFunc) connrotation.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		open, endWaiting := context.WithCancel(context.Background())
		return batchedConn{conn, bufio.NewReaderSize(&pacedReader{source: conn, closed: open.Done()}, batchBytes), endWaiting}, nil
	}
}

type batchedConn struct {
	net.Conn
	input      *bufio.Reader
	endWaiting context.CancelFunc
}

func (c batchedConn) Read(into []byte) (int, error) { return c.input.Read(into) }

func (c batchedConn) Close() error {
	defer c.endWaiting()
	return c.Conn.Close()
}

type pacedReader struct {
	source io.Reader
	closed <-chan struct{}
	next   time.Time
}

func (r *pacedReader) Read(into []byte) (int, error) {
	if wait := time.Until(r.next); wait > 0 {
		select {
		case <-time.After(wait):
		case <-r.closed:
		}
	}
	count, err := r.source.Read(into)
	if count < batchBytes {
		r.next = time.Now().Add(batchTime)
	}
	return count, err
}
