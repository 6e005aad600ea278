package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/config"
)

// installFolders, below the home folder, hold programs and libraries that their tools find without
// PATH, or whose names change with each release. None holds a secret.
var installFolders = []string{
	".nvm", ".volta", ".fnm", ".nodenv", ".asdf", ".tool-versions", ".pyenv", ".rbenv",
	".rvm", ".goenv", ".jenv", ".rustup", ".sdkman", "sdk", ".nix-profile",
	".local/lib", ".local/pipx", ".local/share/pipx", ".local/share/fnm", ".local/state/fnm_multishells", ".local/share/mise", ".local/state/mise",
	".local/share/uv/python", ".local/share/uv/tools", ".local/share/pypoetry", ".local/share/virtualenvs", ".local/share/gem/ruby", ".gem/ruby",
	".virtualenvs", ".cache/pypoetry/virtualenvs", "Library/Caches/pypoetry/virtualenvs", ".local/share/hatch/env", ".local/share/pdm/venvs", ".conda/envs",
	".local/share/direnv/allow", ".config/direnv/direnv.toml", ".config/direnv/lib",
	".local/share/claude", ".claude/local", ".yarn/berry/cache", ".bun/install/global", ".nuget/packages", ".m2/toolchains.xml",
	".cache/ms-playwright", ".cache/puppeteer", ".cache/Cypress", "Library/Caches/ms-playwright", "Library/Caches/Cypress",
	"Library/Python", "Library/Java", "Library/Developer", "Library/Android/sdk",
	".oh-my-zsh", ".inputrc", ".terminfo", ".editorconfig", ".config/fontconfig", ".local/share/fonts", ".fonts",
}

// pathVariables name a toolchain's folder, or a file that programs must read in order to start or connect.
var pathVariables = []string{
	"JAVA_HOME", "GOROOT", "ANDROID_HOME", "ANDROID_SDK_ROOT", "DOTNET_ROOT", "RUSTUP_HOME",
	"NVM_DIR", "VOLTA_HOME", "FNM_DIR", "PYENV_ROOT", "RBENV_ROOT",
	"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "SDKMAN_DIR", "GEM_HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "PLAYWRIGHT_BROWSERS_PATH", "SHELL",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
}

// InstalledIn lists what the user's tools need of the home folder: the folders on PATH, the
// installations behind them, and those of version managers. It takes nothing from the project,
// where a command could have planted a link.
func InstalledIn(s *config.Settings) []string {
	var places []string
	for _, name := range installFolders {
		places = append(places, path.Join(s.Home, name))
	}
	for _, name := range pathVariables {
		if value, _ := s.Getenv(name); path.IsAbs(value) {
			places = append(places, path.Clean(value))
		}
	}
	for _, dir := range SearchPath(s) {
		if inProject(s, dir) {
			continue
		}
		places = append(places, installationOf(s, dir)...)
		entries, _ := s.Disk.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				places = append(places, InstallationOfProgram(s, path.Join(dir, entry.Name()))...)
			}
		}
	}
	return slices.DeleteFunc(places, func(p string) bool { return inProject(s, p) || !s.Disk.Exists(p) })
}

func inProject(s *config.Settings, p string) bool {
	return slices.ContainsFunc([]string{s.Dir, s.Repository.Root}, func(dir string) bool {
		return dir != "" && dir != s.Home && (config.Within(p, dir) || config.Within(s.Disk.Resolve(p), s.Disk.Resolve(dir)))
	})
}

// InstallationOfProgram gives what a program needs in order to run: the packages or the prefix that
// it was installed with, or else just itself.
func InstallationOfProgram(s *config.Settings, program string) []string {
	program = s.Disk.Resolve(program)
	if before, _, found := strings.Cut(program, "/node_modules/"); found {
		return []string{before + "/node_modules"}
	}
	if dir := path.Dir(program); path.Base(dir) == "bin" {
		return installationOf(s, dir)
	}
	return []string{program}
}

// installationOf widens a folder of programs to its prefix, if libraries lie beside it. Other
// neighbours, as in ~/.fly or ~/.pulumi, are often credentials. Of a prefix that is also a checkout
// or the user's own, only the libraries are added.
func installationOf(s *config.Settings, dir string) []string {
	prefix, parts := path.Dir(dir), []string{dir}
	for _, name := range []string{"lib", "libexec", "pkg/tool"} {
		if library := path.Join(prefix, name); s.Disk.IsDir(library) && (path.Base(dir) == "bin" || path.Base(dir) == "condabin") {
			parts = append(parts, library)
		}
	}
	home := s.Disk.Resolve(s.Home)
	shared := slices.Contains([]string{home, home + "/.local"}, s.Disk.Resolve(prefix)) || s.Disk.Exists(prefix+"/.git") || s.Disk.Exists(prefix+"/.env")
	if len(parts) > 1 && !shared {
		return []string{prefix}
	}
	return parts
}
