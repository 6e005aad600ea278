package ownfile

import (
	"slices"
	"testing"
	"testing/fstest"

	"sandline/policy/internal/config"
)

const (
	projectFile = "home/me/app/.sandline.json"
	userFile    = "home/me/.claude/sandline.json"
)

func contents(dir string, files map[string]string) *Contents {
	disk := fstest.MapFS{"home/me/app/.git/HEAD": {}, "home/me/app/web/a": {}, "home/me/other/a": {}}
	for name, text := range files {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Of(config.Load(config.Input{Dir: dir, Home: "/home/me", ManagedDir: "/etc/claude-code", OS: "linux", Disk: config.NewDisk(disk)}))
}

func subjects(c *Contents) (all []string) {
	for _, a := range c.Allowances() {
		all = append(all, a.Subject)
	}
	return all
}

func TestFirstReleasesFileOpensWhole(t *testing.T) {
	c := contents("/home/me/app", map[string]string{projectFile: `{"version": 1, "claudeVersion": "2.1.317",
		"ignore": [{"check": "broad-allow", "value": "Bash(curl *)", "reason": "a"}],
		"never": [{"read": "data/", "strict": true, "reason": "b"}, {"connect": "example.com"}],
		"grants": [{"for": "server:db", "connect": ["db.example.com"], "read": ["~/a"], "write": ["~/b"]}]}`})
	want := []string{"read ~/a for server:db", "write ~/b for server:db", "connect db.example.com for server:db"}
	if len(c.Problems) > 0 || len(c.Ignores) != 1 || len(c.Nevers) != 2 || !c.Nevers[0].Strict || !slices.Equal(subjects(c), want) {
		t.Errorf("%+v", c)
	}
}

func TestWhoMayGrantWhat(t *testing.T) {
	const personal = `"push": ["main"], "secrets": [{"name": "A", "visible": true}, {"name": "B", "hosts": ["example.com"], "for": "hook:Stop"}]`
	const tied = `{"version": 1, "projects": {"/home/me/app": {` + personal + `}}}`
	all := []string{"push main", "secret A", "secret B for hook:Stop to example.com"}
	for _, test := range []struct {
		name, dir, file, text string
		granted               []string
		problems              int
	}{
		{"the user, everywhere", "other", userFile, `{"version": 1, ` + personal + `}`, all, 0},
		{"the user, for this project", "app", userFile, tied, all, 0},
		{"the user, from a subfolder", "app/web", userFile, tied, all, 0},
		{"the user, for another project", "other", userFile, tied, nil, 0},
		{"a repository", "app", projectFile, `{"version": 1, ` + personal + `}`, nil, 2},
		{"a repository, naming itself", "app", projectFile, tied, nil, 1},
		{"a file with bad JSON", "app", userFile, `{"version": 1, ` + personal + `,}`, nil, 0},
		{"a misspelt grantee", "app", userFile, `{"version": 1, "secrets": [{"name": "A", "visible": true, "fro": "claude"}]}`, nil, 1},
		{"both uses", "app", userFile, `{"version": 1, "secrets": [{"name": "A", "visible": true, "hosts": ["example.com"]}]}`, nil, 1},
		{"a refspec", "app", userFile, `{"version": 1, "push": ["+main", ":main", "refs/tags/*"]}`, nil, 3},
		{"no grantee", "app", userFile, `{"version": 1, "grants": [{"read": ["~/.ssh"]}]}`, nil, 1},
		{"no reason", "app", projectFile, `{"version": 1, "never": [{"read": "data", "acceptHistory": true}]}`, nil, 1},
	} {
		c := contents("/home/me/"+test.dir, map[string]string{test.file: test.text})
		if !slices.Equal(subjects(c), test.granted) || len(c.Problems) != test.problems {
			t.Errorf("%s: grants %q, with problems %v", test.name, subjects(c), c.Problems)
		}
	}
}

func TestRepositoryShowsOnlyItsOwnFiles(t *testing.T) {
	c := contents("/home/me/app", map[string]string{projectFile: `{"version": 1, "show": [{"path": "data/", "from": "fixtures/data"},
		{"path": "a", "from": "~/.ssh"}, {"path": "../other", "from": "b"}, {"path": "a", "from": "a/fake"}, {"path": "a"}]}`})
	if len(c.Shows) != 1 || c.Shows[0].Path != "/home/me/app/data" || c.Shows[0].From != "/home/me/app/fixtures/data" || len(c.Problems) != 4 {
		t.Errorf("shows %v, with problems %v", c.Shows, c.Problems)
	}
}

func TestPushPatterns(t *testing.T) {
	push := contents("/home/me/app", map[string]string{userFile: `{"version": 1, "push": ["feature/*"]}`}).Pushes[0]
	for branch, want := range map[string]bool{"feature/a": true, "feature/a/b": true, "feature": false, "main": false, "x/feature/a": false} {
		if push.Covers(branch) != want {
			t.Errorf("Covers(%q) is not %v", branch, want)
		}
	}
}
