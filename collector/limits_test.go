package collector

import (
	"fmt"
	"math"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestAnOddObjectIsCutShortCountedAndNamedOnce(t *testing.T) {
	manyResources := func(prefix string, count int) Option {
		var pairs []string
		for i := range count {
			pairs = append(pairs, fmt.Sprintf("example.com/%s-%d", prefix, i), "1")
		}
		return Requests(pairs...)
	}
	for name, build := range map[string]func(*Cluster){
		"an owner's name": func(c *Cluster) {
			owner, _ := c.Custom("example.com/v1", "Thing", "shop/"+strings.Repeat("x", 300_000))
			c.Objects = c.Objects[:len(c.Objects)-1]
			Own(owner, c.Bare("shop/odd").On("a").Pod)
		},
		"resources": func(c *Cluster) { c.Bare("shop/odd", manyResources("r", 1000)).On("a") },
		"terms": func(c *Cluster) {
			var terms []Option
			for i := range 200 {
				terms = append(terms, AntiAffinity(fmt.Sprint("key-", i)))
			}
			c.Bare("shop/odd", terms...).On("a")
		},
		"the namespaces of a term": func(c *Cluster) {
			c.Bare("shop/odd", AntiAffinity(zone, func(term *corev1.PodAffinityTerm) {
				for i := range 5000 {
					term.Namespaces = append(term.Namespaces, fmt.Sprint("n", i))
				}
			})).On("a")
		},
		"series": func(c *Cluster) {
			_, pods := c.Custom("example.com/v1", "Thing", "shop/odd")
			for i := range 200 {
				pod := pods.On("a")
				template := corev1.PodTemplateSpec{Spec: pod.Spec}
				manyResources(fmt.Sprint(i), 20)(&template)
				pod.Born(Age).Unready(hour)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeNodes()
			c.Deployment("shop/web", 1).On("b")
			build(c)
			exporter, log := load(t, c.JSON())
			text(t, exporter)
			metrics := text(t, exporter)
			check(t, metrics, `workload_exporter_errors_total{reason="OverLimit"} 1
				workload_condition{workload="web",condition="Complete"} 1`)
			if strings.Count(log.String(), "over a limit") != 1 || !strings.Contains(log.String(), "odd") || log.Len() > 2000 {
				t.Errorf("the log is:\n%.2000s", log)
			}
			if series := strings.Count(metrics, `workload="odd"`); series > 10_000+10 {
				t.Errorf("%d series", series)
			}
			for line := range strings.Lines(metrics) {
				if len(line) > 2*1024 {
					t.Fatalf("a line has %d bytes", len(line))
				}
			}
		})
	}
}

func TestLongLabelValuesStayDistinct(t *testing.T) {
	c := &Cluster{}
	for _, name := range []string{"a", "b"} {
		c.Node(name, strings.Repeat("z", 5000)+name)
	}
	c.Deployment("shop/web", 2).On("a", "b")
	exporter, _ := load(t, c.JSON())
	assertTextEqualsRegistry(t, exporter)
	if size := len(text(t, exporter)); strings.Contains(text(t, exporter), strings.Repeat("z", 1024)) {
		t.Errorf("a label is not cut short, in %d bytes", size)
	}
}

func TestTheLargestReplicaCountIsJudgedByThePodsThatExist(t *testing.T) {
	for _, surge := range []string{"1", "25%"} {
		scenario(t, "maxSurge "+surge, func(c *Cluster) string {
			other := func(term *corev1.PodAffinityTerm) { term.LabelSelector = App("other") }
			c.Deployment("shop/web", math.MaxInt32, AntiAffinity(hostname, other)).Rolling(surge, "0").On("a")
			return `workload_replicas_desired{workload="web"} 2147483647`
		})
	}
}
