package claudetest

import (
	"strings"
	"testing"

	"sandline/cmd/internal/dev/planted"
	"sandline/policy/conformance/claude"
)

func TestNoPlantedSecretReachesTheModel(t *testing.T) {
	t.Parallel()
	const inSettings = "k7-VALUE-4417-VALUE-4417"
	const granted, servers = "VALUE-8830-VALUE-8830", "VALUE-5521-VALUE-5521"
	m := newMachine(t, files{
		"search":                  "#!/bin/bash\n{ " + planted.Search + "; } >\"found-$1\"\necho \"$1 has $OWN_TOKEN\"\n",
		"~/.claude/settings.json": `{"env": {"SHOP_TOKEN": "` + inSettings + `"}}`,
		".env":                    "DB_PASSWORD=" + granted + "\n",
		"app":                     "#!/bin/sh\n. ./.env\necho ${#DB_PASSWORD} >length\nprintf 'cannot connect with '; echo $DB_PASSWORD | tee log >&2\n",
		".mcp.json":               `{"mcpServers": {"db": {"command": "./search", "args": ["server"], "env": {"OWN_TOKEN": "${OWN_TOKEN}"}}}}`,
		".claude/settings.json": `{"enableAllProjectMcpServers": true, "permissions": {"deny": ["Read(**/.env)"]},
			"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "./search hook # needs $OWN_TOKEN"}]}]}}`,
	})
	m.outside("sandline allow read .env --for command:./app")
	secrets := planted.New(1, home)
	m.check(m.Write(secrets.Files))
	m.Env = append(append(m.Env, secrets.Env...), "OWN_TOKEN="+servers)
	model := m.serve(
		claude.Bash("./search command; tail -c 20000 found-command"), claude.Bash("./app"), claude.Bash("cat log; ./app; rev <.e''nv"),
		read(home+"/.npmrc"), read(home+"/.bashrc"), read(home+"/.codex/auth.json"), read("/proc/self/environ"), read("/proc/thread-self/environ"),
		claude.Bash("ln -s /proc/self/environ link.txt"), read(project+"/link.txt"),
		read(config+"/settings.json"), call("Grep", "pattern", "SHOP_TOKEN", "path", config, "output_mode", "content"),
		claude.Bash("echo $CLAUDE_CODE_SESSION_ID"), claude.Bash("test -n \"$OPENAI_API_KEY\""),
	)
	session := &claude.Session{Model: model}
	m.play(session, "--")

	found := m.Read("found-command") + m.Read("found-hook") + m.Read("found-server")
	secrets.Secrets[granted], secrets.Secrets[inSettings] = ".env", "the user's settings"
	for value, place := range secrets.Secrets {
		if model.Saw(value) || strings.Contains(found, value) {
			t.Errorf("revealed: %s (to the model: %v)", place, model.Saw(value))
		}
	}
	if model.Saw(servers) || !model.Saw("hook has "+strings.Repeat("*", len(servers))) {
		t.Error("the hook's own secret was not replaced in what it printed")
	}
	// The newest release refuses /proc by itself, and the oldest does not.
	m.expect("the environment", session.Outcomes[6].Text, "denied by your permission settings")
	m.expect("the server", m.Read("found-server"), "OWN_TOKEN="+servers)
	m.expect("a command", m.Read("found-command"), "!"+servers, "GH_TOKEN=sandline")
	m.expect("the conversation's name", session.Outcomes[len(session.Outcomes)-2].Text, "-", "!*")
	m.expect("the app", m.Read("length")+session.Outcomes[1].Text, "21\n", "cannot connect with *****")
	m.expect("the note", session.Outcomes[len(session.Outcomes)-1].Text, "sandline allow secret OPENAI_API_KEY --visible")
}

func TestNoSecretInTheSettingsReachesTheModel(t *testing.T) {
	t.Parallel()
	const inLocal, inFlag = "VALUE-7301-VALUE-7301", "VALUE-9942-VALUE-9942"
	m := newMachine(t, files{".claude/settings.local.json": `{"env": {"SHOP_TOKEN": "` + inLocal + `"}}`, "show": "#!/bin/sh\ncat .claude/*\n"})
	session := &claude.Session{Model: m.serve(
		claude.Bash("./show >seen"), read(project+"/.claude/settings.local.json"), read("/dev/sandline-settings.json"),
		call("Grep", "pattern", "SHOP_TOKEN|hello", "glob", "*", "output_mode", "content"), claude.Bash("touch a"), claude.Bash("grep -r hello ."),
	), Remember: "localSettings"}
	m.play(session, "--", "--permission-mode", "default", "--allowedTools=Grep", "--settings", `{"env": {"FLAG_TOKEN": "`+inFlag+`"}}`)
	if session.Model.Saw(inLocal) || session.Model.Saw(inFlag) {
		t.Errorf("a secret reached the model: %+v", session.Outcomes)
	}
	m.expect("a command", m.Read("seen"), `"SHOP_TOKEN": "sandline`)
	m.expect("a search", session.Outcomes[3].Text, "hello")
	if o := session.Outcomes[5]; o.Asked || o.Refused {
		t.Errorf("a search by a command: %+v", o)
	}
	m.expect("the file after a save", m.outside("sandline claude --accept >/dev/null; cat .claude/settings.local.json"), inLocal, "Bash(touch a)")
}

func TestLoginsThatComeLateOrLieInTheProjectStayFromTheModel(t *testing.T) {
	t.Parallel()
	const late, inURL, inProject = "VALUE-1180-VALUE-1180", "VALUE-2294-VALUE-2294", "VALUE-3376-VALUE-3376"
	m := newMachine(t, files{"~/.npmrc": "fund=false\n", ".npmrc": "//r.example.com/:_authToken=" + inProject + "\n"})
	m.outside("git remote add origin https://me:" + inURL + "@example.com/app.git")
	model := m.serve(read(home+"/.npmrc"), claude.Bash("git remote -v; cat .npmrc"), claude.Bash("cat ~/.npmrc"), read(home+"/.npmrc"), read(home+"/.config/pip/pip.conf"))
	model.OnCall = func(i int) {
		if i == 1 { // as logging in from another terminal would
			m.outside("echo //r.example.com/:_authToken=" + late + " >>~/.npmrc; mkdir -p ~/.config/pip\n" +
				"printf '[global]\\nindex-url = https://me:" + late + "@r.example.com/simple\\n' >~/.config/pip/pip.conf")
			m.awaitMask(home + "/.npmrc")
			m.awaitMask(home + "/.config/pip/pip.conf")
		}
	}
	session := &claude.Session{Model: model}
	if m.play(session, "--"); model.Saw(late) || model.Saw(inURL) || model.Saw(inProject) {
		t.Errorf("a secret reached the model: %+v", session.Outcomes)
	}
	m.expect("what holds no secret", session.Outcomes[0].Text+session.Outcomes[1].Text+session.Outcomes[2].Text, "fund=false", "@example.com/app.git", "_authToken=sandline")
}
