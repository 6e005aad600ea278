package server

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

func (s *session) say(m message.Message) string {
	return message.Printer{Language: message.Language(s.machine.Language)}.Text(m)
}

// failure gives an error whose text is in the user's language.
func (s *session) failure(m message.Message) error { return errors.New(s.show(m)) }

// show is say for a pop-up, where advice on flags and commands is of no use.
func (s *session) show(m message.Message) string {
	return s.quote(message.EscapeForEditor(s.say(m.ForEditor())))
}

// quote puts quotation marks in place of each pair of backquotes, for a client that wants that.
func (s *session) quote(text string) string {
	marks := strings.Count(text, "`")
	if !s.client.Quotes || marks == 0 || marks%2 != 0 {
		return text
	}
	open, end := "“", "”"
	if s.machine.Language == string(message.Japanese) {
		open, end = "「", "」"
	}
	for range marks / 2 {
		text = strings.Replace(strings.Replace(text, "`", open, 1), "`", end, 1)
	}
	return text
}

func (s *session) tell(kind protocol.MessageType, m message.Message) {
	s.notify(s.serving, protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: s.show(m)})
}

// An option is a button of a notice.
type option struct {
	title  message.Message
	chosen func(context.Context) error
}

// advise shows a warning, and later does what the user picks, if anything.
func (s *session) advise(m message.Message, options ...option) {
	if len(options) == 0 {
		s.tell(protocol.MessageTypeWarning, m)
		return
	}
	titles := message.Each(options, func(o option) message.Message { return o.title })
	s.dialog(m, titles, func(picked int, _ bool) {
		if picked < 0 {
			return
		}
		s.background(func(ctx context.Context) {
			if err := options[picked].chosen(ctx); err != nil && ctx.Err() == nil {
				s.tell(protocol.MessageTypeError, message.Of(err))
			}
		})
	})
}

// dialog shows a message with buttons. Answered gets the place of the one picked, or -1, even after
// withdraw, since not every editor can take a dialog away. It must not block.
func (s *session) dialog(m message.Message, titles []message.Message, answered func(picked int, dismissed bool)) (withdraw func()) {
	request := &protocol.ShowMessageRequestParams{Type: protocol.MessageTypeWarning, Message: s.show(m)}
	for _, title := range titles {
		request.Actions = append(request.Actions, protocol.MessageActionItem{Title: s.show(title)})
	}
	id, err := s.stream.Request(s.serving, protocol.MethodWindowShowMessageRequest, request, func(response *jsonrpc2.Response) {
		var picked protocol.MessageActionItem
		_ = protocol.Unmarshal(response.Result(), &picked) // A refusal or a null picks nothing.
		answered(slices.IndexFunc(request.Actions, func(item protocol.MessageActionItem) bool { return item.Title == picked.Title }), picked.Title == "")
	})
	return func() {
		if number, _ := id.Number(); err == nil {
			s.notify(s.serving, protocol.MethodCancelRequest, &protocol.CancelParams{ID: protocol.Integer(number)})
		}
	}
}

// fileName spells a path as briefly as the workspace allows.
func (s *session) fileName(file string) message.Message {
	if _, inside := s.workspace.FolderOf(file); inside {
		return message.Verbatim(s.workspace.NameOf(workspace.Folder{Given: file, Real: file}))
	}
	return message.Verbatim(message.FromHome(file, s.machine.Home))
}

func (s *session) fileNames(files []string) []message.Message { return message.Each(files, s.fileName) }
