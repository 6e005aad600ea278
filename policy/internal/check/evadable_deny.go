package check

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// An evasion is a command that does what a deny or ask rule is about, and that no such rule matches.
type evasion struct {
	rule    *config.Rule
	words   []string
	command string
}

func evadableDeny() Check {
	return Check{ID: "evadable-deny", Level: Info, Summary: message.New("finding.evadable-deny"), run: (*pass).evadableDeny}
}

func (p *pass) evadableDeny() {
	p.evadable(rule.Deny)
	p.evadable(rule.Ask)
}

// evadable gives each program's rules in a file one finding between them.
func (p *pass) evadable(effect rule.Effect) {
	type group struct {
		file    *config.File
		program string
	}
	evasions := map[group][]evasion{}
	var order []group
	var plain *config.Rule
	for _, r := range p.Rules(effect) {
		words := literalWords(r)
		if len(words) == 0 {
			continue
		}
		if plain == nil && r.Command.Form != rule.Exact && !hasOperand(words) {
			plain = r
		}
		commands := respellings(words)
		// Getting past an ask rule matters only where nothing else asks.
		evades := func(c string) bool {
			return len(p.engine.CommandRules(effect, c)) == 0 && (effect == rule.Deny || p.try(commandCall("Bash", c, p.promptMode())).allowed())
		}
		if i := slices.IndexFunc(commands, evades); i >= 0 {
			g := group{r.Source.File, words[0]}
			if evasions[g] = append(evasions[g], evasion{r, words, commands[i]}); len(evasions[g]) == 1 {
				order = append(order, g)
			}
		}
	}
	for _, g := range order {
		p.reportEvasions(evasions[g])
	}
	if plain != nil && effect == rule.Deny {
		p.throughAnotherShell(plain)
	}
}

// literalWords gives the words of a pattern whose only wildcard, if any, is at its end.
func literalWords(r *config.Rule) []string {
	text := strings.TrimSuffix(r.Command.Text, "*")
	if !isLiveCommand(r) || r.Parameter.Name != "" || strings.ContainsAny(text, `*"'|>;&\`) {
		return nil
	}
	return strings.Fields(text)
}

func hasOperand(words []string) bool {
	return slices.ContainsFunc(words[1:], func(word string) bool { return strings.ContainsAny(word, "/~.") })
}

// respellings lists other ordinary ways to write a command.
func respellings(words []string) []string {
	var commands []string
	if swapped := withSwappedOptions(words); swapped != nil {
		commands = append(commands, strings.Join(swapped, " "))
	}
	if words[0] != "git" || len(words) < 2 || strings.HasPrefix(words[1], "-") {
		return commands
	}
	if len(words) == 3 && words[1] == "push" && strings.HasPrefix(words[2], "-") {
		commands = append(commands, "git push origin "+words[2])
	}
	return append(commands, "git -C . "+strings.Join(words[1:], " "))
}

// withSwappedOptions turns -rf into -fr, or gives nil if there is no such pair.
func withSwappedOptions(words []string) []string {
	for i, word := range words {
		if i > 0 && len(word) == 3 && word[0] == '-' && word[1] != '-' && word[1] != word[2] && word[2] > '9' && word[2] < 0x80 {
			swapped := slices.Clone(words)
			swapped[i] = "-" + word[2:] + word[1:2]
			return swapped
		}
	}
	return nil
}

func (p *pass) reportEvasions(evasions []evasion) {
	first := evasions[0]
	t := p.try(commandCall("Bash", first.command+" --help", p.promptMode()))
	if t.Decision == decide.Deny {
		return
	}
	says := message.New("finding.one-spelling", message.Code("rule", first.rule.Text), message.Code("command", first.command))
	if first.rule.Effect == rule.Ask {
		says = message.New("finding.ask-one-spelling", message.Code("rule", first.rule.Text), message.Code("command", first.command))
	}
	f := p.report(first.rule.Source, says).alike()
	// With an operand of the rule's, such as "/", the call might not be harmless.
	if !hasOperand(first.words) {
		p.prove(f, t)
	}
	var wider []string
	for i, e := range evasions {
		for _, words := range [][]string{e.words, withSwappedOptions(e.words)} {
			if words != nil {
				wider = append(wider, "Bash("+strings.Join(words, " *")+"*)")
			}
		}
		if i <= mostRelated {
			f.see(e.rule.Source, message.New("finding.see-evasion", message.Code("command", e.command)))
		}
	}
	// Not safe: the wider patterns also catch innocent commands.
	f.offer(p.newRules(f.File, first.rule.Effect, wider...))
}

// throughAnotherShell reports the evasion that every rule is open to, where it needs no prompt.
func (p *pass) throughAnotherShell(r *config.Rule) {
	command := "bash -c '" + r.Command.Lead() + " --help'"
	if t := p.try(commandCall("Bash", command, p.promptMode())); t.allowed() && t.Rule() != nil {
		f := p.report(r.Source, message.New("finding.another-shell", message.Code("command", command)))
		f.Value = "bash -c"
		p.prove(f, t).see(t.Rule().Source, message.New("finding.see-approval")).offer(p.newRules(f.File, rule.Deny, "Bash(bash -c *)", "Bash(sh -c *)"))
	}
}
