package checkpoint

import (
	"path"
	"slices"
	"strings"
	"time"

	"sandline/policy/message"
)

// A Row is a line in a list of changes.
type Row struct {
	File
	// Within is the number of files that a folder's row stands for.
	Within int
}

// Folded shortens a list of changes, in which each folder comes before its files. A folder that
// came or went takes one row, and so does a git folder, apart from its refs.
func Folded(files []File) (rows []Row) {
	folds := map[string]int{} // the row of each folded folder
	for _, f := range files {
		at, folded := folds[path.Dir(f.Path)]
		if end := strings.Index("/"+f.Path, "/.git/"); end >= 0 && !folded {
			gitDir := f.Path[:end+len(".git")]
			if strings.HasPrefix(f.Path, gitDir+"/refs/") && !f.Folder {
				rows = append(rows, Row{File: f})
				continue
			}
			if at, folded = folds[gitDir+"/"]; !folded {
				at, folded, folds[gitDir+"/"] = len(rows), true, len(rows)
				rows = append(rows, Row{File: File{Path: gitDir, Change: Modified, Folder: true}})
			}
		}
		switch {
		case !folded || f.NotKept != "":
			if rows = append(rows, Row{File: f}); f.Folder && f.Change != Modified {
				folds[f.Path] = len(rows) - 1
			}
		case !f.Folder:
			rows[at].Within++
		case rows[at].Change != Modified:
			folds[f.Path] = at
		}
	}
	return rows
}

// Message gives the reason as a phrase, such as "changed since the command".
func (r Reason) Message() message.Message {
	limits := DefaultLimits()
	switch r {
	case TooLarge:
		return message.New("undo.too-large", message.Number("size", int(limits.File>>20)))
	case OverLimit:
		return message.New("undo.over-limit", message.Number("size", int(limits.Project>>30)))
	case TooMany:
		return message.New("undo.too-many", message.Number("limit", limits.Entries))
	}
	return message.Keyed("undoreason", string(r))
}

// Message says why the file is left out.
func (o Omission) Message() message.Message {
	if o.Err != nil {
		return message.Of(o.Err)
	}
	return o.Reason.Message()
}

// NotKept words what no checkpoint holds, with a sentence for each reason.
func NotKept(omissions []Omission) (sentences []message.Message) {
	var reasons []Reason
	names := map[Reason][]message.Message{}
	for _, o := range omissions {
		if names[o.Reason] = append(names[o.Reason], message.Quoted(o.Path)); !slices.Contains(reasons, o.Reason) {
			reasons = append(reasons, o.Reason)
		}
	}
	for _, why := range reasons {
		sentences = append(sentences, message.New("undo.not-kept", message.ShortList("files", names[why]), message.Part("why", why.Message())))
	}
	return sentences
}

// Caveat says whose changes the checkpoint cannot tell from the command's. It is zero for a quick
// command that ran alone.
func (c Checkpoint) Caveat() message.Message {
	const timeToSave = time.Second
	var sentences []message.Message
	if c.Interrupted && c.Undoes == "" {
		sentences = append(sentences, message.New("undo.interrupted"))
	}
	if len(c.Overlaps) > 0 {
		sentences = append(sentences, message.New("undo.overlaps", message.ShortList("commands", message.Each(c.Overlaps, message.Quoted))))
	}
	if took := c.End.Sub(c.Start); took >= timeToSave {
		sentences = append(sentences, message.New("undo.edits-meanwhile", message.Text("time", took.Round(time.Second).String())))
	}
	if len(sentences) == 0 {
		return message.Message{}
	}
	return message.Join(sentences...)
}
