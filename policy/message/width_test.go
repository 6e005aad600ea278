package message

import "testing"

func TestPadCountsColumns(t *testing.T) {
	for text, want := range map[string]string{"ask": "ask   ", "確認": "確認  ", "か\u3099ｶ": "か\u3099ｶ   ", "サンドボックス": "サンドボックス"} {
		if got := Pad(text, 6); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
