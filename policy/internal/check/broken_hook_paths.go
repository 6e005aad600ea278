package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/program"
	"sandline/policy/internal/schema"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// relativeScript reports a script named by a relative path. A hook starts in whichever folder the
// agent's shell has moved to.
func (p *pass) relativeScript(h hook) {
	c := h.Command
	for _, file := range c.Files {
		written := file.Relative
		for _, here := range []string{"$PWD", "${PWD}", "$(pwd)"} {
			for _, quote := range []string{"", `"`} {
				if spelled := here + quote + strings.TrimPrefix(file.Path, p.Dir); !file.Implied && strings.Contains(c.Line.Str, spelled) {
					written = spelled
				}
			}
		}
		if written == "" || !p.Disk.Exists(file.Path) {
			continue
		}
		f := p.reportCommand(c, partWith(c, written), failing(c, message.New("hookfault.relative", message.Part("hook", titleOf(c)), message.Code("path", written))))
		if !guardsCalls(c.Name) || !h.any(func(text hookText) bool { return text.Refuses }) {
			f.costs(convenience)
		}
		// These fire before the first cd, and again only when a conversation is cleared or compacted.
		if f.alike().offer(p.anchor(c, file, written)); c.Name == "SessionStart" || c.Name == "Setup" {
			f.as(Info)
		}
		return
	}
}

func (p *pass) anchor(c outside.Command, file script.File, written string) Fix {
	title := message.New("hookfault.anchor")
	switch isPlain := path.Join(p.Dir, written) == file.Path; {
	case file.Relative == "":
		here := written[:strings.IndexAny(written, `"/`)]
		return replacement(c.Line, strings.ReplaceAll(c.Line.Str, here, "${CLAUDE_PROJECT_DIR}")).titled(title)
	case isPlain:
		if fix := respell(c, written, "CLAUDE_PROJECT_DIR", path.Clean(written)); fix.Change != nil {
			return fix.titled(title)
		}
	}
	if c.Argv != nil {
		return Fix{}
	}
	return replacement(c.Line, `cd "$CLAUDE_PROJECT_DIR" || exit 1; `+c.Line.Str).titled(title)
}

// respell puts a path below a variable's folder in the place of each word that is just the written one.
func respell(c outside.Command, written, variable, below string) Fix {
	if c.Argv != nil {
		if word := wordWith(c, written); word.Str == written {
			return replacement(word, "${"+variable+"}/"+below)
		}
		return Fix{}
	}
	line, parsed := c.Line.Str, script.ParseShell(c.Line.Str)
	if parsed == nil {
		return Fix{}
	}
	for _, word := range slices.Backward(parsed.Words(written)) {
		line = line[:word.Start] + `"$` + variable + `"/` + message.ShellWord(below) + line[word.End:]
	}
	if line == c.Line.Str {
		return Fix{}
	}
	return replacement(c.Line, line)
}

// meantScript offers the file that a hook most likely meant in place of one that does not exist: one
// of nearly its name beside it, or one of its very name where hooks are kept.
func (p *pass) meantScript(c outside.Command, missing outside.Script) Fix {
	dir, name := path.Split(missing.File.Path)
	if meant := p.nearestName(dir, name); meant != "" {
		word := wordWith(c, name)
		if !strings.Contains(word.Str, name) || message.ShellWord(meant) != meant {
			return Fix{}
		}
		return replacement(word, strings.ReplaceAll(word.Str, name, meant)).titled(message.New("hookfault.use-file", message.Text("file", p.Short(dir+meant))))
	}
	variable, root := "CLAUDE_PROJECT_DIR", p.Dir
	if c.Plugin != nil {
		variable, root = "CLAUDE_PLUGIN_ROOT", c.Plugin.Root
	}
	homes := []string{path.Dir(c.Line.File.Path), root + "/.claude", root}
	for _, home := range homes {
		for _, below := range []string{missing.How.Relative, "hooks/" + name, "scripts/" + name, "hooks/scripts/" + name, "scripts/hooks/" + name, name} {
			if file := path.Join(home, below); below != "" && config.Within(file, root) && p.Disk.Exists(file) && !p.Disk.IsDir(file) {
				return respell(c, wordFor(c, name), variable, file[len(root)+1:]).titled(message.New("hookfault.use-file", message.Text("file", p.Short(file))))
			}
		}
	}
	return Fix{}
}

// wordFor gives the word of a command that ends in a file's name, without its quotes.
func wordFor(c outside.Command, name string) string {
	words := c.Argv
	if words == nil {
		words = strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(c.Line.Str))
	}
	if i := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == name }); i >= 0 {
		return words[i]
	}
	return name
}

// nearestName allows for a slip, another case of letters, and "-" for "_". It keeps the extension,
// since the interpreter goes with that.
func (p *pass) nearestName(dir, name string) string {
	entries, _ := p.Disk.ReadDir(path.Clean(dir))
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }
	var names []string
	for _, entry := range entries {
		if plain(entry.Name()) == plain(name) {
			return entry.Name()
		}
		if !entry.IsDir() && path.Ext(entry.Name()) == path.Ext(name) {
			names = append(names, entry.Name())
		}
	}
	return schema.Closest(name, slices.Values(names))
}

// runnable offers to set a script's executable bit, or to hand it to its interpreter, which needs none.
func (p *pass) runnable(c outside.Command, code outside.Script) []Fix {
	var fixes []Fix
	if config.Within(p.Disk.Resolve(code.File.Path), p.Disk.Resolve(p.Dir)) {
		title := message.New("hookfault.make-executable", message.Text("file", p.Short(code.File.Path)))
		fixes = append(fixes, Fix{ID: "make-executable", Title: title, Executable: code.File.Path, Change: func(*config.Draft) {}})
	}
	interpreter := path.Base(cmp.Or(script.Shebang(code.File.Text), "sh"))
	isFirst := c.Argv == nil && path.Base(strings.Trim(firstWord(c.Line.Str), `"'`)) == path.Base(code.File.Path)
	if isFirst && program.Named(program.Name(interpreter)).Is(program.Interprets) && (script.Shebang(code.File.Text) != "" || script.IsShell(code.How, "")) {
		fixes = append(fixes, replacement(c.Line, interpreter+" "+c.Line.Str).titled(message.New("hookfault.use-interpreter", message.Text("program", interpreter))))
	}
	return fixes
}

func withUnixLineEnds(file *config.File) Fix {
	return editing(file, Fix{ID: "line-ends", Title: message.New("hookfault.line-ends"), Change: func(d *config.Draft) {
		for at := 0; ; at += len("\r\n") {
			next := strings.Index(file.Text[at:], "\r\n")
			if next < 0 {
				return
			}
			at += next
			d.Splice(file, at, at+1, "")
		}
	}})
}
