// Replay plays the recorded cases against a release of Claude Code, and lists the answers that
// have changed. Each session runs in a throw-away machine with no network but loopback.
//
//	go run ./policy/conformance/replay [-release VERSION] [-only TEXT] [-record] [FILE...]
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"sandline/policy/conformance"
)

// sessionSize is how many calls that share a machine are made in one session.
const sessionSize = 60

type options struct {
	release, cache, only string
	record               bool
	jobs                 int
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == insideArgument {
		exitOn(runInside(os.Stdin, os.Stdout))
		return
	}
	var o options
	flag.StringVar(&o.release, "release", conformance.Release, "the `version` of Claude Code to install from npm")
	flag.StringVar(&o.cache, "cache", filepath.Join(os.TempDir(), "sandline-conformance"), "the `folder` to install it in")
	flag.StringVar(&o.only, "only", "", "play only the cases whose id holds this `text`")
	flag.BoolVar(&o.record, "record", false, "store the answers that are new or have changed")
	flag.IntVar(&o.jobs, "jobs", 2, "how many sessions to run at once")
	flag.Parse()
	exitOn(run(o, flag.Args()))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(o options, files []string) error {
	if len(files) == 0 {
		files, _ = filepath.Glob("policy/conformance/cases/*.jsonl")
	}
	m, err := newMachine(o.release, o.cache)
	if err != nil {
		return err
	}
	defer m.close()
	if err := checkDetector(m.play); err != nil {
		return err
	}
	var total tally
	for _, file := range files {
		if err := replayFile(file, o, m.play, &total); err != nil {
			return err
		}
	}
	fmt.Printf("Claude Code %s: %d the same, %d changed, %d without an answer\n", o.release, total.same, total.changed, total.failed)
	switch {
	case total == tally{}:
		return errors.New("no case was chosen")
	case total.failed > 0 || total.changed > 0 && !o.record:
		return errors.New("the recordings do not describe this release")
	}
	return nil
}

type tally struct{ same, changed, failed int }

// result is the answer to one case, or why there is none.
type result struct {
	Answer conformance.Answer
	Error  string
}

func (r result) agreesWith(c conformance.Case) bool {
	return r.Error == "" && c.Want != nil && r.Answer.String() == c.Want.String()
}

// player plays cases that share a machine in one session, and gives one result for each.
type player func([]conformance.Case) []result

// checkDetector makes sure that "sandboxed" agrees with what a command itself sees.
func checkDetector(play player) error {
	c := conformance.Case{Run: true, Input: map[string]any{"command": `echo "= in=$SANDBOX_RUNTIME"`}}
	c.Settings = map[string]json.RawMessage{"user": []byte(`{"sandbox": {"enabled": true}}`)}
	inside := play([]conformance.Case{c})[0]
	c.Input["dangerouslyDisableSandbox"] = true
	outside := play([]conformance.Case{c})[0]
	if strings.Join(inside.Answer.Output, "") != "in=1" || outside.Error != notSandboxed {
		return fmt.Errorf("cannot tell sandboxed from unsandboxed commands (bubblewrap, socat and git are needed): %s %s", inside.Answer, inside.Error)
	}
	return nil
}

func replayFile(file string, o options, play player, total *tally) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	cases, err := conformance.Parse(file, data)
	if err != nil {
		return err
	}
	sessions := intoSessions(cases, o.only)
	results := make([][]result, len(sessions))
	var group errgroup.Group
	group.SetLimit(max(o.jobs, 1))
	for i, session := range sessions {
		group.Go(func() error {
			results[i] = playConfirmed(play, session)
			return nil
		})
	}
	_ = group.Wait()

	lines := bytes.Split(data, []byte("\n"))
	for i, session := range sessions {
		for j, c := range session {
			switch r := results[i][j]; {
			case r.agreesWith(c):
				total.same++
			case r.Error != "":
				total.failed++
				fmt.Printf("%s: %s\n", c.ID, r.Error)
			default:
				total.changed++
				fmt.Printf("%s: was %v, is %s\n", c.ID, c.Want, r.Answer)
				lines[c.Line-1] = withAnswer(c, r.Answer)
			}
		}
	}
	if updated := bytes.Join(lines, []byte("\n")); o.record && !bytes.Equal(updated, data) {
		return os.WriteFile(file, updated, 0o644)
	}
	return nil
}

func intoSessions(cases []conformance.Case, only string) [][]conformance.Case {
	var sessions [][]conformance.Case
	open := false
	for _, c := range cases {
		if c.Lint != nil || !strings.Contains(c.ID, only) {
			open = false
			continue
		}
		if last := len(sessions) - 1; open && c.Follows && !c.Run && len(sessions[last]) < sessionSize {
			sessions[last] = append(sessions[last], c)
		} else {
			sessions = append(sessions, []conformance.Case{c})
		}
		open = !c.Run
	}
	return sessions
}

// playConfirmed plays each surprise again on a fresh machine, since an earlier call may have caused it.
func playConfirmed(play player, session []conformance.Case) []result {
	results := play(session)
	for i, c := range session {
		if len(session) > 1 && !results[i].agreesWith(c) {
			results[i] = play(session[i : i+1])[0]
		}
	}
	return results
}

func withAnswer(c conformance.Case, answer conformance.Answer) []byte {
	if c.Want = &answer; c.Follows {
		c.ID, c.Machine = "", conformance.Machine{}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(c)
	return bytes.TrimSpace(line.Bytes())
}
