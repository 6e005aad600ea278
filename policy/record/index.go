package record

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"sandline/policy/message"
)

// Index is what the index says.
type Index struct {
	// Sessions are in the order in which they opened.
	Sessions []*Listed
	// Head is the last line. Its hash depends on every line before, and on every closed session.
	Head Link
	// Pruned is the latest pruning, if there was one.
	Pruned *IndexEntry
	// BrokenAt is the number of the first line that does not follow from the one before, or 0.
	BrokenAt int

	hashes []string
}

// Listed is a session as the index has it.
type Listed struct {
	ID, Dir, Time string
	// Before is the line before its "open", and Offset where its own starts.
	Before Link
	Offset int64
	// Closed is nil while it runs, and after it has died until another closes it.
	Closed *IndexEntry

	opening string
}

// ReadIndex reads the index in the record's folder. A missing one is empty.
func ReadIndex(folder fs.FS) (*Index, error) {
	index := &Index{}
	file, err := folder.Open(IndexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var c chain
	var first []byte
	byID, newest := map[string]*Listed{}, 0
	err = c.read(file, func(line []byte) {
		if c.add(line); c.lines == 1 {
			first, c.broken = slices.Clone(line), 0 // what it follows is known only at the end
		}
		var entry IndexEntry
		if json.Unmarshal(line, &entry) == nil {
			index.add(&entry, c.last, c.size-int64(len(line)), byID)
			newest = max(newest, entry.Version)
		}
	})
	if err != nil {
		return nil, err
	}
	if index.BrokenAt = c.broken; first != nil {
		index.checkFirst(first)
	}
	if newest > Version && index.BrokenAt == 0 {
		return nil, message.New("record.newer", message.Number("version", newest)).Err()
	}
	return index, nil
}

func (x *Index) add(entry *IndexEntry, hash string, offset int64, byID map[string]*Listed) {
	switch known := byID[entry.Session]; {
	case entry.Kind == Open && known == nil && isID(entry.Session):
		listed := &Listed{ID: entry.Session, Dir: entry.Dir, Time: entry.Time, Before: x.Head, Offset: offset, opening: hash}
		x.Sessions, byID[listed.ID] = append(x.Sessions, listed), listed
	case entry.Kind == Close && known != nil:
		known.Closed = entry
	case entry.Kind == Prune && entry.From != nil:
		x.Pruned = entry
	}
	x.Head, x.hashes = Link{entry.Seq, hash}, append(x.hashes, hash)
}

// checkFirst holds the first line to the start of the chain, or to where the last pruning cut it.
func (x *Index) checkFirst(line []byte) {
	var c chain
	if x.Pruned != nil {
		c.last = x.Pruned.From.Hash
		x.hashes = append(x.hashes, c.last)
	}
	if c.add(line); c.broken != 0 {
		x.BrokenAt = 1
	}
}

// isID keeps a damaged index from naming a file outside the folder.
func isID(text string) bool { return text != "" && !strings.ContainsAny(text, `/\.`) }
