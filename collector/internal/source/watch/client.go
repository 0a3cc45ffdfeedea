package watch

import (
	"context"
	"net"
	"path"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/wire"
)

// pageSize is for the server's sake. The exporter holds one object at a time.
const pageSize = 1000

// client lists and watches one resource. Each has its own connection, so that a dead one can be dropped alone.
type client struct {
	kind cluster.Kind
	// resource has no version for a custom kind until discover has run.
	resource schema.GroupVersionResource
	// selector narrows the resource by its fields. It is usually empty.
	selector string
	rest     *rest.RESTClient
	dialer   *connrotation.Dialer
	decoder  *wire.Decoder

	// slowestList is how long a list may go without progress, and slowestPlugin how long a credential plugin may take.
	slowestList, slowestPlugin time.Duration
	// plugin is the command that gives the credentials, if there is one.
	plugin string
	// idle is full while no request is waiting for its answer's headers.
	idle chan struct{}
}

func newClient(base *rest.Config, kind cluster.Kind, resource schema.GroupVersionResource) (*client, error) {
	dial := base.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext
	}
	c := &client{
		kind: kind, resource: resource, selector: kind.FieldSelector(), dialer: connrotation.NewDialer(dial), decoder: wire.NewDecoder(kind),
		slowestList: 30 * time.Second, slowestPlugin: time.Minute, idle: make(chan struct{}, 1),
	}
	c.idle <- struct{}{}
	if base.ExecProvider != nil {
		c.plugin = base.ExecProvider.Command
	}
	config := rest.CopyConfig(base)
	config.Dial = c.dialer.DialContext
	// With one request at a time, HTTP/2 would add only its framing and flow control, which take a third of a sync's CPU.
	config.NextProtos = []string{"http/1.1"}
	config.NegotiatedSerializer = statusOnly
	if kind != cluster.KindCustom {
		config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	}
	config.WarningHandler = rest.NoWarnings{}
	config.QPS = -1 // one request at a time, and the server's own fairness rules apply
	var err error
	c.rest, err = rest.UnversionedRESTClientFor(config)
	return c, err
}

// statusOnly is for the REST client, which decodes nothing but errors.
var statusOnly = func() runtime.NegotiatedSerializer {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	return serializer.NewCodecFactory(scheme).WithoutConversion()
}()

// permission names what RBAC must grant, as in "pods" or "jobs.batch".
func (c *client) permission() string { return c.resource.GroupResource().String() }

func (c *client) request(namespace string, options *metav1.ListOptions) *rest.Request {
	root := path.Join("/apis", c.resource.Group)
	if c.resource.Group == "" {
		root = "/api"
	}
	if selector := c.selector; selector != "" {
		options = options.DeepCopy()
		if options.FieldSelector != "" {
			selector += "," + options.FieldSelector
		}
		options.FieldSelector = selector
	}
	return c.rest.Get().AbsPath(root, c.resource.Version).NamespaceIfScoped(namespace, namespace != metav1.NamespaceAll).
		Resource(c.resource.Resource).SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// list visits every object and returns the list's resource version.
func (c *client) list(ctx context.Context, namespace string, visit func(cluster.Object)) (string, error) {
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		position, err := c.page(ctx, c.request(namespace, &options), c.slowestList, visit)
		if options.Continue = position.Continue; err != nil || options.Continue == "" {
			return position.ResourceVersion, err
		}
	}
}

func (c *client) page(ctx context.Context, request *rest.Request, patience time.Duration, visit func(cluster.Object)) (metav1.ListMeta, error) {
	page, err := c.ask(ctx, request, patience)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer page.close()
	position, err := c.decoder.List(func(object cluster.Object) {
		page.silence.Reset(patience)
		visit(object)
	})
	return position, page.explain(err)
}

// watch fails if the server has not accepted the watch within the time given.
func (c *client) watch(ctx context.Context, namespace string, options metav1.ListOptions, patience time.Duration) (*answer, error) {
	options.Watch = true
	return c.ask(ctx, c.request(namespace, &options).MaxRetries(0), patience)
}
