package record

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"sandline/policy/message"
)

// Verdict is the result of checking the whole record.
type Verdict struct {
	// Sessions are all that the index lists, and Unclosed those of them that run or have just died.
	Sessions, Unclosed int
	Head               Link
	// Damage has a sentence for each changed, missing or foreign file.
	Damage []message.Message
}

// shortestHead is the fewest digits by which a head can be named.
const shortestHead = 16

// Verify checks the record's folder. It finds any edit, and any line or file that was removed, added
// or moved, except for the loss of the newest lines of the index or of an unclosed session.
//
// If kept is set, it is a head from an earlier check, which the chain must still hold. That also
// finds a record that was cut back or written anew.
func Verify(folder fs.FS, kept string) (Verdict, error) {
	// Listed first: a session that opens meanwhile has its line in the index before it has any text.
	files, err := filesWithText(folder)
	if err != nil {
		return Verdict{}, err
	}
	index, err := ReadIndex(folder)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{Sessions: len(index.Sessions), Head: index.Head, Damage: index.Damage()}
	for _, s := range index.Sessions {
		if delete(files, s.ID+".jsonl"); s.Closed == nil {
			v.Unclosed++
		}
		if damage := ReadSession(folder, s, nil); !damage.IsZero() {
			v.Damage = append(v.Damage, damage)
		}
	}
	v.Damage = append(v.Damage, index.unlisted(files)...)
	if kept != "" && !index.holds(strings.ToLower(kept)) {
		v.Damage = append(v.Damage, index.lostHead(kept))
	}
	return v, nil
}

// Damage says where the index itself is broken, if it is.
func (x *Index) Damage() []message.Message {
	if x.BrokenAt == 0 {
		return nil
	}
	return []message.Message{message.New("record.broken", message.Text("file", IndexFile), message.Number("line", x.BrokenAt))}
}

// IsHead reports whether a text can name a head: all of its hash, or enough of the start.
func IsHead(text string) bool {
	return len(text) >= shortestHead && len(text) <= hashLength && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

func (x *Index) holds(head string) bool {
	return slices.ContainsFunc(x.hashes, func(hash string) bool { return strings.HasPrefix(hash, head) })
}

func (x *Index) lostHead(head string) message.Message {
	lost := message.New("record.lost-head", message.Text("head", head))
	if x.Pruned != nil {
		return message.Join(lost, message.New("record.maybe-pruned", message.Text("time", x.Pruned.Time)))
	}
	return lost
}

func (x *Index) unlisted(files map[string]bool) (damage []message.Message) {
	if x.Pruned != nil {
		for _, id := range x.Pruned.Removed { // the files go after the index has changed
			delete(files, id+".jsonl")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		damage = append(damage, message.New("record.unlisted", message.Text("file", SessionsDir+"/"+name)))
	}
	return damage
}

func filesWithText(folder fs.FS) (map[string]bool, error) {
	entries, err := fs.ReadDir(folder, SessionsDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := map[string]bool{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > 0 && strings.HasSuffix(entry.Name(), ".jsonl") {
			files[entry.Name()] = true
		}
	}
	return files, nil
}
