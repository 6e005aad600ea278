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

	"sandline/platform/plan"
)

const maxLinks = 40

// rules is a plan in real paths, which are all that Seatbelt sees.
type rules struct {
	plan.Plan
	// links holds the symbolic links that led to each real path.
	links map[string][]string
}

func resolve(p plan.Plan) rules {
	r := rules{p, map[string][]string{}}
	real := func(given string) string {
		name, links := followLinks(given)
		r.links[name] = append(r.links[name], links...)
		return name
	}
	for _, list := range []*[]plan.Path{&r.MacOS.WritableGlobs, &r.DenyWrite, &r.DenyRead, &r.AllowRead} {
		*list = slices.Clone(*list)
		for i := range *list {
			(*list)[i].Path = real((*list)[i].Path)
		}
	}
	for _, list := range []*[]string{&r.Writable, &r.UnixSockets} {
		*list = slices.Clone(*list)
		for i := range *list {
			(*list)[i] = real((*list)[i])
		}
	}
	return r
}

// writable gives the writable folders and globs as one list.
func (r rules) writable() []plan.Path {
	var paths []plan.Path
	for _, name := range r.Writable {
		paths = append(paths, plan.Path{Path: name})
	}
	return append(paths, r.MacOS.WritableGlobs...)
}

// followLinks gives the real path and the links on the way there, which a profile must name too.
// Unlike filepath.EvalSymlinks, it follows dangling links, and takes absent names as they are.
func followLinks(given string) (real string, links []string) {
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
