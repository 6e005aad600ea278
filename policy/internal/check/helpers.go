package check

import (
	"path"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

// titleOf names a hook, helper or server at the start of a sentence.
func titleOf(c outside.Command) message.Message {
	switch c.Kind {
	case outside.Hook:
		return message.New("finding.this-hook", message.Text("event", shorten(c.Name)))
	case outside.Server:
		return message.New("finding.this-server", message.Code("name", c.Name))
	}
	return message.New("finding.this-helper", message.Text("key", c.Name))
}

// wordWith gives the argument that holds some text, or else the command.
func wordWith(c outside.Command, text string) config.Value {
	for _, arg := range c.Args.List() {
		if strings.Contains(arg.Text(), text) {
			return arg
		}
	}
	return c.Line
}

// partWith narrows wordWith to the text itself, where the file spells it the same.
func partWith(c outside.Command, text string) config.Value {
	word := wordWith(c, text)
	return within(word, jsontree.Locate(word.File.Text, word.Node).Next(text))
}

// reportCommand reports on one of a command's strings, under a name that outlives edits to the others.
func (p *pass) reportCommand(c outside.Command, at config.Value, says message.Message) *Finding {
	f := p.report(at, says)
	if f.Value = c.Line.Str; c.Kind == outside.Server {
		f.Value = c.Name
	}
	return f
}

// reportSign reports on a stretch of the command line or, for one of a script, on the word that
// names the script, with the stretch as a related place.
func (p *pass) reportSign(c outside.Command, in outside.Text, at script.Span, says message.Message) *Finding {
	if in.Script == nil {
		return p.reportCommand(c, partWith(c, in.Source[at.Start:at.End]), says)
	}
	return p.reportCommand(c, partWith(c, path.Base(in.Script.Path)), says).seeScript(in.Script, at)
}

func (f *Finding) seeScript(file *config.File, at script.Span) *Finding {
	f.Related = append(f.Related, Related{Span{file, at.Start, at.End}, message.New("finding.see-script")})
	return f
}
