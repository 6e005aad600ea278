package message

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestPrinter(t *testing.T) {
	embedded := fileNamed
	t.Cleanup(func() { fileNamed = embedded })
	fileNamed = func(name string) []byte {
		if strings.HasSuffix(name, "/sample.txt") {
			return []byte("count = {n} {n|rule|rules}\nlist = {items} {items|is|are} off\ncode = Run `sandline {verb}` on {rule}: {{a}\n")
		}
		return embedded(name)
	}
	letters := func(text string) []Message { return Each(strings.Split(text, ""), Verbatim) }
	token := "ghp_" + strings.Repeat("a1B2", 9)
	for _, c := range []struct {
		language Language
		message  Message
		want     string
	}{
		{"", Message{}, ""},
		{"", New("sample.count", Number("n", 1)), "1 rule"},
		{"", New("sample.count", Number("n", 0)), "0 rules"},
		{"", New("sample.list", List("items", letters("a"))), "a is off"},
		{"", New("sample.list", ShortList("items", letters("abcd"))), "a, b, c and d are off"},
		{"", New("sample.list", ShortList("items", letters("abcde"))), "a, b, c and 2 more are off"},
		{Japanese, New("sample.list", ShortList("items", letters("abcde"))), "a、b、c、ほか 2 件 are off"},
		{"", New("sample.code", Text("verb", "{rule}"), Code("rule", "x")), "Run `sandline {rule}` on `x`: {a}"},
		{"", Join(Verbatim("A."), Message{}, Verbatim("B.")), "A. B."},
		{Japanese, Join(Verbatim("あ。"), Verbatim("い。")), "あ。い。"},
		{"", Quoted(strings.Repeat("あ", 40)), "`" + strings.Repeat("あ", 30) + "…`"},
		{"", Quoted(strings.Repeat("x", 70) + " " + token), "`" + strings.Repeat("x", 70) + " ********`"},
		{"", Verbatim(token), "********"},
		{Japanese, Join(Quoted("a"), Quoted(""), Quoted("b")), "`a````b`"},
	} {
		if got := (Printer{Language: c.language}).Text(c.message); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	got := Printer{}.Spans(New("sample.code", Text("verb", "check"), Code("rule", "a`b")))
	if want := []Span{{"Run ", false}, {"sandline check", true}, {" on ", false}, {"a`b", true}, {": {a}", false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnErrorKeepsItsMessageAndCause(t *testing.T) {
	err := Quoted("x").Wrap(fs.ErrNotExist)
	if !errors.Is(err, fs.ErrNotExist) || !(Printer{}).Spans(Of(err))[0].Code {
		t.Errorf("lost by %#v", err)
	}
	if got := Of(fmt.Errorf("reading: %w", err)).String(); got != "reading: `x`" {
		t.Errorf("the outer words were lost: %q", got)
	}
}

func TestLanguageOf(t *testing.T) {
	for locale, want := range map[string]Language{"ja": Japanese, "ja_JP.UTF-8": Japanese, "JA-jp": Japanese, "jam_JM": English, "C": English, "": English} {
		if got := LanguageOf(locale); got != want {
			t.Errorf("%q gives %s", locale, got)
		}
	}
}

func TestEscapeKeepsTextAndSpellsOutControls(t *testing.T) {
	if got, want := Escape("患者 😀\x1b[2J\r\u009b\u202e"), `患者 😀\x1b[2J\r\u009b\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTagCharactersCannotHideText(t *testing.T) {
	var out strings.Builder
	if err := WriteJSONLine(&out, "a\U000e0041"); err != nil || out.String() != `"a\udb40\udc41"`+"\n" || Escape("a\U000e0041") != `a\U000e0041` {
		t.Errorf("got %s and %s (%v)", out.String(), Escape("a\U000e0041"), err)
	}
}
