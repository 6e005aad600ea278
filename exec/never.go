package exec

import (
	"context"
	"fmt"
	"path"

	"golang.org/x/sync/errgroup"

	"sandline/exec/gitcopy"
	"sandline/policy/boundary"
	"sandline/policy/message"
	"sandline/policy/record"
)

// checkNevers looks for the two ways in which a denial can fail to hide a target: git has a copy, or
// the sandbox shows the file after all. It gives the targets as it found them.
func (s *Session) checkNevers(ctx context.Context) ([]record.Target, error) {
	box := s.settings.current().Sandbox
	nevers := box.Nevers()
	targets := targetsOf(nevers)
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(4)
	checks.Go(func() error { return s.probeNevers(ctx, box, nevers, targets) })
	for _, n := range nevers {
		if n.Verb == "read" && n.AcceptedCopy == "" {
			checks.Go(func() error { return s.refuseGitCopy(ctx, box, n) })
		}
	}
	return targets, checks.Wait()
}

func targetsOf(nevers []boundary.Never) []record.Target {
	targets := make([]record.Target, len(nevers))
	for i, n := range nevers {
		targets[i] = record.Target{Verb: n.Verb, Name: n.Name(), Found: record.Denied, GitCopy: n.AcceptedCopy}
	}
	return targets
}

func (s *Session) refuseGitCopy(ctx context.Context, box *boundary.Sandbox, n boundary.Never) error {
	found, err := gitcopy.Find(ctx, gitcopy.Search{
		Target: n.Path, Glob: n.Glob, StateDir: box.Settings().StateDir(),
		Readable: func(file string) bool { return box.Read(file).Decision == boundary.Allow },
		Writable: func(file string) bool { return box.Write(file).Decision == boundary.Allow },
	})
	var why message.Message
	switch {
	case err != nil:
		why = message.Of(err)
	case found != nil:
		why = found.Message()
	default:
		return nil
	}
	accept := "sandline deny read " + message.ShellWord(n.Written) + " --accept-history"
	if folder := path.Dir(n.Source.File); folder != s.options.Settings.Dir && path.Base(n.Source.File) == ".sandline.json" {
		accept = "cd " + message.ShellWord(folder) + " && " + accept
	}
	return message.New("never.git-copy", message.Text("place", placeOfNever(n)), message.Code("target", n.Written), message.Part("found", why), message.Text("accept", accept)).Err()
}

func placeOfNever(n boundary.Never) string { return fmt.Sprintf("%s:%d", n.Source.File, n.Source.Line) }
