package main

import (
	"bytes"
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
	"time"

	"sandline/policy/conformance"
)

const (
	insideArgument = "inside-the-machine"
	sessionLimit   = 3 * time.Minute
	// spy stands in for bubblewrap, to log which commands Claude Code sandboxes.
	spy = "#!/bin/sh\nprintf '%s\\0' \"$*\" >>" + sandboxLog + "\nexec /opt/bin/bwrap \"$@\"\n"
)

// machine makes throw-away machines: loopback only, an empty environment, and of the host only /usr.
type machine struct{ claude, stage string }

func newMachine(release, cache string) (*machine, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("cases are played in bubblewrap, which needs Linux")
	}
	claude, err := install(release, cache)
	if err != nil {
		return nil, err
	}
	stage, err := os.MkdirTemp("", "replay")
	if err != nil {
		return nil, err
	}
	m := &machine{claude, stage}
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

// install fetches the published release once. A claude on the PATH is never used.
func install(release, cache string) (string, error) {
	if strings.Trim(release, "0123456789.") != "" || release == "" {
		return "", fmt.Errorf("%q is not a version such as %s", release, conformance.Release)
	}
	name := "@anthropic-ai/claude-code-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	folder, err := filepath.Abs(filepath.Join(cache, "claude-code-"+release))
	if err != nil {
		return "", err
	}
	binary := filepath.Join(folder, "node_modules", name, "claude")
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	output, err := exec.Command("npm", "install", "--ignore-scripts", "--prefix", folder, name+"@"+release).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("installing Claude Code %s: %w\n%s", release, err, output)
	}
	return binary, nil
}

func (m *machine) command() []string {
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
		"--ro-bind", m.claude, claudePath, "--ro-bind", filepath.Join(m.stage, "replay"), "/opt/replay",
		"--ro-bind", "/usr/bin/bwrap", "/opt/bin/bwrap", "--ro-bind", filepath.Join(m.stage, "spy"), "/usr/bin/bwrap",
		"/opt/replay", insideArgument)
	if os.Geteuid() == 0 {
		return append(strings.Fields("setpriv --reuid 65534 --regid 65534 --clear-groups"), argv...)
	}
	return argv
}

func (m *machine) play(cases []conformance.Case) []result {
	ctx, cancel := context.WithTimeout(context.Background(), sessionLimit)
	defer cancel()
	input, _ := json.Marshal(cases)
	argv := m.command()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = "/", bytes.NewReader(input), &stderr
	var results []result
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil || len(results) != len(cases) {
		return slices.Repeat([]result{{Error: fmt.Sprintf("the session failed: %v %s", err, bytes.TrimSpace(stderr.Bytes()))}}, len(cases))
	}
	return results
}
