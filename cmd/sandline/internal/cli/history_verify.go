package cli

import (
	"fmt"
	"path"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/policy/record"
)

type recordVerdictJSON struct {
	Version  int      `json:"version"`
	Intact   bool     `json:"intact"`
	Sessions int      `json:"sessions"`
	Unclosed int      `json:"unclosed"`
	Head     string   `json:"head,omitempty"`
	Damage   []string `json:"damage"`
}

func (a *app) verifyRecord(flags historyFlags, withHead bool) error {
	if withHead && !record.IsHead(flags.head) {
		return message.New("record.bad-head").Err()
	}
	in, err := a.input()
	if err != nil {
		return err
	}
	snapshot := policy.Load(in)
	verdict, err := snapshot.VerifyRecord(flags.head)
	if err != nil {
		return err
	}
	if flags.asJSON {
		out := recordVerdictJSON{1, len(verdict.Damage) == 0, verdict.Sessions, verdict.Unclosed, verdict.Head.Hash, []string{}}
		for _, damage := range verdict.Damage {
			out.Damage = append(out.Damage, a.printer().Text(damage))
		}
		err = a.printJSON(out)
	} else {
		for _, line := range verdictLines(verdict, path.Join(snapshot.StateDir(), record.Folder)) {
			fmt.Fprintln(a.stdout, a.printer().Escaped(line))
		}
	}
	if err == nil && len(verdict.Damage) > 0 {
		return exitError{status: 1}
	}
	return err
}

func verdictLines(v record.Verdict, folder string) []message.Message {
	switch {
	case len(v.Damage) > 0:
		return append([]message.Message{message.New("record.changed", message.Text("folder", folder))}, v.Damage...)
	case v.Sessions == 0:
		return []message.Message{message.New("record.empty", message.Text("folder", folder))}
	}
	lines := []message.Message{message.New("record.intact", message.Text("folder", folder), message.Number("count", v.Sessions))}
	if v.Unclosed > 0 {
		lines = append(lines, message.New("record.unclosed", message.Number("count", v.Unclosed)))
	}
	return append(lines, message.New("record.head", message.Text("head", v.Head.Hash)), message.New("record.forgeable"))
}
