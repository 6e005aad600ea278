package gitindex

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
)

// splitSignature names the extension of an index that holds only the changes to a shared one.
const splitSignature = "link"

// join adds the entries of the shared index, if there is one.
func (x *Index) join(readFile func(name string) ([]byte, error)) error {
	at := slices.IndexFunc(x.extensions, func(e extension) bool { return e.signature == splitSignature })
	if at < 0 {
		return nil
	}
	link := x.extensions[at].data
	if len(link) < x.hashSize || len(bytes.Trim(link[:x.hashSize], "\x00")) == 0 {
		return nil
	}
	data, err := readFile("sharedindex." + hex.EncodeToString(link[:x.hashSize]))
	if err != nil {
		return err
	}
	shared := parse(data, x.hashSize)
	if shared == nil {
		return ErrUnreadable
	}
	deleted, rest := bitmap(link[x.hashSize:], len(shared.Entries))
	replaced, _ := bitmap(rest, len(shared.Entries))
	var entries []Entry
	for place, e := range shared.Entries {
		if replaced[place] {
			if len(x.Entries) == 0 {
				return ErrUnreadable
			}
			length := e.flags() & nameMask // a replacement has no name of its own
			e.fixed, x.Entries = x.Entries[0].fixed, x.Entries[1:]
			e.setFlags(e.flags()&^nameMask | length)
		}
		if !deleted[place] {
			entries = append(entries, e)
		}
	}
	order := func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.flags()&stageMask, b.flags()&stageMask))
	}
	x.Entries = append(x.Entries, entries...) // the newer first, so that it stays
	slices.SortStableFunc(x.Entries, order)
	x.Entries = slices.CompactFunc(x.Entries, func(a, b Entry) bool { return order(a, b) == 0 })
	return nil
}

// bitmap reads the first count bits of an EWAH bitmap: each marker word gives a run of equal words,
// and how many literal ones follow.
func bitmap(data []byte, count int) (bits []bool, rest []byte) {
	bits = make([]bool, 0, count)
	if len(data) < 12 || uint64(binary.BigEndian.Uint32(data[4:]))*8 > uint64(len(data)-12) {
		return bits[:count], nil
	}
	end, literals := 8+8*int(binary.BigEndian.Uint32(data[4:])), uint64(0)
	for raw := range slices.Chunk(data[8:end], 8) {
		word := binary.BigEndian.Uint64(raw)
		if literals > 0 {
			for bit := range min(64, count-len(bits)) {
				bits = append(bits, word>>bit&1 != 0)
			}
			literals--
			continue
		}
		for range min(uint64(uint32(word>>1))*64, uint64(count-len(bits))) {
			bits = append(bits, word&1 != 0)
		}
		literals = word >> 33
	}
	return bits[:count], data[end+4:]
}
