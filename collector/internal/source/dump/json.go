package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// jsonText feeds a JSON decoder. It never reads past the current line, so that the line tells where the decoder stands.
// It drops indentation, which is most of kubectl's JSON and would be scanned several times.
type jsonText struct {
	text   *text
	limits limits
	// size counts the bytes of the object being read.
	size int
}

func (j *jsonText) Read(into []byte) (int, error) {
	if j.size > j.limits.objectBytes {
		return 0, j.limits.errTooLarge()
	}
	if err := j.text.fill(); err != nil {
		return 0, err
	}
	if j.text.startsLine {
		j.text.pending = bytes.TrimLeft(j.text.pending, " ")
	}
	n := j.text.take(into)
	j.size += n
	return n, nil
}

// jsonDecoder is a decoder with its input.
type jsonDecoder struct {
	*json.Decoder
	input *jsonText
}

// readJSON reads one top-level JSON value: an object, a list, or an array of objects.
func (p *parser) readJSON() error {
	input := &jsonText{text: p.text, limits: p.reader.limits}
	decoder := jsonDecoder{json.NewDecoder(input), input}
	opening, err := decoder.Token()
	switch {
	case err != nil:
	case opening == json.Delim('['):
		items := list{parser: p, head: header{Kind: "List"}}
		if err = p.readJSONItems(decoder, &items); err == nil {
			err = items.finish()
		}
	default:
		err = p.readJSONObject(decoder)
	}
	if err != nil {
		return explainJSON(err)
	}
	rest, _ := io.ReadAll(decoder.Buffered()) // it reads from memory
	p.text.unread(rest)
	return nil
}

func explainJSON(err error) error {
	_, placed := errors.AsType[*placedError](err)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case placed:
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends in the middle of a value, so the file is cut short")
	case malformed && strings.Contains(syntax.Error(), "max depth"):
		return errTooDeep
	case malformed:
		return fmt.Errorf("invalid JSON: %w", err)
	}
	return err
}

func (p *parser) readJSONObject(decoder jsonDecoder) error {
	// fields gathers all but the items of a list, each followed by a comma.
	var fields []byte
	firstLine, items, hasItems := p.text.line, list{parser: p}, false
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "items" {
			hasItems = true
			if err := items.noteFields(asObject(fields)); err != nil {
				return err
			}
			if err := p.readJSONItemsField(decoder, &items); err != nil {
				return err
			}
			continue
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		name, _ := json.Marshal(key) // a key is a string, which always encodes
		fields = append(append(append(append(fields, name...), ':'), value...), ',')
	}
	if _, err := decoder.Token(); err != nil {
		return err
	}
	switch {
	case hasItems:
		if err := items.noteFields(asObject(fields)); err != nil {
			return err
		}
		return items.finish()
	case len(fields) == 0: // an empty document
		return nil
	}
	return atLine(firstLine, p.item(asObject(fields), header{}, 0))
}

func asObject(fields []byte) []byte {
	return slices.Concat([]byte("{"), bytes.TrimSuffix(fields, []byte(",")), []byte("}"))
}

func (p *parser) readJSONItemsField(decoder jsonDecoder, items *list) error {
	if items.head.Kind != "" && !items.head.isList() {
		return decoder.Decode(&json.RawMessage{})
	}
	switch opening, err := decoder.Token(); {
	case err != nil || opening == nil:
		return err
	case opening != json.Delim('['):
		return errors.New("the items of a list must be an array")
	}
	return p.readJSONItems(decoder, items)
}

// readJSONItems reads up to and including an array's closing bracket.
func (p *parser) readJSONItems(decoder jsonDecoder, items *list) error {
	for decoder.More() {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		decoder.input.size = 0
		if err := items.add(raw, p.text.line-bytes.Count(raw, []byte("\n"))); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
