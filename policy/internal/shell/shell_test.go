package shell

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCommands(t *testing.T) {
	for line, want := range map[string][]string{
		`a 'b c' "d\"e" f\;g`:               {`a|b c|d"e|f;g`},
		"a && b | c; d &":                   {"a", "b", "c", "d"},
		`echo "x $(a $(b))" <(c)`:           {"b", "a|$(b)", "c", "echo|x $(a $(b))|<(c)"},
		"if a; then b; else c; fi":          {"a", "b", "c"},
		"f() { a; }; case x in x) b;; esac": {"a", "b"},
		"X=a; $X $HOME/b":                   {"a|/h/b"},
		"X=a || $X":                         {"$X"},
		"(X=a); $X":                         {"$X"},
		"time a | b":                        {"time|a", "b"},
		"cat <<E\n$(a)\nE":                  {"a", "cat"},
		"cat <<'E'\n$(a)\nE":                {"cat"},
		"a -m \"$(cat <<'E'\nb\nc\nE\n)\"":  {"a|-m|b"},
		`a; b "c; d`:                        {"a", `b|"c;|d`},
	} {
		var got []string
		for _, c := range Parse(line, Place{Home: "/h"}).Commands {
			got = append(got, strings.Join(c.Args(), "|"))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", line, diff)
		}
	}
}

func TestObstacles(t *testing.T) {
	for line, want := range map[string]Hidden{
		`a "exit $?" $HOME $((1+2))`:       Nothing,
		"a $X":                             VariableValues,
		"a $X $(b)":                        Arguments,
		"a {b,c}":                          Arguments,
		"a $({ b; })":                      Arguments,
		"$X a":                             Structure,
		"{ a; }":                           Structure,
		"a &&":                             Structure,
		"a\u3000b":                         Structure,
		"PATH=/x; a":                       Structure,
		"a " + strings.Repeat("b", 10_000): Structure,
	} {
		if s := Parse(line, Place{Home: "/h"}); s.Hidden != want || s.Obstacle.IsZero() != (want == Nothing) {
			t.Errorf("%.40s: hides %d because of %q, want %d", line, s.Hidden, s.Obstacle, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	c := Parse(`A=1 sudo -u root /usr/bin/git 'push' > log`, Place{}).Commands[0]
	want := []string{
		`A=1 sudo -u root /usr/bin/git 'push'`, `sudo -u root /usr/bin/git 'push'`, `sudo -u root /usr/bin/git push`,
		`/usr/bin/git 'push'`, `/usr/bin/git push`, `git push`, `git 'push'`,
	}
	if diff := cmp.Diff(want, c.Spellings()); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a && b | c > d 2>&1", "X=1 Y=(a) env -S 'a b'", "for i in $(a) b; do c \"$i\"; done < f", "cat <<E | a\n$x\nE",
		"time", "time -p", "export A=$(b) -x", "[[ -f $(a) ]]", "sed -n -e", "git diff --", "find -path", "xargs -n",
		"timeout -k", "nice -n", "jq --arg a", "a \\\n b", "${!x} ${y:-`z`}", "a[1]=b", "> f", "sh -c", "printf %",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		s := Parse(line, Place{Home: "/h"})
		if s.Plain && s.Obstructed() {
			t.Errorf("plain despite %s", s.Obstacle)
		}
		for _, c := range s.Commands {
			if len(c.Spellings()) > 5*maxLaunchers+1 || c.AllowSpellings()[0] != c.Text {
				t.Errorf("the spellings of %q are off", c.Text)
			}
			if !c.Hazardous() && c.ReadOnly() && len(c.Core().Files().Writes) > 0 {
				t.Errorf("%q is read-only and writes", c.Text)
			}
			c.EditsFiles()
			c.RunsInlineCode()
			c.NeedsKnownArguments()
		}
	})
}
