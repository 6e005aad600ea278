package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

type scripted struct {
	io.Reader
	io.Writer
}

func (scripted) Close() error { return nil }

// play returns the methods read from input, what was written back, and the end.
func play(input io.Reader) (methods, replies string, err error) {
	var out bytes.Buffer
	stream := NewStream(scripted{input, &out})
	for err == nil {
		var message jsonrpc2.Message
		message, _, err = stream.Read(context.Background())
		if request, ok := message.(jsonrpc2.RequestMessage); ok {
			methods += request.Method()
		}
	}
	stream.Close()
	return methods, out.String(), err
}

const pingBody = `{"jsonrpc":"2.0","method":"ping"}`

func framed(body string) string { return string(frame([]byte(body))) }

type framing struct{ name, input, methods, reply, end string }

func framings() []framing {
	ping := framed(pingBody)
	return []framing{
		{"two messages", ping + ping, "pingping", "", "EOF"},
		{"other headers, any case", "content-length:33\nContent-Type: application/vscode-jsonrpc\n\n" + pingBody, "ping", "", "EOF"},
		{"bad JSON is skipped", framed(`{"jsonrpc":`) + ping, "ping", "-32700", "EOF"},
		{"an empty body is skipped", framed("") + ping, "ping", "-32700", "EOF"},
		{"a batch is skipped", framed("["+pingBody+"]") + ping, "ping", "-32600", "EOF"},
		{"deep nesting is skipped", framed(`{"params":`+strings.Repeat("[", 1000)) + ping, "ping", "-32700", "EOF"},
		{"no header", pingBody + "\n", "", "Name: value", "bad LSP header"},
		{"no length", "Content-Type: x\r\n\r\n", "", "no Content-Length", "bad LSP header"},
		{"negative length", "Content-Length: -1\r\n\r\n", "", "is not a length", "bad LSP header"},
		{"two lengths", "Content-Length: 1\r\n" + ping, "", "twice", "bad LSP header"},
		{"absurd length", "Content-Length: 999999999999\r\n\r\n", "", "over the limit of 64 MiB", "over the limit of 64 MiB"},
		{"endless line", strings.Repeat("x", 5000), "", "too long", "bad LSP header"},
		{"endless header", strings.Repeat("A: b\r\n", 100), "", "too many lines", "bad LSP header"},
		{"cut in the header", "Content-Len", "", "", "ended inside a message"},
		{"cut in the body", ping[:len(ping)-1], "", "", "ended inside a message"},
	}
}

func TestFraming(t *testing.T) {
	for _, test := range framings() {
		t.Run(test.name, func(t *testing.T) {
			methods, replies, err := play(strings.NewReader(test.input))
			if methods != test.methods {
				t.Errorf("read %q, want %q", methods, test.methods)
			}
			if !strings.Contains(replies, test.reply) || (replies == "") != (test.reply == "") {
				t.Errorf("replied %q, want %q", replies, test.reply)
			}
			if !strings.Contains(err.Error(), test.end) {
				t.Errorf("ended with %q, want %q", err, test.end)
			}
		})
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestAnOversizedMessageIsRefusedAndSkipped(t *testing.T) {
	methods, replies, err := play(io.MultiReader(
		strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n", maxMessage+1)),
		io.LimitReader(zeros{}, maxMessage+1),
		strings.NewReader(framed(pingBody))))
	if methods != "ping" || !strings.Contains(replies, "over the limit of 64 MiB") || !errors.Is(err, io.EOF) {
		t.Errorf("read %q, replied %q, ended with %v", methods, replies, err)
	}
}

func TestABlockedWriteCanBeCancelled(t *testing.T) {
	ours, theirs := net.Pipe()
	stream := NewStream(ours)
	defer stream.Close()
	defer theirs.Close()
	ctx, cancel := context.WithCancel(t.Context())
	ping := jsonrpc2.NewNotification("ping", nil)
	if _, err := stream.Write(ctx, ping); err != nil {
		t.Fatal(err)
	}
	cancel()
	if _, err := stream.Write(ctx, ping); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancelled write", err)
	}
}

func FuzzFraming(f *testing.F) {
	for _, test := range framings() {
		f.Add(test.input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, input := range []string{input, framed(input)} {
			_, replies, _ := play(strings.NewReader(input))
			if _, complaints, err := play(strings.NewReader(replies)); complaints != "" || !errors.Is(err, io.EOF) {
				t.Errorf("our own replies %q are malformed: %q, %v", replies, complaints, err)
			}
		}
	})
}
