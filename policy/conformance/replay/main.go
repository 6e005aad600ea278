// Replay plays the recorded cases against a release of Claude Code, and lists the answers that
// have changed. With -bisect it finds the release that changed each. Every session runs in a
// throw-away machine with no network but loopback.
//
//	go run ./policy/conformance/replay [-release VERSION] [-bisect VERSION,...] [-only TEXT] [-record] [FILE...]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"sandline/policy/conformance"
	"sandline/policy/conformance/claude"
	"sandline/policy/internal/release"
)

type options struct {
	release, bisect, only string
	record                bool
	jobs                  int
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == insideArgument {
		exitOn(runInside(os.Stdin, os.Stdout))
		return
	}
	var o options
	flag.StringVar(&o.release, "release", conformance.Release, "the `version` of Claude Code to install from npm")
	flag.StringVar(&o.bisect, "bisect", "", "also play these older `versions`, and find the release that changed each answer")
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
	if o.record && release.Version(o.release).Before(release.Newest) {
		return errors.New(`to record an older release, use -bisect, or give the cases a "release"`)
	}
	m, err := newMachine(o.release)
	if err != nil {
		return err
	}
	defer m.close()
	if err := checkDetector(m.play); err != nil {
		return err
	}
	process := func(f *caseFile, total *tally) { replayFile(f, o, m.play, total) }
	if o.bisect != "" {
		published, err := claude.Published()
		if err != nil {
			return err
		}
		b, err := newBisection(published, strings.Split(o.bisect, ","), release.Version(o.release))
		if err != nil {
			return err
		}
		b.play = m.playOnce
		process = func(f *caseFile, total *tally) { b.bisectFile(f, o.only, total) }
	}
	var total tally
	for _, name := range files {
		f, err := readCases(name)
		if err != nil {
			return err
		}
		if process(f, &total); o.record {
			if err := f.save(); err != nil {
				return err
			}
		}
	}
	fmt.Printf("Claude Code %s: %d the same, %d changed, %d without an answer\n", o.release, total.same, total.changed, total.failed)
	switch {
	case total == tally{}:
		return errors.New("no case was chosen")
	case total.failed > 0 || total.changed > 0 && !o.record && o.bisect == "":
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

func (r result) equal(other result) bool {
	return r.Error == other.Error && r.Answer.String() == other.Answer.String()
}

func (r result) agreesWith(c conformance.Case, version string) bool {
	want := c.WantIn(version)
	return want != nil && (r.equal(result{Answer: *want}) || r.Error != "" && r.Error == want.Unplayable)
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

func replayFile(f *caseFile, o options, play player, total *tally) {
	sessions := intoSessions(f.cases, o.only)
	results := make([][]result, len(sessions))
	var group errgroup.Group
	group.SetLimit(max(o.jobs, 1))
	for i, session := range sessions {
		group.Go(func() error {
			results[i] = playConfirmed(play, session, o.release)
			return nil
		})
	}
	_ = group.Wait()

	for i, session := range sessions {
		for j, c := range session {
			switch r := results[i][j]; {
			case r.agreesWith(c, o.release):
				total.same++
			case r.Error != "":
				total.failed++
				fmt.Printf("%s: %s\n", c.ID, r.Error)
			default:
				total.changed++
				fmt.Printf("%s: was %v, is %s\n", c.ID, c.WantIn(o.release), r.Answer)
				f.store(withAnswer(c, r.Answer, o.release))
			}
		}
	}
}

// withAnswer stores an answer. If a newer release changed it, the earlier answer is kept, for a
// bisection to date exactly.
func withAnswer(c conformance.Case, answer conformance.Answer, version string) conformance.Case {
	if c.Release == "" && c.Want != nil && release.Newest.Before(release.Version(version)) {
		earlier := map[string]conformance.Answer{version: *c.Want}
		maps.Copy(earlier, c.Before)
		c.Before = earlier
	}
	c.Want = &answer
	return c
}

// playConfirmed plays each surprise again on a fresh machine, since an earlier call may have caused it.
func playConfirmed(play player, session []conformance.Case, version string) []result {
	results := play(session)
	for i, c := range session {
		if len(session) > 1 && !results[i].agreesWith(c, version) {
			results[i] = play(session[i : i+1])[0]
		}
	}
	return results
}
