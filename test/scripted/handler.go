package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// Request is what a client asked for. Discovery has no Resource.
type Request struct {
	metav1.ListOptions
	Group, Version, Namespace, Resource string
	// Done is closed when the client has gone.
	Done <-chan struct{}
}

// Streamed reports whether the request is for a list as the start of a watch.
func (r Request) Streamed() bool { return r.SendInitialEvents != nil }

// FullList reports whether the request starts to read all of a resource.
func (r Request) FullList() bool {
	return r.Streamed() || r.Resource != "" && !r.Watch && r.Limit != 1 && r.Continue == ""
}

func parse(raw *http.Request) Request {
	request := Request{Done: raw.Context().Done()}
	testkit.Must(metav1.Convert_url_Values_To_v1_ListOptions(new(raw.URL.Query()), &request.ListOptions, nil))
	parts := strings.Split(strings.Replace(raw.URL.Path, "/api/", "/apis//", 1)+"////", "/")[2:]
	request.Group, request.Version, request.Resource = parts[0], parts[1], parts[2]
	if parts[4] != "" {
		request.Namespace, request.Resource = parts[3], parts[4]
	}
	return request
}

func (s *Server) ServeHTTP(w http.ResponseWriter, raw *http.Request) {
	request := parse(raw)
	s.mutex.Lock()
	s.requests = append(s.requests, request)
	fault, installed := s.fault, maps.Clone(s.installed)
	s.mutex.Unlock()
	w.Header().Set("Content-Type", "application/json")
	custom := strings.Contains(request.Group, ".") && !strings.HasSuffix(request.Group, ".k8s.io")
	switch {
	case fault != nil && fault(w, request):
	case request.Resource == "":
		describe(w, request, installed)
	case custom && !slices.Contains(installed[request.Group+"/"+request.Version], request.Resource):
		Refuse(w, apierrors.NewNotFound(schema.GroupResource{Group: request.Group, Resource: request.Resource}, ""))
	case request.Watch:
		s.watch(w, request)
	default:
		s.list(w, request)
	}
}

// describe prefers the version that sorts first.
func describe(w http.ResponseWriter, request Request, installed map[string][]string) {
	var group metav1.APIGroup
	for _, groupVersion := range slices.Sorted(maps.Keys(installed)) {
		if version, found := strings.CutPrefix(groupVersion, request.Group+"/"); found {
			group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: groupVersion, Version: version})
			group.PreferredVersion = group.Versions[0]
		}
	}
	var resources metav1.APIResourceList
	for _, name := range installed[request.Group+"/"+request.Version] {
		resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: name})
	}
	switch {
	case group.Versions == nil:
		Refuse(w, apierrors.NewNotFound(schema.GroupResource{}, request.Group))
	case request.Version == "":
		send(w, group)
	default:
		send(w, resources)
	}
}

func (s *Server) list(w http.ResponseWriter, request Request) {
	history, skipped := s.now().history, 0
	version := len(history)
	if request.Continue != "" {
		testkit.Get(fmt.Sscan(request.Continue, &version, &skipped))
	}
	items, position := objects(history[:version], request)[skipped:], metav1.ListMeta{ResourceVersion: strconv.Itoa(version)}
	if limit := int(request.Limit); limit > 0 && len(items) > limit {
		items, position.Continue = items[:limit], fmt.Sprint(version, skipped+limit)
	}
	send(w, map[string]any{"kind": "List", "metadata": position, "items": items})
}

// watch sends no bookmarks but the one that ends a streamed list. Like the real server, it accepts a version from the future.
func (s *Server) watch(w http.ResponseWriter, request Request) {
	start := s.now()
	Accept(w)
	sent, _ := strconv.Atoi(request.ResourceVersion) // 0 if there is none
	switch {
	case sent == 0:
		for _, object := range objects(start.history, request) {
			SendEvent(w, watch.Added, object)
		}
		if sent = len(start.history); request.Streamed() {
			SendEvent(w, watch.Bookmark, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
				ResourceVersion: strconv.Itoa(sent), Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"},
			}})
		}
	case sent < start.compacted:
		SendEvent(w, watch.Error, apierrors.NewResourceExpired("too old resource version").Status())
		return
	}
	var timeout <-chan time.Time
	if request.TimeoutSeconds != nil {
		timeout = time.After(time.Duration(*request.TimeoutSeconds) * time.Second)
	}
	for now := start; now.cut == start.cut; now = s.now() {
		for ; sent < len(now.history); sent++ {
			if change := now.history[sent]; change.matches(request) {
				SendEvent(w, change.action, change.object)
			}
		}
		select {
		case <-now.changed:
		case <-now.cut:
		case <-timeout:
			return
		case <-request.Done:
			return
		}
	}
}

// Accept sends the headers of a successful answer, and nothing else.
func Accept(w http.ResponseWriter) { w.(http.Flusher).Flush() }

// SendEvent sends one event of a watch.
func SendEvent(w http.ResponseWriter, action watch.EventType, object any) {
	send(w, map[string]any{"type": action, "object": object})
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, problem *apierrors.StatusError) {
	status := problem.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	w.WriteHeader(int(status.Code))
	send(w, status)
}

// Forbid is a fault that refuses the requests that pass a test, as RBAC does.
func Forbid(test func(Request) bool) Fault {
	return func(w http.ResponseWriter, request Request) bool {
		forbidden := request.Resource != "" && test(request)
		if forbidden {
			Refuse(w, apierrors.NewForbidden(schema.GroupResource{Group: request.Group, Resource: request.Resource}, "", errors.New("no role allows it")))
		}
		return forbidden
	}
}

func send(w http.ResponseWriter, body any) {
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
	w.(http.Flusher).Flush()
}
