package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestTheShortcutAgreesWithPlayingItOut(t *testing.T) {
	var deadlocked, spared int
	const seeds = 1000
	for seed := range uint64(seeds) {
		c, fixed := randomCluster(rand.New(rand.NewPCG(seed, 0))), seed%4 != 0
		short, plain := worldOf(c, fixed), worldOf(c, fixed)
		plain.noShortcut = true
		got, finished := short.Deadlocks(short.named("web"))
		want, played := plain.Deadlocks(plain.named("web"))
		if !finished || !played || summary(got) != summary(want) {
			t.Errorf("seed %d: the shortcut gives %s (%t), and the play %s (%t)", seed, summary(got), finished, summary(want), played)
		}
		if summary(want) != "" {
			deadlocked++
		} else if short.steps > plain.steps {
			spared++
		}
	}
	if min(deadlocked, spared) < seeds/10 {
		t.Errorf("the cases are lopsided: %d deadlock, and the shortcut spares %d a play", deadlocked, spared)
	}
}

// A shard judges only some workloads, so no answer may depend on those that came before.
func TestAWorkloadsVerdictDoesNotDependOnTheOthers(t *testing.T) {
	c, names := nodes(210)
	for i := range 12 {
		c.Deployment(fmt.Sprint("shop/w", i), 20, Requests("cpu", "3"), Spread(zone), Beside(zone, fmt.Sprint("w", i))).Rolling("1", "0").On(names[i*15 : i*15+15]...)
	}
	shared := worldOf(c, true)
	for _, workload := range shared.Workloads {
		alone := worldOf(c, true)
		got, _ := shared.Deadlocks(workload)
		want, _ := alone.Deadlocks(alone.named(workload.Name))
		if summary(got) != summary(want) || shared.steps != alone.steps || alone.steps == shareOf(workload) {
			t.Errorf("%v: %s with %d steps left, but alone %s with %d", workload.ID, summary(got), shared.steps, summary(want), alone.steps)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	for name, test := range map[string]struct {
		build    func(c *Cluster, names []string)
		want     string
		finished bool
	}{
		"a prediction that does not fit is left out": {func(c *Cluster, names []string) {
			c.Deployment("shop/web", 1800, Spread(zone), Spread(host)).On(slices.Concat(names, names)...)
		}, "", false},
		"a present deadlock comes first": {func(c *Cluster, names []string) {
			web := c.Deployment("shop/web", 900, Requests("cpu", "5"), Spread(zone), Spread(host), AntiAffinity(host, PerRevision)).Rolling("1", "0")
			web.On(names...)
			web.Update(Image("v2")).Pending(time.Hour, "900 Insufficient cpu")
		}, "[InsufficientResources present=true", false},
		"a large workload with a port is judged in full": {func(c *Cluster, names []string) {
			c.Deployment("shop/web", 1500, HostPort(80)).On(names...)
		}, "[PortConflict present=false predicted=true required=601]", true},
		"declared replicas buy no steps": {func(c *Cluster, names []string) {
			c.Deployment("shop/web", math.MaxInt32).On(names[0])
		}, "", false},
	} {
		c, names := nodes(900)
		test.build(c, names)
		w := worldOf(c, true)
		got, finished := w.Deadlocks(w.named("web"))
		if !strings.HasPrefix(summary(got), test.want) || (test.want == "") != (summary(got) == "") || finished != test.finished {
			t.Errorf("%s: got %q, finished %t", name, summary(got), finished)
		}
		if w.steps < -shareOf(w.named("web")) {
			t.Errorf("%s: it overdrew its share by %d steps", name, -w.steps)
		}
	}
}

func TestAnotherWorkloadsAntiAffinityDoesNotHideAShortage(t *testing.T) {
	c, _ := nodes(2)
	c.StatefulSet("shop/db", 1, AntiAffinity(host, func(term *corev1.PodAffinityTerm) { term.LabelSelector = App("web") })).On("n1")
	c.Deployment("shop/web", 1, Requests("cpu", "5")).On("n0")
	w := worldOf(c, true)
	if got, _ := w.Deadlocks(w.named("web")); summary(got) != "[InsufficientResources present=false predicted=true required=1]" {
		t.Errorf("got %q", summary(got))
	}
}
