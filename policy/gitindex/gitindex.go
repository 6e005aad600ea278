// Package gitindex reads the entries of git's index, so that no git has to run.
package gitindex

import (
	"bufio"
	"encoding/binary"
	"io"
)

const (
	statSize     = 40
	extendedFlag = 0x4000
	maxName      = 64 << 10
)

// An Entry is one file of the index.
type Entry struct {
	Name string
	// fixed holds the file's times and size, its object's name, and the flags.
	fixed []byte
}

// Object is the name of the file's blob. It is valid until the next entry is read.
func (e Entry) Object() []byte { return e.fixed[statSize : len(e.fixed)-4] }

// Staged is all that the entry says besides the cached facts that `git status` refreshes.
func (e Entry) Staged() string {
	return string(e.fixed[24:28]) + string(e.fixed[statSize:]) + e.Name + "\x00"
}

// Describes reports whether git saw the file with this size and time, and so takes it for unchanged.
func (e Entry) Describes(size, modifiedNanos int64) bool {
	field := func(at int) int64 { return int64(binary.BigEndian.Uint32(e.fixed[at:])) }
	return field(36) == size && field(8)*1e9+field(12) == modifiedNanos
}

// Read reads versions 2 to 4 of the format in gitformat-index(5), where an object's name has
// hashSize bytes. It reports whether it read every entry, which it does not if the index is damaged.
func Read(index io.Reader, hashSize int, yield func(Entry) bool) (whole bool) {
	r := bufio.NewReaderSize(index, maxName)
	var header struct {
		Signature      [4]byte
		Version, Count uint32
	}
	if binary.Read(r, binary.BigEndian, &header) != nil || string(header.Signature[:]) != "DIRC" || header.Version < 2 || header.Version > 4 {
		return false
	}
	fixed, name := make([]byte, statSize+hashSize+4), ""
	for range header.Count {
		size, kept := len(fixed)-2, 0
		if _, err := io.ReadFull(r, fixed[:size]); err != nil {
			return false
		}
		clear(fixed[size:])
		if binary.BigEndian.Uint16(fixed[size-2:])&extendedFlag != 0 {
			extended, _ := io.ReadFull(r, fixed[size:])
			size += extended
		}
		if header.Version == 4 {
			kept = len(name) - droppedBytes(r)
		}
		rest, err := r.ReadSlice(0)
		if err != nil || kept < 0 || kept+len(rest) > maxName {
			return false
		}
		if name = name[:kept] + string(rest[:len(rest)-1]); !yield(Entry{name, fixed}) {
			return false
		}
		if header.Version < 4 {
			_, _ = r.Discard(-(size + len(rest)) & 7) // padding to eight bytes
		}
	}
	return true
}

// droppedBytes reads how much of the previous name's end a version 4 entry does not share.
func droppedBytes(r io.ByteReader) int {
	number := -1
	for number < maxName {
		b, _ := r.ReadByte()
		if number = (number+1)<<7 | int(b&0x7f); b < 0x80 {
			break
		}
	}
	return number
}
