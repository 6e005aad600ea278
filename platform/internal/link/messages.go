//go:build linux

package link

import (
	"errors"
	"slices"
	"strconv"

	"sandline/platform/internal/layout"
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
	Rules                                 []layout.Rule
}

// Message encodes the setup.
func (s Setup) Message() Message {
	fields := []string{strconv.FormatBool(s.Guard), strconv.FormatBool(s.AllUnixSockets), strconv.FormatBool(s.UserNamespaces)}
	for _, rule := range s.Rules {
		fields = append(fields, strconv.Itoa(int(rule.Kind)), rule.Path, rule.Glob, rule.Tag)
	}
	return Message{Kind: KindSetup, Fields: fields}
}

// Setup decodes a message of KindSetup.
func (m Message) Setup() (Setup, error) {
	if m.Kind != KindSetup || len(m.Fields)%4 != 3 {
		return Setup{}, errors.New("the setup message is malformed")
	}
	setup := Setup{Guard: m.Fields[0] == "true", AllUnixSockets: m.Fields[1] == "true", UserNamespaces: m.Fields[2] == "true"}
	for rule := range slices.Chunk(m.Fields[3:], 4) {
		kind, err := strconv.Atoi(rule[0])
		if err != nil {
			return Setup{}, err
		}
		setup.Rules = append(setup.Rules, layout.Rule{Kind: layout.Kind(kind), Path: rule[1], Glob: rule[2], Tag: rule[3]})
	}
	return setup, nil
}

// Follow gives init further denials, and what to watch for changes that may call for more.
type Follow struct {
	Denials        []Denial
	Files, Folders []string
}

// Denial protects a path, unless the command itself made the folder UnlessMade.
type Denial struct{ Path, Tag, UnlessMade string }

// Message encodes the order.
func (f Follow) Message() Message {
	fields := slices.Concat([]string{strconv.Itoa(len(f.Files)), strconv.Itoa(len(f.Folders))}, f.Files, f.Folders)
	for _, denial := range f.Denials {
		fields = append(fields, denial.Path, denial.Tag, denial.UnlessMade)
	}
	return Message{Kind: KindFollow, Fields: fields}
}

// Follow decodes a message of KindFollow.
func (m Message) Follow() (Follow, error) {
	files, folders := m.Number(0), m.Number(1)
	if left := len(m.Fields) - 2 - files - folders; files < 0 || folders < 0 || left < 0 || left%3 != 0 {
		return Follow{}, errors.New("the follow message is malformed")
	}
	rest := m.Fields[2:]
	follow := Follow{Files: rest[:files], Folders: rest[files : files+folders]}
	for denial := range slices.Chunk(rest[files+folders:], 3) {
		follow.Denials = append(follow.Denials, Denial{denial[0], denial[1], denial[2]})
	}
	return follow, nil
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
}

// Message encodes the command.
func (s Start) Message() Message {
	m := Message{Kind: KindStart}
	for _, fd := range s.Streams {
		if m.Fields = append(m.Fields, strconv.FormatBool(fd != NoStream)); fd != NoStream {
			m.FDs = append(m.FDs, fd)
		}
	}
	m.Fields = append(m.Fields, strconv.FormatBool(s.Terminal), strconv.Itoa(s.Cols), strconv.Itoa(s.Rows), s.Dir, s.Divert, strconv.Itoa(len(s.Argv)))
	m.Fields = slices.Concat(m.Fields, s.Argv, s.Env)
	return m
}

// Start decodes a message of KindStart.
func (m Message) Start() (Start, error) {
	const fixed = 9
	malformed := errors.New("the start message is malformed")
	count := m.Number(fixed - 1)
	if count < 1 || count > len(m.Fields)-fixed {
		return Start{}, malformed
	}
	start := Start{
		Terminal: m.Fields[3] == "true", Cols: m.Number(4), Rows: m.Number(5), Dir: m.Fields[6], Divert: m.Fields[7],
		Argv: m.Fields[fixed : fixed+count], Env: m.Fields[fixed+count:],
	}
	fds := m.FDs
	for index := range start.Streams {
		switch {
		case m.Fields[index] != "true":
			start.Streams[index] = NoStream
		case len(fds) == 0:
			return Start{}, malformed
		default:
			start.Streams[index], fds = fds[0], fds[1:]
		}
	}
	return start, nil
}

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
