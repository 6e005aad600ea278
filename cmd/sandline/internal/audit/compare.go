package audit

import (
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sandline/cmd/sandline/internal/revision"
	"sandline/policy"
	"sandline/policy/message"
)

// A Comparison compares every project at or below some folders with a revision, or with itself
// under a managed policy.
type Comparison struct {
	Baseline
	// Machine describes this computer. Its folder is the one from which paths are spelt.
	Machine policy.Input
	Folders []string
	// Recursive takes in other repositories below the folders.
	Recursive bool
	// ManagedFile is Managed as an absolute path.
	ManagedFile string
	// Ahead is set by Run if the revision has commits that the working tree lacks.
	Ahead bool
	// Failed is set by Run if one of several repositories could not be compared. Unread says why.
	Failed bool

	unread []policy.Unread
}

// Run makes the comparison, and counts its projects.
func (c *Comparison) Run() (policy.Diff, error) {
	var diffs []policy.Diff
	byRepository := c.find()
	for _, top := range slices.Sorted(maps.Keys(byRepository)) {
		found, err := c.compareIn(top, byRepository[top])
		if err != nil && len(byRepository) > 1 {
			// One repository without the revision must not hide what the others would show.
			c.skip(message.New("audit.in-repository", message.Text("folder", top), message.Part("error", message.Of(err))))
			c.Failed = true
		} else if err != nil {
			return policy.Diff{}, err
		}
		diffs = append(diffs, found...)
	}
	merged := policy.MergeDiffs(c.Machine.Dir, diffs)
	c.Projects, merged.Unread = len(diffs), append(merged.Unread, c.unread...)
	return merged, nil
}

func (c *Comparison) skip(why message.Message) {
	c.unread = append(c.unread, policy.Unread{Message: message.Printer{Language: message.Language(c.Machine.Language)}.Text(why)})
}

// find lists today's projects by the top of their repository. A repository with none is listed too,
// since it may have had some.
func (c *Comparison) find() map[string][]string {
	byRepository := map[string][]string{}
	for _, folder := range c.Folders {
		projects, skipped := policy.FindProjects(policy.ProjectSearch{Disk: c.Machine.Disk, Root: folder})
		for _, err := range skipped {
			c.skip(message.New("audit.not-searched", message.Part("error", message.Of(err))))
		}
		home, inRepository := c.repositoryOf(folder)
		if inRepository || !c.Recursive {
			byRepository[home] = append(byRepository[home], folder)
		}
		for _, dir := range projects {
			top, found := c.repositoryOf(dir)
			if c.Recursive || top == home || !found && c.Managed != "" {
				byRepository[top] = append(byRepository[top], dir)
			}
		}
		if c.Recursive && c.Managed == "" {
			for _, top := range c.repositoriesIn(folder) {
				byRepository[top] = append(byRepository[top], top)
			}
		}
	}
	return byRepository
}

// repositoryOf gives the top of the repository around a folder, or else the folder itself.
func (c *Comparison) repositoryOf(dir string) (top string, found bool) {
	for top = dir; ; top = path.Dir(top) {
		if _, err := os.Lstat(path.Join(top, ".git")); err == nil {
			return top, true
		} else if top == path.Dir(top) {
			return dir, false
		}
	}
}

// repositoriesIn finds the repositories below a folder that is in none, without entering them.
func (c *Comparison) repositoriesIn(dir string) []string {
	if top, found := c.repositoryOf(dir); found && top == dir {
		return []string{top}
	} else if found {
		return nil
	}
	var tops []string
	entries, _ := os.ReadDir(dir) // FindProjects has named what cannot be listed
	for _, entry := range entries {
		if entry.IsDir() {
			tops = append(tops, c.repositoriesIn(path.Join(dir, entry.Name()))...)
		}
	}
	return tops
}

func (c *Comparison) compareIn(top string, projects []string) ([]policy.Diff, error) {
	if c.Managed != "" {
		return c.each(projects, func(before, after *policy.Input) { after.ManagedFile = c.ManagedFile }), nil
	}
	root, err := revision.Root(top)
	if err != nil {
		return nil, err
	}
	past, err := revision.Open(c.Machine.Disk, root, c.Revision)
	if err != nil {
		return nil, err
	}
	c.Ahead = c.Ahead || past.Ahead()
	earlier, _ := policy.FindProjects(policy.ProjectSearch{Disk: past.Tracked(), Root: root})
	for _, dir := range earlier {
		// Where the folder itself is gone, nobody can start Claude Code any more.
		info, err := os.Stat(dir)
		below := slices.ContainsFunc(c.Folders, func(folder string) bool { return strings.HasPrefix(dir+"/", strings.TrimSuffix(folder, "/")+"/") })
		if err == nil && info.IsDir() && below {
			projects = append(projects, dir)
		}
	}
	diffs := c.each(projects, func(before, _ *policy.Input) { before.Disk = past })
	if err := past.Close(); err != nil {
		return nil, err
	}
	return diffs, nil
}

func (c *Comparison) each(projects []string, differ func(before, after *policy.Input)) []policy.Diff {
	projects = slices.Compact(slices.Sorted(slices.Values(projects)))
	diffs := make([]policy.Diff, len(projects))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range projects {
		group.Go(func() error {
			before := c.Machine
			before.Dir = dir
			after := before
			differ(&before, &after)
			diffs[i] = policy.Load(after).DiffFrom(policy.Load(before))
			return nil
		})
	}
	_ = group.Wait()
	return diffs
}
