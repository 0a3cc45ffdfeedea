package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readJSON reads one top-level JSON value: an object, a list, or an array of objects.
func (p *parser) readJSON() error {
	decoder := json.NewDecoder(p.text)
	opening, err := decoder.Token()
	switch {
	case err != nil:
	case opening == json.Delim('['):
		err = p.readJSONItems(decoder, &list{parser: p, head: header{Kind: "List"}})
		p.objects++
	default:
		err = p.readJSONObject(decoder)
	}
	if err != nil {
		return p.explainJSON(err)
	}
	rest, err := io.ReadAll(decoder.Buffered())
	p.text.unread(rest)
	return err
}

func (p *parser) explainJSON(err error) error {
	_, placed := errors.AsType[*placedError](err)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case placed:
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends in the middle of a value, so the file is cut short")
	case malformed && strings.Contains(syntax.Error(), "max depth"):
		return p.text.limits.tooDeep()
	case malformed:
		return fmt.Errorf("invalid JSON: %w", err)
	}
	return err
}

func (l limits) tooDeep() error {
	return fmt.Errorf("nesting is deeper than the limit of %d levels", l.depth)
}

func (p *parser) readJSONObject(decoder *json.Decoder) error {
	firstLine := p.text.line
	fields, items := []byte("{"), list{parser: p}
	hasItems := false
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "items" {
			hasItems = true
			if err := items.noteFields(closeObject(fields)); err != nil {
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
		name, _ := key.(string) // the decoder yields nothing else as a key
		fields = append(append(append(appendJSONString(fields, name), ':'), value...), ',')
	}
	if _, err := decoder.Token(); err != nil {
		return err
	}
	switch {
	case hasItems:
		if err := items.noteFields(closeObject(fields)); err != nil {
			return err
		}
		return items.finish()
	case len(fields) == 1: // an empty document
		return nil
	}
	return atLine(firstLine, p.item(closeObject(fields), header{}, 0))
}

// closeObject ends fields, which are each followed by a comma, without changing them.
func closeObject(fields []byte) []byte {
	return append(bytes.Clone(bytes.TrimSuffix(fields, []byte(","))), '}')
}

func (p *parser) readJSONItemsField(decoder *json.Decoder, items *list) error {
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
func (p *parser) readJSONItems(decoder *json.Decoder, items *list) error {
	var raw json.RawMessage
	for decoder.More() {
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		if err := items.add(raw, p.text.line-bytes.Count(raw, []byte("\n"))); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func appendJSONString(buffer []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always encodes
			return append(buffer, quoted...)
		}
	}
	return append(append(append(buffer, '"'), text...), '"')
}
