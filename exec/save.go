package exec

import (
	"errors"
	"os"
	"slices"

	"sandline/platform"
	"sandline/policy"
)

// canSaveHosts is false also where a folder has the local file's name, as it
// does while a sandbox without the guard protects that absent name.
func (b *boundary) canSaveHosts() bool {
	return b.TakesLocalHosts && !slices.ContainsFunc(b.files, func(file policy.File) bool {
		info, err := os.Stat(file.Path)
		return file.Scope == "local" && err == nil && info.IsDir()
	})
}

// allowHost adds an entry to the local settings, and reads them again.
func (s *settings) allowHost(entry string) error {
	snapshot := policy.Load(s.input)
	files, edits := snapshot.Files(), snapshot.AllowHost(entry, s.options.Trusted).Edits()
	for _, edit := range edits {
		i := slices.IndexFunc(files, func(file policy.File) bool { return file.Path == edit.File })
		if i < 0 || files[i].Scope != "local" {
			return errors.New("the local settings cannot allow it")
		}
		var before []byte
		if !edit.Create {
			before = files[i].Encode(files[i].Text)
		}
		if err := platform.WriteFile(edit.File, before, files[i].Encode(edit.Text)); err != nil {
			return err
		}
	}
	return s.load()
}
