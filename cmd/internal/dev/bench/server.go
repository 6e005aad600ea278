package main

import (
	"fmt"
	"strings"
	"time"

	"sandline/cmd/internal/dev/lspclient"
)

// editing is a language server with a project's settings open and its first diagnostics in.
type editing struct {
	*lspclient.Client
	pid, edits             int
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
	var medians []float64
	for _, run := range []struct {
		title                string
		rules, skills, edits int
		gap                  time.Duration
	}{
		{"Edit to diagnostics, 330 rules, 30 edits a second", 330, 0, 500, time.Second / 30},
		{"The same, with no gap between edits", 330, 0, 1000, 0},
		{"The same, 3,300 rules", 3300, 0, 300, 0},
		{"Edit to diagnostics, 330 rules and 100 skills, 30 edits a second", 330, 100, 500, time.Second / 30},
	} {
		took, memory, err := b.editLatencies(run.rules, run.skills, run.edits, run.gap)
		if err != nil {
			return err
		}
		medians = append(medians, percentile(took, 50))
		ratio := ""
		if len(medians) == 3 {
			ratio = fmt.Sprintf("%.1fx the median", medians[2]/medians[1])
		}
		row(run.title, fmt.Sprintf("%s at p99, median %s; %.1f MB after", ms(percentile(took, 99)), ms(percentile(took, 50)), memory), "", ratio)
	}
	return nil
}

// nextEdit changes the number of blank first lines, which moves every diagnostic and so forces
// a new set. No text is the saved one or the last unsaved one, whose findings the server keeps.
func (e *editing) nextEdit(gap time.Duration) (seconds float64, err error) {
	span, text, version := lspclient.Range{}, "\n", e.edits+2
	if e.edits > 0 && e.edits%9 == 0 {
		span.End.Line, text = 8, ""
	}
	e.edits++
	time.Sleep(gap)
	began := time.Now()
	if err := e.Change(e.path, version, span, text); err != nil {
		return 0, err
	}
	_, err = e.Diagnostics(e.path, version)
	return e.Arrived.Sub(began).Seconds(), err
}

func (b bench) editLatencies(rules, skills, edits int, gap time.Duration) (samples []float64, memoryMB float64, err error) {
	dir := fmt.Sprint("rules", rules, "skills", skills)
	if err := b.writeProject(dir, rules); err != nil {
		return nil, 0, err
	}
	for i := range skills {
		if err := b.Write(fmt.Sprintf("%s/.claude/skills/job%d/SKILL.md", dir, i), editedSkill(i)); err != nil {
			return nil, 0, err
		}
	}
	e, err := b.openSettings(dir, rules, b.sandline, "serve")
	if err != nil {
		return nil, 0, err
	}
	defer e.Close()
	for range edits {
		took, err := e.nextEdit(gap)
		if err != nil {
			return nil, 0, err
		}
		samples = append(samples, took)
	}
	memoryMB, err = residentMB(e.pid)
	return samples, memoryMB, err
}

// editedSkill is two kilobytes of prose. One in five grants tools.
func editedSkill(i int) string {
	grant := ""
	if i%5 == 0 {
		grant = fmt.Sprintf("allowed-tools: Read, Bash(make job%d *)\n", i)
	}
	return fmt.Sprintf("---\nname: job%d\ndescription: Does job %d\n%s---\n", i, i, grant) + strings.Repeat("Do the next step, and check its result.\n", 50)
}
