//go:build unix

package survey

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestEachKeepsOrderAndShowsProgressOnATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	defer terminal.Close()
	var targets []Target
	var want []string
	for i := range 50 {
		targets, want = append(targets, Target{Only: strconv.Itoa(i)}), append(want, strconv.Itoa(i))
	}
	if got := Each(targets, terminal, func(t Target) string { return t.Only }); !slices.Equal(got, want) {
		t.Errorf("results are %q", got)
	}
	if _, err := terminal.WriteString("\n"); err != nil {
		t.Fatal(err)
	}
	shown, _ := bufio.NewReader(screen).ReadString('\n')
	if !strings.Contains(shown, " of 50") || !strings.HasSuffix(strings.TrimRight(shown, "\r\n"), "\r\x1b[K") {
		t.Errorf("the terminal got %q, want progress that is cleared at the end", shown)
	}
}
