package cluster

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Label is one key and its value.
type Label struct{ Key, Value string }

// Labels is a label set, sorted by key.
type Labels []Label

// Lookup returns a label's value and whether it is set.
func (l Labels) Lookup(key string) (string, bool) {
	for i := range l {
		if l[i].Key == key {
			return l[i].Value, true
		}
	}
	return "", false
}

// Has reports whether a label is set.
func (l Labels) Has(key string) bool {
	_, found := l.Lookup(key)
	return found
}

// Get returns a label's value, or "".
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// With returns a copy in which key has the value.
func (l Labels) With(key, value string) Labels {
	at, found := slices.BinarySearchFunc(l, key, func(label Label, key string) int { return strings.Compare(label.Key, key) })
	rest := l[at:]
	if found {
		rest = rest[1:]
	}
	return slices.Concat(l[:at], Labels{{key, value}}, rest)
}

// Operator compares a label with a requirement's values.
type Operator string

// The operators of label and node selectors.
const (
	In           Operator = "In"
	NotIn        Operator = "NotIn"
	Exists       Operator = "Exists"
	DoesNotExist Operator = "DoesNotExist"
	GreaterThan  Operator = "Gt"
	LessThan     Operator = "Lt"
)

// Requirement is one clause of a selector.
type Requirement struct {
	Key      string
	Operator Operator
	Values   []string
}

// Accepts reports whether a label, or its absence, meets the requirement.
func (r *Requirement) Accepts(value string, present bool) bool {
	switch r.Operator {
	case In:
		return present && slices.Contains(r.Values, value)
	case NotIn:
		return !present || !slices.Contains(r.Values, value)
	case Exists:
		return present
	case DoesNotExist:
		return !present
	case GreaterThan, LessThan:
		if !present || len(r.Values) != 1 {
			return false
		}
		have, haveErr := strconv.ParseInt(value, 10, 64)
		bound, boundErr := strconv.ParseInt(r.Values[0], 10, 64)
		return haveErr == nil && boundErr == nil && have != bound && (have > bound) == (r.Operator == GreaterThan)
	}
	return false
}

// Selector is a conjunction of requirements. An empty one matches everything.
type Selector []Requirement

// Matches reports whether the labels meet every requirement.
func (s Selector) Matches(labels Labels) bool {
	for i := range s {
		if !s[i].Accepts(labels.Lookup(s[i].Key)) {
			return false
		}
	}
	return true
}

// UnmetBy returns the requirements that the labels do not meet.
func (s Selector) UnmetBy(labels Labels) Selector {
	return slices.DeleteFunc(slices.Clone(s), func(requirement Requirement) bool { return requirement.Accepts(labels.Lookup(requirement.Key)) })
}

// Narrowed adds a requirement for each of the keys that labels has, as
// matchLabelKeys (In) and mismatchLabelKeys (NotIn) do.
func (s Selector) Narrowed(keys []string, operator Operator, labels Labels) Selector {
	s = slices.Clip(s)
	for _, key := range keys {
		if value, found := labels.Lookup(key); found {
			s = append(s, Requirement{key, operator, []string{value}})
		}
	}
	return s
}

// Fingerprint is equal for selectors with the same clauses in the same order.
func (s Selector) Fingerprint() string {
	text := make([]byte, 0, 128)
	for _, requirement := range s {
		text = append(append(append(text, requirement.Key...), 0), requirement.Operator...)
		for _, value := range requirement.Values {
			text = append(append(text, 0), value...)
		}
		text = append(text, 1)
	}
	return string(text)
}

// String writes a requirement as kubectl's --selector takes it.
func (r Requirement) String() string {
	values := strings.Join(r.Values, ",")
	switch {
	case r.Operator == Exists:
		return r.Key
	case r.Operator == DoesNotExist:
		return "!" + r.Key
	case r.Operator == In && len(r.Values) == 1:
		return r.Key + "=" + values
	}
	return r.Key + " " + strings.ToLower(string(r.Operator)) + " (" + values + ")"
}

func (s Selector) String() string {
	parts := make([]string, len(s))
	for i, requirement := range s {
		parts[i] = requirement.String()
	}
	return strings.Join(parts, ",")
}

// SelectorIndex finds the values whose selector may match some labels, without trying every one. The zero value is ready for use.
type SelectorIndex[V any] struct {
	// byLabel files a value under the labels of one In requirement, or else under the empty label.
	byLabel map[Label][]V
}

// Add files a value under the requirement that the fewest others share.
func (x *SelectorIndex[V]) Add(selector Selector, value V) {
	rarest, fewest := Requirement{Values: []string{""}}, math.MaxInt
	for _, requirement := range selector {
		if requirement.Operator == In && len(requirement.Values) > 0 {
			if others := len(x.byLabel[Label{requirement.Key, requirement.Values[0]}]); others < fewest {
				rarest, fewest = requirement, others
			}
		}
	}
	if x.byLabel == nil {
		x.byLabel = map[Label][]V{}
	}
	for i, text := range rarest.Values {
		if label := (Label{rarest.Key, text}); !slices.Contains(rarest.Values[:i], text) {
			x.byLabel[label] = append(x.byLabel[label], value)
		}
	}
}

// Candidates yields lists that together hold, once each, every value whose selector matches. Each is in the order of adding.
func (x *SelectorIndex[V]) Candidates(labels Labels) iter.Seq[[]V] {
	return func(yield func([]V) bool) {
		if len(x.byLabel) == 0 || !yield(x.byLabel[Label{}]) {
			return
		}
		for _, label := range labels {
			if !yield(x.byLabel[label]) {
				return
			}
		}
	}
}
