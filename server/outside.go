package server

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"sandline/policy"
	"sandline/policy/message"
	"sandline/server/internal/workspace"
)

// outsideChanges tells the user when something other than the editor widens a boundary.
type outsideChanges struct {
	*session
	// reviewed holds each project's saved state as it was last looked at.
	reviewed map[workspace.Folder]*workspace.Project
	planted  map[workspace.Folder]bool
}

// meet takes a new project's present state as the one to compare with.
func (o *outsideChanges) meet(view *workspace.View) {
	if o.reviewed == nil {
		o.reviewed, o.planted = map[workspace.Folder]*workspace.Project{}, map[workspace.Folder]bool{}
	}
	for _, project := range view.Projects {
		if o.reviewed[project.Folder] == nil && !project.IsLoose() {
			o.reviewed[project.Folder] = project.Saved
		}
	}
}

// review speaks once of a change that several projects share.
func (o *outsideChanges) review(view *workspace.View) {
	before, told, hosts := o.reviewed, map[string]bool{}, o.expectedHosts()
	o.reviewed = map[workspace.Folder]*workspace.Project{}
	var planted []message.Message
	for _, project := range view.Projects {
		if project.IsLoose() {
			continue
		}
		now := project.Saved
		o.reviewed[project.Folder] = now
		if !o.planted[project.Folder] && o.workspace.Planted(project.Folder) {
			o.planted[project.Folder], planted = true, append(planted, message.Verbatim(view.NameOf(project)))
			continue
		}
		changed, own := o.changedFiles(before[project.Folder], now)
		if len(changed) == 0 {
			continue
		}
		earlier := before[project.Folder].Snapshot
		if len(own) > 0 {
			earlier = earlier.Apply(own)
		}
		changes := slices.DeleteFunc(now.DiffFrom(earlier).Changes, func(c policy.Change) bool {
			savedByUser := slices.ContainsFunc(hosts, func(host string) bool { return strings.Contains(c.Source.Rule, host) }) ||
				slices.ContainsFunc(own, func(edit policy.FileEdit) bool { return edit.File == c.Source.Location.File })
			return c.Direction == "narrowed" || savedByUser || told[c.Source.Location.File+c.Source.Rule]
		})
		for _, c := range changes {
			told[c.Source.Location.File+c.Source.Rule] = true
		}
		if len(changes) > 0 {
			o.announce(earlier, now, changed, changes)
		}
	}
	if len(planted) > 0 {
		o.advise(message.New("server.planted", message.ShortList("projects", planted)))
	}
}

// changedFiles lists the files that someone else has changed, and gives the user's own changes apart.
func (o *outsideChanges) changedFiles(before, now *workspace.Project) (theirs []string, own []policy.FileEdit) {
	if before == nil || before == now {
		return nil, nil
	}
	seen := map[string]bool{}
	for _, file := range slices.Concat(now.Files(), before.Files()) {
		switch was, is := before.Source(file.Path), now.Source(file.Path); {
		case seen[file.Path] || was.Text == is.Text:
		case o.workspace.ByUser(file.Path, is.Text):
			own = append(own, policy.FileEdit{File: file.Path, Text: is.Text})
		// A script is first read when a hook names it, and it is that hook that is new.
		case file.Kind != "script" || was.Path != "" && is.Path != "":
			theirs = append(theirs, file.Path)
		}
		seen[file.Path] = true
	}
	return theirs, own
}

func (o *outsideChanges) announce(before *policy.Snapshot, now *workspace.Project, changed []string, changes []policy.Change) {
	first := changes[0]
	var files []string
	for _, c := range changes {
		if slices.Contains(changed, c.Source.Location.File) && !slices.Contains(files, c.Source.Location.File) {
			files = append(files, c.Source.Location.File)
		}
	}
	if files == nil {
		files = changed
	}
	sentences := []message.Message{message.New("server.widened", message.ShortList("files", o.fileNames(files)), message.Part("change", describe(first)))}
	if first.Direction != "widened" {
		sentences[0] = message.New("server.changed", message.ShortList("files", o.fileNames(files)), message.Part("change", describe(first)))
	}
	if w := first.Witness; w != nil {
		sentences = append(sentences, message.New("server.witness",
			message.Code("call", cmp.Or(w.Argument(), w.Tool)), message.Text("before", first.Before.Text), message.Text("after", first.After.Text)))
	}
	if len(changes) > 1 {
		sentences = append(sentences, message.New("server.more-changes", message.ShortList("changes", namesOf(changes[1:]))))
	}

	var options []option
	if _, possible := now.TakeBack(before, files); possible {
		w := o.remember(&widening{before: before, after: now, files: files, changes: changes})
		options = append(options, option{message.New("server.undo"), func(ctx context.Context) error { return o.offerTakeBack(ctx, w) }})
	}
	if at := first.Source.Location; o.client.showsDocuments && now.Source(at.File).Exists {
		options = append(options, option{message.New("server.show"), func(ctx context.Context) error { return o.reveal(ctx, now.Folder, at) }})
	}
	o.advise(message.Join(sentences...), options...)
}

// describe gives a change as a sentence without its full stop, with the rule or server behind it.
func describe(c policy.Change) message.Message {
	summary := strings.TrimRight(c.Summary, ".。") // it may end with a whole sentence on a fault
	if c.Source.Rule == "" {
		return message.Verbatim(summary)
	}
	return message.New("server.change", message.Text("summary", summary), message.Text("rule", c.Source.Rule))
}

func namesOf(changes []policy.Change) (names []message.Message) {
	for _, c := range changes {
		name := message.Verbatim(c.Source.Rule)
		if c.Source.Rule == "" {
			name = describe(c)
		}
		if !slices.ContainsFunc(names, name.Equal) {
			names = append(names, name)
		}
	}
	return names
}

func (s *session) reveal(ctx context.Context, folder workspace.Folder, at policy.Location) error {
	view, _ := s.workspace.ViewWith(folder)
	location, exists := view.Location(at)
	if !exists {
		return nil
	}
	request := &protocol.ShowDocumentParams{URI: location.URI, Selection: &location.Range, TakeFocus: new(true)}
	return s.call(ctx, protocol.MethodWindowShowDocument, request, &protocol.ShowDocumentResult{})
}

// expectHost notes that a run is about to save a host at the user's wish, which is no news to them.
func (s *session) expectHost(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.savedHosts = append(s.savedHosts, host)
}

func (s *session) expectedHosts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.savedHosts)
}
