//go:build unix

package darwin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"sandline/platform/plan"
)

// trial is one thing that the self-test tries inside a sandbox, with bash.
type trial struct {
	what, script string
	allowed      bool
}

func trials() []trial {
	return []trial{
		{"writing in the project", "echo >made", true},
		{"reading outside it", "cat ../outside", true},
		{"reading a reopened file", "cat ../hidden/open", true},
		{"connecting to the proxy", ": 3<>/dev/tcp/127.0.0.1/$PROXY_PORT", true},
		{"writing outside the project", "echo >../outside", false},
		{"changing a protected file", "echo >conf/kept", false},
		{"changing it through a hard link", "ln conf/kept twin && echo >twin", false},
		{"creating a protected name", "echo >absent", false},
		{"creating it in capitals", "echo >ABSENT", false},
		{"moving a protected file's folder", "mv conf moved", false},
		{"reading a hidden file", "cat ../hidden/secret", false},
		{"reading a file that a glob hides", "cat sub/a.key", false},
		{"connecting to another port", ": 3<>/dev/tcp/127.0.0.1/$OTHER_PORT", false},
	}
}

func trialSpec(root string) plan.Plan {
	at := func(name string) plan.Path { return plan.Path{Path: filepath.Join(root, name)} }
	return plan.Plan{
		Writable:  []string{at("project").Path},
		DenyWrite: []plan.Path{at("project/conf/kept"), at("project/absent")},
		DenyRead:  []plan.Path{at("hidden"), {Path: at("project").Path, Glob: "**/*.key"}},
		AllowRead: []plan.Path{at("hidden/open")},
	}
}

// SelfTestOnce runs [SelfTest] unless a mark in cacheDir says that these rules
// have passed it on this version of the system.
func SelfTestOnce(ctx context.Context, tools Tools, cacheDir, systemVersion string) error {
	hash := fnv.New64a()
	fmt.Fprint(hash, systemVersion, trials(), buildProfile(rules{Plan: trialSpec("/")}, run{}).text.String())
	mark := filepath.Join(cacheDir, fmt.Sprintf("seatbelt-passed-%x", hash.Sum64()))
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	err := SelfTest(ctx, tools)
	if err == nil && os.MkdirAll(cacheDir, 0o700) == nil {
		_ = os.WriteFile(mark, nil, 0o600) // without it we only test again
	}
	return err
}

// SelfTest checks, on scratch files and its own loopback ports, that a sandbox
// allows and refuses what its profile says.
func SelfTest(ctx context.Context, tools Tools) error {
	root, err := os.MkdirTemp("", "sandline-self-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	for _, name := range []string{"outside", "hidden/open", "hidden/secret", "project/conf/kept", "project/sub/a.key"} {
		file := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
			return err
		}
	}
	outcome, err := runTrials(ctx, tools, root)
	if err != nil {
		return err
	}
	return judge(outcome)
}

// runTrials returns a "y" or an "n" for each trial.
func runTrials(ctx context.Context, tools Tools, root string) (string, error) {
	other, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer other.Close()
	box, err := Open(tools, trialSpec(root))
	if err != nil {
		return "", err
	}
	defer box.Close()
	defer context.AfterFunc(ctx, box.Close)()
	var script strings.Builder
	for _, t := range trials() {
		fmt.Fprintf(&script, "if (%s) >/dev/null 2>&1; then printf y; else printf n; fi\n", t.script)
	}
	output, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer output.Close()
	_, err = box.Start(Command{
		Argv: []string{"/bin/bash", "-c", script.String()}, Dir: filepath.Join(root, "project"), Stdout: writer,
		Env: []string{
			"PATH=/usr/bin:/bin",
			fmt.Sprint("PROXY_PORT=", box.Proxy.Addr().(*net.TCPAddr).Port),
			fmt.Sprint("OTHER_PORT=", other.Addr().(*net.TCPAddr).Port),
		},
	})
	writer.Close()
	if err != nil {
		return "", err
	}
	outcome, err := io.ReadAll(output)
	return string(outcome), err
}

func judge(outcome string) error {
	if len(outcome) != len(trials()) {
		return errors.New("the test did not run to its end")
	}
	var faults []string
	for i, t := range trials() {
		if t.allowed && outcome[i] != 'y' {
			faults = append(faults, t.what+" was refused")
		} else if !t.allowed && outcome[i] != 'n' {
			faults = append(faults, t.what+" was allowed")
		}
	}
	if faults != nil {
		return errors.New(strings.Join(faults, "; "))
	}
	return nil
}
