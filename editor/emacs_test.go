//go:build editors

package editor_test

import (
	"path/filepath"
	"testing"
)

func TestEmacsShowsTheGapAndClosesIt(t *testing.T) {
	need(t, "emacs", "git")
	m := newMachine(t)
	m.allowCurl(t)
	here, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, argv := range [][]string{
		{"git", "init", "-q"},
		{"emacs", "--batch", "-Q", "-l", filepath.Join(here, "emacs/sandline.el"), "-l", filepath.Join(here, "testdata/emacs_test.el")},
	} {
		if out, err := m.command(t, argv...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", argv[0], err, out)
		}
	}
	m.expectGapClosed(t)
}
