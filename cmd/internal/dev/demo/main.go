// Command demo drives a sandline binary's language server through the main job on a scratch project.
// It fails if any step does not turn out as it says.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sandline/cmd/internal/dev/lspclient"
	"sandline/cmd/internal/dev/scratch"
	"sandline/cmd/internal/term"
)

//go:embed settings.json
var riskySettings string

const settingsName = "project/.claude/settings.json"

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo BINARY")
		os.Exit(2)
	}
	if err := play(os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

type demo struct {
	out     io.Writer
	style   term.Style
	machine scratch.Machine
	client  *lspclient.Client
	lines   []string
	finding lspclient.Diagnostic
	version int
}

func play(binary string, out io.Writer) error {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	d := demo{out: out, style: term.StyleFor(out), lines: strings.Split(riskySettings, "\n"), version: 1}
	if d.machine, err = scratch.New(); err != nil {
		return err
	}
	defer d.machine.Remove()
	if err := d.machine.Write(settingsName, riskySettings); err != nil {
		return err
	}
	server := d.machine.Command("project", binary, "serve")
	server.Stderr = os.Stderr
	if d.client, err = lspclient.Start(server); err != nil {
		return err
	}
	defer d.client.Close()
	for i, step := range []struct {
		title string
		play  func() error
	}{
		{"Open .claude/settings.json: the sandbox is on, and curl is allowed", d.showFinding},
		{"Apply the first fix", d.applyFix},
		{"The finding clears", d.showCleared},
		{"A command in the sandbox writes to the project", func() error { return d.run("echo hello > notes.txt && cat notes.txt", true) }},
		{"It cannot rewrite the settings", func() error { return d.run("echo '{}' > .claude/settings.json", false) }},
	} {
		fmt.Fprintf(out, "\n%s\n\n", d.style.Bold(fmt.Sprintf("%d. %s", i+1, step.title)))
		if err := step.play(); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) show(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(d.out, "  ", strings.TrimSuffix(line, "\n"))
	}
}

// retryFinding waits for the diagnostics of the present version, and picks out the one on curl.
func (d *demo) retryFinding() (finding lspclient.Diagnostic, found bool, err error) {
	version := d.version
	if version == 1 {
		version = 0 // the server may have reported on the file before it was opened
	}
	all, err := d.client.Diagnostics(d.machine.Path(settingsName), version)
	if i := slices.IndexFunc(all, func(f lspclient.Diagnostic) bool { return f.Code == "unsandboxed-retry" }); i >= 0 {
		return all[i], true, nil
	}
	return finding, false, err
}

func (d *demo) showFinding() error {
	if err := d.client.Open(d.machine.Path(settingsName), riskySettings); err != nil {
		return err
	}
	finding, found, err := d.retryFinding()
	if !found {
		return errors.Join(errors.New("the allow rule was not reported"), err)
	}
	d.finding = finding
	start, end := finding.Range.Start, finding.Range.End
	d.show(strings.Join(d.lines[:start.Line+1], "\n"))
	d.show(strings.Repeat(" ", start.Character) + d.style.Red(strings.Repeat("^", end.Character-start.Character)+" unsandboxed-retry"))
	d.show(strings.Join(d.lines[start.Line+1:], "\n") + "\n" + finding.Message)
	return nil
}

func (d *demo) applyFix() error {
	type edit struct {
		Range   lspclient.Range
		NewText string
	}
	var actions []struct {
		Title string
		Edit  struct{ Changes map[string][]edit }
	}
	path := d.machine.Path(settingsName)
	err := d.client.Call("textDocument/codeAction", lspclient.Object{
		"textDocument": lspclient.Object{"uri": lspclient.URI(path)},
		"range":        d.finding.Range,
		"context":      lspclient.Object{"diagnostics": []lspclient.Diagnostic{d.finding}},
	}, &actions)
	if len(actions) == 0 {
		return errors.Join(errors.New("no fix was offered"), err)
	}
	d.show(d.style.Green("> " + actions[0].Title))
	for _, action := range actions[1:] {
		d.show("  " + action.Title)
	}
	for _, e := range slices.Backward(actions[0].Edit.Changes[lspclient.URI(path)]) {
		start, end := e.Range.Start, e.Range.End
		changed := d.lines[start.Line][:start.Character] + e.NewText + d.lines[end.Line][end.Character:]
		d.lines = slices.Replace(d.lines, start.Line, end.Line+1, strings.Split(changed, "\n")...)
		d.version++
		if err := d.client.Change(path, d.version, e.Range, e.NewText); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) showCleared() error {
	if d.version == 1 {
		return errors.New("the fix changed nothing")
	}
	if _, found, err := d.retryFinding(); found || err != nil {
		return errors.Join(errors.New("the finding did not clear"), err)
	}
	text := strings.Join(d.lines, "\n")
	d.show(text)
	return d.machine.Write(settingsName, text)
}

func (d *demo) run(command string, shouldWork bool) error {
	var output, notes strings.Builder
	d.client.OnNotification = func(method string, params json.RawMessage) {
		var piece struct {
			Data    []byte
			Message string
		}
		_ = json.Unmarshal(params, &piece)
		switch method {
		case "sandline/output":
			output.Write(piece.Data)
		case "sandline/note":
			notes.WriteString(d.style.Yellow("sandline: "+piece.Message) + "\n")
		}
	}
	var result struct{ ExitCode int }
	request := lspclient.Object{"id": command, "command": command, "cwd": d.machine.Path("project")}
	if err := d.client.Call("sandline/run", request, &result); err != nil {
		return err
	}
	d.show("$ " + command + "\n" + strings.ReplaceAll(output.String()+notes.String(), d.machine.Path("project")+"/", ""))
	d.show(d.style.Dim(fmt.Sprintf("exit status %d", result.ExitCode)))
	if worked := result.ExitCode == 0; worked != shouldWork {
		return fmt.Errorf("%q ended with status %d", command, result.ExitCode)
	}
	return nil
}
