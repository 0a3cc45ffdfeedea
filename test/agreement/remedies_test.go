//go:build e2e

package agreement

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/workloadexporter/workload_exporter/collector"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// cure is a fault of the workload named web, what its remedy must say, and how a person would follow that.
type cure struct {
	build func(p *patient)
	// spoil, if set, runs once the pods are up.
	spoil func(p *patient)
	// says holds parts of the finding. One that starts with "!" must be absent.
	says   []string
	follow func(p *patient)
	// recovered replaces the usual end, which is a Complete workload with no problem but a prediction.
	recovered string
}

// patient is the site of one cure. It has one node in each of the zones a and b, unless its build says otherwise.
type patient struct {
	*site
	cure
	w        *world
	story    string
	workload Object
	// finding is what the exporter says now, and followed what it said when it was last obeyed.
	finding, followed string
}

// TestRemedies does what each remedy says, and sees the workload recover.
func TestRemedies(t *testing.T) {
	inWorld(t, "cures", func(w *world) {
		var patients []*patient
		for i, story := range slices.Sorted(maps.Keys(cures)) {
			p := &patient{site: newSite(fmt.Sprint("cure-", i)), cure: cures[story], w: w, story: story}
			p.addNode("a")
			p.addNode("b")
			p.build(p)
			patients = append(patients, p)
		}
		forEach(patients, func(p *patient) { w.create(p.Objects...) })
		w.awaitStorageAndQuotas()
		forEach(patients, func(p *patient) { w.create(p.workload) })
		w.rest(w.provision)
		forEach(patients, func(p *patient) {
			if p.spoil != nil {
				p.spoil(p)
			}
		})
		w.rest(w.provision)
		if well := len(patients) - len(w.examine(patients)); well > 0 {
			w.t.Errorf("%d workloads are well before any remedy", well)
		}
		for _, p := range patients {
			w.t.Run(p.story, func(t *testing.T) { testkit.Says(t, p.finding, p.says...) })
		}
		w.treat(patients)
	})
}

// treat follows a remedy again whenever it gives a new command, as one that goes pod by pod does.
func (w *world) treat(patients []*patient) {
	const rounds = 20 // the scheduler waits up to ten seconds before it tries a pod again
	for round := 0; round < rounds && len(patients) > 0; round++ {
		forEach(patients, func(p *patient) {
			if round == 0 || p.stuckPod() != "" && p.finding != p.followed && strings.Contains(p.followed, "one at a time, from the lowest") {
				p.followed = p.finding
				p.follow(p)
			}
		})
		w.rest(w.provision)
		patients = w.examine(patients)
	}
	for _, p := range patients {
		w.t.Errorf("%s: after following %q, it is left with %q", p.story, p.followed, p.finding)
	}
}

// examine judges the cluster as if it stood still for an hour, which is past every deadline. It returns those that have not recovered.
func (w *world) examine(patients []*patient) (unwell []*patient) {
	config := collector.DefaultConfig()
	config.Snapshots, config.Stdin, config.Now = []string{"-"}, bytes.NewReader(w.dump()), time.Now().Add(time.Hour)
	var metrics strings.Builder
	findings := testkit.Get(w.load(config).Evaluate(&metrics))
	series := testkit.Parse(metrics.String())
	for _, p := range patients {
		p.finding = ""
		for _, found := range findings {
			if found.Namespace == p.name && found.Name == "web" && found.Problem != "RolloutWillDeadlock" {
				p.finding += found.Evidence + " " + found.Remedy + "\n"
			}
		}
		own := slices.DeleteFunc(slices.Clone(series), func(s testkit.Series) bool { return s.Labels["namespace"] != p.name || s.Labels["workload"] != "web" })
		well := p.finding == "" && testkit.Check(own, `workload_condition{condition="Complete"} 1`) == nil
		if p.recovered != "" {
			well = testkit.Check(own, p.recovered) == nil
		}
		if !well {
			unwell = append(unwell, p)
		}
	}
	return unwell
}

func (p *patient) deployment(replicas int32, options ...Option) {
	p.workload = (&Cluster{}).Deployment(p.name+"/web", replicas, slices.Concat([]Option{p.inPool()}, options)...).Deployment
}

func (p *patient) statefulSet(replicas int32, options ...Option) *StatefulSet {
	set := (&Cluster{}).StatefulSet(p.name+"/web", replicas, slices.Concat([]Option{p.inPool()}, options)...)
	p.workload = set.StatefulSet
	return set
}

// disk adds a claim whose volume is in a zone, or on a node.
func (p *patient) disk(claim, key, value string) {
	p.addClaim(claim, p.addVolume(corev1.ReadWriteOnce, key, value))
}

// lateClass adds a class that binds late, under the site's name.
func (p *patient) lateClass() string {
	return p.StorageClass(p.name, storagev1.VolumeBindingWaitForFirstConsumer).Name
}

// fill leaves a node with half a CPU.
func (p *patient) fill(node int) { p.pin("filler", p.nodes[node].Name, Requests("cpu", "7500m")) }

func (p *patient) newNode(zoneName string, changes ...func(*corev1.Node)) {
	node := p.addNode(zoneName)
	for _, change := range changes {
		change(node)
	}
	p.w.create(node)
}

// change applies a strategic merge patch to the workload.
func (p *patient) change(patch string) {
	resource := strings.ToLower(KindOf(p.workload)) + "s"
	testkit.Must(p.w.Client.AppsV1().RESTClient().Patch(types.StrategicMergePatchType).Namespace(p.name).Resource(resource).Name("web").Body([]byte(patch)).Do(p.w.ctx).Error())
}

func (p *patient) changePodSpec(spec string) {
	p.change(`{"spec": {"template": {"spec": ` + spec + `}}}`)
}

var deleteCommand = regexp.MustCompile(`kubectl -n \S+ delete pod ([\w-]+)`)

// stuckPod is the one that the finding gives a command to delete, or "".
func (p *patient) stuckPod() string {
	if match := deleteCommand.FindStringSubmatch(p.finding); match != nil {
		return match[1]
	}
	return ""
}

// deleteStuckPod gives the controller time to see a new template first, as typing a second command does.
func (p *patient) deleteStuckPod() {
	p.w.await(func() string {
		if set := testkit.Get(p.w.Client.AppsV1().StatefulSets(p.name).Get(p.w.ctx, "web", metav1.GetOptions{})); set.Generation != set.Status.ObservedGeneration {
			return "the StatefulSet's controller"
		}
		return ""
	})
	p.deletePod(p.stuckPod())
}

func (p *patient) deletePod(name string) {
	testkit.Must(p.w.Client.CoreV1().Pods(p.name).Delete(p.w.ctx, name, metav1.DeleteOptions{}))
}

func (p *patient) podsOf(app string) []corev1.Pod {
	return testkit.Get(p.w.Client.CoreV1().Pods(p.name).List(p.w.ctx, metav1.ListOptions{LabelSelector: "app=" + app})).Items
}

func (p *patient) deleteOneOf(app string) { p.deletePod(p.podsOf(app)[0].Name) }

func (p *patient) deleteClaim(name string) {
	testkit.Must(p.w.Client.CoreV1().PersistentVolumeClaims(p.name).Delete(p.w.ctx, name, metav1.DeleteOptions{}))
}

func (p *patient) makeClaimAgain(name, class string) {
	p.deleteClaim(name)
	p.w.await(func() string {
		if _, err := p.w.Client.CoreV1().PersistentVolumeClaims(p.name).Get(p.w.ctx, name, metav1.GetOptions{}); err == nil {
			return "claim " + name + " to go"
		}
		return ""
	})
	p.w.create((&Cluster{}).PendingClaim(p.name+"/"+name, class))
}
