//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/prometheus/procfs"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/fixture"
)

// contender is a program under measurement.
type contender struct {
	binary    string
	args      func(address string) []string
	resources int
	// unreadyPods reads one line of a scrape and returns how many unready pods it shows.
	unreadyPods func(line []byte) int
}

func workloadExporter(binary string) contender {
	return contender{
		binary: binary, resources: 20,
		args:        func(address string) []string { return []string{"--web.listen-address", address} },
		unreadyPods: func(line []byte) int { return valueOf("workload_unavailable_pods{", line) },
	}
}

// valueOf returns a sample's value if its line starts with the prefix, or else 0.
func valueOf(prefix string, line []byte) int {
	if !bytes.HasPrefix(line, []byte(prefix)) {
		return 0
	}
	value, _ := strconv.Atoi(string(line[bytes.LastIndexByte(line, ' ')+1:]))
	return value
}

func kubeStateMetrics(binary string) contender {
	// The same kinds, less ControllerRevisions and Events, which it cannot read, and budgets and quotas.
	const resources = "nodes,namespaces,pods,deployments,replicasets,replicationcontrollers,statefulsets,daemonsets," +
		"jobs,cronjobs,persistentvolumeclaims,persistentvolumes,storageclasses,services,horizontalpodautoscalers"
	return contender{
		binary: binary, resources: 15,
		args: func(address string) []string {
			return []string{
				"--resources", resources, "--enable-gzip-encoding", "--host=127.0.0.1", "--port", strconv.Itoa(controlplane.Port(address)),
				"--telemetry-host=127.0.0.1", "--telemetry-port", strconv.Itoa(controlplane.Port(controlplane.FreeAddress())),
				"--server-write-timeout=10m",
			}
		},
		unreadyPods: func(line []byte) int {
			if bytes.HasPrefix(line, []byte("kube_pod_status_ready{")) && bytes.HasSuffix(line, []byte(`condition="false"} 1`)) {
				return 1
			}
			return 0
		},
	}
}

type figures struct {
	peakMiB, settledMiB, syncCPU, scrapeCPU float64
	series                                  int
}

type bench struct {
	plane   *controlplane.Plane
	etcdURL string
	folder  string
	scale   fixture.Scale
}

// running is a contender that has been started.
type running struct {
	contender
	process procfs.Proc
	proxy   *controlplane.Proxy
	url     string
}

const (
	scrapes      = 6
	changingPods = 100
	// settleTime spans the collection that Go forces every two minutes, after which it returns memory.
	settleTime = 150 * time.Second
)

func (b *bench) measure(ctx context.Context, who contender, streamed bool, between interlude) (figures, error) {
	log.Printf("Measuring %s (streamed lists: %t)", filepath.Base(who.binary), streamed)
	proxy := controlplane.NewProxy(b.plane.Address, !streamed)
	defer proxy.Close()
	kubeconfig, err := b.plane.WriteKubeconfig(proxy.Address(), b.plane.Token)
	if err != nil {
		return figures{}, err
	}
	address := controlplane.FreeAddress()
	child, err := controlplane.StartProcess(kubeconfig+".log", who.binary, append(who.args(address), "--kubeconfig", kubeconfig)...)
	if err != nil {
		return figures{}, err
	}
	defer child.Kill()
	process, err := procfs.NewProc(child.Command.Process.Pid)
	if err != nil {
		return figures{}, err
	}
	// If memory runs out, the kernel should take the contender and not the server that took so long to fill.
	if err := os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", process.PID), []byte("1000"), 0); err != nil {
		return figures{}, err
	}
	result, err := b.exercise(ctx, &running{who, process, proxy, "http://" + address + "/metrics"}, between)
	log.Printf("%+v", result)
	if err != nil {
		return result, fmt.Errorf("%w\n%s", err, child.Log())
	}
	return result, nil
}

// exercise takes a contender through a sync, scrapes, an interlude, a relist and more scrapes.
func (b *bench) exercise(ctx context.Context, r *running, between interlude) (result figures, err error) {
	if result.syncCPU, err = r.awaitSync(ctx); err != nil {
		return result, err
	}
	if result.scrapeCPU, result.series, err = b.scrapeWhileChanging(ctx, r); err != nil {
		return result, err
	}
	if err := between(ctx, r); err != nil {
		return result, err
	}
	settled, err := r.process.NewStatus()
	if err != nil {
		return result, err
	}
	r.proxy.ExpireWatches()
	if _, err := r.awaitSync(ctx); err != nil {
		return result, err
	}
	if _, _, err := b.scrapeWhileChanging(ctx, r); err != nil {
		return result, err
	}
	final, err := r.process.NewStatus()
	result.settledMiB, result.peakMiB = float64(settled.VmRSS)/(1<<20), float64(final.VmHWM)/(1<<20)
	return result, err
}

// interlude is what happens between the first scrapes and the relist.
type interlude func(context.Context, *running) error

func rest(ctx context.Context, _ *running) error { return sleep(ctx, settleTime) }

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

func (r *running) cpu() (float64, error) {
	stat, err := r.process.Stat()
	return stat.CPUTime(), err
}

// awaitSync returns the CPU time used so far, once every resource is watched and the process has gone quiet.
// It does not scrape, which would count towards the sync.
func (r *running) awaitSync(ctx context.Context) (float64, error) {
	const quietCPU, quietFor, patience = 0.05, 5 * time.Second, 20 * time.Minute
	for before, start := -1.0, time.Now(); time.Since(start) < patience; {
		if err := sleep(ctx, quietFor); err != nil {
			return 0, err
		}
		now, err := r.cpu()
		if err != nil || now-before < quietCPU && r.proxy.Watching() >= r.resources {
			return now, err
		}
		before = now
	}
	return 0, errors.New("it did not sync")
}

// scrapeWhileChanging flips the readiness of some pods before each scrape, and fails unless the scrape shows it.
// The CPU time runs from each request to two seconds after it, to include the collection of its garbage.
func (b *bench) scrapeWhileChanging(ctx context.Context, r *running) (cpuPerScrape float64, series int, err error) {
	for round := range scrapes {
		ready := round%2 == 1
		flipped, err := b.setReadiness(ctx, ready)
		if err = errors.Join(err, sleep(ctx, 2*time.Second)); err != nil {
			return 0, 0, err
		}
		before, beforeErr := r.cpu()
		count, unready := 0, 0
		err = r.scrape(ctx, func(line []byte) { count, unready = count+1, unready+r.unreadyPods(line) })
		err = errors.Join(err, sleep(ctx, 2*time.Second))
		after, afterErr := r.cpu()
		if err = errors.Join(beforeErr, err, afterErr); err != nil {
			return 0, 0, err
		}
		if ready && unready != 0 || !ready && unready != flipped {
			return 0, 0, fmt.Errorf("scrape %d shows %d unready pods after %d were set to ready=%t", round, unready, flipped, ready)
		}
		cpuPerScrape, series = cpuPerScrape+(after-before)/scrapes, count
	}
	return cpuPerScrape, series, nil
}

func (b *bench) setReadiness(ctx context.Context, ready bool) (int, error) {
	pods := b.plane.Client.CoreV1().Pods("team-000")
	list, err := pods.List(ctx, metav1.ListOptions{Limit: changingPods})
	if err != nil {
		return 0, err
	}
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
	for i := range list.Items {
		pod := fixture.Pod{Pod: &list.Items[i]}.Condition(corev1.PodReady, status, "", 0)
		if _, err := pods.UpdateStatus(ctx, pod.Pod, metav1.UpdateOptions{FieldManager: "kubelet"}); err != nil {
			return 0, err
		}
	}
	return len(list.Items), nil
}

func (r *running) scrape(ctx context.Context, visit func(sample []byte)) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if !response.Uncompressed {
		return fmt.Errorf("the answer (%s) was not gzipped", response.Status)
	}
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if line := lines.Bytes(); len(line) > 0 && line[0] != '#' {
			visit(line)
		}
	}
	return lines.Err()
}
