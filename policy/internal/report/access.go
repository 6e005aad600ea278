package report

import (
	"path"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func (g gatherer) sandboxed() bool { return g.inside || g.engine.SandboxOn() }

func (g gatherer) access() *grant.Access { return reach.CommandAccess(g.Settings, g.inside) }

func (g gatherer) sandbox() sandbox {
	settings := g.Effective().Sandbox
	box := sandbox{On: g.sandboxed(), Source: g.sourceOf(settings.Enabled.By), Excluded: []entry{}, Loosened: []entry{}, Hidden: []entry{}}
	if !box.On {
		return box
	}
	if box.Retry = reach.Status(decision.Deny); !g.inside {
		retry := reach.WidestRetry(g.Settings)
		box.FailsOpen, box.Retry, box.RetryWay = !settings.FailIfUnavailable.On, reach.Status(retry.Decision), g.way(retry.Via, retry.Gate)
		box.Excluded = each(settings.Excluded.Items, func(v config.Value) entry { return g.setting(v, v.Text(), "") })
	}
	for _, v := range g.access().Loosenings() {
		box.Loosened = append(box.Loosened, g.setting(v, grant.Origin{Value: v}.Rule(), ""))
	}
	_, removed := g.access().Environment()
	box.Hidden = each(removed, func(v grant.Variable) entry { return g.setting(v.Value, v.Name, reach.Status(decision.Deny)) })
	box.Secrets = g.secretVariables()
	return box
}

func (g gatherer) setting(v config.Value, subject, status string) entry {
	return entry{Subjects: []string{g.mask(subject)}, Status: status, Source: g.sourceOf(v)}
}

// paths gives a row to each setting, and one to all defaults of a kind.
func (g gatherer) paths(entries []grant.Entry, d decision.Decision) []entry {
	var rows []entry
	rowOf := map[grant.Origin]int{}
	for _, e := range entries {
		subject := g.mask(g.pathName(e.Pattern()))
		if i, found := rowOf[e.Origin]; found {
			rows[i].Subjects = append(rows[i].Subjects, subject)
			continue
		}
		rowOf[e.Origin] = len(rows)
		rows = append(rows, entry{[]string{subject}, g.defaultDescription(e.Default), reach.Status(d), g.sourceOf(e.Value)})
	}
	return rows
}

func (g gatherer) pathName(p string) string {
	if p != g.Dir && config.Within(p, g.Dir) && !config.Within(g.Home, g.Dir) {
		return "." + p[len(g.Dir):]
	}
	return g.fromHome(p)
}

// unconfined is the one row that commands get when no sandbox limits them.
func (g gatherer) unconfined(what string, by config.Value) []entry {
	return []entry{{Description: what, Status: reach.Status(decision.Allow), Source: g.sourceOf(by)}}
}

// fileLimits gives the sandbox's limits on files or, where there are none, the row that says so.
func (g gatherer) fileLimits() (*grant.Files, []entry) {
	everything := g.say(message.New("report.every-file"))
	if by := g.Effective().Sandbox.Enabled.By; !g.sandboxed() {
		return nil, g.unconfined(everything, by)
	}
	files := g.access().Files()
	if files.Unlimited.Set() {
		return nil, g.unconfined(everything, files.Unlimited)
	}
	return files, nil
}

func (g gatherer) otherwise(d decision.Decision) []entry {
	return []entry{{Description: g.say(message.New("report.everything-else")), Status: reach.Status(d)}}
}

func (g gatherer) readAccess() access {
	files, commands := g.fileLimits()
	if files != nil {
		// An entry that a grant of the same path undoes must not be shown as a protection.
		hidden := slices.DeleteFunc(slices.Clone(files.Hidden()), func(e grant.Entry) bool { return e.Copy || e.Glob == "" && files.Read(e.Path).Allowed() })
		inside := slices.DeleteFunc(slices.Clone(files.Writable()), func(e grant.Entry) bool { return files.Read(e.Path).Default == grant.ReadsOpen })
		commands = slices.Concat(g.paths(hidden, decision.Deny), g.paths(slices.Concat(files.Reopened(), inside), decision.Allow), g.otherwise(decision.Allow))
	}
	return access{append(g.shown(), commands...), g.fileTools(reach.Read, readTools)}
}

func (g gatherer) writeAccess() access {
	files, commands := g.fileLimits()
	if files != nil {
		protected := slices.DeleteFunc(files.ProtectedInReach(), func(e grant.Entry) bool { return e.NoPlaceholder })
		hidden := entry{Description: g.say(message.New("report.hidden-paths")), Status: reach.Status(decision.Deny)}
		commands = slices.Concat(g.paths(files.WriteDenied(), decision.Deny), g.paths(protected, decision.Deny), []entry{hidden},
			g.paths(files.Writable(), decision.Allow), g.otherwise(decision.Deny))
	}
	return access{commands, g.fileTools(reach.Write, writeTools)}
}

func (g gatherer) fileTools(action reach.Action, tools []string) []entry {
	byDefault := func(description, target string) entry {
		return g.toolDefault(description, reach.Question{Action: action, Target: target})
	}
	rows := g.ruleRows(func(r *config.Rule) bool { return isAbout(r, tools) })
	for _, dir := range g.access().AdditionalDirectories() {
		row := byDefault("", path.Join(dir.Path, example.AnyFile))
		rows = append(rows, g.setting(dir.Value, g.pathName(dir.Path), row.Status))
	}
	return append(rows,
		byDefault(g.say(message.New("report.rest-of-project")), path.Join(g.Dir, example.AnyFile)),
		byDefault(g.say(message.New("report.everything-else")), "/any-folder/any-file"))
}

// toolDefault says what Claude Code's own tools may do where no particular rule applies.
func (g gatherer) toolDefault(description string, q reach.Question) entry {
	found, err := reach.Ask(g.Settings, reach.Question{Action: q.Action, Target: q.Target, Inside: g.inside, SessionOnly: true})
	if err != nil {
		return entry{Description: description, Status: unknown}
	}
	return entry{Description: description, Status: reach.Status(found.Routes[0].Decision), Source: g.sourceOf(found.Routes[0].Source)}
}

func (g gatherer) connectAccess() access {
	others := g.say(message.New("report.every-other-host"))
	tools := append(g.ruleRows(func(r *config.Rule) bool { return isAbout(r, webTools) }),
		entry{Description: g.say(message.New("report.approved-sites")), Status: reach.Status(decision.Allow)},
		g.toolDefault(others, reach.Question{Action: reach.Connect, Target: example.Probe.Host("*")}))
	hosts := g.access().Hosts()
	if by := g.Effective().Sandbox.Enabled.By; !g.sandboxed() {
		return access{g.unconfined(g.say(message.New("report.every-host")), by), tools}
	}
	if proxy := hosts.OwnProxy(); proxy.Set() {
		return access{g.unconfined(g.say(message.New("report.own-proxy")), proxy), tools}
	}
	rows := func(entries []grant.HostEntry, d decision.Decision) []entry {
		return each(entries, func(e grant.HostEntry) entry { return g.setting(e.Value, e.String(), reach.Status(d)) })
	}
	mode := g.mode
	if g.inside {
		mode = "" // sandline asks about an unlisted host in every mode
	}
	rest := hosts.Connect(example.Probe.Host("*"), 443, mode)
	return access{append(slices.Concat(rows(hosts.Denied, decision.Deny), rows(hosts.Allowed, decision.Allow)),
		entry{Description: others, Status: reach.Status(rest.Decision), Source: g.sourceOf(rest.Value)}), tools}
}

func (g gatherer) runRules() []entry {
	listedElsewhere := slices.Concat(readTools, writeTools, webTools)
	rows := g.ruleRows(func(r *config.Rule) bool { return !slices.Contains(listedElsewhere, r.Tool) })
	for _, other := range []struct{ description, command string }{
		{g.say(message.New("report.read-only-commands")), "ls"},
		{g.say(message.New("report.every-other-command")), "any-command"},
	} {
		verdict := g.engine.Bash(other.command, g.mode, false)
		row := entry{Description: other.description, Status: reach.Status(verdict.Decision)}
		if len(verdict.Because) > 0 {
			row.Source = g.sourceOf(verdict.Because[0].Source)
		}
		rows = append(rows, row)
	}
	return rows
}

// rules lists the rules that can match something, in the order in which Claude Code tries them.
func (g gatherer) rules(keep func(*config.Rule) bool) []*config.Rule {
	all := slices.Concat(g.Rules(rule.Deny), g.Rules(rule.Ask), g.Rules(rule.Allow))
	return slices.DeleteFunc(all, func(r *config.Rule) bool { return r.Kind == rule.Dead || !keep(r) })
}

func (g gatherer) ruleRows(keep func(*config.Rule) bool) []entry {
	return each(g.rules(keep), func(r *config.Rule) entry {
		row := g.setting(r.Source, r.Text, reach.Status(decision.Of(r.Effect)))
		if r.Kind == rule.OnPath && r.Path.Negated {
			row.Status, row.Description = "", g.say(message.New("report.exception"))
		} else if r.Parameter.Name == decide.RetryParameter {
			row.Description = g.say(message.New("report.retry"))
		}
		return row
	})
}
