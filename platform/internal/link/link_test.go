//go:build linux

package link

import (
	"bytes"
	"reflect"
	"testing"

	"sandline/platform/internal/layout"
)

func FuzzMessage(f *testing.F) {
	f.Add(appendFields(nil, Start{Argv: []string{"sh", ""}, Env: []string{"A=\xff"}, Streams: [3]int{NoStream, 1, 2}}.Message().Fields))
	f.Add(appendFields(nil, Setup{Guard: true, Rules: []layout.Rule{{Kind: layout.Hidden, Path: "/a"}}}.Message().Fields))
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
		if start, err := (Message{Kind: KindStart, Fields: fields, FDs: message.FDs}).Start(); err == nil && len(start.Argv) == 0 {
			t.Error("a command with no program was accepted")
		}
		if setup, err := message.Setup(); err == nil && len(setup.Message().Fields) != len(fields) {
			t.Error("the setup lost fields")
		}
	})
}

func TestAStartKeepsItsBytesAndTakesTheReceiversDescriptors(t *testing.T) {
	start := Start{Dir: "/\xff", Argv: []string{"sh", ""}, Env: []string{}, Streams: [3]int{NoStream, 1, 2}, Terminal: true, Cols: 80, Rows: 24}
	message := start.Message()
	message.FDs, start.Streams = []int{7, 8}, [3]int{NoStream, 7, 8}
	if got, err := message.Start(); err != nil || !reflect.DeepEqual(got, start) {
		t.Errorf("got %+v, %v", got, err)
	}
}
