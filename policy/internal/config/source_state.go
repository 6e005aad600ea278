package config

import (
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sandline/policy/internal/jsontree"
)

// StatePath is where Claude Code notes which folders the user trusts, and the servers that they
// added with "claude mcp add".
func (s *Settings) StatePath() string {
	if s.ConfigDir != path.Join(s.Home, ".claude") {
		return path.Join(s.ConfigDir, ".claude.json")
	}
	return path.Join(s.Home, ".claude.json")
}

// state is the part of ~/.claude.json that bears on this project.
type state struct {
	file *File
	// entries are those of the start folder and its main checkout; project is the one that counts.
	entries []Value
	project Value
}

func (s *Settings) state() state {
	if s.RepoOnly && s.LooseFile == "" {
		return state{}
	}
	return s.recordedState()
}

func (s *Settings) recordedState() state {
	return remember(s.cache, (*state)(nil), func() state {
		name, dirs := s.StatePath(), []string{s.Repository.MainRoot, s.Dir}
		switch {
		case s.LooseFile != "" && s.LooseKind == StateFile:
			name, dirs = s.LooseFile, nil
		case s.LooseFile != "":
			return state{}
		default:
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
			for _, dir := range dirs {
				dirs = append(dirs, s.Disk.Resolve(dir))
			}
		}
		found := state{file: s.readState(name, dirs)}
		// The entries are the project's own, though the file is the user's.
		local := &File{Path: name, Kind: StateFile, Scope: Local, Status: Loaded, Text: found.file.Text, Tree: found.file.Tree, Embedded: true}
		for _, entry := range found.file.Value("projects").Members() {
			found.entries = append(found.entries, Value{local, entry})
			if dirs != nil && (!found.project.Set() || entry.Name() == dirs[0]) {
				found.project = Value{local, entry}
			}
		}
		return found
	})
}

// Real files reach tens of megabytes, nearly all of it the history of other projects.
const (
	maxStateSize   = 256 << 20
	largeStateSize = 1 << 20
)

// lastLargeState spares an editor from reading a large file again at each keystroke in another, and
// from holding a copy of it for each project.
var lastLargeState atomic.Pointer[stampedState]

type stampedState struct {
	stamp stateStamp
	text  string
	// skimmed holds a *File for each set of folders.
	skimmed sync.Map
}

type stateStamp struct {
	path           string
	size, modified int64
}

// readState reads the entries of the folders, or of all if there are none.
func (s *Settings) readState(name string, dirs []string) *File {
	stored, err := s.storedState(name)
	return remember(&stored.skimmed, strings.Join(dirs, "\x00"), func() *File {
		f := s.newFile(name, StateFile, User, stored.text, err)
		if f.Status == Loaded {
			f.Tree = jsontree.Skim(f.Text, func(keys []string) bool { return bearsOnProject(keys, dirs) })
		}
		return f
	})
}

func (s *Settings) storedState(name string) (*stampedState, error) {
	if text, buffered := s.Buffers[name]; buffered {
		return &stampedState{text: text}, nil
	}
	var stamp stateStamp
	if info, err := s.Disk.Stat(name); err == nil && info.Size() > largeStateSize && !info.ModTime().IsZero() {
		stamp = stateStamp{name, info.Size(), info.ModTime().UnixNano()}
	}
	if last := lastLargeState.Load(); last != nil && last.stamp == stamp {
		return last, nil
	}
	text, err := s.Disk.readUpTo(name, maxStateSize)
	stored := &stampedState{stamp: stamp, text: text}
	if stamp.size > 0 && err == nil {
		lastLargeState.Store(stored)
	}
	return stored, err
}

func bearsOnProject(keys, dirs []string) bool {
	switch {
	case keys[0] != "projects":
		return keys[0] == "mcpServers" || keys[0] == "hooks"
	case len(keys) < 3:
		return len(keys) == 1 || dirs == nil || slices.Contains(dirs, keys[1])
	}
	return slices.Contains([]string{"mcpServers", "hasTrustDialogAccepted", "disabledMcpServers", "enabledMcpjsonServers",
		"disabledMcpjsonServers", "allowedTools", "ignorePatterns"}, keys[2])
}

// TrustRecorded reports whether the user has accepted the trust dialog for the start folder or its
// main checkout. It looks even under RepoOnly. Known is false if there is no record to look in.
func (s *Settings) TrustRecorded() (trusted, known bool) {
	recorded := s.recordedState()
	if recorded.file == nil || recorded.file.Status != Loaded || len(recorded.file.Tree.Problems) > 0 {
		return false, false
	}
	return slices.ContainsFunc(recorded.entries, func(entry Value) bool { return entry.Get("hasTrustDialogAccepted").Value() == true }), true
}

// StateEntries gives this project's entries in ~/.claude.json. They hold only the keys that bear on
// the boundary, or once did.
func (s *Settings) StateEntries() []Value { return s.state().entries }

func findInState(f *finder) {
	recorded := f.state()
	if recorded.file == nil {
		return
	}
	file := recorded.file
	f.files = append(f.files, file)
	why := file.unreadable()
	if problems := file.Tree.Problems; len(problems) > 0 && problems[0].Cause != jsontree.Empty {
		why = problems[0].Cause.Message()
	}
	if !why.IsZero() {
		f.missFile(Value{file, &jsontree.Node{}}, file.Path, why)
	}
	for _, entry := range recorded.entries {
		if f.loads(Local) {
			f.addServers(entry.At("mcpServers"), Origin{})
		}
	}
	if f.loads(User) || f.LooseFile != "" {
		f.addServers(file.Value("mcpServers"), Origin{})
	}
}
