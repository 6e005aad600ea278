package console

import "testing"

func TestWhatCountsAsAnAnswer(t *testing.T) {
	choices := []Choice{{"y", "this time"}, {"a", "always"}, {"n", "deny"}}
	for keys, want := range map[string]reply{
		"y\r": {key: "y"}, "Yes\r": {key: "y"}, "ｙ\r": {key: "y"}, "ＹＥＳ　\r": {key: "y"}, "はい\r": {key: "y"}, "ａ\x7fn\r": {key: "n"},
		"always\r": {key: "a"}, "no\r": {key: "n"}, "\r": {}, "ye\r": {invalid: true},
		"l": {forCommand: true}, "np": {forCommand: true}, "\x12": {forCommand: true},
	} {
		reader := newReplyReader(choices, true)
		for i := range len(keys) {
			if _, got, done := reader.feed([]byte{keys[i]}); done != (i == len(keys)-1) || done && got != want {
				t.Errorf("%q: after %d keys, got %+v and done is %v", keys, i+1, got, done)
			}
		}
	}
}

func TestAPromptIsDrawnAgainWithoutItsQueries(t *testing.T) {
	var line promptLine
	line.follow([]byte("old\n\x1b]0;title\a\x1b]133;A\a\x1b[6n\x1b[1m名\x1b[0m$ "))
	line.follow([]byte("lx\b\x1b[Ks"))
	if text, width := line.redraw(); text != "\x1b]133;A\a\x1b[1m名\x1b[0m$ lx\b\x1b[Ks" || width != 6 {
		t.Errorf("got %q, %d wide", text, width)
	}
}
