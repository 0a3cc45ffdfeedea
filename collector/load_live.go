package collector

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/prometheus/common/version"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// Watch follows the cluster in the background until ctx ends. For a dump it is Load. The demo runs on the present clock, unless Now is set.
func (x *Exporter) Watch(ctx context.Context) error {
	if x.config.Demo && x.config.Now.IsZero() {
		return x.playDemo(ctx)
	}
	if !x.config.live() {
		return x.Load(ctx)
	}
	if len(x.config.Manifests) > 0 {
		return errors.New("manifests are judged against one list of the cluster, not a watch")
	}
	config, clock, err := x.connect()
	if err != nil {
		return err
	}
	watcher, err := watch.New(config, x.resources(), &x.sink, x.config.StaleAfter)
	if err != nil {
		return err
	}
	x.sink.Store.NoteChanges(func() cluster.Time { return cluster.Time(clock.Now().Unix()) })
	x.health = func() watch.Health {
		health := watcher.Health()
		for kind, contact := range health.LastContact {
			if !contact.IsZero() {
				health.LastContact[kind] = clock.At(contact)
			}
		}
		return health
	}
	go watcher.Run(ctx)
	return nil
}

func (x *Exporter) locator() watch.Locator {
	return watch.Locator{Kubeconfig: x.config.Kubeconfig, Context: x.config.Context, As: x.config.As, AsGroups: x.config.AsGroups}
}

// connect also makes the exporter keep the API server's time.
func (x *Exporter) connect() (*rest.Config, *watch.Clock, error) {
	config, err := x.locator().Config()
	if err != nil {
		return nil, nil, err
	}
	config.UserAgent = "workload_exporter/" + cmp.Or(version.Version, "unknown")
	clock := watch.NewClock(config, x.config.Logger)
	x.clock = clock.Now
	return config, clock, nil
}

func (x *Exporter) resources() watch.Resources {
	return watch.Resources{Kinds: x.needs, Custom: x.customResources}
}

func (x *Exporter) listOnce(ctx context.Context) (missing cluster.KindSet, err error) {
	config, _, err := x.connect()
	if err != nil {
		return 0, err
	}
	listing, err := watch.ListOnce(ctx, config, x.resources(), x.config.Namespaces, &x.sink)
	if err != nil {
		return 0, err
	}
	for _, gap := range listing.Gaps {
		x.logGap(gap)
		if gap.Kind == cluster.KindCustom {
			x.unseen = append(x.unseen, gap.Resource)
		} else {
			missing |= cluster.Kinds(gap.Kind)
		}
	}
	for _, resource := range listing.WithoutNumber {
		x.unseen = append(x.unseen, "the replica count of "+resource.String()+" where "+resource.ReplicasPath+" is not a number")
	}
	for _, namespace := range listing.ClosedNamespaces {
		x.config.Logger.Warn("Missing permission", "grant", "list on pods in namespace "+namespace, "left_out", "all of that namespace")
		x.unseen = append(x.unseen, "namespace "+namespace+" (its pods are forbidden)")
	}
	if x.somePodsOnly = listing.Confined.Has(cluster.KindPod); x.somePodsOnly {
		open := slices.DeleteFunc(slices.Clone(x.config.Namespaces), func(name string) bool { return slices.Contains(listing.ClosedNamespaces, name) })
		x.config.Logger.Warn("Missing permission", "grant", "list on pods in the whole cluster",
			"left_out", "workload_node_resource_*, and the ports, requests and anti-affinity of pods in other namespaces")
		x.unseen = append(x.unseen, "pods outside "+strings.Join(open, " and "))
	}
	return missing, nil
}

func (x *Exporter) logGap(gap watch.Gap) {
	leftOut := metrics.LeftOutWithout[gap.Kind]
	if gap.Kind == cluster.KindCustom {
		leftOut = "the replica counts of its objects, for which their ReplicaSets or pods stand in"
	}
	if apierrors.IsForbidden(gap.Err) {
		x.config.Logger.Warn("Missing permission", "grant", "list on "+gap.Resource, "left_out", leftOut)
	} else {
		x.config.Logger.Warn("Going on without an optional resource", "resource", gap.Resource, "err", gap.Err, "left_out", leftOut)
	}
}
