package config

import (
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/flags"
	"sandline/policy/internal/frontmatter"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/yamltree"
	"sandline/policy/message"
)

// A Workflow is one start of Claude Code in a GitHub Actions workflow. Settings.StartedWith(Flags)
// gives the settings that it runs under.
type Workflow struct {
	// Events are the names under "on".
	Events []Value
	// Job and Step are the objects that hold it, and At the "uses" or the command.
	Job, Step, At Value
	// Action is "claude-code-action", which by default answers only people who may write to the
	// repository; "claude-code-base-action", which checks nobody; or "" for a call of the program.
	Action string
	// Outsiders is the input that lets others start claude-code-action, if any.
	Outsiders Value
	Flags     Flags
	// Plugins are those that the action installs, one name each.
	Plugins []Value
	// FormLabels are the labels that the repository's issue and discussion forms add for whoever fills one in.
	FormLabels []string
}

// Workflows lists those of the repository.
func (s *Settings) Workflows() []*Workflow { return s.found(WorkflowFile).workflows }

// maxWorkflowSize is more than GitHub itself accepts.
const maxWorkflowSize = 1 << 20

func parseWorkflow(f *File) {
	if f.Status = Loaded; !strings.Contains(f.Text, "claude") && !usesLocalAction(f.Text) {
		return
	}
	if len(f.Text) > maxWorkflowSize {
		f.ReadError = tooLarge(maxWorkflowSize)
	} else if root, err := yamltree.Parse(f.Text, 0, len(f.Text)); err != nil {
		f.ReadError = err
	} else {
		f.Tree = &jsontree.Tree{Root: root}
	}
}

func usesLocalAction(text string) bool {
	for _, after := range strings.Split(text, "uses:")[1:] {
		if strings.HasPrefix(strings.TrimLeft(after, " \t\"'"), "./") {
			return true
		}
	}
	return false
}

func findWorkflows(f *finder) {
	if f.LooseFile != "" {
		if f.LooseKind == WorkflowFile {
			f.addWorkflows(f.open(f.LooseFile, WorkflowFile, Project))
		}
		return
	}
	// A workflow starts Claude Code at the root, so it is no part of a project further down.
	dir := path.Join(f.Dir, ".github/workflows")
	for _, name := range f.list(dir) {
		if extension := path.Ext(name); extension == ".yml" || extension == ".yaml" {
			f.addWorkflows(f.open(path.Join(dir, name), WorkflowFile, Project))
		}
	}
}

func (f *finder) addWorkflows(file *File) {
	on := file.Value("on")
	events := on.List()
	for _, member := range on.Members() {
		events = append(events, Value{file, member.Key})
	}
	if on.Is(jsontree.String) {
		events = []Value{on}
	}
	for _, job := range valuesIn(file, file.Value("jobs").Members()) {
		for _, step := range f.withLocalActions(job.At("steps").List(), map[string]bool{}) {
			for _, w := range f.startsIn(step) {
				w.Events, w.Job, w.Step = events, job, step
				f.workflows = append(f.workflows, w)
				if strings.Contains(job.Get("if").Text()+step.Get("if").Text(), "label") {
					w.FormLabels = f.formLabels()
				}
				for _, plugin := range w.Plugins {
					f.miss(plugin, message.New("source.workflow-plugin", message.Code("plugin", plugin.Str), message.Code("file", f.Short(plugin.File.Path))))
				}
				for _, word := range w.Flags.Unknown {
					f.miss(word, message.New("source.unknown-workflow-flag", message.Code("flag", word.Str), message.Code("file", f.Short(word.File.Path))))
				}
			}
		}
	}
}

// withLocalActions adds the steps of the repository's own composite actions to the steps that use them.
func (f *finder) withLocalActions(steps []Value, seen map[string]bool) []Value {
	for _, step := range steps {
		dir := step.Get("uses").Text()
		if !strings.HasPrefix(dir, "./") || seen[path.Clean(dir)] || f.LooseFile != "" {
			continue
		}
		seen[path.Clean(dir)] = true
		for _, name := range []string{"action.yml", "action.yaml"} {
			action := f.open(path.Join(f.Dir, dir, name), WorkflowFile, Project)
			steps = append(steps, f.withLocalActions(action.Value("runs.steps").List(), seen)...)
		}
	}
	return steps
}

func (f *finder) startsIn(step Value) []*Workflow {
	uses, _, _ := strings.Cut(strings.ToLower(step.Get("uses").Text()), "@")
	switch {
	case strings.HasSuffix(uses, "/claude-code-action"):
		return []*Workflow{actionIn(step, "claude-code-action")}
	case strings.HasSuffix(uses, "/claude-code-base-action") || strings.HasSuffix(uses, "/claude-code-action/base-action"):
		return []*Workflow{actionIn(step, "claude-code-base-action")}
	}
	script := step.At("run")
	if !strings.Contains(script.Text(), "claude") {
		return nil
	}
	calls, err := flags.Calls(script.Str)
	if err != nil {
		f.missFile(script, script.File.Path, message.Of(err))
	}
	var starts []*Workflow
	in := jsontree.Locate(script.File.Text, script.Node)
	for _, call := range calls {
		words, _ := flags.Words(call, in)
		w := &Workflow{At: Value{script.File, words[0]}, Flags: flagsOf(script.File, words[1:])}
		for _, word := range flags.Operands(words[1:]) {
			// In quotes it is one word, the prompt. Without them, or as an array, it may be any flags.
			if strings.HasPrefix(word.Str, "$") && (!strings.Contains(call, `"`+word.Str) && !strings.Contains(call, "'"+word.Str) || strings.Contains(word.Str, "@")) {
				w.Flags.Unknown = append(w.Flags.Unknown, Value{script.File, word})
			}
		}
		starts = append(starts, w)
	}
	return starts
}

func actionIn(step Value, action string) *Workflow {
	w, with := &Workflow{At: step.At("uses"), Action: action}, step.At("with")
	if args := with.At("claude_args"); args.Is(jsontree.String) {
		w.Flags = ParseFlags(args)
	}
	// The action's first version took these as inputs of their own.
	if tools := with.At("allowed_tools"); strings.Contains(tools.Text(), "${{") && !strings.Contains(tools.Text(), "(") || strings.HasPrefix(tools.Text(), "${{") {
		w.Flags.Unknown = append(w.Flags.Unknown, tools)
	} else {
		w.Flags.AllowedTools = slices.Concat(w.Flags.AllowedTools, toolsIn(tools))
	}
	w.Flags.DisallowedTools = slices.Concat(w.Flags.DisallowedTools, toolsIn(with.At("disallowed_tools")))
	input := func(name string) Value {
		if v := with.At(name); strings.HasPrefix(v.Text(), "${{") {
			w.Flags.Unknown = append(w.Flags.Unknown, v)
		} else if v.Text() != "" {
			return v
		}
		return Value{}
	}
	w.Flags.ActionSettings = input("settings")
	if plugins := input("plugins"); plugins.Set() {
		in := jsontree.Locate(plugins.File.Text, plugins.Node)
		for name := range strings.FieldsSeq(plugins.Str) {
			w.Plugins = append(w.Plugins, Value{plugins.File, in.Next(name)})
		}
	}
	if servers := input("mcp_config"); servers.Set() {
		w.Flags.MCPConfigs = append(w.Flags.MCPConfigs, servers)
	}
	if users := with.At("allowed_non_write_users"); users.Text() != "" {
		if w.Outsiders = users; strings.Contains(users.Str, "${{") && !w.AdmitsAnyone() {
			w.Flags.Unknown = append(w.Flags.Unknown, users)
		}
	} else if bots := with.At("allowed_bots"); strings.TrimSpace(bots.Text()) == "*" {
		w.Outsiders = bots
	}
	return w
}

// AdmitsAnyone reports whether Outsiders lets everyone in: by a "*", or by naming whoever started the run.
func (w *Workflow) AdmitsAnyone() bool {
	return slices.ContainsFunc([]string{"*", "github.actor", "triggering_actor", ".login"}, func(word string) bool { return strings.Contains(w.Outsiders.Text(), word) })
}

// formLabels reads "labels" from each form, and from the front matter of each template in Markdown.
func (f *finder) formLabels() (labels []string) {
	for _, dir := range []string{path.Join(f.Dir, ".github/ISSUE_TEMPLATE"), path.Join(f.Dir, ".github/DISCUSSION_TEMPLATE")} {
		for _, name := range f.list(dir) {
			text, _ := f.stored(path.Join(dir, name)) // GitHub cannot use a form that does not read either
			text, _ = jsontree.Decode(text)
			f.probed = append(f.probed, path.Join(dir, name))
			var form *jsontree.Node
			if path.Ext(name) == ".md" {
				form = frontmatter.Remembered(text).Fields
			} else if len(text) <= maxWorkflowSize {
				form, _ = yamltree.Parse(text, 0, len(text))
			}
			for _, label := range append(form.Get("labels").Items(), form.Get("labels")) {
				for name := range strings.SplitSeq(label.Text(), ",") {
					if name = strings.TrimSpace(name); name != "" {
						labels = append(labels, name)
					}
				}
			}
		}
	}
	return labels
}
