package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"sandline/cmd/internal/term"
	"sandline/exec/recorder"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/policy/record"
)

type historyFlags struct {
	since, head         string
	all, asJSON, verify bool
}

func (a *app) historyCommand() *cobra.Command {
	var flags historyFlags
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Show which sessions were confined, and what the agent did here",
		Long: `Join sandline's record with Claude Code's transcripts of this project. Show which sessions
were confined, whether any could have reached a "never" target, what left the sandbox, the
commonest prompts with the change that would end each, and the rules that were never used.
No tool's output is read, and no copy is kept.

With --verify, check the whole record instead, and exit 1 if it was changed.`,
		Example: `  sandline history
  sandline history --since 7d
  sandline history --json
  sandline history --verify`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.verify || cmd.Flags().Changed("head") {
				return a.verifyRecord(flags, cmd.Flags().Changed("head"))
			}
			return a.history(cmd.Context(), flags)
		},
	}
	cmd.Flags().StringVar(&flags.since, "since", "", "leave out calls before `WHEN`: a date, a time, or an age such as 12h, 7d or 2w")
	cmd.Flags().BoolVar(&flags.all, "all", false, "list thousands of rows in each section, not the first ten")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print every call as JSON")
	cmd.Flags().BoolVar(&flags.verify, "verify", false, "check that the record of sessions was not changed")
	cmd.Flags().StringVar(&flags.head, "head", "", "with --verify, also require the chain to hold this `HASH` from an earlier check")
	cmd.MarkFlagsMutuallyExclusive("verify", "since")
	return cmd
}

func (a *app) history(ctx context.Context, flags historyFlags) error {
	since, err := parseSince(flags.since, time.Now())
	if err != nil {
		return err
	}
	in, err := a.input()
	if err != nil {
		return err
	}
	p, options := loadProject(in), policy.HistoryOptions{Since: since}
	if flags.asJSON {
		return a.printHistoryJSON(ctx, p, options)
	}
	past, err := a.readHistory(ctx, p.Snapshot, options)
	if err != nil {
		return err
	}
	colours := term.StyleFor(a.stdout)
	style := policy.HistoryStyle{Strong: colours.Bold, Faint: colours.Dim, Time: localTime}
	if flags.all {
		style.Rows = math.MaxInt
	}
	_, err = io.WriteString(a.stdout, past.Text(style))
	return err
}

// parseSince gives a moment as the transcripts write it. A date is local.
func parseSince(text string, now time.Time) (string, error) {
	if text == "" {
		return "", nil
	}
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		moment, err = time.ParseInLocation(time.DateOnly, text, now.Location())
	}
	hours := map[byte]int{'h': 1, 'd': 24, 'w': 7 * 24}[text[len(text)-1]]
	if count, notAge := strconv.ParseUint(text[:len(text)-1], 10, 13); notAge == nil && hours > 0 {
		moment, err = now.Add(-time.Duration(int(count)*hours)*time.Hour), nil
	}
	if err != nil {
		return "", message.New("history.bad-since").Err()
	}
	return moment.UTC().Format(record.TimeLayout), nil
}

// localTime spells a time of the record or of a transcript in the user's zone.
func localTime(text string) string {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return text
	}
	return moment.Local().Format("2006-01-02 15:04 MST")
}

// readHistory shows its progress on a terminal.
func (a *app) readHistory(ctx context.Context, s *policy.Snapshot, options policy.HistoryOptions) (*policy.History, error) {
	// Calls that stream to the terminal are progress enough.
	if options.OnCall == nil || !term.IsTerminal(a.stdout) {
		var done, total atomic.Int64 // in megabytes
		options.OnProgress = func(read, all int64) {
			done.Store(read / 1e6)
			total.Store(all / 1e6)
		}
		defer term.ShowProgress(a.stderr, func() string {
			if total.Load() < 5 {
				return ""
			}
			return a.text(message.New("history.progress", message.Number("done", int(done.Load())), message.Number("total", int(total.Load()))))
		})()
	}
	options.Running = func(id string) bool { return recorder.Running(s.StateDir(), id) }
	// Reading makes garbage fast. This keeps the collector ahead of it, and is no limit on what is needed.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(64 << 20))
	return s.History(ctx, options)
}

type pastCallJSON struct {
	Tool      string         `json:"tool"`
	Input     map[string]any `json:"input"`
	Time      string         `json:"time"`
	Outcome   string         `json:"outcome"`
	Sandboxed *bool          `json:"sandboxed,omitempty"`
	Confined  bool           `json:"confined"`
	Now       decisionJSON   `json:"now"`
}

type decisionJSON struct {
	Decision  string `json:"decision"`
	Sandboxed *bool  `json:"sandboxed,omitempty"`
}

type sessionJSON struct {
	ID            string   `json:"id"`
	Start         string   `json:"start"`
	End           string   `json:"end,omitempty"`
	Confined      bool     `json:"confined"`
	CutOff        bool     `json:"cutOff,omitempty"`
	Dir           string   `json:"dir"`
	Conversations []string `json:"conversations"`
	Calls         int      `json:"calls"`
}

type exposureJSON struct {
	Action    string `json:"action"`
	Target    string `json:"target"`
	Reachable string `json:"reachable"`
	// Kept counts the sessions that could not have reached it.
	Kept int `json:"kept"`
}

type historyTotalsJSON struct {
	Sessions    []sessionJSON    `json:"sessions"`
	Never       []exposureJSON   `json:"never"`
	UnusedRules []unusedRuleJSON `json:"unusedRules"`
	Prompts     promptCountsJSON `json:"prompts"`
	SkippedRows int              `json:"skippedRows"`
	Caveats     []string         `json:"caveats,omitempty"`
}

type unusedRuleJSON struct {
	Rule string `json:"rule"`
	File string `json:"file"`
	Line int    `json:"line"`
}

type promptCountsJSON struct {
	Past      int `json:"past"`
	Now       int `json:"now"`
	AfterTidy int `json:"afterTidy"`
}

// printHistoryJSON writes each call as it is read, one a line, since they may not fit in memory.
func (a *app) printHistoryJSON(ctx context.Context, p project, options policy.HistoryOptions) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out, separator := bufio.NewWriter(a.stdout), ""
	fmt.Fprint(out, "{\"version\":1,\"calls\":[")
	options.OnCall = func(c policy.PastCall) {
		call := pastCallJSON{c.Tool, c.Input, c.Time, c.Outcome, c.Sandboxed, c.Confined, decisionJSON{c.Decision, c.SandboxedNow}}
		if _, err := fmt.Fprint(out, separator, "\n", compactJSON(call)); err != nil {
			stop(err)
		}
		separator = ","
	}
	past, err := a.readHistory(ctx, p.Snapshot, options)
	if err != nil {
		return context.Cause(ctx)
	}
	totals := historyTotalsJSON{[]sessionJSON{}, []exposureJSON{}, []unusedRuleJSON{}, promptCountsJSON{past.Prompts, past.PromptsNow, past.PromptsAfterTidy}, past.SkippedRows, past.Gaps}
	for _, s := range past.Sessions {
		totals.Sessions = append(totals.Sessions, sessionJSON{s.ID, s.Start, s.End, s.Confined, s.CutOff, s.Dir, append([]string{}, s.Conversations...), s.Calls})
	}
	for _, e := range past.Exposures {
		totals.Never = append(totals.Never, exposureJSON{e.Verb, e.Target, string(e.Answer), e.Kept})
	}
	for _, r := range past.Unused {
		totals.UnusedRules = append(totals.UnusedRules, unusedRuleJSON{r.Text, r.Location.File, r.Location.Line})
	}
	fmt.Fprintln(out, "\n],"+compactJSON(totals)[len("{"):])
	return out.Flush()
}

func compactJSON(value any) string {
	var indented, line bytes.Buffer
	// Neither can fail, since the value came from JSON.
	_ = message.WriteJSON(&indented, value)
	_ = json.Compact(&line, indented.Bytes())
	return line.String()
}
