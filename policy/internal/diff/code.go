package diff

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

// compareCode looks into the commands that both sides run, for a change in what they would do.
func (c *comparison) compareCode() {
	earlier := map[string]outside.Command{}
	for _, command := range outside.Commands(c.before.Settings) {
		earlier[outsiderKey(command.Item)+command.Line.Name()] = command
	}
	for _, command := range outside.Commands(c.after.Settings) {
		if old, kept := earlier[outsiderKey(command.Item)+command.Line.Name()]; kept {
			items := c.after.code(command)
			for _, it := range items {
				if it.at.File.Kind == config.ScriptFile && it.at.Parent == nil {
					it.at.Start = firstDifference(c.before.Script(it.at.File.Path).Text, it.at.File.Text)
					it.at.End = it.at.Start
				}
			}
			c.compareItems(c.before.code(old), items)
			c.compareItems(c.before.guards(old), c.after.guards(command))
		}
	}
}

func (s side) code(command outside.Command) []item {
	files := s.filesOf(command)
	var items []item
	for _, f := range files[:min(len(files), maxCodeFiles)] {
		// Git may check a script out with other line endings than it stores.
		content := strings.ReplaceAll(f.Text, "\r\n", "\n")
		if path.Base(f.Path) == "package.json" {
			content = packageScripts(f.Text, command.Runs)
		} else if info, err := s.Disk.Stat(f.Path); f.ReadError != nil && err == nil {
			content = strconv.FormatInt(info.Size(), 10)
		}
		it := listed(fmt.Sprintf("%s %x", f.Path, sha256.Sum256([]byte(content))), command.Name+": "+command.Runs, config.Value{File: f, Node: &jsontree.Node{}},
			meaning{Widened, message.New("diff.script")}, meaning{})
		it.use = s.useOf(command.Extension)
		items = append(items, it)
	}
	if len(files) > maxCodeFiles {
		items = append(items, listed(fmt.Sprint(len(files)), command.Name+": "+command.Runs, command.Value, meaning{Changed, message.New("diff.too-much-code")}, meaning{}))
	}
	return items
}

// guards are the scripts of a hook that can refuse calls. It fails open if one goes, or can no longer be run.
func (s side) guards(command outside.Command) (items []item) {
	for _, code := range command.Code() {
		info, err := s.Disk.Stat(code.File.Path)
		if err != nil || command.Name != "PreToolUse" && command.Name != "PermissionRequest" {
			continue
		}
		if code.How.Interpreter != "" || s.OS == "windows" || info.Mode()&0o111 != 0 {
			items = append(items, listed(code.File.Path, command.Name+": "+command.Runs, config.Value{File: code.File, Node: &jsontree.Node{}},
				meaning{}, meaning{Changed, message.New("diff.hook-unguarded")}))
		}
	}
	return items
}

func firstDifference(before, after string) (offset int) {
	for offset < min(len(before), len(after)) && before[offset] == after[offset] {
		offset++
	}
	return strings.LastIndexByte(after[:offset], '\n') + 1
}

// packageScripts keeps the scripts of a package.json that the command runs, directly or not.
func packageScripts(text, command string) string {
	scripts, run := jsontree.Parse(text).Root.Get("scripts").Members(), ""
	for range scripts {
		words, more := strings.Fields(command+" "+run), ""
		for _, entry := range scripts {
			name := entry.Name()
			if slices.Contains(words, name) || slices.Contains(words, strings.TrimPrefix(name, "pre")) || slices.Contains(words, strings.TrimPrefix(name, "post")) {
				more += " " + entry.Text()
			}
		}
		if more == run {
			break
		}
		run = more
	}
	return run
}

// maxCodeFiles bounds what is compared for one command.
const maxCodeFiles = 500

// filesOf gives the files that decide what a command does, as far as that can be told without running it.
func (s side) filesOf(command outside.Command) (files []*config.File) {
	add := func(name string) {
		if f := s.Script(name); f.Status != config.Absent && !s.Disk.IsDir(name) && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	facts, scripts := command.Facts, command.Code()
	if wrapper, found := command.Wrapper(s.Settings); found {
		facts = wrapper.Facts(command.Places(s.Settings))
		scripts = outside.ScriptsOf(s.Settings, facts, command.Places(s.Settings))
	}
	for _, code := range scripts {
		add(code.File.Path)
	}
	// An import, or a path that is put together, is not followed. Most such code lies beside the script.
	taken := map[string]bool{}
	for i := 0; i < len(files) && len(files) <= maxCodeFiles; i++ {
		dir := path.Dir(files[i].Path)
		whole := belongsToClaude(dir)
		if whole && taken[dir] {
			continue
		}
		taken[dir] = true
		for _, beside := range codeIn(s.Settings, dir) {
			if whole || mentions(files[i].Text, strings.TrimSuffix(path.Base(beside), path.Ext(beside))) {
				add(beside)
			}
		}
	}
	for _, implied := range facts.Files {
		add(implied.Path)
	}
	return files
}

func belongsToClaude(dir string) bool {
	_, below, found := strings.Cut(dir, "/.claude/")
	return found && (!strings.HasPrefix(below, "worktrees/") || belongsToClaude(below))
}

// mentions reports whether a line that imports or runs something has the name in it.
func mentions(text, name string) bool {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "/"+name) || strings.Contains(line, " "+name) && strings.Contains(line, "import ") {
			return true
		}
	}
	return false
}

type codeListings struct{ byFolder sync.Map }

// codeIn lists the code in a folder and, if the folder is Claude Code's, in those below it.
func codeIn(s *config.Settings, dir string) []string {
	known := config.Derive(s.Session(), func(*config.Settings) *codeListings { return &codeListings{} })
	if files, found := known.byFolder.Load(dir); found {
		return files.([]string)
	}
	var files []string
	entries, _ := s.Disk.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && name != "node_modules" && name[0] != '.' && belongsToClaude(dir):
			files = append(files, codeIn(s, path.Join(dir, name))...)
		case slices.Contains([]string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".ps1", ".go"}, path.Ext(name)):
			files = append(files, path.Join(dir, name))
		}
	}
	known.byFolder.Store(dir, files)
	return files
}
