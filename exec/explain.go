package exec

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/platform"
	"sandline/policy"
)

const maxHintWords = 200

// describe names a rule, with its file as the user would type it.
func (s *settings) describe(source policy.Source) string {
	file := &source.Location.File
	if rest, found := strings.CutPrefix(*file, s.input.Dir+"/"); found {
		*file = rest
	} else if rest, found := strings.CutPrefix(*file, s.input.Home+"/"); found {
		*file = "~/" + rest
	}
	return source.String()
}

func (l *launch) explainWrite(blocked platform.BlockedWrite) {
	access := l.boundary.Write(blocked.Path)
	what, reason := "a write to "+blocked.Path, l.settings.describe(access.Source)
	if access.Decision == "allow" {
		// The path is open itself, but moving it would uncover what a rule protects.
		what, reason = "a change to "+blocked.Path, "it was not writable when the sandbox started"
		access = policy.Access{}
		if blocked.Tag == eventsTag {
			reason = "this run's events are recorded there"
		}
		for _, denial := range slices.Concat(l.boundary.WriteDenied, l.boundary.ReadDenied) {
			if denial.Source.String() == blocked.Tag {
				access.Source, reason = denial.Source, "it is on the way to something denied ("+l.settings.describe(denial.Source)+")"
			}
		}
	}
	event := Event{Kind: "write", Path: policy.Mask(blocked.Path), Decision: "deny"}.from(access.Source)
	l.report.block(event, what, reason, access.Remedy)
}

// hintAtHiddenPaths explains the hidden files that a failed command names. No
// sandbox sees a refused read, so this is as near as we can come.
func (l *launch) hintAtHiddenPaths() {
	words := slices.Concat(l.options.Argv, strings.FieldsFunc(l.options.Command, func(r rune) bool {
		return strings.ContainsRune(" \t\n\"'<>|&;()=", r)
	}))
	for _, word := range words[:min(len(words), maxHintWords)] {
		file := l.pathNamedBy(word)
		if _, err := os.Lstat(file); err != nil {
			continue
		}
		if access := l.boundary.Read(file); access.Decision == "deny" {
			l.report.explain(explanation(file+" is hidden from the command", l.settings.describe(access.Source), access.Remedy))
		}
	}
}

func (l *launch) pathNamedBy(word string) string {
	for _, home := range []string{"~/", "$HOME/"} {
		if rest, found := strings.CutPrefix(word, home); found {
			return path.Join(l.options.Settings.Home, rest)
		}
	}
	if path.IsAbs(word) {
		return path.Clean(word)
	}
	return path.Join(l.workDir(), word)
}

// greeting says which protection a shell has.
func (l *launch) greeting() string {
	protection := "files are protected by the guard"
	switch {
	case l.boundary.NoFileLimits:
		protection = "the settings lift every limit on files"
	case l.box.Mode() == platform.ModeMounts:
		protection = "files are protected by mounts alone, without the guard (see 'sandline doctor')"
	case l.box.Mode() == platform.ModeSeatbelt:
		protection = "files are protected by Seatbelt"
	}
	return fmt.Sprintf("sandboxed shell for %s; %s", l.options.Settings.Dir, protection)
}
