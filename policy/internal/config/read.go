package config

import (
	"errors"
	"io/fs"
	"syscall"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

func (in *Input) read(path string, kind Kind, scope Scope) *File {
	f := &File{Path: path, Kind: kind, Scope: scope, Tree: &jsontree.Tree{Root: &jsontree.Node{}}}
	stored, err := in.stored(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
	case errors.Is(err, errIrregular) && scope != Managed && in.isPlaceholder(path):
	case err != nil:
		f.Status, f.ReadError = f.unusable(), plainError(err)
		if errors.Is(err, fs.ErrPermission) {
			f.Status = Dropped
		}
	default:
		f.Text, f.Encoding = jsontree.Decode(stored)
		f.Tree = jsontree.Parse(f.Text)
		f.validate(len(stored))
		f.Status = f.judge()
	}
	return f
}

func (in *Input) stored(path string) (string, error) {
	text, buffered := in.Buffers[path]
	switch {
	case !buffered:
		return in.Disk.ReadFile(path)
	case len(text) > maxFileSize:
		return "", errTooLarge
	}
	return text, nil
}

// isPlaceholder reports whether an empty folder is at the path. A running sandbox may put one there
// to keep a command from creating the file, and may have taken it away since the last look.
func (in *Input) isPlaceholder(path string) bool {
	entries, err := in.Disk.ReadDir(path)
	return err == nil && len(entries) == 0 || errors.Is(err, fs.ErrNotExist)
}

// plainError drops the path from an error, since whoever reports it names the file.
func plainError(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

func (f *File) validate(size int) {
	root := f.Tree.Root
	switch {
	case f.Kind == OwnFile || !root.Is(jsontree.Object):
		return
	case f.Kind == MCPFile:
		f.Schema = schema.ValidateMCP(root)
	default:
		f.Schema = schema.Validate(root, f.Scope.Bit())
	}
	if cause := f.storageFault(size); !cause.IsZero() {
		fault := schema.Fault{Node: root, Lost: root, Loss: schema.LosesFile, Text: cause}
		if f.unusable() == Fatal {
			fault.Loss = schema.StopsStartup
		}
		f.Schema.Faults = append(f.Schema.Faults, fault)
	}
}

// maxLoadedSize is Claude Code's own limit for a settings file. We read on, to say what is lost.
const maxLoadedSize = 2 << 20

func (f *File) storageFault(size int) message.Message {
	switch {
	case f.Encoding == jsontree.UTF16BE || f.Encoding == jsontree.UTF16LE && f.Kind == MCPFile:
		return message.New("schema.utf-16")
	case size > maxLoadedSize && f.Kind == SettingsFile:
		return message.New("schema.too-large")
	}
	return message.Message{}
}

func (f *File) judge() Status {
	problems := f.Tree.Problems
	switch loss := f.Schema.Worst().Loss; {
	case len(problems) == 1 && problems[0].Cause == jsontree.Empty:
		return Loaded
	case len(problems) > 0 || !f.Tree.Root.Is(jsontree.Object):
		return f.unusable()
	case loss == schema.StopsStartup:
		return Fatal
	case loss == schema.LosesFile:
		return Dropped
	}
	return Loaded
}

// unusable is the status of this file if it cannot be parsed.
func (f *File) unusable() Status {
	if f.Scope == Managed && f.Kind == SettingsFile {
		return Fatal
	}
	return Dropped
}

// Failure says why a file is Dropped or Fatal, and where. The cause is "" for any other file.
func (f *File) Failure() (cause string, start, end int) {
	switch root := f.Tree.Root; {
	case f.Status != Dropped && f.Status != Fatal:
		return "", 0, 0
	case f.ReadError != nil:
		return "the file cannot be read: " + f.ReadError.Error(), 0, 0
	case len(f.Tree.Problems) > 0:
		problem := f.Tree.Problems[0]
		return problem.Cause.String(), problem.Start, problem.End
	case !root.Is(jsontree.Object):
		return "the file must hold an object, not " + root.Kind.String(), root.Start, root.End
	}
	fault := f.Schema.Worst()
	return fault.String(), fault.Node.Start, fault.Node.End
}
