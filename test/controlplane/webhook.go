package controlplane

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// A label with the value "true" marks the namespaces whose pods get the container of Inject, or are refused by Refuse.
const (
	InjectedLabel = "injected"
	RefusedLabel  = "refused"
)

// Inject serves a mutating webhook until ctx ends, which adds a container to pods as a mesh does. It returns once the API server calls it.
func (p *Plane) Inject(ctx context.Context, container corev1.Container) error {
	added, err := json.Marshal(container)
	if err != nil {
		return err
	}
	hook := serveWebhook(ctx, InjectedLabel, admissionv1.AdmissionResponse{
		Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: []byte(`[{"op": "add", "path": "/spec/containers/-", "value": ` + string(added) + `}]`),
	})
	if _, err := p.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(ctx, &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: InjectedLabel},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: hook.Name, AdmissionReviewVersions: hook.AdmissionReviewVersions, SideEffects: hook.SideEffects,
			ClientConfig: hook.ClientConfig, NamespaceSelector: hook.NamespaceSelector, Rules: hook.Rules,
		}},
	}, metav1.CreateOptions{}); err != nil {
		return err
	}
	return p.awaitWebhook(ctx, InjectedLabel, func(admitted *corev1.Pod, err error) bool { return err == nil && len(admitted.Spec.Containers) == 2 })
}

// Refuse is Inject for a validating webhook, which refuses every pod with these words.
func (p *Plane) Refuse(ctx context.Context, words string) error {
	hook := serveWebhook(ctx, RefusedLabel, admissionv1.AdmissionResponse{Result: &metav1.Status{Message: words}})
	if _, err := p.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Create(ctx, &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: RefusedLabel}, Webhooks: []registrationv1.ValidatingWebhook{hook},
	}, metav1.CreateOptions{}); err != nil {
		return err
	}
	return p.awaitWebhook(ctx, RefusedLabel, func(_ *corev1.Pod, err error) bool {
		return err != nil && strings.Contains(err.Error(), "denied the request")
	})
}

// serveWebhook gives one answer on loopback, and returns how to register it.
func serveWebhook(ctx context.Context, label string, response admissionv1.AdmissionResponse) registrationv1.ValidatingWebhook {
	server := httptest.NewTLSServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(request.Body).Decode(&review); err != nil {
			http.Error(answer, err.Error(), http.StatusBadRequest)
			return
		}
		review.Response = new(response)
		review.Response.UID = review.Request.UID
		_ = json.NewEncoder(answer).Encode(review) // the API server reports an answer that is cut short
	}))
	context.AfterFunc(ctx, server.Close)
	return registrationv1.ValidatingWebhook{
		Name: label + ".example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
		ClientConfig:      registrationv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{label: "true"}},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create},
			Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
		}},
	}
}

// awaitWebhook tries a pod in a namespace of its own until the webhook has had its effect.
func (p *Plane) awaitWebhook(ctx context.Context, label string, called func(*corev1.Pod, error) bool) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: label + "-trial", Labels: map[string]string{label: "true"}}}
	if _, err := p.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return err
	}
	trial := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "trial", Image: "trial"}}}}
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		return called(p.Client.CoreV1().Pods(namespace.Name).Create(ctx, trial, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})), nil
	})
}
