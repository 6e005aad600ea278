package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const (
	serveInitialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`
	serveShutdown   = `{"jsonrpc":"2.0","id":2,"method":"shutdown"}`
	serveExit       = `{"jsonrpc":"2.0","method":"exit"}`
)

func lspFrames(bodies ...string) (frames string) {
	for _, body := range bodies {
		frames += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return frames
}

// startServe sends input to a server, and leaves its standard input open.
func startServe(t *testing.T, input string) (cmd *exec.Cmd, stdin io.WriteCloser, stdout io.ReadCloser, stderr *strings.Builder) {
	cmd, stderr = exec.CommandContext(t.Context(), "sandline", "serve", "--stdio"), &strings.Builder{}
	cmd.Dir, cmd.Stderr = t.TempDir(), stderr
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "SANDLINE_MANAGED_DIR="+t.TempDir(), "CLAUDE_CONFIG_DIR=")
	stdin, err := cmd.StdinPipe()
	if err == nil {
		stdout, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = io.WriteString(stdin, input)
	}
	if err != nil {
		t.Fatal(err)
	}
	return cmd, stdin, stdout, stderr
}

func TestServeExitStatus(t *testing.T) {
	for _, test := range []struct {
		name, input    string
		endInput       bool
		status         int
		stdout, stderr string
	}{
		{"shutdown", lspFrames(serveInitialize, serveShutdown, serveExit), false, 0, `"id":2,"result":null`, ""},
		{"end of input", lspFrames(serveInitialize), true, 0, `"name":"sandline"`, ""},
		{"exit alone", lspFrames(serveInitialize, serveExit), true, 1, `"name":"sandline"`, "without shutdown"},
		{"huge length", "Content-Length: 9999999999\r\n\r\n", false, 2, "64 MiB", "64 MiB"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cmd, stdin, stdout, stderr := startServe(t, test.input)
			if test.endInput {
				stdin.Close()
			}
			out, _ := io.ReadAll(stdout)
			err := cmd.Wait()
			if cmd.ProcessState.ExitCode() != test.status || !strings.Contains(string(out), test.stdout) || !strings.Contains(stderr.String(), test.stderr) {
				t.Errorf("%v\nstdout: %s\nstderr: %s", err, out, stderr)
			}
		})
	}
}

func TestServeEndsInOrderWhenNobodyReads(t *testing.T) {
	cmd, stdin, stdout, stderr := startServe(t, lspFrames(serveInitialize))
	if _, err := bufio.NewReader(stdout).ReadString('}'); err != nil {
		t.Fatal(err)
	}
	stdout.Close()
	if _, err := io.WriteString(stdin, lspFrames(serveShutdown)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "connection to the editor") {
		t.Errorf("want our own exit, not death by SIGPIPE: %v, %s", err, stderr)
	}
}
