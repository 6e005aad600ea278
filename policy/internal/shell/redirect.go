package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sandline/policy/message"
)

func (w *walker) checkAfterMarker(r *syntax.Redirect) {
	switch rest := strings.TrimLeft(w.Source[min(int(r.Word.End().Offset()), len(w.Source)):], " \t"); {
	case strings.HasPrefix(rest, "||"), strings.HasPrefix(rest, "&"), strings.HasPrefix(rest, ";"):
		w.hide(message.New("shell.after-marker"))
	case strings.HasPrefix(rest, "|"):
		w.hideWord(message.New("shell.pipe-after-marker"))
	}
}

func (w *walker) redirect(r *syntax.Redirect) Redirect {
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		if !isQuoted(w.source(r.Word)) {
			w.hideWord(message.New("shell.unquoted-marker"))
			if r.Hdoc != nil && r.Hdoc.Lit() == "" {
				w.hide(message.New("shell.document-expansions"))
				w.nested(func() { w.descend(r.Hdoc) })
			}
		}
		return Redirect{Access: Feeds}
	}
	if r.N != nil && len(r.N.Value) > 1 {
		w.hide(message.New("shell.odd-descriptor"))
	}
	target := w.word(r.Word)
	if r.Op != syntax.WordHdoc && strings.Contains(w.source(r.Word), "$HOME") {
		w.obstruct(VariableValues, message.New("shell.redirect-variable"))
	}
	descriptor := strings.Trim(target.Value, "0123456789") == ""
	switch {
	case r.Op == syntax.WordHdoc:
		return Redirect{Feeds, target}
	case r.Op == syntax.RdrInOut:
		w.hide(message.New("shell.read-write"))
	case target.Value == "-":
		w.hideWord(message.New("shell.closed-descriptor"))
		return Redirect{Duplicates, target}
	case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && descriptor:
		return Redirect{Duplicates, target}
	case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
		return Redirect{Reads, target}
	case r.Op == syntax.DplOut:
		w.Plain = false
	}
	return Redirect{Writes, target}
}

func isQuoted(marker string) bool { return strings.ContainsAny(marker, `'"\`) }
