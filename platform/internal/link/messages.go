//go:build linux

package link

import (
	"errors"
	"slices"
	"strconv"

	"sandline/platform/internal/layout"
	"sandline/platform/plan"
)

// The descriptors that init inherits, and the argument by which it knows itself.
const (
	InitLinkFD   = 3
	InitBinaryFD = 4
	InitArgument = "sandbox-init"
)

// How a diverted start reaches this binary. The path is no longer than "/bin/sh", since it must fit
// in the place of the one it replaces. The descriptor holds the mark, a note, a zero and that path.
const (
	DivertedProgram = "/dev/s"
	DivertedFD      = 63
	DivertedMark    = "sandline diverted\x00"
)

// Setup tells init what to enforce.
type Setup struct {
	Guard, AllUnixSockets, UserNamespaces bool
	// UnixSockets and Frozen are real paths.
	UnixSockets, Frozen []string
	Rules               []layout.Rule
	Nested              plan.Nested
}

func (s *Setup) describe(c *codec) {
	c.flag(&s.Guard, &s.AllUnixSockets, &s.UserNamespaces)
	c.texts(&s.UnixSockets, &s.Frozen)
	list(c, &s.Rules, func(rule *layout.Rule) {
		number(c, &rule.Kind)
		c.text(&rule.Path, &rule.Glob, &rule.Except, &rule.Tag, &rule.Shows)
	})
	c.texts(&s.Nested.Roots, &s.Nested.Names, &s.Nested.Unprotected)
	c.text(&s.Nested.Worktrees, &s.Nested.Tag)
}

// Message encodes the setup.
func (s Setup) Message() Message { return encode(KindSetup, s.describe) }

// Setup decodes a message of KindSetup.
func (m Message) Setup() (setup Setup, err error) {
	err = m.decode(KindSetup, setup.describe)
	return setup, err
}

// Follow gives init further denials, and what to watch for changes that may call for more.
type Follow plan.Followed

func (f *Follow) describe(c *codec) {
	c.texts(&f.Files, &f.Folders, &f.Writable)
	list(c, &f.DenyWrite, func(denial *plan.LateDenial) {
		c.text(&denial.Path, &denial.Tag, &denial.UnlessMade)
		c.flag(&denial.Hide)
	})
}

// Message encodes the order.
func (f Follow) Message() Message { return encode(KindFollow, f.describe) }

// Follow decodes a message of KindFollow.
func (m Message) Follow() (follow Follow, err error) {
	err = m.decode(KindFollow, follow.describe)
	return follow, err
}

// NoStream marks a stream that init must supply.
const NoStream = -1

// Start tells init what to run.
type Start struct {
	Dir        string
	Argv, Env  []string
	Streams    [3]int
	Terminal   bool
	Cols, Rows int
	Divert     string
	// ProxyPort, if set, has the guard remember the connections to it, for KindWhoConnected.
	ProxyPort int
}

func (s *Start) describe(c *codec) {
	c.text(&s.Dir, &s.Divert)
	c.texts(&s.Argv, &s.Env)
	c.flag(&s.Terminal)
	for _, value := range []*int{&s.Cols, &s.Rows, &s.ProxyPort, &s.Streams[0], &s.Streams[1], &s.Streams[2]} {
		number(c, value)
	}
}

// Message encodes the command.
func (s Start) Message() Message {
	m := encode(KindStart, s.describe)
	m.FDs = slices.DeleteFunc(s.Streams[:], func(fd int) bool { return fd == NoStream })
	return m
}

// Start decodes a message of KindStart.
func (m Message) Start() (start Start, err error) {
	if err := m.decode(KindStart, start.describe); err != nil {
		return Start{}, err
	}
	if len(start.Argv) == 0 {
		return Start{}, errors.New("the start message has no program")
	}
	fds := m.FDs
	for index, fd := range start.Streams {
		if fd == NoStream {
			continue
		}
		if len(fds) == 0 {
			return Start{}, errors.New("the start message lacks a stream")
		}
		start.Streams[index], fds = fds[0], fds[1:]
	}
	return start, nil
}

// Owner says who listens at a Unix socket's file.
type Owner int

// The owners of a socket.
const (
	NotOwned    Owner = iota // a program outside, or nobody
	OwnedHere                // the sandbox that asks
	OwnedNearby              // another sandbox on the same loopback
)

// Numbered returns a message that holds one number.
func Numbered(kind Kind, number int) Message {
	return Message{Kind: kind, Fields: []string{strconv.Itoa(number)}}
}

// Number returns a field as a number, or -1.
func (m Message) Number(index int) int {
	number, err := strconv.Atoi(m.Field(index))
	if err != nil {
		return -1
	}
	return number
}
