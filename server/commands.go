package server

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/platform"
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
	commandAllow       = "sandline.allow"
	commandApplyAction = "sandline.applyAction"
	commandAfterDenial = "sandline.afterDenial"
)

func commandNames() []string {
	return []string{commandRun, commandExplain, commandReport, commandDenyPath, commandDenyHost, commandHarden, commandApplyAction, commandAfterDenial}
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
		return withArgument(params, "id", s.applyAction)
	case commandAfterDenial:
		return withArgument(params, "path", s.afterDenial)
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
		return platform.ToSlash(filepath.Clean(text))
	}
	return path.Join(s.workspace.FirstFolder().Given, platform.ToSlash(text))
}

func (s *session) folderArgument(text string) (workspace.Folder, error) {
	folder := s.pathArgument(text)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return workspace.Folder{}, dispatch.Invalid("%s is not a folder on this machine", cmp.Or(folder, text))
	}
	return workspace.NewFolder(folder), nil
}

// A place chooses the project of a command: by its folder, or by a file or folder that it governs.
// The default is the first workspace folder.
type place struct {
	Folder string `json:"folder,omitzero"`
	At     string `json:"at,omitzero"`
}

func placeOf(project workspace.Folder) place { return place{Folder: project.Given} }

func (s *session) projectArgument(p place) (workspace.Folder, error) {
	if at := s.pathArgument(p.At); p.Folder == "" && p.At != "" && at != "" {
		if project, found := s.workspace.ProjectOf(at); found {
			return project, nil
		}
	}
	return s.folderArgument(p.Folder)
}
