//go:build unix

package filelock

import (
	"os"
	"syscall"
	"testing"
)

func TestLocksExcludeEachOther(t *testing.T) {
	dir := t.TempDir()
	open := func() *os.File {
		file, err := os.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		return file
	}
	expect := func(what string, try func(*os.File) (bool, error), want bool) {
		t.Helper()
		if taken, err := try(open()); taken != want || err != nil {
			t.Errorf("%s: taken is %v, with error %v", what, taken, err)
		}
	}
	holder := open()
	if err := Wait(holder); err != nil {
		t.Fatal(err)
	}
	expect("exclusive beside exclusive", Try, false)
	expect("shared beside exclusive", TryShared, false)

	inherited, err := syscall.Dup(int(holder.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(inherited)
	Release(holder)
	expect("shared after a release, with a copy of the descriptor still open", TryShared, true)
	expect("shared beside shared", TryShared, true)
	expect("exclusive beside shared", Try, false)
}
