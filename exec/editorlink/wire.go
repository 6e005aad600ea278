// Package editorlink connects a session that started outside the language server to the user's open
// editors, which list it, show its blocks and put its questions to the user.
//
// Each editor listens on a Unix socket in a folder that only the user can open and that is hidden from
// every sandbox. A session connects to all of them. So to answer a question, a program would have to
// create a socket in that folder; on Linux it would also have to be outside every sandbox's namespace.
package editorlink

import (
	"bufio"
	"encoding/json"
	"net"
	"time"

	"sandline/exec/consent"
	"sandline/exec/event"
)

const (
	// socketSuffix carries the version of the messages below: releases that differ in it do not meet.
	socketSuffix = ".v1"
	maxLine      = 4 << 20
	writeTimeout = 5 * time.Second
)

// About describes a session.
type About struct {
	// Kind is the command that started it: "shell", "run" or "claude".
	Kind string `json:"kind"`
	// Dir is the project's folder.
	Dir string `json:"dir"`
	// Terminal is set if the session also asks on a terminal of its own.
	Terminal bool `json:"terminal"`
	// Join sets these.
	PID     int       `json:"pid"`
	Parent  int       `json:"parent"`
	Started time.Time `json:"started"`
}

// Saved is the Kind of the report that the user has chosen to allow Host always.
const Saved event.Kind = "saved"

// A Report is a block, a use of a secret, the exit of a program, or Saved. Its fields are those of an
// event, worded and masked.
type Report struct {
	Kind    event.Kind `json:"kind"`
	Host    string     `json:"host,omitempty"`
	Port    int        `json:"port,omitempty"`
	Path    string     `json:"path,omitempty"`
	Folder  bool       `json:"folder,omitempty"`
	Name    string     `json:"name,omitempty"`
	Blocked bool       `json:"blocked,omitempty"`
	Allow   string     `json:"allow,omitempty"`
	File    string     `json:"file,omitempty"`
	Line    int        `json:"line,omitempty"`
	Source  string     `json:"source,omitempty"`
	Text    string     `json:"text,omitempty"`
}

// A Question is a consent.Question in words.
type Question struct {
	Kind    consent.Kind `json:"kind"`
	Source  string       `json:"source,omitempty"`
	Text    string       `json:"text"`
	Detail  string       `json:"detail,omitempty"`
	Choices []Choice     `json:"choices"`
}

// A Choice is one answer, with the words for its button.
type Choice struct {
	Answer consent.Answer `json:"id"`
	Title  string         `json:"title"`
}

// A frame is one line of JSON. A session sends About first. ID numbers a question, and comes back
// with the editor's Answer; from a session, an ID alone withdraws that question.
type frame struct {
	About    *About         `json:"about,omitempty"`
	Report   *Report        `json:"report,omitempty"`
	ID       int            `json:"id,omitempty"`
	Question *Question      `json:"question,omitempty"`
	Answer   consent.Answer `json:"answer,omitempty"`
}

func writeFrame(conn net.Conn, f frame) error {
	line, err := json.Marshal(f)
	if err == nil {
		err = conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	}
	if err == nil {
		_, err = conn.Write(append(line, '\n'))
	}
	return err
}

// readFrames returns when the connection ends, or sends something that is no frame.
func readFrames(conn net.Conn, handle func(frame)) {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var f frame
		if json.Unmarshal(lines.Bytes(), &f) != nil {
			return
		}
		handle(f)
	}
}
