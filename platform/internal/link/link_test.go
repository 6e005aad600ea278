//go:build linux

package link

import (
	"bytes"
	"testing"
)

func FuzzMessage(f *testing.F) {
	f.Add(appendFields(nil, Start{Argv: []string{"sh", ""}, Env: []string{"A=\xff"}, Streams: [3]int{NoStream, 1, 2}}.Message().Fields))
	f.Add(appendFields(nil, []string{"true", "false", "false", "2", "/a", "*", "tag"}))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0})
	f.Fuzz(func(t *testing.T, body []byte) {
		fields, err := parseFields(body)
		if err != nil {
			return
		}
		if again := appendFields(nil, fields); !bytes.Equal(again, body) {
			t.Errorf("%q came back as %q", body, again)
		}
		message := Message{Kind: KindSetup, Fields: fields, FDs: []int{1, 2}}
		if start, err := message.Start(); err == nil && len(start.Argv) == 0 {
			t.Error("a command with no program was accepted")
		}
		if setup, err := message.Setup(); err == nil && len(setup.Message().Fields) != len(fields) {
			t.Error("the setup lost fields")
		}
	})
}
