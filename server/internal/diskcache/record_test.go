package diskcache

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

func TestARecordHoldsUntilWhatItReadChanges(t *testing.T) {
	for name, c := range map[string]struct {
		change func(fstest.MapFS)
		holds  bool
	}{
		"another file":           {func(disk fstest.MapFS) { disk["other/b"] = &fstest.MapFile{} }, true},
		"same size and time":     {func(disk fstest.MapFS) { disk["a"] = &fstest.MapFile{Data: []byte("new")} }, false},
		"the mode":               {func(disk fstest.MapFS) { disk["a"] = &fstest.MapFile{Data: []byte("old"), Mode: 0o755} }, false},
		"a missing file appears": {func(disk fstest.MapFS) { disk["missing"] = &fstest.MapFile{} }, false},
		"a listed folder grows":  {func(disk fstest.MapFS) { disk["listed/b"] = &fstest.MapFile{} }, false},
	} {
		disk := fstest.MapFS{"a": {Data: []byte("old")}, "listed/a": {}}
		record := NewRecord(NewReading(disk))
		_, _ = fs.ReadFile(record, "a")
		_, _ = fs.ReadFile(record, "missing")
		_, _ = fs.ReadDir(record, "listed")
		c.change(disk)
		if data, _ := fs.ReadFile(record, "a"); string(data) != "old" || record.HoldsIn(NewReading(disk)) != c.holds {
			t.Errorf("%s: read %q; want it to hold: %v", name, data, c.holds)
		}
		if text, err := record.ReadText("a"); text != "old" || err != nil {
			t.Errorf("%s: read the text %q, %v", name, text, err)
		}
	}
}
