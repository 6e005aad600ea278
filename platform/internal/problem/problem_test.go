package problem

import (
	"testing"

	"sandline/policy/message"
)

func TestProblemsCanBeShownInJapanese(t *testing.T) {
	p := New(Facts{Cause: "bubblewrap-old", Detail: "said", Advice: "install-with", Command: "apk add"})
	const want = "この bubblewrap は古すぎます (said)。\nインストールしてください: apk add"
	if got := (message.Printer{Language: message.Japanese}).Text(p.Text()); got != want {
		t.Errorf("got %q", got)
	}
}
