package outside

import (
	"slices"
	"sync"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/script"
)

// A Command is one command line of an item, with what it would run.
type Command struct {
	Item
	script.Facts
	// Line is the string that names it, and Args the list beside that, if any.
	Line, Args config.Value
	// Argv is set if no shell reads it.
	Argv []string
	// Code reads the files that it names as code, and those that they name, absent ones too.
	Code func() []Script
}

// Places gives the folders that the item's command lines can refer to.
func (item Item) Places(s *config.Settings) script.Places {
	variables := item.Variables(s)
	return script.Places{Project: s.Dir, Home: s.Home, Plugin: variables["CLAUDE_PLUGIN_ROOT"], Skill: variables["CLAUDE_SKILL_DIR"]}
}

// Commands lists the command lines of every item. It is shared: do not change it.
func Commands(s *config.Settings) []Command { return config.Derive(s.Session(), commands) }

func commands(s *config.Settings) []Command {
	var all []Command
	for _, item := range List(s) {
		for _, line := range []config.Value{item.Value, item.Value.At("command"), item.Value.At("headersHelper")} {
			if !line.Is(jsontree.String) || item.Kind == Plugin {
				continue
			}
			c := Command{Item: item, Line: line, Args: item.Value.At("args")}
			if line.Name() == "command" && (item.Kind == Server || c.Args.Set()) {
				c.Argv = []string{line.Str}
				for _, arg := range c.Args.Items() {
					c.Argv = append(c.Argv, arg.Text())
				}
				c.Facts = script.OfArgv(c.Argv, item.Places(s))
			} else {
				c.Facts = script.OfShell(line.Str, item.Places(s))
			}
			c.Code = sync.OnceValue(func() []Script { return ScriptsOf(s, c.Facts, item.Places(s)) })
			all = append(all, c)
		}
	}
	return all
}

// Scripts gives the files of Code.
func (c Command) Scripts(*config.Settings) []*config.File {
	var files []*config.File
	for _, code := range c.Code() {
		files = append(files, code.File)
	}
	return files
}

// Scripts gives those of all commands, each once.
func Scripts(s *config.Settings) []*config.File {
	var files []*config.File
	for _, c := range Commands(s) {
		for _, file := range c.Scripts(s) {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}
