package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// toJSON converts one YAML document as kubectl does. Its first few lines may have been added, and precede the file's firstLine.
func (r *Reader) toJSON(lines []byte, firstLine, added int) ([]byte, error) {
	if err := r.inspect(lines); err != nil {
		return nil, explainYAML(err, firstLine, added)
	}
	raw := json.RawMessage("null")
	if err := kubeyaml.Unmarshal(lines, &raw); err != nil {
		return nil, explainYAML(err, firstLine, added)
	}
	return raw, nil
}

// alias also matches some parts of strings, which costs only time.
var alias = regexp.MustCompile(`\*[\w-]`)

// inspect guards against two things that the conversion lets pass: aliases that multiply a long string, and text after the first
// value, which it drops. A text that starts with a plain key and has no alias and no bare CR can have neither.
func (r *Reader) inspect(text []byte) error {
	hasAliases := alias.Match(text)
	if !hasAliases && topLevelKey.Match(text) && bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) && !bytes.Contains(text, []byte("\n%")) {
		return nil
	}
	decoder := goyaml.NewDecoder(bytes.NewReader(text))
	var value any
	if err := decoder.Decode(&value); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch err := decoder.Decode(new(any)); {
	case err == nil:
		return errors.New("a document marker stands in the middle of a line, as it does in a file whose lines end in CR alone")
	case !errors.Is(err, io.EOF):
		return err
	case hasAliases:
		return r.countAliased(max(0, sizeOf(value)-len(text)))
	}
	return nil
}

// sizeOf adds up the strings. The library itself limits the number of values.
func sizeOf(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case []any:
		for _, element := range value {
			size += sizeOf(element)
		}
	case map[any]any:
		for key, element := range value {
			size += sizeOf(key) + sizeOf(element)
		}
	}
	return size
}

var (
	// yamlError finds the line, if there is one, and the cause.
	yamlError = regexp.MustCompile(`(?s)^(?:error converting YAML to JSON: )?(?:yaml: )?(?:line (\d+): )?(.*)`)
	// quotingError matches the messages that go on to quote the text, which may hold a secret.
	quotingError     = regexp.MustCompile(`(?s)^(invalid map key|unsupported map key|cannot decode|unmarshal errors).*`)
	errUnknownAnchor = errors.New("invalid YAML: unknown anchor")
)

// usualCauses completes the library's messages that leave a reader guessing. The line itself may hold a secret.
var usualCauses = map[string]string{
	"found character that cannot start any token":    ", such as a tab or the backtick of a Markdown code fence",
	"mapping values are not allowed in this context": "; look for wrong indentation, a no-break space or a stray line, here or just above",
}

func explainYAML(err error, firstLine, added int) error {
	match := yamlError.FindStringSubmatch(err.Error())
	offset, _ := strconv.Atoi(match[1]) // 0 if there is none
	switch cause := match[2]; {
	case errors.Is(err, errAliases):
	case strings.Contains(cause, "max depth"):
		err = errTooDeep
	case strings.HasPrefix(cause, "unknown anchor"):
		err = errUnknownAnchor
	default:
		err = fmt.Errorf("invalid YAML: %s", quotingError.ReplaceAllString(cause, "$1")+usualCauses[cause])
	}
	return atLine(firstLine+max(0, offset-1-added), err)
}
