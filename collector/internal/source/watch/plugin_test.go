//go:build unix

package watch

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// withPlugin serves one pod to the holder of a token, which a real credential plugin gives once it is released.
func withPlugin(t *testing.T) (r *rig, config *rest.Config, release func()) {
	r = newRig(t)
	r.Put("pods", pod("a"))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "Bearer sesame" {
			t.Error("a request lacks the token")
		}
		r.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	// The plugin also ends when the test's folder is removed.
	hold := filepath.Join(t.TempDir(), "hold")
	testkit.Must(os.WriteFile(hold, nil, 0o600))
	const script = `while [ -e "$0" ]; do sleep 0.05; done
		echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"sesame"}}'`
	return r, &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}, ExecProvider: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "sh", Args: []string{"-c", script, hold}, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}}, func() { _ = os.Remove(hold) }
}

func TestASlowPluginDoesNotUseUpTheServersTime(t *testing.T) {
	t.Parallel()
	r, config, release := withPlugin(t)
	sources := testkit.Get(onlyPods.sources(config, &r.sink))
	sources[0].slowestList = 3 * time.Second
	time.AfterFunc(sources[0].slowestList+time.Second/2, release)
	if _, err := listSources(t.Context(), sources, nil); err != nil || len(r.stored(sources[0].kind)) != 1 {
		t.Errorf("the list failed: %v", err)
	}
}

const pluginHangs = `has not finished after 100ms`

func TestAListNamesThePluginThatHangs(t *testing.T) {
	r, config, _ := withPlugin(t)
	sources := testkit.Get(onlyPods.sources(config, &r.sink))
	sources[0].slowestPlugin = 100 * time.Millisecond
	if _, err := listSources(t.Context(), sources, nil); err == nil || !strings.Contains(err.Error(), `credential plugin "sh" `+pluginHangs) {
		t.Errorf("got %v", err)
	}
}

func TestAWatchOutlastsAPluginThatHangs(t *testing.T) {
	for name, released := range map[string]bool{"and recovers": true, "and can be stopped": false} {
		t.Run(name, func(t *testing.T) {
			r, config, release := withPlugin(t)
			r.watcher = testkit.Get(New(config, onlyPods, &r.sink, staleAfter))
			r.watcher.followers[0].slowestPlugin = 100 * time.Millisecond
			r.run()
			r.within(time.Minute, "complaint", func() bool { return len(r.lines(pluginHangs)) > 0 })
			if health := r.watcher.Health(); health.Ready || health.Synced != 0 {
				t.Errorf("without credentials the health is %+v", health)
			}
			if released {
				release()
				r.within(time.Minute, "sync", r.shows("a"))
			}
		})
	}
}
