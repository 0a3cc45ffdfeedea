package dump

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Contents says what dumps hold and lack.
type Contents struct {
	Notes
	// Present holds the kinds of which there is an object.
	Present cluster.KindSet
	// Referenced holds the kinds that other objects point to. Needed holds those of them on which a verdict depends.
	Referenced, Needed cluster.KindSet
	// Custom holds the custom resources that have an object, and says whether each of those gave its replica count.
	Custom map[convert.CustomResource]bool
	// Newest is the newest moment that the dumps show has passed, or 0. It ignores the word of FastNodes.
	Newest    cluster.Time
	FastNodes []FastNode
}

type loader struct {
	Contents
	sink   *convert.Sink
	custom []convert.CustomResource
	// versions holds each object's resourceVersion, so that the newer of two copies wins in either order.
	versions [cluster.KindCount]map[cluster.KeyDigest]uint64
	// generations holds, for each DaemonSet, the template generation that it or one of its pods has shown.
	generations map[cluster.Key]string
	moments     moments
}

func newLoader(sink *convert.Sink, custom []convert.CustomResource) *loader {
	l := &loader{sink: sink, custom: custom, generations: map[cluster.Key]string{}, moments: moments{nodes: map[string]nodeMoment{}}}
	l.Custom = map[convert.CustomResource]bool{}
	for kind := range l.versions {
		l.versions[kind] = map[cluster.KeyDigest]uint64{}
	}
	return l
}

// Load writes the objects of one or more dumps to the sink.
func Load(paths []string, stdin io.Reader, sink *convert.Sink, custom []convert.CustomResource) (Contents, error) {
	l := newLoader(sink, custom)
	reader := Reader{Stdin: stdin, Visit: l.visit}
	for _, path := range paths {
		if err := reader.Read(path); err != nil {
			return Contents{}, err
		}
	}
	l.Notes = reader.Notes
	l.Newest, l.FastNodes = l.moments.newest()
	if l.Present|l.Listed|l.Refused == 0 && len(l.Custom) == 0 {
		message := "the dump holds no Pods, Nodes, workloads or other objects that the exporter reads"
		if l.LastKind != "" {
			message += fmt.Sprintf("; its last object is of kind %q", l.LastKind)
		}
		if len(l.Unchecked) > 0 {
			message += fmt.Sprintf("; %s cannot be read: %v", l.Unchecked[0].Name, l.Unchecked[0].Cause)
		}
		return Contents{}, errors.New(message)
	}
	return l.Contents, nil
}

func (l *loader) visit(found Object) (wanted bool, err error) {
	kind, builtIn := cluster.LookupKind(found.APIVersion, found.Kind)
	if found.Kind == cluster.KindEvent.String() && (builtIn || cluster.APIGroup(found.APIVersion) == eventsv1.GroupName) {
		return true, l.addEvent(found)
	}
	if !builtIn {
		return l.addCustom(found)
	}
	object := kind.New()
	if err := decode(found.JSON, object); err != nil {
		return true, err
	}
	if found.Bundled && neverApplied(kind, object, found.JSON) {
		return false, nil
	}
	return true, l.add(kind, object)
}

var statusField = regexp.MustCompile(`"status"\s*:\s*\{\s*"`)

// neverApplied recognises the manifests that bundles copy from hosts, such as those of static pods. They would pass for pods that are down.
func neverApplied(kind cluster.Kind, object cluster.Object, raw []byte) bool {
	return (kind == cluster.KindPod || cluster.WorkloadKinds.Has(kind)) && object.GetUID() == "" && object.GetResourceVersion() == "" &&
		object.GetCreationTimestamp().Time.IsZero() && !statusField.Match(raw)
}

func (l *loader) add(kind cluster.Kind, object cluster.Object) error {
	if object.GetName() == "" {
		return ErrNoName
	}
	switch {
	case !kind.Namespaced():
		object.SetNamespace("")
	case object.GetNamespace() == "":
		object.SetNamespace(metav1.NamespaceDefault)
	}
	if !l.isNewest(kind, convert.Key(object), object) {
		return nil
	}
	referenced := references(object)
	l.Present, l.Referenced, l.Needed = l.Present|cluster.Kinds(kind), l.Referenced|referenced, l.Needed|l.needed(object, referenced)
	if !kind.Optional() { // a verdict must not hang on whether the dump has these
		l.moments.see(object)
	}
	l.sink.Put(kind, object)
	return nil
}

func (l *loader) isNewest(kind cluster.Kind, key cluster.Key, object metav1.Object) bool {
	version, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64) // without one, the later copy wins
	digest := key.Digest()
	newest := l.versions[kind][digest]
	if version > newest {
		l.versions[kind][digest] = version
	}
	return version >= newest
}

// addEvent takes an Event of either API. The sink keeps the newest for each object and topic.
func (l *loader) addEvent(found Object) error {
	var either struct {
		corev1.Event
		Regarding               *corev1.ObjectReference `json:"regarding"`
		Note                    string                  `json:"note"`
		DeprecatedLastTimestamp metav1.Time             `json:"deprecatedLastTimestamp"`
	}
	if err := decode(found.JSON, &either); err != nil {
		return err
	}
	if either.Regarding != nil {
		either.InvolvedObject, either.Message, either.LastTimestamp = *either.Regarding, either.Note, either.DeprecatedLastTimestamp
	}
	l.Present |= cluster.Kinds(cluster.KindEvent)
	l.sink.Put(cluster.KindEvent, &either.Event)
	return nil
}

func (l *loader) addCustom(found Object) (wanted bool, err error) {
	kind := schema.FromAPIVersionAndKind(found.APIVersion, found.Kind)
	for _, resource := range l.custom {
		if !resource.Holds(kind) {
			continue
		}
		var object unstructured.Unstructured
		if err := kubejson.Unmarshal(found.JSON, &object.Object); err != nil {
			return true, err
		}
		if object.GetName() == "" {
			return true, ErrNoName
		}
		object.SetGroupVersionKind(kind) // an item of a typed list names none
		if object.GetNamespace() == "" {
			object.SetNamespace(metav1.NamespaceDefault)
		}
		if l.isNewest(cluster.KindCustom, resource.Key(&object), &object) {
			counted, seen := l.Custom[resource]
			l.Custom[resource] = l.sink.PutCustom(resource, &object) && (counted || !seen)
		}
		return true, nil
	}
	return false, nil
}
