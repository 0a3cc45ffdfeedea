package watch

import (
	"context"
	"errors"
	"net"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// pageSize bounds how many whole objects are in memory during a list.
const pageSize = 250

// client lists and watches one kind. Each has its own connection, so that a dead one can be dropped alone.
type client struct {
	kind   cluster.Kind
	rest   *rest.RESTClient
	dialer *connrotation.Dialer
}

// newScheme registers four API groups. client-go's own scheme would link in all of them.
func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, storagev1.AddToScheme)
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	return scheme, builder.AddToScheme(scheme)
}

func newClients(base *rest.Config, kinds cluster.KindSet) ([]*client, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}
	var clients []*client
	for kind := range kinds.All() {
		dialer := connrotation.NewDialer((&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext)
		config := rest.CopyConfig(base)
		config.Dial = dialer.DialContext
		config.GroupVersion, config.APIPath = &schema.GroupVersion{Group: kind.Group(), Version: "v1"}, "/apis"
		if kind.Group() == "" {
			config.APIPath = "/api"
		}
		config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
		config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
		config.WarningHandler = rest.NoWarnings{}
		config.QPS = -1 // one request at a time, and the server's own fairness rules apply
		restClient, err := rest.RESTClientFor(config)
		if err != nil {
			return nil, err
		}
		clients = append(clients, &client{kind, restClient, dialer})
	}
	return clients, nil
}

func (c *client) request(options *metav1.ListOptions) *rest.Request {
	return c.rest.Get().Resource(c.kind.Resource()).SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// list visits every object, a page at a time, and returns the list's resource version.
func (c *client) list(ctx context.Context, pageTimeout time.Duration, visit func(convert.Object)) (string, error) {
	options := metav1.ListOptions{Limit: pageSize}
	for {
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := c.request(&options).Do(pageCtx).Get()
		cancel()
		if err != nil {
			return "", err
		}
		err = meta.EachListItem(page, func(item runtime.Object) error {
			object, typed := item.(convert.Object)
			if !typed {
				return errors.New("the server listed something that is not an object")
			}
			visit(object)
			return nil
		})
		if err != nil {
			return "", err
		}
		position, err := meta.ListAccessor(page)
		if err != nil {
			return "", err
		}
		if options.Continue = position.GetContinue(); options.Continue == "" {
			return position.GetResourceVersion(), nil
		}
	}
}

var errNoAnswer = errors.New("the server did not answer")

// watch opens a watch, which ends with ctx. It fails if the server has not accepted it within the timeout.
func (c *client) watch(ctx context.Context, options metav1.ListOptions, timeout time.Duration) (apiwatch.Interface, error) {
	options.Watch, options.AllowWatchBookmarks = true, true
	ctx, cancel := context.WithCancel(ctx)
	giveUp := time.AfterFunc(timeout, cancel)
	stream, err := c.request(&options).MaxRetries(0).Watch(ctx)
	if !giveUp.Stop() {
		return nil, errNoAnswer
	}
	if err != nil {
		return nil, err
	}
	// After a time-out or a closed connection, client-go returns an empty watcher and no error.
	if _, opened := stream.(*apiwatch.StreamWatcher); !opened {
		return nil, errNoAnswer
	}
	return stream, nil
}
