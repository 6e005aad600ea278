package gitcopy

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sandline/exec/gitread"
	"sandline/policy/gitindex"
	"sandline/policy/message"
)

// A repository is one that lies around the target.
type repository struct {
	ctx       context.Context
	git, top  string
	commonDir string
	hashSize  int
	// scope is the target's path from top, and pathspecs select it.
	scope     string
	pathspecs []string
	isGlob    bool
}

func open(ctx context.Context, top string, s Search) (*repository, error) {
	git, err := s.findGit(top)
	if err != nil {
		return nil, err
	}
	r := &repository{ctx: ctx, git: git, top: top, isGlob: s.Glob != ""}
	r.scope = cmp.Or(path.Join(strings.TrimPrefix(s.Target[len(top):], "/"), s.Glob), ".")
	magic := ":("
	if runtime.GOOS != "linux" {
		magic += "icase,"
	}
	if r.pathspecs = []string{magic + "literal)" + r.scope}; r.isGlob {
		r.pathspecs = []string{magic + "glob)" + r.scope, magic + "glob)" + r.scope + "/**"}
	}
	answer, err := r.run("", "rev-parse", "--show-object-format", "--git-common-dir")
	format, commonDir, _ := strings.Cut(strings.TrimSuffix(answer, "\n"), "\n")
	if r.hashSize = sha1.Size; format == "sha256" {
		r.hashSize = sha256.Size
	}
	if r.commonDir = commonDir; !filepath.IsAbs(r.commonDir) {
		r.commonDir = path.Join(top, r.commonDir)
	}
	return r, err
}

// findGit passes over the folders of PATH that lie in the project, such as node_modules/.bin, since
// a sandboxed command can write there and this git runs outside.
func (s Search) findGit(top string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if real, err := filepath.EvalSymlinks(dir); err != nil || !filepath.IsAbs(dir) || strings.HasPrefix(filepath.ToSlash(real)+"/", top+"/") {
			continue
		}
		if git, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && (s.Writable == nil || !s.Writable(git)) {
			return git, nil
		}
	}
	return "", message.New("never.no-git").Err()
}

// run gives the output of a plumbing command, which sees this repository alone and none of the user's configuration.
func (r *repository) run(input string, args ...string) (string, error) {
	env := append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") }),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	cmd := gitread.Command(r.ctx, r.git, r.top, env, slices.Concat([]string{"--git-dir=" + path.Join(r.top, ".git"), "--work-tree=" + r.top}, args)...)
	cmd.Stdin = strings.NewReader(input)
	return gitread.Output(cmd)
}

// inScope is run for a command that takes the target as its pathspec.
func (r *repository) inScope(input string, args ...string) (string, error) {
	return r.run(input, slices.Concat(args, []string{"--"}, r.pathspecs)...)
}

// holdsContent tells a file from what gives nothing away: a link, an empty file, the files that
// keep an ignored folder in git, and a submodule that was never fetched.
func (r *repository) holdsContent(mode, id, name string) bool {
	if mode == "160000" {
		return exists(path.Join(r.commonDir, "modules", name))
	}
	return strings.HasPrefix(mode, "100") && id != gitindex.BlobID(r.hashSize, 0, strings.NewReader("")) && !isPlaceholder(name)
}

func isPlaceholder(name string) bool {
	return slices.Contains([]string{".gitkeep", ".keep", ".gitignore"}, path.Base(name))
}
