package exec

import (
	"context"
	"errors"
	"strings"
	"time"

	"sandline/exec/consent"
	"sandline/exec/event"
	"sandline/exec/internal/vault"
	"sandline/policy/boundary"
	"sandline/policy/credential"
	"sandline/policy/message"
)

// lookupTimeout leaves a person time to unlock their keyring.
const lookupTimeout = time.Minute

func secretEvent(use vault.Use, decision boundary.Decision) event.Event {
	return event.Event{Kind: event.Secret, Name: use.Secret.Name, Host: use.Target.Host, Port: use.Target.Port, Decision: decision}
}

// permit lets a request carry a secret, or says why not.
func (s *secrets) permit(ctx context.Context, use vault.Use) error {
	if use.Write == "" {
		s.emit(secretEvent(use, boundary.Allow))
		return nil
	}
	e, answer := secretEvent(use, boundary.Ask), s.askToWrite(ctx, use)
	if answer.Allows() {
		s.emit(e)
		return nil
	}
	request, _, _ := strings.Cut(use.Write, "\n")
	why := message.New("secrets.write-refused", message.Text("request", request), message.Text("name", use.Secret.Name))
	if answer == consent.None {
		e.Allow, e.Remedy = use.Secret.Name, s.grantOf(use.Secret.Name)
		why = message.New("secrets.write-unasked", message.Text("request", request), message.Text("name", use.Secret.Name), message.Text("command", e.Remedy))
	}
	s.block(e, why)
	return errors.New(s.line(why))
}

func (s *secrets) askToWrite(ctx context.Context, use vault.Use) consent.Answer {
	kept, scope := s.kept, s.source+" "+use.Secret.Name+" "+use.Target.String()
	kept.asking.Lock()
	defer kept.asking.Unlock()
	if kept.mayWrite[scope] {
		return consent.ForSession
	}
	request, _, _ := strings.Cut(use.Write, "\n")
	q := consent.Question{
		Kind: consent.Secret, Subject: request, Source: s.source, Host: use.Target.Host, Port: use.Target.Port, Detail: use.Write, Choices: consent.YesOrNo(),
		Text: message.New("secrets.ask-publish", message.Text("host", use.Target.Host), message.Text("name", use.Secret.Name)),
	}
	if use.Secret.Service == credential.Forge { // where one job takes many writes
		q.Text = message.New("secrets.ask-write", message.Text("host", use.Target.Host), message.Text("name", use.Secret.Name))
		q.Choices = []consent.Answer{consent.Once, consent.ForSession, consent.Deny}
		q.Labels = map[consent.Answer]message.Message{consent.ForSession: message.New("secrets.every-write")}
	}
	answer := s.Ask(ctx, q)
	if answer == consent.ForSession {
		if kept.mayWrite == nil {
			kept.mayWrite = map[string]bool{}
		}
		kept.mayWrite[scope] = true
	}
	return answer
}

func (s *secrets) explainMisplaced(use vault.Use) {
	e := secretEvent(use, boundary.Deny)
	e.Topic = "misplaced " + e.Name + " " + e.Host
	s.block(e, message.New("secrets.misplaced", message.Text("name", e.Name), message.Text("host", e.Host)))
}

// lookUp runs a tool outside the sandbox, for the token that it keeps in the system's keyring.
func (s *secrets) lookUp(ctx context.Context, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	command, err := s.host().Command(ctx, argv[0], argv[1:]...)
	var output []byte
	if err == nil {
		output, err = command.Output()
	}
	value := strings.TrimSpace(string(output))
	if err != nil || value == "" {
		why := message.New("secrets.lookup-failed", message.Text("command", strings.Join(argv, " ")))
		s.noteOnce("lookup "+argv[0], why)
		return "", why.Err()
	}
	return value, nil
}
