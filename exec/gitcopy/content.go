package gitcopy

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/policy/gitindex"
)

// The search by content finds a file that was committed under another name, or staged and taken back.
// It reads the target's first files only, since a data folder can be of any size.
const (
	maxEntries = 2000
	maxBytes   = 256 << 20
	// minSize leaves out texts such as "{}", which unrelated files share.
	minSize = 16
)

func (r *repository) searchContent(known *cache) (*Copy, error) {
	names := r.hashTarget(known)
	if len(names) == 0 {
		return nil, nil
	}
	answers, err := r.lookUp(slices.Sorted(maps.Keys(names)))
	if err != nil {
		return nil, err
	}
	for _, id := range answers {
		if found, err := r.trace(id, names[id], known); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// lookUp gives the ids that the repository has. In a partial clone git would fetch each missing one
// that it is asked about, so there it lists what it has instead.
func (r *repository) lookUp(ids []string) ([]string, error) {
	args := []string{"cat-file", "--batch-check=%(objectname) present"}
	if promised, _ := fs.Glob(os.DirFS(r.commonDir), "objects/pack/*.promisor"); len(promised) > 0 {
		args = append(args, "--batch-all-objects", "--unordered")
	}
	answers, err := r.run(strings.Join(ids, "\n")+"\n", args...)
	var present []string
	for line := range strings.Lines(answers) {
		if id, found := strings.CutSuffix(line, " present\n"); found {
			if _, wanted := slices.BinarySearch(ids, id); wanted {
				present = append(present, id)
			}
		}
	}
	return present, err
}

// trace finds how an object came into the repository. It is no copy if the project has a file that
// holds or held it, as .env.example does for a .env that was made from it.
func (r *repository) trace(id, name string, known *cache) (*Copy, error) {
	if slices.Contains(known.Templates, id) {
		return nil, nil
	}
	index, err := r.run("", "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	var added []Copy
	if !strings.Contains(index, id) {
		if added, err = r.commitsWith(id); err != nil {
			return nil, err
		}
		if len(added) == 0 {
			return &Copy{Place: Unreferenced, Name: name, ID: id}, nil
		}
		if !slices.ContainsFunc(added, func(c Copy) bool { return strings.Contains(index, "\t"+c.Name+"\x00") }) {
			return r.placed(added[0])
		}
		known.Templates, known.changed = append(known.Templates, id), true
	}
	return nil, nil
}

func (r *repository) commitsWith(id string) ([]Copy, error) {
	commits, err := r.run("", "rev-list", "--all", "--reflog", "--reverse")
	if err != nil {
		return nil, err
	}
	changes, err := r.run(commits, append(diffTree(), "--find-object="+id)...)
	return r.additions(changes), err
}

// hashTarget gives the target's files by the ids that git would give them.
func (r *repository) hashTarget(known *cache) map[string]string {
	names, hashes := map[string]string{}, map[string]string{}
	if r.isGlob {
		return nil
	}
	entries, budget := 0, int64(maxBytes)
	// What cannot be read is left out: the search by name has covered it.
	_ = fs.WalkDir(os.DirFS(r.top), r.scope, func(name string, entry fs.DirEntry, err error) error {
		if entries++; err != nil || entries > maxEntries {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() < minSize || info.Size() > budget || isPlaceholder(name) {
			return nil //nolint:nilerr // as above
		}
		budget -= info.Size()
		version := fmt.Sprint(name, " ", info.Size(), " ", info.ModTime().UnixNano())
		id := known.Hashes[version]
		if id == "" {
			id, known.changed = r.hashFile(name, info.Size()), true
		}
		if id != "" {
			names[id], hashes[version] = name, id
		}
		return nil
	})
	known.Hashes = hashes
	return names
}

func (r *repository) hashFile(name string, size int64) string {
	file, err := os.Open(path.Join(r.top, name))
	if err != nil {
		return ""
	}
	defer file.Close()
	return gitindex.BlobID(r.hashSize, size, file)
}
