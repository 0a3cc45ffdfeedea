//go:build e2e

package agreement

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const servicesPerCase = 6

// served is a namespace with one workload, and Services that are all meant for it.
type served struct {
	Cluster
	namespace string
	services  []*corev1.Service
	// sorts names what is unusual about it.
	sorts []string
}

func newServed(random *rand.Rand, namespace string) *served {
	s := &served{namespace: namespace}
	s.Namespace(namespace)
	port := func(name string, number int32) corev1.ContainerPort {
		return corev1.ContainerPort{Name: name, ContainerPort: number, Protocol: Pick(random, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP)}
	}
	options := []Option{Label("tier", "front"), Requests("cpu", "1m")}
	if !oneIn(random, 4) {
		options = append(options, Ports(port("http", 8080)))
	}
	if oneIn(random, 3) {
		options = append(options, InitContainer("helper", oneIn(random, 2), "1m", port("admin", 9000)))
	}
	stateful := oneIn(random, 3)
	if stateful {
		s.StatefulSet(namespace+"/web", 2, options...)
	} else {
		s.Remove(s.Deployment(namespace+"/web", 2, options...).ReplicaSets[0])
	}
	for i := range 1 + random.IntN(2) {
		service := s.Service(namespace+"/"+[]string{"web", "second"}[i], Pick(random, "web", "web", "web", "wbe"))
		spec := &service.Spec
		spec.Selector["tier"], spec.Ports = "front", nil
		for number := range int32(1 + random.IntN(2)) {
			spec.Ports = append(spec.Ports, corev1.ServicePort{
				Name: fmt.Sprint("p", number), Port: 80 + number, Protocol: port("", 0).Protocol,
				TargetPort: intstr.Parse(Pick(random, "http", "http", "admin", "grpc", "proxy", "8080", "8081")),
			})
		}
		switch sort := Pick(random, "plain", "plain", "headless", "selector-less", "per-pod"); {
		case sort == "headless":
			spec.ClusterIP, s.sorts = corev1.ClusterIPNone, append(s.sorts, sort)
		case sort == "selector-less" && i == 1:
			spec.Selector, s.sorts = nil, append(s.sorts, sort)
		case sort == "per-pod" && stateful && spec.Selector["app"] == "web":
			spec.Selector["statefulset.kubernetes.io/pod-name"], s.sorts = fmt.Sprint("web-", random.IntN(3)), append(s.sorts, sort)
		}
		s.services = append(s.services, service)
	}
	return s
}

// TestServices lets the EndpointSlice controller say where each Service leads.
func TestServices(t *testing.T) {
	counts := tally{}
	for seeds := range batches() {
		inWorld(t, fmt.Sprint(seeds[0]), func(w *world) {
			node := (&Cluster{}).Node("only", "")
			node.Status.Allocatable["pods"] = Resources("pods", "10000")["pods"]
			w.create(node)
			testkit.Must(w.Inject(w.ctx, corev1.Container{Name: "istio-proxy", Image: "proxy", Ports: []corev1.ContainerPort{{Name: "proxy", ContainerPort: 15090}}}))
			var cases []*served
			for _, seed := range seeds {
				for i, random := 0, seeded(seed); i < servicesPerCase; i++ {
					one := newServed(random, fmt.Sprintf("served-%d-%d", seed, i))
					if oneIn(random, 3) {
						one.Objects[0].GetLabels()[controlplane.InjectedLabel], one.sorts = "true", append(one.sorts, "injected")
					}
					cases = append(cases, one)
				}
			}
			forEach(cases, func(one *served) { w.create(one.Objects...) })
			pods, byNamespace := w.awaitEndpoints(cases)
			x := w.exporter("served")
			verdicts := map[string]collector.Finding{}
			for _, found := range testkit.Get(x.Evaluate(io.Discard)) {
				if found.Problem == "Unreachable" {
					verdicts[found.Namespace] = found
				}
			}
			for _, one := range cases {
				found, alerts := verdicts[one.namespace]
				truth := truthOf(pods[one.namespace][0], byNamespace[one.namespace])
				counts[fmt.Sprint(truth, ", alert: ", alerts)]++
				for _, sort := range one.sorts {
					counts[sort]++
				}
				if truth == noEndpoint && !alerts || truth == declaredEndpoint && alerts {
					t.Errorf("%s has %s, and the finding is %+v", one.namespace, truth, found)
				}
			}
		})
	}
	counts.log(t)
	counts.require(t, *caseCount/5, noEndpoint+", alert: true", declaredEndpoint+", alert: false", "headless", "selector-less", "per-pod", "injected")
}

const (
	noEndpoint       = "no endpoint"
	declaredEndpoint = "an endpoint at a declared port"
	otherEndpoint    = "endpoints only at ports that are not declared"
)

func truthOf(pod corev1.Pod, endpoints []discoveryv1.EndpointSlice) string {
	truth := noEndpoint
	for _, slice := range endpoints {
		for _, port := range slice.Ports {
			if len(slice.Endpoints) == 0 {
				continue
			}
			truth = otherEndpoint
			for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
				if slices.ContainsFunc(container.Ports, func(declared corev1.ContainerPort) bool {
					return declared.ContainerPort == *port.Port && declared.Protocol == *port.Protocol
				}) {
					return declaredEndpoint
				}
			}
		}
	}
	return truth
}

// awaitEndpoints returns the pods and the slices of each namespace, once every pod is Ready and is an endpoint of each Service that selects it.
func (w *world) awaitEndpoints(cases []*served) (pods map[string][]corev1.Pod, endpoints map[string][]discoveryv1.EndpointSlice) {
	w.await(func() string {
		pods, endpoints = map[string][]corev1.Pod{}, map[string][]discoveryv1.EndpointSlice{}
		for _, pod := range w.pods() {
			if pod.Status.Phase == corev1.PodRunning {
				pods[pod.Namespace] = append(pods[pod.Namespace], pod)
			}
		}
		listed := map[string]int{}
		for _, slice := range testkit.Get(w.Client.DiscoveryV1().EndpointSlices("").List(w.ctx, metav1.ListOptions{})).Items {
			endpoints[slice.Namespace] = append(endpoints[slice.Namespace], slice)
			listed[slice.Namespace+"/"+slice.Labels[discoveryv1.LabelServiceName]] += len(slice.Endpoints)
		}
		for _, one := range cases {
			if len(pods[one.namespace]) < 2 {
				return "the pods of " + one.namespace
			}
			for _, service := range one.services {
				selected := 0
				for _, pod := range pods[one.namespace] {
					if service.Spec.Selector != nil && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
						selected++
					}
				}
				if listed[one.namespace+"/"+service.Name] != selected {
					return "the endpoints of " + one.namespace
				}
			}
		}
		return ""
	})
	return pods, endpoints
}
