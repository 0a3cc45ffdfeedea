package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Listing says what ListOnce could not read.
type Listing struct {
	// Gaps are the resources whose records must not be used.
	Gaps []Gap
	// Confined holds the kinds that were read only in the namespaces asked for.
	Confined cluster.KindSet
	// ClosedNamespaces are those whose pods are forbidden. Nothing of theirs is kept.
	ClosedNamespaces []string
	// WithoutNumber are the custom resources whose path finds no number in some object.
	WithoutNumber []convert.CustomResource
}

// Gap is a resource that is forbidden, or optional and failing.
type Gap struct {
	Kind cluster.Kind
	// Resource is as RBAC names it, such as "jobs.batch".
	Resource string
	Err      error
}

// ListOnce fills the sink's store without watching. A resource that is forbidden
// in the whole cluster is listed in each of the namespaces, for a user who has only Roles.
func ListOnce(ctx context.Context, config *rest.Config, resources Resources, namespaces []string, sink *convert.Sink) (Listing, error) {
	sources, err := resources.sources(config, sink)
	if err != nil {
		return Listing{}, err
	}
	return listSources(ctx, sources, slices.Compact(slices.Sorted(slices.Values(namespaces))))
}

func listSources(ctx context.Context, sources []source, namespaces []string) (Listing, error) {
	outcomes := make([]outcome, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	for i, source := range sources {
		group.Go(func() error {
			defer source.dialer.CloseAll()
			outcomes[i] = source.listWhereAllowed(ctx, namespaces)
			return outcomes[i].fatal(source, namespaces)
		})
	}
	if err := group.Wait(); err != nil {
		return Listing{}, err
	}
	var listing Listing
	if pods := slices.IndexFunc(sources, func(s source) bool { return s.kind == cluster.KindPod }); pods >= 0 {
		listing.ClosedNamespaces = outcomes[pods].closed
	}
	for i, source := range sources {
		listing.add(source, outcomes[i])
	}
	return listing, nil
}

// outcome is how the listing of one resource went.
type outcome struct {
	// err is nil if the resource was read in the whole cluster, or in each namespace that is not closed.
	err      error
	confined bool
	// closed are the namespaces that refused it, and refusals their answers.
	closed   []string
	refusals []error
}

func (s source) listWhereAllowed(ctx context.Context, namespaces []string) outcome {
	if err := s.discover(ctx); err != nil {
		return outcome{err: err}
	}
	_, err := s.list(ctx, metav1.NamespaceAll, s.table.put)
	if !apierrors.IsForbidden(err) || !s.kind.Namespaced() || len(namespaces) == 0 {
		return outcome{err: err}
	}
	result := outcome{confined: true}
	for _, namespace := range namespaces {
		if _, err := s.list(ctx, namespace, s.table.put); apierrors.IsForbidden(err) {
			result.closed, result.refusals = append(result.closed, namespace), append(result.refusals, err)
		} else if err != nil {
			return outcome{err: err}
		}
	}
	if len(result.closed) == len(namespaces) {
		result.err = result.refusals[0]
	}
	return result
}

func (o outcome) fatal(s source, namespaces []string) error {
	forbidden := apierrors.IsForbidden(o.err)
	switch {
	case o.err == nil, s.kind.Optional(), forbidden && s.kind != cluster.KindPod:
		return nil
	case !forbidden:
		return fmt.Errorf("cannot list %s: %w. %s", s.kind.Resource(), o.err, WithoutCluster)
	// Without pods there is nothing to judge, and a check must not pass for that.
	case o.confined:
		return fmt.Errorf("cannot list pods in the whole cluster, nor in %s: %w", strings.Join(namespaces, " or "), o.err)
	}
	return fmt.Errorf("cannot list pods: %w. If you have a Role in some namespaces only, name them with --namespaces", o.err)
}

func (l *Listing) add(s source, o outcome) {
	// A kind is known everywhere or nowhere, so a refusal in any namespace that is judged leaves it out.
	for i, namespace := range o.closed {
		if o.err == nil && !slices.Contains(l.ClosedNamespaces, namespace) {
			o.err = o.refusals[i]
		}
	}
	if o.err != nil && !s.secondary {
		l.Gaps = append(l.Gaps, Gap{s.kind, s.permission(), o.err})
	} else if o.confined {
		l.Confined |= cluster.Kinds(s.kind)
	}
	// Without its pods, a workload would look down.
	if len(l.ClosedNamespaces) > 0 {
		for _, key := range s.table.keys() {
			if slices.Contains(l.ClosedNamespaces, key.Namespace) {
				s.table.removeKey(key)
			}
		}
	}
	if custom, isCustom := s.table.(*customTable); isCustom && o.err == nil {
		custom.publish(true)
		if custom.lacksNumber {
			l.WithoutNumber = append(l.WithoutNumber, custom.resource)
		}
	}
}
