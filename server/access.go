package server

import (
	"context"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/dispatch"
	"sandline/server/internal/workspace"
)

const maxAccessPaths = 100_000

type accessParams struct {
	Paths []string `json:"paths"`
}

type pathAccess struct {
	Path   string `json:"path"`
	Access string `json:"access"`
	ruleAt
	Routes  []openRoute `json:"routes,omitzero"`
	Message string      `json:"message"`
}

// ruleAt is a setting with its place, or a default in words.
type ruleAt struct {
	Rule string `json:"rule"`
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

func ruleOf(source policy.Source) ruleAt {
	return ruleAt{source.Rule, source.Location.File, source.Location.Line}
}

type openRoute struct {
	Kind   string `json:"kind"`
	Status string `json:"status"`
	ruleAt
}

// access says what a sandboxed command may do with each path, under the saved settings of the project
// that holds it. The first workspace folder answers for any other path.
func (s *session) access(params *accessParams) (any, error) {
	if len(params.Paths) > maxAccessPaths {
		return nil, dispatch.Invalid("ask about at most %d paths at a time", maxAccessPaths)
	}
	view := s.workspace.View()
	return dispatch.Later(func(ctx context.Context) (any, error) {
		answers, projects := make([]pathAccess, len(params.Paths)), map[workspace.Folder]func(string) policy.PathAccess{}
		for i, given := range params.Paths {
			file, folder := s.pathArgument(given), s.workspace.FirstFolder()
			if given == "" || file == "" {
				return nil, dispatch.Invalid("%q is not a path on this machine", given)
			}
			if project, located := view.Governor(file); project != nil {
				file, folder = located, project.Folder
			}
			if projects[folder] == nil {
				projects[folder] = s.loadSaved(folder).PathAccess(s.trusts(folder))
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			answers[i] = s.describeAccess(given, projects[folder](file))
		}
		return answers, nil
	}), nil
}

func (s *session) describeAccess(path string, found policy.PathAccess) pathAccess {
	answer := pathAccess{Path: path, Access: found.Access, ruleAt: ruleOf(found.Source), Message: s.quote(message.EscapeForEditor(found.Text))}
	for _, route := range found.Routes {
		answer.Routes = append(answer.Routes, openRoute{route.Kind, route.Status, ruleOf(route.Source)})
	}
	return answer
}
