package check

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// maxWrapFixes keeps an editor's menu short. Each that is applied makes room for the next.
const maxWrapFixes = 8

// wrapFixes offers to put each local hook or server of one file into "sandline run". None is safe:
// it may need a host or folder that commands do not get.
func (p *pass) wrapFixes(items []outside.Item) []Fix {
	var fixes []Fix
	for _, item := range items {
		if len(fixes) < maxWrapFixes && p.canWrap(item) {
			fixes = append(fixes, wrap(item, fmt.Sprintf("wrap-%d", len(fixes)+1)))
		}
	}
	return fixes
}

// Wrap gives the fix that puts one hook or server into "sandline run", if that can be done.
func Wrap(s *config.Settings, item outside.Item) (fix Fix, found bool) {
	if !(&pass{Settings: s}).canWrap(item) {
		return fix, false
	}
	return wrap(item, "wrap"), true
}

// canWrap leaves out a plugin's files, which an update would overwrite, and front matter.
func (p *pass) canWrap(item outside.Item) bool {
	v := item.Value
	return (item.Kind == outside.Hook || item.Kind == outside.Server) && p.OS != "windows" &&
		item.Plugin == nil && item.Extension == nil && v.File.Editable() && v.Get("command").Text() != "" &&
		v.Get("url") == nil && v.Get("headersHelper") == nil && v.Get("shell").Text() != "powershell" &&
		!strings.Contains(item.Runs, "sandline ")
}

func wrap(item outside.Item, id string) Fix {
	command, args := item.Value.At("command"), item.Value.At("args")
	fix := Fix{ID: id, Title: message.New("wrap.hook", message.Code("command", item.Runs))}
	// A hook starts wherever the shell has moved to, and the boundary must be the project's.
	words := []any{"-C", "${CLAUDE_PROJECT_DIR}", "run", "--", command.Str}
	start, end := []string{"sandline"}, ""
	if item.Kind == outside.Hook && slices.Contains([]string{"PreToolUse", "PermissionRequest", "UserPromptSubmit", "ConfigChange"}, item.Name) {
		start, end = script.FailClosedArgv(), script.FailClosed
	}
	switch {
	case item.Kind == outside.Server:
		fix.Title, words = message.New("wrap.server", message.Code("name", item.Name)), words[2:]
	case !args.Set():
		fix.Change = func(d *config.Draft) {
			d.Replace(command, `sandline -C "$CLAUDE_PROJECT_DIR" run -c `+message.ShellWord(command.Str)+end)
		}
		return fix
	}
	for i, word := range start[1:] {
		words = slices.Insert(words, i, any(word))
	}
	for _, arg := range args.Items() {
		words = append(words, arg)
	}
	fix.Change = func(d *config.Draft) {
		d.Replace(command, start[0])
		if args.Set() {
			d.Replace(args, words)
		} else {
			d.In(item.Value.File).Insert(item.Value.Node, jsontree.Field{Name: "args", Value: words})
		}
	}
	return fix
}
