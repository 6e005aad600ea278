//go:build linux

package link

import (
	"errors"
	"strconv"
)

// codec turns a value into a message's fields, or back. Each value has one function that names
// its parts in order, and that serves both ways, so the two cannot disagree.
type codec struct {
	fields    []string // written so far, or still to be read
	decoding  bool
	malformed bool
}

func encode(kind Kind, describe func(*codec)) Message {
	var c codec
	describe(&c)
	return Message{Kind: kind, Fields: c.fields}
}

func (m Message) decode(kind Kind, describe func(*codec)) error {
	c := codec{fields: m.Fields, decoding: true}
	if describe(&c); m.Kind != kind || c.malformed || len(c.fields) > 0 {
		return errors.New("a message from the host is malformed")
	}
	return nil
}

func (c *codec) text(values ...*string) {
	for _, value := range values {
		switch {
		case !c.decoding:
			c.fields = append(c.fields, *value)
		case len(c.fields) == 0:
			c.malformed = true
		default:
			*value, c.fields = c.fields[0], c.fields[1:]
		}
	}
}

func (c *codec) flag(values ...*bool) {
	for _, value := range values {
		text := strconv.FormatBool(*value)
		if c.text(&text); c.decoding {
			*value = text == "true"
		}
	}
}

func number[N ~int | ~byte | ~uint32](c *codec, value *N) {
	text := strconv.Itoa(int(*value))
	if c.text(&text); c.decoding {
		parsed, err := strconv.Atoi(text)
		*value, c.malformed = N(parsed), c.malformed || err != nil
	}
}

// list describes a slice, each of whose items takes at least one field.
func list[T any](c *codec, items *[]T, describe func(*T)) {
	count := len(*items)
	if number(c, &count); c.decoding {
		if count < 0 || count > len(c.fields) {
			c.malformed = true
			return
		}
		*items = make([]T, count)
	}
	for index := range *items {
		describe(&(*items)[index])
	}
}

func (c *codec) texts(lists ...*[]string) {
	for _, texts := range lists {
		list(c, texts, func(text *string) { c.text(text) })
	}
}
