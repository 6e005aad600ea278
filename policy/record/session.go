package record

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"

	"sandline/policy/message"
)

// ReadSession checks a session's file against its chain and the index, and gives the damage that it
// finds. If visit is set, it gets each entry up to the first damaged one.
func ReadSession(folder fs.FS, s *Listed, visit func(*Entry)) (damage message.Message) {
	name := SessionFile(s.ID)
	file, err := folder.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return message.New("record.missing", message.Text("file", name), message.Text("time", s.Time), message.Text("dir", s.Dir))
	}
	c := chain{last: s.opening}
	if err == nil {
		defer file.Close()
		err = c.read(file, func(line []byte) {
			var entry Entry
			if c.add(line); visit != nil && c.broken == 0 && decode(line, &entry) {
				visit(&entry)
			}
		})
	}
	switch closed := s.Closed; {
	case err != nil:
		return message.New("record.unreadable", message.Text("file", name), message.Part("cause", message.Of(err)))
	case c.broken != 0:
		return message.New("record.broken", message.Text("file", name), message.Number("line", c.broken))
	case closed != nil && (c.size != closed.Size || c.lines > 0 && c.last != closed.Last):
		return message.New("record.other-end", message.Text("file", name))
	}
	return message.Message{}
}

// decode leaves out a boundary's lists, which are most of a session's bytes and which no summary needs.
func decode(line []byte, entry *Entry) bool {
	if before, _, found := bytes.Cut(line, []byte(`,"limits":{`)); found {
		line = append(slices.Clip(before), '}')
	}
	return json.Unmarshal(line, entry) == nil
}
