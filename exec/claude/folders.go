package claude

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/platform"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// folders holds the folders that have become writable since Claude Code started.
type folders struct {
	mu sync.Mutex
	// dirs are the working directories that the user has added, and open all that its own sandbox has been given.
	dirs, open []string
	// first is the boundary that its sandbox was built for.
	first *boundary.Sandbox
}

func (f *folders) added() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.dirs)
}

// takeAddedFolders asks about each folder that the user has named to /add-dir. They may have
// cancelled that, or typed it in another session.
func (s *session) takeAddedFolders(ctx context.Context) {
	for _, dir := range s.typed.takeAddDirs() {
		if rest, found := strings.CutPrefix(dir, "~/"); found {
			dir = path.Join(s.options.Settings.Home, rest)
		} else if !path.IsAbs(dir) {
			dir = path.Join(s.options.Settings.Dir, dir)
		}
		if dir = platform.RealPath(dir); isFolder(dir) && s.tools.Load().Write(dir).Decision != boundary.Allow {
			s.askToAdd(ctx, dir, message.New("claude.ask-add-dir", message.Text("dir", dir)))
		}
	}
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// askForFolder offers to add the folder of a file that a tool is about to write, if nothing denies
// it and a grant of that folder would be sound.
func (s *session) askForFolder(ctx context.Context, tools *boundary.Sandbox, file string) bool {
	if s.options.Adviser == nil || tools.Write(file).Grant == "" {
		return false
	}
	dir := path.Dir(platform.RealPath(file))
	if allow, _ := s.options.Adviser.RemedyFor(tools.Settings(), "write", platform.RealPath(file), ""); allow == "" || !isFolder(dir) || !strings.HasSuffix(dir, strings.TrimPrefix(allow, "~")) {
		return false
	}
	return s.askToAdd(ctx, dir, message.New("claude.ask-folder", message.Text("file", file), message.Text("dir", dir)))
}

func (s *session) askToAdd(ctx context.Context, dir string, text message.Message) bool {
	choices := []consent.Answer{consent.Once, consent.Deny}
	answer := s.Ask(ctx, consent.Question{
		Kind: consent.Folder, Source: event.FromClaude, Subject: dir, Text: text, Choices: choices, KeepDenial: true,
		Labels: map[consent.Answer]message.Message{consent.Once: message.New("claude.for-this-session")},
	})
	if answer.Allows() {
		s.folders.mu.Lock()
		defer s.folders.mu.Unlock()
		s.folders.dirs = append(s.folders.dirs, dir)
	}
	return answer.Allows()
}

// refreshTools works out the boundary of the file tools afresh.
func (s *session) refreshTools(settings boundary.Settings) (*boundary.Sandbox, error) {
	process := s.process()
	process.Writes = s.calls.transcriptFolders()
	tools, err := settings.Sandbox(boundary.Options{Mode: s.options.Mode, AddDirs: s.options.AddDirs, Trusted: s.options.Trust, Claude: &process})
	if err == nil {
		s.tools.Store(tools)
	}
	return tools, err
}

// openToItself lets Claude Code's running sandbox write a file that the tools' boundary has come to
// include. It says how to go on where that cannot be done.
func (s *session) openToItself(tools *boundary.Sandbox, file string) (refusal message.Message) {
	f := &s.folders
	if f.first.Write(file).Decision == boundary.Allow || f.first.IsProcessState(file) {
		return message.Message{}
	}
	// A mask cannot be lifted, and only the guard can grant a folder later.
	if !s.guarded() || f.first.Read(file).Decision != boundary.Allow {
		return message.New("claude.needs-restart", message.Text("file", file))
	}
	f.mu.Lock()
	f.open = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.open, tools.Plan().Writable))))
	f.mu.Unlock()
	if err := s.box.Follow(); err != nil {
		return message.Of(err)
	}
	return message.Message{}
}

// following adds to what Claude Code's sandbox follows: the folders opened since, with their protected
// names, and whatever appears that it must not see.
func (s *session) following(git func() plan.Followed, atStart []string) func() plan.Followed {
	return func() plan.Followed {
		followed, tools := git(), s.tools.Load()
		hidden, folders, files := s.folders.first.Newcomers(s.calls.transcriptFolders())
		followed.Folders, followed.Files = append(followed.Folders, folders...), append(followed.Files, files...)
		for _, entry := range hidden {
			// What Claude Code has made itself is the folder that a conversation has moved to.
			followed.DenyWrite = append(followed.DenyWrite, plan.LateDenial{Path: entry.Path, Tag: entry.Tag, UnlessMade: entry.Path, Hide: true})
		}
		s.folders.mu.Lock()
		defer s.folders.mu.Unlock()
		for _, dir := range s.folders.open {
			if slices.Contains(atStart, dir) || s.folders.first.IsProcessState(dir) {
				continue
			}
			followed.Writable = append(followed.Writable, platform.RealPath(dir))
			for _, denial := range tools.Plan().DenyWrite {
				if denial.Glob == "" && strings.HasPrefix(denial.Path, dir+"/") {
					followed.DenyWrite = append(followed.DenyWrite, plan.LateDenial{Path: denial.Path, Tag: denial.Tag})
				}
			}
		}
		return followed
	}
}
