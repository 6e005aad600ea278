//go:build unix

package recorder

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"sandline/policy/record"
)

// sample is a record that has been pruned, with sessions that overlap, one that died, and one that runs.
func sample(t *testing.T) (files fstest.MapFS, running string) {
	state := t.TempDir()
	must(t, begin(t, Options{StateDir: state, Now: at(0)}, "old").Close())
	first, second := begin(t, Options{StateDir: state, Now: at(500)}, "a", "b"), begin(t, Options{StateDir: state, Now: at(500)}, "c")
	must(t, first.Close())
	must(t, second.file.Close())
	must(t, begin(t, Options{StateDir: state, Now: at(501)}, "d", "d").Close())
	last := begin(t, Options{StateDir: state, Now: at(502)}, "e")
	t.Cleanup(func() { last.file.Close() })
	files = fstest.MapFS{}
	names, _ := fs.Glob(folderOf(state), record.SessionFile("*"))
	for _, name := range append(names, record.IndexFile) {
		data, err := fs.ReadFile(folderOf(state), name)
		must(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	return files, record.SessionFile(last.ID)
}

// damage changes one file in one random way. A nil result removes the file.
func damage(random *rand.Rand, data, other []byte) (how string, damaged []byte) {
	lines, foreign := slices.Collect(bytes.Lines(data)), slices.Collect(bytes.Lines(other))
	i, j, at := random.IntN(len(lines)), random.IntN(len(lines)), random.IntN(len(data))
	switch random.IntN(10) {
	case 0:
		data[at] ^= 1 << random.IntN(8)
		return "flip a bit", data
	case 1:
		return "remove bytes", slices.Delete(data, at, min(len(data), at+1+random.IntN(300)))
	case 2:
		return "add a byte", slices.Insert(data, at, byte(random.IntN(256)))
	case 3:
		return "cut short", data[:at]
	case 4:
		return "remove a line", slices.Concat(slices.Delete(lines, i, i+1)...)
	case 5:
		return "repeat a line", slices.Concat(slices.Insert(lines, j, lines[i])...)
	case 6:
		lines[i], lines[j] = lines[j], lines[i]
		return "swap lines", slices.Concat(lines...)
	case 7:
		return "add another file's line", slices.Concat(slices.Insert(lines, i, foreign[random.IntN(len(foreign))])...)
	case 8:
		return "replace with another file", other
	}
	return "remove the file", nil
}

func TestVerifyFindsEachDamageThatItClaimsTo(t *testing.T) {
	whole, running := sample(t)
	intact, err := record.Verify(whole, "")
	if must(t, err); len(intact.Damage) > 0 || intact.Sessions != 4 || intact.Unclosed != 1 {
		t.Fatalf("the sample gives %+v", intact)
	}
	random, names := rand.New(rand.NewPCG(1, 2)), slices.Sorted(maps.Keys(whole))
	for range 3000 {
		name, files := names[random.IntN(len(names))], maps.Clone(whole)
		before := whole[name].Data
		how, after := damage(random, slices.Clone(before), whole[names[random.IntN(len(names))]].Data)
		if files[name] = (&fstest.MapFile{Data: after}); after == nil {
			delete(files, name)
		}
		// The one stated limit: the newest whole lines are lost, of a file that nothing has closed yet.
		wholeLines := after[:bytes.LastIndexByte(after, '\n')+1]
		cutBack := after != nil && bytes.HasPrefix(before, wholeLines)
		if bytes.Equal(before, after) || cutBack && name == running {
			continue
		}
		head := ""
		if cutBack && name == record.IndexFile {
			head = intact.Head.Hash
		}
		if verdict, err := record.Verify(files, head); err != nil || len(verdict.Damage) == 0 {
			t.Fatalf("%s in %s went unnoticed (%v):\n%s", how, name, err, after)
		}
	}
}

func TestARecordWrittenAnewLacksTheKeptHead(t *testing.T) {
	first, _ := sample(t)
	forged, _ := sample(t)
	kept, err := record.Verify(first, "")
	must(t, err)
	for _, files := range []fstest.MapFS{forged, {}} {
		if verdict, _ := record.Verify(files, kept.Head.Hash[:16]); len(verdict.Damage) != 1 {
			t.Errorf("got %v", verdict.Damage)
		}
	}
}
