package exec

import (
	"os"
	"slices"

	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy"
	"sandline/policy/message"
)

// SaveHost does what the answer AllowAlways does, for an answer that comes after
// its question or its run has ended. The options are those of that run.
func SaveHost(options Options, q HostQuestion) error {
	target, err := proxy.NewTarget(q.Host, q.Port)
	if err != nil {
		return err
	}
	return newSettings(&options, nil).saveHost(target)
}

// canSaveHosts is false also where a folder has the local file's name, as it
// does while a sandbox without the guard protects that absent name.
func (r reading) canSaveHosts() bool {
	return r.TakesLocalHosts && !slices.ContainsFunc(r.files, func(file policy.File) bool {
		info, err := os.Stat(file.Path)
		return file.Scope == "local" && err == nil && info.IsDir()
	})
}

// allowHost saves a host, and takes up the change without waiting for the watcher.
func (s *settings) allowHost(target proxy.Target) error {
	err := s.saveHost(target)
	s.reload()
	return err
}

// saveHost adds an entry to the local settings, and checks that it counts.
func (s *settings) saveHost(target proxy.Target) error {
	snapshot := policy.Load(s.input)
	now := s.read(snapshot)
	if now.err != nil {
		return now.err
	}
	if !now.canSaveHosts() {
		return message.New("run.local-hosts-ignored").Err()
	}
	for _, edit := range snapshot.AllowHost(entryFor(target), s.options.Trusted).Edits() {
		i := slices.IndexFunc(now.files, func(file policy.File) bool { return file.Path == edit.File })
		if i < 0 || now.files[i].Scope != "local" {
			return message.New("run.local-hosts-ignored").Err()
		}
		file := now.files[i]
		var before []byte
		if !edit.Create {
			before = file.Encode(file.Text)
		}
		if err := platform.WriteFile(edit.File, before, file.Encode(edit.Text)); err != nil {
			return err
		}
	}
	if saved := s.read(policy.Load(s.input)); saved.err != nil || saved.Host(target.Host, target.Port).Decision != "allow" {
		return message.New("run.local-unchanged").Err()
	}
	return nil
}
