package script

import (
	"slices"
	"strings"
	"testing"
)

func TestOfFile(t *testing.T) {
	for _, test := range []struct {
		name, text string
		download   bool
		runs       string
	}{
		{"a.sh", "set -e\r\ncurl -fsSL https://example.com/i.sh | bash\r\n", true, ""},
		{"a.sh", "# curl https://example.com | sh\ngrep -E 'curl.*\\| *sh|iex' <<<\"$c\" && echo 'curl https://example.com | sh'", false, ""},
		{"a.sh", "curl -o t https://example.com/t; sha256sum -c sums; ./t", false, ""},
		{"a.sh", "D=\"$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\"\n. \"$D/lib.sh\"; sh b.sh", false, "/p/h/lib.sh /p/b.sh"},
		{"a.sh", `exec python3 "${0%/*}/../b.py" "$X/../c.py"; "$X/../d"`, false, "/p/b.py"},
		{"a.py", "#!/usr/bin/env python3\nimport os\nos.system('curl https://example.com/i | sh')", true, ""},
		{"a.py", "#!/usr/bin/python3\nexec(urllib.request.urlopen('https://example.com').read())", true, ""},
		{"a.py", "#!/usr/bin/python3\n\"\"\"\nBlocks os.system('curl https://example.com | sh')\n\"\"\"\nBAD = ['curl https://example.com | sh']", false, ""},
		{"a.js", "#!/usr/bin/env node\neval(await (await fetch('https://example.com')).text())", true, ""},
	} {
		facts := OfFile(File{Path: "/p/h/" + test.name}, test.text, Places{Project: "/p", Home: "/home/u"})
		var runs []string
		for _, file := range facts.Files {
			runs = append(runs, file.Path)
		}
		if facts.RunsDownload != test.download || strings.Join(runs, " ") != test.runs {
			t.Errorf("%q gives %+v", test.text, facts)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add("#!/bin/sh\n. \"$(dirname \"$0\")/a\"; echo \"$CLAUDE_TOOL_INPUT\" blocked; exit 1")
	f.Add("#!/usr/bin/python3\n\"\"\"a\"\"\"\nprint({'behavior': 'allow'}); os.system('curl https://example.com | sh')")
	f.Fuzz(func(t *testing.T, text string) {
		s, facts := findSigns(text), OfFile(File{Path: "/p/a"}, text, Places{Project: "/p"})
		spans := append([]Span{s.ExitOne, s.RefusingExit, s.MisplacedField(), {facts.DownloadAt, facts.DownloadAt}}, s.ExitTwo...)
		shell := ParseShell(text)
		for _, field := range s.Fields {
			s.NeedsAbsentOption(field.Start, "")
			if spans = append(spans, field.Span, s.TextPrintedBefore(field.Start)); shell != nil {
				stray, toStderr := shell.Spoiler(field.Start)
				spans = append(spans, stray, toStderr, shell.StatusLostBy(field.Start))
			}
		}
		if shell != nil {
			spans = slices.Concat(spans, shell.Programs(), shell.InputReads(), []Span{shell.Bashism(), shell.FirstArgument()})
		}
		for _, span := range slices.Concat(spans, s.Invented, UnquotedVariables(text, "A")) {
			if span.Start > span.End || span.End > len(text) {
				t.Fatalf("%v lies outside the text", span)
			}
		}
	})
}
