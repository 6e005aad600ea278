package setup

import (
	"cmp"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

const (
	autoAllowKey = "sandbox.autoAllowBashIfSandboxed"
	hostsKey     = "sandbox.network.allowedDomains"
)

// InitOptions are the choices of someone who sets a project up.
type InitOptions struct {
	// Scope is "local", "user", "managed" or, by default, "project".
	Scope string
	// AutoAllow lets sandboxed commands run with no prompt, but for the destructive ones.
	AutoAllow bool
	// Toolchains are set up beside those that are detected.
	Toolchains []string
	// Trusted is as in Request.
	Trusted bool
	// Mode is the permission mode that sessions start in. If it is empty, one that is set stays.
	Mode string
	// OpenHome leaves the home folder readable.
	OpenHome bool
	// Require makes Claude Code refuse to work unless "sandline claude" started it.
	Require bool
}

// Init gives the baseline, and what the project's toolchains need. With the default scope, what
// is true of this machine alone goes to the local settings.
func Init(s *config.Settings, options InitOptions) (amend.Change, error) {
	shared, err := fileNamed(s, cmp.Or(options.Scope, "project"))
	if err = cmp.Or(CheckLoaded(s), err); err != nil {
		return amend.Change{}, err
	}
	tools, err := toolchainsOf(s, options.Toolchains)
	if err != nil {
		return amend.Change{}, err
	}
	personal := shared
	if shared.Scope == config.Project {
		personal = cmp.Or(amend.FirstFile(s, config.Local), shared)
	}
	mode, err := startMode(s, shared, options.Mode)
	if err != nil {
		return amend.Change{}, err
	}
	parts := []amend.Change{amend.Harden(s, shared), mode, hideEnvFiles(s, shared)}
	if options.Require {
		requirement, err := requireSandline(s, shared, personal)
		if err != nil {
			return amend.Change{}, err
		}
		parts = append(parts, requirement)
	}
	if options.AutoAllow {
		parts = append(parts, autoAllow(s, shared))
	}
	if s.OS == "windows" {
		parts = append(parts, noteOnly(message.New("setup.no-sandbox-here")))
	} else if len(tools) == 0 {
		parts = append(parts, noteOnly(message.New("setup.no-toolchain", message.List("names", message.Each(toolchain.Names(), message.Verbatim)))))
	} else if parts = append(parts, registries(s, tools, shared, personal)); shared.Scope != config.Managed {
		parts = append(parts, caches(s, tools, personal, false))
	}
	if options.OpenHome {
		parts = append(parts, openHome(personal))
	} else if s.OS != "windows" && personal.Scope == config.Local {
		parts = append(parts, closeHome(s, personal))
	}
	if shared.Scope != config.Managed {
		parts = append(parts, hideStores(amend.After(s, together(parts).Edit), s, personal))
	}
	change := vouched(s, together(parts), personal, options.Trusted)
	change.ID, change.Title = "init", message.New("setup.init")
	return change, nil
}

func toolchainsOf(s *config.Settings, more []string) ([]toolchain.Toolchain, error) {
	tools := toolchain.Detect(s)
	for _, name := range more {
		t, found := toolchain.Named(name)
		if !found {
			return nil, unknownToolchain(name)
		}
		if !slices.ContainsFunc(tools, func(other toolchain.Toolchain) bool { return other.Name == name }) {
			tools = append(tools, t)
		}
	}
	return tools, nil
}

func unknownToolchain(name string) error {
	return message.New("setup.unknown-toolchain", message.Code("name", name), message.Text("names", strings.Join(toolchain.Names(), ", "))).Err()
}

func noteOnly(notes ...message.Message) amend.Change { return amend.Change{Notes: notes} }

// together gives one change that makes several.
func together(parts []amend.Change) amend.Change {
	whole, said := amend.Change{Edit: func(d *config.Draft) {
		for _, part := range parts {
			if part.Edit != nil {
				part.Edit(d)
			}
		}
	}}, map[string]bool{}
	for _, part := range parts {
		whole.Folders, whole.Grants = append(whole.Folders, part.Folders...), append(whole.Grants, part.Grants...)
		for _, note := range part.Notes {
			if !said[note.String()] {
				said[note.String()], whole.Notes = true, append(whole.Notes, note)
			}
		}
	}
	return whole
}

// vouched makes a change to a repository's file count in a folder that is not trusted. The user
// asked for these very grants, so they go on record in the user's own file. Nothing else that the
// repository says gains by it.
func vouched(s *config.Settings, change amend.Change, f *config.File, trusted bool) amend.Change {
	change.Notes = append(change.Notes, keepOutOfGit(s, f)...)
	if !f.Scope.InRepository() || trusted || isTrusted(s) {
		return change
	}
	section, err := ownSection(s, "")
	if err != nil || len(change.Grants) == 0 {
		change.Notes = append(change.Notes, message.New("setup.needs-trust"))
		return change
	}
	edit := change.Edit
	change.Edit = func(d *config.Draft) {
		edit(d)
		section.Trust(d, change.Grants)
	}
	change.Notes = append(change.Notes, message.New("setup.vouched", message.Text("file", s.Short(section.File.Path))))
	return change
}

// startMode writes the mode on purpose: with none, a terminal starts in auto mode, where a model
// answers most prompts.
func startMode(s *config.Settings, f *config.File, asked string) (amend.Change, error) {
	mode := s.Effective().Permissions.DefaultMode
	if asked == "" && mode.Set() {
		return amend.Change{}, nil
	}
	name := cmp.Or(asked, decide.DefaultMode)
	change := amend.Change{Edit: func(d *config.Draft) { d.Set(f, mode.Setting, name) }}
	switch after := amend.After(s, change.Edit); {
	case asked == "":
		change.Notes = []message.Message{message.New("setup.mode")}
	case after.Effective().Permissions.DefaultMode.Text() != name:
		return change, message.New("setup.mode-ignored", message.Text("mode", name), message.Text("file", s.Short(f.Path))).Err()
	}
	return change, nil
}

func autoAllow(s *config.Settings, f *config.File) amend.Change {
	if !amend.TakesRules(s, f) {
		return noteOnly(message.New("setup.auto-allow-locked"))
	}
	// What the user has allowed by name stays allowed.
	rules := slices.DeleteFunc(amend.DestructiveRules(), func(text string) bool {
		ask := rule.Parse(text, rule.Ask)
		return slices.ContainsFunc(s.Rules(rule.Allow), func(allow *config.Rule) bool {
			return allow.Kind == rule.OnCommand && ask.Command.Match(example.Probe.Command(allow.Command))
		})
	})
	change := amend.Change{Edit: func(d *config.Draft) {
		d.Set(f, autoAllowKey, true)
		for _, text := range rules {
			d.Append(f, amend.ListOf(rule.Ask), text)
		}
	}}
	if by := amend.After(s, change.Edit).Effective().Sandbox.AutoAllow.When(false); by.Set() {
		return noteOnly(message.New("setup.auto-allow-overridden", message.Text("file", s.Short(by.File.Path))))
	}
	change.Notes = []message.Message{message.New("setup.auto-allow")}
	if left := slices.DeleteFunc(amend.DestructiveRules(), func(text string) bool { return slices.Contains(rules, text) }); len(left) > 0 {
		change.Notes = append(change.Notes, message.New("setup.ask-left-out", message.ShortList("rules", message.Each(left, message.Quoted))))
	}
	return change
}

// registries allows each toolchain's hosts, and says which toolchains have none.
func registries(s *config.Settings, tools []toolchain.Toolchain, shared, personal *config.File) amend.Change {
	var parts []amend.Change
	var unknown []message.Message
	for _, t := range tools {
		found := t.Registries(s)
		if len(found) == 0 && !slices.ContainsFunc(tools, func(other toolchain.Toolchain) bool { return other.Replaces == t.Name }) {
			unknown = append(unknown, message.Verbatim(t.Name))
		}
		for _, r := range found {
			f, entry := personal, r.Host.String()
			if r.Shared {
				f = shared
			}
			inShared := slices.ContainsFunc(found, func(other toolchain.Registry) bool { return other.Shared && other.Host == r.Host })
			if !r.Shared && inShared {
				continue
			}
			edit := func(d *config.Draft) { d.Append(f, hostsKey, entry) }
			if v := sandboxOf(amend.After(s, edit), true).Hosts().Connect(r.Host.Name, cmp.Or(r.Host.Port, 443), decide.DefaultMode); !v.Allowed() {
				parts = append(parts, noteOnly(message.New("setup.registry-refused", message.Text("host", entry), message.Part("why", cite(s, v.Origin)))))
			} else {
				note := message.New("setup.registry", message.Text("host", entry), message.Text("source", r.From))
				parts = append(parts, amend.Change{Edit: edit, Grants: []string{ownfile.Claim(hostsKey, entry)}, Notes: []message.Message{note}})
			}
		}
	}
	if len(unknown) > 0 {
		parts = append(parts, noteOnly(message.New("setup.no-registry", message.List("names", unknown))))
	}
	return together(parts)
}
