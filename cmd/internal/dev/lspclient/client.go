// Package lspclient plays an editor, one step at a time, for the demo and the benchmarks.
package lspclient

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os/exec"
	"strconv"
	"time"
)

// Object is a JSON object to send.
type Object = map[string]any

// Position counts lines and UTF-16 units from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is a span of a document.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Diagnostic is one finding as the server publishes it.
type Diagnostic struct {
	Range    Range  `json:"range"`
	Severity int    `json:"severity"`
	Code     any    `json:"code"`
	Source   string `json:"source"`
	Message  string `json:"message"`
}

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Message string }
}

// Client talks to one server process.
type Client struct {
	// OnNotification, if set, sees each notification that arrives while the client waits.
	OnNotification func(method string, params json.RawMessage)
	// OnRequest, if set, answers the server's requests. The answer is otherwise null.
	OnRequest func(method string, params json.RawMessage) any
	// Arrived is when the latest message was read whole, before any time went into decoding it.
	Arrived time.Time

	server *exec.Cmd
	in     io.WriteCloser
	out    *textproto.Reader
	lastID int
}

// URI names a file.
func URI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// Start runs the server and initialises it, with its working folder as the workspace.
func Start(server *exec.Cmd) (*Client, error) {
	literals := Object{"codeActionKind": Object{"valueSet": []string{"quickfix"}}}
	return StartWith(server, Object{"textDocument": Object{"codeAction": Object{"codeActionLiteralSupport": literals}}}, Object{"trusted": true})
}

// StartWith is Start for an editor with other capabilities and initialisation options.
func StartWith(server *exec.Cmd, capabilities, options Object) (*Client, error) {
	in, err := server.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	c := &Client{server: server, in: in, out: textproto.NewReader(bufio.NewReader(out))}
	err = c.Call("initialize", Object{
		"processId":             nil,
		"workspaceFolders":      []Object{{"uri": URI(server.Dir), "name": "project"}},
		"capabilities":          capabilities,
		"initializationOptions": options,
	}, new(any))
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close hangs up, which ends the server.
func (c *Client) Close() {
	_ = c.in.Close()
	_, _ = io.Copy(io.Discard, c.out.R)
	_ = c.server.Wait()
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) error {
	return c.send(Object{"method": method, "params": params})
}

// Open finishes the start-up and opens one document.
func (c *Client) Open(path, text string) error {
	document := Object{"uri": URI(path), "languageId": "json", "version": 1, "text": text}
	return errors.Join(c.Notify("initialized", Object{}), c.Notify("textDocument/didOpen", Object{"textDocument": document}))
}

// Change edits an open document.
func (c *Client) Change(path string, version int, span Range, text string) error {
	return c.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": URI(path), "version": version},
		"contentChanges": []Object{{"range": span, "text": text}},
	})
}

// Call sends a request and waits for its result.
func (c *Client) Call(method string, params, result any) error {
	c.lastID++
	if err := c.send(Object{"id": c.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		switch m, err := c.receive(); {
		case err != nil:
			return err
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error.Message)
		case m.Method == "":
			return json.Unmarshal(m.Result, result)
		}
	}
}

// Await waits for the next notification of a method, and decodes its parameters.
func (c *Client) Await(method string, params any) error {
	for {
		switch m, err := c.receive(); {
		case err != nil:
			return err
		case m.Method == method:
			return json.Unmarshal(m.Params, params)
		}
	}
}

// Diagnostics waits for the next ones published for a file at or after a version; 0 takes any.
func (c *Client) Diagnostics(path string, version int) ([]Diagnostic, error) {
	for {
		var published struct {
			URI         string
			Version     int
			Diagnostics []Diagnostic
		}
		if err := c.Await("textDocument/publishDiagnostics", &published); err != nil || published.URI == URI(path) && published.Version >= version {
			return published.Diagnostics, err
		}
	}
}

func (c *Client) send(m Object) error {
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	if err == nil {
		_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return err
}

func (c *Client) receive() (m message, err error) {
	header, err := c.out.ReadMIMEHeader()
	if err != nil {
		return m, fmt.Errorf("the server hung up: %w", err)
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil {
		return m, err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(c.out.R, body); err != nil {
		return m, err
	}
	c.Arrived = time.Now()
	switch err = json.Unmarshal(body, &m); {
	case err != nil || m.Method == "":
	case m.ID != nil && c.OnRequest != nil:
		err = c.send(Object{"id": m.ID, "result": c.OnRequest(m.Method, m.Params)})
	case m.ID != nil:
		err = c.send(Object{"id": m.ID, "result": nil})
	case c.OnNotification != nil:
		c.OnNotification(m.Method, m.Params)
	}
	return m, err
}
