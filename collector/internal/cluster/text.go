package cluster

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Message is what is kept of a component's message. It is shared, and must not be changed.
type Message struct {
	// Component wrote it, as in "the kubelet".
	Component string
	// Phrase and Remedy hold only fixed words, amounts and names, so they are fit for a label. Remedy may be empty.
	Phrase, Remedy string
	// Quote is the text itself, masked. It must never reach a label.
	Quote string
	// Fields are the names and amounts that its form takes from it. For the cause Quota they start with the quota and the requests.
	Fields [MessageFields]string
	// Cause is set where the message names one.
	Cause Cause
	Sign  Sign
	// Culprit is set where the message blames something outside the pod, and CulpritName where it also names that.
	Culprit     CulpritKind
	CulpritName string
	// Partial is set if the text says more than Phrase does.
	Partial bool
}

// Sign is what a message shows, where a verdict depends on that.
type Sign uint8

// The signs.
const (
	SignNone Sign = iota
	// SignLasting is a fault that no ordinary start has, and that waiting will not mend.
	SignLasting
	// SignTooLittleMemory is lasting too.
	SignTooLittleMemory
	SignNoAnswer
	SignWrongProtocol
)

// Shows reports whether there is a message, and it has that sign.
func (m *Message) Shows(sign Sign) bool { return m != nil && m.Sign == sign }

// MessageFields is the most fields that a form of message has.
const MessageFields = 4

// Says reports whether there is a message, and it names that cause.
func (m *Message) Says(cause Cause) bool { return m != nil && m.Cause == cause }

// Blames reports whether there is a message, and it blames that kind of thing.
func (m *Message) Blames(kind CulpritKind) bool { return m != nil && m.Culprit == kind }

// EitherMessage picks one of two, either of which may be nil, so that the order of arrival cannot matter.
func EitherMessage(a, b *Message) *Message {
	if a == nil || b != nil && cmp.Or(strings.Compare(a.Phrase, b.Phrase), strings.Compare(a.Quote, b.Quote)) < 0 {
		return b
	}
	return a
}

// Plain makes text from a cluster fit for a label or a terminal: one line of
// valid UTF-8, with no control characters and at most limit bytes.
func Plain(text string, limit int) string {
	if len(text) <= limit && isPlainASCII(text) {
		return text
	}
	const ellipsis = "…"
	text = strings.Map(func(character rune) rune {
		switch {
		case character == utf8.RuneError:
			return unreadable
		case unicode.IsPrint(character):
			return character
		}
		return ' '
	}, text[:min(len(text), 4*limit)])
	if text = strings.Join(strings.Fields(text), " "); len(text) <= limit {
		return strings.Clone(text)
	}
	return prefix(text, limit-len(ellipsis)) + ellipsis
}

// unreadable stands for a byte that is not text. PromQL refuses the usual replacement character.
const unreadable = '?'

// LabelValue makes a name fit for a label. One that is too long ends in a checksum, so that it stays distinct.
func LabelValue(name string, limit int) string {
	if len(name) > limit {
		checksum := fmt.Sprintf("…%08x", crc32.ChecksumIEEE([]byte(name)))
		name = prefix(name, limit-len(checksum)) + checksum
	}
	return strings.Map(func(character rune) rune {
		if character == utf8.RuneError || character == 0 {
			return unreadable
		}
		return character
	}, name)
}

func prefix(text string, size int) string {
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
