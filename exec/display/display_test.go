package display

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sandline/exec/event"
	"sandline/policy/message"
)

func TestEachBlockIsExplainedOnceAndAFloodIsCutShort(t *testing.T) {
	var notes []string
	var lines []Line
	listen := All(Notes(message.Printer{}, func(note string) { notes = append(notes, note) }), Lines(message.Printer{}, func(l Line) { lines = append(lines, l) }))
	now := time.Now()
	block := func(e event.Event, text string) {
		e.Kind, e.Blocked, e.Time, e.Text = event.Write, true, now, message.Verbatim(text)
		listen(e)
	}
	for i := range 200 {
		block(event.Event{}, "-"+strings.Repeat("\u202e", i/2))
	}
	if len(lines) != 100 || len(notes) != maxExplanations+1 || notes[1] != `-\u202e` || !strings.Contains(notes[maxExplanations], "--events") {
		t.Errorf("%d lines, and the notes %q", len(lines), notes)
	}
	notes, now = nil, now.Add(time.Hour)
	block(event.Event{}, "-\u202e")
	block(event.Event{Path: "/h/.viminfo", Harmless: true}, "harmless")
	for i := range 3 {
		block(event.Event{Path: fmt.Sprint("/cache/", i), Allow: "/cache"}, fmt.Sprint("file ", i))
	}
	if !slices.Equal(notes, []string{"file 0"}) || len(lines) != 104 || lines[103].Time.Sub(lines[0].Time) != time.Hour {
		t.Errorf("%d lines, and the notes %q", len(lines), notes)
	}
}
