package exec

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/exec/internal/hostrun"
	"sandline/exec/internal/proxy"
	"sandline/exec/internal/remote"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// host runs the user's own programs outside the sandbox.
func (l *launch) host() hostrun.Host {
	return hostrun.Host{Env: l.options.Settings.Env, Writable: func(path string) bool {
		return l.boundary.CanChange(path) || l.settings.current().CanChange(path)
	}}
}

// remotes lends the user's git credentials to this program.
func (l *launch) remotes() *remote.Lender {
	settings := l.boundary.Settings()
	repository := settings.Repository()
	return &remote.Lender{
		Host: l.host(), Root: repository.Root, GitDir: repository.GitDir, CommonDir: repository.CommonDir,
		Trusted: l.boundary.Trusted(), PrivateDir: settings.StateDir(), Logins: &l.sessionSecrets.logins,
		Connect: l.gate.permit, Approve: l.approvePush, Conceal: l.sessionSecrets.vault.Conceal, Words: l.line,
		Note: func(text message.Message) { l.noteOnce(text.String(), text) },
		Used: func(name string, target proxy.Target) {
			l.emit(event.Event{Kind: event.Secret, Name: name, Host: target.Host, Port: target.Port, Decision: boundary.Allow})
		},
	}
}

// lendToGit opens git's connections to the project's remotes, if any may use HTTPS.
func (s *secrets) lendToGit() {
	if uses := s.boundary.Settings().GitUses(); len(uses.HTTPS) > 0 {
		s.interceptGit(func(c proxy.Connection) proxy.Middleware {
			if !c.Secure {
				return nil
			}
			return s.remotes().Intercept(s.stopped, c.Target, c.Agent)
		}, uses.Authorities...)
	}
}

// approvePush lets a push through if `allow push` covers all of it, or a person agrees.
func (l *launch) approvePush(ctx context.Context, push remote.Push) error {
	e := event.Event{Kind: event.Secret, Name: "git push", Host: push.Target.Host, Port: push.Target.Port}
	access, grants, grantable := l.judgePush(push)
	if e = decided(e, access); access.Decision == boundary.Allow {
		l.emit(e)
		return nil
	}
	refs := message.Each(push.Updates, describeUpdate)
	q := consent.Question{
		Kind: consent.Push, Source: l.source, Host: e.Host, Port: e.Port, Choices: consent.YesOrNo(),
		Text: message.New("remote.ask-push", message.ShortList("refs", refs), message.Text("repository", push.Repository)),
	}
	// An answer that lasts is for these branches. Any other is for exactly this push.
	q.Detail = l.describePush(push)
	if q.Subject = push.Repository + "\n" + q.Detail; grantable {
		q.Subject, q.Choices = push.Repository+" "+strings.Join(grants, " "), []consent.Answer{consent.Once, consent.ForSession, consent.Deny}
		q.Labels = map[consent.Answer]message.Message{consent.ForSession: message.New("remote.choice-session")}
		if l.options.Adviser != nil {
			q.Choices, q.Labels[consent.Always] = slices.Insert(q.Choices, 2, consent.Always), message.New("remote.choice-always")
			q.Save = l.savingPushes(slices.Clone(grants))
		}
	}
	answer := l.Ask(ctx, q)
	if answer.Allows() {
		l.emit(e)
		return nil
	}
	why := message.New("remote.not-approved")
	if nobody := message.New("remote.nobody-to-ask"); answer == consent.None && grantable {
		for i, branch := range grants {
			grants[i] = "sandline allow push " + message.ShellWord(branch)
		}
		e.Remedy = strings.Join(grants, " && ")
		why = message.New("run.with-command", message.Part("reason", nobody), message.Text("command", e.Remedy))
	} else if answer == consent.None {
		why = message.New("run.with-advice", message.Part("reason", nobody), message.Part("advice", message.New("remote.push-outside")))
	}
	l.block(e, message.New("remote.blocked-push", message.ShortList("refs", refs), message.Text("repository", push.Repository), message.Part("why", why)))
	return message.New("remote.rejected").Err()
}

func (l *launch) savingPushes(branches []string) func() error {
	return func() (err error) {
		defer l.settings.reload() // without waiting for the watcher
		for _, branch := range branches {
			err = errors.Join(err, l.options.Adviser.AllowPush(branch))
		}
		return err
	}
}

// judgePush gives the branches that no grant covers, and whether grants could cover the push at all.
func (l *launch) judgePush(push remote.Push) (access boundary.Access, uncovered []string, grantable bool) {
	grantable = push.ToRemote && len(push.Options) == 0
	for _, u := range push.Updates {
		branch, isBranch := u.Branch()
		grantable = grantable && isBranch && u.New != "" && !u.Forced
		if access = l.Settings().Push(branch); access.Decision != boundary.Allow {
			uncovered = append(uncovered, branch)
		}
	}
	if slices.Sort(uncovered); !grantable || len(uncovered) > 0 {
		access = boundary.Access{Decision: boundary.Ask}
	}
	return access, uncovered, grantable
}

func describeUpdate(u remote.Update) message.Message {
	name, _ := u.Branch()
	if u.New == "" {
		return message.New("remote.deletion", message.Code("ref", name))
	}
	if u.Forced {
		return message.New("remote.forced", message.Code("ref", name))
	}
	return message.Quoted(name)
}

// describePush has a line for each ref and each option, since the question names only the first few.
func (l *launch) describePush(push remote.Push) string {
	var lines []string
	for _, u := range push.Updates {
		const short = 12
		old, now := u.Old[:min(len(u.Old), short)], u.New[:min(len(u.New), short)]
		row := message.New("remote.row-moved", message.Text("ref", u.Ref), message.Text("old", old), message.Text("new", now))
		if now == "" {
			row = message.New("remote.row-deleted", message.Text("ref", u.Ref), message.Text("old", old))
		} else if old == "" {
			row = message.New("remote.row-new", message.Text("ref", u.Ref), message.Text("new", now))
		} else if u.Forced {
			row = message.New("remote.row-forced", message.Part("move", row))
		}
		lines = append(lines, l.line(row))
	}
	for _, option := range push.Options {
		lines = append(lines, l.line(message.New("remote.row-option", message.Text("option", option))))
	}
	return strings.Join(lines, "\n")
}
