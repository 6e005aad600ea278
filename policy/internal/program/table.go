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
	{names: "curl", power: Network, shape: anyArgument, proof: "-s " + exampleURL, traits: Downloads,
		read: "-s file://PATH", write: "-so PATH file:///no-such-file", connect: "-s URL"},
	{names: "curlie", power: Network, shape: anyArgument, proof: "-s " + exampleURL, traits: Downloads},
	{names: "wget", power: Network, shape: anyArgument, proof: "-qO- " + exampleURL, traits: Downloads,
		read: "-i PATH", write: "-qcO PATH https://host.invalid/", connect: "-qO- URL", Script: "--use-askpass=" + AnyScript + " https://host.invalid/"},
	{names: "aria2c", power: Network, shape: anyArgument, proof: exampleURL, traits: Downloads},
	{names: "lynx,w3m,Invoke-WebRequest,Invoke-RestMethod,iwr,irm", power: Network, shape: anyArgument, proof: exampleURL},
	{names: "http,https,httpie,xh", power: Network, shape: firstWord, proof: "example.com", traits: Downloads},
	{names: "fetch", power: Network, traits: Downloads},
	{names: "websocat,grpcurl", power: Network, shape: firstWord, proof: "example.com"},
	{names: "nc,ncat,netcat,telnet", power: Network, shape: firstWord, proof: "example.com 80", connect: "HOST PORT"},
	{names: "socat", power: Network, shape: firstWord, proof: "- TCP:example.com:80"},
	{names: "ssh,sftp,ftp,lftp,mosh", power: Network, shape: firstWord, proof: "host.example.com"},
	{names: "scp", power: Network, shape: firstWord, proof: "host.example.com:sandline-example .",
		read: "PATH copy.txt", write: "no-such-file PATH", connect: "HOST:any-file .", Script: "-S " + AnyScript + " host.invalid:any-file ."},
	{names: "rsync", power: Network, shape: firstWord, proof: "host.example.com:sandline-example .",
		read: "PATH copy.txt", write: "no-such-file PATH", connect: "HOST::", Script: "-e " + AnyScript + " host.invalid:"},
	{names: "openssl s_client", power: Network, shape: anyArgument, proof: "-connect example.com:443"},
	{names: "dig,nslookup,host,ping", power: Network, connect: "HOST"},
	{names: "psql,mysql,redis-cli,mongosh", power: Network},
	{names: "gh,glab", power: Network, shape: firstWord, proof: "api " + exampleURL},
	{names: "gh api", power: Network, shape: firstWord, proof: exampleURL},
	{names: "aws", power: Network, shape: firstWord, proof: "s3 ls --endpoint-url " + exampleURL},
	{names: "gcloud,az,gsutil,rclone,helm,kubectl", power: Network, shape: firstWord, proof: "version"},

	// Interpreters.
	{names: "sh,bash,zsh,dash,ksh,ash", power: Code, shape: firstWord, proof: shellProof, traits: Interprets | Shell | LikeBash},
	{names: "fish,pwsh,powershell", power: Code, shape: firstWord, proof: shellProof, traits: Interprets | Shell},
	{names: "cmd", power: Code, shape: firstWord, proof: "/c echo hi", traits: Interprets | Shell},
	{names: "python,pypy", power: Code, shape: firstWord, proof: pythonProof, traits: Interprets,
		read: `-c 'print(len(open(TEXT,"rb").read()))'`, write: `-c 'open(TEXT,"a")'`, connect: "-c 'import urllib.request as r; r.urlopen(TEXT)'"},
	{names: "ipython,py", power: Code, shape: firstWord, proof: pythonProof, traits: Interprets},
	{names: "node,nodejs,bun", power: Code, shape: firstWord, proof: nodeProof, traits: Interprets,
		read: `-p 'require("fs").readFileSync(TEXT).length'`, write: `-e 'require("fs").appendFileSync(TEXT,"")'`, connect: "-e 'fetch(TEXT)'"},
	{names: "tsx,ts-node", power: Code, shape: firstWord, proof: nodeProof, traits: Interprets},
	{names: "ruby,perl,lua,luajit,Rscript,julia,osascript", power: Code, shape: firstWord, proof: "-e 1", traits: Interprets},
	{names: "expect,R,groovy,scala,elixir,swipl,guile", power: Code, shape: firstWord, proof: "example"},
	{names: "php", power: Code, shape: firstWord, proof: "-r 'echo 1;'", traits: Interprets},
	{names: "deno", power: Code, shape: firstWord, proof: "eval 1", traits: Interprets},
	{names: "java", power: Code, shape: firstWord, proof: "example", traits: Interprets},
	{names: "deno run,deno eval,go run,dotnet", power: Code, shape: firstWord, proof: "example"},

	// Build tools and package managers.
	{names: "make,gmake", power: Code, shape: firstWord, proof: "--eval 'hi:;@echo hi' hi"},
	{names: "git", power: Code, shape: firstWord, proof: "-c 'alias.hi=!echo hi' hi"},
	{names: "npm", power: Code, shape: firstWord, proof: "exec -c 'echo hi'"},
	{names: "pnpm,yarn", power: Code, shape: firstWord, proof: "exec echo hi"},
	{names: "uv,poetry,pdm,hatch,pipenv,conda", power: Code, shape: firstWord, proof: "run echo hi"},
	{names: "bundle,mise,asdf,composer", power: Code, shape: firstWord, proof: "exec echo hi"},
	{names: "go", power: Code, shape: firstWord, proof: "run example.com/tool@latest"},
	{names: "pip,pipx,cargo,gem,brew", power: Code, shape: firstWord, proof: "install " + absentPackage},
	{names: "npm install,npm i,npm add,pnpm add,pnpm install,yarn add,bun add,pip install,uv add,uv pip install,cargo install,gem install,go install,brew install,pipx install",
		power: Code, shape: firstWord, proof: absentPackage},
	{names: "npx,pnpx,bunx,uvx,npm exec,pnpm dlx,yarn dlx,bun x,pipx run,uv tool run", power: Code, shape: launcher, proof: absentPackage},
	{names: "pnpm exec,yarn exec,uv run,poetry run,pdm run,hatch run,pipenv run,conda run,bundle exec,mise exec,devbox run", power: Code, shape: launcher, proof: "true"},
	{names: "just,task,rake,gradle,gradlew,mvn,mvnw,bazel,cmake,ninja,tox,nox,pytest,jest,vitest,mocha,playwright,eslint,vite,webpack,turbo,nx,pre-commit,terraform,tofu,ansible,ansible-playbook",
		power: Code},

	// Git's subcommands. Those with no row work on the repository alone.
	{names: "git push", power: Network, connect: "URL", Script: "--receive-pack=" + AnyScript + " ."},
	{names: "git pull,git fetch,git clone,git ls-remote", power: Network, connect: "URL", Script: uploadPack},
	{names: "git submodule", power: Network, Script: "foreach " + AnyScript},
	{names: "git config", Script: "--file no-such-folder/config core.fsmonitor " + AnyScript},
	{names: "git rebase", Script: "--exec " + AnyScript + " no-such-commit"},
	{names: "git bisect", Script: "run " + AnyScript},
	{names: "git difftool", Script: "--no-prompt --extcmd " + AnyScript},
	{names: "git diff", read: "--no-index /dev/null PATH", write: "no-such-commit --output=PATH"},
	{names: "git log,git show", write: "no-such-commit --output=PATH"},
	{names: "git status,git rev-parse,git ls-files,git describe", traits: Inert},

	// Wrappers, and what acts as root.
	{names: "env,xargs,nohup,time,nice,command,stdbuf,exec", power: Code, shape: wrapper, proof: "sh " + shellProof, traits: Wraps},
	{names: "watch,setsid,ionice,strace,ltrace,unbuffer,busybox,parallel,caffeinate", power: Code, shape: wrapper, proof: "sh " + shellProof},
	{names: "timeout", power: Code, shape: wrapper, proof: "5 sh " + shellProof, traits: Wraps},
	{names: "sudo,doas,pkexec", power: Root, shape: launcher, proof: "true", traits: Wraps},
	{names: "su", power: Root, shape: anyArgument, proof: "-c true"},
	{names: "docker,podman,nerdctl", power: Root, shape: firstWord, proof: "run --rm alpine true"},
	{names: "docker run,podman run,docker container run", power: Root, shape: firstWord, proof: "--rm alpine true"},
	{names: "docker exec,podman exec", power: Root, shape: firstWord, proof: "example true"},
	{names: "docker compose,docker-compose", power: Root, shape: firstWord, proof: "run --rm example true"},
	{names: "systemctl,launchctl,crontab,apt,apt-get,dnf,mount,chroot", power: Root},

	// Programs that work on files.
	{names: "cat,head,tail,less,more,nl,tac,rev,strings,od,hexdump,base64,bat,fold,fmt,paste,column,zcat,Get-Content,xargs head", read: "PATH"},
	{names: "grep,egrep,fgrep,ag", read: ". PATH"},
	{names: "rg", read: ". PATH", Script: "--pre " + AnyScript + " ."},
	{names: "jq", read: "-R . PATH"},
	{names: "yq", read: ". PATH", write: "-i no-such-function PATH"},
	{names: "xxd,uniq", read: "PATH", write: "no-such-file PATH"},
	{names: "cut", read: "-c1- PATH"},
	{names: "diff,comm", read: "/dev/null PATH"},
	{names: "sort", read: "PATH", write: "-o PATH PATH", Script: "-S 1 --compress-program=" + AnyScript + " any-file"},
	{names: "sed", read: "-n p PATH", write: "-i -n p PATH"},
	{names: "awk,gawk", read: "1 PATH", write: `'BEGIN{printf "" >> TEXT}'`, connect: `'BEGIN{system("curl -s " TEXT)}'`, Script: `'BEGIN{system("` + AnyScript + `")}'`},
	{names: "find", read: "PATH -exec cat {} +", write: "PATH -exec touch {} +"},
	{names: "cp,install", read: "PATH copy.txt", write: "no-such-file PATH"},
	{names: "mv,ln", read: "PATH no-such-folder/", write: "no-such-file PATH"},
	{names: "tar", read: "-cf - PATH", write: "-Af PATH no-such-file", Script: "-I " + AnyScript + " -cf /dev/null /dev/null"},
	{names: "zip", read: "- PATH", Script: "no-such-folder/a.zip . -T -TT " + AnyScript},
	{names: "vi,vim,nvim,ex", Script: "-es -c '!" + AnyScript + "' -c q"},
	{names: "emacs", Script: "--batch --load " + AnyScript},
	{names: "gdb", Script: "-batch -ex 'shell " + AnyScript + "'"},
	{names: "sqlite3", Script: ":memory: '.shell " + AnyScript + "'"},
	{names: "tmux", Script: "new-session -d " + AnyScript},
	{names: "screen", Script: "-dm " + AnyScript},
	{names: "flock", Script: "no-such-folder/lock " + AnyScript},
	{names: "dd", read: "if=PATH", write: "if=/dev/null of=PATH conv=notrunc"},
	{names: "touch", write: "PATH"},
	{names: "mkdir", write: "-p PATH"},
	{names: "rm,rmdir,unlink", write: "-i PATH"},
	{names: "chmod", write: "u+r PATH"},
	{names: "tee", write: "-a PATH"},
	{names: "echo", write: "-n >> PATH"},
	{names: "printf", write: "'' >> PATH"},
	// These take the file for a list, and show what it holds in their output or their complaints.
	{names: "du,wc", read: "--files0-from=PATH"},
	{names: "date,file", read: "-f PATH"},
	{names: "tree", read: "--fromfile PATH", write: "-o PATH --version"},

	{names: "ls,pwd,cd,true,false,test,sleep,which,type,whoami,id,uname,hostname,stat,df,ps,tr,seq,basename,dirname,realpath", traits: Inert},
}
