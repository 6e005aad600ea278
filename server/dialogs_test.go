package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
)

const showMessageRequest = "window/showMessageRequest"

// An unanswered is a request of the server's that the editor has left open.
type unanswered struct {
	id      jsonrpc2.ID
	method  string
	params  string
	Message string
	Actions []struct{ Title string }
}

// awaitQuestion takes the oldest open request that holds text.
func (e *editor) awaitQuestion(text string) (q unanswered) {
	e.t.Helper()
	e.await(func() string { return fmt.Sprintf("a question with %q among %v", text, e.pending) }, func() bool {
		i := slices.IndexFunc(e.pending, func(q unanswered) bool { return strings.Contains(q.params, text) })
		if i >= 0 {
			q = e.pending[i]
			e.pending = slices.Delete(e.pending, i, i+1)
		}
		return i >= 0
	})
	e.must(json.Unmarshal([]byte(q.params), &q))
	return q
}

func (e *editor) reply(q unanswered, result any) {
	e.write(jsonrpc2.NewResponse(q.id, encode(result), nil))
}

func (e *editor) pick(q unanswered, title string) { e.reply(q, object{"title": title}) }

func (e *editor) awaitWithdrawal(q unanswered) {
	e.t.Helper()
	number, _ := q.id.Number()
	e.awaitMessage("$/cancelRequest", fmt.Sprintf(`"id":%d}`, number))
}

func (e *editor) awaitText(name, part string) {
	e.t.Helper()
	eventually(e.t, func() error {
		if text := e.text(name); !strings.Contains(text, part) {
			return fmt.Errorf("no %q in %s: %s", part, name, text)
		}
		return nil
	})
}

type projectStatus struct {
	URI, Name, Summary string
	Sandbox, Unsaved   bool
	Errors, Hooks      int
	Unread             []string
	Problem            *location
}

// awaitStatus waits until the latest status of a project meets a condition.
func (e *editor) awaitStatus(name string, met func(projectStatus) bool) (status projectStatus) {
	e.t.Helper()
	e.await(func() string { return fmt.Sprintf("a status of %s among %s", name, e.received["sandline/status"]) }, func() bool {
		all := e.received["sandline/status"]
		if len(all) == 0 {
			return false
		}
		return slices.ContainsFunc(decode[struct{ Projects []projectStatus }](all[len(all)-1]).Projects, func(p projectStatus) bool {
			status = p
			return p.Name == name && met(p)
		})
	})
	return status
}

func anyStatus(projectStatus) bool { return true }
