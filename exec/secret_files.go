package exec

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/credential"
)

const copiesTag = "a file that holds a secret"

// sharedFolder holds files that a program may read and not change. None of them holds a secret.
type sharedFolder struct {
	// outside is the folder's real path, and inside is where the program finds it.
	outside, inside string
	files           int
}

func (f *sharedFolder) make(p *plan.Plan, system string) (err error) {
	// /dev/shm is in memory, and no sandbox sees the host's. Not every system has one.
	if f.outside, err = os.MkdirTemp("/dev/shm", "sandline-copies-"); err != nil {
		if f.outside, err = os.MkdirTemp("", "sandline-copies-"); err != nil {
			return err
		}
	}
	own := plan.Path{Path: f.outside, Tag: "sandline's own files"}
	p.DenyWrite = append(slices.Clip(p.DenyWrite), own)
	if system == "linux" {
		f.inside = "/dev/.sandline-files" // the one folder that is the sandbox's own, and that no setting hides
		p.Linux.Binds = append(slices.Clip(p.Linux.Binds), plan.Bind{Path: f.inside, Source: f.outside})
	} else {
		f.inside, p.AllowRead = f.outside, append(slices.Clip(p.AllowRead), own)
	}
	return nil
}

func (f *sharedFolder) path(name string) string { return path.Join(f.inside, name) }

func (f *sharedFolder) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(f.outside, name), content, 0o600)
}

// reference spells a secret of a shell's start-up file as the variable in which the program has it
// anyway, so that the file does not replace that by a placeholder. It gives "" for any other.
func (s *secrets) reference(c boundary.Copy, hole credential.Hole) string {
	i := slices.IndexFunc(s.variables, func(v boundary.SecretVariable) bool { return v.Visible && v.Text == hole.Value })
	switch {
	case i < 0 || !c.IsShells():
		return ""
	case strings.HasSuffix(c.Text[:hole.Start], "'"):
		return `'"$` + s.variables[i].Name + `"'`
	}
	return "$" + s.variables[i].Name
}

// show puts a text in a file's place.
func (s *secrets) show(p *plan.Plan, c boundary.Copy, text string) error {
	if s.options.Settings.OS != "linux" {
		return s.redirect(c.Store, text)
	}
	s.folder.files++
	name := strconv.Itoa(s.folder.files)
	// The file may be a start-up file that a closed home folder reopens.
	real := platform.RealPath(c.Path)
	isFile := func(other plan.Path) bool {
		return other.Glob == "" && (other.Path == real || path.Base(other.Path) == path.Base(c.Path) && platform.RealPath(other.Path) == real)
	}
	place, underMask := s.placeInside(c.Path, slices.Concat(p.AllowRead, []plan.Path{{Path: s.options.Settings.Dir}}))
	p.AllowRead = slices.DeleteFunc(slices.Clone(p.AllowRead), isFile)
	p.DenyRead = append(slices.DeleteFunc(slices.Clone(p.DenyRead), isFile), plan.Path{Path: c.Path, Tag: copiesTag})
	if underMask {
		p.Linux.Binds = append(p.Linux.Binds, plan.Bind{Path: place, Source: filepath.Join(s.folder.outside, name)})
	} else {
		p.DenyRead[len(p.DenyRead)-1].Shows = s.folder.path(name)
	}
	return s.folder.write(name, []byte(text))
}

// placeInside follows a path as the sandbox will, where a hidden folder is an empty one that holds
// only the way to what is reopened. It reports whether the path ends in such a folder.
func (s *secrets) placeInside(file string, reopened []plan.Path) (place string, underMask bool) {
	hidden := func(name string) bool { return s.boundary.Read(name).Decision != boundary.Allow }
	place = "/"
	for rest := file[1:]; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := path.Join(place, name)
		onTheWay := slices.ContainsFunc(reopened, func(p plan.Path) bool { return strings.HasPrefix(p.Path, next+"/") })
		if hidden(place) && (rest == "" || hidden(next) && !onTheWay) {
			return path.Join(next, rest), true
		}
		place = platform.RealPath(next)
	}
	return place, hidden(path.Dir(place))
}

// redirect is for systems without mounts. It names the copy in the variable that its tool reads.
func (s *secrets) redirect(store credential.Store, text string) error {
	variable, isFolder := store.Variable()
	name := path.Join(variable, path.Base(store.Path))
	if variable == "" || s.env.Get(variable) != "" && !strings.HasPrefix(store.Path, s.env.Get(variable)) {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(s.folder.outside, variable), 0o700); err != nil {
		return err
	}
	if s.env.Set(variable, s.folder.path(name)); isFolder {
		s.env.Set(variable, s.folder.path(variable))
		if err := s.folder.write(path.Join(variable, "config.yml"), []byte("version: \"1\"\n")); err != nil { // or gh would try to update the folder
			return err
		}
	}
	return s.folder.write(name, []byte(text))
}
