// Package claudebox is a throw-away Linux machine that holds the published Claude Code and a sandline,
// for tests and benchmarks. Its programs run as an ordinary user, and see of the real machine only
// /usr and the loopback, where the caller serves the mock API.
package claudebox

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sandline/policy/conformance/claude"
)

// Paths inside the machine. Its PATH has claude and sandline.
const (
	Home    = "/home/user"
	Project = Home + "/project"
	Managed = "/etc/claude-code/managed-settings.json"
)

const nobody = 65534

// Machine is a trusted git project in a home folder that has been through Claude Code's first start.
type Machine struct {
	// Env holds further "NAME=value" entries for its programs.
	Env []string

	root, claude string
}

// New lays a machine out, with a copy of the sandline binary. It installs Claude Code if need be.
func New(sandline string) (*Machine, error) {
	program, err := claude.Install(claude.Release)
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "claudebox")
	if err != nil {
		return nil, err
	}
	m := &Machine{root: root, claude: program}
	state, _ := json.Marshal(map[string]any{
		"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": map[string]any{"approved": []string{"placeholder"}},
		"projects": map[string]any{Project: map[string]bool{"hasTrustDialogAccepted": true}},
	})
	binary, err := os.ReadFile(sandline)
	err = errors.Join(err, m.Write(map[string]string{
		"/etc/passwd": "user:x:1000:1000::" + Home + ":/bin/bash\n", "/etc/group": "user:x:1000:\n", "/etc/hosts": "127.0.0.1 localhost\n",
		"~/.gitconfig": "[user]\nname = user\nemail = user@example.com\n[init]\ndefaultBranch = main\n", "~/.claude.json": string(state),
		"/opt/bin/sandline": string(binary), "/tmp/.keep": "", "/srv/.keep": "", "README": "hello\n",
	}))
	if err == nil {
		err = m.Command(context.Background(), "git", "init", "-q").Run()
	}
	if err != nil {
		m.Remove()
		return nil, err
	}
	return m, nil
}

// Remove deletes the machine.
func (m *Machine) Remove() { _ = os.RemoveAll(m.root) }

// Path gives the real place of a file that is named by an absolute path, from "~/", or from the project.
func (m *Machine) Path(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		name = Home + "/" + rest
	} else if !filepath.IsAbs(name) {
		name = Project + "/" + name
	}
	return filepath.Join(m.root, name)
}

// Write saves files, all of them executable.
func (m *Machine) Write(files map[string]string) error {
	var errs []error
	for name, text := range files {
		errs = append(errs, os.MkdirAll(filepath.Dir(m.Path(name)), 0o755), os.WriteFile(m.Path(name), []byte(text), 0o755))
	}
	if os.Geteuid() == 0 {
		errs = append(errs, filepath.WalkDir(m.root, func(file string, _ fs.DirEntry, _ error) error {
			_ = os.Lchown(file, nobody, nobody) // a program that is running may have just removed it
			return nil
		}))
	}
	return errors.Join(errs...)
}

// Read gives a file's text, or "" if there is none.
func (m *Machine) Read(name string) string {
	text, _ := os.ReadFile(m.Path(name))
	return string(text)
}

// Use points the machine at a claude.Model, as its API and as the proxy to every other host.
func (m *Machine) Use(url string) {
	m.Env = append(append(m.Env, claude.Environment(url)...), "HTTP_PROXY="+url, "HTTPS_PROXY="+url, "NO_PROXY=127.0.0.1")
}

// Argv gives the command line that runs a program in the project. Process ids are the real machine's.
func (m *Machine) Argv(argv ...string) []string {
	var line []string
	if os.Geteuid() == 0 {
		line = strings.Fields("setpriv --reuid 65534 --regid 65534 --clear-groups")
	}
	line = append(line, strings.Fields("bwrap --unshare-user --die-with-parent --uid 1000 --gid 1000 --clearenv "+
		"--ro-bind /usr /usr --tmpfs /usr/local --bind /proc /proc --dev /dev --chdir "+Project)...)
	for _, dir := range []string{"/home", "/etc", "/tmp", "/srv", "/opt"} {
		line = append(line, "--bind", m.Path(dir), dir)
	}
	for _, name := range []string{"bin", "sbin", "lib", "lib64"} {
		line = append(line, "--symlink", "usr/"+name, "/"+name)
	}
	for _, name := range []string{"alternatives", "ld.so.cache", "ssl", "nsswitch.conf", "terminfo"} {
		line = append(line, "--ro-bind-try", "/etc/"+name, "/etc/"+name)
	}
	line = append(line, "--ro-bind", m.claude, "/opt/bin/claude")
	base := []string{"HOME=" + Home, "USER=user", "SHELL=/bin/bash", "PATH=/opt/bin:/usr/bin:/bin", "LANG=C.UTF-8", "TERM=xterm-256color"}
	for _, entry := range append(base, m.Env...) {
		name, value, _ := strings.Cut(entry, "=")
		line = append(line, "--setenv", name, value)
	}
	return append(line, argv...)
}

// Command prepares to run a program in the project.
func (m *Machine) Command(ctx context.Context, argv ...string) *exec.Cmd {
	line := m.Argv(argv...)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = "/"
	return cmd
}
