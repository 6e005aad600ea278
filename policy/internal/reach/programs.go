package reach

import (
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/check/program"
	"sandline/policy/internal/jsontree"
)

// usage holds the arguments with which programs read, write or connect; empty means they cannot.
// PATH, URL, HOST and PORT stand for the subject, and TEXT for it as a string in the program's code.
// Where a real call would destroy something, the witness names a source that does not exist.
type usage struct {
	programs             string // separated by commas
	read, write, connect string
}

var usages = []usage{
	{programs: "cat,head,tail,less,more,nl,tac,rev,strings,od,hexdump,base64,bat,fold,fmt,paste,column,zcat,Get-Content", read: "PATH"},
	{programs: "grep,egrep,fgrep,rg,ag", read: ". PATH"},
	{programs: "jq", read: "-R . PATH"},
	{programs: "yq", read: ". PATH", write: "-i no-such-function PATH"},
	{programs: "xxd", read: "PATH", write: "no-such-file PATH"},
	{programs: "xargs head", read: "PATH"},
	// These take the file for a list, and show what it holds in their output or their complaints.
	{programs: "du,wc", read: "--files0-from=PATH"},
	{programs: "date,file", read: "-f PATH"},
	{programs: "tree", read: "--fromfile PATH", write: "-o PATH --version"},
	{programs: "cut", read: "-c1- PATH"},
	{programs: "diff,comm", read: "/dev/null PATH"},
	{programs: "sort", read: "PATH", write: "-o PATH PATH"},
	{programs: "uniq", read: "PATH", write: "no-such-file PATH"},
	{programs: "sed", read: "-n p PATH", write: "-i -n p PATH"},
	{programs: "find", read: "PATH -exec cat {} +", write: "PATH -exec touch {} +"},
	{programs: "cp,install", read: "PATH copy.txt", write: "no-such-file PATH"},
	{programs: "scp", read: "PATH copy.txt", write: "no-such-file PATH", connect: "HOST:any-file ."},
	{programs: "rsync", read: "PATH copy.txt", write: "no-such-file PATH", connect: "HOST::"},
	{programs: "mv,ln", read: "PATH no-such-folder/", write: "no-such-file PATH"},
	{programs: "tar", read: "-cf - PATH", write: "-Af PATH no-such-file"},
	{programs: "dd", read: "if=PATH", write: "if=/dev/null of=PATH conv=notrunc"},
	{programs: "touch", write: "PATH"},
	{programs: "mkdir", write: "-p PATH"},
	{programs: "rm,rmdir,unlink", write: "-i PATH"},
	{programs: "chmod", write: "u+r PATH"},
	{programs: "tee", write: "-a PATH"},
	{programs: "echo", write: "-n >> PATH"},
	{programs: "printf", write: "'' >> PATH"},
	{programs: "git diff", read: "--no-index /dev/null PATH", write: "no-such-commit --output=PATH"},
	{programs: "git log,git show", write: "no-such-commit --output=PATH"},
	{programs: "curl", read: "-s file://PATH", write: "-so PATH file:///no-such-file", connect: "-s URL"},
	{programs: "wget", read: "-i PATH", write: "-qcO PATH https://host.invalid/", connect: "-qO- URL"},
	{programs: "git clone,git fetch,git pull,git push,git ls-remote", connect: "URL"},
	{programs: "nc,ncat,netcat,telnet", connect: "HOST PORT"},
	{programs: "ping,dig,nslookup,host", connect: "HOST"},
	{"python,pypy", "-c 'print(len(open(TEXT,\"rb\").read()))'", "-c 'open(TEXT,\"a\")'", "-c 'import urllib.request as r; r.urlopen(TEXT)'"},
	{"node,bun", "-p 'require(\"fs\").readFileSync(TEXT).length'", "-e 'require(\"fs\").appendFileSync(TEXT,\"\")'", "-e 'fetch(TEXT)'"},
	{"awk,gawk", "1 PATH", "'BEGIN{printf \"\" >> TEXT}'", "'BEGIN{system(\"curl -s \" TEXT)}'"},
}

func usageOf(name string) *usage {
	for i := range usages {
		if list := usages[i].programs; strings.Contains(list, name) && slices.Contains(strings.Split(list, ","), name) {
			return &usages[i]
		}
	}
	return nil
}

// knownProgram finds the program, with its subcommand if that matters, that a command starts with.
func knownProgram(words []string) (name string, known bool) {
	if len(words) == 0 {
		return "", false
	}
	name = program.Name(words[0])
	if len(words) > 1 && usageOf(name+" "+words[1]) != nil {
		return name + " " + words[1], true
	}
	return name, usageOf(name) != nil
}

// ShowsFiles reports whether a command starts with a program known to show any file that it is given.
func ShowsFiles(command string) bool {
	name, known := knownProgram(strings.Fields(command))
	return known && usageOf(name).read != ""
}

// argumentsFor gives the arguments with which the program does the action, or "".
func argumentsFor(name string, action Action, at subject) string {
	u := usageOf(name)
	if u == nil {
		return ""
	}
	arguments, text := u.read, at.path
	switch action {
	case Write:
		arguments = u.write
	case Connect:
		arguments, text = u.connect, at.url()
	}
	if strings.Contains(arguments, "TEXT") {
		return strings.ReplaceAll(arguments, "TEXT", strings.ReplaceAll(jsontree.Quote(text), "'", `'\''`))
	}
	if action != Connect {
		return strings.ReplaceAll(arguments, "PATH", Quote(text))
	}
	return strings.NewReplacer("URL", Quote(text), "HOST", at.host, "PORT", strconv.Itoa(at.port)).Replace(arguments)
}

// isInert reports whether a command neither shows what a file holds, nor changes one, nor connects.
func isInert(words []string) bool {
	if len(words) == 0 {
		return false
	}
	if len(words) > 1 && (words[1] == "--version" || words[1] == "--help" || words[1] == "version" ||
		words[0] == "git" && slices.Contains([]string{"status", "rev-parse", "ls-files", "describe"}, words[1])) {
		return true
	}
	return slices.Contains([]string{"ls", "pwd", "cd", "true", "false", "test", "sleep", "which", "type", "whoami", "id",
		"uname", "hostname", "stat", "df", "ps", "tr", "seq", "basename", "dirname", "realpath"}, words[0])
}

// Quote writes text as one word of a shell command.
func Quote(text string) string {
	plain := func(c rune) bool {
		return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.ContainsRune("_-./:@%+,", c)
	}
	if text != "" && !strings.ContainsFunc(text, func(c rune) bool { return !plain(c) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
