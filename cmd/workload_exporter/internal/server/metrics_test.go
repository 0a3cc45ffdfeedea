package server

import (
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

type fakeSource func(io.Writer) error

func (f fakeSource) WriteText(w io.Writer) error { return f(w) }
func (fakeSource) Ready() bool                   { return false }

func newMetricsHandler(source fakeSource) *metricsHandler {
	return &metricsHandler{source: source, logger: slog.New(slog.DiscardHandler)}
}

func get(handler http.Handler, path, encoding string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", encoding)
	handler.ServeHTTP(response, request)
	return response
}

func newRoutes(source fakeSource) http.Handler {
	return testkit.Get(newHandler(source, nil, "/metrics", slog.New(slog.DiscardHandler)))
}

func TestEncodingFollowsTheRequest(t *testing.T) {
	text := strings.Repeat("up 1\n", blockSize)
	handler := newRoutes(func(w io.Writer) error { _, err := io.WriteString(w, text); return err })
	for accepted, want := range map[string]string{"": "", "identity": "", "gzip;q=0": "", "gzip, br": "gzip", "gzip": "gzip", "zstd, GZIP;q=0.5": "gzip"} {
		response := get(handler, "/metrics", accepted)
		encoding, body := response.Header().Get("Content-Encoding"), io.Reader(response.Body)
		if encoding == "gzip" {
			body = testkit.Get(gzip.NewReader(body))
		}
		if got := string(testkit.Get(io.ReadAll(body))); encoding != want || got != text {
			t.Errorf("for %q: encoding %q, %d bytes", accepted, encoding, len(got))
		}
	}
}

func TestHealthyButNotReadyBeforeTheFirstSync(t *testing.T) {
	handler := newRoutes(func(io.Writer) error { return errors.New("broken") })
	for path, want := range map[string]int{"/-/healthy": 200, "/-/ready": 503, "/metrics": 500, "/": 200, "/runbook": 404} {
		if got := get(handler, path, "").Code; got != want {
			t.Errorf("%s: %d", path, got)
		}
	}
}

func TestScrapesThatWaitShareOneFreshEvaluation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var evaluations atomic.Int32
		release := make(chan struct{})
		handler := newMetricsHandler(func(w io.Writer) error {
			number := evaluations.Add(1)
			<-release
			_, err := fmt.Fprint(w, number)
			return err
		})
		var scrapes sync.WaitGroup
		scrape := func(want string) {
			scrapes.Go(func() {
				if got := get(handler, "/metrics", "").Body.String(); got != want {
					t.Errorf("got evaluation %s, want %s", got, want)
				}
			})
		}
		scrape("1")
		synctest.Wait()
		for range 100 {
			scrape("2")
		}
		synctest.Wait()
		close(release)
		scrapes.Wait()
		if len(handler.held) != 0 {
			t.Errorf("%d renderings are still held", len(handler.held))
		}
	})
}

func TestSlowReadersHoldBoundedMemoryAndBlockNobody(t *testing.T) {
	const size = 12 << 20 // more than the sockets' buffers take
	handler := newRoutes(func(w io.Writer) error { _, err := io.CopyN(w, rand.Reader, size); return err })
	server := httptest.NewServer(handler)
	defer server.Close()
	var stalled []io.Reader
	for range maxRenderings + 3 {
		response, err := http.Get(server.URL + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		stalled = append(stalled, response.Body)
	}
	if _, err := io.Copy(io.Discard, stalled[0]); err == nil {
		t.Error("the oldest reader was not cut off")
	}
	if read, err := io.Copy(io.Discard, stalled[3]); err != nil || read != size {
		t.Errorf("a reader within the bound got %d bytes: %v", read, err)
	}
}
