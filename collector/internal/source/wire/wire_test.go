package wire

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"
	"sigs.k8s.io/randfill"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// assertSameRecords compares only at the end, so that it also fails if a record points into memory that the decoder reuses.
func assertSameRecords(t *testing.T, kind cluster.Kind, objects []runtime.Object) {
	t.Helper()
	decoder := NewDecoder(kind)
	var got, want []cluster.Record
	for _, object := range objects {
		encoded, whole := testkit.Get(object.(interface{ Marshal() ([]byte, error) }).Marshal()), kind.New()
		testkit.Must(whole.Unmarshal(encoded))
		got, want = append(got, convert.Record(testkit.Get(decoder.objects.decode(encoded)))), append(want, convert.Record(whole))
	}
	for i := range objects {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("pruning changes a %s from %+v to %+v", kind, want[i], got[i])
		}
	}
}

// words lead the converter into each of its branches. Names must often match, so "a" is common.
var words = []string{
	"", "", "a", "a", "a", "a", "v1.30.0", "Insufficient cpu", "CrashLoopBackOff", "ImagePullBackOff", "CreateContainerConfigError",
	"StartError", "OOMKilled", "Evicted", "Pod was rejected: a",
}

func TestPruningChangesNoRecord(t *testing.T) {
	oneOf := func(c randfill.Continue, choices ...string) string { return choices[c.Intn(len(choices))] }
	filler := randfill.NewWithSeed(1).NilChance(0.3).NumElements(1, 2).Funcs(
		func(text *string, c randfill.Continue) {
			*text = oneOf(c, words...)
		},
		func(quantity *resource.Quantity, c randfill.Continue) {
			*quantity = resource.MustParse(oneOf(c, "1", "2"))
		},
		func(name *corev1.ResourceName, c randfill.Continue) {
			*name = corev1.ResourceName(oneOf(c, "cpu", "memory", "storage"))
		},
		func(phase *corev1.PodPhase, c randfill.Continue) {
			*phase = corev1.PodPhase(oneOf(c, "Pending", "Running", "Failed"))
		},
		func(state *corev1.PodResizeStatus, c randfill.Continue) {
			*state = corev1.PodResizeStatus(oneOf(c, "", "Deferred"))
		},
		func(policy *corev1.RestartPolicy, c randfill.Continue) {
			*policy = corev1.RestartPolicy(oneOf(c, "Always", "Never"))
		},
		func(policy *corev1.ContainerRestartPolicy, _ randfill.Continue) { *policy = "Always" },
		func(policy *corev1.ResourceResizeRestartPolicy, _ randfill.Continue) {
			*policy = corev1.RestartContainer
		},
		func(policy *corev1.PreemptionPolicy, _ randfill.Continue) { *policy = corev1.PreemptNever },
		func(name *corev1.PodConditionType, c randfill.Continue) {
			*name = corev1.PodConditionType(oneOf(c, "Ready", "PodScheduled", "PodResizePending"))
		},
		func(status *corev1.ConditionStatus, c randfill.Continue) {
			*status = corev1.ConditionStatus(oneOf(c, "True", "False"))
		},
		func(owner *metav1.OwnerReference, c randfill.Continue) {
			*owner = metav1.OwnerReference{Kind: oneOf(c, "Job", "Deployment", "Rollout"), Name: "a", Controller: new(true)}
		},
		// Of several in-tree sources, which no real volume has, the translator picks one at random.
		func(source *corev1.PersistentVolumeSource, c randfill.Continue) {
			*source = fixture.Pick(rand.New(rand.NewPCG(c.Uint64(), 0)),
				corev1.PersistentVolumeSource{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-1"}},
				corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: oneOf(c, "disk", "nfs")}},
				corev1.PersistentVolumeSource{ISCSI: &corev1.ISCSIPersistentVolumeSource{}})
		},
		func(*runtime.RawExtension, randfill.Continue) {},
		func(number *int32, c randfill.Continue) { *number = c.Int31n(5) },
	)
	for kind := range cluster.AllKinds.All() {
		var objects []runtime.Object
		for range map[bool]int{true: 400, false: 30}[kind == cluster.KindPod] {
			object := kind.New()
			filler.Fill(object)
			objects = append(objects, object)
		}
		for _, object := range fixture.Demo().Objects {
			if fixture.KindOf(object) == kind.String() {
				objects = append(objects, object)
			}
		}
		assertSameRecords(t, kind, objects)
	}
}

func forEachFormat(t *testing.T, test func(*testing.T, runtime.SerializerInfo, runtime.Encoder)) {
	for _, mediaType := range []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON} {
		format, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
		t.Run(mediaType, func(t *testing.T) {
			test(t, format, scheme.Codecs.EncoderForVersion(format.Serializer, corev1.SchemeGroupVersion))
		})
	}
}

func bigPod(name string) corev1.Pod {
	return corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"large": string(bytes.Repeat([]byte("x"), 3<<20))}}}
}

func TestListAsTheServerEncodesIt(t *testing.T) {
	forEachFormat(t, func(t *testing.T, _ runtime.SerializerInfo, encoder runtime.Encoder) {
		encoded := testkit.Get(runtime.Encode(encoder, &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "more"}, Items: []corev1.Pod{bigPod("a"), bigPod("b")}}))
		decoder, names := NewDecoder(cluster.KindPod), ""
		decoder.Reset(bytes.NewReader(encoded))
		position := testkit.Get(decoder.List(func(pod cluster.Object) { names += pod.GetName() }))
		if names != "ab" || position.ResourceVersion != "7" || position.Continue != "more" {
			t.Errorf("got %q at %v", names, position)
		}
		// A list that is cut short must never pass for a whole one, or its missing objects would be deleted.
		firstItemEnd := bytes.LastIndex(encoded, []byte("x"))/2 + 1
		for _, cut := range []int{0, 2, 30, firstItemEnd, len(encoded) - 20} {
			decoder.Reset(bytes.NewReader(encoded[:cut]))
			if _, err := decoder.List(func(cluster.Object) {}); err == nil {
				t.Errorf("no error when cut at %d", cut)
			}
		}
	})
}

func TestOnlyTheRightListIsAList(t *testing.T) {
	forEachFormat(t, func(t *testing.T, _ runtime.SerializerInfo, encoder runtime.Encoder) {
		read := func(body runtime.Object) error {
			decoder := NewDecoder(cluster.KindPod)
			decoder.Reset(bytes.NewReader(testkit.Get(runtime.Encode(encoder, body))))
			_, err := decoder.List(func(cluster.Object) {})
			return err
		}
		if err := read(&corev1.PodList{}); err != nil {
			t.Errorf("an empty list: %v", err)
		}
		if err := read(&apierrors.NewServiceUnavailable("etcd is away").ErrStatus); !apierrors.IsServiceUnavailable(err) {
			t.Errorf("a Status: %v", err)
		}
		if err := read(&corev1.NodeList{}); !errors.Is(err, ErrNotKubernetes) {
			t.Errorf("another kind's list: %v", err)
		}
	})
}

func TestWatchAsTheServerEncodesIt(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format runtime.SerializerInfo, encoder runtime.Encoder) {
		var stream bytes.Buffer
		events := restwatch.NewEncoder(streaming.NewEncoder(format.StreamSerializer.NewFrameWriter(&stream), format.StreamSerializer.Serializer), encoder)
		testkit.Must(events.Encode(&watch.Event{Type: watch.Deleted, Object: new(bigPod("a"))}))
		testkit.Must(events.Encode(&watch.Event{Type: watch.Error, Object: &apierrors.NewResourceExpired("too old").ErrStatus}))
		decoder := NewDecoder(cluster.KindPod)
		decoder.Reset(&stream)
		if eventType, pod, err := decoder.Event(); err != nil || eventType != watch.Deleted || pod.GetName() != "a" {
			t.Errorf("first event: %s, %v", eventType, err)
		}
		if _, _, err := decoder.Event(); !apierrors.IsResourceExpired(err) {
			t.Errorf("second event: %v", err)
		}
		if _, _, err := decoder.Event(); !errors.Is(err, io.EOF) {
			t.Errorf("at the end: %v", err)
		}
	})
}
