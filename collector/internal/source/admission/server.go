package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// Server asks an API server what it would make of a pod. It has no way to store one.
type Server struct{ client *rest.RESTClient }

// NewServer connects to nothing yet.
func NewServer(config *rest.Config) (Server, error) {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	config = rest.CopyConfig(config)
	// Webhooks may take 30 seconds each.
	config.Timeout, config.QPS, config.WarningHandler = 2*time.Minute, -1, rest.NoWarnings{}
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.UnversionedRESTClientFor(config)
	return Server{client}, err
}

// Answer has the pod as it was admitted, or why it was not. It has neither if the namespace does not exist.
type Answer struct {
	Pod     *corev1.Pod
	Refusal *cluster.Message
}

// Ask returns an error if the server has not judged the pod.
func (s Server) Ask(ctx context.Context, pod *corev1.Pod) (Answer, error) {
	body, err := json.Marshal(pod)
	if err != nil {
		return Answer{}, err
	}
	result := s.client.Post().AbsPath("/api/v1").Namespace(pod.Namespace).Resource("pods").Param("dryRun", metav1.DryRunAll).
		SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx)
	refused, answered := errors.AsType[*apierrors.StatusError](result.Error())
	if !answered {
		if body, err = result.Raw(); err != nil {
			return Answer{}, fmt.Errorf("--dry-run=server cannot reach the API server: %w", err)
		}
		admitted := &corev1.Pod{}
		return Answer{Pod: admitted}, json.Unmarshal(body, admitted)
	}
	text := refused.Status().Message
	said := new(message.Create.Read(pod.Namespace, text))
	switch {
	case apierrors.IsForbidden(refused) && strings.Contains(text, `cannot create resource "pods"`):
		return Answer{}, fmt.Errorf("--dry-run=server needs the permission to create pods in namespace %s, although it stores none; grant that, or leave the flag out", pod.Namespace)
	case apierrors.IsNotFound(refused) && strings.HasPrefix(text, "namespaces "):
		return Answer{}, nil
	case !strings.Contains(text, "does not support dry run") && (apierrors.IsForbidden(refused) || apierrors.IsInvalid(refused) || strings.Contains(text, "webhook") || strings.Contains(text, "denied")):
		return Answer{Refusal: said}, nil
	}
	return Answer{}, fmt.Errorf("--dry-run=server got no verdict on a pod in namespace %s: %s", pod.Namespace, said.Quote)
}
