package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sandline/exec/internal/proxy"
	"sandline/policy/message"
)

// A push starts with the refs that it would change, as pkt-lines (gitprotocol-pack(5)). They are read
// here before any reaches the server, and whatever could be read in two ways is refused.

const (
	flushPacket = "0000"
	maxPacket   = 65520
	// maxPushHead bounds the list of refs.
	maxPushHead = 8 << 20
)

// A Push is what a client asks to change in a repository.
type Push struct {
	// Repository is its URL.
	Repository string
	Target     proxy.Target
	// ToRemote is set if a remote of the project pushes there, as opposed to only fetching.
	ToRemote bool
	Updates  []Update
	// Options are those of `git push -o`, with which some servers merge or start jobs.
	Options []string

	capabilities []string
	// head is the request up to its pack.
	head []byte
}

// An Update moves a ref. Old is empty for a new ref, and New for a deletion.
type Update struct {
	Ref, Old, New string
	// Forced marks the move of a branch that is not known to be a fast-forward.
	Forced bool
}

// Branch gives the ref's name if it is a branch.
func (u Update) Branch() (name string, isBranch bool) { return strings.CutPrefix(u.Ref, "refs/heads/") }

func errBadPush() error { return message.New("remote.bad-push").Err() }

// readPush reads no further than the start of the pack. A push with no updates changes nothing.
func readPush(in io.Reader, to repository) (Push, error) {
	var head bytes.Buffer
	in = io.TeeReader(io.LimitReader(in, maxPushHead), &head)
	p := Push{Repository: to.shown, Target: to.target, ToRemote: to.takesPushes}
	lines, err := readSection(in)
	if err != nil {
		return p, err
	}
	for _, line := range lines {
		if commit, isShallow := strings.CutPrefix(line, "shallow "); isShallow && isObjectName(commit) {
			continue
		}
		if command, capabilities, found := strings.Cut(line, "\x00"); found && p.Updates == nil {
			line, p.capabilities = command, strings.Fields(capabilities)
		}
		fields := strings.Split(line, " ")
		if len(fields) != 3 || !isObjectName(fields[0]) || len(fields[1]) != len(fields[0]) || !isObjectName(fields[1]) || !isRefName(fields[2]) {
			return p, errBadPush()
		}
		p.Updates = append(p.Updates, Update{Ref: fields[2], Old: unlessZero(fields[0]), New: unlessZero(fields[1])})
	}
	// Servers differ in how they split capabilities, so any mention counts.
	if slices.ContainsFunc(p.capabilities, func(c string) bool { return strings.Contains(c, "push-options") }) {
		p.Options, err = readSection(in)
	}
	p.head = head.Bytes()
	return p, err
}

// readSection reads lines up to a flush. It gives io.EOF if there is nothing at all.
func readSection(in io.Reader) (lines []string, err error) {
	for {
		var header [4]byte
		if _, err := io.ReadFull(in, header[:]); errors.Is(err, io.EOF) && lines == nil {
			return nil, err
		} else if err != nil {
			return nil, errBadPush()
		}
		if string(header[:]) == flushPacket {
			return lines, nil
		}
		size, err := strconv.ParseUint(string(header[:]), 16, 16)
		if err != nil || size <= 4 || size > maxPacket {
			return nil, errBadPush()
		}
		line := make([]byte, size-4)
		if _, err := io.ReadFull(in, line); err != nil {
			return nil, errBadPush()
		}
		lines = append(lines, strings.TrimSuffix(string(line), "\n"))
	}
}

func isObjectName(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func unlessZero(object string) string {
	if strings.Trim(object, "0") == "" {
		return ""
	}
	return object
}

func isRefName(name string) bool {
	return strings.HasPrefix(name, "refs/") && utf8.ValidString(name) && !strings.ContainsFunc(name, message.Unsafe) &&
		!strings.ContainsAny(name, `~^:?*[\`) && !strings.Contains(name, "..") && !strings.Contains(name+"/", "//") && !strings.Contains(name, "/.")
}

func packet(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }

// rejection is a server's answer that refuses every update, which git shows beside each branch.
func (p Push) rejection(reason string) string {
	report := []byte(packet("unpack ok\n"))
	for _, u := range p.Updates {
		report = append(report, packet(fmt.Sprintf("ng %.4000s %.1000s\n", u.Ref, reason))...)
	}
	report = append(report, flushPacket...)
	if !slices.Contains(p.capabilities, "side-band-64k") {
		return string(report)
	}
	var framed strings.Builder
	for part := range slices.Chunk(report, maxPacket-5) {
		framed.WriteString(packet("\x01" + string(part)))
	}
	return framed.String() + flushPacket
}
