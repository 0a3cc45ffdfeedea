// Package scripted is a small API server in memory, whose faults a test decides.
// It lists, watches and describes resources as the real one does, in JSON.
package scripted

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// Server is an http.Handler. It knows a resource by its plural name alone.
type Server struct {
	mutex sync.Mutex
	// history holds every change. The version of each is its index plus one.
	history []change
	// compacted is the oldest version from which a watch may resume.
	compacted int
	// changed is closed and replaced at each change, and cut when the watches end.
	changed, cut chan struct{}
	// installed holds the plural names of the custom resources in each group and version.
	installed map[string][]string
	fault     Fault
	requests  []Request
}

type change struct {
	resource string
	action   watch.EventType
	object   *unstructured.Unstructured
}

// Fault may answer a request in the server's place, and says whether it has.
type Fault func(w http.ResponseWriter, request Request) (answered bool)

// New makes an empty server.
func New() *Server {
	return &Server{history: make([]change, 1), changed: make(chan struct{}), cut: make(chan struct{}), installed: map[string][]string{}}
}

// Put creates or replaces an object.
func (s *Server) Put(resource string, object runtime.Object) {
	s.record(resource, watch.Modified, object)
}

// Delete removes an object.
func (s *Server) Delete(resource string, object runtime.Object) {
	s.record(resource, watch.Deleted, object)
}

// Tick raises the version, as a write to a resource that nobody watches does.
func (s *Server) Tick() { s.Put("leases", &corev1.Pod{}) }

func (s *Server) record(resource string, action watch.EventType, object runtime.Object) {
	stored := &unstructured.Unstructured{Object: testkit.Get(runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject()))}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stored.SetResourceVersion(strconv.Itoa(len(s.history) + 1))
	s.history = append(s.history, change{resource, action, stored})
	close(s.changed)
	s.changed = make(chan struct{})
}

// Install makes discovery show custom resources under a group and version, such as "argoproj.io/v1alpha1".
func (s *Server) Install(groupVersion string, resources ...string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.installed[groupVersion] = resources
}

// Backup returns a function that takes the server back to this moment and ends its watches.
func (s *Server) Backup() (restore func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	saved := slices.Clone(s.history)
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.history, s.compacted = saved, 0
		s.endWatches()
	}
}

// Compaction returns a function after which a watch from before this moment expires when it resumes.
func (s *Server) Compaction() (compact func()) {
	version := len(s.now().history)
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.compacted = version
	}
}

// Break ends the watches and lets a fault see each request first. Nil mends the server.
func (s *Server) Break(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = fault
	s.endWatches()
}

func (s *Server) endWatches() {
	close(s.cut)
	s.cut = make(chan struct{})
}

// Requests returns the requests so far that pass a test.
func (s *Server) Requests(test func(Request) bool) []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(request Request) bool { return !test(request) })
}

// moment is the server's state, which later changes do not touch.
type moment struct {
	history      []change
	compacted    int
	changed, cut chan struct{}
}

func (s *Server) now() moment {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return moment{s.history, s.compacted, s.changed, s.cut}
}

// objects returns those that a request asks for, as they are after some changes.
func objects(history []change, request Request) []*unstructured.Unstructured {
	current := map[string]*unstructured.Unstructured{}
	for _, change := range history {
		if !change.matches(request) {
			continue
		}
		key := change.object.GetNamespace() + "/" + change.object.GetName()
		if current[key] = change.object; change.action == watch.Deleted {
			delete(current, key)
		}
	}
	var sorted []*unstructured.Unstructured
	for _, key := range slices.SortedFunc(maps.Keys(current), strings.Compare) {
		sorted = append(sorted, current[key])
	}
	return sorted
}

func (c change) matches(request Request) bool {
	if c.resource != request.Resource || request.Namespace != "" && request.Namespace != c.object.GetNamespace() {
		return false
	}
	eventType, _ := c.object.Object["type"].(string)
	reason, _ := c.object.Object["reason"].(string)
	return fields.ParseSelectorOrDie(request.FieldSelector).Matches(fields.Set{metav1.ObjectNameField: c.object.GetName(), "type": eventType, "reason": reason})
}
