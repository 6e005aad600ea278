// Package release knows how the releases of Claude Code differ. It holds only what differs from the
// newest, as measured by replaying the recorded cases.
package release

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The first and last releases that were measured.
const (
	Oldest Version = "2.1.246"
	Newest Version = "2.1.358"
)

// Version names a release, as in "2.1.358". The zero Version stands for Newest.
type Version string

// Parse reads a version as people and programs write it: "2.1.358", "v2.1.358", "2.1.358 (Claude Code)"
// or "2.1.358-beta.1". "newest" is Newest.
func Parse(text string) (Version, bool) {
	if text == "newest" || text == string(Newest) {
		return Newest, true
	}
	text = strings.TrimPrefix(strings.TrimSpace(text), "v")
	if end := strings.IndexAny(text, " -+"); end >= 0 {
		text = text[:end]
	}
	n, ok := Version(text).numbers()
	if !ok {
		return "", false
	}
	return Version(fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2])), true
}

func (v Version) numbers() (numbers [3]uint64, ok bool) {
	rest := string(v)
	for i := range numbers {
		part, after, more := strings.Cut(rest, ".")
		n, err := strconv.ParseUint(part, 10, 32)
		if err != nil || more != (i < len(numbers)-1) {
			return numbers, false
		}
		numbers[i], rest = n, after
	}
	return numbers, true
}

func (v Version) String() string { return string(cmp.Or(v, Newest)) }

// Compare is negative if a is older than b, and positive if it is newer.
func Compare(a, b Version) int {
	x, _ := cmp.Or(a, Newest).numbers()
	y, _ := cmp.Or(b, Newest).numbers()
	return slices.Compare(x[:], y[:])
}

// Before reports whether v is older than the other.
func (v Version) Before(other Version) bool { return Compare(v, other) < 0 }

// Measured reports whether v lies between Oldest and Newest.
func (v Version) Measured() bool { return !v.Before(Oldest) && !Newest.Before(v) }
