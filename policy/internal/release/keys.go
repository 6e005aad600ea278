package release

import (
	"slices"
	"strings"
)

// A Key dates a setting that Oldest does not know. Earlier releases ignore it, whatever its value.
type Key struct {
	// Path is dotted, and stands for the keys below it too.
	Path  string
	Since Version
}

var keys = []Key{
	{"permissions.blockReadsOutsideWorkingDirectories", "2.1.257"},
	{"sandbox.allowNestedUserNamespaces", "2.1.305"},
	{"permissions.blockWritesOutsideWorkingDirectories", "2.1.314"},
	{"permissions.denyInsteadOfPrompting", "2.1.319"},
	{"permissions.blockFileToolReadsOutsideWorkingDirectories", "2.1.323"},
	{"sandbox.windows", "2.1.326"},
	{"hooks.PreSkillShellCommand", "2.1.332"},
	{"sandbox.allowManagedExcludedCommandsOnly", "2.1.336"},
	{"customHeadersHelper", "2.1.341"},
	{"sandbox.credentials.preset", "2.1.341"},
	{"permissions.webFetchAllowRulesSkipAsk", "2.1.345"},
	{"sandbox.allowNewRepositories", "2.1.346"},
	{"sandbox.network.allowLocalPorts", "2.1.352"},
	{"sandbox.network.trustGitOverSsh", "2.1.352"},
	{"sandbox.filesystem.allow", "2.1.353"},
	{"sandbox.filesystem.deny", "2.1.353"},
	{"sandbox.network.deny", "2.1.353"},
	{"sandbox.filesystem.ask", "2.1.354"},
}

// Keys lists the dated settings, oldest first. Only those that bear on the boundary were measured.
func Keys() []Key { return slices.Clone(keys) }

// KeySince gives the first release that knows a dotted key, or false if no measured release lacks it.
func KeySince(path string) (since Version, dated bool) {
	for _, key := range keys {
		if rest, below := strings.CutPrefix(path, key.Path); below && (rest == "" || rest[0] == '.') {
			since, dated = key.Since, true
		}
	}
	return since, dated
}

// Knows reports whether the release reads a dotted key.
func (v Version) Knows(path string) bool {
	if v == "" {
		return true
	}
	since, dated := KeySince(path)
	return !dated || !v.Before(since)
}
