package gitindex

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	entry := strings.Repeat("\x00", statSize+22)
	f.Add([]byte("DIRC\x00\x00\x00\x02\xff\xff\xff\xff" + entry + "a\x00"))
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x02" + entry + "\x00ab\x00" + entry + "\xff\xff\xff\xffc\x00"))
	f.Fuzz(func(t *testing.T, index []byte) {
		Read(bytes.NewReader(index), 20, func(e Entry) bool {
			if name := e.Name; len(name) > len(index) || strings.Contains(name, "\x00") {
				t.Errorf("read the name %q", name)
			}
			return true
		})
	})
}
