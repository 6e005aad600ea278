package gitcopy

import (
	"slices"
	"strings"
)

func (r *repository) searchIndex(*cache) (*Copy, error) {
	listing, err := r.inScope("", "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && r.holdsContent(fields[0], fields[1], name) {
			return &Copy{Place: InIndex, Name: name, scope: r.scope}, nil
		}
	}
	return nil, err
}

// searchHistory reads the commits that no earlier search has found clean.
func (r *repository) searchHistory(known *cache) (*Copy, error) {
	listing, err := r.run("", "rev-list", "--no-walk=unsorted", "--all", "--reflog")
	tips := slices.Sorted(strings.FieldsSeq(listing))
	if err != nil || slices.Equal(tips, known.CleanTips) {
		return nil, err
	}
	var revisions strings.Builder
	for _, tip := range tips {
		revisions.WriteString(tip + "\n")
	}
	for _, tip := range known.CleanTips {
		revisions.WriteString("^" + tip + "\n")
	}
	commits, err := r.inScope(revisions.String(), "rev-list", "--full-history", "--reverse", "--ignore-missing", "--stdin")
	if err != nil {
		return nil, err
	}
	if commits != "" {
		changes, err := r.inScope(commits, diffTree()...)
		if err != nil {
			return nil, err
		}
		if added := r.additions(changes); len(added) > 0 {
			added[0].scope = r.scope
			return r.placed(added[0])
		}
	}
	known.CleanTips, known.changed = tips, true
	return nil, nil
}

// diffTree lists what each commit on its input changes, against each of its parents.
func diffTree() []string {
	return []string{
		"diff-tree", "--stdin", "-r", "-m", "--root", "--raw", "-z", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=none",
	}
}

// additions reads diffTree's output, and gives each file that a commit added or changed.
func (r *repository) additions(changes string) (added []Copy) {
	commit, records := "", strings.Split(changes, "\x00")
	for i := 0; i < len(records)-1; i++ {
		fields := strings.Fields(records[i]) // a commit, or ":OLDMODE MODE OLDID ID STATUS" before a name
		if len(fields) != 5 {
			commit = records[i]
		} else if i++; r.holdsContent(fields[1], fields[3], records[i]) {
			added = append(added, Copy{Name: records[i], ID: commit, scope: records[i]})
		}
	}
	return added
}

// placed tells a commit on a branch from one in a stash or the reflog, since they are removed differently.
func (r *repository) placed(found Copy) (*Copy, error) {
	loose, err := r.run("", "rev-list", "-1", found.ID, "--not", "--exclude=refs/stash", "--all")
	if found.Place = InCommit; loose != "" {
		found.Place = InReflog
	}
	return &found, err
}
