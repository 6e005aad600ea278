package decide

import (
	"slices"

	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// A Turn is the release nearest to the judged one at which a call's verdict changes.
type Turn struct {
	Since release.Version
	// Later is set if Since is newer than the judged release. Other is then the verdict from Since on,
	// and otherwise the one before it.
	Later bool
	Other Verdict
}

// TurnOf finds out whether a call's verdict depends on the release. It looks at newer releases first.
// Those that the managed settings do not let start are left out.
func (e *Engine) TurnOf(call Call) (Turn, bool) {
	v, judged := e.Decide(call), e.settings.Version()
	differsIn := func(version release.Version) (Verdict, bool) {
		view := e.settings.As(version)
		if _, barred := view.BarsRelease(); barred.Set() {
			return v, false
		}
		other := For(view).Decide(call)
		return other, !other.Same(v)
	}
	steps := release.Steps()
	next := slices.IndexFunc(steps, judged.Before)
	if next < 0 {
		next = len(steps)
	}
	for _, since := range steps[next:] {
		if other, differs := differsIn(since); differs {
			return Turn{since, true, other}, true
		}
	}
	// Each release costs a load of the settings, and most verdicts are the same in all.
	oldest, _ := e.settings.MinimumRelease()
	if oldest == "" || oldest.Before(release.Oldest) {
		oldest = release.Oldest
	}
	if _, differs := differsIn(oldest); !differs {
		return Turn{}, false
	}
	for i := next - 1; i > 0; i-- {
		earlier := steps[i-1]
		if earlier.Before(oldest) {
			earlier = oldest
		}
		if other, differs := differsIn(earlier); differs {
			return Turn{steps[i], false, other}, true
		}
	}
	return Turn{}, false
}

// ReleaseCaveats names the judged release if the verdict on a call, or else on its retry, depends
// on it, or if it is outside those that were measured.
func (e *Engine) ReleaseCaveats(call Call, withRetry bool) []Reason {
	var caveats []Reason
	if note := e.settings.ReleaseNote(); !note.IsZero() {
		caveats = append(caveats, Reason{Message: note})
	}
	turn, found := e.TurnOf(call)
	retry := !found && withRetry
	if retry {
		turn, found = e.TurnOf(call.Retry())
	}
	if !found {
		return caveats
	}
	name, since, verdict := e.settings.ReleaseName(), string(turn.Since), turn.Other.Summary(call.Tool)
	var text message.Message
	switch {
	case retry && turn.Later:
		text = message.New("judged.retry-changes-later", message.Part("release", name), message.Text("since", since), message.Part("verdict", verdict))
	case retry:
		text = message.New("judged.retry-changed-earlier", message.Part("release", name), message.Text("since", since), message.Part("verdict", verdict))
	case turn.Later:
		text = message.New("judged.changes-later", message.Part("release", name), message.Text("since", since), message.Part("verdict", verdict))
	default:
		text = message.New("judged.changed-earlier", message.Part("release", name), message.Text("since", since), message.Part("verdict", verdict))
	}
	return append(caveats, Reason{Message: text, Source: e.settings.ReleaseChoice().By})
}
