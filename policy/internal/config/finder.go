package config

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"sandline/policy/message"
)

// A finder collects what one kind of source yields.
type finder struct {
	*Settings
	files []*File
	// folders are those that were listed, and probed the files whose presence alone was asked.
	folders, probed []string

	unread     []Unread
	extensions []*Extension
	plugins    []*Plugin
	hooks      []*Hook
	servers    []*Server
	helpers    []*Helper
	references []Reference
	workflows  []*Workflow
}

type finders [kindCount]func() *finder

func (s *Settings) found(kind Kind) *finder {
	return Derive(s.Session(), func(s *Settings) *finders {
		var all finders
		for kind := range kindCount {
			all[kind] = sync.OnceValue(func() *finder {
				f := &finder{Settings: s}
				if find := kind.source().find; find != nil {
					find(f)
				}
				return f
			})
		}
		return &all
	})[kind]()
}

// gather unites one part of what every source yields.
func gather[T any](s *Settings, part func(*finder) []T) []T {
	var all []T
	for kind := range kindCount {
		all = append(all, part(s.found(kind))...)
	}
	return all
}

type allFiles struct {
	list   []*File
	byPath map[string]*File
}

func (s *Settings) allFiles() allFiles {
	return Derive(s.Session(), func(s *Settings) allFiles {
		all := allFiles{byPath: map[string]*File{}}
		files := slices.Concat(s.Files, gather(s, func(f *finder) []*File { return f.files }))
		if installed := s.WithOwnPlugins(); installed != nil {
			files = append(files, installed.AllFiles()...)
		}
		for _, f := range files {
			if all.byPath[f.Path] == nil && !f.Embedded {
				all.list, all.byPath[f.Path] = append(all.list, f), f
			}
		}
		return all
	})
}

// AllFiles is Files and then the files of every other source, each once, absent ones too.
// Scripts are not among them: see Script.
func (s *Settings) AllFiles() []*File { return s.allFiles().list }

// Listed gives the folders, each with a slash at its end, and the further files whose coming or
// going would change what is loaded.
func (s *Settings) Listed() []string {
	return gather(s, func(f *finder) []string { return slices.Concat(f.folders, f.probed) })
}

// Script reads a file that a hook, helper or server names.
func (s *Settings) Script(file string) *File { return s.read(file, ScriptFile, s.scopeAt(file)) }

// scopeAt is the scope of a file that no scope's folder holds: the project's, if it came with it.
func (s *Settings) scopeAt(file string) Scope {
	if top := s.Top(); Within(file, top) && top != s.Home && !Within(file, s.ConfigDir) {
		return Project
	}
	return User
}

// Top is the root of the checkout or, outside git, the start folder.
func (s *Settings) Top() string {
	if s.Repository.Root != "" {
		return s.Repository.Root
	}
	return s.Dir
}

// open reads a file, and names it as unread if it is there and we cannot tell what it holds.
func (f *finder) open(path string, kind Kind, scope Scope) *File {
	file := f.read(path, kind, scope)
	f.files = append(f.files, file)
	if why := file.unreadable(); !why.IsZero() {
		f.missFile(Value{file, file.Tree.Root}, path, why)
	}
	return file
}

func (f *finder) miss(at Value, why message.Message) { f.unread = append(f.unread, Unread{at, why}) }

func (f *finder) missFile(at Value, path string, cause message.Message) {
	f.unread = append(f.unread, f.UnreadFile(at, path, cause))
}

// maxEntries is the most that one folder of skills, commands, subagents or rules may hold.
const maxEntries = 10_000

// list gives the names in a folder, sorted, with those of unsaved files.
func (f *finder) list(dir string) []string {
	f.folders = append(f.folders, dir+"/")
	entries, err := f.Disk.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		f.missFile(Value{}, dir, message.Of(plainError(err)))
	}
	names := make([]string, 0, len(entries))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for buffered := range f.Buffers {
		if rest, below := strings.CutPrefix(buffered, dir+"/"); below {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > maxEntries {
		f.miss(Value{}, message.New("source.too-many", message.Code("folder", f.Short(dir)), message.Number("limit", maxEntries)))
		return nil
	}
	return names
}

// pages lists the Markdown files at any depth below a folder, through links, relative to it.
func (f *finder) pages(dir string) []string {
	var found []string
	seen := map[string]bool{}
	var visit func(relative string)
	visit = func(relative string) {
		for _, name := range f.list(path.Join(dir, relative)) {
			below := path.Join(relative, name)
			switch whole := path.Join(dir, below); {
			case len(seen) > maxEntries:
			case strings.HasSuffix(name, ".md") && !f.Disk.IsDir(whole):
				found = append(found, below)
			case name != ".git" && !seen[f.Disk.Resolve(whole)] && (f.Disk.IsDir(whole) || !f.Disk.Exists(whole)):
				seen[f.Disk.Resolve(whole)] = true
				visit(below)
			}
		}
	}
	if visit(""); len(seen) > maxEntries {
		f.miss(Value{}, message.New("source.too-many", message.Code("folder", f.Short(dir)), message.Number("limit", maxEntries)))
	}
	return found
}

// exists reports whether a file is on the disk or in a buffer.
func (f *finder) exists(file string) bool {
	f.probed = append(f.probed, file)
	_, buffered := f.Buffers[file]
	return buffered || f.Disk.Exists(file)
}
