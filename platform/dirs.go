package platform

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Machine says where Claude Code keeps things here. Its paths are absolute and slash-separated.
type Machine struct {
	// OS is "linux", "macos" or "windows".
	OS   string
	Home string
	// ConfigDir is empty unless CLAUDE_CONFIG_DIR moves the user's settings.
	ConfigDir string
	// ManagedDir is the OS's own, unless SANDLINE_MANAGED_DIR names another.
	ManagedDir string
	// TempDir is the per-user temporary folder of sandboxed commands. It may not exist yet.
	TempDir string
}

// Dirs describes this machine.
func Dirs() (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, fmt.Errorf("cannot find the user's settings: %w", err)
	}
	name, managed, temp := systemDirs(runtime.GOOS)
	temp = filepath.Join(cmp.Or(os.Getenv("CLAUDE_CODE_TMPDIR"), temp), fmt.Sprintf("claude-%d", max(os.Getuid(), 0)))
	m := Machine{name, home, os.Getenv("CLAUDE_CONFIG_DIR"), cmp.Or(os.Getenv("SANDLINE_MANAGED_DIR"), managed), temp}
	for _, dir := range []*string{&m.Home, &m.ConfigDir, &m.ManagedDir, &m.TempDir} {
		if *dir == "" {
			continue
		}
		absolute, err := filepath.Abs(*dir)
		if err != nil {
			return Machine{}, fmt.Errorf("cannot resolve %s: %w", *dir, err)
		}
		*dir = ToSlash(absolute)
	}
	return m, nil
}

func systemDirs(goos string) (name, managed, temp string) {
	switch goos {
	case "darwin": // Claude Code passes over $TMPDIR, which is under /var/folders
		return "macos", "/Library/Application Support/ClaudeCode", "/tmp"
	case "windows":
		return "windows", `C:\Program Files\ClaudeCode`, os.TempDir()
	}
	return "linux", "/etc/claude-code", os.TempDir()
}
