package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
)

var itemsKey = regexp.MustCompile(`^["']?items["']?[ \t]*:\s*(#.*\s*)?$`)

func isBlank(line []byte) bool {
	content := bytes.TrimLeft(line, " \t\r\n")
	return len(content) == 0 || content[0] == '#'
}

// dashAt returns the column of the dash with which a line starts an item, or -1.
func dashAt(line []byte) int {
	content := bytes.TrimLeft(line, " ")
	if len(content) == 0 || content[0] != '-' || len(content) > 1 && content[1] > ' ' {
		return -1
	}
	return len(line) - len(content)
}

// cutter takes a block-style list apart by its indentation: into the fields before the items, each item, and the fields after them.
// A YAML library takes in a whole document at once, at thirty times its size, and kubectl's list is one document.
type cutter struct {
	items list
	// piece holds the lines since the last cut, of which the first is firstLine.
	piece     []byte
	firstLine int
	// inItem says that the piece is an item, and column where its dash is.
	inItem bool
	column int
	// awaitsItem is set where a dash would start the items: at the top, and after the line "items:".
	awaitsItem bool
}

func (p *parser) readVastList(source io.Reader, firstLine int, checkEnd func() error) error {
	c, limit := cutter{items: list{parser: p}, firstLine: firstLine, awaitsItem: true}, p.reader.limits.objectBytes
	lines := bufio.NewScanner(source)
	lines.Buffer(nil, limit)
	for number := firstLine; len(c.piece) <= limit && lines.Scan(); number++ {
		if err := c.add(lines.Bytes(), number); err != nil {
			return cmp.Or(lines.Err(), err) // a failed read leaves half a line
		}
	}
	switch err := lines.Err(); {
	case len(c.piece) > limit, errors.Is(err, bufio.ErrTooLong):
		return atLine(c.firstLine, p.reader.limits.errTooLarge())
	case err != nil:
		return err
	}
	if err := cmp.Or(c.cut(), checkEnd()); err != nil {
		return err
	}
	return c.items.finish()
}

func (c *cutter) add(line []byte, number int) error {
	if !isBlank(line) {
		dash := dashAt(line)
		startsItem := c.awaitsItem && dash >= 0 || c.inItem && dash == c.column
		if startsItem || c.inItem && line[0] > ' ' {
			if err := c.cut(); err != nil {
				return err
			}
			c.piece, c.firstLine, c.inItem, c.column = c.piece[:0], number, startsItem, dash
		}
		c.awaitsItem = line[0] != ' ' && itemsKey.Match(line)
	}
	c.piece = append(append(c.piece, line...), '\n')
	return nil
}

func (c *cutter) cut() error {
	if len(c.piece) == 0 { // a bare sequence has no fields
		c.items.head.Kind = "List"
		return nil
	}
	reader, lines := c.items.parser.reader, c.piece
	added := 0
	if c.inItem {
		lines, added = append([]byte("items:\n"), lines...), 1
	}
	raw, err := reader.toJSON(lines, c.firstLine, added)
	switch {
	case errors.Is(err, errUnknownAnchor):
		return fmt.Errorf("%w; in a list of over %d MiB an alias cannot refer to another item, so save it as JSON", err, reader.limits.objectBytes>>20)
	case err != nil:
		return err
	case c.inItem:
		return c.items.add(bytes.TrimSuffix(bytes.TrimPrefix(raw, []byte(`{"items":[`)), []byte("]}")), c.firstLine)
	}
	return atLine(c.firstLine, c.items.noteFields(raw))
}
