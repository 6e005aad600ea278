// Package gitindex reads the names in git's index, so that no git has to run.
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

// Names reads versions 2 to 4 of the format in gitformat-index(5), where an object's name has
// hashSize bytes. It ends early, and silently, where the index is damaged.
func Names(index io.Reader, hashSize int, yield func(string) bool) {
	r := bufio.NewReaderSize(index, maxName)
	var header struct {
		Signature      [4]byte
		Version, Count uint32
	}
	if binary.Read(r, binary.BigEndian, &header) != nil || string(header.Signature[:]) != "DIRC" || header.Version < 2 || header.Version > 4 {
		return
	}
	fixed, name := make([]byte, statSize+hashSize+2), ""
	for range header.Count {
		if _, err := io.ReadFull(r, fixed); err != nil {
			return
		}
		size, kept := len(fixed), 0
		if binary.BigEndian.Uint16(fixed[size-2:])&extendedFlag != 0 {
			skipped, _ := r.Discard(2)
			size += skipped
		}
		if header.Version == 4 {
			kept = len(name) - droppedBytes(r)
		}
		rest, err := r.ReadSlice(0)
		if err != nil || kept < 0 || kept+len(rest) > maxName {
			return
		}
		if name = name[:kept] + string(rest[:len(rest)-1]); !yield(name) {
			return
		}
		if header.Version < 4 {
			_, _ = r.Discard(-(size + len(rest)) & 7) // padding to eight bytes
		}
	}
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
