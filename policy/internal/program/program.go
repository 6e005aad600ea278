// Package program knows what well-known commands can do for whoever chooses their arguments: read
// or write a file, reach the network, run code, or act as root.
//
// The tables in package shell are a different thing: they record what Claude Code believes.
package program

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Power is what a command can do beyond working on files.
type Power int

// The powers.
const (
	None Power = iota
	Network
	Code
	Root
)

// A shape says which arguments decide what a command can do.
type shape int

const (
	fixedJob    shape = iota // does one job, whatever the arguments
	anyArgument              // each further argument can name a host or code
	firstWord                // the first word that is no option names the host, script or subcommand
	launcher                 // fetches or finds the command that follows, and runs it
	wrapper                  // runs the command that follows, and adds nothing of its own
)

// A Trait is a part that a program plays in a script.
type Trait uint8

// The traits.
const (
	Downloads  Trait = 1 << iota // fetches a URL to a file or its output
	Interprets                   // runs a file, an argument or its input as code
	Shell                        // and that code is a command line
	LikeBash                     // in a syntax that Bash's parser reads
	Wraps                        // runs the rest of its arguments as a command
	Inert                        // neither shows what a file holds, nor changes one, nor connects
)

// A Program is one row of the table. The zero Program is one of which nothing is known.
type Program struct {
	names  []string // each with its subcommand if that matters
	power  Power
	shape  shape
	proof  string // harmless arguments that show the power
	traits Trait
	// The arguments with which it reads, writes or connects, or "" if it cannot. PATH, URL, HOST and
	// PORT stand for the target, and TEXT for the target as a string in the program's own language.
	read, write, connect string
	// Script holds the arguments with which a program that is no interpreter runs AnyScript.
	Script string
}

var byName = sync.OnceValue(func() map[string]*Program {
	index := make(map[string]*Program, 320)
	for i := range table {
		for _, name := range table[i].names {
			index[name] = &table[i]
		}
	}
	return index
})

// Names lists every program and subcommand in the table.
func Names() []string { return slices.Sorted(maps.Keys(byName())) }

// Named gives the row for a name such as "tar" or "git push".
func Named(name string) Program {
	if p := byName()[name]; p != nil {
		return *p
	}
	return Program{}
}

// Is reports whether the program has the trait.
func (p Program) Is(trait Trait) bool { return p.traits&trait != 0 }

// Name returns the program that a command word names, without folder, extension or version.
func Name(word string) string {
	word = strings.Trim(word, `"'`)
	word = strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
	switch plain := strings.TrimRight(word, "0123456789."); plain {
	case "python", "pypy", "pip", "ruby", "perl", "php", "lua":
		return plain
	}
	return word
}

// IsInert reports whether a command neither shows what a file holds, nor changes one, nor connects.
func IsInert(words []string) bool {
	if len(words) > 1 && (words[1] == "--version" || words[1] == "--help" || words[1] == "version" || Named(words[0]+" "+words[1]).Is(Inert)) {
		return true
	}
	return len(words) > 0 && Named(words[0]).Is(Inert)
}
