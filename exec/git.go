package exec

import (
	"path"
	"slices"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/remote"
	"sandline/platform/plan"
	"sandline/policy/boundary"
)

// followGit gives the denials for submodules, worktrees and hook folders that
// have appeared since the sandbox opened.
func (l *launch) followGit() plan.Followed {
	found := l.boundary.GitDenials()
	if open := l.huskyFolder.Load(); open != nil {
		for gitDir, denials := range found.WriteDenied {
			found.WriteDenied[gitDir] = slices.DeleteFunc(denials, func(denial plan.Path) bool { return denial.Path == *open })
		}
	}
	l.gitDenials.Store(&found)
	followed := plan.Followed{Files: found.Files, Folders: found.Folders}
	for gitDir, denials := range found.WriteDenied {
		for _, denial := range denials {
			followed.DenyWrite = append(followed.DenyWrite, plan.LateDenial{Path: denial.Path, Tag: denial.Tag, UnlessMade: gitDir})
		}
	}
	return followed
}

// judgeWrite is the boundary's answer, with the denials of followGit added.
func (l *launch) judgeWrite(path string) boundary.Access {
	if found := l.gitDenials.Load(); found != nil {
		for _, denials := range found.WriteDenied {
			for _, denial := range denials {
				if strings.HasPrefix(path+"/", denial.Path+"/") {
					return boundary.Access{Decision: boundary.Deny, Source: l.boundary.SourceOf(denial.Tag)}
				}
			}
		}
	}
	return l.boundary.Write(path)
}

// keepGitInCheckout stops git at a hidden .git. It would go on upwards, and commit in the repository around this one.
func (l *launch) keepGitInCheckout(env *environ.List) {
	if root, _ := l.boundary.Settings().Checkout(); root != "" && l.boundary.Read(root+"/.git").Decision != boundary.Allow {
		env.Set("GIT_CEILING_DIRECTORIES", path.Dir(root))
	}
}

// leaveUpkeepToTheUser turns off git's automatic gc. It runs detached, so it would be ended with each
// command and begun again by the next.
func leaveUpkeepToTheUser(env *environ.List) {
	remote.Configure(env, "gc.auto", "0")
	remote.Configure(env, "maintenance.auto", "false")
}
