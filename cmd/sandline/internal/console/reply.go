package console

import (
	"bytes"
	"strings"
)

// A reply is what the user typed at a question.
type reply struct {
	// key is that of their choice, or "" for none.
	key     string
	invalid bool
	// forCommand is set for keys that were meant for the prompt behind the question.
	forCommand bool
}

// replyReader takes a choice by its key, by its label, or as yes or no.
type replyReader struct {
	editor lineEditor
	keys   map[string]string // by each word for them
	yields bool
	typed  []byte
}

func newReplyReader(choices []Choice, yields bool) *replyReader {
	first, last := choices[0].Key, choices[len(choices)-1].Key
	keys := map[string]string{"y": first, "yes": first, "はい": first, "no": last, "いいえ": last, "ん": last}
	for _, choice := range choices {
		keys[strings.ToLower(choice.Label)], keys[choice.Key] = choice.Key, choice.Key
	}
	keys[""] = ""
	return &replyReader{keys: keys, yields: yields}
}

func (r *replyReader) feed(keys []byte) (echo string, got reply, done bool) {
	if r.yields {
		r.typed = append(r.typed, keys...)
	}
	echo, done = r.editor.feed(keys)
	if r.yields && (!r.beginsAnswer() || isEditingKey(keys)) {
		return "\n", reply{forCommand: true}, true
	}
	key, valid := r.keys[r.editor.word()]
	return echo, reply{key: key, invalid: !valid}, done
}

func (r *replyReader) beginsAnswer() bool {
	for word := range r.keys {
		if strings.HasPrefix(word, r.editor.word()) {
			return true
		}
	}
	return false
}

// isEditingKey knows the keys that start work at an empty prompt: Up, Ctrl-P, Ctrl-R, Ctrl-L and Tab.
func isEditingKey(keys []byte) bool {
	return string(keys) == "\x1b[A" || string(keys) == "\x1bOA" || len(keys) == 1 && bytes.ContainsAny(keys, "\x10\x12\x0c\t")
}
