package undo

import (
	"time"

	"sandline/exec/checkpoint"
	"sandline/policy"
)

// List is what `undo --list --json` prints.
type List struct {
	Version     int          `json:"version"`
	Checkpoints []Checkpoint `json:"checkpoints"`
	NotKept     []Omission   `json:"notKept"`
}

// Checkpoint is one command and what changed while it ran.
type Checkpoint struct {
	ID          string    `json:"id"`
	Time        time.Time `json:"time"`
	End         time.Time `json:"end"`
	Command     string    `json:"command"`
	Files       []File    `json:"files"`
	Overlaps    []string  `json:"overlaps,omitempty"`
	Interrupted bool      `json:"interrupted,omitempty"`
	Undoes      string    `json:"undoes,omitempty"`
}

// File is one change.
type File struct {
	Path    string `json:"path"`
	Change  string `json:"change"`
	Folder  bool   `json:"folder,omitempty"`
	NotKept string `json:"notKept,omitempty"`
}

// Omission is a file that is not kept, or that a restore leaves alone.
type Omission struct {
	Path    string `json:"path"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Restore is what `undo --json` prints.
type Restore struct {
	Version  int        `json:"version"`
	Undoes   Checkpoint `json:"undoes"`
	Restored bool       `json:"restored"`
	Files    []File     `json:"files"`
	Left     []Omission `json:"left"`
	// ID is the checkpoint that takes the restore back.
	ID string `json:"id,omitempty"`
}

// ListOf describes checkpoints.
func ListOf(checkpoints []checkpoint.Checkpoint, notKept []checkpoint.Omission) List {
	return List{1, each(checkpoints, checkpointOf), each(notKept, omissionOf)}
}

// Planned describes a restore that was not carried out.
func Planned(plan *checkpoint.Plan) Restore {
	return Restore{Version: 1, Undoes: checkpointOf(plan.Checkpoint), Files: each(plan.Files, fileOf), Left: each(plan.Left, omissionOf)}
}

// Restored describes one that was.
func Restored(plan *checkpoint.Plan, result checkpoint.Result) Restore {
	r := Planned(&checkpoint.Plan{Checkpoint: plan.Checkpoint, Files: result.Files, Left: result.Left})
	if r.Restored = true; result.Checkpoint != nil {
		r.ID = result.Checkpoint.ID
	}
	return r
}

func checkpointOf(c checkpoint.Checkpoint) Checkpoint {
	return Checkpoint{c.ID, c.Start, c.End, policy.Mask(c.Command), each(c.Files, fileOf), each(c.Overlaps, policy.Mask), c.Interrupted, c.Undoes}
}

func fileOf(f checkpoint.File) File {
	return File{f.Path, string(f.Change), f.Folder, string(f.NotKept)}
}

func omissionOf(o checkpoint.Omission) Omission {
	return Omission{o.Path, string(o.Reason), o.Message().String()}
}

// each never gives nil, which JSON would show as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
