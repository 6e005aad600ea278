package exec

import (
	"strings"

	"sandline/platform"
	"sandline/policy"
)

// followGit gives the denials for submodules, worktrees and hook folders that
// have appeared since the sandbox opened.
func (l *launch) followGit() platform.Followed {
	found := l.boundary.GitDenials()
	l.gitDenials.Store(&found)
	followed := platform.Followed{Files: found.Files, Folders: found.Folders}
	for gitDir, denials := range found.WriteDenied {
		for _, denial := range denials {
			followed.DenyWrite = append(followed.DenyWrite, platform.LateDenial{Path: denial.Path, Tag: denial.Source.String(), UnlessMade: gitDir})
		}
	}
	return followed
}

// judgeWrite is the boundary's answer, with the denials of followGit added.
func (l *launch) judgeWrite(path string) policy.Access {
	if found := l.gitDenials.Load(); found != nil {
		for _, denials := range found.WriteDenied {
			for _, denial := range denials {
				if strings.HasPrefix(path+"/", denial.Path+"/") {
					return policy.Access{Decision: "deny", Source: denial.Source}
				}
			}
		}
	}
	return l.boundary.Write(path)
}
