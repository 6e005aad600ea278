package remote

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"sandline/exec/gitread"
)

// approve marks the forced updates of a push, which look like any other on the wire, and has it decided.
func (l *Lender) approve(ctx context.Context, p Push) error {
	for i, u := range p.Updates {
		if _, isBranch := u.Branch(); isBranch && u.Old != "" && u.New != "" {
			p.Updates[i].Forced = !l.descends(ctx, u.New, u.Old)
		}
	}
	return l.Approve(ctx, p)
}

// descends reports whether the project's repository shows that one commit has another in its history.
// Commands can write grafts, the commit graph and the objects themselves, so git only proposes the
// commits in between. The parents are read from texts that match their names, as the server's do.
func (l *Lender) descends(ctx context.Context, commit, ancestor string) bool {
	between, err := l.plumbing(ctx, "", "rev-list", "--topo-order", "--ancestry-path", ancestor+".."+commit, "--")
	if err != nil {
		return false
	}
	batch, _ := l.plumbing(ctx, between, "cat-file", "--batch") // what is missing proves nothing
	reached := map[string]bool{commit: true}
	for batch != "" && !reached[ancestor] {
		header, rest, _ := strings.Cut(batch, "\n")
		name, digits, _ := strings.Cut(header, " commit ")
		size, err := strconv.ParseUint(digits, 10, 31)
		if err != nil || int(size) >= len(rest) || commitName(rest[:size], len(name)) != name {
			return false
		}
		if batch = rest[size+1:]; reached[name] {
			for _, parent := range parentsIn(rest[:size]) {
				reached[parent] = true
			}
		}
	}
	return reached[ancestor]
}

func commitName(text string, digits int) string {
	hash := sha1.New()
	if digits == 2*sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "commit %d\x00%s", len(text), text)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// parentsIn takes only the lines right after the tree's, as git does.
func parentsIn(commit string) (parents []string) {
	_, afterTree, _ := strings.Cut(commit, "\n")
	for line := range strings.SplitSeq(afterTree, "\n") {
		parent, found := strings.CutPrefix(line, "parent ")
		if !found {
			break
		}
		parents = append(parents, parent)
	}
	return parents
}

// plumbing reads the project's objects.
func (l *Lender) plumbing(ctx context.Context, input string, args ...string) (string, error) {
	git, err := l.Host.Find("git")
	if err != nil {
		return "", err
	}
	cmd := gitread.Command(ctx, git, "/", []string{"GIT_DIR=" + l.GitDir, "GIT_CONFIG_NOSYSTEM=1", "HOME=" + l.Host.Env.Get("HOME")}, args...)
	cmd.Stdin = strings.NewReader(input)
	return gitread.Output(cmd)
}
