package config

import (
	"iter"
	"path"
	"strings"
)

// IsAbs reports whether a slash-separated path is absolute: "/x", or "C:/x" on Windows.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || len(p) > 2 && p[1:3] == ":/" }

// Abs resolves a path against a folder.
func Abs(dir, p string) string {
	if IsAbs(p) {
		return path.Clean(p)
	}
	return path.Join(dir, p)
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
func (s *Settings) Short(p string) string {
	switch {
	case p != s.Dir && s.Dir != "/" && s.Dir != s.Home && Within(p, s.Dir):
		return p[len(s.Dir)+1:]
	case s.Home != "" && s.Home != "/" && Within(p, s.Home):
		return "~" + p[len(s.Home):]
	}
	return p
}
