package gitindex

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// Index is a whole index, read so that it can be written again with other marks.
type Index struct {
	Entries []Entry

	version    uint32
	hashSize   int
	size       int // as it was read
	extensions []extension
}

type extension struct {
	signature string
	data      []byte
}

// ErrUnreadable means that an index is damaged, or of a format that is not known.
var ErrUnreadable = errors.New("the index is damaged, or of an unknown format")

// Parse reads an index of either hash function. A split index is joined with its shared part, which
// readFile gives by its name in the git folder.
func Parse(data []byte, readFile func(name string) ([]byte, error)) (*Index, error) {
	for _, hashSize := range []int{sha1.Size, sha256.Size} {
		if index := parse(data, hashSize); index != nil {
			return index, index.join(readFile)
		}
	}
	return nil, ErrUnreadable
}

// parse gives nil unless the entries and extensions end just where the checksum starts.
func parse(data []byte, hashSize int) *Index {
	index := &Index{hashSize: hashSize, size: len(data)}
	r := bufio.NewReaderSize(bytes.NewReader(data[:max(len(data)-hashSize, 0)]), maxName) // Read uses it as it is
	most := len(data) / (statSize + hashSize + 4)
	index.Entries = make([]Entry, 0, most)
	fixed := make([]byte, 0, len(data)+2*most) // for all entries, in one piece
	if !Read(r, hashSize, func(e Entry) bool {
		fixed = append(fixed, e.fixed...)
		index.Entries = append(index.Entries, Entry{e.Name, fixed[len(fixed)-len(e.fixed):]})
		return e.flags()&nameMask == uint32(min(len(e.Name), nameMask>>16))<<16
	}) {
		return nil
	}
	index.version = binary.BigEndian.Uint32(data[4:])
	for rest, _ := io.ReadAll(r); len(rest) > 0; { // reading memory cannot fail
		if len(rest) < 8 || uint64(binary.BigEndian.Uint32(rest[4:])) > uint64(len(rest)-8) {
			return nil
		}
		end := 8 + int(binary.BigEndian.Uint32(rest[4:]))
		index.extensions, rest = append(index.extensions, extension{string(rest[:4]), rest[8:end]}), rest[end:]
	}
	return index
}

// MayHold reports whether an index could have an entry that starts with one of the prefixes. For the
// usual kind of index it is much faster than Parse, and of any other it says yes.
func MayHold(data []byte, prefixes []string) bool {
	const header, flagsAt = 12, statSize + sha1.Size
	if len(data) < header || data[7] > 3 {
		return len(data) > 0
	}
	rest := data[header:]
	for range binary.BigEndian.Uint32(data[8:]) {
		if len(rest) < flagsAt+2 {
			return true
		}
		flags, start := binary.BigEndian.Uint16(rest[flagsAt:]), flagsAt+2
		if flags&extendedFlag != 0 {
			start += 2
		}
		end := start + int(flags&(nameMask>>16))
		if end == start || (end+8)&^7 > len(rest) || rest[end] != 0 {
			return true
		}
		if name := rest[start:end]; slices.ContainsFunc(prefixes, func(p string) bool { return len(name) >= len(p) && string(name[:len(p)]) == p }) {
			return true
		}
		rest = rest[(end+8)&^7:]
	}
	return bytes.HasPrefix(rest, []byte(splitSignature)) || bytes.HasPrefix(rest, []byte("IEOT")) && bytes.Contains(rest, []byte(splitSignature))
}

// Marks are the flags by which git leaves a file of the working tree alone.
type Marks uint32

// The bits of an entry's flags, followed by its extended flags.
const (
	AssumeUnchanged Marks = 0x8000 << 16
	SkipWorktree    Marks = 0x4000

	stageMask = 0x3000 << 16
	nameMask  = 0x0fff << 16
)

func (e Entry) flags() uint32 { return binary.BigEndian.Uint32(e.fixed[len(e.fixed)-4:]) }

func (e Entry) setFlags(flags uint32) {
	if flags &^= extendedFlag << 16; uint16(flags) != 0 {
		flags |= extendedFlag << 16
	}
	binary.BigEndian.PutUint32(e.fixed[len(e.fixed)-4:], flags)
}

// Marks gives the entry's marks.
func (e Entry) Marks() Marks { return Marks(e.flags()) & (AssumeUnchanged | SkipWorktree) }

// SetMarks replaces the marks of an entry of an Index.
func (e Entry) SetMarks(marks Marks) { e.setFlags(e.flags()&^uint32(e.Marks()) | uint32(marks)) }

// Unmerged reports whether the entry is one side of a conflict.
func (e Entry) Unmerged() bool { return e.flags()&stageMask != 0 }

// FromFile reports whether git has matched the entry with a file, and not just taken it from a commit.
func (e Entry) FromFile() bool { return binary.BigEndian.Uint64(e.fixed) != 0 }

// Stat is what git keeps of a file in order to notice a change. The times are in nanoseconds.
type Stat struct {
	Changed, Modified, Size int64
	Device, Inode           uint64
	User, Group             uint32
}

// SetStat replaces those facts in an entry of an Index.
func (e Entry) SetStat(s Stat) {
	mode := binary.BigEndian.Uint32(e.fixed[24:])
	for place, field := range []uint32{
		uint32(s.Changed / 1e9), uint32(s.Changed % 1e9), uint32(s.Modified / 1e9), uint32(s.Modified % 1e9),
		uint32(s.Device), uint32(s.Inode), mode, s.User, s.Group, uint32(s.Size),
	} {
		binary.BigEndian.PutUint32(e.fixed[4*place:], field)
	}
}

// Bytes writes the index. It leaves out the caches that count on the place or the marks of each
// entry, which git builds again.
func (x *Index) Bytes() []byte {
	version := x.version
	if version == 2 && slices.ContainsFunc(x.Entries, func(e Entry) bool { return uint16(e.flags()) != 0 }) {
		version = 3
	}
	data := binary.BigEndian.AppendUint32(append(make([]byte, 0, x.size+x.size/8), "DIRC"...), version)
	data = binary.BigEndian.AppendUint32(data, uint32(len(x.Entries)))
	previous := ""
	for _, e := range x.Entries {
		start := len(data)
		if data = append(data, e.fixed...); uint16(e.flags()) == 0 {
			data = data[:len(data)-2]
		}
		if version == 4 {
			data, previous = appendCompressed(data, previous, e.Name), e.Name
			continue
		}
		data = append(data, e.Name...)
		data = append(data, make([]byte, 8-(len(data)-start)%8)...)
	}
	for _, e := range x.extensions {
		if !slices.Contains([]string{"EOIE", "IEOT", "FSMN", splitSignature}, e.signature) {
			data = append(binary.BigEndian.AppendUint32(append(data, e.signature...), uint32(len(e.data))), e.data...)
		}
	}
	if x.hashSize == sha1.Size {
		sum := sha1.Sum(data)
		return append(data, sum[:]...)
	}
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// appendCompressed writes a name of version 4, as droppedBytes reads it.
func appendCompressed(data []byte, previous, name string) []byte {
	kept := 0
	for kept < min(len(previous), len(name)) && previous[kept] == name[kept] {
		kept++
	}
	start, dropped := len(data), len(previous)-kept
	for data = append(data, byte(dropped&0x7f)); dropped > 0x7f; {
		dropped = dropped>>7 - 1
		data = append(data, byte(dropped)|0x80)
	}
	slices.Reverse(data[start:])
	return append(append(data, name[kept:]...), 0)
}
