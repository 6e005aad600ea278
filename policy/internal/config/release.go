package config

import (
	"path"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/message"
)

// ReleaseKey is the key of .sandline.json that names a release, and ReleaseVariable does so for a machine.
const (
	ReleaseKey      = "claudeVersion"
	ReleaseVariable = "SANDLINE_CLAUDE_VERSION"
)

// ReleaseBasis is how the release to judge as was chosen. Its text is its name in JSON.
type ReleaseBasis string

// The bases, in the order in which they are tried. Required overrides all but the first.
const (
	Asked     ReleaseBasis = "asked"
	Installed ReleaseBasis = "installed"
	Named     ReleaseBasis = "project"
	Assumed   ReleaseBasis = "newest"
	Required  ReleaseBasis = "required"
)

// A ReleaseChoice is the release that a snapshot was loaded for.
type ReleaseChoice struct {
	Version release.Version
	Basis   ReleaseBasis
	// By is the value that names it, for Named and Required.
	By Value
	// Found holds what is Installed, oldest first.
	Found []Sighting
}

// Version gives the release that this view judges as. It is never empty.
func (s *Settings) Version() release.Version {
	if v, ok := release.Parse(s.Release); ok {
		return v
	}
	return release.Newest
}

// Has reports whether the judged release has a behaviour.
func (s *Settings) Has(b release.Behaviour) bool { return s.older.Has(b) }

// As gives the same files as another release reads them.
func (s *Settings) As(v release.Version) *Settings {
	if v == s.Version() {
		return s
	}
	type key struct {
		settings *Settings
		version  release.Version
	}
	return remember(s.cache, key{s, v}, func() *Settings {
		view := s.View()
		view.Release = string(v)
		return s.Under(view)
	})
}

// ReleaseChoice says which release the snapshot is for, whichever this view judges as.
func (s *Settings) ReleaseChoice() ReleaseChoice { return *s.choice }

// MinimumRelease gives the oldest release that managed settings admit, if they name one.
func (s *Settings) MinimumRelease() (release.Version, Value) {
	return releaseIn(s.Effective().MinimumRelease.Value)
}

func releaseIn(v Value) (release.Version, Value) {
	if version, ok := release.Parse(v.Text()); ok {
		return version, v
	}
	return "", Value{}
}

// BarsRelease gives the managed value under which the judged release does not start, and the nearest
// release that does.
func (s *Settings) BarsRelease() (nearest release.Version, by Value) {
	if least, by := s.MinimumRelease(); by.Set() && s.Version().Before(least) {
		return least, by
	}
	if most, by := releaseIn(s.Effective().MaximumRelease.Value); by.Set() && most.Before(s.Version()) {
		return most, by
	}
	return "", Value{}
}

// chooseRelease runs before the settings are read, since they load differently in each release.
func (in *Input) chooseRelease() *ReleaseChoice {
	if v, ok := release.Parse(in.Release); ok {
		return &ReleaseChoice{Version: v, Basis: Asked}
	}
	if !in.RepoOnly && in.LooseFile == "" {
		text, _ := in.Getenv(ReleaseVariable)
		if v, ok := release.Parse(text); ok {
			return &ReleaseChoice{Version: v, Basis: Asked}
		}
		if found := in.sightings(); len(found) > 0 {
			return &ReleaseChoice{Version: found[0].Version, Basis: Installed, Found: found}
		}
	}
	if !in.NoOwnFile && in.LooseFile == "" {
		if own := in.read(path.Join(in.Dir, ".sandline.json"), OwnFile, Project); own.Tree.Root.Is(jsontree.Object) {
			if v, by := releaseIn(own.Value(ReleaseKey)); by.Set() {
				return &ReleaseChoice{Version: v, Basis: Named, By: by}
			}
		}
	}
	return &ReleaseChoice{Version: release.Newest, Basis: Assumed}
}

func (in *Input) setRelease(text string) {
	in.Release, in.older = text, ""
	if v, ok := release.Parse(text); ok && v.Before(release.Newest) {
		in.older = v
	}
}

// admitted moves to a release that the managed settings let start. Nobody works in another, and to
// answer that nothing runs there would be a false all-clear.
func (s *Settings) admitted() *Settings {
	nearest, by := s.BarsRelease()
	if !by.Set() || s.choice.Basis == Asked {
		return s
	}
	*s.choice = ReleaseChoice{Version: nearest, Basis: Required, By: by}
	return s.As(nearest)
}

// ReleaseName is a noun phrase for the chosen release, with where it comes from.
func (s *Settings) ReleaseName() message.Message {
	version := string(s.choice.Version)
	switch found := s.choice.Found; {
	case len(found) > 1:
		return message.New("judged.oldest-found", message.Text("version", version), message.Text("file", s.Short(found[0].Path)),
			message.Text("newest", string(found[len(found)-1].Version)))
	case len(found) == 1:
		return message.New("judged.found", message.Text("version", version), message.Text("file", s.Short(found[0].Path)))
	case s.choice.Basis == Named:
		return message.New("judged.named", message.Text("version", version))
	case s.choice.Basis == Required:
		return message.New("judged.required", message.Text("version", version))
	case s.choice.Basis == Assumed:
		return message.New("judged.assumed", message.Text("version", version))
	}
	return message.New("judged.asked", message.Text("version", version))
}

// ReleaseNote is a sentence for a release outside those that were measured, and empty for any other.
func (s *Settings) ReleaseNote() message.Message {
	switch v := s.choice.Version; {
	case v.Before(release.Oldest):
		return message.New("judged.too-old", message.Part("release", s.ReleaseName()), message.Text("oldest", string(release.Oldest)))
	case release.Newest.Before(v):
		return message.New("judged.too-new", message.Part("release", s.ReleaseName()), message.Text("newest", string(release.Newest)))
	}
	return message.Message{}
}
