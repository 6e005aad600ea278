package policy

import (
	"net/url"
	"path"
	"slices"
	"strconv"

	"sandline/policy/credential"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decide"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/session"
	"sandline/policy/internal/shell"
	"sandline/policy/message"
)

// confined judges calls under "sandline claude", where Claude Code's verdict is only the first of two.
type confined struct {
	settings *config.Settings
	engine   *decide.Engine
	tools    *grant.Access
}

func newConfined(s *config.Settings) confined {
	c := confined{settings: s, engine: decide.For(s)}
	c.tools = c.accessOf(grant.ClaudeItself)
	return c
}

func (c confined) accessOf(subject grant.Subject, names ...string) *grant.Access {
	return grant.For(c.settings, grant.Profile{Subject: subject, Names: names, Trusted: !c.settings.Untrusted})
}

func (c confined) decide(call decide.Call) decide.Verdict {
	v := c.engine.Decide(call)
	subject, _ := call.Input[rule.PrimaryParameter(call.Tool)].(string)
	switch {
	case v.Decision.Refused() || subject == "":
	case call.Tool == "Bash":
		return c.place(call, v)
	case call.Tool == "WebFetch":
		if address, err := url.Parse(subject); err == nil {
			port, _ := strconv.Atoi(address.Port())
			if port == 0 {
				port = 443 // the tool turns http:// into https://
			}
			return limited(v, c.tools.Hosts().Connect(address.Hostname(), port, ""))
		}
	case call.Tool == "Read" || call.Tool == "Grep" || call.Tool == "Glob":
		return limited(v, c.tools.Files().Read(c.path(subject)))
	case call.Tool != "PowerShell":
		file := c.path(subject)
		sandbox := c.tools.Files().Write(file)
		if sandbox.Grant != "" && c.settings.Disk.IsDir(path.Dir(file)) && path.Dir(file) != c.settings.Home {
			sandbox.Decision = decide.Ask // whether to add the folder
		}
		return limited(v, sandbox)
	}
	return v
}

func (c confined) path(name string) string { return c.settings.Locate(c.settings.Dir, name) }

// limited lets the sandbox overrule Claude Code.
func limited(v decide.Verdict, sandbox grant.Verdict) decide.Verdict {
	if sandbox.Allowed() {
		return v
	}
	why := message.New("secrets.sandbox-refuses", message.Part("setting", sandbox.Message()))
	if v.Decision = sandbox.Decision; v.Decision == decide.Ask {
		why = message.New("secrets.sandbox-asks", message.Part("setting", sandbox.Message()))
	}
	v.Because = append([]decide.Reason{{Message: why, Source: sandbox.Value}}, v.Because...)
	return v
}

// place says where a command runs: inside, unless a person lets it out.
func (c confined) place(call decide.Call, v decide.Verdict) decide.Verdict {
	limit, _ := c.engine.RetryLimit()
	leaves := session.Leaves(c.settings, call) || call.Input[decide.RetryParameter] == true && limit != decide.Deny
	v.Because = slices.DeleteFunc(slices.Clone(v.Because), func(r decide.Reason) bool { return !leaves && r.Message.Equal(v.Placement.Message) })
	if v.Sandboxed = !leaves; leaves {
		v.Decision = decide.Ask
		v.Because = append([]decide.Reason{{Message: message.New("secrets.person-lets-out")}}, v.Because...)
	} else {
		v.Because = append(v.Because, decide.Reason{Message: message.New("secrets.runs-inside")})
	}
	return v
}

// remarks say what a call finds in place of the files and variables that it names.
func (c confined) remarks(call decide.Call) (remarks []decide.Reason) {
	line, _ := call.Input[rule.PrimaryParameter(call.Tool)].(string)
	if call.Tool == "Read" {
		return c.copiesAmong(c.tools, []string{c.path(line)})
	} else if call.Tool != "Bash" {
		return nil
	}
	names := session.CommandNames(c.settings, line)
	access, files := c.accessOf(grant.ClaudeChild, names...), c.filesIn(line)
	remarks = c.copiesAmong(access, files)
	for _, file := range files {
		copied := slices.ContainsFunc(access.Copies(), func(other grant.Copy) bool { return other.Path == file })
		if verdict := access.Files().Read(file); !verdict.Allowed() && !copied && c.settings.Disk.Exists(file) {
			hidden := message.New("secrets.file-hidden", message.Code("file", c.settings.Short(file)), message.Part("setting", verdict.Message()))
			remarks = append(remarks, decide.Reason{Message: hidden, Source: verdict.Value})
		}
	}
	for _, g := range ownfile.Grants(c.settings) {
		if slices.Contains(names, g.For) && len(g.Read) > 0 {
			targets := message.Each(g.Read, func(v config.Value) message.Message { return message.Quoted(v.Text()) })
			remarks = append(remarks, decide.Reason{Message: message.New("secrets.command-reads", message.List("files", targets)), Source: g.Read[0]})
		}
	}
	for _, v := range access.UserVariables() {
		if credential.Mentions(line, v.Name) {
			remarks = append(remarks, decide.Reason{Message: describeVariable(v)})
		}
	}
	return remarks
}

func (c confined) filesIn(line string) (files []string) {
	for _, command := range shell.Parse(line, shell.Place{Home: c.settings.Home}).Commands {
		words := slices.Clone(command.Words)
		for _, redirect := range command.Redirects {
			words = append(words, redirect.Target)
		}
		for _, word := range words {
			if file := c.path(word.Value); !word.Dynamic && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

func (c confined) copiesAmong(access *grant.Access, files []string) (remarks []decide.Reason) {
	for _, shown := range access.Copies() {
		if slices.Contains(files, shown.Path) {
			remarks = append(remarks, decide.Reason{Message: reach.DescribeCopy(c.settings, shown)})
		}
	}
	return remarks
}

func describeVariable(v grant.SecretVariable) message.Message {
	switch {
	case v.Visible:
		return message.New("secrets.variable-visible", message.Code("name", v.Name))
	case len(v.Holes[0].Hosts) > 0:
		return reach.DescribeUse(v.Holes[0].Secret)
	}
	return message.New("secrets.variable-withheld", message.Code("name", v.Name))
}
