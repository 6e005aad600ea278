package config

import (
	"iter"
	"path"
	"strings"

	"sandline/policy/message"
)

// IsAbs reports whether a slash-separated path is absolute: "/x", or on Windows "C:/x" and
// `\\server\share/x`.
func IsAbs(p string) bool {
	return strings.HasPrefix(p, "/") || len(p) > 2 && p[1:3] == ":/" || shareOf(p) != ""
}

// shareOf gives the `\\server\share` that a path starts with, if any. It is spelled with
// backslashes so that it stays one name, like a drive, through path.Clean.
func shareOf(p string) string {
	if !strings.HasPrefix(p, `\\`) {
		return ""
	}
	root, _, _ := strings.Cut(p, "/")
	if server, share, _ := strings.Cut(root[2:], `\`); server == "" || share == "" || strings.Contains(share, `\`) {
		return ""
	}
	return root
}

// FromWindows turns a Windows path, with either kind of separator, into ours.
func FromWindows(p string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	if rest, found := strings.CutPrefix(p, "//"); found {
		if server, rest, _ := strings.Cut(rest, "/"); server != "" && rest != "" && rest[0] != '/' {
			return `\\` + server + `\` + rest
		}
	}
	return p
}

// SpellForWindows puts the input's paths in our form, and keeps its disk from other shares than
// theirs: Windows would sign in to any server that a stranger's file names.
func (in *Input) SpellForWindows() {
	in.Disk.shares = []string{}
	for _, p := range []*string{&in.Dir, &in.Home, &in.ConfigDir, &in.ManagedDir, &in.TempDir, &in.LooseFile, &in.ManagedFile} {
		if *p = FromWindows(*p); shareOf(*p) != "" {
			in.Disk.shares = append(in.Disk.shares, shareOf(*p))
		}
	}
	buffers := make(map[string]string, len(in.Buffers))
	for file, text := range in.Buffers {
		buffers[FromWindows(file)] = text
	}
	in.Buffers = buffers
}

// Abs resolves a path against a folder.
func Abs(dir, p string) string {
	if IsAbs(p) {
		return path.Clean(p)
	}
	return path.Join(dir, p)
}

// Locate is Abs for a path that may start with "~", the home folder.
func (s *Settings) Locate(dir, p string) string {
	if Within(p, "~") {
		return path.Join(s.Home, p[1:])
	}
	return Abs(dir, p)
}

// Within reports whether the clean path p is dir or lies below it.
func Within(p, dir string) bool {
	rest, found := strings.CutPrefix(p, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}

// Upward yields a folder and then each of its ancestors.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for p := dir; p != "." && yield(p) && p != "/"; p = path.Dir(p) {
		}
	}
}

func splitRoot(absolute string) (root, rest string) {
	root, rest, _ = strings.Cut(absolute, "/")
	if root == "" {
		root = "/"
	}
	return root, rest
}

// Short writes a path as a person in the start folder would: relative to it, or from "~".
func (s *Settings) Short(p string) string { return message.ShortPath(p, s.Dir, s.Home) }
