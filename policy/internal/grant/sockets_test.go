package grant

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestSocketsOpenOnLinuxOnlyInSandlinesSandbox(t *testing.T) {
	m := machine{user: network(`"allowUnixSockets": ["~/db.sock"]`), project: network(`"allowUnixSockets": ["/run/mac.sock"]`)}
	disk := m.files()
	disk["home/u/.claude/sandline.json"] = &fstest.MapFile{Data: []byte(`{"version": 1, "grants": [{"for": "server:db", "connect": ["unix:~/own.sock"]}]}`)}
	s := m.loadFrom(t, disk)
	for _, c := range []struct {
		profile Profile
		want    string
	}{
		{Profile{Subject: ClaudeCommand, Trusted: true}, ""},
		{Profile{Subject: Command}, "/home/u/db.sock"},
		{child("server:other"), "/home/u/db.sock"},
		{child("server:db"), "/home/u/db.sock /home/u/own.sock"},
	} {
		if got := strings.Join(For(s, c.profile).Plan(&Tags{}).UnixSockets, " "); got != c.want {
			t.Errorf("%+v gets %q, want %q", c.profile, got, c.want)
		}
	}
}

func TestNoGrantIsOfferedForASocketThatLeadsOut(t *testing.T) {
	a := Of(machine{}.load(t))
	for socket, offered := range map[string]bool{
		"/run/postgresql/.s.PGSQL.5432": true, "/run/mysqld/mysqld.sock": true, "/home/u/sandline-demo/tmp/redis.sock": true,
		"/run/docker.sock": false, "/tmp/ssh-x/agent.7": false, "/run/user/1000/bus": false, "/tmp/tmux-1000/default": false,
		"/home/u/.gnupg/S.gpg-agent": false, "/run/WSL/8_interop": false, "/home/u/.local/state/sandline/editor": false,
	} {
		if v := a.ClosedSocket(socket); v.Allowed() || offered != (v.Grant == "unix:"+socket) || offered != v.Remedy.IsZero() {
			t.Errorf("%s: %+v", socket, v)
		}
	}
}
