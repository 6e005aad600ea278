// Package gitcopy finds the copies that git keeps of a file or folder. Hiding a path does not hide
// those: "git show" reads them from inside the sandbox.
package gitcopy

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sandline/policy/message"
)

// A Search names what to look for.
type Search struct {
	// Target is an absolute path. Glob, if set, narrows it to its matches, and "**" crosses folders.
	Target, Glob string
	// StateDir, if set, keeps what has been found clean, so that a later search reads only what is new.
	StateDir string
	// Readable and Writable, if set, say what a sandboxed command could do with a path. A repository
	// that it could not read is passed over, and so is a git that it could have planted.
	Readable, Writable func(path string) bool
}

// Place is where in a repository a copy lies.
type Place int

// The places.
const (
	InIndex Place = iota
	InCommit
	// InReflog is a commit on no branch or tag, such as a stash.
	InReflog
	// Unreferenced is an object that nothing refers to, such as a file that was once staged.
	Unreferenced
)

// A Copy is one file of the target that git holds.
type Copy struct {
	Place Place
	// Name is the file's path in the repository, and ID that of the commit or the unreferenced object.
	Name, ID string
	// scope is the part of the repository to remove.
	scope string
}

// Find gives a copy, or nil if there is none. It looks in every repository around the target: by name
// in the index and in each commit that a ref, stash or reflog leads to, and by content among all
// objects. It runs only git's plumbing, and nothing that a repository's configuration names.
func Find(ctx context.Context, s Search) (*Copy, error) {
	targets := []string{s.Target}
	if real, err := filepath.EvalSymlinks(s.Target); err == nil && filepath.ToSlash(real) != s.Target {
		targets = append(targets, filepath.ToSlash(real))
	}
	for _, s.Target = range targets {
		for top, below := s.Target, ""; top != below; top, below = path.Dir(top), top {
			if found, err := s.searchRepository(ctx, top); found != nil || err != nil {
				return found, err
			}
		}
	}
	return nil, nil
}

func (s Search) searchRepository(ctx context.Context, top string) (*Copy, error) {
	if info, err := os.Stat(path.Join(top, ".git")); err != nil || info.IsDir() && !exists(path.Join(top, ".git/objects")) {
		return nil, nil
	}
	r, err := open(ctx, top, s)
	if err == nil && s.hides(path.Join(r.commonDir, "objects/pack")) {
		return nil, nil
	}
	var found *Copy
	if err == nil {
		found, err = r.search(loadCache(s.StateDir, r))
	}
	if err != nil {
		return nil, message.New("never.git-failed", message.Text("repository", top), message.Part("cause", message.Of(err))).Wrap(err)
	}
	return found, nil
}

func (s Search) hides(file string) bool {
	return s.Glob == "" && strings.HasPrefix(file, s.Target+"/") || s.Readable != nil && !s.Readable(file)
}

func (r *repository) search(known *cache) (*Copy, error) {
	defer known.save()
	for _, look := range []func(*cache) (*Copy, error){r.searchHistory, r.searchIndex, r.searchContent} {
		if found, err := look(known); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// Message says what was found, and how to remove it.
func (c *Copy) Message() message.Message {
	id, scope := c.ID[:min(len(c.ID), 12)], message.ShellWord(c.scope)
	switch c.Place {
	case InIndex:
		return message.New("never.in-index", message.Code("name", c.Name), message.Text("path", scope))
	case InCommit:
		return message.New("never.in-commit", message.Code("name", c.Name), message.Text("id", id), message.Text("path", scope))
	case InReflog:
		return message.New("never.in-reflog", message.Code("name", c.Name), message.Text("id", id))
	}
	return message.New("never.unreferenced", message.Code("name", c.Name), message.Text("id", id))
}
