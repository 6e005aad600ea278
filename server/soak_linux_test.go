package server_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"

	"sandline/policy"
)

var fullSoak = flag.Bool("soak", false, "run the soak at full size: 10,000 edits and 500 runs")

// TestSoak is not parallel, since it counts the process's goroutines and descriptors.
func TestSoak(t *testing.T) {
	edits, saves, runs := 300, 100, 12
	if *fullSoak {
		edits, saves, runs = 10_000, 5_000, 500
	}
	systemTemp := t.TempDir()
	t.Setenv("TMPDIR", systemTemp)
	startSandboxing(t, setup{}).vanish() // The runtime opens some descriptors once, for good.
	goroutines, descriptors := runtime.NumGoroutine(), openDescriptors()

	e := startSandboxing(t, setup{files: files{projectFile: risky}})
	e.open(projectFile)
	var load sync.WaitGroup
	load.Go(func() { e.typeAway(edits) })
	load.Go(func() { e.churnFiles(saves) })
	const terminals = 4
	for terminal := range terminals {
		load.Go(func() { e.runAway(terminal, runs/terminals) })
	}
	load.Wait()

	e.awaitFreshCheck()
	e.expectNoProcesses()
	e.call("shutdown", nil, nil)
	e.vanish()
	eventually(t, func() error {
		if now := openDescriptors(); len(now) > len(descriptors) {
			return fmt.Errorf("descriptors before: %q, after: %q", descriptors, now)
		}
		if runtime.NumGoroutine() > goroutines {
			var stacks strings.Builder
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
			return fmt.Errorf("%d goroutines before, and now %s", goroutines, &stacks)
		}
		return nil
	})
	want := []string{e.path("app/.claude"), e.path(projectFile), e.path(localFile)}
	if got := below(e.path("app")); !slices.Equal(got, want) {
		t.Errorf("the project holds %q", got)
	}
	for _, path := range slices.Concat(below(systemTemp), below(e.path("tmp")), below(e.path("home"))) {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			t.Errorf("left behind: %s", path)
		}
	}
}

func (e *editor) typeAway(edits int) {
	rule := curlRule
	for i := range edits {
		next := fmt.Sprintf(`"Bash(curl *)", "Bash(tool%d 🙂 *)"`, i)
		if i%7 == 3 && i < edits-1 {
			next += ",," // Half-typed.
		}
		e.replace(projectFile, rule, next)
		rule = next
		if i%50 == 0 {
			e.call("textDocument/hover", e.at(projectFile, curlRule), nil)
			e.actions(projectFile, e.find(projectFile, curlRule), object{})
		}
	}
}

func (e *editor) churnFiles(saves int) {
	for i := range saves {
		e.save(localFile, []string{askRule, "{}"}[i%2])
		e.save(userFile, `{"sandbx": {}}`)
		e.must(os.RemoveAll(e.path("home/.claude")))
	}
	e.save(localFile, `{"permissions": {"allow": ["Bash(python *)"]}}`)
}

// runAway cancels some runs as they start and others in full flow.
func (e *editor) runAway(terminal, runs int) {
	for i := range runs {
		id := fmt.Sprint(terminal, "-", i)
		params := object{"id": id, "command": `echo started; yes "$PWD"`}
		if i%2 == 1 {
			params["pty"] = object{"cols": 80, "rows": 24}
		}
		if i%3 == 0 {
			params["command"] = "head -n 1"
		}
		request := e.send("sandline/run", params)
		switch i % 3 {
		case 0:
			e.notify("sandline/input", object{"id": id, "data": []byte("line\n")})
			if result := e.exit(request); result.ExitCode != 0 {
				e.t.Errorf("run %s: %v", id, result)
			}
			continue
		case 1:
			e.await("the run to start", func() bool { return len(e.output[id+"/stdout"]) > 0 || e.answers[request] != nil })
		}
		e.notify("$/cancelRequest", object{"id": request})
		e.fails(request, requestCancelled)
	}
}

// awaitFreshCheck saves nothing: it compares with a check of the text as the editor has it.
func (e *editor) awaitFreshCheck() {
	e.t.Helper()
	machine := e.machine
	machine.Buffers = files{e.path(projectFile): e.text(projectFile)}
	var want, got []string
	for _, f := range policy.Load(machine).Findings() {
		want = append(want, fmt.Sprint(f.Location.File, f.Location.Line, f.Check, f.Message))
	}
	if slices.Sort(want); len(want) < 2 {
		e.t.Fatalf("too few findings to compare: %q", want)
	}
	e.await(func() string { return fmt.Sprintf("%q; have %q", want, got) }, func() bool {
		got = nil
		for name, file := range e.diagnostics {
			for _, d := range file.Diagnostics {
				got = append(got, fmt.Sprint(e.path(name), d.Range.Start.Line+1, d.Code, d.Message))
			}
		}
		slices.Sort(got)
		_, fresh := e.current(projectFile)
		return fresh && slices.Equal(got, want)
	})
}

func openDescriptors() (targets []string) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

func below(root string) (paths []string) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error { // The callback never fails.
		paths = append(paths, path)
		return nil
	})
	return paths[1:]
}
