// Package wire decodes the API server's lists and watches one object at a time,
// skipping unread fields. client-go would hold a whole page, and spend most of
// a sync on environments, probes and managed fields.
package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Field numbers of the API's envelope, lists and watch events.
const (
	envelopeType    = 1
	envelopeContent = 2
	typeKind        = 2
	listMetadata    = 1
	listItem        = 2
	eventType       = 1
	eventObject     = 2
	extensionRaw    = 1
)

// largestObject is far above what etcd stores.
const largestObject = 64 << 20

var envelopeMagic = []byte("k8s\x00")

// ErrNotKubernetes is for an answer that is neither objects nor a Status, such as a proxy's error page.
var ErrNotKubernetes = errors.New("the answer is not from a Kubernetes API server")

// Decoder reads the answers for one kind, in protobuf or JSON.
type Decoder struct {
	kind    cluster.Kind
	objects objectDecoder
	input   *bufio.Reader
	// frame is reused. No object points into it.
	frame      []byte
	jsonEvents *json.Decoder
}

// NewDecoder makes a decoder. Reset gives it its input. For cluster.KindCustom it reads JSON into a *Custom.
func NewDecoder(kind cluster.Kind) *Decoder {
	decoder := &Decoder{kind: kind, input: bufio.NewReader(nil)}
	if kind != cluster.KindCustom {
		decoder.objects = newObjectDecoder(kind)
	}
	return decoder
}

// Reset starts on a new answer.
func (d *Decoder) Reset(body io.Reader) {
	d.input.Reset(body)
	d.jsonEvents = nil
}

func (d *Decoder) isJSON() (bool, error) {
	first, err := d.input.Peek(1)
	return err == nil && (first[0] == '{' || d.kind == cluster.KindCustom), err
}

// List visits the items of one page. Anything but a whole list is an error, lest it be read as an empty one.
func (d *Decoder) List(visit func(cluster.Object)) (metadata metav1.ListMeta, err error) {
	if isJSON, err := d.isJSON(); err != nil {
		return metadata, err
	} else if isJSON {
		return d.jsonList(visit)
	}
	size, err := d.openEnvelope()
	for err == nil && size > 0 {
		var field fieldHeader
		if field, err = d.readHeader(); err == nil {
			size -= field.headerSize + field.size
			err = d.readListField(field, &metadata, visit)
		}
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return metadata, err
}

func (d *Decoder) readListField(field fieldHeader, metadata *metav1.ListMeta, visit func(cluster.Object)) error {
	if err := d.readFrame(field.size); err != nil {
		return err
	}
	switch field.number {
	case listMetadata:
		return metadata.Unmarshal(d.frame)
	case listItem:
		object, err := d.objects.decode(d.frame)
		if err != nil {
			return err
		}
		visit(object)
	}
	return nil
}

// openEnvelope reads up to the list itself and returns its size.
func (d *Decoder) openEnvelope() (int, error) {
	if err := d.readFrame(len(envelopeMagic)); err != nil {
		return 0, err
	}
	if !bytes.Equal(d.frame, envelopeMagic) {
		return 0, ErrNotKubernetes
	}
	for kind := ""; ; {
		field, err := d.readHeader()
		if err != nil || field.number == envelopeContent && d.isList(kind) {
			return field.size, err
		}
		if err := d.readFrame(field.size); err != nil {
			return 0, err
		}
		switch {
		case field.number == envelopeType:
			name, _ := findField(d.frame, typeKind) // without it, this is no list
			kind = string(name)
		case field.number == envelopeContent && kind == statusKind:
			return 0, protobufStatus(d.frame)
		case field.number == envelopeContent:
			return 0, ErrNotKubernetes
		}
	}
}

func (d *Decoder) isList(kind string) bool {
	return kind == d.kind.String()+"List" || kind == "List" || d.kind == cluster.KindCustom && strings.HasSuffix(kind, "List")
}

type fieldHeader struct {
	number           protowire.Number
	size, headerSize int
}

// readHeader reads the start of a field. All those of an envelope or a list have a length.
func (d *Decoder) readHeader() (fieldHeader, error) {
	tag, err := binary.ReadUvarint(d.input)
	if err != nil {
		return fieldHeader{}, err
	}
	size, err := binary.ReadUvarint(d.input)
	number, wireType := protowire.DecodeTag(tag)
	if err == nil && (wireType != protowire.BytesType || int(size) < 0) {
		err = errors.New("the list is not valid protobuf")
	}
	return fieldHeader{number, int(size), protowire.SizeVarint(tag) + protowire.SizeVarint(size)}, err
}

func (d *Decoder) readFrame(size int) error {
	if size > largestObject {
		return fmt.Errorf("%w: it announces an object of %d bytes", ErrNotKubernetes, size)
	}
	d.frame = slices.Grow(d.frame[:0], size)[:size]
	_, err := io.ReadFull(d.input, d.frame)
	return err
}

// Event returns the next event of a watch, or io.EOF at its end. An error event is returned as an error.
func (d *Decoder) Event() (watch.EventType, cluster.Object, error) {
	eventType, object, err := d.event()
	if err == nil && eventType != watch.Bookmark && (eventType == "" || object.GetName() == "") {
		err = ErrNotKubernetes
	}
	return eventType, object, err
}

func (d *Decoder) event() (watch.EventType, cluster.Object, error) {
	if d.jsonEvents != nil {
		return d.jsonEvent()
	}
	if isJSON, err := d.isJSON(); err != nil {
		return "", nil, err
	} else if isJSON {
		return d.jsonEvent()
	}
	const lengthSize = 4
	if err := d.readFrame(lengthSize); err != nil {
		return "", nil, err
	}
	if err := d.readFrame(int(binary.BigEndian.Uint32(d.frame))); err != nil {
		return "", nil, err
	}
	name, nameErr := findField(d.frame, eventType)
	extension, extensionErr := findField(d.frame, eventObject)
	envelope, envelopeErr := findField(extension, extensionRaw)
	message, messageErr := findField(bytes.TrimPrefix(envelope, envelopeMagic), envelopeContent)
	if err := errors.Join(nameErr, extensionErr, envelopeErr, messageErr); err != nil {
		return "", nil, err
	}
	if watch.EventType(name) == watch.Error {
		return "", nil, protobufStatus(message)
	}
	object, err := d.objects.decode(message)
	return watch.EventType(name), object, err
}
