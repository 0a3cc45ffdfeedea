package watch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs that use the oidc provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Locator finds a cluster as kubectl would.
type Locator struct {
	Kubeconfig, Context string
	// As and AsGroups are whom to impersonate.
	As       string
	AsGroups []string
}

func (l Locator) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.WarnIfAllMissing, rules.MigrationRules = l.Kubeconfig, false, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: l.Context})
}

// Config returns the connection settings.
func (l Locator) Config() (*rest.Config, error) {
	config, err := l.loader().ClientConfig()
	if err == nil {
		if l.As != "" { // an override would not reach a pod's own service account
			config.Impersonate = rest.ImpersonationConfig{UserName: l.As, Groups: l.AsGroups}
		}
		return config, nil
	}
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("no kubeconfig names a cluster, and this is not a pod with a service account")
	}
	return nil, fmt.Errorf("no cluster found: tried %s, then the in-cluster service account: %w. %s", l.tried(), err, WithoutCluster)
}

// WithoutCluster ends each message about a cluster that cannot be found or reached.
const WithoutCluster = "Use --kubeconfig or --context to name a cluster, --snapshot FILE to read a dump, or --demo to see a sample"

func (l Locator) tried() string {
	switch {
	case l.Kubeconfig != "":
		return "--kubeconfig " + l.Kubeconfig
	case os.Getenv(clientcmd.RecommendedConfigPathEnvVar) != "":
		return "the files in $KUBECONFIG"
	}
	return "$KUBECONFIG (not set) and " + strings.Join(l.loader().ConfigAccess().GetLoadingPrecedence(), ", ")
}

// Name says in a phrase which cluster that is.
func (l Locator) Name() string {
	raw, _ := l.loader().RawConfig() // Config reports a broken kubeconfig
	if name := cmp.Or(l.Context, raw.CurrentContext); name != "" {
		return "the context " + name
	}
	return "the cluster of this pod"
}

// Namespace returns the namespace into which kubectl would apply a manifest that names none.
func (l Locator) Namespace() string {
	namespace, _, _ := l.loader().Namespace() // Config reports a broken kubeconfig
	return cmp.Or(namespace, "default")
}
