package exec

import (
	"errors"
	"testing"

	"sandline/platform"
	"sandline/policy/message"
)

func TestProblemsCanBeShownInJapanese(t *testing.T) {
	problem := platform.Problem{ID: "bubblewrap-old", Facts: platform.Facts{Cause: "bubblewrap-old", Detail: "said", Advice: "install-with", Command: "apk add"}}
	const cause, remedy = "この bubblewrap は古すぎます (said)。", "インストールしてください: apk add"
	if got := Translate(problem, "ja_JP.UTF-8"); got.Message != cause || got.Remedy != remedy {
		t.Errorf("got %+v", got)
	}
	err := worded(&problem)
	if got := (message.Printer{Language: message.Japanese}).Text(message.Of(err)); got != cause+"\n"+remedy || !errors.Is(err, &problem) {
		t.Errorf("got %q", got)
	}
}
