package policy

import (
	"fmt"
	"slices"
	"strings"

	"sandline/policy/internal/decide"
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
	p := explanationPrinter{Explanation: e, style: style}
	fmt.Fprintf(&p.out, "%s%s\n", p.headline(e.Verdict), p.meaning())
	p.reasons("  ", e.Because)
	if len(e.Parts) > 0 {
		p.out.WriteString("\nCommand by command\n")
	}
	for _, part := range e.Parts {
		fmt.Fprintf(&p.out, "  %s: %s\n", styled(style.Decision, part.Decision), styled(style.Escape, part.Command))
		p.reasons("    ", part.Because)
	}
	p.retry()
	p.modes()
	if len(e.Caveats) > 0 {
		p.out.WriteString("\nBear in mind\n")
		p.reasons("  ", e.Caveats)
	}
	return p.out.String()
}

type explanationPrinter struct {
	Explanation
	style TextStyle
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
		return decision + ", in the sandbox"
	}
	return decision + ", outside the sandbox"
}

func (p *explanationPrinter) meaning() string {
	var what string
	switch decide.Decision(p.Decision) {
	case decide.Allow:
		what = "goes ahead without a prompt"
	case decide.Ask:
		what = "prompts first"
	case decide.Deny:
		what = "refuses the call"
	case decide.Classifier:
		what = "lets a model decide"
	default:
		return ": Claude Code does not start"
	}
	return ": in " + p.Mode + " mode Claude Code " + what
}

func (p *explanationPrinter) reasons(indent string, reasons []Reason) {
	for _, r := range reasons {
		p.out.WriteString(indent + "- " + styled(p.style.Escape, r.Text))
		if r.Location.File != "" {
			place := fmt.Sprintf("(%s:%d)", p.snapshot.settings.Short(r.Location.File), r.Location.Line)
			p.out.WriteString(" " + styled(p.style.Faint, styled(p.style.Escape, place)))
		}
		p.out.WriteByte('\n')
	}
}

func (p *explanationPrinter) retry() {
	if p.Retry == nil {
		return
	}
	p.out.WriteString("\nIf the sandbox blocks it and the agent asks to leave the sandbox\n")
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
		p.out.WriteString("\nThe verdict is the same in every mode.\n")
	} else if len(headlines) > 1 {
		p.out.WriteString("\nBy mode\n")
		width := 0
		for _, names := range modes {
			width = max(width, len(strings.Join(names, ", ")))
		}
		for _, headline := range headlines {
			fmt.Fprintf(&p.out, "  %-*s  %s\n", width, strings.Join(modes[headline], ", "), headline)
		}
	}
}
