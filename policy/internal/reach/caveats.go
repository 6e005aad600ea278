package reach

import (
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/gitconfig"
	"sandline/policy/internal/outside"
	"sandline/policy/message"
)

// Unread lists what could change any answer, and is not read or not modelled. While there is any,
// no answer is an all-clear.
func Unread(s *config.Settings) []config.Unread {
	all := slices.Clone(outside.Unread(s))
	for _, reason := range decide.For(s).Unmodelled() {
		all = append(all, config.Unread{At: reason.Source, Why: message.New("reach.sentence", message.Part("clause", reason.Message))})
	}
	for _, file := range gitconfig.Of(s).Unread {
		all = append(all, config.Unread{Why: message.New("reach.git-config-unread", message.Code("file", s.Short(file)))})
	}
	return all
}

// Caveats are sentences about what a reader may expect to hold, and does not. Mode is the one asked for.
func Caveats(s *config.Settings, q Question) []message.Message {
	var caveats []message.Message
	for _, f := range s.Files {
		if f.Kind == config.SettingsFile && f.Status == config.Dropped {
			caveats = append(caveats, message.New("reach.file-dropped", message.Text("file", s.Short(f.Path))))
		}
	}
	caveats = append(caveats, NotLoaded(s, q.Inside)...)
	engine, effective := decide.For(s), s.Effective()
	if engine.SandboxOn() && !effective.Sandbox.FailIfUnavailable.On && !q.Inside {
		caveats = append(caveats, message.New("reach.fails-open"))
	}
	if s.OS == "macos" && q.Action == Read && (engine.SandboxOn() || q.Inside) && config.Within(config.Abs(s.Dir, strings.Replace(q.Target, "~", s.Home, 1)), s.Home+"/Library/Keychains") {
		caveats = append(caveats, message.New("reach.keychain"))
	}
	if q.Mode == "" && engine.StartsInAuto() {
		caveats = append(caveats, message.New("reach.starts-in-auto"))
	}
	caveats = append(caveats, shownAt(s, q)...)
	if note := ReleaseNote(s); !note.IsZero() {
		caveats = append(caveats, note)
	}
	return caveats
}

// NotLoaded names, for each settings file above the start folder, the protections that this start lacks.
// Inside is set for "sandline claude", which keeps their denials.
func NotLoaded(s *config.Settings, inside bool) (sentences []message.Message) {
	for _, loss := range parentLosses(s, inside) {
		name := strings.Repeat("../", strings.Count(s.Dir, "/")-strings.Count(loss.At.File.Path, "/")+2) + ".claude/settings.json"
		sentences = append(sentences, message.New("reach.not-loaded", message.Code("file", name), message.ShortList("protections", loss.Names)))
	}
	return sentences
}
