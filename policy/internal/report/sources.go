package report

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
	"sandline/policy/message"
)

func (g gatherer) notes() []string {
	notes := reach.NotLoaded(g.Settings, g.inside)
	if note := g.ReleaseNote(); !note.IsZero() {
		notes = append(notes, note)
	}
	return each(notes, g.say)
}

func (g gatherer) unread() []string {
	return each(reach.Unread(g.Settings), func(u config.Unread) string { return g.say(u.Why) })
}

// commitOf reads which commit is checked out. It is "" outside git, and where refs are not kept in files.
func commitOf(s *config.Settings) string {
	repo := s.Repository
	if repo.Root == "" {
		return ""
	}
	id, _ := s.Disk.ReadFile(path.Join(repo.GitDir, "HEAD"))
	if ref, symbolic := strings.CutPrefix(strings.TrimSpace(id), "ref: "); symbolic {
		if id, _ = s.Disk.ReadFile(path.Join(repo.CommonDir, ref)); id == "" {
			packed, _ := s.Disk.ReadFile(path.Join(repo.CommonDir, "packed-refs"))
			if before, _, found := strings.Cut(packed, " "+ref+"\n"); found {
				id = before[strings.LastIndexByte(before, '\n')+1:]
			}
		}
	}
	if id = strings.TrimSpace(id); len(id) < 40 || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return id
}

func (g gatherer) outsiders() []outsider {
	all := []outsider{}
	for _, item := range outside.List(g.Settings) {
		if gate := reach.GateOf(g.Settings, item.Extension, g.mode); gate != reach.Unusable {
			all = append(all, outsider{
				Kind: string(item.Kind), Name: g.mask(item.Name), Runs: g.mask(item.Runs), NeedsApproval: item.NeedsApproval,
				Confined: reach.Confinement(g.Settings, item, g.inside) != nil || g.inside && (item.Kind == outside.Plugin || item.Value.Get("type").Text() == "mcp_tool"),
				way:      g.way(item.Extension, gate), Source: g.sourceOf(item.Value),
			})
		}
	}
	return all
}

func (g gatherer) extensions() []extension {
	text := func(v config.Value) string { return g.mask(v.Text()) }
	reads := map[*config.Extension][]string{}
	for _, ref := range g.References() {
		if reach.ReadsUnasked(g.Settings, ref) {
			reads[ref.Extension] = append(reads[ref.Extension], "@"+text(ref.Value))
		}
	}
	all := []extension{}
	for _, e := range g.Extensions() {
		row := extension{Kind: e.Kind.String(), Name: g.mask(e.Name), Takes: reach.GateOf(g.Settings, e, g.mode).String(),
			Mode: text(e.Mode), Runs: each(e.Commands, text), Reads: reads[e], Source: g.sourceOf(e.At())}
		if !e.GrantsCancelledBy.Set() {
			row.Allows = each(e.Allow, func(r *config.Rule) string { return text(r.Source) })
		}
		if row.Takes != reach.Unusable.String() && len(row.Allows)+len(row.Mode)+len(row.Runs)+len(row.Reads) > 0 {
			all = append(all, row)
		}
	}
	for _, w := range g.Workflows() {
		row := extension{Kind: "workflow", Name: g.mask(w.Job.Name()), Takes: strings.Join(each(w.Events, text), ", "),
			Allows: each(w.Flags.AllowedTools, text), Source: g.sourceOf(w.At)}
		if mode, by := decide.For(g.StartedWith(w.Flags)).ChosenMode(); by.Set() {
			row.Mode = mode
		}
		all = append(all, row)
	}
	return all
}

func (g gatherer) layers() []layers {
	gated := func(id string, actor message.Message, sandboxed bool, tools ...string) layers {
		return layers{id, g.say(actor), sandboxed || g.inside, true, len(g.rules(func(r *config.Rule) bool { return isAbout(r, tools) })), g.hooksFor(tools)}
	}
	on := g.engine.SandboxOn()
	rows := []layers{gated("commands", message.New("report.shell-commands"), on, "Bash")}
	if on {
		rows = append(rows, gated("unsandboxed-commands", message.New("report.leaving-commands"), false, "Bash"))
	}
	return append(rows,
		gated("file-tools", message.New("report.file-tools-named"), false, slices.Concat(readTools, writeTools)...),
		gated("web-tools", message.New("report.web-tools-named"), false, webTools...),
		gated("mcp-tools", message.New("report.mcp-tools"), false, anyMCPTool),
		layers{ID: "outside", Actor: g.say(message.New("report.outsiders-themselves")), Sandbox: g.inside})
}

const anyMCPTool = "mcp__server__tool"

var (
	readTools  = []string{"Read", "Grep", "Glob"}
	writeTools = []string{"Edit", "Write", "NotebookEdit"}
	webTools   = []string{"WebFetch", "WebSearch"}
)

func isAbout(r *config.Rule, tools []string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool {
		return r.Tool == tool || r.Kind == rule.WholeTool && r.MatchesTool(tool) || tool == anyMCPTool && rule.IsMCP(r.Tool)
	})
}

// hooksFor counts the hooks that can refuse a call of one of the tools in every session.
func (g gatherer) hooksFor(tools []string) (count int) {
	for _, h := range g.Hooks() {
		namesServer := tools[0] == anyMCPTool && strings.Contains(h.Matcher.Text(), "mcp__")
		if h.Event == "PreToolUse" && h.ActiveIn(g.Settings) && (namesServer || slices.ContainsFunc(tools, h.Matches)) {
			count++
		}
	}
	return count
}
