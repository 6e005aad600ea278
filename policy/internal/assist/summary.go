package assist

import (
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

// Summary is the boundary at a glance. The facade explains its fields.
type Summary struct {
	Sandboxed, Open, Broken bool
	Hooks, Servers          int
	Mode                    string
	Text                    message.Message
}

// Summarize describes the boundary in one line.
func Summarize(s *config.Settings) Summary { return config.Derive(s, summarize) }

func summarize(s *config.Settings) Summary {
	summary := Summary{Mode: decide.For(s).StartMode()}
	for _, f := range s.Files {
		switch {
		case f.Kind != config.SettingsFile:
		case f.Status == config.Fatal:
			return Summary{Broken: true, Mode: summary.Mode, Text: message.New("summary.does-not-start", message.Text("file", s.Short(f.Path)))}
		case f.Status == config.Dropped:
			summary.Broken = true
			summary.add(message.New("summary.dropped", message.Text("file", s.Short(f.Path))))
		}
	}
	switch {
	case s.OS == "windows":
		summary.add(message.New("summary.windows"))
	case !decide.For(s).SandboxOn():
		summary.add(message.New("summary.off"))
	default:
		summary.Sandboxed = true
		summary.add(message.New("summary.on"))
		summary.add(writesSummary(s))
		summary.add(hostsSummary(s))
		summary.addExits(s)
	}
	summary.add(message.New("summary.mode", message.Text("mode", summary.Mode)))
	summary.addOutside(s)
	if unread := len(outside.Unread(s)); unread > 0 {
		summary.add(message.New("summary.unread", message.Number("count", unread)))
	}
	return summary
}

func (summary *Summary) add(part message.Message) {
	if !summary.Text.IsZero() {
		part = message.New("summary.and", message.Part("first", summary.Text), message.Part("next", part))
	}
	summary.Text = part
}

func writesSummary(s *config.Settings) message.Message {
	files := grant.Of(s).Files()
	if files.Unlimited.Set() {
		return message.New("summary.writes-anywhere")
	}
	extra := 0
	for _, entry := range files.Writable() {
		if entry.Value.Set() && !config.Within(entry.Path, s.Dir) {
			extra++
		}
	}
	if extra == 0 {
		return message.New("summary.writes-project")
	}
	return message.New("summary.writes-more", message.Number("count", extra))
}

func hostsSummary(s *config.Settings) message.Message {
	hosts := grant.Of(s).Hosts()
	unlisted := hosts.Unlisted(decide.For(s).StartMode())
	var listed []string
	for _, entry := range hosts.Allowed {
		listed = append(listed, entry.Name)
	}
	listed = slices.Compact(slices.Sorted(slices.Values(listed)))
	others := approval(unlisted.Decision)
	switch {
	case hosts.HTTPProxy.Set() || hosts.SOCKSProxy.Set():
		return message.New("summary.network-proxy")
	case unlisted.Allowed() || slices.Contains(listed, "*"):
		return message.New("summary.network-open")
	case len(listed) == 0 && unlisted.Decision == grant.Deny:
		return message.New("summary.network-none")
	case len(listed) == 0:
		return message.New("summary.network", message.Part("approval", others))
	}
	return message.New("summary.network-hosts", message.Number("count", len(listed)), message.Part("approval", others))
}

func approval(decision decide.Decision) message.Message {
	switch decision {
	case decide.Deny:
		return message.New("summary.refused")
	case decide.Classifier:
		return message.New("summary.classified")
	}
	return message.New("summary.on-approval")
}

// addExits says how commands can leave the sandbox.
func (summary *Summary) addExits(s *config.Settings) {
	exits := decide.For(s).Exits(summary.Mode)
	summary.Open = exits.Widest().Escapes()
	switch {
	case exits.AnyRetry.Escapes():
		summary.add(message.New("summary.any-leaves"))
	case summary.Open:
		summary.add(message.New("summary.some-leave"))
	case exits.AnyRetry.Decision.Refused():
		summary.add(message.New("summary.retry-off"))
	default:
		summary.add(message.New("summary.retry", message.Part("approval", approval(exits.AnyRetry.Decision))))
	}
	if excluded := len(s.Effective().Sandbox.Excluded.Items); excluded > 0 {
		summary.add(message.New("summary.excluded", message.Number("count", excluded)))
	}
}

// addOutside counts what runs beyond both the sandbox and the rules.
func (summary *Summary) addOutside(s *config.Settings) {
	count := map[outside.Kind]int{}
	for _, item := range outside.List(s) {
		count[item.Kind]++
	}
	summary.Hooks, summary.Servers = count[outside.Hook], count[outside.Server]
	var kinds []message.Message
	add := func(n int, kind message.Message) {
		if n > 0 {
			kinds = append(kinds, kind)
		}
	}
	add(summary.Hooks, message.New("summary.hooks", message.Number("count", summary.Hooks)))
	add(summary.Servers, message.New("summary.servers", message.Number("count", summary.Servers)))
	add(count[outside.Helper], message.New("summary.helpers", message.Number("count", count[outside.Helper])))
	if len(kinds) > 0 {
		summary.add(message.New("summary.outside", message.List("kinds", kinds)))
	}
}
