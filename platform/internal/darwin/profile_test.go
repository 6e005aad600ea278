package darwin

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sandline/platform/plan"
)

const project = "/Users/u/project"

func examples() map[string]plan.Plan {
	return map[string]plan.Plan{
		"project": {
			Writable: []string{project, "/private/tmp/claude-501"},
			DenyWrite: []plan.Path{
				{Path: project + "/.git/hooks", Tag: "protected"}, {Path: "/Users/u/.zshrc", Tag: "protected"},
				{Path: "/Users/u/dotfiles/mcp.json", Tag: "protected"},
			},
			DenyRead:  []plan.Path{{Path: "/Users/u/.ssh", Tag: "store"}, {Path: project, Glob: "**/keys/*.pem", Tag: "keys"}},
			AllowRead: []plan.Path{{Path: "/Users/u/.ssh/known_hosts"}, {Path: project + "/test"}},
		},
		"everything-on": {
			NoFileLimits: true, AllUnixSockets: true,
			MacOS: plan.MacOS{LocalBinding: true, Trustd: true, AppleEvents: true, MachLookup: []string{"com.example.one", "com.example.all.*"}},
		},
		"awkward-names": {
			Writable:    []string{"/Users/u/患者 (1)"},
			DenyRead:    []plan.Path{{Path: "/Users/u"}, {Path: "/a\")\n(allow default)\\"}},
			UnixSockets: []string{`/private/tmp/a"b.sock`},
			MacOS:       plan.MacOS{WritableGlobs: []plan.Path{{Path: "/Users/u", Glob: "out-[0-9]?"}}, LocalPorts: []int{3000}},
		},
	}
}

// UPDATE=1 rewrites the golden files.
func TestGoldenProfiles(t *testing.T) {
	for name, spec := range examples() {
		got := buildProfile(linked(spec), run{id: "sandline-ID", proxyPort: 50000, self: "/Users/u/go/bin/sandline", terminal: "/dev/ttys007"}).text.String()
		file := "testdata/" + name + ".sb"
		if os.Getenv("UPDATE") != "" {
			check(t, os.WriteFile(file, []byte(got), 0o666))
		}
		want, err := os.ReadFile(file)
		check(t, err)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs (-want +got):\n%s", file, diff)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// skeleton is a profile with its strings emptied.
// linked takes the paths as real, with one link on the way to a protected file.
func linked(p plan.Plan) rules {
	return rules{p, map[string][]string{"/Users/u/dotfiles/mcp.json": {project + "/.mcp.json"}}}
}

func skeleton(spec plan.Plan) string {
	emptied := anyString.ReplaceAllString(buildProfile(linked(spec), run{}).text.String(), `""`)
	return regexp.MustCompile(`\(string-append( "")+\)`).ReplaceAllString(emptied, `""`)
}

var anyString = regexp.MustCompile(`(?s)"(\\.|[^"\\])*"`)

func TestNoStringIsTooLongForSeatbelt(t *testing.T) {
	long := "/" + strings.Repeat(`患.\"/`, 140) + strings.Repeat("name", 60)
	for _, text := range anyString.FindAllString(buildProfile(linked(plan.Plan{DenyRead: []plan.Path{{Path: long}}}), run{}).text.String(), -1) {
		if len(text) > 1025 {
			t.Errorf("a string has %d bytes", len(text))
		}
	}
	joined := ""
	for _, part := range anyString.FindAllString(quote(long), -1) {
		text, err := strconv.Unquote(part)
		check(t, err)
		joined += text
	}
	if joined != long {
		t.Errorf("the parts make %q", joined)
	}
}

func FuzzNamesStayText(f *testing.F) {
	f.Add(`a") (allow default) ("`)
	f.Add("a\\\n;\xff")
	with := func(name string) plan.Plan {
		return plan.Plan{
			Writable: []string{"/w" + name}, DenyWrite: []plan.Path{{Path: "/w" + name + "/d" + name, Tag: "t" + name}},
			DenyRead: []plan.Path{{Path: "/r", Glob: "g" + name, Tag: "u"}}, UnixSockets: []string{name}, MacOS: plan.MacOS{MachLookup: []string{name + "."}},
		}
	}
	f.Fuzz(func(t *testing.T, name string) {
		if diff := cmp.Diff(skeleton(with("")), skeleton(with(strings.ReplaceAll(name, "/", "")))); diff != "" {
			t.Errorf("a name changed the rules:\n%s", diff)
		}
	})
}

// A denial must cover every match of its glob, and a grant nothing else.
func FuzzGlob(f *testing.F) {
	for _, glob := range []string{"*.env", "a?c", "[a-c]bc", "[^x]bc", "[0-z]bc", `\*{a,b}`, "é*"} {
		for _, name := range []string{"abc", "ABC", "a.env", "*{a,b}", "aéc", "éa"} {
			f.Add(glob, name)
		}
	}
	f.Fuzz(func(t *testing.T, glob, name string) {
		matched, err := path.Match(glob, name)
		if err != nil || name == "" || glob == "**" || strings.Contains(glob+name, "/") || strings.ToValidUTF8(glob+"/"+name, "") != glob+"/"+name {
			return
		}
		covers := func(denial bool) bool {
			return regexp.MustCompile(globRegex("/d", []string{glob}, denial) + "$").MatchString("/d/" + name)
		}
		if matched && !covers(true) || !matched && covers(false) {
			t.Errorf("%q on %q: match %v, denial %v, grant %v", glob, name, matched, covers(true), covers(false))
		}
	})
}

// permits evaluates a profile's path rules for one operation: the last match wins.
func permits(t *testing.T, spec plan.Plan, operation, file string) bool {
	filter := regexp.MustCompile(`\((subpath|literal|regex) ("(?:\\.|[^"\\])*")\)`)
	allowed := false
	for rule := range strings.SplitSeq(buildProfile(linked(spec), run{}).text.String(), "\n(") {
		head, _, _ := strings.Cut(rule, "(")
		if !slices.ContainsFunc(strings.Fields(strings.ReplaceAll(head, ")", " ")), func(word string) bool {
			matched, _ := path.Match(word, operation)
			return matched
		}) {
			continue
		}
		var matches []bool
		for _, found := range filter.FindAllStringSubmatch(rule, -1) {
			text, err := strconv.Unquote(found[2])
			check(t, err)
			matches = append(matches, found[1] == "regex" && regexp.MustCompile(text).MatchString(file) ||
				file == text || found[1] == "subpath" && strings.HasPrefix(file, text+"/"))
		}
		applies := matches == nil || slices.Contains(matches, true)
		if strings.Contains(rule, "require-all") {
			applies = !slices.Contains(matches, false)
		}
		if applies {
			allowed = strings.HasPrefix(rule, "allow")
		}
	}
	return allowed
}

func TestRulesCombineAsTheSpecSays(t *testing.T) {
	spec := plan.Plan{
		Writable:  []string{"/h/p", "/h/p/shut"},
		DenyWrite: []plan.Path{{Path: "/h/p/.claude/settings.json"}, {Path: "/h/p/data/open/kept"}},
		DenyRead:  []plan.Path{{Path: "/h"}, {Path: "/h", Glob: "**/.env"}, {Path: "/h/p/data"}, {Path: "/h/p/shut"}},
		AllowRead: []plan.Path{{Path: "/h/notes"}, {Path: "/h/p/data/open"}, {Path: "/h/p/demo/.env"}},
	}
	for file, want := range map[string]string{
		"/etc/hosts": "r", "/h/x": "", "/h/notes/a": "r", "/h/notes/a/.env": "", "/h/p/a": "rwm", "/h/p/a/b/.ENV": "",
		"/h/p/demo/.env": "rwm", "/h/p/data/a": "", "/h/p/data/open/a": "rwm", "/h/p/data/open/kept": "r",
		"/h/p/data/open": "rw", "/h/p/shut/a": "", "/h/p/.claude": "rw", "/h/p/.CLAUDE": "rw", "/h/p/.claude/a": "rwm",
		"/h/p/.claude/Settings.json": "r", "/h/p2": "", "/dev/null": "rwm",
	} {
		got := ""
		for i, operation := range []string{"file-read-data", "file-write-data", "file-write-unlink"} {
			if permits(t, spec, operation, file) {
				got += "rwm"[i : i+1]
			}
		}
		if got != want {
			t.Errorf("%s permits %q, want %q (read, write, move)", file, got, want)
		}
	}
}

func FuzzDenial(f *testing.F) {
	f.Add("Sandbox: sh(7) deny(1) file-write-create /a b\nID:0")
	f.Add("\nID:-1")
	f.Fuzz(func(t *testing.T, message string) {
		p := &profile{id: "ID", tags: []string{"tag"}}
		if file, tag, ok := p.parseDenial(message); ok && (tag != "tag" || !strings.Contains(message, " "+file+"\nID:")) {
			t.Errorf("got %q and %q", file, tag)
		}
	})
}
