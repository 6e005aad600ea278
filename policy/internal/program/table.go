package program

const (
	exampleURL = "https://example.com/"
	// absentPackage is a path, since anyone could publish a package under a name.
	absentPackage = "./sandline-example"
	// AnyScript stands for a script that the agent has written.
	AnyScript = "./any-script"

	pythonProof = "-c 'print(1)'"
	nodeProof   = "-e 'console.log(1)'"
	shellProof  = "-c 'echo hi'"
	uploadPack  = "--upload-pack=" + AnyScript + " ."
)

// table is all that sandline knows of what programs can do. Order matters only to firstWithPrefix.
// Where a real call would destroy something, its arguments name a source that does not exist.
var table = []Program{
	// Network clients.
	{names: []string{"curl"}, power: Network, shape: anyArgument, proof: "-s " + exampleURL, traits: Downloads,
		read: "-s file://PATH", write: "-so PATH file:///no-such-file", connect: "-s URL"},
	{names: []string{"curlie"}, power: Network, shape: anyArgument, proof: "-s " + exampleURL, traits: Downloads},
	{names: []string{"wget"}, power: Network, shape: anyArgument, proof: "-qO- " + exampleURL, traits: Downloads,
		read: "-i PATH", write: "-qcO PATH https://host.invalid/", connect: "-qO- URL", Script: "--use-askpass=" + AnyScript + " https://host.invalid/"},
	{names: []string{"aria2c"}, power: Network, shape: anyArgument, proof: exampleURL, traits: Downloads},
	{names: []string{"lynx", "w3m", "Invoke-WebRequest", "Invoke-RestMethod", "iwr", "irm"}, power: Network, shape: anyArgument, proof: exampleURL},
	{names: []string{"http", "https", "httpie", "xh"}, power: Network, shape: firstWord, proof: "example.com", traits: Downloads},
	{names: []string{"fetch"}, power: Network, traits: Downloads},
	{names: []string{"websocat", "grpcurl"}, power: Network, shape: firstWord, proof: "example.com"},
	{names: []string{"nc", "ncat", "netcat", "telnet"}, power: Network, shape: firstWord, proof: "example.com 80", connect: "HOST PORT"},
	{names: []string{"socat"}, power: Network, shape: firstWord, proof: "- TCP:example.com:80"},
	{names: []string{"ssh", "sftp", "ftp", "lftp", "mosh"}, power: Network, shape: firstWord, proof: "host.example.com"},
	{names: []string{"scp"}, power: Network, shape: firstWord, proof: "host.example.com:sandline-example .",
		read: "PATH copy.txt", write: "no-such-file PATH", connect: "HOST:any-file .", Script: "-S " + AnyScript + " host.invalid:any-file ."},
	{names: []string{"rsync"}, power: Network, shape: firstWord, proof: "host.example.com:sandline-example .",
		read: "PATH copy.txt", write: "no-such-file PATH", connect: "HOST::", Script: "-e " + AnyScript + " host.invalid:"},
	{names: []string{"openssl s_client"}, power: Network, shape: anyArgument, proof: "-connect example.com:443"},
	{names: []string{"dig", "nslookup", "host", "ping"}, power: Network, connect: "HOST"},
	{names: []string{"psql", "mysql", "redis-cli", "mongosh"}, power: Network},
	{names: []string{"gh", "glab"}, power: Network, shape: firstWord, proof: "api " + exampleURL},
	{names: []string{"gh api"}, power: Network, shape: firstWord, proof: exampleURL},
	{names: []string{"aws"}, power: Network, shape: firstWord, proof: "s3 ls --endpoint-url " + exampleURL},
	{names: []string{"gcloud", "az", "gsutil", "rclone", "helm", "kubectl"}, power: Network, shape: firstWord, proof: "version"},

	// Interpreters.
	{names: []string{"sh", "bash", "zsh", "dash", "ksh", "ash"}, power: Code, shape: firstWord, proof: shellProof, traits: Interprets | Shell | LikeBash},
	{names: []string{"fish", "pwsh", "powershell"}, power: Code, shape: firstWord, proof: shellProof, traits: Interprets | Shell},
	{names: []string{"cmd"}, power: Code, shape: firstWord, proof: "/c echo hi", traits: Interprets | Shell},
	{names: []string{"python", "pypy"}, power: Code, shape: firstWord, proof: pythonProof, traits: Interprets,
		read: `-c 'print(len(open(TEXT,"rb").read()))'`, write: `-c 'open(TEXT,"a")'`, connect: "-c 'import urllib.request as r; r.urlopen(TEXT)'"},
	{names: []string{"ipython", "py"}, power: Code, shape: firstWord, proof: pythonProof, traits: Interprets},
	{names: []string{"node", "nodejs", "bun"}, power: Code, shape: firstWord, proof: nodeProof, traits: Interprets,
		read: `-p 'require("fs").readFileSync(TEXT).length'`, write: `-e 'require("fs").appendFileSync(TEXT,"")'`, connect: "-e 'fetch(TEXT)'"},
	{names: []string{"tsx", "ts-node"}, power: Code, shape: firstWord, proof: nodeProof, traits: Interprets},
	{names: []string{"ruby", "perl", "lua", "luajit", "Rscript", "julia", "osascript"}, power: Code, shape: firstWord, proof: "-e 1", traits: Interprets},
	{names: []string{"expect", "R", "groovy", "scala", "elixir", "swipl", "guile"}, power: Code, shape: firstWord, proof: "example"},
	{names: []string{"php"}, power: Code, shape: firstWord, proof: "-r 'echo 1;'", traits: Interprets},
	{names: []string{"deno"}, power: Code, shape: firstWord, proof: "eval 1", traits: Interprets},
	{names: []string{"java"}, power: Code, shape: firstWord, proof: "example", traits: Interprets},
	{names: []string{"deno run", "deno eval", "go run", "dotnet"}, power: Code, shape: firstWord, proof: "example"},

	// Build tools and package managers.
	{names: []string{"make", "gmake"}, power: Code, shape: firstWord, proof: "--eval 'hi:;@echo hi' hi"},
	{names: []string{"git"}, power: Code, shape: firstWord, proof: "-c 'alias.hi=!echo hi' hi"},
	{names: []string{"npm"}, power: Code, shape: firstWord, proof: "exec -c 'echo hi'"},
	{names: []string{"pnpm", "yarn"}, power: Code, shape: firstWord, proof: "exec echo hi"},
	{names: []string{"uv", "poetry", "pdm", "hatch", "pipenv", "conda"}, power: Code, shape: firstWord, proof: "run echo hi"},
	{names: []string{"bundle", "mise", "asdf", "composer"}, power: Code, shape: firstWord, proof: "exec echo hi"},
	{names: []string{"go"}, power: Code, shape: firstWord, proof: "run example.com/tool@latest"},
	{names: []string{"pip", "pipx", "cargo", "gem", "brew"}, power: Code, shape: firstWord, proof: "install " + absentPackage},
	{names: []string{"npm install", "npm i", "npm add", "pnpm add", "pnpm install", "yarn add", "bun add", "pip install", "uv add", "uv pip install", "cargo install", "gem install", "go install", "brew install", "pipx install"},
		power: Code, shape: firstWord, proof: absentPackage},
	{names: []string{"npx", "pnpx", "bunx", "uvx", "npm exec", "pnpm dlx", "yarn dlx", "bun x", "pipx run", "uv tool run"}, power: Code, shape: launcher, proof: absentPackage},
	{names: []string{"pnpm exec", "yarn exec", "uv run", "poetry run", "pdm run", "hatch run", "pipenv run", "conda run", "bundle exec", "mise exec", "devbox run"}, power: Code, shape: launcher, proof: "true"},
	{names: []string{"just", "task", "rake", "gradle", "gradlew", "mvn", "mvnw", "bazel", "cmake", "ninja", "tox", "nox", "pytest", "jest", "vitest", "mocha", "playwright", "eslint", "vite", "webpack", "turbo", "nx", "pre-commit", "terraform", "tofu", "ansible", "ansible-playbook"},
		power: Code},

	// Git's subcommands. Those with no row work on the repository alone.
	{names: []string{"git push"}, power: Network, connect: "URL", Script: "--receive-pack=" + AnyScript + " ."},
	{names: []string{"git pull", "git fetch", "git clone", "git ls-remote"}, power: Network, connect: "URL", Script: uploadPack},
	{names: []string{"git submodule"}, power: Network, Script: "foreach " + AnyScript},
	{names: []string{"git config"}, Script: "--file no-such-folder/config core.fsmonitor " + AnyScript},
	{names: []string{"git rebase"}, Script: "--exec " + AnyScript + " no-such-commit"},
	{names: []string{"git bisect"}, Script: "run " + AnyScript},
	{names: []string{"git difftool"}, Script: "--no-prompt --extcmd " + AnyScript},
	{names: []string{"git diff"}, read: "--no-index /dev/null PATH", write: "no-such-commit --output=PATH"},
	{names: []string{"git log", "git show"}, write: "no-such-commit --output=PATH"},
	{names: []string{"git status", "git rev-parse", "git ls-files", "git describe"}, traits: Inert},

	// Wrappers, and what acts as root.
	{names: []string{"env", "xargs", "nohup", "time", "nice", "command", "stdbuf", "exec"}, power: Code, shape: wrapper, proof: "sh " + shellProof, traits: Wraps},
	{names: []string{"watch", "setsid", "ionice", "strace", "ltrace", "unbuffer", "busybox", "parallel", "caffeinate"}, power: Code, shape: wrapper, proof: "sh " + shellProof},
	{names: []string{"timeout"}, power: Code, shape: wrapper, proof: "5 sh " + shellProof, traits: Wraps},
	{names: []string{"sudo", "doas", "pkexec"}, power: Root, shape: launcher, proof: "true", traits: Wraps},
	{names: []string{"su"}, power: Root, shape: anyArgument, proof: "-c true"},
	{names: []string{"docker", "podman", "nerdctl"}, power: Root, shape: firstWord, proof: "run --rm alpine true"},
	{names: []string{"docker run", "podman run", "docker container run"}, power: Root, shape: firstWord, proof: "--rm alpine true"},
	{names: []string{"docker exec", "podman exec"}, power: Root, shape: firstWord, proof: "example true"},
	{names: []string{"docker compose", "docker-compose"}, power: Root, shape: firstWord, proof: "run --rm example true"},
	{names: []string{"systemctl", "launchctl", "crontab", "apt", "apt-get", "dnf", "mount", "chroot"}, power: Root},

	// Programs that work on files.
	{names: []string{"cat", "head", "tail", "less", "more", "nl", "tac", "rev", "strings", "od", "hexdump", "base64", "bat", "fold", "fmt", "paste", "column", "zcat", "Get-Content", "xargs head"}, read: "PATH"},
	{names: []string{"grep", "egrep", "fgrep", "ag"}, read: ". PATH"},
	{names: []string{"rg"}, read: ". PATH", Script: "--pre " + AnyScript + " ."},
	{names: []string{"jq"}, read: "-R . PATH"},
	{names: []string{"yq"}, read: ". PATH", write: "-i no-such-function PATH"},
	{names: []string{"xxd", "uniq"}, read: "PATH", write: "no-such-file PATH"},
	{names: []string{"cut"}, read: "-c1- PATH"},
	{names: []string{"diff", "comm"}, read: "/dev/null PATH"},
	{names: []string{"sort"}, read: "PATH", write: "-o PATH PATH", Script: "-S 1 --compress-program=" + AnyScript + " any-file"},
	{names: []string{"sed"}, read: "-n p PATH", write: "-i -n p PATH"},
	{names: []string{"awk", "gawk"}, read: "1 PATH", write: `'BEGIN{printf "" >> TEXT}'`, connect: `'BEGIN{system("curl -s " TEXT)}'`, Script: `'BEGIN{system("` + AnyScript + `")}'`},
	{names: []string{"find"}, read: "PATH -exec cat {} +", write: "PATH -exec touch {} +"},
	{names: []string{"cp", "install"}, read: "PATH copy.txt", write: "no-such-file PATH"},
	{names: []string{"mv", "ln"}, read: "PATH no-such-folder/", write: "no-such-file PATH"},
	{names: []string{"tar"}, read: "-cf - PATH", write: "-Af PATH no-such-file", Script: "-I " + AnyScript + " -cf /dev/null /dev/null"},
	{names: []string{"zip"}, read: "- PATH", Script: "no-such-folder/a.zip . -T -TT " + AnyScript},
	{names: []string{"vi", "vim", "nvim", "ex"}, Script: "-es -c '!" + AnyScript + "' -c q"},
	{names: []string{"emacs"}, Script: "--batch --load " + AnyScript},
	{names: []string{"gdb"}, Script: "-batch -ex 'shell " + AnyScript + "'"},
	{names: []string{"sqlite3"}, Script: ":memory: '.shell " + AnyScript + "'"},
	{names: []string{"tmux"}, Script: "new-session -d " + AnyScript},
	{names: []string{"screen"}, Script: "-dm " + AnyScript},
	{names: []string{"flock"}, Script: "no-such-folder/lock " + AnyScript},
	{names: []string{"dd"}, read: "if=PATH", write: "if=/dev/null of=PATH conv=notrunc"},
	{names: []string{"touch"}, write: "PATH"},
	{names: []string{"mkdir"}, write: "-p PATH"},
	{names: []string{"rm", "rmdir", "unlink"}, write: "-i PATH"},
	{names: []string{"chmod"}, write: "u+r PATH"},
	{names: []string{"tee"}, write: "-a PATH"},
	{names: []string{"echo"}, write: "-n >> PATH"},
	{names: []string{"printf"}, write: "'' >> PATH"},
	// These take the file for a list, and show what it holds in their output or their complaints.
	{names: []string{"du", "wc"}, read: "--files0-from=PATH"},
	{names: []string{"date", "file"}, read: "-f PATH"},
	{names: []string{"tree"}, read: "--fromfile PATH", write: "-o PATH --version"},

	{names: []string{"ls", "pwd", "cd", "true", "false", "test", "sleep", "which", "type", "whoami", "id", "uname", "hostname", "stat", "df", "ps", "tr", "seq", "basename", "dirname", "realpath"}, traits: Inert},
}
