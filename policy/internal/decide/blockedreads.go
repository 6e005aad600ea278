package decide

import (
	"strings"

	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// blockedRead applies blockReadsOutsideWorkingDirectories. Of a program that Claude Code does not
// know, it suspects every argument that names something on disk.
func (l *commandLine) blockedRead(c shell.Command) outcome {
	core := c.Core()
	if core.Name() == "xargs" || !l.sandboxed && (core.RunsInlineCode() || c.Hazardous()) {
		return bySetting(needsAutoAllow, message.New("decide.reads-unchecked"), l.blockReads)
	}
	use := core.Files()
	paths := shell.Values(use.Reads)
	if len(use.Reads)+len(use.Writes) == 0 {
		for _, arg := range suspectArguments(core) {
			if p := beforeWildcard(arg[strings.IndexByte(arg, '=')+1:]); l.settings.Disk.Exists(l.absolute(l.movedTo, p)) {
				if denial, found := l.denial("Read", p); found {
					return denial
				}
				paths = append(paths, p)
			}
		}
	}
	for _, r := range c.Redirects {
		if r.Access == shell.Reads {
			paths = append(paths, r.Target.Value)
		}
	}
	for _, p := range paths {
		if file := l.locate(l.movedTo, p); l.readIsBlocked(file) && p != "/dev/null" {
			return bySetting(needsAutoAllow, message.New("decide.outside-blocked", message.Text("path", l.show(file.named))), l.blockReads)
		}
	}
	return outcome{}
}

func suspectArguments(c shell.Command) []string {
	switch args := c.Args(); {
	case len(args) < 2 || shell.OneOf(args[0], "echo", "printf", "test", "["):
		return nil
	case args[0] != "git":
		return args[1:]
	case strings.HasPrefix(args[1], "-"): // as in "git -C DIR"
		return args[1:min(3, len(args))]
	}
	return nil
}
