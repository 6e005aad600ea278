package diff

import (
	"maps"
	"slices"

	"sandline/policy/internal/config"
	"sandline/policy/message"
)

// starts lists the workflows' starts of Claude Code by file, job and place in the job.
func (s side) starts() map[string]*config.Workflow {
	all := map[string]*config.Workflow{}
	for _, w := range s.Workflows() {
		name := w.At.File.Path + " " + w.Job.Name()
		for all[name] != nil {
			name += "+"
		}
		all[name] = w
	}
	return all
}

// compareWorkflows compares who can start Claude Code in CI, and what it may do there.
func (c *comparison) compareWorkflows() {
	was, is := c.before.starts(), c.after.starts()
	for _, name := range slices.Sorted(maps.Keys(is)) {
		before, after := was[name], is[name]
		under := &comparison{found: c.found, after: newSide(c.after.StartedWith(after.Flags))}
		if before == nil {
			c.note(item{key: name, subject: after.Job.Name(), at: after.At}, meaning{Widened, message.New("diff.workflow-added")}, false)
			under.before, under.only = newSide(c.after.StartedWith(config.Flags{})), Widened
		} else {
			c.compareItems(triggers(name, before), triggers(name, after))
			under.before = newSide(c.before.StartedWith(before.Flags))
		}
		under.compareSessions()
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if w := was[name]; is[name] == nil {
			c.note(item{key: name, subject: w.Job.Name(), at: w.At}, meaning{Narrowed, message.New("diff.workflow-removed")}, true)
		}
	}
}

// triggers are what decides who can start a workflow's Claude Code.
func triggers(name string, w *config.Workflow) []item {
	more, fewer := meaning{Widened, message.New("diff.workflow-more")}, meaning{Narrowed, message.New("diff.workflow-fewer")}
	var items []item
	for _, event := range w.Events {
		items = append(items, listed(name+event.Text(), "on: "+event.Text(), event, more, fewer))
	}
	if w.Outsiders.Set() {
		items = append(items, listed(name+w.Outsiders.Canonical(), w.Outsiders.Name()+": "+w.Outsiders.Text(), w.Outsiders, more, fewer))
	}
	if w.Action != "claude-code-action" { // which alone checks who is asking
		items = append(items, listed(name, w.At.Text(), w.At, more, fewer))
	}
	for _, condition := range []config.Value{w.Job.At("if"), w.Step.At("if")} {
		if condition.Set() {
			items = append(items, listed(name+condition.Canonical(), "if: "+condition.Text(), condition, meaning{}, meaning{Changed, message.New("diff.workflow-condition")}))
		}
	}
	return items
}
