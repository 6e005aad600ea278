// Package environ edits a process's environment.
package environ

import (
	"slices"
	"strings"
)

// List holds "NAME=value" entries. Of two with one name, the later counts.
type List []string

// Lookup gives a variable's value, and whether it is set.
func (l List) Lookup(name string) (value string, set bool) {
	for _, entry := range slices.Backward(l) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// Get gives "" for a variable that is not set.
func (l List) Get(name string) string {
	value, _ := l.Lookup(name)
	return value
}

// Unset removes a variable.
func (l *List) Unset(name string) {
	prefix := name + "="
	*l = slices.DeleteFunc(*l, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}

// Set replaces a variable.
func (l *List) Set(name, value string) {
	l.Unset(name)
	*l = append(*l, name+"="+value)
}

// Put is Set for a whole entry.
func (l *List) Put(entry string) {
	name, value, _ := strings.Cut(entry, "=")
	l.Set(name, value)
}

// Restore gives a variable the value that it has in another list, or none.
func (l *List) Restore(name string, from List) {
	if value, set := from.Lookup(name); set {
		l.Set(name, value)
	} else {
		l.Unset(name)
	}
}
