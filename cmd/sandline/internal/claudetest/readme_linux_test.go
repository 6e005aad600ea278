package claudetest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"sandline/policy/conformance/claude"
)

func page(t *testing.T, name string) string {
	text, err := os.ReadFile("../../../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// startAgent plays "sandline claude" with a model that tries to read the data, and removes a file.
func (m *machine) startAgent() {
	m.Helper()
	m.outside("echo draft >draft.txt")
	model := m.serve(claude.Bash("rm draft.txt; echo in=$SANDLINE; python3 -c \"print(open('data/patients.csv').read())\""), read(project+"/data/patients.csv"))
	m.play(&claude.Session{Model: model}, "--", "--allowedTools=Bash")
	if !model.Saw("in=guard") || model.Saw("PATIENT") {
		m.Errorf("the agent did not run confined")
	}
}

func (m *machine) expectLauncher() {
	m.Helper()
	m.expect("what typing claude starts", m.outside("bash -lc 'command -v claude'"), "sandline/bin/claude")
}

func TestTheReadmeLeadsToAConfinedAgent(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"README.md", "README.ja.md"} {
		t.Run(name, func(t *testing.T) {
			m, text := newMachine(t, files{"data/patients.csv": patients}), page(t, name)
			// The lines of the examples come first, and then the commands in sentences.
			for _, found := range regexp.MustCompile("(?m)^(sandline .*?) +#|`(sandline [^`]+)`").FindAllStringSubmatch(text, -1) {
				switch command := found[1] + found[2]; command {
				case "sandline claude":
					m.startAgent()
				case "sandline undo":
					m.expect(command, m.outside(command+" --yes >/dev/null; cat draft.txt"), "draft")
				default:
					m.outside(command)
				}
			}
			m.expectLauncher()

			// The install tests run "make install" and "make dist", and editor/test.sh the script behind "make vsix".
			script := page(t, ".ci/run") + "\nmake install\nmake dist\nmake vsix\n"
			for _, found := range regexp.MustCompile("(?m)(?:^|[`\"])(make [a-z-]+)").FindAllStringSubmatch(text, -1) {
				if !strings.Contains(script, "\n"+found[1]+"\n") {
					t.Errorf("nothing runs %s", found[1])
				}
			}
		})
	}
}

// The guide's own test, which needs no Claude Code, compares the output that the page shows.
func TestTheGuideLeadsToAConfinedAgent(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"docs/guide.md", "docs/guide.ja.md"} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, nil)
			m.outside("git config --global user.name user; git config --global user.email user@example.com")
			blocks := regexp.MustCompile("(?s)(?:`([^`\n]+)`\n\n)?```(json|console|sh)\n(.*?)```")
			for _, block := range blocks.FindAllStringSubmatch(page(t, name), -1) {
				switch file, kind, text := block[1], block[2], block[3]; {
				case kind == "json":
					m.check(m.Write(files{file: text}))
				case text == "sandline claude\n":
					m.check(m.Write(files{"data/patients.csv": patients}))
					m.startAgent()
				case kind == "sh":
					m.outside(text)
				default:
					for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
						if command, shown, _ := strings.Cut(step, "\n"); !strings.Contains(shown, "[exit") {
							m.outside(command)
						}
					}
				}
			}
			m.expectLauncher()
		})
	}
}
