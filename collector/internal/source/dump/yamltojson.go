package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlDecoder turns the pieces of one document into JSON. It remembers anchors,
// since an item may refer to an earlier one.
type yamlDecoder struct {
	limits  limits
	anchors map[string]*yaml.Node
	out     []byte
	// expanded counts what aliases have added to this piece, and to the whole document beyond its own size.
	expanded, expandedInAll int
	aliasDepth              int
}

var (
	aliasPattern = regexp.MustCompile(`\*([\w-]+)`)
	linePattern  = regexp.MustCompile(`^yaml: line (\d+): `)
)

// toJSON's result is valid until the next call.
func (d *yamlDecoder) toJSON(piece []byte, firstLine int, unwrapSequence bool) ([]byte, error) {
	node, err := d.parse(piece, firstLine)
	if err != nil {
		return nil, err
	}
	if node == nil {
		return []byte("null"), nil
	}
	if unwrapSequence && node.Kind == yaml.SequenceNode && len(node.Content) == 1 {
		node = node.Content[0]
	}
	// Sharing may multiply a document's size, but not without bound.
	const allowedGrowth = 100
	d.out, d.expanded, d.expandedInAll = d.out[:0], 0, d.expandedInAll-allowedGrowth*len(piece)
	err = d.write(node, 0)
	return d.out, err
}

// parse puts stand-ins for the earlier anchors that the piece uses ahead of it, in a document of their own.
func (d *yamlDecoder) parse(piece []byte, firstLine int) (*yaml.Node, error) {
	var standIns []string
	if len(d.anchors) > 0 {
		for _, match := range aliasPattern.FindAllSubmatch(piece, -1) {
			if d.anchors[string(match[1])] != nil {
				standIns = append(standIns, "&"+string(match[1])+" ~")
			}
		}
	}
	var input io.Reader = bytes.NewReader(piece)
	if standIns != nil {
		slices.Sort(standIns)
		input = io.MultiReader(strings.NewReader("["+strings.Join(slices.Compact(standIns), ", ")+"]\n---\n"), input)
		firstLine -= 2
	}
	decoder := yaml.NewDecoder(input)
	var document yaml.Node
	if standIns != nil {
		var prelude yaml.Node
		if err := decoder.Decode(&prelude); err != nil {
			return nil, d.explain(err, firstLine)
		}
		for _, standIn := range prelude.Content[0].Content {
			*standIn = *d.anchors[standIn.Anchor]
		}
	}
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, d.explain(err, firstLine)
	}
	// Anything after the first value would otherwise be dropped unseen.
	if err := decoder.Decode(&yaml.Node{}); err == nil {
		return nil, errors.New("invalid YAML: a document marker stands in the middle of a line or list")
	} else if !errors.Is(err, io.EOF) {
		return nil, d.explain(err, firstLine)
	}
	return document.Content[0], nil
}

func (d *yamlDecoder) explain(err error, firstLine int) error {
	message := err.Error()
	if match := linePattern.FindStringSubmatch(message); match != nil {
		offset, _ := strconv.Atoi(match[1]) // the pattern admits only digits
		firstLine, message = firstLine+offset-1, message[len(match[0]):]
	}
	if strings.Contains(message, "max depth") {
		return atLine(firstLine, d.limits.tooDeep())
	}
	return atLine(firstLine, errors.New("invalid YAML: "+strings.TrimPrefix(message, "yaml: ")))
}

// enter checks the limits before a node is written.
func (d *yamlDecoder) enter(node *yaml.Node, depth int) error {
	if depth > d.limits.depth {
		return d.limits.tooDeep()
	}
	if d.aliasDepth > 0 {
		size := len(node.Value) + 4
		d.expanded, d.expandedInAll = d.expanded+size, d.expandedInAll+size
		if d.expanded > d.limits.aliasBytes || d.expandedInAll > 16*d.limits.aliasBytes {
			return fmt.Errorf("aliases expand past the limit of %d MiB an object, or 100 times the list's own size", d.limits.aliasBytes>>20)
		}
	} else if node.Anchor != "" {
		if d.anchors == nil {
			d.anchors = map[string]*yaml.Node{}
		}
		d.anchors[node.Anchor] = node
	}
	return nil
}

func (d *yamlDecoder) write(node *yaml.Node, depth int) error {
	if err := d.enter(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		d.aliasDepth++
		defer func() { d.aliasDepth-- }()
		return d.write(node.Alias, depth+1)
	case yaml.SequenceNode:
		d.out = append(d.out, '[')
		for _, element := range node.Content {
			if err := d.write(element, depth+1); err != nil {
				return err
			}
			d.out = append(d.out, ',')
		}
		d.out = append(bytes.TrimSuffix(d.out, []byte(",")), ']')
	case yaml.MappingNode:
		d.out = append(d.out, '{')
		if err := d.writeFields(node, depth, nil); err != nil {
			return err
		}
		d.out = append(bytes.TrimSuffix(d.out, []byte(",")), '}')
	default:
		d.writeScalar(node)
	}
	return nil
}

// writeFields writes a mapping's own fields, then those that it merges in. written is nil unless there is a merge.
func (d *yamlDecoder) writeFields(mapping *yaml.Node, depth int, written map[string]bool) error {
	var merged []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Tag == "!!merge" {
			merged = append(merged, mapping.Content[i+1])
		}
	}
	if merged != nil && written == nil {
		written = map[string]bool{}
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if err := d.enter(key, depth); err != nil {
			return err
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Tag == "!!merge" || written[key.Value] {
			continue
		}
		if written != nil {
			written[key.Value] = true
		}
		d.out = append(appendJSONString(d.out, key.Value), ':')
		if err := d.write(mapping.Content[i+1], depth+1); err != nil {
			return err
		}
		d.out = append(d.out, ',')
	}
	return d.merge(merged, depth+1, written)
}

func (d *yamlDecoder) merge(sources []*yaml.Node, depth int, written map[string]bool) error {
	for _, source := range sources {
		err := d.enter(source, depth)
		switch {
		case err != nil:
		case source.Kind == yaml.AliasNode:
			d.aliasDepth++
			err = d.merge([]*yaml.Node{source.Alias}, depth+1, written)
			d.aliasDepth--
		case source.Kind == yaml.SequenceNode:
			err = d.merge(source.Content, depth+1, written)
		case source.Kind == yaml.MappingNode:
			err = d.writeFields(source, depth, written)
		default:
			err = errors.New("invalid YAML: only mappings can be merged")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *yamlDecoder) writeScalar(node *yaml.Node) {
	switch node.Tag {
	case "!!null":
		d.out = append(d.out, "null"...)
		return
	case "!!int", "!!float":
		if number, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 0, 64); err == nil {
			d.out = strconv.AppendInt(d.out, number, 10)
			return
		}
		if number, err := strconv.ParseFloat(node.Value, 64); err == nil {
			if encoded, err := json.Marshal(number); err == nil {
				d.out = append(d.out, encoded...)
				return
			}
		}
	case "!!bool", "!!str":
		// kubectl reads YAML 1.1, in which these bare words are booleans too.
		if truth, found := booleans[node.Value]; found && (node.Style == 0 || node.Tag == "!!bool") {
			d.out = strconv.AppendBool(d.out, truth)
			return
		}
	}
	d.out = appendJSONString(d.out, node.Value)
}

var booleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"false": false, "False": false, "FALSE": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}
