package dump

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Object is a Kubernetes object of any kind.
type Object struct {
	APIVersion, Kind string
	cluster.Key
	JSON []byte
	// Bundled is set if it comes from a folder or an archive.
	Bundled bool
}

// ErrNoName is Visit's error for an object that has no name.
var ErrNoName = errors.New("it has no name")

var (
	errNoKind      = errors.New("this object has no kind")
	errNotAnObject = errors.New("this is not a Kubernetes object; make the dump with `kubectl get -o yaml` or `-o json`")
)

// header is what tells one object from another.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
}

func (h *header) isList() bool { return strings.HasSuffix(h.Kind, "List") }

// itemHeader is the type of those items of a list that name none.
func (h *header) itemHeader() header {
	return header{APIVersion: h.APIVersion, Kind: strings.TrimSuffix(h.Kind, "List")}
}

func readHeader(raw []byte) (header, error) {
	var head header
	if !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) {
		return head, errNotAnObject
	}
	if err := kubejson.Unmarshal(raw, &head); head.Kind == "" { // the fields of a kind are for Visit to judge
		return head, err
	}
	return head, nil
}

func isNull(raw []byte) bool { return bytes.Equal(bytes.TrimSpace(raw), []byte("null")) }

// item decodes a whole object. If it names no type, it takes that of its list, or else the one that the file's path gives.
func (p *parser) item(raw []byte, inherited header, depth int) error {
	if isNull(raw) {
		return nil
	}
	head, err := readHeader(raw)
	if err != nil {
		return p.setAside(err)
	}
	switch named := p.byPath; {
	case head.Kind != "":
	case inherited.Kind != "":
		head.Kind, head.APIVersion = inherited.Kind, cmp.Or(head.APIVersion, inherited.APIVersion)
	case named.found && head.Metadata.Name != "" && (named.kind.Namespaced() || head.Metadata.Namespace == ""):
		head.Kind = named.kind.String()
	case named.found && head.Metadata.Name == "" && bytes.Contains(raw, []byte(`"items":`)):
		head.Kind = "List"
	default:
		return p.setAside(cmp.Or(p.repeatedKey, errNoKind))
	}
	return p.object(raw, head, depth)
}

// object decodes a whole object, which may be a list.
func (p *parser) object(raw []byte, head header, depth int) error {
	if head.isList() {
		p.noteList(head)
		return p.nestedList(raw, head, depth)
	}
	p.reader.found, p.reader.LastKind = p.reader.found+1, head.Kind
	key := cluster.Key{Namespace: head.Metadata.Namespace, Name: head.Metadata.Name}
	err := checkEntries(raw)
	if err == nil {
		var wanted bool
		wanted, err = p.reader.Visit(Object{APIVersion: head.APIVersion, Kind: head.Kind, Key: key, JSON: raw, Bundled: p.file.bundled})
		p.ours = p.ours || wanted || err != nil
	}
	switch {
	case errors.Is(err, ErrNoName) && p.repeatedKey != nil:
		return p.repeatedKey
	case err != nil:
		return fmt.Errorf("%s %q: %w", head.Kind, key, err)
	}
	return nil
}

func (p *parser) noteList(head header) {
	p.reader.found++
	if kind, known := cluster.LookupKind(head.APIVersion, head.itemHeader().Kind); known {
		p.reader.Listed, p.ours = p.reader.Listed|cluster.Kinds(kind), true
	}
}

func (p *parser) nestedList(raw []byte, head header, depth int) error {
	const deepestList = 8
	if depth > deepestList {
		return fmt.Errorf("lists are nested deeper than the limit of %d", deepestList)
	}
	var list struct {
		Items []json.RawMessage `json:"items"`
	}
	if err := kubejson.Unmarshal(raw, &list); err != nil {
		return p.setAside(err)
	}
	for i, item := range list.Items {
		if err := cmp.Or(p.reader.countObject(), p.item(item, head.itemHeader(), depth+1)); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err) // a list that is read whole has no lines
		}
	}
	return nil
}

// list is a top-level list that is read item by item.
type list struct {
	parser *parser
	// head is filled in as the fields come. kubectl writes the kind after the items.
	head    header
	waiting spool
}

// noteFields reads the type from some of the list's own fields, given as a JSON object.
func (l *list) noteFields(raw []byte) error {
	head, err := readHeader(raw)
	l.head.APIVersion, l.head.Kind = cmp.Or(head.APIVersion, l.head.APIVersion), cmp.Or(head.Kind, l.head.Kind)
	return err
}

func (l *list) add(raw []byte, line int) error {
	if err := l.parser.reader.countObject(); err != nil {
		return err
	}
	if l.head.Kind != "" {
		if !l.head.isList() { // some other kind that has a field named items
			return nil
		}
		return l.item(raw, line)
	}
	if head, err := readHeader(raw); err == nil && head.Kind != "" {
		return atLine(line, l.parser.object(raw, head, 1))
	}
	return l.waiting.add(raw, line)
}

func (l *list) item(raw []byte, line int) error {
	return atLine(line, l.parser.item(raw, l.head.itemHeader(), 1))
}

// finish decodes the items that had to wait for the list's kind.
func (l *list) finish() error {
	if l.head.Kind != "" && !l.head.isList() {
		l.parser.reader.found, l.parser.reader.LastKind = l.parser.reader.found+1, l.head.Kind
		return nil
	}
	l.parser.noteList(l.head)
	return l.waiting.drain(l.item)
}
