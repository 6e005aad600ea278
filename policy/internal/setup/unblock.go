package setup

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

// A Block is a read, write or connection that the sandbox stopped.
type Block struct {
	// Action is "read", "write" or "connect".
	Action string
	// Target is an absolute path, or a host as a list of domains spells it.
	// A path ends in a slash if the command tried to make a folder there.
	Target string
	// For names the hook, server or helper that was blocked, as in Request.
	For string
}

// maxTried bounds the work that a command can cause by being blocked in ever new places.
const maxTried = 200

// A Remedy is the narrowest request that would end a block and earn no warning.
type Remedy struct {
	Request
	// Command works as it stands, without the run's flags. It is "" if there is no remedy.
	Command string
	// prepared is set if Command does something first: turn the sandbox on, or make a missing file.
	prepared bool
}

// tried remembers, for one snapshot, what became of each request.
type tried struct {
	sync.Mutex
	remedies map[Request]Remedy
}

func try(s *config.Settings, r Request) Remedy {
	t := config.Derive(s, func(*config.Settings) *tried { return &tried{remedies: map[Request]Remedy{}} })
	t.Lock()
	defer t.Unlock()
	remedy, known := t.remedies[r]
	if known || len(t.remedies) == maxTried {
		return remedy
	}
	remedy = remedyBy(s, r)
	t.remedies[r] = remedy
	return remedy
}

func remedyBy(s *config.Settings, r Request) Remedy {
	remedy := Remedy{Request: r, Command: r.Command(s)}
	if r.Action == "write" && isMissingFile(s, r.Target) {
		// Only what exists can be opened. A grant of a folder of that name has the same risks.
		remedy.Command, remedy.prepared = "touch "+typed(s, r.Target)+" && "+remedy.Command, true
		r.Target += "/"
	}
	change, err := Allow(s, r)
	if err != nil || !changes(change) && !slices.ContainsFunc(change.Folders, func(dir string) bool { return !s.Disk.Exists(dir) }) {
		return Remedy{}
	}
	if needsSandbox(s, change) {
		remedy.Command, remedy.prepared = "sandline init && "+remedy.Command, true
	}
	return remedy
}

// RemedyFor finds the remedy for a block.
func RemedyFor(s *config.Settings, b Block, trusted bool) Remedy {
	scopes := []string{""}
	if trusted && !isTrusted(s) && b.For == "" {
		scopes = []string{"local", ""} // only the run's flag vouches for the folder
	}
	for _, r := range candidates(s, b) {
		r.For = b.For
		for _, r.Scope = range scopes {
			if remedy := try(s, r); remedy.Command != "" {
				return remedy
			}
		}
	}
	return Remedy{}
}

func candidates(s *config.Settings, b Block) []Request {
	if b.Action != "write" {
		return []Request{{Action: b.Action, Target: b.Target}, {Action: b.Action, Target: b.Target, CommandsOnly: true}}
	}
	var requests []Request
	file := withoutLinks(s, path.Clean(b.Target))
	for _, t := range slices.Concat(toolchain.Detect(s), toolchain.All()) {
		if t.WritesTo(s, path.Clean(b.Target)) && b.For == "" {
			requests = append(requests, Request{Action: "cache", Target: t.Name})
		}
	}
	// A tool that changes one file of its folder usually needs the others, or a temporary one
	// beside it. A folder that many programs share is never the answer.
	if parent := path.Dir(file); !isCommonGround(s, parent) && !s.Disk.IsDir(file) {
		if !s.Disk.Exists(parent) {
			parent += "/"
		}
		requests = append(requests, Request{Action: "write", Target: parent})
	}
	switch folder := strings.HasSuffix(b.Target, "/") && !s.Disk.Exists(file); {
	case isCommonGround(s, file):
	case folder:
		requests = append(requests, Request{Action: "write", Target: file + "/"})
	case s.Disk.Exists(file) || !grant.IsSharedTemp(path.Dir(file)): // a temporary file has a new name next time
		requests = append(requests, Request{Action: "write", Target: file})
	}
	return requests
}

// isSharedFolder reports whether many programs keep their files in a folder.
func isSharedFolder(s *config.Settings, dir string) bool {
	rest, inHome := strings.CutPrefix(dir, s.Home+"/")
	return config.Within(s.Home, dir) || inHome && slices.Contains([]string{
		".cache", ".config", ".local", ".local/share", ".local/state", "Library", "Library/Caches", "Library/Application Support",
	}, rest)
}

func isCommonGround(s *config.Settings, dir string) bool {
	return isSharedFolder(s, dir) || config.Within(s.Dir, dir) || path.Dir(dir) == "/" || dir == "/usr/local" || grant.IsSharedTemp(dir)
}

// Unblock gives one change with the narrowest grants for the blocks. Where the sandbox is on, they
// are for commands alone. Its Edit is nil if no grant would help.
func Unblock(s *config.Settings, blocks []Block, trusted bool) amend.Change {
	var requests []Request
	for _, b := range blocks {
		if remedy := RemedyFor(s, b, trusted); remedy.Command != "" && !remedy.prepared && !slices.Contains(requests, remedy.Request) {
			requests = append(requests, remedy.Request)
		}
	}
	var parts []amend.Change
	for _, r := range requests {
		inAnother := slices.ContainsFunc(requests, func(other Request) bool {
			return other != r && other.Action == r.Action && path.IsAbs(r.Target) && config.Within(r.Target, path.Clean(other.Target))
		})
		r.CommandsOnly, r.Trusted = r.CommandsOnly || decide.For(s).SandboxOn(), trusted
		if change, err := Allow(s, r); err == nil && !inAnother {
			parts = append(parts, change)
		}
	}
	if len(parts) == 0 {
		return amend.Change{}
	}
	change := together(parts)
	change.ID, change.Title = "unblock", message.New("setup.unblock")
	return change
}
