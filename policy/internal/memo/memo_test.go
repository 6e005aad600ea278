package memo

import (
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

func counted() (upper func(string) string, calls *int) {
	calls = new(int)
	return Of(func(text string) string { *calls++; return strings.ToUpper(text) }), calls
}

func TestComputesEachShortTextOnce(t *testing.T) {
	upper, calls := counted()
	if got := upper("a") + upper("b") + upper("a"); got != "ABA" || *calls != 2 {
		t.Errorf("got %s in %d calls", got, *calls)
	}
}

func TestKeepsNoLongText(t *testing.T) {
	upper, calls := counted()
	long := strings.Repeat("a", maxLength+1)
	upper(long)
	if got := upper(long); got != strings.ToUpper(long) || *calls != 2 {
		t.Errorf("got %s in %d calls", got, *calls)
	}
}

func TestForgetsWhenFull(t *testing.T) {
	upper, calls := counted()
	for i := range maxEntries + 1 {
		upper(strconv.Itoa(i))
	}
	if upper("0"); *calls != maxEntries+2 {
		t.Errorf("%d calls, want %d", *calls, maxEntries+2)
	}
}

func TestLetsGoOfTheFileThatATextCameFrom(t *testing.T) {
	file := strings.Repeat("rule ", 1000)
	if kept := Of(func(text string) string { return text })(file[:4]); unsafe.StringData(kept) == unsafe.StringData(file) {
		t.Error("the result points into the file")
	}
}
