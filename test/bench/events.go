//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"path"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// storm sends Warning Events in waves, with a scrape after each, and fails unless the exporter has taken them in.
func (b *bench) storm(events int) interlude {
	return func(ctx context.Context, r *running) error {
		const waves = 10
		pods, first, most := b.podReferences(), 0, 0
		for wave := range waves + 1 {
			kept := 0
			if err := r.scrape(ctx, func(line []byte) { kept += valueOf(`workload_exporter_resource_objects{resource="events"}`, line) }); err != nil {
				return err
			}
			if most = max(most, kept); wave == 0 {
				first = kept
			}
			if wave < waves {
				if err := b.warn(ctx, pods, wave*events/waves, (wave+1)*events/waves); err != nil {
					return err
				}
			}
		}
		if log.Printf("The exporter kept %d Events before the storm, and up to %d during it", first, most); most == first {
			return errors.New("the storm did not reach the exporter")
		}
		return nil
	}
}

func (b *bench) podReferences() []corev1.ObjectReference {
	var pods []corev1.ObjectReference
	for pod := range b.pods() {
		pods = append(pods, corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name})
	}
	return pods
}

// warn makes Warning Events that are as costly as can be: each has a reason that is kept, and a message of its own.
// They are written straight into etcd, which is many times quicker. The API server sends them to its watchers all the same.
func (b *bench) warn(ctx context.Context, pods []corev1.ObjectReference, from, to int) error {
	const perTransaction = 100
	reasons := []string{"FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "FailedCreate"}
	for start := from; start < to; start += perTransaction {
		values := map[string][]byte{}
		for i := start; i < min(to, start+perTransaction); i++ {
			pod, now := pods[i%len(pods)], metav1.Now()
			event := &corev1.Event{
				TypeMeta:       metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
				ObjectMeta:     metav1.ObjectMeta{Namespace: pod.Namespace, Name: fmt.Sprintf("%s.%x", pod.Name, now.UnixNano()), UID: types.UID(rand.Text()), CreationTimestamp: now},
				InvolvedObject: pod, Type: corev1.EventTypeWarning, Reason: reasons[i/len(pods)%len(reasons)],
				Source: corev1.EventSource{Component: "kubelet"}, Count: 1, FirstTimestamp: now, LastTimestamp: now,
				Message: fmt.Sprintf(`rpc error: code = Unknown desc = failed to set up %064x for pod %s: the plugin did not answer in time, and the operation will be tried again`, i, pod.Name),
			}
			values[path.Join("/registry/events", event.Namespace, event.Name)] = testkit.Get(runtime.Encode(storedForm, event))
		}
		if err := putInEtcd(ctx, b.etcdURL, values); err != nil {
			return err
		}
	}
	return nil
}

var storedForm = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

// putInEtcd uses etcd's JSON gateway, which needs no client library.
func putInEtcd(ctx context.Context, url string, values map[string][]byte) error {
	var puts []map[string]map[string][]byte
	for key, value := range values {
		puts = append(puts, map[string]map[string][]byte{"requestPut": {"key": []byte(key), "value": value}})
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/v3/kv/txn", bytes.NewReader(testkit.Get(json.Marshal(map[string]any{"success": puts}))))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("etcd answers %s: %s", response.Status, answer)
	}
	return err
}
