package setup

import (
	"path"
	"slices"
	"sync"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

// A Block is a read, write or connection that the sandbox stopped.
type Block struct {
	Action string
	// Target is an absolute path, or a host as a list of domains spells it.
	Target string
}

// maxTried bounds the work that a command can cause by being blocked in ever new places.
const maxTried = 200

// tried remembers, for one snapshot, which requests Allow grants.
type tried struct {
	sync.Mutex
	granted map[Request]bool
}

func grants(s *config.Settings, r Request) bool {
	t := config.Derive(s, func(*config.Settings) *tried { return &tried{granted: map[Request]bool{}} })
	t.Lock()
	defer t.Unlock()
	granted, known := t.granted[r]
	if !known && len(t.granted) < maxTried {
		change, err := Allow(s, r)
		granted = err == nil && (changes(change) || slices.ContainsFunc(change.Folders, func(dir string) bool { return !s.Disk.Exists(dir) }))
		t.granted[r] = granted
	}
	return granted
}

// Remedy gives the narrowest request that would end a block and earn no warning. It works as it
// stands, without the run's flags.
func Remedy(s *config.Settings, b Block, trusted bool) (r Request, found bool) {
	for _, r := range candidates(s, b) {
		if trusted && !isTrusted(s) {
			if r.Scope = "local"; grants(s, r) {
				return r, true
			}
			r.Scope = ""
		}
		if grants(s, r) {
			return r, true
		}
	}
	return Request{}, false
}

func candidates(s *config.Settings, b Block) []Request {
	if b.Action != "write" {
		return []Request{{Action: b.Action, Target: b.Target}, {Action: b.Action, Target: b.Target, CommandsOnly: true}}
	}
	var requests []Request
	for _, t := range toolchain.Detect(s) {
		if t.WritesTo(s, b.Target) {
			requests = append(requests, Request{Action: "cache", Target: t.Name})
		}
	}
	file := withoutLinks(s, b.Target)
	write := func(target string) { requests = append(requests, Request{Action: "write", Target: target}) }
	// A tool that changes one file of its folder usually needs the others, or a temporary one
	// beside it. A folder that many programs share is never the answer.
	if parent := path.Dir(file); !isCommonGround(s, parent) && !s.Disk.IsDir(file) {
		write(parent)
	}
	if !isCommonGround(s, file) {
		write(file)
	}
	return requests
}

func isCommonGround(s *config.Settings, dir string) bool {
	if rest := s.Short(dir); slices.Contains([]string{
		"~/.cache", "~/.config", "~/.local", "~/.local/share", "~/.local/state", "~/Library", "~/Library/Caches", "~/Library/Application Support",
	}, rest) {
		return true
	}
	return config.Within(s.Home, dir) || config.Within(s.Dir, dir) || path.Dir(dir) == "/" || slices.Contains([]string{"/var/tmp", "/private/tmp", "/usr/local"}, dir)
}

// Unblock gives one change with the narrowest grants for the blocks, for sandboxed commands alone.
// Its Edit is nil if no grant would help.
func Unblock(s *config.Settings, blocks []Block, trusted bool) amend.Change {
	var requests []Request
	for _, b := range blocks {
		if r, found := Remedy(s, b, trusted); found && !slices.Contains(requests, r) {
			requests = append(requests, r)
		}
	}
	var parts []amend.Change
	for _, r := range requests {
		inAnother := slices.ContainsFunc(requests, func(other Request) bool {
			return other != r && other.Action == r.Action && path.IsAbs(r.Target) && config.Within(r.Target, other.Target)
		})
		r.CommandsOnly, r.Trusted = true, trusted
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
