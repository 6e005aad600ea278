package server

import (
	"context"
	"strings"

	"sandline/exec"
	"sandline/exec/checkpoint"
	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

const (
	maxCheckpointRows = 50
	maxFileRows       = 200
	maxComparedSize   = 8 << 20
)

func (s *session) checkpointsOf(project workspace.Folder) (*checkpoint.Store, error) {
	input := s.machine
	input.Dir = project.Real
	return exec.Checkpoints(input)
}

// checkpointRows gives a row that says why, if the checkpoints cannot be listed.
func (s *session) checkpointRows(ctx context.Context, project workspace.Folder) (rows []row) {
	var all []checkpoint.Checkpoint
	store, err := s.checkpointsOf(project)
	if err == nil {
		all, err = store.List(ctx)
	}
	if err != nil {
		return []row{{ID: "checkpoints failed", Kind: "note", Label: s.show(message.Of(err))}}
	}
	for _, c := range all[:min(len(all), maxCheckpointRows)] {
		command := policy.Mask(c.Command)
		r := row{ID: "checkpoint " + c.ID, Kind: "checkpoint", Checkpoint: c.ID, Detail: message.EscapeForEditor(command), Rows: s.fileRows(c)}
		r.Label, _, _ = strings.Cut(command, "\n")
		r.Description = s.say(message.New("server.checkpoint", message.Text("time", c.End.Local().Format("01-02 15:04")), message.Number("count", len(c.Files))))
		if caveat := c.Caveat(); !caveat.IsZero() {
			r.Detail += "\n" + s.show(caveat)
		}
		rows = append(rows, r)
	}
	return append(rows, s.moreRows("checkpoints", len(all)-len(rows))...)
}

func (s *session) fileRows(c checkpoint.Checkpoint) (rows []row) {
	files := checkpoint.Folded(c.Files)
	for _, f := range files[:min(len(files), maxFileRows)] {
		r := row{ID: c.ID + " " + f.Path, Kind: "file-" + string(f.Change), Label: f.Path, Description: s.say(message.Keyed("sections", string(f.Change)))}
		switch {
		case f.NotKept != "":
			r.Description += " · " + s.say(f.NotKept.Message())
		case f.Folder:
			r.Label += "/"
		default:
			r.Checkpoint, r.Path = c.ID, f.Path
		}
		rows = append(rows, r)
	}
	return append(rows, s.moreRows(c.ID, len(files)-len(rows))...)
}

func (s *session) moreRows(parent string, count int) []row {
	if count == 0 {
		return nil
	}
	return []row{{ID: parent + " more", Kind: "note", Label: s.say(message.New("server.more-rows", message.Number("count", count)))}}
}

type checkpointFileParams struct {
	place
	Checkpoint string `json:"checkpoint"`
	Path       string `json:"path"`
}

type checkpointFile struct {
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// checkpointFile gives what a file held before and after a command.
func (s *session) checkpointFile(params *checkpointFileParams) (any, error) {
	project, err := s.projectArgument(params.place)
	if err != nil {
		return nil, err
	}
	return dispatch.Later(func(context.Context) (any, error) {
		var file checkpointFile
		store, err := s.checkpointsOf(project)
		if err == nil {
			file.Before, file.After, err = store.Content(params.Checkpoint, params.Path)
		}
		switch {
		case err != nil:
			return nil, s.failure(message.Of(err))
		case max(len(file.Before), len(file.After)) > maxComparedSize:
			return nil, s.failure(message.New("server.too-large-to-compare", message.Text("file", params.Path)))
		}
		return file, nil
	}), nil
}
