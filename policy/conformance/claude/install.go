// Package claude runs the published Claude Code against a mock of the model API, for this module's
// tests and tools. No account or network is involved once it is installed.
package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"sandline/policy/internal/release"
)

// Release is the newest release that sandline knows.
const Release = string(release.Newest)

func packageName() string {
	return "@anthropic-ai/claude-code-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
}

// Cache is the folder that releases are installed in: SANDLINE_CLAUDE_CACHE, or else /var/tmp, where
// an unprivileged user can reach them too.
func Cache() string {
	if folder := os.Getenv("SANDLINE_CLAUDE_CACHE"); folder != "" {
		return folder
	}
	return "/var/tmp"
}

// Install fetches a published release from npm once, and gives its program. A claude on the PATH is
// never used.
func Install(version string) (string, error) {
	if parsed, _ := release.Parse(version); string(parsed) != version || version == "" {
		return "", fmt.Errorf("%q is not a version such as %s", version, Release)
	}
	return install("claude-code-"+version, packageName(), version, "claude")
}

// InstallSDK fetches the Agent SDK that goes with Release, and gives its one module. It comes without
// a Claude Code of its own.
func InstallSDK() (string, error) {
	version := "0.3." + strings.TrimPrefix(Release, "2.1.")
	return install("claude-agent-sdk-"+version, "@anthropic-ai/claude-agent-sdk", version, "sdk.mjs")
}

func install(folderName, pkg, version, file string) (string, error) {
	folder, err := filepath.Abs(filepath.Join(Cache(), folderName))
	if err != nil {
		return "", err
	}
	file = filepath.Join(folder, "node_modules", pkg, file)
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	// Installing aside keeps another test from starting a half-written program.
	staged := fmt.Sprint(folder, ".", os.Getpid())
	defer os.RemoveAll(staged)
	output, err := exec.Command("npm", "install", "--ignore-scripts", "--omit=optional", "--omit=peer", "--prefix", staged, pkg+"@"+version).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("installing %s %s: %w\n%s", pkg, version, err, output)
	}
	_ = os.Rename(staged, folder) // it fails if another process got there first
	_, err = os.Stat(file)
	return file, err
}

// Published lists the releases on npm.
func Published() ([]string, error) {
	output, err := exec.Command("npm", "view", packageName(), "versions", "--json").Output()
	if err != nil {
		return nil, fmt.Errorf("listing the releases of Claude Code: %w", err)
	}
	var versions []string
	return versions, json.Unmarshal(output, &versions)
}
