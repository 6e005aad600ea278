// Package darwin is the macOS sandbox: a Seatbelt profile run by sandbox-exec.
//
// It has never been run on macOS. So building the profile is a pure step, the
// launcher is plain Unix code that is tested on Linux, and a self-test must pass
// on the real system before any command runs.
package darwin

import (
	"os"
	"path"
	"slices"
	"strings"
)

const maxLinks = 40

// Spec describes a sandbox; see platform.Spec for the meaning of its lists.
type Spec struct {
	Writable, DenyWrite, DenyRead, AllowRead []Rule
	NoFileLimits                             bool

	AllUnixSockets          bool
	UnixSockets, MachLookup []string
	LocalBinding            bool
	LocalPorts              []int
	Trustd, AppleEvents     bool

	OnBlockedWrite func(path, tag string)
}

// Rule names a path, or the matches of a glob below it, and all that they hold.
type Rule struct {
	Path, Glob, Tag string

	links []string // the symbolic links that led to Path
}

// resolved gives the spec in real paths, which are all that Seatbelt sees.
func (s Spec) resolved() Spec {
	for _, list := range []*[]Rule{&s.Writable, &s.DenyWrite, &s.DenyRead, &s.AllowRead} {
		*list = slices.Clone(*list)
		for i := range *list {
			rule := &(*list)[i]
			rule.Path, rule.links = realPath(rule.Path)
		}
	}
	s.UnixSockets = slices.Clone(s.UnixSockets)
	for i, socket := range s.UnixSockets {
		s.UnixSockets[i], _ = realPath(socket)
	}
	return s
}

// realPath follows links, dangling ones too, and takes absent names as they are.
func realPath(given string) (real string, links []string) {
	real = "/"
	for rest := strings.Split(given, "/"); len(rest) > 0; {
		next := path.Join(real, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			real = next
			continue
		}
		if links = append(links, next); path.IsAbs(target) {
			real = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return real, links
}

// within tells whether p is dir or lies below it, on a disk that ignores case.
func within(p, dir string) bool {
	return strings.HasPrefix(strings.ToLower(p)+"/", strings.TrimSuffix(strings.ToLower(dir), "/")+"/")
}
