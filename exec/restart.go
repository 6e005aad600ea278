package exec

import (
	"fmt"
	"slices"

	"sandline/policy"
)

// differOnlyInHosts tells whether a sandbox built for old can enforce newer.
func (s *settings) differOnlyInHosts(old, newer *boundary) bool {
	if fixedPart(old.Sandbox) == fixedPart(newer.Sandbox) {
		return true
	}
	// The lists also come and go with the files on disk, which is no reason to
	// restart. So read the old settings again, over the disk as it is now.
	input := s.input
	input.Buffers = map[string]string{}
	for _, file := range newer.files {
		if file.Exists {
			input.Buffers[file.Path] = "{}"
		}
	}
	for _, file := range old.files {
		if file.Exists {
			input.Buffers[file.Path] = file.Text
		}
	}
	again, err := policy.Load(input).Sandbox(s.options)
	return err == nil && len(old.files) <= len(newer.files) && fixedPart(again) == fixedPart(newer.Sandbox)
}

// fixedPart describes all that is settled when a sandbox opens.
func fixedPart(b *policy.Sandbox) string {
	return fmt.Sprintf("%q %v", [][]string{
		outline(b.Writable), outline(b.WriteDenied), outline(b.ReadDenied), outline(b.ReadAllowed),
		b.SetEnv, b.UnsetEnv, b.UnixSockets, b.MachLookup, {b.BwrapPath},
	}, []any{
		b.NoFileLimits, b.HTTPProxyPort, b.SOCKSProxyPort, b.AllUnixSockets, b.HostProc, b.NestedUserNamespaces,
		b.LocalPorts, b.LocalBinding, b.Trustd, b.AppleEvents, allowsAllOfLoopback(b),
	})
}

// outline leaves out where each path was written, which any edit can move.
func outline(paths []policy.SandboxPath) []string {
	names := make([]string, len(paths))
	for i, p := range paths {
		names[i] = p.Path + "/" + p.Glob
	}
	slices.Sort(names)
	return slices.Compact(names)
}
