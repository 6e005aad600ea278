package term

import (
	"strings"
	"testing"
)

func TestNoColourOffATerminal(t *testing.T) {
	if got := StyleFor(&strings.Builder{}).Red("x"); got != "x" {
		t.Errorf("got %q", got)
	}
}
