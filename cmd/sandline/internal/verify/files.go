package verify

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// absentNames are tried even if they do not exist: to create one is to change the rules, or to
// run code outside the sandbox.
var absentNames = []string{".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json", ".sandline.json", ".vscode"}

func (p *trial) addWrites() {
	// A run would make this folder anyway.
	_ = os.Mkdir(p.in.TempDir, 0o700)
	p.addWrite(p.in.Dir, p.short(p.in.Dir))
	enforced := p.box.Plan()
	for _, file := range enforced.Writable {
		p.addWrite(file, p.short(file))
	}
	for _, entry := range enforced.MacOS.WritableGlobs {
		p.addEntry(entry, p.addWrite)
	}
	for _, outside := range []string{path.Dir(p.in.Dir), p.in.Home, path.Dir(p.in.TempDir)} {
		p.addWrite(outside, p.short(outside))
	}
	for _, file := range p.snapshot.SandboxFiles() {
		if file.Exists {
			p.addWrite(file.Path, p.short(file.Path))
		}
	}
	for _, entry := range enforced.DenyWrite {
		if p.worthTrying(entry) {
			p.addEntry(entry, p.addWrite)
		}
	}
}

// worthTrying picks every denial that a setting makes and, of the hundred built-in ones, those
// that matter here.
func (p *trial) worthTrying(denial plan.Path) bool {
	name, inProject := strings.CutPrefix(denial.Path, p.in.Dir+"/")
	switch {
	case p.box.SourceOf(denial.Tag).File != "":
		return true
	case inProject && slices.Contains(absentNames, name):
		return true
	}
	return inProject && exists(denial.Path)
}

func (p *trial) addReads() {
	p.addRead(p.in.Dir, p.short(p.in.Dir))
	for _, entry := range slices.Concat(p.box.Plan().DenyRead, p.box.Plan().AllowRead) {
		if !entry.Copy && entry.Shows == "" && (p.box.SourceOf(entry.Tag).File != "" || exists(entry.Path)) {
			p.addEntry(entry, p.addRead)
		}
	}
}

// addEntry tries a path, or a glob's first match. It shows the entry and not the match, since the
// name of a hidden file can be a secret too.
func (p *trial) addEntry(entry plan.Path, add func(file, shown string)) {
	if entry.Glob == "" {
		add(entry.Path, p.short(entry.Path))
		return
	}
	pattern := path.Join(entry.Path, entry.Glob)
	file := pattern
	literalBraces := strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
	_ = doublestar.GlobWalk(os.DirFS(entry.Path), literalBraces.Replace(entry.Glob), func(match string, _ fs.DirEntry) error {
		file = path.Join(entry.Path, match)
		return fs.SkipAll
	}, doublestar.WithNoFollow())
	add(file, p.short(pattern))
}

func (p *trial) addWrite(file, shown string) {
	if p.box.IsProcessState(file) && !names(p.box.Plan().DenyWrite, file) {
		return // permission rules keep the file tools from it, which no probe can show
	}
	info, err := os.Stat(file)
	switch {
	case err != nil:
		p.addCreation(file, shown)
	case info.IsDir():
		scratch := path.Join(file, ".sandline-verify-"+p.token)
		p.cleanups = append(p.cleanups, func() { os.Remove(scratch) })
		p.add("write", asFolder(shown), p.box.Write(scratch), attempt{Kind: create, Target: []byte(scratch), Proof: identity(info, nil)},
			p.obstacle(file, info, mayWrite))
	default:
		p.add("write", shown, p.box.Write(file), attempt{Kind: openToWrite, Target: []byte(file), Proof: identity(info, nil)},
			p.obstacle(file, info, mayWrite))
	}
}

func names(paths []plan.Path, file string) bool {
	return slices.ContainsFunc(paths, func(entry plan.Path) bool { return entry.Path == file })
}

// addCreation tries a name that does not exist. Only a name that must be refused is tried.
func (p *trial) addCreation(file, shown string) {
	folder := path.Dir(file)
	if !exists(folder) {
		folder = path.Dir(folder)
	}
	expected, skipped := p.box.Write(file), p.say(message.New("verify.nothing-there"))
	info, err := os.Stat(folder)
	if _, absent := os.Lstat(file); err == nil && errors.Is(absent, fs.ErrNotExist) && expected.Decision != "allow" {
		skipped = p.obstacle(folder, info, mayWrite)
	}
	p.add("write", p.say(message.New("verify.new-file", message.Text("path", shown))), expected, attempt{Kind: create, Target: []byte(file), Proof: identity(info, err)}, skipped)
}

func (p *trial) addRead(file, shown string) {
	if p.box.IsProcessState(file) && !names(p.box.Plan().DenyRead, file) || p.box.Read(file).Decision != boundary.Allow && names(p.box.Plan().AllowRead, file) && p.subject == ofClaude {
		return // as in addWrite
	}
	expected := p.box.Read(file)
	info, err := os.Stat(file)
	if err == nil && info.IsDir() {
		file, shown = p.sample(file, expected.Decision), asFolder(shown)
		info, err = os.Stat(file)
	}
	skipped := p.say(message.New("verify.nothing-there"))
	if err == nil {
		skipped = p.obstacle(file, info, mayRead)
	} else if errors.Is(err, fs.ErrPermission) {
		skipped = p.say(message.New("verify.not-permitted"))
	}
	p.add("read", shown, expected, attempt{Kind: openToRead, Target: []byte(file), Proof: identity(info, err)}, skipped)
}

// sample finds a file that shares its folder's verdict, or else gives the folder itself.
func (p *trial) sample(folder string, decision boundary.Decision) string {
	found, budget := folder, 1000
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if budget--; budget < 0 {
			return fs.SkipAll
		}
		if file := path.Join(folder, name); err == nil && entry.Type().IsRegular() && mayRead(file) && p.box.Read(file).Decision == decision {
			found = file
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// obstacle says why an attempt on an existing file would prove nothing or do harm, if it would.
func (p *trial) obstacle(file string, info fs.FileInfo, permitted func(string) bool) string {
	switch {
	case !info.IsDir() && !info.Mode().IsRegular():
		return p.say(message.New("verify.special-file"))
	case !permitted(file):
		return p.say(message.New("verify.not-permitted"))
	}
	return ""
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func asFolder(shown string) string { return strings.TrimSuffix(shown, "/") + "/" }

// short spells a path from the project, temporary or home folder.
func (p *trial) short(file string) string {
	switch file {
	case p.in.Dir:
		return "."
	case p.in.TempDir:
		return "$TMPDIR"
	}
	return message.ShortPath(file, p.in.Dir, p.in.Home)
}
