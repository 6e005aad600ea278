package program

import (
	"strings"
	"sync"
)

// A shape says which arguments decide what a command can do.
type shape int

const (
	fixedJob    shape = iota // does one job, whatever the arguments
	anyArgument              // each further argument can name a host or code
	firstWord                // the first word that is no option names the host, script or subcommand
	launcher                 // fetches or finds the command that follows, and runs it
	wrapper                  // runs the command that follows, and adds nothing of its own
)

type entry struct {
	commands string // separated by commas
	power    Power
	shape    shape
	proof    string // harmless arguments that show the power
}

const (
	exampleURL = "https://example.com/"
	// absentPackage is a path, since anyone could publish a package under a name.
	absentPackage = "./sandline-example"
)

var table = []entry{
	{"curl,curlie", Network, anyArgument, "-s " + exampleURL},
	{"wget", Network, anyArgument, "-qO- " + exampleURL},
	{"aria2c,lynx,w3m,Invoke-WebRequest,Invoke-RestMethod,iwr,irm", Network, anyArgument, exampleURL},
	{"http,https,httpie,xh,websocat,grpcurl", Network, firstWord, "example.com"},
	{"nc,ncat,netcat,telnet", Network, firstWord, "example.com 80"},
	{"socat", Network, firstWord, "- TCP:example.com:80"},
	{"ssh,sftp,ftp,lftp,mosh", Network, firstWord, "host.example.com"},
	{"scp,rsync", Network, firstWord, "host.example.com:sandline-example ."},
	{"openssl s_client", Network, anyArgument, "-connect example.com:443"},
	{"dig,nslookup,host,ping,psql,mysql,redis-cli,mongosh", Network, fixedJob, ""},
	{"git push,git pull,git fetch,git clone,git ls-remote,git submodule", Network, fixedJob, ""},
	{"gh,glab", Network, firstWord, "api " + exampleURL},
	{"gh api", Network, firstWord, exampleURL},
	{"aws", Network, firstWord, "s3 ls --endpoint-url " + exampleURL},
	{"gcloud,az,gsutil,rclone,helm,kubectl", Network, firstWord, "version"},

	{"sh,bash,zsh,dash,ksh,fish,pwsh,powershell", Code, firstWord, "-c 'echo hi'"},
	{"cmd", Code, firstWord, "/c echo hi"},
	{"python,pypy,ipython,py", Code, firstWord, "-c 'print(1)'"},
	{"node,nodejs,bun,tsx,ts-node", Code, firstWord, "-e 'console.log(1)'"},
	{"ruby,perl,lua,luajit,Rscript,julia,osascript", Code, firstWord, "-e 1"},
	{"php", Code, firstWord, "-r 'echo 1;'"},
	{"deno", Code, firstWord, "eval 1"},
	{"deno run,deno eval,java,go run,dotnet", Code, firstWord, "example"},
	{"make,gmake", Code, firstWord, "--eval 'hi:;@echo hi' hi"},
	{"git", Code, firstWord, "-c 'alias.hi=!echo hi' hi"},
	{"npm", Code, firstWord, "exec -c 'echo hi'"},
	{"pnpm,yarn", Code, firstWord, "exec echo hi"},
	{"uv,poetry,pdm,hatch,pipenv,conda", Code, firstWord, "run echo hi"},
	{"bundle,mise,asdf,composer", Code, firstWord, "exec echo hi"},
	{"go", Code, firstWord, "run example.com/tool@latest"},
	{"pip,pipx,cargo,gem,brew", Code, firstWord, "install " + absentPackage},
	{"npm install,npm i,npm add,pnpm add,pnpm install,yarn add,bun add,pip install,uv add,uv pip install,cargo install,gem install,go install,brew install,pipx install",
		Code, firstWord, absentPackage},
	{"npx,pnpx,bunx,uvx,npm exec,pnpm dlx,yarn dlx,bun x,pipx run,uv tool run", Code, launcher, absentPackage},
	{"pnpm exec,yarn exec,uv run,poetry run,pdm run,hatch run,pipenv run,conda run,bundle exec,mise exec,devbox run",
		Code, launcher, "true"},
	{"just,task,rake,gradle,gradlew,mvn,mvnw,bazel,cmake,ninja,tox,nox,pytest,jest,vitest,mocha,playwright,eslint,vite,webpack,turbo,nx,pre-commit,terraform,tofu,ansible,ansible-playbook",
		Code, fixedJob, ""},
	{"env,xargs,nohup,time,nice,command,stdbuf", Code, wrapper, "sh -c 'echo hi'"},
	{"timeout", Code, wrapper, "5 sh -c 'echo hi'"},

	{"sudo,doas,pkexec", Root, launcher, "true"},
	{"su", Root, anyArgument, "-c true"},
	{"docker,podman,nerdctl", Root, firstWord, "run --rm alpine true"},
	{"docker run,podman run,docker container run", Root, firstWord, "--rm alpine true"},
	{"docker exec,podman exec", Root, firstWord, "example true"},
	{"docker compose,docker-compose", Root, firstWord, "run --rm example true"},
	{"systemctl,launchctl,crontab,apt,apt-get,dnf,mount,chroot", Root, fixedJob, ""},
}

var byCommand = sync.OnceValue(func() map[string]*entry {
	index := make(map[string]*entry, 192)
	for i := range table {
		for command := range strings.SplitSeq(table[i].commands, ",") {
			index[command] = &table[i]
		}
	}
	return index
})

// lookup returns the entry for the longest run of leading words that has one, and the words after it.
func lookup(name string, args []string) (*entry, []string) {
	index := byCommand()
	found, rest, key := index[name], args, name
	if found == nil && name != "openssl" && name != "devbox" {
		return nil, nil
	}
	for i, arg := range args[:min(2, len(args))] {
		key += " " + arg
		if e := index[key]; e != nil {
			found, rest = e, args[i+1:]
		}
	}
	return found, rest
}

// firstWithPrefix returns a program that a pattern such as "py*" would match.
func firstWithPrefix(prefix string) string {
	for _, e := range table {
		if e.shape == fixedJob || !strings.Contains(e.commands, prefix) {
			continue
		}
		for command := range strings.SplitSeq(e.commands, ",") {
			if strings.HasPrefix(command, prefix) && !strings.Contains(command, " ") {
				return command
			}
		}
	}
	return ""
}
