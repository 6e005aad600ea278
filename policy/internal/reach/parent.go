package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

// A ParentLoss is what a start in a subfolder lacks of a settings file above it.
type ParentLoss struct {
	// At is the first protection that is lost, and Names has a noun phrase for each.
	At    config.Value
	Names []message.Message
	// Rules are the lost deny and ask rules, as the start folder's settings would spell them.
	Rules [rule.Deny + 1][]string
	// Sandbox is set if the sandbox is among them, and Other if anything but that and Rules is.
	Sandbox, Other bool
}

// ParentLosses has an entry for each such file with a protection that nothing here stands in for.
func ParentLosses(s *config.Settings) []ParentLoss { return parentLosses(s, false) }

func parentLosses(s *config.Settings, inside bool) (all []ParentLoss) {
	for _, file := range s.Present(config.ParentSettingsFile) {
		var loss ParentLoss
		lose := func(at config.Value, names ...message.Message) {
			loss.At, loss.Names = cmp.Or(loss.At, at), append(loss.Names, names...)
		}
		box := &s.Effective().Sandbox
		enabled := file.Kept(box.Enabled.Key)
		if loss.Sandbox = enabled.Value() == true && !box.Enabled.On && !inside; loss.Sandbox {
			lose(enabled, message.New("reach.the-sandbox"))
		}
		for _, effect := range []rule.Effect{rule.Deny, rule.Ask} {
			list := file.Kept("permissions").At(effect.String())
			if rules, portable := missingHere(s, list, effect); len(rules) > 0 && (!inside || effect != rule.Deny) {
				lose(list, message.Each(rules, message.Quoted)...)
				loss.Rules[effect], loss.Other = portable, loss.Other || len(portable) < len(rules)
			}
		}
		for _, list := range []config.List{box.Filesystem.DenyRead, box.Filesystem.DenyWrite, box.Network.DeniedDomains} {
			isMissing := func(v config.Value) bool {
				return !slices.ContainsFunc(list.Items, func(here config.Value) bool { return here.Text() == v.Text() })
			}
			if entries := file.Kept(list.Key); !inside && slices.ContainsFunc(entries.List(), isMissing) {
				lose(entries, message.Quoted(list.Key))
				loss.Other = true
			}
		}
		isGuard := func(h *config.Hook) bool { return h.Event == "PreToolUse" && h.Value.File.Scope.InRepository() }
		if guards := file.Kept("hooks").At("PreToolUse"); len(guards.Items()) > 0 && !slices.ContainsFunc(s.Hooks(), isGuard) {
			lose(guards, message.New("reach.guarding-hooks"))
			loss.Other = true
		}
		if loss.At.Set() {
			all = append(all, loss)
		}
	}
	return all
}

// missingHere gives the rules of a folder above that nothing here stands in for, and those of them
// that this folder's settings can spell.
func missingHere(s *config.Settings, list config.Value, effect rule.Effect) (rules, portable []string) {
	for _, v := range list.List() {
		r, text := rule.Parse(v.Text(), effect), v.Text()
		isPinned := r.Kind == rule.OnPath && !r.Path.AnyDepth && !strings.HasPrefix(r.Path.Pattern, "**/") && r.Path.Anchor <= rule.AtSource
		if isPinned {
			pattern := path.Join(path.Dir(path.Dir(v.File.Path)), r.Path.Pattern)
			if text = ""; decide.For(s).Denies(r.Tool, example.Witness.Path(pattern)) {
				continue
			}
			if config.Within(pattern, s.Dir) {
				text = r.Tool + "(" + cmp.Or(pattern[len(s.Dir):], "/**") + ")"
			}
		}
		isThere := func(other *config.Rule) bool { return other.Text == text }
		if r.Kind == rule.Dead || slices.ContainsFunc(s.Rules(effect), isThere) || slices.ContainsFunc(s.Rules(rule.Deny), isThere) {
			continue
		}
		if rules = append(rules, r.Text); text != "" {
			portable = append(portable, text)
		}
	}
	return rules, portable
}
