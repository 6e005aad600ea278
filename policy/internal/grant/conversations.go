package grant

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// Claude Code keeps some files by conversation, with no word of the project: a plan under a name that
// the transcript gives, and task lists and pasted images under the conversation's id. Only the
// transcripts tell whose each is.

func conversationFolders(s *config.Settings) []string {
	return under(s.Disk.Resolve(s.ConfigDir), "plans", "tasks", "image-cache")
}

// conversationFiles holds such files, each with the time of its last change.
type conversationFiles map[string]int64

// ownerOf gives the conversation's id or the plan's name, which a subagent's plan starts with.
func ownerOf(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	name, _, _ = strings.Cut(name, "-agent-")
	return name
}

func isPlan(file string) bool { return path.Base(path.Dir(file)) == "plans" }

func isConversationID(name string) bool { return len(name) == 36 && strings.Count(name, "-") == 4 }

// othersFiles lists those that belong to none of this project's conversations.
func othersFiles(s *config.Settings) conversationFiles {
	files := conversationFiles{}
	for _, dir := range conversationFolders(s) {
		entries, _ := s.Disk.ReadDir(dir)
		for _, entry := range entries {
			file := path.Join(dir, entry.Name())
			// A task list with another kind of name is shared on purpose.
			if info, err := entry.Info(); err == nil && (isPlan(file) && info.Mode().IsRegular() || isConversationID(entry.Name())) {
				files[file] = info.ModTime().UnixNano()
			}
		}
	}
	own := files.owners(s.Disk, under(path.Join(s.ConfigDir, "projects"), Transcripts(s)...))
	maps.DeleteFunc(files, func(file string, _ int64) bool { return own[ownerOf(file)] })
	return files
}

// othersFilesAtStart gives the same answer for as long as a session lasts.
func othersFilesAtStart(s *config.Settings) conversationFiles {
	return config.Derive(s.Session(), othersFiles)
}

// othersNewFiles lists those that have come since. Each must be shown to be another project's, since
// this session's own transcript may lag behind its plan, or be turned off.
func othersNewFiles(s *config.Settings, movedTo []string) []string {
	known, files := othersFilesAtStart(s), othersFiles(s)
	maps.DeleteFunc(files, func(file string, _ int64) bool { _, isKnown := known[file]; return isKnown })
	others := files.owners(s.Disk, slices.DeleteFunc(otherTranscripts(s), func(dir string) bool { return slices.Contains(movedTo, dir) }))
	return slices.DeleteFunc(files.newestFirst(), func(file string) bool { return !others[ownerOf(file)] })
}

func (files conversationFiles) newestFirst() []string {
	return slices.SortedFunc(maps.Keys(files), func(a, b string) int { return cmp.Compare(files[b], files[a]) })
}

// owners gives the names under which the conversations in some entries of "projects" keep files.
func (files conversationFiles) owners(disk config.Disk, projects []string) map[string]bool {
	if len(files) == 0 {
		return nil
	}
	owners, hasPlans := map[string]bool{}, slices.ContainsFunc(slices.Collect(maps.Keys(files)), isPlan)
	for _, dir := range projects {
		entries, _ := disk.ReadDir(dir)
		for _, entry := range entries {
			if id, isTranscript := strings.CutSuffix(entry.Name(), ".jsonl"); isTranscript {
				if owners[id] = true; hasPlans {
					owners[planNameIn(disk, path.Join(dir, entry.Name()))] = true
				}
			}
		}
	}
	return owners
}

// planNameIn reads a transcript's last message. Each has the name, once the conversation has a plan.
func planNameIn(disk config.Disk, transcript string) string {
	const firstTail, lastTail = 16 << 10, 64 << 20
	file, err := disk.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	for size := int64(firstTail); err == nil && size <= lastTail; size *= 8 {
		for _, line := range slices.Backward(bytes.Split(tailOf(file, info.Size(), size), []byte("\n"))) {
			var row struct{ UUID, Slug string }
			if bytes.Contains(line, []byte(`"uuid"`)) && json.Unmarshal(line, &row) == nil && row.UUID != "" {
				return row.Slug
			}
		}
		if size >= info.Size() {
			break
		}
	}
	return ""
}

func tailOf(file fs.File, fileSize, size int64) []byte {
	seekable, ok := file.(io.ReaderAt)
	if !ok {
		return nil
	}
	tail := make([]byte, min(size, fileSize))
	n, _ := seekable.ReadAt(tail, fileSize-int64(len(tail))) // a row that is cut short is passed over
	return tail[:n]
}
