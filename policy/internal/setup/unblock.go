package setup

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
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

// A Remedy is the narrowest request that would end a block and earn no warning.
type Remedy struct {
	Request
	// Command works as it stands, without the run's flags. It is "" if there is no remedy.
	Command string
	// withInit is set if the grant is sound only once the sandbox has been turned on.
	withInit bool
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
	change, err := Allow(s, r)
	if err == nil && (changes(change) || slices.ContainsFunc(change.Folders, func(dir string) bool { return !s.Disk.Exists(dir) })) {
		if remedy = (Remedy{r, r.Command(s), needsSandbox(s, change)}); remedy.withInit {
			remedy.Command = "sandline init && " + remedy.Command
		}
	}
	t.remedies[r] = remedy
	return remedy
}

// RemedyFor finds the remedy for a block.
func RemedyFor(s *config.Settings, b Block, trusted bool) Remedy {
	scopes := []string{""}
	if trusted && !isTrusted(s) {
		scopes = []string{"local", ""} // only the run's flag vouches for the folder
	}
	for _, r := range candidates(s, b) {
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

// isSharedFolder reports whether many programs keep their files in a folder.
func isSharedFolder(s *config.Settings, dir string) bool {
	rest, inHome := strings.CutPrefix(dir, s.Home+"/")
	return config.Within(s.Home, dir) || inHome && slices.Contains([]string{
		".cache", ".config", ".local", ".local/share", ".local/state", "Library", "Library/Caches", "Library/Application Support",
	}, rest)
}

func isCommonGround(s *config.Settings, dir string) bool {
	return isSharedFolder(s, dir) || config.Within(s.Dir, dir) || path.Dir(dir) == "/" || slices.Contains([]string{"/var/tmp", "/private/tmp", "/usr/local"}, dir)
}

// Unblock gives one change with the narrowest grants for the blocks. Where the sandbox is on, they
// are for commands alone. Its Edit is nil if no grant would help.
func Unblock(s *config.Settings, blocks []Block, trusted bool) amend.Change {
	var requests []Request
	for _, b := range blocks {
		if remedy := RemedyFor(s, b, trusted); remedy.Command != "" && !remedy.withInit && !slices.Contains(requests, remedy.Request) {
			requests = append(requests, remedy.Request)
		}
	}
	var parts []amend.Change
	for _, r := range requests {
		inAnother := slices.ContainsFunc(requests, func(other Request) bool {
			return other != r && other.Action == r.Action && path.IsAbs(r.Target) && config.Within(r.Target, other.Target)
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
