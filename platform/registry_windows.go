package platform

import (
	"io/fs"
	"path"
	"strings"
	"time"

	"golang.org/x/sys/windows/registry"
)

// openRegistry shows a string value of the registry as a file, under the drives that PowerShell uses.
func openRegistry(name string) (file fs.File, inRegistry bool, err error) {
	drive, rest, _ := strings.Cut(name, ":/")
	root, inRegistry := map[string]registry.Key{"HKLM": registry.LOCAL_MACHINE, "HKCU": registry.CURRENT_USER}[drive]
	if !inRegistry {
		return nil, false, nil
	}
	key, err := registry.OpenKey(root, strings.ReplaceAll(path.Dir(rest), "/", `\`), registry.QUERY_VALUE)
	if err != nil {
		return nil, true, err
	}
	defer key.Close()
	text, _, err := key.GetStringValue(path.Base(rest))
	return registryValue{strings.NewReader(text), path.Base(rest)}, true, err
}

// registryValue is both the file and its description.
type registryValue struct {
	*strings.Reader
	name string
}

func (v registryValue) Stat() (fs.FileInfo, error) { return v, nil }
func (v registryValue) Name() string               { return v.name }
func (registryValue) Close() error                 { return nil }
func (registryValue) Mode() fs.FileMode            { return 0o444 }
func (registryValue) ModTime() time.Time           { return time.Time{} }
func (registryValue) IsDir() bool                  { return false }
func (registryValue) Sys() any                     { return nil }
