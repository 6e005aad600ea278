package credential

import (
	"path"
	"slices"
	"strings"
)

// A Store is a file or folder that holds secrets, or may.
type Store struct {
	Path   string
	Kind   Kind
	format format
}

// A Kind says what a store holds.
type Kind uint8

const (
	// Keys are credentials and nothing that a tool needs besides.
	Keys Kind = iota
	// History is what was typed at a shell or another prompt.
	History
	// Browser is a profile of a browser or mail program, with its cookies and passwords.
	Browser
	// Agent is the sign-in of a coding agent.
	Agent
	// ToolSettings configure a package manager, and hold a secret on some machines only.
	ToolSettings
	// Startup files are read by every shell or git command, and hold a secret on some machines only.
	Startup
)

// Mixed reports whether the store is a file of settings, which is private only if a secret is in it.
func (s Store) Mixed() bool { return s.Kind == ToolSettings || s.Kind == Startup }

// IsShells reports whether a shell runs the file.
func (s Store) IsShells() bool {
	return s.Kind == Startup && s.format == assignments && path.Base(s.Path) != "fish_variables"
}

// Variable names the variable that makes a tool read another file in the store's place, or another
// folder in place of the store's. It is "" if there is none.
func (s Store) Variable() (name string, isFolder bool) {
	switch base := path.Base(s.Path); {
	case s.format == npmrc && !strings.Contains(s.Path, "/pnpm/"):
		return "NPM_CONFIG_USERCONFIG", false
	case base == "uv.toml":
		return "UV_CONFIG_FILE", false
	case s.format == pythonIndexes:
		return "PIP_CONFIG_FILE", false
	case s.format == netrc:
		return "NETRC", false
	case s.format == ghHosts:
		return "GH_CONFIG_DIR", true
	}
	return "", false
}

// The places are relative to the home folder, or to the folder that a variable names. A variable
// alone names the place itself.
var (
	keyPlaces = []string{
		".ssh", ".gnupg", "$GNUPGHOME", ".git-credentials", ".config/git/credentials", ".config/hub", ".password-store", "$PASSWORD_STORE_DIR",
		".aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE", ".config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS",
		".azure", "$AZURE_CONFIG_DIR", ".oci", ".okta", ".boto", ".s3cfg",
		".config/rclone", ".config/doctl", ".config/hcloud", ".fly/config.yml", ".databrickscfg",
		".kube/config", "$KUBECONFIG", ".docker/config.json", "$DOCKER_CONFIG/config.json", ".config/containers/auth.json", ".config/helm/registry",
		".vault-token", ".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".config/sops/age", ".config/op",
		".pgpass", "$PGPASSFILE", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".snowflake", ".dbt/profiles.yml", ".authinfo",
		".pypirc", ".gem/credentials", ".local/share/gem/credentials", ".local/share/uv/credentials", ".config/pypoetry/auth.toml",
		".composer/auth.json", ".config/composer/auth.json", ".m2/settings-security.xml", ".sbt/.credentials", ".ivy2/.credentials",
		".cache/huggingface/token", ".cache/huggingface/stored_tokens", "$HF_HOME/token", "$HF_HOME/stored_tokens", ".huggingface/token", ".kaggle",
		".config/stripe", ".config/netlify", ".config/.wrangler/config", ".wrangler/config", ".local/share/com.vercel.cli", ".sentryclirc",
		".config/configstore/firebase-tools.json", ".supabase/access-token", ".config/ngrok", ".cloudflared",
		".local/share/keyrings", ".local/share/kwalletd", ".local/share/python_keyring", ".env",
	}
	historyPlaces = []string{
		".bash_history", ".zsh_history", ".zhistory", ".histfile", ".sh_history", ".ash_history", "$HISTFILE", "$ZDOTDIR/.zsh_history",
		".bash_sessions", ".zsh_sessions", ".local/share/fish/fish_history", ".local/share/atuin", ".local/share/mcfly", ".config/nushell/history.txt",
		".local/share/powershell/PSReadLine", ".python_history", ".node_repl_history", ".irb_history", ".ipython/profile_default/history.sqlite",
		".psql_history", ".mysql_history", ".sqlite_history", ".rediscli_history", ".dbshell", ".mongodb/mongosh", ".viminfo",
	}
	browserPlaces = []string{
		".mozilla", ".config/mozilla", ".librewolf", ".thunderbird", ".config/google-chrome", ".config/google-chrome-beta", ".config/chromium",
		".config/BraveSoftware", ".config/microsoft-edge", ".config/vivaldi", ".config/opera", "snap/firefox/common", "snap/chromium/common",
		".var/app/org.mozilla.firefox", ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium", ".var/app/com.brave.Browser",
		".config/Slack", ".config/discord", ".config/Signal",
	}
	agentPlaces = []string{
		".claude/.credentials.json", ".config/anthropic", ".codex/auth.json", "$CODEX_HOME/auth.json", ".gemini/oauth_creds.json", ".gemini/.env",
		".qwen/oauth_creds.json", ".config/github-copilot", ".copilot/config.json", ".cursor/mcp.json", ".config/cursor/auth.json",
		".config/Cursor/User/globalStorage", ".config/Code/User/globalStorage/state.vscdb", ".codeium/config.json", ".continue/.env",
		".local/share/opencode/auth.json", ".local/share/amp/secrets.json", ".config/goose/secrets.yaml", ".aider.conf.yml",
	}

	macKeyPlaces = []string{
		"Library/Keychains", "Library/Application Support/pypoetry/auth.toml", "Library/Application Support/com.vercel.cli",
	}
	macBrowserPlaces = []string{
		"Library/Safari", "Library/Cookies", "Library/Containers/com.apple.Safari", "Library/Mail", "Library/Thunderbird",
		"Library/Application Support/Firefox", "Library/Application Support/Google/Chrome", "Library/Application Support/Chromium",
		"Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge", "Library/Application Support/Arc",
		"Library/Application Support/Slack",
	}
	macAgentPlaces = []string{
		"Library/Application Support/Claude", "Library/Application Support/Cursor/User/globalStorage",
	}
)

type row struct {
	kind   Kind
	format format
	places []string
}

// table lists the files that name registries before those that hold the registries' tokens.
func table(mac bool) []row {
	rows := []row{
		{ToolSettings, npmrc, []string{".npmrc", "$NPM_CONFIG_USERCONFIG", "$npm_config_userconfig", ".config/pnpm/rc", ".config/pnpm/auth.ini"}},
		{ToolSettings, yarnrc, []string{".yarnrc.yml"}},
		{ToolSettings, pythonIndexes, []string{".config/pip/pip.conf", ".pip/pip.conf", "/etc/pip.conf", "$PIP_CONFIG_FILE", ".config/uv/uv.toml", "$UV_CONFIG_FILE"}},
		{ToolSettings, cargoConfig, []string{".cargo/config.toml", ".cargo/config", "$CARGO_HOME/config.toml"}},
		{ToolSettings, registryURLs, []string{".yarnrc", ".config/go/env", ".condarc", ".gemrc", ".bunfig.toml"}},
		{ToolSettings, glabConfig, []string{".config/glab-cli/config.yml", "$GLAB_CONFIG_DIR/config.yml"}},
		{ToolSettings, xmlPasswords, []string{".m2/settings.xml", ".nuget/NuGet/NuGet.Config"}},
		{ToolSettings, assignments, []string{".gradle/gradle.properties", "$GRADLE_USER_HOME/gradle.properties", ".bundle/config"}},
		{Startup, gitConfig, []string{".gitconfig", ".config/git/config"}},
		{Startup, assignments, []string{
			".profile", ".bashrc", ".bash_profile", ".bash_aliases", ".zshrc", ".zshenv", ".zprofile", ".config/fish/config.fish", ".config/fish/fish_variables",
			".zlogin", "$ZDOTDIR/.zshrc", "$ZDOTDIR/.zshenv", "$ZDOTDIR/.zprofile", "$ZDOTDIR/.zlogin",
		}},
		{Keys, ghHosts, []string{".config/gh/hosts.yml", "$GH_CONFIG_DIR/hosts.yml"}},
		{Keys, cargoTokens, []string{".cargo/credentials.toml", ".cargo/credentials", "$CARGO_HOME/credentials.toml"}},
		{Keys, netrc, []string{".netrc", "$NETRC"}},
		{Keys, opaque, keyPlaces},
		{History, opaque, historyPlaces},
		{Browser, opaque, browserPlaces},
		{Agent, opaque, agentPlaces},
	}
	if !mac { // where case counts, this is the desktop app's folder and cannot be Claude Code's
		return append(rows, row{Agent, opaque, []string{".config/Claude"}})
	}
	return append([]row{
		{ToolSettings, pythonIndexes, []string{"Library/Application Support/pip/pip.conf"}},
		{ToolSettings, npmrc, []string{"Library/Preferences/pnpm/rc"}},
		{Keys, opaque, macKeyPlaces}, {Browser, opaque, macBrowserPlaces}, {Agent, opaque, macAgentPlaces},
	}, rows...)
}

// A Machine is whose secrets are looked for.
type Machine struct {
	Home string
	// OS is "linux", "macos" or "windows".
	OS string
	// Env is the user's own environment, without what a repository's settings add.
	Env []string
}

func (m Machine) getenv(name string) string {
	for _, entry := range slices.Backward(m.Env) {
		if len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// Stores lists the well-known places of secrets, whether or not they exist.
func (m Machine) Stores() []Store {
	stores, seen := make([]Store, 0, 200), make(map[string]bool, 200)
	moved := map[string]string{".config": m.getenv("XDG_CONFIG_HOME"), ".local/share": m.getenv("XDG_DATA_HOME"), ".cache": m.getenv("XDG_CACHE_HOME")}
	for _, r := range table(m.OS == "macos") {
		for _, place := range r.places {
			for _, p := range m.locate(place, moved) {
				// A variable may switch its file off with /dev/null, or name a folder that holds much else.
				if !seen[p] && !strings.HasPrefix(p, "/dev/") && !strings.HasPrefix(m.Home+"/", strings.TrimSuffix(p, "/")+"/") {
					seen[p] = true
					stores = append(stores, Store{p, r.kind, r.format})
				}
			}
		}
	}
	return stores
}

// locate gives the paths of a place. Some tools ignore the XDG variables, so the usual path counts too.
func (m Machine) locate(place string, moved map[string]string) (paths []string) {
	switch place[0] {
	case '/':
		return []string{place}
	case '$':
		variable, rest, _ := strings.Cut(place[1:], "/")
		for dir := range strings.SplitSeq(m.getenv(variable), ":") {
			if path.IsAbs(dir) {
				paths = append(paths, path.Join(dir, rest))
			}
		}
		return paths
	}
	paths = []string{path.Join(m.Home, place)}
	for usual, dir := range moved {
		if rest, found := strings.CutPrefix(place, usual); found && rest[0] == '/' && path.IsAbs(dir) {
			paths = append(paths, path.Join(dir, rest))
		}
	}
	return paths
}
