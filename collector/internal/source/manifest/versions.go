package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// successors has the version that replaced the betas of the kinds that a chart may hold, and that are not read. No supported Kubernetes serves those.
var successors = map[string]string{
	"Ingress": "networking.k8s.io/v1", "IngressClass": "networking.k8s.io/v1", "NetworkPolicy": "networking.k8s.io/v1",
	"Role": "rbac.authorization.k8s.io/v1", "RoleBinding": "rbac.authorization.k8s.io/v1",
	"ClusterRole": "rbac.authorization.k8s.io/v1", "ClusterRoleBinding": "rbac.authorization.k8s.io/v1",
	"CustomResourceDefinition": "apiextensions.k8s.io/v1", "APIService": "apiregistration.k8s.io/v1", "CSIDriver": "storage.k8s.io/v1",
	"MutatingWebhookConfiguration": "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
}

var beta = regexp.MustCompile(`/v\dbeta\d$`)

// checkServed refuses a kind that is not read, if its version has been removed.
func checkServed(apiVersion, kind string) error {
	switch group := cluster.APIGroup(apiVersion); {
	case !beta.MatchString(apiVersion):
	case kind == "PodSecurityPolicy" && (group == "policy" || group == "extensions"):
		return errors.New("this kind was removed in Kubernetes 1.25. Turn it off in the chart's values, or pass the cluster's version to helm template with --kube-version")
	case successors[kind] != "" && (group == "extensions" || group == cluster.APIGroup(successors[kind])):
		return wrongVersion(apiVersion, kind, successors[kind])
	}
	return nil
}

func wrongVersion(apiVersion, kind string, served ...string) error {
	problem := fmt.Sprintf("its apiVersion must be %s, not %q", strings.Join(served, " or "), apiVersion)
	if beta.MatchString(apiVersion) {
		return fmt.Errorf("%s, which Kubernetes no longer serves. helm template does not ask the cluster, so give it --api-versions %s/%s, and --kube-version if the chart goes by that",
			problem, served[0], kind)
	}
	return errors.New(problem)
}
