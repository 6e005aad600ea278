package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"

	"sandline/policy/conformance"
)

// sessionSize is how many calls that share a machine are made in one session.
const sessionSize = 60

// caseFile is a file of cases. Lines whose case has not changed keep their bytes.
type caseFile struct {
	name  string
	lines [][]byte
	cases []conformance.Case
	// read holds each case as it was read, by line.
	read map[int][]byte
}

func readCases(name string) (*caseFile, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f := &caseFile{name: name, lines: bytes.Split(data, []byte("\n")), read: map[int][]byte{}}
	f.cases, err = conformance.Parse(name, data)
	for _, c := range f.cases {
		f.read[c.Line] = encode(c)
	}
	return f, err
}

func (f *caseFile) store(c conformance.Case) {
	if line := encode(c); !bytes.Equal(line, f.read[c.Line]) {
		f.lines[c.Line-1] = line
	}
}

func (f *caseFile) save() error {
	return os.WriteFile(f.name, bytes.Join(f.lines, []byte("\n")), 0o644)
}

func encode(c conformance.Case) []byte {
	if c.Follows {
		c.ID, c.Machine = "", conformance.Machine{}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(c)
	return bytes.TrimSpace(line.Bytes())
}

func intoSessions(cases []conformance.Case, only string) [][]conformance.Case {
	var sessions [][]conformance.Case
	open := false
	for _, c := range cases {
		if c.Lint != nil || !strings.Contains(c.ID, only) {
			open = false
			continue
		}
		if last := len(sessions) - 1; open && c.Follows && !c.Run && len(sessions[last]) < sessionSize {
			sessions[last] = append(sessions[last], c)
		} else {
			sessions = append(sessions, []conformance.Case{c})
		}
		open = !c.Run
	}
	return sessions
}
