package policy

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/message"
)

// TextStyle adapts an explanation to a terminal. A nil function leaves its text alone.
type TextStyle struct {
	// Escape receives whatever comes from the call or the settings.
	Escape func(string) string
	// Decision receives a decision, and Faint a file and line.
	Decision, Faint func(string) string
}

// Text writes the explanation for a reader. Its first line is the verdict.
func (e Explanation) Text() string { return e.StyledText(TextStyle{}) }

// StyledText is Text for a terminal.
func (e Explanation) StyledText(style TextStyle) string {
	p := explanationPrinter{Explanation: e, style: style, words: e.snapshot.printer()}
	fmt.Fprintln(&p.out, p.words.Text(p.meaning()))
	p.reasons("  ", e.Because)
	if len(e.Parts) > 0 {
		p.heading(message.New("explain.parts"))
	}
	for _, part := range e.Parts {
		fmt.Fprintf(&p.out, "  %s: %s\n", styled(style.Decision, part.Decision), styled(style.Escape, part.Command))
		p.reasons("    ", part.Because)
	}
	p.retry()
	p.modes()
	if len(e.Caveats) > 0 {
		p.heading(message.New("explain.caveats"))
		p.reasons("  ", e.Caveats)
	}
	return p.out.String()
}

type explanationPrinter struct {
	Explanation
	style TextStyle
	words message.Printer
	out   strings.Builder
}

func styled(style func(string) string, text string) string {
	if style == nil {
		return text
	}
	return style(text)
}

func (p *explanationPrinter) headline(v Verdict) string {
	decision := styled(p.style.Decision, v.Decision)
	switch {
	case !p.placed(v):
		return decision
	case v.Sandboxed:
		return p.words.Text(message.New("explain.inside", message.Text("decision", decision)))
	}
	return p.words.Text(message.New("explain.outside", message.Text("decision", decision)))
}

func (p *explanationPrinter) meaning() message.Message {
	verdict := p.headline(p.Verdict)
	switch decide.Decision(p.Decision) {
	case decide.Allow:
		return message.New("explain.allow", message.Text("verdict", verdict), message.Text("mode", p.Mode))
	case decide.Ask:
		return message.New("explain.ask", message.Text("verdict", verdict), message.Text("mode", p.Mode))
	case decide.Deny:
		return message.New("explain.deny", message.Text("verdict", verdict), message.Text("mode", p.Mode))
	case decide.Classifier:
		return message.New("explain.classifier", message.Text("verdict", verdict), message.Text("mode", p.Mode))
	}
	return message.New("explain.no-start", message.Text("verdict", verdict))
}

func (p *explanationPrinter) heading(text message.Message) {
	fmt.Fprintf(&p.out, "\n%s\n", p.words.Text(text))
}

func (p *explanationPrinter) reasons(indent string, reasons []Reason) {
	for _, r := range reasons {
		p.out.WriteString(indent + "- " + styled(p.style.Escape, r.Text))
		if r.Location.File != "" {
			place := fmt.Sprintf("(%s:%d)", p.snapshot.settings.Short(r.Location.File), r.Location.Line)
			if r.Location.File == config.FlagsPath {
				place = "(" + config.FlagsPath + ")"
			}
			p.out.WriteString(" " + styled(p.style.Faint, styled(p.style.Escape, place)))
		}
		p.out.WriteByte('\n')
	}
}

func (p *explanationPrinter) retry() {
	if p.Retry == nil {
		return
	}
	p.heading(message.New("explain.retry"))
	fmt.Fprintf(&p.out, "  %s\n", p.headline(*p.Retry))
	p.reasons("    ", p.Retry.Because)
}

// modes gives one line to each distinct verdict.
func (p *explanationPrinter) modes() {
	var headlines []string
	modes := map[string][]string{}
	for _, v := range p.Modes {
		headline := p.headline(v)
		if !slices.Contains(headlines, headline) {
			headlines = append(headlines, headline)
		}
		modes[headline] = append(modes[headline], v.Mode)
	}
	if len(headlines) == 1 {
		p.heading(message.New("explain.same-modes"))
	} else if len(headlines) > 1 {
		p.heading(message.New("explain.modes"))
		width := 0
		for _, names := range modes {
			width = max(width, len(strings.Join(names, ", ")))
		}
		for _, headline := range headlines {
			fmt.Fprintf(&p.out, "  %-*s  %s\n", width, strings.Join(modes[headline], ", "), headline)
		}
	}
}
