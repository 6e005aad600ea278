package server

import (
	"cmp"
	"maps"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
)

type explainArgs struct {
	place
	Command     string         `json:"command"`
	Tool        string         `json:"tool"`
	Input       map[string]any `json:"input"`
	Unsandboxed bool           `json:"unsandboxed"`
	Mode        string         `json:"mode"`
	Quiet       bool           `json:"quiet"`
}

func (args *explainArgs) call() policy.Call {
	call := policy.Call{Tool: cmp.Or(args.Tool, "Bash"), Input: map[string]any{}, Mode: args.Mode}
	maps.Copy(call.Input, args.Input)
	if args.Command != "" {
		call.Input["command"] = args.Command
	}
	if args.Unsandboxed {
		call.Input["dangerouslyDisableSandbox"] = true
	}
	return call
}

func (s *session) explain(args *explainArgs) (any, error) {
	call := args.call()
	if err := call.Validate(); err != nil {
		return nil, dispatch.Invalid("%s: %v", commandExplain, err)
	}
	folder, err := s.projectArgument(args.place)
	if err != nil {
		return nil, err
	}
	_, project := s.workspace.ViewWith(folder)
	explanation := project.Explain(call)
	text := explanation.StyledText(policy.TextStyle{Escape: message.EscapeForEditor})
	if len(project.Unsaved) > 0 {
		text += "\n" + s.show(message.New("server.explain-unsaved", message.ShortList("files", s.fileNames(project.Unsaved)))) + "\n"
	}
	if !args.Quiet {
		s.notify(s.serving, protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: text})
	}

	var result map[string]protocol.LSPAny
	encoded, err := explanation.MarshalJSON()
	if err == nil {
		err = protocol.Unmarshal(encoded, &result)
	}
	if err == nil {
		result["text"], err = protocol.Marshal(text)
	}
	return result, err
}
