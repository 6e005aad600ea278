package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"time"

	"errors"
	"sandline/cmd/internal/dev/claudebox"
	"sandline/policy/conformance/claude"
)

// claude sets "sandline claude" beside plain Claude Code with its own sandbox, under the same settings.
// The start lasts until the first request to the model, and a command from one request to the next.
func (b bench) claude() error {
	return errors.Join(b.claudeIn(0), b.claudeIn(5000))
}

func (b bench) claudeIn(files int) error {
	const rounds, commands = 7, 10
	launchers := [][]string{{"sandline", "claude", "--"}, {"claude"}}
	var trials []trial
	perCommand := make([][]float64, len(launchers))
	for i, launcher := range launchers {
		m, err := claudebox.New(b.sandline)
		if err != nil {
			return err
		}
		defer m.Remove()
		settings := `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false, "autoAllowBashIfSandboxed": true}}`
		project := map[string]string{".claude/settings.json": settings}
		for n := range files {
			project[fmt.Sprintf("src/part%d/file%d.go", n/25, n)] = fmt.Sprintln("package part //", n)
		}
		if err := m.Write(project); err != nil {
			return err
		}
		trials = append(trials, func() (float64, error) {
			times, err := timeCalls(m, launcher, commands+2)
			if err != nil {
				return 0, err
			}
			// The first command also waits for the snapshot of the shell.
			perCommand[i] = append(perCommand[i], (times[commands+1]-times[1])/commands)
			return times[0], nil
		})
	}
	start, err := medians(rounds, trials...)
	if err != nil {
		return err
	}
	ours, theirs := percentile(perCommand[0][1:], 50), percentile(perCommand[1][1:], 50)
	row(fmt.Sprintf("`claude` in %d files, to its first request", files), ms(start[0]), "Claude Code with its own sandbox, "+ms(start[1]), fmt.Sprintf("%+.0f ms", (start[0]-start[1])*1000))
	row("`claude`, each command", ms(ours), "the same, "+ms(theirs), fmt.Sprintf("%.2fx its time", ours/theirs))
	return nil
}

// timeCalls gives the seconds from the launch to each of the model's calls.
func timeCalls(m *claudebox.Machine, launcher []string, count int) ([]float64, error) {
	var began time.Time
	times := make([]float64, count)
	model := &claude.Model{OnCall: func(i int) { times[i] = time.Since(began).Seconds() }}
	for i := range count {
		model.Calls = append(model.Calls, claude.Bash(fmt.Sprintf("touch file%d && printenv SANDBOX_RUNTIME", i)))
	}
	server := httptest.NewServer(model)
	defer server.Close()
	m.Env = nil
	m.Use(server.URL)
	session := &claude.Session{Model: model}
	cmd := m.Command(context.Background(), slices.Concat(launcher, claude.Arguments(), []string{"--permission-mode", "default"})...)
	began = time.Now()
	if err := session.Run(cmd); err != nil {
		return nil, err
	}
	for _, outcome := range session.Outcomes {
		if outcome.Text != "1" {
			return nil, fmt.Errorf("%s: a command did not run in a sandbox: %+v", launcher[0], outcome)
		}
	}
	return times, nil
}
