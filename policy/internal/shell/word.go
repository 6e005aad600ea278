package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/message"
)

const filler = "\x00"

// wordBuilder gathers a word's value part by part.
type wordBuilder struct {
	value strings.Builder
	// bare is the unquoted text, with a filler for each quoted or escaped part.
	bare    strings.Builder
	dynamic bool
	// substituted is set once a known value has taken the place of its source, as it does for rules.
	substituted bool
}

func (w *walker) word(word *syntax.Word) Word {
	var b wordBuilder
	for _, part := range word.Parts {
		w.unquotedPart(&b, part)
	}
	bare := b.bare.String()
	if _, inBraces, found := strings.Cut(bare, "{"); found && (strings.Contains(inBraces, ",") || strings.Contains(inBraces, "..")) {
		w.hideWord(message.New("shell.brace-expansion"))
	}
	if len(bare) > 1 && bare[0] == '=' && isNameStart(bare[1]) || strings.HasPrefix(bare, "~[") {
		w.hide(message.New("shell.zsh-path"))
	}
	if _, inBraces, found := strings.Cut(bare, "{"); found && strings.HasPrefix(inBraces, filler) {
		w.hide(message.New("shell.quote-after-brace"))
	}
	raw := w.source(word)
	if b.substituted {
		if raw = b.value.String(); strings.Contains(raw, " ") {
			raw = `"` + raw + `"`
		}
	}
	return Word{Raw: raw, Value: b.value.String(), Dynamic: b.dynamic, Glob: strings.ContainsAny(bare, "*?[")}
}

// assignedValue is like word, except that a command's output may be stored whole.
func (w *walker) assignedValue(word *syntax.Word) Word {
	if substitution, ok := word.Parts[0].(*syntax.CmdSubst); ok && len(word.Parts) == 1 {
		w.substitute(substitution.Stmts)
		return Word{Raw: w.source(word), Value: w.source(word), Dynamic: true}
	}
	return w.word(word)
}

func (w *walker) unquotedPart(b *wordBuilder, part syntax.WordPart) {
	if literal, ok := part.(*syntax.Lit); ok {
		if strings.HasSuffix(literal.Value, "$") && !strings.HasSuffix(literal.Value, `\$`) {
			w.hideWord(message.New("shell.lone-dollar"))
		}
		b.unescape(literal.Value)
		return
	}
	b.bare.WriteString(filler)
	switch part := part.(type) {
	case *syntax.SglQuoted:
		if part.Dollar {
			w.unknown(b, part, message.New("shell.escape-codes"))
		} else {
			b.value.WriteString(part.Value)
		}
	case *syntax.DblQuoted:
		w.doubleQuoted(b, part)
	case *syntax.ParamExp:
		w.variable(b, part, false, false)
	case *syntax.ArithmExp:
		w.arithmetic(b, part)
	case *syntax.CmdSubst:
		w.unknown(b, part, message.New("shell.bare-substitution"))
	case *syntax.ProcSubst:
		w.unknown(b, part, message.New("shell.process-substitution"))
	default:
		w.unknown(b, part, message.New("shell.extended-pattern"))
	}
}

func (b *wordBuilder) unescape(text string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
			b.bare.WriteString(filler)
		} else {
			b.bare.WriteByte(text[i])
		}
		b.value.WriteByte(text[i])
	}
}

// unknown adds a part whose value cannot be told, and which stops the analysis.
func (w *walker) unknown(b *wordBuilder, part syntax.WordPart, obstacle message.Message) {
	w.hideWord(obstacle)
	w.tolerate(b, part)
}

// tolerate adds a part whose value cannot be told.
func (w *walker) tolerate(b *wordBuilder, part syntax.WordPart) {
	b.dynamic, w.Plain = true, false
	b.value.WriteString(w.source(part))
	switch part.(type) {
	case *syntax.CmdSubst, *syntax.ProcSubst:
		w.nested(func() { w.descend(part) })
	default:
		w.nesting++
		w.descend(part)
		w.nesting--
	}
}

func (w *walker) doubleQuoted(b *wordBuilder, quoted *syntax.DblQuoted) {
	if quoted.Dollar {
		w.hideWord(message.New("shell.translated-text"))
	}
	// Within other text, an unknown value cannot pass for a flag or a whole path.
	literal := 0
	for _, part := range quoted.Parts {
		if text, ok := part.(*syntax.Lit); ok {
			literal += len(text.Value)
		}
	}
	inText := literal > 1 && !strings.HasPrefix(w.source(quoted), `"-`)
	for _, part := range quoted.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.value.WriteString(unescapeQuoted(part.Value))
		case *syntax.ParamExp:
			w.variable(b, part, true, inText)
		case *syntax.ArithmExp:
			if w.arithmetic(b, part); !inText {
				w.hideWord(message.New("shell.computed-number"))
			}
		case *syntax.CmdSubst:
			w.quotedSubstitution(b, part, inText, len(quoted.Parts) == 1 && w.followsFlag(quoted))
		}
	}
}

func unescapeQuoted(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, "$", "\\`", "`", "\\\n", "").Replace(text)
}

func (w *walker) quotedSubstitution(b *wordBuilder, part *syntax.CmdSubst, inText, flagValue bool) {
	switch text, constant := w.constantOutput(part); {
	case constant && !flagValue:
		w.unknown(b, part, message.New("shell.partial-document"))
	case constant:
		w.Substitutes, w.Plain = true, false
		firstLine, _, _ := strings.Cut(text, "\n")
		b.value.WriteString(firstLine)
		b.substituted = true
	case inText:
		w.tolerate(b, part)
	default:
		w.unknown(b, part, message.New("shell.output-argument"))
	}
}

func (w *walker) followsFlag(node syntax.Node) bool {
	before := strings.TrimRight(w.Source[:node.Pos().Offset()], " \t")
	return strings.HasPrefix(before[strings.LastIndexAny(before, " \t\n")+1:], "-")
}

// constantOutput recognises $(cat <<'EOF' ... EOF), the usual way to write a commit message.
func (w *walker) constantOutput(part *syntax.CmdSubst) (string, bool) {
	if len(part.Stmts) != 1 || len(part.Stmts[0].Redirs) != 1 {
		return "", false
	}
	call, isCall := part.Stmts[0].Cmd.(*syntax.CallExpr)
	redirect := part.Stmts[0].Redirs[0]
	if !isCall || w.source(call) != "cat" || redirect.Hdoc == nil || !isQuoted(w.source(redirect.Word)) {
		return "", false
	}
	return redirect.Hdoc.Lit(), true
}

func (w *walker) variable(b *wordBuilder, part *syntax.ParamExp, quoted, inText bool) {
	w.Plain = false
	if part.Excl {
		w.hide(message.New("shell.indirect-variable"))
	}
	if !part.Short || part.Param == nil {
		if part.Param != nil && w.source(part) == "${"+part.Param.Value+"}" {
			w.obstruct(VariableValues, message.New("shell.braced-variable"))
			w.tolerate(b, part)
		} else {
			w.unknown(b, part, message.New("shell.computed-variable"))
		}
		return
	}
	name := part.Param.Value
	value, known := w.known[name]
	switch {
	case known && !value.Dynamic && (quoted || value.Value != "" && !strings.ContainsAny(value.Value, " \t\n*?[")):
		b.value.WriteString(value.Value)
		w.Variables = append(w.Variables, Assignment{name, value})
	case !known && name == "HOME" && w.place.Home != "":
		b.value.WriteString(w.place.Home)
		b.substituted = true
	case inText && (known || isShellVariable(name)):
		w.tolerate(b, part)
	default:
		w.obstruct(VariableValues, message.New("shell.variable", message.Text("name", name)))
		w.tolerate(b, part)
	}
}

func isShellVariable(name string) bool {
	switch name {
	case "PWD", "OLDPWD", "USER", "LOGNAME", "SHELL", "PATH", "HOSTNAME", "UID", "EUID", "PPID", "RANDOM", "SECONDS",
		"LINENO", "TMPDIR", "BASH_VERSION", "BASHPID", "SHLVL", "HISTFILE", "?", "$", "!", "#", "-":
		return true
	}
	return false
}

func (w *walker) arithmetic(b *wordBuilder, part *syntax.ArithmExp) {
	if strings.Trim(w.source(part)[1:], "0123456789+-*/%() ") != "" {
		w.unknown(b, part, message.New("shell.arithmetic"))
		return
	}
	w.Substitutes, w.Plain = true, false
	b.value.WriteString(w.source(part))
}

func isNameStart(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
