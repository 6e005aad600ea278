package config

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

// vanishing loses each folder between a Stat and a ReadDir.
type vanishing struct{ fstest.MapFS }

func (vanishing) ReadDir(string) ([]fs.DirEntry, error) { return nil, fs.ErrNotExist }

func TestAPlaceholderThatVanishesIsNoBrokenFile(t *testing.T) {
	disk := vanishing{fstest.MapFS{local[1:]: {Mode: fs.ModeDir}}}
	if f := Load(machine(disk)).File(local); f.Status != Absent {
		t.Errorf("its status is %v: %v", f.Status, f.ReadError)
	}
}
