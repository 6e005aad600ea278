package exec

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/platform/plan"
	"sandline/policy/boundary"
	"sandline/policy/message"
)

// maxShownChange bounds a question's diff. Nobody can be said to have seen more.
const maxShownChange = 64 << 10

// review decides on a change that git wants to make to protected files.
func (l *launch) review(ctx context.Context, review plan.Review) bool {
	for _, file := range review.Files {
		if source, closed := l.boundary.ClosedBy(file.Path, review.Config); closed {
			return l.refuseGit(file.Path, message.New("git.closed", message.Text("path", l.relative(file.Path)), message.Part("rule", l.describe(source))))
		}
	}
	if review.Config {
		return l.reviewConfig(ctx, review.Files[0])
	}
	return l.reviewCheckout(ctx, review.Files)
}

func (l *launch) reviewConfig(ctx context.Context, file plan.FileChange) bool {
	changes, plain := boundary.VetGitConfig(file.Before.Text, file.After.Text)
	name, risk := l.relative(file.Path), boundary.ConfigHarmless
	if !plain {
		return l.refuseGit(file.Path, message.New("git.config-unclear", message.Text("path", name)))
	}
	for _, change := range changes {
		risk = max(risk, change.Risk)
	}
	if risk == boundary.ConfigHarmless {
		return true
	}
	var keys []string
	var detail strings.Builder
	for _, change := range changes {
		if change.Risk == risk {
			keys = append(keys, change.Key)
		}
		for _, value := range change.Before {
			fmt.Fprintf(&detail, "- %s = %q\n", change.Key, value)
		}
		for _, value := range change.After {
			fmt.Fprintf(&detail, "+ %s = %q\n", change.Key, value)
		}
	}
	listed := strings.Join(keys, ", ")
	top, isOwn := l.checkoutOf(file.Path)
	if isOwn && len(changes) == 1 && spellsOutHooksPath(changes[0].Key, changes[0].Before, changes[0].After, top) {
		return true
	}
	if risk == boundary.ConfigRunsHooks && isOwn && len(changes) == 1 {
		return l.reviewHooksPath(ctx, file.Path, path.Join(top, changes[0].After[0]), detail.String())
	}
	if risk != boundary.ConfigRedirects {
		return l.refuseGit(file.Path, message.New("git.config-closed", message.Text("path", name), message.Text("keys", listed)))
	}
	return l.accepts(ctx, name, message.New("git.config-question", message.Text("path", name), message.Text("keys", listed)), detail.String()) ||
		l.refuseGit(file.Path, message.New("git.config-refused", message.Text("path", name), message.Text("keys", listed)))
}

func (l *launch) reviewCheckout(ctx context.Context, files []plan.FileChange) bool {
	var names []string
	var detail strings.Builder
	for _, file := range files {
		names = append(names, l.relative(file.Path))
		detail.WriteString(describeChange(l.relative(file.Path), file.Before, file.After))
	}
	listed := message.Each(names, message.Verbatim)
	if detail.Len() > maxShownChange {
		return l.refuseGit(files[0].Path, message.New("git.checkout-too-large", message.ShortList("files", listed)))
	}
	return l.accepts(ctx, strings.Join(names, ", "), message.New("git.checkout-question", message.ShortList("files", listed)), detail.String()) ||
		l.refuseGit(files[0].Path, message.New("git.checkout-refused", message.ShortList("files", listed)))
}

// accepts asks about exactly this content: questions of one subject would share an answer.
func (r *running) accepts(ctx context.Context, subject string, text message.Message, detail string) bool {
	return len(detail) <= maxShownChange && r.Session.Ask(ctx, changeQuestion(subject, r.source, text, detail)).Allows()
}

func changeQuestion(subject, source string, text message.Message, detail string) consent.Question {
	return consent.Question{
		Kind: consent.Change, Subject: fmt.Sprintf("%s (%.12x)", subject, sha256.Sum256([]byte(detail))), Source: source,
		Text: text, Detail: strings.TrimSuffix(detail, "\n"), Choices: consent.YesOrNo(),
	}
}

// describeChange is a unified diff, with git's line for a change of mode.
func describeChange(name string, before, after plan.Content) string {
	name = message.Escape(name)
	from, to, mode := name, name, ""
	if before.Mode == 0 {
		from = "/dev/null"
	}
	if after.Mode == 0 {
		to = "/dev/null"
	} else if after.Mode != before.Mode && (before.Mode != 0 || after.Mode != plan.PlainFile) {
		mode = "new mode " + after.Mode.String() + "\n"
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("", readable(before.Text), "", readable(after.Text))), "\n+++ \n")
	return "--- " + from + "\n+++ " + to + "\n" + mode + hunks
}

func readable(text string) []byte {
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return fmt.Appendf(nil, "%q\n", text)
	}
	return []byte(text)
}

// relative spells a path from the project's folder, if it lies there.
func (s *Session) relative(path string) string {
	return message.FromFolder(path, s.options.Settings.Dir)
}

// refuseGit reports the block, and gives the answer to a review.
func (l *launch) refuseGit(path string, text message.Message) bool {
	l.block(event.Event{Kind: event.Write, Path: path, Decision: boundary.Deny}, text)
	return false
}

func (l *launch) explainHiddenInGit(path string) {
	l.refuseGit(path, message.New("git.hidden", message.Text("path", l.relative(path))))
}
