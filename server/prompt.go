package server

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"

	"go.lsp.dev/protocol"

	"sandline/exec"
)

const (
	answerOnce    = "Allow once"
	answerForRun  = "Allow for this run"
	answerAlways  = "Always allow"
	answerDeny    = "Deny"
	answerRestart = "Restart"
	answerNotNow  = "Not now"
)

func (s *session) askHost(ctx context.Context, question exec.HostQuestion) exec.HostAnswer {
	answers := []string{answerOnce, answerForRun, answerDeny}
	if question.CanSave {
		answers = []string{answerOnce, answerForRun, answerAlways, answerDeny}
	}
	address := net.JoinHostPort(question.Host, strconv.Itoa(question.Port))
	switch s.choose(ctx, fmt.Sprintf("A sandboxed command wants to connect to %s, which the settings do not list.", address), answers...) {
	case answerOnce:
		return exec.AllowOnce
	case answerForRun:
		return exec.AllowForRun
	case answerAlways:
		return exec.AllowAlways
	}
	return exec.Deny
}

func (s *session) askRestart(ctx context.Context, reason string) bool {
	return s.choose(ctx, reason+" Restart the terminal?", answerRestart, answerNotNow) == answerRestart
}

// choose returns the answer that the user picked, or "" if there was none.
func (s *session) choose(ctx context.Context, question string, answers ...string) string {
	request := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeWarning, Message: question}
	for _, answer := range answers {
		request.Actions = append(request.Actions, protocol.MessageActionItem{Title: answer})
	}
	var picked *protocol.MessageActionItem
	if s.ask(ctx, protocol.MethodWindowShowMessageRequest, request, &picked) != nil || picked == nil || !slices.Contains(answers, picked.Title) {
		return ""
	}
	return picked.Title
}
