package server

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sandline/platform"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

const (
	commandRun         = "sandline.run"
	commandExplain     = "sandline.explain"
	commandReport      = "sandline.report"
	commandHistory     = "sandline.history"
	commandDenyPath    = "sandline.denyPath"
	commandDenyHost    = "sandline.denyHost"
	commandHarden      = "sandline.harden"
	commandInit        = "sandline.init"
	commandAllow       = "sandline.allow"
	commandDeny        = "sandline.deny"
	commandUnblock     = "sandline.unblock"
	commandTidy        = "sandline.tidy"
	commandTakeBack    = "sandline.takeBack"
	commandFixRow      = "sandline.fixRow"
	commandClearBlocks = "sandline.clearBlocks"
	commandEndSession  = "sandline.endSession"
	commandApplyAction = "sandline.applyAction"
	commandAfterDenial = "sandline.afterDenial"
)

type commandHandler func(*protocol.ExecuteCommandParams) (any, error)

func (s *session) commands() map[string]commandHandler {
	return map[string]commandHandler{
		commandRun:         withArgument("command", s.runToEnd),
		commandExplain:     withArgument("command", s.explain),
		commandReport:      withArgument("format", s.report),
		commandHistory:     withArgument("folder", s.history),
		commandDenyPath:    withArgument("path", s.denyPath),
		commandDenyHost:    withArgument("host", s.denyHost),
		commandHarden:      withArgument("folder", s.harden),
		commandInit:        withArgument("folder", s.init),
		commandAllow:       withArgument("target", s.allow),
		commandDeny:        withArgument("target", s.deny),
		commandUnblock:     withArgument("target", s.unblock),
		commandTidy:        withArgument("folder", s.tidy),
		commandTakeBack:    withArgument("row", s.takeBack),
		commandFixRow:      withArgument("row", s.fixRow),
		commandClearBlocks: withArgument("folder", s.clearBlocks),
		commandEndSession:  withArgument("row", s.endSession),
		commandApplyAction: withArgument("id", s.applyAction),
		commandAfterDenial: withArgument("path", s.afterDenial),
	}
}

func (s *session) commandNames() []string { return slices.Sorted(maps.Keys(s.commands())) }

func (s *session) executeCommand(params *protocol.ExecuteCommandParams) (any, error) {
	if handle := s.commands()[params.Command]; handle != nil {
		return handle(params)
	}
	return nil, dispatch.Invalid("no command is named %q; there are %s", params.Command, strings.Join(s.commandNames(), ", "))
}

// withArgument decodes a command's one argument. A string stands for the field named short.
func withArgument[A any](short string, handle func(*A) (any, error)) commandHandler {
	return func(params *protocol.ExecuteCommandParams) (any, error) {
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
		return workspace.Folder{}, dispatch.Invalid("%s", s.show(message.New("source.not-a-folder", message.Text("path", cmp.Or(folder, text)))))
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
