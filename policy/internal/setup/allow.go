package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/example"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

// An opening is one path or host, as the sandbox and the agent's tools each see it.
type opening struct {
	// name is the target as it is shown, and file its path if it is one.
	name, file string
	// sandbox gives the sandbox's verdict, and entry what goes in its list at key.
	sandbox func(s *config.Settings, trusted bool) grant.Verdict
	key     string
	entry   func(*config.File) string
	// call is a tool's use of the target, and rule allows it. Without a rule, no tool applies.
	call decide.Call
	rule func(*config.File) string
	// create is set for a folder that must be made first.
	create bool
	notes  []message.Message
}

// Allow opens a path or host to sandboxed commands and to the agent's tools. Unless a scope is
// given it writes to the local settings or, where those would not count, to the user's.
func Allow(s *config.Settings, r Request) (amend.Change, error) {
	files, err := filesFor(s, r)
	if err = cmp.Or(err, r.checkOptions()); err != nil {
		return amend.Change{}, err
	}
	switch {
	case r.Action == "cache":
		return allowCache(s, r, files[0])
	case r.Action == "push":
		return allowPush(s, r)
	case r.Action == "secret":
		return allowSecret(s, r)
	case r.For != "":
		return allowNamed(s, r)
	}
	o, err := openingOf(s, r)
	if err != nil {
		return amend.Change{}, err
	}
	if r.CommandsOnly {
		o.rule = nil
	}
	var refusal error
	for _, f := range files {
		change, err := o.openIn(s, f, r.Trusted)
		if err != nil {
			refusal = err
			continue
		}
		change.Notes = append(change.Notes, o.notes...)
		risks := risksOf(s, r.Action, o.file, change.Edit)
		if len(risks) > 0 && !r.Force {
			refusal = riskError(o.name, risks)
			continue
		}
		if change.Notes = append(change.Notes, risks...); changes(change) {
			change.Notes = append(change.Notes, notesOn(s, r, f, change)...)
		}
		if changes(change) || !o.sandbox(s, r.Trusted).Allowed() {
			change = vouched(s, change, f, r.Trusted)
		}
		change.ID, change.Title = "allow-"+r.Action, message.Keyed("setup.allow", r.Action, message.Text("target", o.name), message.Text("file", s.Short(f.Path)))
		return change, nil
	}
	return amend.Change{}, refusal
}

func riskError(target string, risks []message.Message) error {
	return message.New("setup.risky", message.Text("target", target), message.Sentences("risks", risks)).Err()
}

func deniedError(s *config.Settings, target string, by config.Value) error {
	return message.New("setup.denied", message.Text("target", target), message.Part("why", cite(s, grant.Origin{Value: by}))).Err()
}

func changes(c amend.Change) bool {
	var draft config.Draft
	c.Edit(&draft)
	return len(draft.Edits()) > 0
}

// filesFor lists the files to try, in order.
func filesFor(s *config.Settings, r Request) ([]*config.File, error) {
	if err := CheckLoaded(s); err != nil {
		return nil, err
	}
	local, user := amend.FirstFile(s, config.Local), amend.FirstFile(s, config.User)
	switch {
	case r.Scope == "managed":
		return nil, message.New("setup.no-scope", message.Text("scope", r.Scope)).Err()
	case r.Scope != "" || user == nil:
		f, err := fileNamed(s, cmp.Or(r.Scope, "local"))
		return []*config.File{f}, err
	case local != nil && (r.Trusted || isTrusted(s) || ownfile.TrustsAny(s)):
		return []*config.File{local, user}, nil
	}
	return []*config.File{user}, nil
}

func notesOn(s *config.Settings, r Request, f *config.File, change amend.Change) (notes []message.Message) {
	if r.Scope == "" && f.Scope == config.User {
		notes = append(notes, message.New("setup.went-to-user"))
	}
	if needsSandbox(s, change) {
		notes = append(notes, message.New("setup.only-for-run"))
	}
	return notes
}

func allowCache(s *config.Settings, r Request, f *config.File) (amend.Change, error) {
	t, found := toolchain.Named(r.Target)
	if !found {
		return amend.Change{}, unknownToolchain(r.Target)
	}
	change := together([]amend.Change{caches(s, []toolchain.Toolchain{t}, f, !decide.For(s).SandboxOn() && amend.TakesRules(s, f))})
	change.Notes = append(change.Notes, notesOn(s, r, f, change)...)
	change = vouched(s, change, f, r.Trusted)
	change.ID, change.Title = "allow-cache", message.Keyed("setup.allow", "cache", message.Text("target", t.Name), message.Text("file", s.Short(f.Path)))
	return change, nil
}

func openingOf(s *config.Settings, r Request) (opening, error) {
	switch r.Action {
	case "connect":
		if isSocket(r.Target) {
			return socketOpening(s, r.Target)
		}
		return hostOpening(r.Target)
	case "read", "write":
		return pathOpening(s, r)
	}
	return opening{}, message.New("setup.bad-action", message.Code("action", r.Action)).Err()
}

func hostOf(target string) (grant.HostPattern, error) {
	text := target
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text, _, _ = strings.Cut(rest, "/")
		text = text[strings.LastIndexByte(text, '@')+1:]
	}
	host, valid := example.HostEntry(text)
	if !valid {
		return host, message.New("setup.bad-host", message.Code("host", target)).Err()
	}
	return host, nil
}

func hostOpening(target string) (opening, error) {
	host, err := hostOf(target)
	probe := example.Probe.Host(host.Name)
	o := opening{
		name: host.String(), key: hostsKey, entry: func(*config.File) string { return host.String() }, call: example.Fetch(probe, 0),
		sandbox: func(s *config.Settings, trusted bool) grant.Verdict {
			return sandboxOf(s, trusted).Hosts().Connect(probe, cmp.Or(host.Port, 443), decide.DefaultMode)
		},
	}
	if host.Port == 0 { // a WebFetch rule would open every port
		o.rule = func(*config.File) string { return example.HostRule(host.Name) }
	}
	return o, err
}

func pathOpening(s *config.Settings, r Request) (opening, error) {
	file, folder, err := pathOf(s, r.Target)
	if err != nil {
		return opening{}, err
	}
	file = withoutLinks(s, file)
	missing := !s.Disk.Exists(file)
	// A guess is harmless unless the folder would be made, where a file of that name could then never be.
	makes := r.Action == "write" && !config.Within(file, s.Dir)
	folder = folder || missing && hasNoExtension(file) && (!makes || !isMissingFile(s, file))
	probe, tool := file, "Read"
	if folder {
		probe = path.Join(file, example.AnyFile)
	}
	o := opening{
		name: s.Short(file), file: file, key: "sandbox.filesystem.allowRead",
		entry:   func(f *config.File) string { return amend.PlaceOf(s, f, file).Entry() },
		sandbox: func(s *config.Settings, trusted bool) grant.Verdict { return sandboxOf(s, trusted).Files().Read(probe) },
	}
	if r.Action == "write" {
		tool, o.key, o.create = "Edit", writeKey, missing && folder && makes
		o.sandbox = func(s *config.Settings, trusted bool) grant.Verdict { return writeVerdict(s, trusted, file, probe) }
		if v := o.sandbox(s, true); missing && !folder && v.Default == grant.WritesClosed && s.OS == "linux" {
			return o, message.New("setup.missing-file", message.Text("path", o.name)).Err()
		}
	}
	o.call = example.File(tool, probe)
	o.rule = func(f *config.File) string { return amend.PlaceOf(s, f, file).Rule(tool, folder) }
	return o, nil
}

func hasNoExtension(file string) bool { return path.Ext(path.Base(file)[1:]) == "" }

// isMissingFile reports whether an absolute target is missing and may be meant as a file. A name with
// no extension in a place such as ~/.cache is taken for a program's folder.
func isMissingFile(s *config.Settings, target string) bool {
	parent := path.Dir(target)
	programsFolder := isSharedFolder(s, target) || hasNoExtension(target) && isSharedFolder(s, parent) && !config.Within(s.Home, parent)
	return s.OS == "linux" && !strings.HasSuffix(target, "/") && !s.Disk.Exists(target) && !programsFolder
}

// writeVerdict is the sandbox's verdict once a missing folder has been made.
func writeVerdict(s *config.Settings, trusted bool, file, probe string) grant.Verdict {
	v := sandboxOf(s, trusted).Files().Write(probe)
	if v.Default == grant.WritesClosed && !s.Disk.Exists(file) {
		return grant.For(s, grant.Profile{Subject: grant.ClaudeCommand, Trusted: trusted}).Files().Write(probe)
	}
	return v
}

// openIn writes to one file what each side lacks, and fails if the target would stay closed.
func (o opening) openIn(s *config.Settings, f *config.File, trusted bool) (amend.Change, error) {
	toolVerdict := func(s *config.Settings) decide.Verdict {
		if o.rule == nil {
			return decide.Verdict{}
		}
		return decide.For(s).Decide(example.In(decide.DefaultMode, o.call))
	}
	// A grant that the user has for themselves does nothing for teammates.
	lacks := func(allowed bool, by config.Value) bool {
		return !allowed || by.Set() && by.File != f && by.File.Scope != config.Managed && f.Scope != config.Local
	}
	box, tool := o.sandbox(s, trusted), toolVerdict(s)
	trusted = trusted || f.Scope.InRepository() // what is written there is vouched for
	addEntry := lacks(box.Allowed(), box.Value)
	addRule := o.rule != nil && amend.TakesRules(s, f) && lacks(tool.Decision == decision.Allow, tool.Because[0].Source)
	change := amend.Change{Edit: func(d *config.Draft) {
		if addEntry {
			d.Append(f, o.key, o.entry(f))
		}
		if addRule {
			d.Append(f, amend.ListOf(rule.Allow), o.rule(f))
		}
	}}
	change.Grants = []string{ownfile.Claim(o.key, o.entry(f))}
	if o.rule != nil {
		change.Grants = append(change.Grants, ownfile.Claim(amend.ListOf(rule.Allow), o.rule(f)))
	}
	if o.create {
		change.Folders = []string{o.file}
	}
	// With the sandbox off, an entry under "sandbox" earns a warning, and the rule alone may do.
	if addEntry && addRule && !decide.For(s).SandboxOn() {
		addEntry = false
		addEntry = !o.sandbox(amend.After(s, change.Edit), trusted).Allowed()
	}
	after := amend.After(s, change.Edit)
	if box = o.sandbox(after, trusted); !box.Allowed() {
		return amend.Change{}, o.refusal(after, f, box)
	}
	if tool = toolVerdict(after); o.rule == nil || tool.Decision == decision.Allow {
		return change, nil
	}
	why := tool.Because[0].Message
	if by := tool.Because[0].Source; by.Set() {
		why = cite(after, grant.Origin{Value: by})
	}
	if tool.Decision.Refused() {
		return amend.Change{}, message.New("setup.denied", message.Text("target", o.name), message.Part("why", why)).Err()
	}
	addEntry, addRule = addEntry || !o.sandbox(s, trusted).Allowed(), false // the rule would approve nothing
	change.Notes = []message.Message{message.New("setup.tool-still-asks", message.Part("why", why))}
	return change, nil
}

func (o opening) refusal(after *config.Settings, f *config.File, v grant.Verdict) error {
	target, why := o.name, cite(after, v.Origin)
	switch {
	case slices.Contains([]grant.Default{grant.WritesClosed, grant.UnlistedHost, grant.CredentialStore}, v.Default):
		return message.New("setup.no-effect", message.Text("target", target), message.Text("file", after.Short(f.Path))).Err()
	case v.Value.Set():
		return deniedError(after, target, v.Value)
	}
	return message.New("setup.never", message.Text("target", target), message.Part("why", why)).Err()
}
