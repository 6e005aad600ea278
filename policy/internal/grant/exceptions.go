package grant

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/rule"
)

// anyDepthName gives NAME for a rule such as "Read(**/NAME)" that starts with the prefix, or "".
func anyDepthName(text, prefix string) string {
	name, starts := strings.CutPrefix(text, prefix+"**/")
	name, ends := strings.CutSuffix(name, ")")
	if !starts || !ends || strings.ContainsAny(name, `/?[\`) {
		return ""
	}
	return name
}

// exceptionsTo gives the names that later rules of the same list, as "Read(!**/.env.example)", take
// out of a rule such as "Read(**/.env.*)". Claude Code's file tools honour those, and its sandbox does
// not. Ours must, or no worktree, clone or new package could hold an example.
func (a *Access) exceptionsTo(e Entry) string {
	if !a.enforced() || !a.linux() || !e.Value.Set() || !strings.Contains(anyDepthName(e.Value.Text(), "Read("), "*") {
		return ""
	}
	var names []string
	rules := e.Value.Parent.Children
	for _, later := range rules[slices.Index(rules, e.Value.Node)+1:] {
		if name := anyDepthName(later.Text(), "Read(!"); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, "/")
}

func (e Entry) excepts(name string) bool {
	return e.Except != "" && slices.ContainsFunc(strings.Split(e.Except, "/"), func(pattern string) bool { return rule.MatchStars(pattern, name) })
}

// depthIn is matchDepth less the entry's exceptions. Only "**/NAME" has any, so it may match again below one.
func (e Entry) depthIn(elements, names []string) int {
	if e.Except == "" {
		return matchDepth(elements, names)
	}
	for depth, name := range slices.Backward(names) {
		if rule.MatchStars(path.Base(e.Glob), name) && !e.excepts(name) {
			return depth + 1
		}
	}
	return 0
}

// isSpared reports whether a grant is needless, since exceptions already leave its file readable. A
// reopened file would keep the folders around hidden ones from being moved.
func (f *Files) isSpared(e Entry, real string) bool {
	return e.Glob == "" && config.Within(real, f.dir) && !f.disk().IsDir(real) &&
		slices.ContainsFunc(f.hidden.entries, func(denial Entry) bool { return denial.excepts(path.Base(real)) }) && f.Read(real).Allowed()
}
