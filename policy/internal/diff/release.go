package diff

import (
	"cmp"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/reach"
	"sandline/policy/message"
)

// compareReleases reports that the project now names another release, or that a policy would force one.
func (c *comparison) compareReleases(before, after *config.Settings) {
	if was, is := before.ReleaseChoice(), after.ReleaseChoice(); was.Version != is.Version {
		summary := message.New("diff.release", message.Text("before", string(was.Version)), message.Text("after", string(is.Version)))
		it := item{at: cmp.Or(is.By, was.By)}
		if it.at.Set() {
			it.subject = subjectOf(it.at)
		}
		c.note(it, meaning{Changed, summary}, !is.By.Set())
	}
}

// nameRelease keeps a witness's release only if the same call goes otherwise in another.
func nameRelease(change *Change, before, after *config.Settings) {
	w := change.Witness
	if w == nil || before.Version() != after.Version() {
		return
	}
	call := w.Call
	if change.Via != nil {
		call.Via, _ = decide.ParseVia(reach.Via(change.Via))
	}
	_, differed := decide.For(before).TurnOf(call)
	if _, differs := decide.For(after).TurnOf(call); !differed && !differs {
		w.Release = ""
	}
}
