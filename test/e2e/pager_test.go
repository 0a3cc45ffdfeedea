//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// pace says how fast a pager works.
type pace struct {
	// interval is that of both scrapes and evaluations.
	interval string
	// edit changes the rules and the routing.
	edit    func(string) string
	timeout time.Duration
}

var waits = regexp.MustCompile(`(?m)^(\s*(for|keep_firing_for|group_wait|group_interval)): \w+$`)

var (
	hurried   = pace{"1s", func(config string) string { return waits.ReplaceAllString(config, "$1: 2s") }, patience}
	asShipped = pace{"30s", func(config string) string { return config }, 10 * time.Minute}
)

// notification is an alert as a receiver got it. Its labels include "status" and "receiver".
type notification struct {
	Status              string
	Labels, Annotations map[string]string
	StartsAt, EndsAt    time.Time
	received            time.Time
}

// message is one call of a receiver.
type message struct {
	Receiver, Status string
	GroupLabels      map[string]string
	Alerts           []notification
}

// thread names the receiver, and the culprit or the workload that the message is about.
func (m message) thread() string {
	return m.Receiver + " " + m.GroupLabels["culprit"] + m.GroupLabels["workload"]
}

// pager is a real Prometheus with the shipped rules, a real Alertmanager with the example's routing, and its receivers.
type pager struct {
	t          *testing.T
	prometheus *controlplane.Process
	timeout    time.Duration

	mutex     sync.Mutex
	delivered []message
}

func startPager(t *testing.T, pace pace, exporters ...*exporter) *pager {
	p := &pager{t: t, timeout: pace.timeout}
	webhook := httptest.NewServer(p)
	t.Cleanup(webhook.Close)

	alertmanager := controlplane.FreeAddress()
	routing := strings.ReplaceAll(testkit.Read(t, "../../deploy/examples/alertmanager.yaml"), "http://alerts.example", webhook.URL)
	start(t, testkit.Get(tools.Find("alertmanager")), "--config.file", write(t, "alertmanager.yaml", pace.edit(routing)),
		"--storage.path", t.TempDir(), "--web.listen-address", alertmanager, "--cluster.listen-address=")

	rules := t.TempDir()
	for _, path := range testkit.Glob(t, "../../rules/*.yaml") {
		testkit.Must(os.WriteFile(filepath.Join(rules, filepath.Base(path)), []byte(pace.edit(testkit.Read(t, path))), 0o600))
	}
	var targets []string
	for _, x := range exporters {
		targets = append(targets, x.address)
	}
	p.prometheus = start(t, testkit.Get(tools.Find("prometheus")), "--storage.tsdb.path", t.TempDir(), "--web.listen-address", controlplane.FreeAddress(),
		"--rules.alert.resend-delay", pace.interval, "--config.file", write(t, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: %[1]s, evaluation_interval: %[1]s, external_labels: {cluster: test}}
rule_files: [%[2]s/*.yaml]
alerting: {alertmanagers: [{static_configs: [{targets: [%[3]q]}]}]}
scrape_configs: [{job_name: workload-exporter, honor_labels: true, static_configs: [{targets: %[4]s}]}]
`, pace.interval, rules, alertmanager, testkit.Get(json.Marshal(targets)))))
	return p
}

func (p *pager) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	var message message
	if err := json.NewDecoder(request.Body).Decode(&message); err != nil {
		p.t.Error(err)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for i := range message.Alerts {
		alert := &message.Alerts[i]
		alert.Labels["status"], alert.Labels["receiver"], alert.received = alert.Status, message.Receiver, time.Now()
	}
	p.delivered = append(p.delivered, message)
}

func (p *pager) received() []message {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.delivered)
}

// threads returns the statuses of each thread's messages, less those about the exporter.
func (p *pager) threads() map[string][]string {
	threads := map[string][]string{}
	for _, message := range p.received() {
		if !strings.HasPrefix(message.Alerts[0].Labels["alertname"], "WorkloadExporter") {
			threads[message.thread()] = append(threads[message.thread()], message.Status)
		}
	}
	return threads
}

// awaitAllClosed returns how often each thread was opened.
func (p *pager) awaitAllClosed() (opened map[string]int) {
	p.t.Helper()
	if err := p.prometheus.Await(p.t.Context(), p.timeout, func() error {
		opened = map[string]int{}
		for thread, statuses := range p.threads() {
			if statuses[len(statuses)-1] != "resolved" {
				return fmt.Errorf("%s is still open", thread)
			}
			opened[thread] = len(slices.Compact(statuses)) / 2
		}
		return nil
	}); err != nil {
		p.t.Fatal(err)
	}
	return opened
}

// find returns the first notification with some labels, written as in package expect, and all that have come.
func (p *pager) find(labels string) (first *notification, all []notification) {
	for _, message := range p.received() {
		all = append(all, message.Alerts...)
	}
	for _, alert := range all {
		if testkit.Check([]testkit.Series{testkit.Alert(alert.Labels, alert.Annotations)}, "ALERTS{"+labels+"} 1") == nil {
			return &alert, all
		}
	}
	return nil, all
}

func (p *pager) await(labels string) (found *notification) {
	p.t.Helper()
	if err := p.prometheus.Await(p.t.Context(), p.timeout, func() error {
		var all []notification
		if found, all = p.find(labels); found == nil {
			return fmt.Errorf("no notification with %s among %v", labels, all)
		}
		return nil
	}); err != nil {
		p.t.Fatal(err)
	}
	return found
}

func (p *pager) assertNever(labels string) {
	p.t.Helper()
	if found, _ := p.find(labels); found != nil {
		p.t.Errorf("a receiver got %v", *found)
	}
}
