package collector

import (
	"fmt"
	"io"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	karpenterDrains  = "karpenter.sh/disrupted"
	autoscalerDrains = "ToBeDeletedByClusterAutoscaler"
)

func addTaint(node *corev1.Node, key string) {
	node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
}

func findingsText(t *testing.T, c *Cluster) (text string) {
	exporter, _ := load(t, c.JSON())
	for _, found := range testkit.Get(exporter.Evaluate(io.Discard)) {
		text += fmt.Sprintln(found.Name, found.Problem, found.Cause, found.Evidence, found.Remedy, found.Detail)
	}
	return text
}

func TestDrainsByAnAutoscaler(t *testing.T) {
	guarded := func(c *Cluster, options ...Option) {
		c.Deployment("shop/web", 1, options...).On("a")
		c.Budget("shop/keep", "web", "", "0")
	}
	kept := func(pod Pod, value string) {
		pod.Born(hour).Annotations = map[string]string{"karpenter.sh/do-not-disrupt": value}
	}
	for name, test := range map[string]struct {
		taint string
		build func(*Cluster)
		want  []string
	}{
		"Karpenter":               {karpenterDrains, func(c *Cluster) { guarded(c) }, []string{"web BlocksDrain", "which Karpenter is draining", "!cordoned"}},
		"cluster-autoscaler":      {autoscalerDrains, func(c *Cluster) { guarded(c) }, []string{"web BlocksDrain", "which cluster-autoscaler is draining"}},
		"a deletion":              {"other", func(c *Cluster) { guarded(c); nodeA(c).DeletionTimestamp = new(Ago(hour)) }, []string{"web BlocksDrain", "which is being deleted"}},
		"a mere candidate":        {"DeletionCandidateOfClusterAutoscaler", func(c *Cluster) { guarded(c) }, []string{"!web BlocksDrain"}},
		"a pod that tolerates it": {karpenterDrains, func(c *Cluster) { guarded(c, Tolerate(karpenterDrains)) }, []string{"!web BlocksDrain"}},
		"the annotation": {karpenterDrains, func(c *Cluster) { kept(c.Deployment("shop/web", 1).On("a"), "true") },
			[]string{"web BlocksDrain DoNotDisrupt", "karpenter.sh/do-not-disrupt-"}},
		"a duration":               {karpenterDrains, func(c *Cluster) { kept(c.Deployment("shop/web", 1).On("a"), "2000000h") }, []string{"DoNotDisrupt"}},
		"a duration that is over":  {karpenterDrains, func(c *Cluster) { kept(c.Deployment("shop/web", 1).On("a"), "30m") }, []string{"!BlocksDrain"}},
		"a value that is neither":  {karpenterDrains, func(c *Cluster) { kept(c.Deployment("shop/web", 1).On("a"), "false") }, []string{"!BlocksDrain"}},
		"the annotation of a Job":  {karpenterDrains, func(c *Cluster) { kept(c.Job("shop/web", hour).On("a"), "true") }, []string{"!BlocksDrain"}},
		"the annotation elsewhere": {autoscalerDrains, func(c *Cluster) { kept(c.Deployment("shop/web", 1).On("a"), "true") }, []string{"!BlocksDrain"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			addTaint(nodeA(c), test.taint)
			test.build(c)
			says(t, findingsText(t, c), test.want...)
		})
	}
}

func TestAnAutoscalersAnswer(t *testing.T) {
	const (
		nominated = "Pod should schedule on: nodeclaim/general-x1"
		atLimit   = "Failed to schedule pod, all available instance types exceed limits for nodepool (NodePool=general)"
	)
	type event struct {
		reason, message string
		ago             time.Duration
	}
	shortages := map[string]func(*Cluster) Pod{
		"room": func(c *Cluster) Pod {
			web := c.Deployment("shop/web", 4, Requests("cpu", "5"))
			web.On("a", "b", "c")
			return web.Pending(hour, noRoom)
		},
		"a port": func(c *Cluster) Pod {
			web := c.Deployment("shop/web", 4, HostPort(80)).Rolling("0", "1")
			web.On("a", "b", "c")
			return web.Pending(hour, noFreePort)
		},
		"a node that is drained": func(c *Cluster) Pod {
			addTaint(nodeA(c), karpenterDrains)
			return c.Deployment("shop/web", 1, NodeSelector(zone, "zone-a")).Pending(hour, "1 node(s) had untolerated taint(s)")
		},
	}
	for name, test := range map[string]struct {
		events []event
		want   []string
	}{
		"on its way":   {[]event{{"Nominated", nominated, minute}}, []string{"Karpenter has a node on its way for it: NodeClaim general-x1.", "describe nodeclaim general-x1"}},
		"long overdue": {[]event{{"Nominated", nominated, 20 * minute}, {"Nominated", nominated, minute}}, []string{"over 15 minutes ago", "general-x1", "!Wait"}},
		"at a limit":   {[]event{{"Nominated", nominated, 5 * minute}, {"FailedScheduling", atLimit, minute}}, []string{"Karpenter adds no node", "Raise spec.limits of NodePool general", "Karpenter says:"}},
		"raised since": {[]event{{"FailedScheduling", atLimit, 5 * minute}, {"Nominated", nominated, minute}, {"FailedScheduling", noRoom, 0}}, []string{"on its way", "!limits"}},
		"a group grows": {[]event{{"TriggeredScaleUp", "pod triggered scale-up: [{pool-1 3->4 (max: 9)}]", minute}},
			[]string{"cluster-autoscaler has a node on its way for it: node group pool-1 is growing."}},
		"unknown words": {[]event{{"NotTriggerScaleUp", "the moon is full", minute}}, []string{"cluster-autoscaler adds no node for it.", "Read its Event", "says: the moon is full"}},
	} {
		for shortage, build := range shortages {
			t.Run(name+"/"+shortage, func(t *testing.T) {
				c := threeNodes()
				pod := build(c)
				for _, event := range test.events {
					if written := c.Warning(pod, event.reason, event.message, event.ago); event.reason != "FailedScheduling" {
						written.Type = corev1.EventTypeNormal
					}
				}
				says(t, findingsText(t, c), append(test.want, "!dd a node", "!: add nodes", "!Add a toleration")...)
				says(t, metricsOf(t, c), "!dd a node", "!Add nodes", "!moon")
			})
		}
	}
}

// fleet is a DaemonSet, and a Deployment with a budget that has a pod on each node.
type fleet struct {
	*play
	agent        *DaemonSet
	web          *Deployment
	agents, webs map[string]Pod
}

func newFleet(p *play) *fleet {
	f := &fleet{p, p.DaemonSet("shop/agent"), p.Deployment("shop/web", 3, Requests("cpu", "5")), map[string]Pod{}, map[string]Pod{}}
	p.Budget("shop/keep", "web", "", "1")
	for _, node := range []string{"a", "b", "c"} {
		f.agents[node], f.webs[node] = f.agent.On(node), f.web.On(node)
	}
	p.begin()
	return f
}

// launch adds a node, which has its daemon before it is Ready.
func (f *fleet) launch(name, like string) {
	node := f.Node(name, named[*corev1.Node](f.Cluster, like).Labels[zone])
	node.CreationTimestamp, node.Status.Conditions[0].Status = Ago(f.now()), corev1.ConditionFalse
	addTaint(node, corev1.TaintNodeNotReady)
	f.agents[name] = f.agent.On(name).Waiting("ContainerCreating", f.now())
	f.wait(90 * time.Second)
	node.Status.Conditions[0].Status, node.Spec.Taints = corev1.ConditionTrue, nil
	f.boot(10*time.Second, f.agents[name])
}

// retire takes a drained node away. Its machine is off for a while before the objects go.
func (f *fleet) retire(name string) {
	node := named[*corev1.Node](f.Cluster, name)
	node.DeletionTimestamp = new(Ago(f.now()))
	f.wait(40 * time.Second)
	Kill(node)
	f.agents[name].Unready(f.now())
	f.wait(40 * time.Second)
	f.remove(node)
	f.agent.Status.DesiredNumberScheduled--
	f.wait(40 * time.Second)
	f.remove(f.agents[name])
}

// replaceNodes replaces one node after another, for well over the longest wait of an alert.
func replaceNodes(mark func(*corev1.Node), launchFirst bool) func(*play) {
	return func(p *play) {
		f, nodes := newFleet(p), []string{"a", "b", "c"}
		for i := range 10 {
			old, next := nodes[i], fmt.Sprint("n", i)
			nodes = append(nodes, next)
			if mark(named[*corev1.Node](p.Cluster, old)); launchFirst {
				f.launch(next, old)
			} else {
				waiting := f.web.Pending(p.now(), noRoom)
				p.stop(gracePeriod, f.webs[old])
				f.launch(next, old)
				p.remove(waiting)
			}
			f.webs[next] = f.web.On(next).Waiting("ContainerCreating", p.now())
			if launchFirst {
				p.stop(gracePeriod, f.webs[old])
			}
			p.boot(20*time.Second, f.webs[next])
			f.retire(old)
		}
	}
}

func TestTimelinesOfAnAutoscaledCluster(t *testing.T) {
	byKarpenter := func(node *corev1.Node) { addTaint(node, karpenterDrains) }
	perform(t, map[string]func(*play){
		"consolidation is quiet":             replaceNodes(byKarpenter, true),
		"a spot node's replacement is quiet": replaceNodes(byKarpenter, false),
		"a surge upgrade is quiet":           replaceNodes(Cordon, true),
		"a drain that stays blocked warns": func(p *play) {
			p.Deployment("shop/web", 1).On("a")
			p.Budget("shop/keep", "web", "1", "")
			p.begin()
			p.expect("WorkloadBlocksDrain", 16*minute)
			byKarpenter(nodeA(p.Cluster))
			p.wait(25 * minute)
		},
	})
}
