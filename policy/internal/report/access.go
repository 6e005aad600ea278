package report

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
)

func (g gatherer) sandbox() sandbox {
	_, by := g.Bool("sandbox.enabled")
	box := sandbox{On: g.engine.SandboxOn(), Source: g.sourceOf(by), Excluded: []entry{}, Loosened: []entry{}, Hidden: []entry{}}
	if !box.On {
		return box
	}
	required, _ := g.Bool("sandbox.failIfUnavailable")
	box.FailsOpen, box.Retry = !required, reach.Retries(g.Settings).String()
	box.Excluded = each(g.List("sandbox.excludedCommands"), func(v config.Value) entry { return g.setting(v, v.Text(), "") })
	for _, v := range grant.Of(g.Settings).Loosenings() {
		box.Loosened = append(box.Loosened, g.setting(v, grant.Origin{Value: v}.Rule(), ""))
	}
	_, removed := grant.Of(g.Settings).Environment()
	box.Hidden = each(removed, func(v grant.Variable) entry { return g.setting(v.Value, v.Name, reach.Blocked.String()) })
	return box
}

func (g gatherer) setting(v config.Value, subject, status string) entry {
	return entry{Subjects: []string{g.mask(subject)}, Status: status, Source: g.sourceOf(v)}
}

// paths gives a row to each setting, and one to all defaults of a kind.
func (g gatherer) paths(entries []grant.Entry, status reach.Status) []entry {
	var rows []entry
	rowOf := map[grant.Origin]int{}
	for _, e := range entries {
		subject := g.mask(g.pathName(e.Pattern()))
		if i, found := rowOf[e.Origin]; found {
			rows[i].Subjects = append(rows[i].Subjects, subject)
			continue
		}
		rowOf[e.Origin] = len(rows)
		rows = append(rows, entry{[]string{subject}, g.defaultDescription(e.Default), status.String(), g.sourceOf(e.Value)})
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
	return []entry{{Description: what, Status: reach.Open.String(), Source: g.sourceOf(by)}}
}

// fileLimits gives the sandbox's limits on files or, where there are none, the row that says so.
func (g gatherer) fileLimits() (*grant.Files, []entry) {
	everything := g.say("Every file that the user's account can", "ユーザーのアカウントでアクセスできるすべてのファイル")
	if _, by := g.Bool("sandbox.enabled"); !g.engine.SandboxOn() {
		return nil, g.unconfined(everything, by)
	}
	files := grant.Of(g.Settings).Files()
	if files.Unlimited.Set() {
		return nil, g.unconfined(everything, files.Unlimited)
	}
	return files, nil
}

func (g gatherer) otherwise(status reach.Status) []entry {
	return []entry{{Description: g.say("Everything else", "上記以外のすべて"), Status: status.String()}}
}

func (g gatherer) readAccess() access {
	files, commands := g.fileLimits()
	if files != nil {
		// An entry that a grant of the same path undoes must not be shown as a protection.
		hidden := slices.DeleteFunc(slices.Clone(files.Hidden()), func(e grant.Entry) bool { return e.Glob == "" && files.Read(e.Path).Allowed() })
		inside := slices.DeleteFunc(slices.Clone(files.Writable()), func(e grant.Entry) bool { return files.Read(e.Path).Default == grant.ReadsOpen })
		commands = slices.Concat(g.paths(hidden, reach.Blocked), g.paths(slices.Concat(files.Reopened(), inside), reach.Open), g.otherwise(reach.Open))
	}
	return access{commands, g.fileTools(reach.Read, readTools)}
}

func (g gatherer) writeAccess() access {
	files, commands := g.fileLimits()
	if files != nil {
		protected := slices.DeleteFunc(files.ProtectedInReach(), func(e grant.Entry) bool { return e.NoPlaceholder })
		hidden := entry{Description: g.say("What cannot be read", "読み取りを拒否されている場所"), Status: reach.Blocked.String()}
		commands = slices.Concat(g.paths(files.WriteDenied(), reach.Blocked), g.paths(protected, reach.Blocked), []entry{hidden},
			g.paths(files.Writable(), reach.Open), g.otherwise(reach.Blocked))
	}
	return access{commands, g.fileTools(reach.Write, writeTools)}
}

func (g gatherer) fileTools(action reach.Action, tools []string) []entry {
	byDefault := func(description, target string) entry {
		return g.toolDefault(description, reach.Question{Action: action, Target: target})
	}
	rows := g.ruleRows(func(r *config.Rule) bool { return isAbout(r, tools) })
	for _, dir := range grant.Of(g.Settings).AdditionalDirectories() {
		row := byDefault("", path.Join(dir.Path, reach.AnyFile))
		rows = append(rows, g.setting(dir.Value, g.pathName(dir.Path), row.Status))
	}
	return append(rows,
		byDefault(g.say("The rest of the project", "上記以外のプロジェクト内"), path.Join(g.Dir, reach.AnyFile)),
		byDefault(g.say("Everything else", "上記以外のすべて"), "/any-folder/any-file"))
}

// toolDefault says what Claude Code's own tools may do where no particular rule applies.
func (g gatherer) toolDefault(description string, q reach.Question) entry {
	found, err := reach.Ask(g.Settings, q)
	if err != nil {
		return entry{Description: description, Status: unknown}
	}
	return entry{Description: description, Status: found.Routes[0].Status.String(), Source: g.sourceOf(found.Routes[0].Source)}
}

func (g gatherer) connectAccess() access {
	others := g.say("Every other host", "上記以外のホスト")
	tools := append(g.ruleRows(func(r *config.Rule) bool { return isAbout(r, webTools) }),
		entry{Description: g.say("Documentation sites that Claude Code approves in advance", "Claude Code があらかじめ承認しているドキュメントサイト"), Status: reach.Open.String()},
		g.toolDefault(others, reach.Question{Action: reach.Connect, Target: reach.ExampleHost("*")}))
	hosts := grant.Of(g.Settings).Hosts()
	if _, by := g.Bool("sandbox.enabled"); !g.engine.SandboxOn() {
		return access{g.unconfined(g.say("Every host", "すべてのホスト"), by), tools}
	}
	if proxy := hosts.OwnProxy(); proxy.Set() {
		return access{g.unconfined(g.say("Whatever the configured proxy lets through", "設定されたプロキシが通すすべてのホスト"), proxy), tools}
	}
	rows := func(entries []grant.HostEntry, status reach.Status) []entry {
		return each(entries, func(e grant.HostEntry) entry { return g.setting(e.Value, e.String(), status.String()) })
	}
	rest := hosts.Connect(reach.ExampleHost("*"), 443, g.engine.Mode(""))
	return access{append(slices.Concat(rows(hosts.Denied, reach.Blocked), rows(hosts.Allowed, reach.Open)),
		entry{Description: others, Status: reach.StatusOf(string(rest.Decision)).String(), Source: g.sourceOf(rest.Value)}), tools}
}

func (g gatherer) runRules() []entry {
	listedElsewhere := slices.Concat(readTools, writeTools, webTools)
	rows := g.ruleRows(func(r *config.Rule) bool { return !slices.Contains(listedElsewhere, r.Tool) })
	for _, other := range []struct{ description, command string }{
		{g.say("Other commands that only read, such as ls", "上記以外の読み取り専用コマンド（ls など）"), "ls"},
		{g.say("Every other command", "上記以外のコマンド"), "any-command"},
	} {
		verdict := g.engine.Bash(other.command, "", false)
		row := entry{Description: other.description, Status: reach.StatusOf(string(verdict.Decision)).String()}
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
		row := g.setting(r.Source, r.Text, reach.StatusOf(r.Effect.String()).String())
		if r.Kind == rule.OnPath && r.Path.Negated {
			row.Status, row.Description = "", g.say("An exception to the rules above", "上のルールの例外")
		} else if strings.Contains(r.Text, "dangerouslyDisableSandbox") {
			row.Description = g.say("A retry outside the sandbox", "サンドボックス外での再実行")
		}
		return row
	})
}
