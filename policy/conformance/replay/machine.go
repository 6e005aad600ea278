package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"sandline/policy/conformance"
	"sandline/policy/conformance/claude"
)

const (
	insideArgument = "inside-the-machine"
	sessionLimit   = 3 * time.Minute
	// spy stands in for bubblewrap, to log which commands Claude Code sandboxes.
	spy = "#!/bin/sh\nprintf '%s\\0' \"$*\" >>" + sandboxLog + "\nexec /opt/bin/bwrap \"$@\"\n"
)

// machine makes throw-away machines: loopback only, an empty environment, and of the host only /usr.
type machine struct {
	release, stage string
	installing     sync.Mutex
}

func newMachine(release string) (*machine, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("cases are played in bubblewrap, which needs Linux")
	}
	stage, err := os.MkdirTemp("", "replay")
	if err != nil {
		return nil, err
	}
	m := &machine{release: release, stage: stage}
	// The machine's user may be unable to reach the folder that "go run" builds in.
	self, err := os.ReadFile("/proc/self/exe")
	err = errors.Join(err, os.Chmod(stage, 0o755),
		os.WriteFile(filepath.Join(stage, "replay"), self, 0o755), os.WriteFile(filepath.Join(stage, "spy"), []byte(spy), 0o755))
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *machine) close() { _ = os.RemoveAll(m.stage) }

func (m *machine) command(program string) []string {
	argv := strings.Fields("bwrap --unshare-all --die-with-parent --new-session --uid 1000 --gid 1000 --clearenv " +
		"--ro-bind /usr /usr --proc /proc --dev /dev --chdir /")
	for _, dir := range []string{"/usr/local", "/tmp", "/home", "/etc", "/srv", "/var"} {
		argv = append(argv, "--tmpfs", dir)
	}
	for _, name := range []string{"bin", "sbin", "lib", "lib64"} {
		argv = append(argv, "--symlink", "usr/"+name, "/"+name)
	}
	for _, name := range []string{"alternatives", "ld.so.cache", "ssl", "nsswitch.conf", "terminfo"} {
		argv = append(argv, "--ro-bind-try", "/etc/"+name, "/etc/"+name)
	}
	argv = append(argv,
		"--ro-bind", program, claudePath, "--ro-bind", filepath.Join(m.stage, "replay"), "/opt/replay",
		"--ro-bind", "/usr/bin/bwrap", "/opt/bin/bwrap", "--ro-bind", filepath.Join(m.stage, "spy"), "/usr/bin/bwrap",
		"/opt/replay", insideArgument)
	if os.Geteuid() == 0 {
		return append(strings.Fields("setpriv --reuid 65534 --regid 65534 --clear-groups"), argv...)
	}
	return argv
}

// play uses the release that the cases name, or else the machine's own.
func (m *machine) play(cases []conformance.Case) []result {
	results, err := m.playOn(cmp.Or(cases[0].Release, m.release), cases)
	if err != nil {
		return slices.Repeat([]result{{Error: err.Error()}}, len(cases))
	}
	return results
}

func (m *machine) playOn(version string, cases []conformance.Case) ([]result, error) {
	m.installing.Lock()
	program, err := claude.Install(version)
	m.installing.Unlock()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), sessionLimit)
	defer cancel()
	input, _ := json.Marshal(cases)
	argv := m.command(program)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = "/", bytes.NewReader(input), &stderr
	var results []result
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil {
		return nil, fmt.Errorf("the session of %s on %s failed: %w %s", cases[0].ID, version, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return results, nil
}
