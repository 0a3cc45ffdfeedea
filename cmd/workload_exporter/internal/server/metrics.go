package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"
)

// maxRenderings bounds the memory that slow readers can hold. Past it, those of the oldest rendering are cut off.
const maxRenderings = 12

// blockSize bounds the plain text that a rendering or a reader holds at a time.
const blockSize = 64 << 10

// metricsHandler evaluates once for all the scrapes that wait, and keeps the result
// packed with S2, which costs little. No reader holds a lock, a snapshot or the plain text.
type metricsHandler struct {
	source Source
	logger *slog.Logger

	mutex sync.Mutex
	// latest is closed when the newest rendering is done.
	latest chan struct{}
	// next is the rendering that has not begun, which new scrapes join: none gets data from before it asked.
	next *rendering
	// held lists the renderings that have readers, oldest first.
	held []*rendering
	// lastSize is that of the last rendering. They take turns, so it needs no lock.
	lastSize int
}

type rendering struct {
	done    chan struct{}
	packed  []byte
	err     error
	readers map[*http.ResponseController]struct{}
}

func (h *metricsHandler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	reader := http.NewResponseController(w)
	result := h.join(reader)
	defer h.leave(result, reader)
	<-result.done
	if result.err != nil {
		h.logger.Error("Cannot write the metrics", "err", result.err)
		answer(w, http.StatusInternalServerError, "Cannot write the metrics: "+result.err.Error())
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	if _, err := io.Copy(w, s2.NewReader(bytes.NewReader(result.packed), s2.ReaderMaxBlockSize(blockSize))); err != nil {
		h.logger.Debug("A scrape ended early", "err", err)
	}
}

func (h *metricsHandler) join(reader *http.ResponseController) *rendering {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.next == nil {
		h.next = &rendering{done: make(chan struct{}), readers: map[*http.ResponseController]struct{}{}}
		go h.render(h.next, h.latest)
		h.held, h.latest = append(h.held, h.next), h.next.done
	}
	if len(h.held) > maxRenderings {
		for slow := range h.held[0].readers {
			_ = slow.SetWriteDeadline(time.Now()) // fails only if the connection has gone already
		}
		h.held = slices.Delete(h.held, 0, 1)
	}
	h.next.readers[reader] = struct{}{}
	return h.next
}

func (h *metricsHandler) leave(result *rendering, reader *http.ResponseController) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if delete(result.readers, reader); len(result.readers) == 0 {
		h.held = slices.DeleteFunc(h.held, func(held *rendering) bool { return held == result })
	}
}

func (h *metricsHandler) render(result *rendering, after <-chan struct{}) {
	defer close(result.done)
	defer func() {
		if problem := recover(); problem != nil {
			result.err = fmt.Errorf("%v", problem)
		}
	}()
	if after != nil {
		<-after
	}
	h.mutex.Lock()
	h.next = nil
	h.mutex.Unlock()

	packed := bytes.NewBuffer(make([]byte, 0, h.lastSize+h.lastSize/8))
	packer := s2.NewWriter(packed, s2.WriterBlockSize(blockSize), s2.WriterConcurrency(1))
	result.err = errors.Join(h.source.WriteText(packer), packer.Close())
	result.packed, h.lastSize = packed.Bytes(), packed.Len()
}
