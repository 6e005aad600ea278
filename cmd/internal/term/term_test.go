package term

import (
	"strings"
	"testing"
)

func TestEscapeKeepsTextAndSpellsOutControls(t *testing.T) {
	if got, want := Escape("患者 😀\x1b[2J\r\u009b\u202e"), `患者 😀\x1b[2J\r\u009b\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoColourOffATerminal(t *testing.T) {
	if got := StyleFor(&strings.Builder{}).Red("x"); got != "x" {
		t.Errorf("got %q", got)
	}
}
