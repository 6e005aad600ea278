//go:build linux

package layout

import (
	"fmt"
	"path"
	"slices"

	"sandline/platform/internal/problem"
)

// RealGrants gives the real path of each socket, which need not exist yet. As with other grants,
// one that leads through a symlink in a writable root is left out, and a note tells of it.
func RealGrants(sockets, roots []string) (real []string, notes []*problem.Problem, err error) {
	finder := newFinder(nil)
	for _, socket := range sockets {
		if !path.IsAbs(socket) {
			return nil, nil, fmt.Errorf("%q is not an absolute path", socket)
		}
		found, err := finder.find(socket)
		if err != nil {
			return nil, nil, err
		}
		if planted := slices.IndexFunc(found.links, func(link string) bool { return WithinAny(link, roots) }); planted >= 0 {
			notes = append(notes, problem.New(problem.Facts{Cause: "grant-through-link", Path: socket, Detail: found.links[planted], Command: found.path}))
		} else if found.end == reached || found.end == missing {
			real = append(real, found.path)
		}
	}
	return real, notes, nil
}
