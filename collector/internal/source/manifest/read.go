// Package manifest reads a release, and applies it to a snapshot.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/json"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/admission"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/dump"
)

// Release is what some manifests hold.
type Release struct {
	// Skipped says in phrases what cannot be judged, and Unjudged repeats those that may run pods. PassedOver names the files that were not read.
	Skipped, Unjudged, PassedOver []string

	namespace string
	custom    []convert.CustomResource
	// objects holds the last of each name, as applying them in order would leave it.
	objects     map[objectID]cluster.Object
	autoscalers map[objectID]*autoscalingv2.HorizontalPodAutoscalerSpec // by their target
	budgets     map[string][]cluster.Selector                           // by namespace
	// named holds the objects of every kind, and policed the namespaces whose rules of admission may change.
	named   map[namedObject]bool
	policed map[string]bool
	answers map[objectID]admission.Answer
}

type namedObject struct {
	kind string
	cluster.Key
}

type objectID struct {
	kind cluster.Kind
	cluster.Key
}

func (id objectID) String() string { return id.kind.String() + " " + id.Key.String() }

// sorted returns the objects of some kinds in a fixed order.
func (r *Release) sorted(kinds cluster.KindSet) []objectID {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(r.objects)), func(id objectID) bool { return !kinds.Has(id.kind) })
	slices.SortFunc(ids, func(a, b objectID) int { return cmp.Or(cmp.Compare(a.kind, b.kind), a.Compare(b.Key)) })
	return ids
}

// releaseKinds are those that can change a verdict about a release.
var releaseKinds = cluster.WorkloadKinds | cluster.Kinds(cluster.KindDisruptionBudget, cluster.KindQuota,
	cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass, cluster.KindNamespace, cluster.KindService,
	cluster.KindLimitRange, cluster.KindPriorityClass, cluster.KindRuntimeClass)

// Read reads manifests. Objects that name no namespace go into the one given.
func Read(paths []string, stdin io.Reader, namespace string, custom []convert.CustomResource) (*Release, error) {
	release := &Release{
		namespace: namespace, custom: custom, budgets: map[string][]cluster.Selector{},
		objects: map[objectID]cluster.Object{}, autoscalers: map[objectID]*autoscalingv2.HorizontalPodAutoscalerSpec{},
		named: map[namedObject]bool{}, policed: map[string]bool{}, answers: map[objectID]admission.Answer{},
	}
	reader := dump.Reader{Stdin: stdin, Manifests: true, Visit: func(object dump.Object) (bool, error) { return true, release.visit(object) }}
	for _, path := range paths {
		if err := reader.Read(path); err != nil {
			return nil, err
		}
	}
	for id, object := range release.objects {
		if id.kind != cluster.KindDisruptionBudget {
			continue
		}
		if budget, selects := convert.Record(object).(*cluster.DisruptionBudget); selects {
			release.budgets[id.Namespace] = append(release.budgets[id.Namespace], budget.Selector)
		}
	}
	release.PassedOver = reader.Skipped
	return release, nil
}

func (r *Release) visit(found dump.Object) error {
	if err := checkType(found.APIVersion, found.Kind); err != nil {
		return err
	}
	found.Namespace = cmp.Or(found.Namespace, r.namespace)
	kind, builtIn := cluster.LookupKind(found.APIVersion, found.Kind)
	if builtIn && !kind.Namespaced() {
		found.Namespace = metav1.NamespaceNone
	}
	var metadata metav1.PartialObjectMetadata
	_ = json.UnmarshalCaseSensitivePreserveInts(found.JSON, &metadata) // a kind that is read reports its own errors
	if !hookOf(metadata.Annotations).runs() {
		return nil
	}
	r.named[namedObject{found.Kind, found.Key}] = true
	switch {
	case builtIn && releaseKinds.Has(kind):
		return r.add(kind, found)
	case builtIn && kind == cluster.KindAutoscaler:
		return r.addAutoscaler(found)
	case builtIn && kind == cluster.KindPod, !builtIn && r.isCustomWorkload(found):
		r.cannotJudge(fmt.Sprintf("%s %s", found.Kind, found.Key))
	}
	return nil
}

func (r *Release) cannotJudge(workload string) {
	r.Skipped, r.Unjudged = append(r.Skipped, workload), append(r.Unjudged, workload)
}

// isCustomGroup tells apps.kruise.io, which has a StatefulSet of its own, from a slip such as app or apps.k8s.io.
func isCustomGroup(apiVersion string) bool {
	group := cluster.APIGroup(apiVersion)
	return strings.Contains(strings.Trim(group, "."), ".") && !strings.HasSuffix(group, ".k8s.io")
}

// checkType refuses what the API server would, since passing it over would leave a workload unjudged.
func checkType(apiVersion, name string) error {
	if isCustomGroup(apiVersion) {
		return nil
	}
	check := func(kind string, versions ...string) error {
		if name != kind {
			return fmt.Errorf("the kind must be written %s", kind)
		}
		if apiVersion != "" && !slices.Contains(versions, apiVersion) {
			return wrongVersion(apiVersion, kind, versions...)
		}
		return nil
	}
	bare := strings.Trim(name, " \u00a0.")
	for kind := range (releaseKinds | cluster.Kinds(cluster.KindPod, cluster.KindControllerRevision)).All() {
		if strings.EqualFold(bare, kind.String()) {
			return check(kind.String(), kind.GroupVersion().String())
		}
	}
	if kind := cluster.KindAutoscaler.String(); strings.EqualFold(bare, kind) {
		return check(kind, "autoscaling/v2", "autoscaling/v1")
	}
	if group := cluster.APIGroup(apiVersion); group == "apps" || group == "batch" { // all of their kinds were tried above
		return fmt.Errorf("%s has no such kind", apiVersion)
	}
	return checkServed(apiVersion, name)
}

// podFields are the fields by which a custom kind shows that it runs pods.
var podFields = regexp.MustCompile(`"containers"\s*:\s*\[|"(replicas|instances)"\s*:\s*\d|"workloadRef"\s*:\s*\{\s*"apiVersion"`)

func (r *Release) isCustomWorkload(found dump.Object) bool {
	kind := schema.FromAPIVersionAndKind(found.APIVersion, found.Kind)
	return slices.ContainsFunc(r.custom, func(resource convert.CustomResource) bool { return resource.Holds(kind) }) ||
		(isCustomGroup(found.APIVersion) && podFields.Match(found.JSON))
}

func (r *Release) add(kind cluster.Kind, found dump.Object) error {
	object := kind.New()
	unknownFields, err := json.UnmarshalStrict(found.JSON, object, json.DisallowUnknownFields)
	if err != nil {
		return err
	}
	object.SetName(cmp.Or(object.GetName(), object.GetGenerateName()))
	if object.GetName() == "" {
		return dump.ErrNoName
	}
	object.SetNamespace(found.Namespace)
	id := objectID{kind, convert.Key(object)}
	if template := templateOf(object); template != nil && len(template.Spec.Containers) == 0 {
		r.cannotJudge(id.String() + " (it has no containers)")
		return nil
	}
	// An unknown field is a slip or belongs to a newer Kubernetes. Either way, what it means is not judged.
	for _, unknown := range unknownFields {
		if field, named := errors.AsType[json.FieldError](unknown); named {
			r.Skipped = append(r.Skipped, fmt.Sprintf("the unknown field %s of %s %s", field.FieldPath(), kind, id.Key))
		}
	}
	object.SetOwnerReferences(nil)
	r.objects[id] = object
	switch kind {
	case cluster.KindNamespace:
		r.policed[id.Name] = true
	case cluster.KindLimitRange, cluster.KindQuota:
		r.policed[id.Namespace] = true
	}
	return nil
}

// addAutoscaler reads the fields that both versions of the API share.
func (r *Release) addAutoscaler(found dump.Object) error {
	var autoscaler autoscalingv2.HorizontalPodAutoscaler
	if err := json.UnmarshalCaseSensitivePreserveInts(found.JSON, &autoscaler); err != nil {
		return err
	}
	target := autoscaler.Spec.ScaleTargetRef
	if kind, builtIn := cluster.LookupKind(target.APIVersion, target.Kind); builtIn && scalableKinds.Has(kind) {
		r.autoscalers[objectID{kind, cluster.Key{Namespace: found.Namespace, Name: target.Name}}] = &autoscaler.Spec
	}
	return nil
}
