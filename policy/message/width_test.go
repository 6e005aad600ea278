package message

import "testing"

func TestPadCountsColumns(t *testing.T) {
	for text, want := range map[string]string{"ask": "ask   ", "確認": "確認  ", "か\u3099ｶ": "か\u3099ｶ   ", "サンドボックス": "サンドボックス"} {
		if got := Pad(text, 6); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestClipCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "abc…", "確認す": "確認す", "確認する": "確認す…"} {
		if got := Clip(text, 3); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
