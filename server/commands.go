package server

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/policy"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

const (
	commandRun         = "sandline.run"
	commandExplain     = "sandline.explain"
	commandReport      = "sandline.report"
	commandDenyPath    = "sandline.denyPath"
	commandDenyHost    = "sandline.denyHost"
	commandHarden      = "sandline.harden"
	commandApplyAction = "sandline.applyAction"
)

func commandNames() []string {
	return []string{commandRun, commandExplain, commandReport, commandDenyPath, commandDenyHost, commandHarden, commandApplyAction}
}

func (s *session) executeCommand(params *protocol.ExecuteCommandParams) (any, error) {
	switch params.Command {
	case commandRun:
		return withArgument(params, "command", s.runToEnd)
	case commandExplain:
		return withArgument(params, "command", s.explain)
	case commandReport:
		return withArgument(params, "format", s.report)
	case commandDenyPath:
		return withArgument(params, "path", s.denyPath)
	case commandDenyHost:
		return withArgument(params, "host", s.denyHost)
	case commandHarden:
		return withArgument(params, "folder", s.harden)
	case commandApplyAction:
		return withArgument(params, "title", s.applyAction)
	}
	return nil, dispatch.Invalid("no command is named %q; there are %s", params.Command, strings.Join(commandNames(), ", "))
}

// withArgument decodes a command's one argument. A string stands for the field named short.
func withArgument[A any](params *protocol.ExecuteCommandParams, short string, handle func(*A) (any, error)) (any, error) {
	var argument A
	switch len(params.Arguments) {
	case 0:
	case 1:
		raw := params.Arguments[0]
		if raw.Kind() == '"' {
			raw = protocol.LSPAny(`{"` + short + `":` + string(raw) + `}`)
		}
		if err := protocol.Unmarshal(raw, &argument); err != nil {
			return nil, dispatch.Invalid("%s: %v", params.Command, err)
		}
	default:
		return nil, dispatch.Invalid("%s takes one argument: an object, or its %q as a string", params.Command, short)
	}
	return handle(&argument)
}

func newCommand(title, name string, argument any) protocol.Command {
	encoded, _ := protocol.Marshal(argument) // Our own structs always encode.
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{encoded}}
}

// pathArgument reads a URI, a path, or a path relative to the first folder. It
// returns "" for a URI that names nothing on this machine.
func (s *session) pathArgument(text string) string {
	if strings.HasPrefix(text, "file:") || strings.Contains(text, "://") {
		location, _ := uri.Parse(text)
		return workspace.PathOf(location)
	}
	if filepath.IsAbs(text) {
		return filepath.ToSlash(filepath.Clean(text))
	}
	return path.Join(s.workspace.FirstFolder().Given, filepath.ToSlash(text))
}

func (s *session) folderArgument(text string) (workspace.Folder, error) {
	folder := s.pathArgument(text)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return workspace.Folder{}, dispatch.Invalid("%s is not a folder on this machine", cmp.Or(folder, text))
	}
	return workspace.NewFolder(folder), nil
}

// editArgs is the argument of the commands that change settings.
type editArgs struct {
	Folder string `json:"folder,omitzero"`
	Path   string `json:"path,omitzero"`
	Host   string `json:"host,omitzero"`
	// WriteOnly leaves Path readable.
	WriteOnly bool `json:"writeOnly,omitzero"`
	Preview   bool `json:"preview,omitzero"`
}

func (s *session) denyPath(args *editArgs) (any, error) {
	target := s.pathArgument(args.Path)
	if args.Path == "" || target == "" {
		return nil, dispatch.Invalid("%s needs the path of a file or folder on this machine", commandDenyPath)
	}
	if args.Folder == "" {
		if folder, err := s.workspace.ProjectOf(target); err == nil {
			args.Folder = folder.Given
		}
	}
	return s.edit(args, func(project *workspace.Project) policy.Fix {
		if located, inside := project.Folder.Locate(target); inside {
			target = located
		}
		if args.WriteOnly {
			return project.DenyWrite(target)
		}
		return project.DenyPath(target)
	})
}

func (s *session) denyHost(args *editArgs) (any, error) {
	if args.Host == "" || strings.ContainsAny(args.Host, "/()@ \t\r\n") {
		return nil, dispatch.Invalid("%s needs a host such as example.com", commandDenyHost)
	}
	return s.edit(args, func(project *workspace.Project) policy.Fix { return project.DenyHost(args.Host) })
}

func (s *session) harden(args *editArgs) (any, error) {
	return s.edit(args, (*workspace.Project).Harden)
}

func (s *session) edit(args *editArgs, change func(*workspace.Project) policy.Fix) (any, error) {
	folder, err := s.folderArgument(args.Folder)
	if err != nil {
		return nil, err
	}
	view, project := s.workspace.ViewWith(folder)
	fix := change(project)
	edits := fix.Edits()
	if args.Preview {
		result := newEditResult(view, edits)
		result.Edit = s.client.workspaceEdit(view, edits)
		return result, nil
	}
	return dispatch.Later(func(ctx context.Context) (any, error) { return s.apply(ctx, view, fix.Title, edits) }), nil
}
