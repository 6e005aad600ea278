// Package record is the format of the record that each session of "sandline claude" leaves, with
// its reader and its check. The writer is exec/recorder.
//
// The record is a folder of JSON Lines. Each session has a file, and the index has one entry when a
// session opens and one when it closes. Each line ends with a hash of itself and the line before:
//
//	index.jsonl   open A ── open B ── close A ── close B     the last hash is the head
//	A.jsonl       └ session-start ── … ── session-end        "close A" holds its last hash
//
// It is importable so that exec can share the format. It promises nothing to other programs.
package record

// Version is the newest format that this release reads, and the one that it writes.
const Version = 1

// The names of the record's parts: its folder in the state folder, and what that holds.
const (
	Folder      = "record"
	IndexFile   = "index.jsonl"
	SessionsDir = "sessions"
)

// SessionFile gives a session's file, from the record's folder.
func SessionFile(id string) string { return SessionsDir + "/" + id + ".jsonl" }

// TimeLayout is that of Claude Code's transcripts, so that the times of both compare as text.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// The kinds of entry that the reader knows. The others are named as in exec/event.
const (
	Open  = "open"
	Close = "close"
	Prune = "prune"

	SessionStart = "session-start"
	SessionEnd   = "session-end"
	Conversation = "conversation"
	Boundary     = "boundary"
	Never        = "never"
	Start        = "start"
	Network      = "network"
	Write        = "write"
	Read         = "read"
	Secret       = "secret"
	Question     = "question"
)

// Header starts every line. Seq counts a file's lines from 1.
type Header struct {
	// Version is on each line of the index, and the first of a session.
	Version int    `json:"version,omitempty"`
	Seq     int    `json:"seq"`
	Time    string `json:"time"`
	Kind    string `json:"kind"`
}

// An IndexEntry is a line of the index.
type IndexEntry struct {
	Header
	Session string `json:"session,omitempty"`
	// Dir is where an opening session starts.
	Dir string `json:"dir,omitempty"`

	// Size and Last describe a closed session's file: its bytes, and the hash of its last line.
	Size int64  `json:"size,omitempty"`
	Last string `json:"last,omitempty"`
	// CutOff marks a session that died, and that a later one closed.
	CutOff bool `json:"cutOff,omitempty"`

	// Removed are the sessions that a pruning took away. The index then starts at the line after From.
	Removed []string `json:"removed,omitempty"`
	From    *Link    `json:"from,omitempty"`
}

// An Entry is a line of a session's file. docs/record.md says which fields each kind has.
type Entry struct {
	Header

	User     string `json:"user,omitempty"`
	UID      *int   `json:"uid,omitempty"`
	Machine  string `json:"machine,omitempty"`
	Sandline string `json:"sandline,omitempty"`
	Claude   string `json:"claude,omitempty"`

	Program int    `json:"program,omitempty"`
	Source  string `json:"source,omitempty"`
	ID      string `json:"id,omitempty"`
	Dir     string `json:"dir,omitempty"`
	Command string `json:"command,omitempty"`
	// Omitted is the number of bytes that Abridge cut from Command.
	Omitted int  `json:"omitted,omitempty"`
	Outside bool `json:"outside,omitempty"`
	Code    *int `json:"code,omitempty"`
	Signal  int  `json:"signal,omitempty"`

	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitempty"`
	Path     string `json:"path,omitempty"`
	Name     string `json:"name,omitempty"`
	Decision string `json:"decision,omitempty"`
	Blocked  bool   `json:"blocked,omitempty"`
	Harmless bool   `json:"harmless,omitempty"`
	Rule     string `json:"rule,omitempty"`

	About   string `json:"about,omitempty"`
	Subject string `json:"subject,omitempty"`
	Answer  string `json:"answer,omitempty"`

	Limits  *Limits  `json:"limits,omitempty"`
	Targets []Target `json:"targets,omitempty"`
}

// Limits is a boundary as lists of paths, patterns and hosts.
type Limits struct {
	Writable     []string `json:"writable,omitempty"`
	ReadOnly     []string `json:"readOnly,omitempty"`
	Hidden       []string `json:"hidden,omitempty"`
	Reopened     []string `json:"reopened,omitempty"`
	AllowedHosts []string `json:"allowedHosts,omitempty"`
	DeniedHosts  []string `json:"deniedHosts,omitempty"`
	Sockets      []string `json:"sockets,omitempty"`
	AllSockets   bool     `json:"allSockets,omitempty"`
	NoFileLimits bool     `json:"noFileLimits,omitempty"`
}

// A Target is what a "never" entry names, and how a session found it.
type Target struct {
	// Verb is "read", "write" or "connect", and Name an absolute path or a host.
	Verb  string `json:"verb"`
	Name  string `json:"name"`
	Found Found  `json:"found"`
	// GitCopy is the reason for which a copy in git's history was accepted, if one was.
	GitCopy string `json:"gitCopy,omitempty"`
}

// Found is the state of a target in a session.
type Found string

// The states.
const (
	// Hidden means that a program inside the sandbox tried to read the target, and could not.
	Hidden Found = "hidden"
	// Denied means that the boundary refuses the target, which was not tried: it is a host, or
	// is closed to writes only, or is a pattern, or does not exist.
	Denied Found = "denied"
)
