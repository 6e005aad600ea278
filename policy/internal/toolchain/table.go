package toolchain

// npmRegistries are read by pnpm and Yarn too.
func npmRegistries(more ...source) []source {
	return append([]source{
		{variable: "npm_config_registry"}, {variable: "NPM_CONFIG_REGISTRY"},
		{file: "~/.npmrc", key: "registry"}, {file: ".npmrc", key: "registry"},
	}, more...)
}

func pipIndexes(more ...source) []source {
	return append([]source{
		{variable: "PIP_INDEX_URL"}, {variable: "PIP_EXTRA_INDEX_URL"},
		{file: "~/.config/pip/pip.conf", key: "index-url"}, {file: "~/.pip/pip.conf", key: "index-url"}, {file: "/etc/pip.conf", key: "index-url"},
		{file: "~/Library/Application Support/pip/pip.conf", key: "index-url"},
	}, more...)
}

var pythonMarkers = []string{"requirements.txt", "requirements-dev.txt", "pyproject.toml", "setup.py", "Pipfile"}

func virtualenvCache() Cache {
	return Cache{Variable: "VIRTUALENV_OVERRIDE_APP_DATA", Folder: "virtualenv"}
}

func gradleRegistries() []source {
	sources := []source{{file: "gradle/wrapper/gradle-wrapper.properties", key: "distributionUrl"}}
	for _, file := range []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"} {
		sources = append(sources, source{file: file, key: "url", from: "maven {", to: "}"}, source{file: file, key: "maven("})
	}
	return sources
}

// All is what sandline knows of each toolchain. It names no registry: those come from the user's
// own configuration and the project's lock files.
func All() []Toolchain {
	return []Toolchain{{
		Name: "npm", markers: []string{"package.json"},
		usual: []string{".npm", ".cache/node-gyp", "Library/Caches/node-gyp"}, launchers: []string{"npx", "npm"}, fetcher: "npx",
		Caches:  []Cache{{Variable: "npm_config_cache", Folder: "npm"}, {Variable: "npm_package_config_node_gyp_devdir", Folder: "node-gyp"}},
		sources: npmRegistries(source{file: "package-lock.json", key: `"resolved"`}),
	}, {
		Name: "pnpm", markers: []string{"pnpm-lock.yaml", "pnpm-workspace.yaml"}, manager: "pnpm", launchers: []string{"pnpm", "pnpx"},
		Replaces: "npm", locks: "pnpm-store-operation-locks-",
		usual: []string{".local/share/pnpm/store", ".local/state/pnpm", ".cache/pnpm", "Library/pnpm/store", "Library/Caches/pnpm"},
		Caches: []Cache{
			// pnpm 11 reads only its own variables, and earlier releases only npm's, of which npm 11 warns.
			{Variable: "pnpm_config_store_dir", Folder: "pnpm/store"}, {Variable: "npm_config_store_dir", Folder: "pnpm/store", when: oldPnpm},
			{Variable: "npm_config_state_dir", Folder: "pnpm/state", when: oldPnpm}, {Variable: "npm_config_devdir", Folder: "node-gyp", when: oldPnpm},
			{Variable: "pnpm_config_cache_dir", Folder: "pnpm/cache"}, {Variable: "npm_config_cache_dir", Folder: "pnpm/cache", when: oldPnpm},
			{Variable: "COREPACK_HOME", Folder: "corepack"},
		},
		sources: npmRegistries(source{file: "pnpm-lock.yaml", key: "tarball:"}),
	}, {
		Name: "yarn", markers: []string{"yarn.lock", ".yarnrc.yml"}, manager: "yarn", launchers: []string{"yarn"}, Replaces: "npm",
		usual: []string{".cache/yarn", ".yarn/berry", "Library/Caches/Yarn"},
		Caches: []Cache{
			{Variable: "YARN_CACHE_FOLDER", Folder: "yarn/cache", when: classicYarn}, // Yarn 2 may keep its cache in git
			{Variable: "YARN_GLOBAL_FOLDER", Folder: "yarn/global"}, {Variable: "COREPACK_HOME", Folder: "corepack"},
			// Yarn 2 and later read no other proxy variables. They fill these in themselves, in either sandbox or none.
			{Variable: "YARN_HTTP_PROXY", Value: "${HTTP_PROXY:-}", when: modernYarn}, {Variable: "YARN_HTTPS_PROXY", Value: "${HTTPS_PROXY:-}", when: modernYarn},
		},
		sources: npmRegistries(source{variable: "YARN_REGISTRY"}, source{variable: "YARN_NPM_REGISTRY_SERVER"},
			source{file: "~/.yarnrc", key: "registry"}, source{file: "~/.yarnrc.yml", key: "npmRegistryServer"},
			source{file: ".yarnrc.yml", key: "npmRegistryServer"}, source{file: "yarn.lock", key: "resolved "}),
	}, {
		Name: "bun", markers: []string{"bun.lock", "bun.lockb", "bunfig.toml"}, manager: "bun", launchers: []string{"bun", "bunx"}, fetcher: "bunx", Replaces: "npm",
		usual:   []string{".bun/install/cache"},
		Caches:  []Cache{{Variable: "BUN_INSTALL_CACHE_DIR", Folder: "bun/install"}, {Variable: "BUN_RUNTIME_TRANSPILER_CACHE_PATH", Folder: "bun/transpiled"}},
		sources: npmRegistries(source{variable: "BUN_CONFIG_REGISTRY"}, source{file: "~/.bunfig.toml", key: "registry"}, source{file: "bunfig.toml", key: "registry"}),
	}, {
		Name: "go", markers: []string{"go.mod", "go.work"}, launchers: []string{"go"},
		usual: []string{"go", ".cache/go-build", "Library/Caches/go-build"},
		// The checksum database is kept under GOPATH, whatever GOMODCACHE says.
		Caches: []Cache{{Variable: "GOCACHE", Folder: "go-build"}, {Variable: "GOPATH", Folder: "go"}, {Variable: "GOMODCACHE", Folder: "go/pkg/mod"}},
		sources: []source{
			{variable: "GOPROXY", setting: "proxy"}, {variable: "GOSUMDB", setting: "sumdb"},
			{file: "~/.config/go/env", key: "GOPROXY=", setting: "proxy"}, {file: "~/.config/go/env", key: "GOSUMDB=", setting: "sumdb"},
			{file: "~/Library/Application Support/go/env", key: "GOPROXY=", setting: "proxy"},
			{file: "~/Library/Application Support/go/env", key: "GOSUMDB=", setting: "sumdb"},
			{beside: "go", file: "../go.env", key: "GOPROXY=", setting: "proxy"}, {beside: "go", file: "../go.env", key: "GOSUMDB=", setting: "sumdb"},
		},
	}, {
		Name: "pip", markers: pythonMarkers, launchers: []string{"pipx"},
		usual: []string{".cache/pip", "Library/Caches/pip"}, Caches: []Cache{{Variable: "PIP_CACHE_DIR", Folder: "pip"}},
		sources: pipIndexes(source{file: "requirements.txt", key: "index-url"}, source{file: "Pipfile", key: "url ="}),
	}, {
		Name: "uv", markers: []string{"uv.lock", "uv.toml"}, withProgram: pythonMarkers, launchers: []string{"uv", "uvx"}, fetcher: "uvx", Replaces: "pip",
		usual: []string{".cache/uv", ".local/share/uv"},
		Caches: []Cache{
			{Variable: "UV_CACHE_DIR", Folder: "uv"}, {Variable: "UV_TOOL_DIR", Folder: "uv-tools"}, {Variable: "UV_TOOL_BIN_DIR", Folder: "uv-bin"},
			{Variable: "UV_PYTHON_INSTALL_DIR", Folder: "uv-python"}, {Variable: "UV_PYTHON_BIN_DIR", Folder: "uv-bin"},
			{Variable: "UV_LINK_MODE", Value: "copy"}, // a hard link cannot cross from one of the sandbox's mounts to another
		},
		sources: []source{
			{variable: "UV_DEFAULT_INDEX"}, {variable: "UV_INDEX"}, {variable: "UV_INDEX_URL"}, {variable: "UV_EXTRA_INDEX_URL"},
			{file: "~/.config/uv/uv.toml", key: "url ="}, {file: "uv.toml", key: "url ="}, {file: "uv.lock", key: "registry ="}, {file: "uv.lock", key: "{ url ="},
		},
	}, {
		Name: "poetry", markers: []string{"poetry.lock", "poetry.toml"}, withProgram: []string{"pyproject.toml"}, launchers: []string{"poetry"}, Replaces: "pip",
		usual:  []string{".cache/pypoetry", "Library/Caches/pypoetry", ".cache/virtualenv", ".local/share/virtualenv"},
		Caches: []Cache{{Variable: "POETRY_CACHE_DIR", Folder: "poetry"}, virtualenvCache()},
		sources: []source{
			{file: "pyproject.toml", key: "url", from: "[[tool.poetry.source]]", to: "url"}, {file: "poetry.lock", key: "url =", from: `type = "legacy"`, to: "url"},
		},
	}, {
		// It builds an environment for each hook, with the package manager of the hook's language.
		Name: "pre-commit", markers: []string{".pre-commit-config.yaml"}, launchers: []string{"pre-commit"},
		usual: []string{".cache/pre-commit", ".cache/virtualenv", ".local/share/virtualenv"},
		Caches: []Cache{
			{Variable: "PRE_COMMIT_HOME", Folder: "pre-commit"}, virtualenvCache(), {Variable: "PIP_CACHE_DIR", Folder: "pip"},
			{Variable: "npm_config_cache", Folder: "npm"}, {Variable: "GOCACHE", Folder: "go-build"},
		},
		sources: pipIndexes(),
	}, {
		Name: "cargo", markers: []string{"Cargo.toml"}, launchers: []string{"cargo"},
		usual:  []string{".cargo/registry", ".cargo/git", ".cargo/.package-cache", ".cargo/.global-cache"},
		Caches: []Cache{{Variable: "CARGO_HOME", Folder: "cargo", Hides: ".cargo/credentials.toml"}},
		sources: []source{
			{file: "~/.cargo/config.toml", key: "sparse+"}, {file: ".cargo/config.toml", key: "sparse+"}, {file: "Cargo.lock", key: "sparse+"},
		},
	}, {
		Name: "maven", markers: []string{"pom.xml"}, launchers: []string{"mvn", "mvnw"}, usual: []string{".m2"},
		Caches: []Cache{{Variable: "MAVEN_OPTS", Option: "-Dmaven.repo.local=", Folder: "maven/repository"}, {Variable: "MAVEN_USER_HOME", Folder: "maven"}},
		sources: []source{
			{file: "~/.m2/settings.xml", key: "<url>"}, {file: ".mvn/wrapper/maven-wrapper.properties", key: "distributionUrl"},
			{file: "pom.xml", key: "<url>", from: "<repositories>", to: "</repositories>"},
		},
	}, {
		Name: "gradle", markers: []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}, launchers: []string{"gradle", "gradlew"},
		usual:   []string{".gradle"},
		Caches:  []Cache{{Variable: "GRADLE_USER_HOME", Folder: "gradle", Hides: ".gradle/gradle.properties"}},
		sources: gradleRegistries(),
	}}
}
