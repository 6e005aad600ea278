package checkpoint

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
)

// A kind's values are stored.
type kind uint8

const (
	absent kind = iota
	regular
	symlink
	directory
	other
)

// A stamp is what lstat says of a file. No program can set the change time, so while the stamp
// stays the same the content does, even if a command keeps the size and sets the other times back.
type stamp struct {
	kind              kind
	mode, owner       uint32
	group             uint32
	inode             uint64
	size              int64
	modified, changed int64 // in nanoseconds
}

// An entry is one name in a folder. Once a scan has ended, only its entries are ever set, by load.
type entry struct {
	name string
	stamp
	// recent marks a stamp so new that a further change could leave it the same.
	recent bool
	// omitted says why the content is not in the store.
	omitted Reason
	target  string // of a link
	sum     digest // of a file's content, or of a folder's stored entries
	// entries are a folder's, sorted by name. They are nil until they are loaded.
	entries []entry
}

func (e *entry) isKept(k kind) bool { return e.kind == k && e.omitted == "" }

// storedTree gives the top of a tree, whose entries are the roots.
func storedTree(sum digest) *entry {
	if sum == (digest{}) {
		return &entry{}
	}
	return &entry{stamp: stamp{kind: directory}, sum: sum}
}

// load gives a folder's entries, and none for anything else.
func (s *Store) load(e *entry) ([]entry, error) {
	if !e.isKept(directory) || e.entries != nil {
		return e.entries, nil
	}
	stored, err := s.read(e.sum)
	if err != nil {
		os.Remove(s.objectPath(e.sum)) // so that a scan which finds the same entries writes them again
		return nil, err
	}
	e.entries, err = decodeEntries(stored)
	return e.entries, err
}

// named gives the entry of a name, or an absent one.
func named(entries []entry, name string) *entry {
	low, high := 0, len(entries)
	for low < high { // slices.BinarySearchFunc would copy an entry at each step
		if middle := (low + high) / 2; entries[middle].name < name {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(entries) && entries[low].name == name {
		return &entries[low]
	}
	return &entry{}
}

// A reader looks things up in trees. After a failure it finds nothing, and err says why.
type reader struct {
	*Store
	err error
}

func (r *reader) entriesOf(e *entry) []entry {
	entries, err := r.load(e)
	if err != nil {
		r.err = err
	}
	return entries
}

func (r *reader) lookup(tree *entry, name string) *entry {
	roots := r.entriesOf(tree)
	for i := range roots {
		if rest, found := below(name, roots[i].name); found {
			e := &roots[i]
			for step := range strings.SplitSeq(rest, "/") {
				if step != "" {
					e = named(r.entriesOf(e), step)
				}
			}
			return e
		}
	}
	return &entry{}
}

// diff calls visit for each path below dir that differs, parents first. It does not look into a
// folder that only one side could list.
func (r *reader) diff(dir string, a, b *entry, visit func(name string, a, b *entry)) {
	unlisted := func(e *entry) bool { return e.kind == directory && e.omitted != "" }
	if a.sum == b.sum && a.kind == b.kind || unlisted(a) || unlisted(b) {
		return
	}
	as, bs := r.entriesOf(a), r.entriesOf(b)
	for len(as)+len(bs) > 0 {
		var name string
		x, y := &entry{}, &entry{}
		takeA, takeB := len(bs) == 0 || len(as) > 0 && as[0].name <= bs[0].name, len(as) == 0 || len(bs) > 0 && bs[0].name <= as[0].name
		if takeA {
			x, as, name = &as[0], as[1:], as[0].name
		}
		if takeB {
			y, bs, name = &bs[0], bs[1:], bs[0].name
		}
		if x.kind != directory && x.stamp == y.stamp && x.sum == y.sum && x.target == y.target {
			continue
		}
		if name = child(dir, name); !r.same(name, x, y) {
			visit(name, x, y)
		}
		r.diff(name, x, y, visit)
	}
}

// same reports whether two entries are alike in all that a restore puts back, leaving aside what is in a folder.
func (r *reader) same(name string, a, b *entry) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.kind == absent || a.kind == other:
		return true
	case a.kind == symlink:
		return a.target == b.target
	case a.kind == directory:
		return a.mode == b.mode
	case a.omitted != "" || b.omitted != "":
		return a.stamp == b.stamp
	}
	return a.mode == b.mode && a.sum == b.sum || r.stagesTheSame(name, a, b)
}

// seal stores the folders that a scan made or changed, which are those with no sum.
func (s *Store) seal(e *entry) (err error) {
	if !e.isKept(directory) || e.sum != (digest{}) {
		return nil
	}
	e.entries = slices.DeleteFunc(e.entries, func(e entry) bool { return e.kind == absent })
	var stored []byte
	for i := range e.entries {
		if err := s.seal(&e.entries[i]); err != nil {
			return err
		}
		stored = e.entries[i].appendTo(stored)
	}
	e.sum, err = s.put(stored)
	return err
}

// A stored entry is its sum, nine numbers as varints, and three texts that each end in a NUL.
func (e *entry) appendTo(stored []byte) []byte {
	var recent int64
	if e.recent {
		recent = 1
	}
	stored = append(stored, e.sum[:]...)
	for _, n := range [...]int64{int64(e.kind), int64(e.mode), int64(e.owner), int64(e.group), int64(e.inode), e.size, e.modified, e.changed, recent} {
		stored = binary.AppendVarint(stored, n)
	}
	for _, text := range [...]string{e.name, string(e.omitted), e.target} {
		stored = append(append(stored, text...), 0)
	}
	return stored
}

func decodeEntries(stored []byte) ([]entry, error) {
	const usualSize = 75
	entries, text := make([]entry, 0, len(stored)/usualSize+1), string(stored)
	for at := 0; at < len(stored); {
		var e entry
		var n [9]int64
		var texts [3]string
		at += copy(e.sum[:], stored[at:])
		for i := range n {
			value, size := binary.Varint(stored[at:])
			n[i], at = value, at+max(size, 0)
		}
		for i := range texts {
			size := strings.IndexByte(text[at:], 0)
			if size < 0 {
				return nil, errDamaged()
			}
			texts[i], at = text[at:at+size], at+size+1
		}
		e.stamp = stamp{kind(n[0]), uint32(n[1]), uint32(n[2]), uint32(n[3]), uint64(n[4]), n[5], n[6], n[7]}
		e.recent, e.name, e.omitted, e.target = n[8] != 0, texts[0], Reason(texts[1]), texts[2]
		entries = append(entries, e)
	}
	return entries, nil
}
