package setup

import (
	"io/fs"
	"strings"

	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/decision"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/ownfile"
	"sandline/policy/message"
)

func isSocket(target string) bool { return strings.HasPrefix(target, ownfile.SocketPrefix) }

// socketOf reads "unix:PATH", or the "unix:///PATH" that Docker and others print. The socket need
// not exist yet, since its service may be stopped.
func socketOf(s *config.Settings, target string) (string, error) {
	text := strings.TrimPrefix(target, ownfile.SocketPrefix)
	if strings.HasPrefix(text, "@") {
		return "", message.New("setup.abstract-socket", message.Code("name", text)).Err()
	}
	file, folder, err := pathOf(s, text)
	if info, statErr := s.Disk.Stat(file); err == nil && (folder || statErr == nil && info.Mode().Type() != fs.ModeSocket) {
		err = message.New("setup.not-socket", message.Text("path", s.Short(file))).Err()
	}
	return file, err
}

func socketOpening(s *config.Settings, target string) (opening, error) {
	file, err := socketOf(s, target)
	list := s.Effective().Sandbox.Network.UnixSockets
	entry := func(f *config.File) string { return amend.PlaceOf(s, f, file).Entry() }
	o := opening{name: ownfile.SocketPrefix + s.Short(file), key: list.Key, entry: entry, notes: []message.Message{message.New("setup.socket")}}
	if s.OS == "linux" {
		o.notes = append(o.notes, message.New("setup.socket-linux"))
	}
	o.sandbox = func(s *config.Settings, trusted bool) grant.Verdict {
		for _, v := range s.Effective().Sandbox.Network.UnixSockets.Items {
			if grant.SocketIsForMacOS(s, v) {
				continue
			}
			if (v.Text() == entry(v.File) || v.Text() == file) && (trusted || isTrusted(s) || !v.File.Scope.InRepository() || ownfile.Trusts(s, v)) {
				return grant.Verdict{Decision: decision.Allow, Origin: grant.Origin{Value: v}}
			}
		}
		return grant.Verdict{Decision: decision.Deny, Origin: grant.Origin{Default: grant.UnlistedHost}}
	}
	return o, err
}
