package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// discover finds the version in which a custom resource is served. It runs before each list, since an upgrade may retire one.
func (c *client) discover(ctx context.Context) error {
	if c.kind != cluster.KindCustom {
		return nil
	}
	var group metav1.APIGroup
	if err := c.describe(ctx, &group, c.resource.Group); err != nil {
		return err
	}
	if len(group.Versions) == 0 {
		return fmt.Errorf("%w: %w", errNotInstalled, c.notFound())
	}
	// A group's preferred version need not hold all of its resources.
	for _, version := range slices.Insert(group.Versions, 0, group.PreferredVersion) {
		var served metav1.APIResourceList
		if version.Version == "" {
			continue
		}
		if err := c.describe(ctx, &served, c.resource.Group, version.Version); err != nil {
			return err
		}
		if slices.ContainsFunc(served.APIResources, func(resource metav1.APIResource) bool { return resource.Name == c.resource.Resource }) {
			c.resource.Version = version.Version
			return nil
		}
	}
	return c.notFound()
}

// errNotInstalled is for a whole API group, so that a slip in a resource's name still shows as a gap.
var errNotInstalled = errors.New("its operator is not installed")

func (c *client) notFound() error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound,
		Message: fmt.Sprintf("the cluster has no resource with the plural name %s in the group %s", c.resource.Resource, c.resource.Group),
	}}
}

// describe leaves the description empty if the server has no such path.
func (c *client) describe(ctx context.Context, description any, path ...string) error {
	answer, err := c.ask(ctx, c.rest.Get().AbsPath("/apis").Suffix(path...), c.slowestList)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer answer.close()
	return answer.explain(json.NewDecoder(answer.body).Decode(description))
}
