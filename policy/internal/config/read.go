package config

import (
	"errors"
	"io/fs"
	"strings"
	"sync"
	"syscall"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
	"sandline/policy/internal/schema"
	"sandline/policy/message"
)

// remember computes a value once for a snapshot and all its views.
func remember[T any](cache *sync.Map, key any, compute func() T) T {
	once, found := cache.Load(key)
	if !found {
		once, _ = cache.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}

type fileKey struct {
	path  string
	kind  Kind
	scope Scope
	// older is set for settings alone, which releases validate differently.
	older release.Version
}

// storedFile is what reading a path gave. It is its own key, with only the path set.
type storedFile struct {
	path, text string
	err        error
}

func (in *Input) read(path string, kind Kind, scope Scope) *File {
	key := fileKey{path: path, kind: kind, scope: scope}
	if kind == SettingsFile {
		key.older = in.older
	}
	return remember(in.cache, key, func() *File {
		stored, err := in.storedOnce(path, kind)
		f := in.newFile(path, kind, scope, stored, err)
		if f.Status == Loaded {
			kind.source().parse(f)
		}
		if kind == ScriptFile {
			in.cache.Store(path, f)
		}
		return f
	})
}

// storedOnce keeps the text of settings, so that every release is judged on the same.
func (in *Input) storedOnce(path string, kind Kind) (string, error) {
	if kind != SettingsFile {
		return in.stored(path)
	}
	read := remember(in.cache, storedFile{path: path}, func() storedFile {
		text, err := in.stored(path)
		return storedFile{path, text, err}
	})
	return read.text, read.err
}

// newFile gives a file that is Loaded, though not yet parsed, if its text could be read.
func (in *Input) newFile(path string, kind Kind, scope Scope, stored string, err error) *File {
	f := &File{Path: path, Kind: kind, Scope: scope, Tree: &jsontree.Tree{Root: &jsontree.Node{}}, storedSize: len(stored), older: in.older}
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
	case errors.Is(err, fs.ErrInvalid) && scope != Managed && in.isPlaceholder(path):
	case err != nil:
		f.Status, f.ReadError = f.unusable(), plainError(err)
		if errors.Is(err, fs.ErrPermission) {
			f.Status = Dropped
		}
	default:
		f.Text, f.Encoding = jsontree.Decode(stored)
		f.Status = Loaded
	}
	return f
}

func (in *Input) stored(path string) (string, error) {
	text, buffered := in.Buffers[path]
	if buffered && len(text) > maxFileSize {
		return "", tooLarge(maxFileSize)
	}
	if buffered {
		return text, nil
	}
	text, err := in.Disk.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".plist") {
		return preferencesAsJSON(text)
	}
	return text, err
}

// unreadable says why sandline cannot tell what a file holds, or is empty if it can.
func (f *File) unreadable() message.Message {
	switch {
	case f.ReadError != nil:
		return message.Of(f.ReadError)
	case f.Tree.Abandoned:
		return f.Tree.Problems[0].Cause.Message()
	case f.Page != nil && f.Page.TooComplex:
		return message.New("source.too-complex")
	}
	return message.Message{}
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

func parseText(*File) {}

func parseJSON(f *File) { f.parseWith(nil) }

func parseMCP(f *File) { f.parseWith(schema.ValidateMCP) }

func parseSettings(f *File) {
	f.parseWith(func(root *jsontree.Node) schema.Report { return schema.ValidateAs(f.older, root, f.Scope.Bit()) })
}

func (f *File) parseWith(validate func(*jsontree.Node) schema.Report) {
	if !f.Embedded {
		f.Tree = jsontree.Parse(f.Text)
	}
	if root := f.Tree.Root; validate != nil && root.Is(jsontree.Object) {
		f.Schema = validate(root)
		if cause := f.storageFault(f.storedSize); !cause.IsZero() {
			fault := schema.Fault{Node: root, Lost: root, Loss: schema.LosesFile, Text: cause}
			if f.unusable() == Fatal {
				fault.Loss = schema.StopsStartup
			}
			f.Schema.Faults = append(f.Schema.Faults, fault)
		}
	}
	f.Status = f.judge()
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
	case len(problems) > 0 || !f.Tree.Root.Is(jsontree.Object) && f.Kind != PluginDataFile:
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
	if f.Scope == Managed && f.Kind == SettingsFile && f.older.Has(release.BrokenPolicyStops) {
		return Fatal
	}
	return Dropped
}

// Fault says, as a sentence, why a file is Dropped or Fatal, and where. It is empty for any other file.
func (f *File) Fault() (why message.Message, at Value) {
	span := func(start, end int) Value { return Value{f, &jsontree.Node{Start: start, End: end}} }
	switch root := f.Tree.Root; {
	case f.Status != Dropped && f.Status != Fatal:
		return message.Message{}, Value{}
	case f.ReadError != nil:
		return message.New("source.cannot-read", message.Part("cause", message.Of(f.ReadError))), span(0, 0)
	case len(f.Tree.Problems) > 0:
		problem := f.Tree.Problems[0]
		return problem.Cause.Message(), span(problem.Start, problem.End)
	case !root.Is(jsontree.Object):
		return message.New("source.not-an-object", message.Part("kind", root.Kind.Message())), Value{f, root}
	}
	fault := f.Schema.Worst()
	return fault.Text, Value{f, fault.Node}
}
