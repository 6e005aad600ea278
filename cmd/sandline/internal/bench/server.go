package main

import (
	"errors"
	"fmt"
	"time"

	"sandline/cmd/sandline/internal/lspclient"
)

// editing is a language server with a project's settings open and its first diagnostics in.
type editing struct {
	*lspclient.Client
	pid                    int
	path                   string
	initialised, diagnosed time.Duration
}

func (b bench) openSettings(dir string, rules int, argv ...string) (*editing, error) {
	server := b.Command(dir, argv...)
	began := time.Now()
	client, err := lspclient.Start(server)
	if err != nil {
		return nil, err
	}
	e := &editing{Client: client, pid: server.Process.Pid, path: b.Path(dir + "/.claude/settings.json"), initialised: time.Since(began)}
	if err = e.Open(e.path, settingsWith(rules)); err == nil {
		_, err = e.Diagnostics(e.path, 0)
	}
	e.diagnosed = time.Since(began)
	if err != nil {
		e.Close()
	}
	return e, err
}

func (b bench) server() error {
	sample := func(read func(*editing) (float64, error), argv ...string) trial {
		return func() (float64, error) {
			e, err := b.openSettings("project", 30, argv...)
			if err != nil {
				return 0, err
			}
			defer e.Close()
			return read(e)
		}
	}
	diagnosed := func(e *editing) (float64, error) { return e.diagnosed.Seconds(), nil }
	initialised := func(e *editing) (float64, error) { return e.initialised.Seconds(), nil }
	memory := func(e *editing) (float64, error) {
		time.Sleep(200 * time.Millisecond) // past the arming of file watches
		return residentMB(e.pid)
	}
	peer := b.peer("vscode-json-language-server")
	got, err := medians(11, sample(diagnosed, b.sandline, "serve"), sample(initialised, peer, "--stdio"),
		sample(memory, b.sandline, "serve"), sample(memory, peer, "--stdio"))
	if err != nil {
		return err
	}
	row("Server start to first diagnostics", ms(got[0]), "vscode-json-language-server to initialise, "+ms(got[1]), fmt.Sprintf("%.1fx faster", got[1]/got[0]))
	row("Server memory", fmt.Sprintf("%.1f MB", got[2]), fmt.Sprintf("the same, %.1f MB", got[3]), fmt.Sprintf("%.0f%% of it", 100*got[2]/got[3]))
	return nil
}

func (b bench) edit() error {
	small, err := b.editLatencies(330)
	if err != nil {
		return err
	}
	large, err := b.editLatencies(3300)
	if err != nil {
		return err
	}
	row("Edit to diagnostics, 330 rules", ms(percentile(small, 99))+" at p99", "median "+ms(percentile(small, 50)), "")
	row("The same, 3,300 rules", ms(percentile(large, 99))+" at p99", "median "+ms(percentile(large, 50)),
		fmt.Sprintf("%.1fx the median", percentile(large, 50)/percentile(small, 50)))
	return nil
}

// editLatencies adds and removes a first line, which moves every diagnostic and so forces a new set.
func (b bench) editLatencies(rules int) ([]float64, error) {
	dir := fmt.Sprint("rules", rules)
	if err := b.writeProject(dir, rules); err != nil {
		return nil, err
	}
	e, err := b.openSettings(dir, rules, b.sandline, "serve")
	if err != nil {
		return nil, err
	}
	defer e.Close()
	var samples []float64
	for version := 2; version < 1002; version++ {
		span, text := lspclient.Range{}, "\n"
		if version%2 == 1 {
			span.End.Line, text = 1, ""
		}
		began := time.Now()
		sent := e.Change(e.path, version, span, text)
		if _, err := e.Diagnostics(e.path, version); errors.Join(sent, err) != nil {
			return nil, errors.Join(sent, err)
		}
		samples = append(samples, time.Since(began).Seconds())
	}
	return samples, nil
}
