package policy

import (
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/check"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// Overview is the boundary of a sandboxed command as short lists. Its texts have their secrets masked.
type Overview struct {
	Hidden, ReadOnly, Writable, Hosts, Secrets []OverviewEntry
	// Outside is what plain Claude Code runs beyond any sandbox.
	Outside []OverviewEntry
}

// An OverviewEntry is one setting, or one default with all that it covers.
type OverviewEntry struct {
	// Subjects are the paths, or the one host or name. Remark says more in a few words.
	Subjects []string
	Remark   string
	Source   Source
	// Exception marks an entry that goes against its list, such as a denied host.
	Exception bool
	// Fix takes the setting out, or moves a hook or server into the sandbox. It may be the zero Fix.
	Fix Fix
}

// Overview lists the boundary. Trusted is as in SandboxOptions.
func (s *Snapshot) Overview(trusted bool) Overview {
	access := s.commandAccess(trusted)
	o := Overview{Hosts: s.hostEntries(access), Secrets: s.secretEntries(access), Outside: s.outsideEntries(access)}
	files := access.Files()
	if files.Unlimited.Set() {
		o.Writable = []OverviewEntry{s.entry(grant.Origin{Value: files.Unlimited}, s.say(message.New("report.every-file")))}
		return o
	}
	// An entry that a grant of the same path undoes must not be shown as a protection, nor a rule's exception.
	hidden := slices.DeleteFunc(slices.Clone(files.Hidden()), func(e grant.Entry) bool {
		return e.Copy || strings.Contains(e.Value.Text(), "(!") || e.Glob == "" && files.Read(e.Path).Allowed()
	})
	o.Hidden = append(s.pathEntries(hidden), s.exceptions(s.pathEntries(files.Reopened()), message.New("editor.readable"))...)
	readOnly := slices.DeleteFunc(slices.Concat(files.WriteDenied(), files.ProtectedInReach()), func(e grant.Entry) bool {
		return e.NoPlaceholder || e.Copy || slices.ContainsFunc(hidden, func(h grant.Entry) bool { return h.Pattern() == e.Pattern() })
	})
	o.ReadOnly, o.Writable = s.pathEntries(readOnly), s.pathEntries(files.Writable())
	return o
}

func (s *Snapshot) say(m message.Message) string { return s.printer().Text(m) }

func (s *Snapshot) entry(origin grant.Origin, subject string) OverviewEntry {
	e := OverviewEntry{Subjects: []string{s.Mask(subject)}, Source: Source{s.Mask(origin.Rule()), locate(origin.Value)}}
	if !origin.Value.Set() {
		e.Source.Rule = s.say(origin.Message())
	} else if v := origin.Value; v.Parent.Is(jsontree.Array) && v.File.Editable() && v.File.Scope != config.Managed {
		title := message.New("editor.remove", message.Text("rule", origin.Rule()), message.Text("file", s.settings.Short(v.File.Path)))
		e.Fix = Fix{ID: "remove", Title: s.say(title), change: func(d *config.Draft) { d.Remove(v) }}
	}
	return e
}

func (s *Snapshot) exceptions(entries []OverviewEntry, remark message.Message) []OverviewEntry {
	for i := range entries {
		entries[i].Exception, entries[i].Remark = true, s.say(remark)
	}
	return entries
}

// pathEntries puts the settings before the defaults.
func (s *Snapshot) pathEntries(paths []grant.Entry) []OverviewEntry {
	var origins []grant.Origin
	subjects := map[grant.Origin][]string{}
	for _, e := range paths {
		if subjects[e.Origin] == nil {
			origins = append(origins, e.Origin)
		}
		subjects[e.Origin] = append(subjects[e.Origin], s.Mask(s.settings.Short(e.Pattern())))
	}
	var settings, defaults []OverviewEntry
	for _, origin := range origins {
		e := s.entry(origin, "")
		if e.Subjects = slices.Compact(subjects[origin]); origin.Value.Set() {
			settings = append(settings, e)
		} else {
			defaults = append(defaults, e)
		}
	}
	return append(settings, defaults...)
}

func (s *Snapshot) hostEntries(access *grant.Access) []OverviewEntry {
	hosts := access.Hosts()
	if proxy := hosts.OwnProxy(); proxy.Set() {
		return []OverviewEntry{s.entry(grant.Origin{Value: proxy}, s.say(message.New("report.own-proxy")))}
	}
	list := func(listed []grant.HostEntry) (entries []OverviewEntry) {
		for _, host := range listed {
			entries = append(entries, s.entry(host.Origin, host.String()))
		}
		return entries
	}
	unlisted := hosts.Unlisted(access.Mode(""))
	rest := s.entry(unlisted.Origin, s.say(message.New("report.every-other-host")))
	rest.Remark, rest.Exception = s.say(message.Keyed("outcomes", string(unlisted.Decision))), unlisted.Decision == grant.Deny
	return slices.Concat(list(hosts.Allowed), s.exceptions(list(hosts.Denied), message.Keyed("outcomes", string(grant.Deny))), []OverviewEntry{rest})
}

func (s *Snapshot) secretEntries(access *grant.Access) (entries []OverviewEntry) {
	_, removed := access.Environment()
	for _, variable := range removed {
		entries = append(entries, s.entry(variable.Origin, variable.Name))
	}
	entries = s.exceptions(entries, message.New("editor.withheld"))
	add := func(name string, remark message.Message, withheld bool) {
		entries = append(entries, OverviewEntry{Subjects: []string{s.Mask(name)}, Remark: s.say(remark), Exception: withheld})
	}
	for _, secret := range access.Usable() {
		hosts := message.Each(secret.Hosts, func(h credential.Host) message.Message { return message.Verbatim(h.Name) })
		add(secret.Name, message.New("editor.sent-to", message.ShortList("hosts", hosts)), false)
	}
	for _, variable := range access.UserVariables() {
		if variable.Visible {
			add(variable.Name, message.New("editor.visible"), false)
		} else if variable.Withheld() {
			add(variable.Name, message.New("editor.withheld"), true)
		}
	}
	return entries
}

func (s *Snapshot) outsideEntries(access *grant.Access) (entries []OverviewEntry) {
	add := func(v config.Value, subject string, remark message.Message) *OverviewEntry {
		entries = append(entries, s.entry(grant.Origin{Value: v}, subject))
		e := &entries[len(entries)-1]
		e.Remark = s.say(remark)
		return e
	}
	sandbox := s.settings.Effective().Sandbox
	if summary := s.Summary(); !summary.Sandboxed {
		add(sandbox.Enabled.By, s.say(message.New("editor.every-command")), message.New("editor.sandbox-is-off")).Source.Rule = ""
	} else if retry := reach.WidestRetry(s.settings); retry.Decision.Unattended() {
		remark := message.New("editor.unasked")
		if retry.Decision == grant.Classifier {
			remark = message.Keyed("outcomes", string(retry.Decision))
		}
		add(retry.Source, s.say(message.New("editor.retries")), remark).Source.Rule = s.say(retry.Why)
	}
	for _, v := range sandbox.Excluded.Items {
		add(v, v.Text(), message.New("report.excluded-command"))
	}
	for _, v := range access.Loosenings() {
		add(v, grant.Origin{Value: v}.Rule(), message.New("editor.loosens"))
	}
	for _, item := range outside.List(s.settings) {
		if reach.GateOf(s.settings, item.Extension, "") == reach.Unusable || reach.Confinement(s.settings, item, false) != nil {
			continue
		}
		e := add(item.Value, item.Name, message.Keyed("report", string(item.Kind)))
		e.Source.Rule, e.Fix = s.Mask(item.Runs), Fix{}
		if fix, found := check.Wrap(s.settings, item); found {
			e.Fix = Fix{ID: fix.ID, Title: s.say(fix.Title), change: fix.Change}
		}
	}
	return entries
}
