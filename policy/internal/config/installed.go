package config

import (
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/release"
)

// A Sighting is a release of Claude Code found on this machine, without running it.
type Sighting struct {
	Version release.Version
	// Path is the program, its package file or a transcript.
	Path string

	info fs.FileInfo
}

// sightings lists the releases in use, oldest first: the native install, the first claude on the
// PATH, and the one that wrote the latest transcript, which may be an editor's own copy.
func (in *Input) sightings() []Sighting {
	found := in.installedAt(path.Join(in.Home, ".local/bin/claude"))
	if onPath := in.firstOnPath(); onPath != "" {
		found = append(found, in.installedAt(onPath)...)
	}
	// An install that is newer than the transcript has replaced whatever wrote it.
	if last, ok := in.lastTranscript(); ok && !slices.ContainsFunc(found, func(s Sighting) bool { return s.info.ModTime().After(last.info.ModTime()) }) {
		found = append(found, last)
	}
	slices.SortStableFunc(found, func(a, b Sighting) int { return release.Compare(a.Version, b.Version) })
	return slices.CompactFunc(found, func(a, b Sighting) bool { return a.Version == b.Version })
}

func (in *Input) firstOnPath() string {
	list, _ := in.Getenv("PATH")
	separator, names := ":", []string{"claude"}
	if !strings.HasPrefix(in.Home, "/") { // this machine is Windows, whichever OS is judged
		if list == "" {
			list, _ = in.Getenv("Path")
		}
		list, separator, names = strings.ReplaceAll(list, `\`, "/"), ";", []string{"claude.exe", "claude.cmd"}
	}
	for dir := range strings.SplitSeq(list, separator) {
		for _, name := range names {
			if program := path.Join(dir, name); IsAbs(dir) && in.Disk.Exists(program) && !in.isLauncher(program) {
				return program
			}
		}
	}
	return ""
}

// LauncherHeader starts the script that "sandline shim install" puts on the PATH as claude.
const LauncherHeader = "#!/bin/sh\n# sandline launcher"

func (in *Input) isLauncher(program string) bool {
	text, _ := in.Disk.readUpTo(program, 4<<10)
	return strings.HasPrefix(text, LauncherHeader)
}

// ReleaseOf gives the release of one program, or "" if the place where it is installed does not tell.
func (in *Input) ReleaseOf(program string) release.Version {
	if found := in.installedAt(program); len(found) > 0 {
		return found[0].Version
	}
	return ""
}

// installedAt reads a program's release from where it leads: the native installer and Homebrew put
// it in the path, and npm in the package file.
func (in *Input) installedAt(program string) []Sighting {
	info, err := in.Disk.Stat(program)
	if err != nil {
		return nil
	}
	const npmPackage = "/node_modules/@anthropic-ai/claude-code"
	target := in.Disk.Resolve(program)
	// On Windows npm's program is a script beside node_modules, and no link.
	prefix, _, inPackage := strings.Cut(target, npmPackage)
	if !inPackage {
		prefix = path.Dir(program)
		dir := path.Dir(target)
		for _, place := range []string{target, dir} {
			if v, ok := release.Parse(path.Base(place)); ok && (path.Base(dir) == "versions" || strings.HasPrefix(path.Base(path.Dir(place)), "claude-code")) {
				return []Sighting{{v, program, info}}
			}
		}
	}
	manifest := prefix + npmPackage + "/package.json"
	text, _ := in.Disk.ReadFile(manifest)
	if v, ok := release.Parse(jsontree.Parse(text).Root.Get("version").Text()); ok {
		return []Sighting{{v, manifest, info}}
	}
	return nil
}

// newest gives the entry of a folder that changed last, among those that pass the filter.
func (in *Input) newest(dir string, filter func(fs.DirEntry) bool) (found fs.FileInfo) {
	entries, _ := in.Disk.ReadDir(dir)
	for _, entry := range entries {
		if !filter(entry) {
			continue
		}
		if info, err := entry.Info(); err == nil && (found == nil || info.ModTime().After(found.ModTime())) {
			found = info
		}
	}
	return found
}

// A row's own fields cannot be told from a nested object's without parsing it, but Claude Code writes
// "version" straight after "sessionId", and quotes inside a message's text are escaped.
var versionField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"sessionId": ?"[^"]*", ?"version": ?"([^"]{1,40})"`)
})

// transcriptTail is how much of a transcript's end is searched. A resumed session has the release in
// use only there.
const transcriptTail = 128 << 10

func (in *Input) lastTranscript() (Sighting, bool) {
	projects := path.Join(in.ConfigDir, "projects")
	project := in.newest(projects, fs.DirEntry.IsDir)
	if project == nil {
		return Sighting{}, false
	}
	dir := path.Join(projects, project.Name())
	info := in.newest(dir, func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".jsonl") })
	if info == nil {
		return Sighting{}, false
	}
	name := path.Join(dir, info.Name())
	file, err := in.Disk.Open(name)
	if err != nil {
		return Sighting{}, false
	}
	defer file.Close()
	if seeker, ok := file.(io.Seeker); ok {
		_, _ = seeker.Seek(max(info.Size()-transcriptTail, 0), io.SeekStart) // failing that, its start will do
	}
	text, _ := io.ReadAll(io.LimitReader(file, transcriptTail))
	for _, match := range slices.Backward(versionField().FindAllSubmatch(text, -1)) {
		if v, ok := release.Parse(string(match[1])); ok {
			return Sighting{v, name, info}, true
		}
	}
	return Sighting{}, false
}
