package editorlink

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sandline/exec/consent"
)

func TestAStateFolderWithALongPathWorks(t *testing.T) {
	state := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	openWindow(t, state, consent.Once)
	if got := join(t, state).Ask(t.Context(), question()); got != consent.Once {
		t.Errorf("got %q", got)
	}
}

// The folder is left open to the sandbox here, so that only the second defence is tested.
func TestASandboxedProgramCannotAnswer(t *testing.T) {
	if state := os.Getenv("PLAY_EDITOR"); state != "" {
		listener, err := Listen(state)
		fmt.Println(err)
		for err == nil {
			conn, _ := listener.socket.Accept()
			readFrames(conn, func(f frame) { _ = writeFrame(conn, frame{ID: f.ID, Answer: consent.Once}) })
		}
	}
	for namespace, want := range map[string]consent.Answer{"--unshare-ipc": consent.Once, "--unshare-pid": consent.None} {
		state := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "bwrap", "--dev-bind", "/", "/", namespace, "--die-with-parent", os.Args[0], "-test.run", t.Name())
		cmd.Env = append(os.Environ(), "PLAY_EDITOR="+state)
		output, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		if line, _ := bufio.NewReader(output).ReadString('\n'); line != "<nil>\n" {
			t.Fatalf("it does not listen: %s", line)
		}
		if got := join(t, state).Ask(t.Context(), question()); got != want {
			t.Errorf("under %s: got %q, want %q", namespace, got, want)
		}
	}
}
