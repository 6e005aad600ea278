package exec

import (
	"os"
	"slices"
	"strings"
	"time"

	"sandline/policy/boundary"
)

// A reading is what the settings files said at one moment.
type reading struct {
	// Sandbox is the boundary of an ordinary command. It is nil if a file is broken.
	*boundary.Sandbox
	files []boundary.File
	// trusted is Claude Code's record of trust in the folder.
	trusted bool
	err     error
}

// A state is the last whole reading that has settled, with those that came after it.
type state struct {
	reading
	// pending is the newest whole reading that has not settled yet, if there is one.
	pending *boundary.Sandbox
	// unsettled are the readings that a broken file kept from settling. Their denials count.
	unsettled []*boundary.Sandbox
	// replaced is closed once another state has taken this one's place.
	replaced chan struct{}
}

// replay reads the settings with the texts that they once had, over the disk as it is now.
func replay(input boundary.Input, then, now []boundary.File) boundary.Settings {
	input.Buffers = map[string]string{}
	for _, file := range now {
		if file.Exists {
			input.Buffers[file.Path] = "{}"
		}
	}
	for _, file := range then {
		if file.Exists {
			input.Buffers[file.Path] = file.Text
		}
	}
	return boundary.Load(input)
}

func isJustEmptied(file boundary.File) bool {
	if !file.Exists || file.Text != "" || !strings.HasSuffix(file.Path, ".json") {
		return false
	}
	info, err := os.Stat(file.Path)
	return err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()).Abs() < settleTime
}

// lacksText tells whether a file that had text is now empty or gone, as in mid-save.
func lacksText(now, before []boundary.File) bool {
	return slices.ContainsFunc(before, func(was boundary.File) bool {
		return was.Text != "" && !slices.ContainsFunc(now, func(file boundary.File) bool { return file.Path == was.Path && file.Text != "" })
	})
}

func sameFile(a, b boundary.File) bool {
	return a.Path == b.Path && a.Exists == b.Exists && a.Text == b.Text
}
