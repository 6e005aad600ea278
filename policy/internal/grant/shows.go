package grant

import (
	"path"

	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

// Show is fake data that takes effect in sandline's sandbox.
type Show struct {
	ownfile.Show
	// Denial is what hides the real data.
	Denial Origin
}

// Shows lists the entries of "show" that take effect.
func (f *Files) Shows() []Show { return f.shows() }

func (f *Files) findShows() (shows []Show) {
	if f.Unlimited.Set() {
		return nil
	}
	for _, show := range ownfile.Of(f.access.settings).Shows {
		real := f.Read(show.Path)
		if why := f.whyNotShown(show, real); why.IsZero() {
			shows = append(shows, Show{show, real.Origin})
		} else if f.access.enforced() {
			f.access.mu.Lock()
			f.access.notes = append(f.access.notes, message.New("git.not-shown", message.Text("place", place(show.Source)),
				message.Text("from", f.short(show.From)), message.Text("path", f.short(show.Path)), message.Part("why", why)))
			f.access.mu.Unlock()
		}
	}
	return shows
}

func (f *Files) whyNotShown(show ownfile.Show, real Verdict) message.Message {
	disk := f.disk()
	switch {
	case real.Allowed():
		return message.New("git.show-not-hidden")
	case !f.access.linux():
		return message.New("git.show-needs-linux")
	case !f.Read(show.From).Allowed():
		return message.New("git.show-source-hidden")
	case !f.Read(path.Dir(disk.Resolve(show.Path))).Allowed():
		return message.New("git.show-inside-hidden")
	case !disk.Exists(show.From) || !disk.Exists(show.Path) || disk.IsDir(show.From) != disk.IsDir(show.Path):
		return message.New("git.show-mismatch")
	}
	return message.Message{}
}
