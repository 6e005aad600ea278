package reach

import (
	"path"

	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/example"
	"sandline/policy/message"
)

// GitCopy gives a command that shows, unasked, git's copy of a file that no route reads unasked.
// It is "" if there is none. No rule about the file's path covers that copy.
func (a *Answer) GitCopy(s *config.Settings) string {
	repo, widest := s.Repository, a.Widest()
	if a.question.Action != Read || repo.Root == "" || widest.Decision.Unattended() && widest.Gate == NoPrompt {
		return ""
	}
	target, root := s.Disk.Resolve(a.Target), s.Disk.Resolve(repo.Root)
	for name := range s.Tracked() {
		if !config.Within(path.Join(root, name), target) {
			continue
		}
		command := "git show " + message.ShellWord(":"+name)
		verdict := decide.For(s).Bash(command, a.Mode, false)
		hidden := (verdict.Sandboxed || a.question.Inside) && !CommandAccess(s, a.question.Inside).Files().Read(path.Join(repo.CommonDir, "objects", example.AnyFile)).Allowed()
		if hidden || !verdict.Decision.Unattended() {
			break
		}
		return command
	}
	return ""
}
