package script

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"sandline/policy/internal/program"
)

// A sourceKind is where an interpreter gets its program.
type sourceKind int

const (
	fromStdin sourceKind = iota
	fromText
	fromFile
	fromModule
)

func isShell(name string) bool { return program.Named(name).Is(program.Shell) }

func isInterpreter(name string) bool {
	return name == "source" || name == "." || program.Named(name).Is(program.Interprets)
}

func sourceOf(name string, args []string) (sourceKind, string) {
	for i, arg := range args {
		rest := args[i+1:]
		switch {
		case arg == "-" || arg == "/dev/stdin" || arg == "-s" && isShell(name):
			return fromStdin, ""
		case takesText(name, arg) && len(rest) > 0:
			return fromText, rest[0]
		case arg == "-m" && len(rest) > 0:
			return fromModule, rest[0]
		case strings.HasPrefix(arg, "-") || i > 0 && takesValue(args[i-1]):
		case arg == "run" && (name == "bun" || name == "deno"):
		default:
			return fromFile, arg
		}
	}
	return fromStdin, ""
}

func takesText(name, option string) bool {
	isShort := len(option) > 1 && option[0] == '-' && option[1] != '-'
	if isShell(name) || name == "python" {
		return isShort && len(option) <= 4 && strings.HasSuffix(option, "c") || strings.EqualFold(option, "-Command")
	}
	return isShort && len(option) <= 4 && strings.HasSuffix(option, "e") || option == "--eval" ||
		name == "node" && option == "-p" || name == "php" && option == "-r"
}

func takesValue(option string) bool {
	switch option {
	case "-o", "-euo", "-eo", "--import", "--require", "--loader", "--env-file", "-ExecutionPolicy", "-cp", "-X", "-W":
		return true
	}
	return false
}

// runsStdin reports whether the command takes its program from standard input.
func runsStdin(words []string) bool {
	if len(words) == 0 {
		return false
	}
	name := program.Name(words[0])
	kind, _ := sourceOf(name, words[1:])
	return isInterpreter(name) && kind == fromStdin || isShell(name) && len(words) == 2 && words[1] == "-c"
}

// isDownload reports whether the command fetches something from another machine.
func isDownload(words []string) bool {
	return len(words) > 0 && program.Named(program.Name(words[0])).Is(program.Downloads) &&
		(slices.ContainsFunc(words[1:], isRemote) || !slices.ContainsFunc(words[1:], isLocalURL))
}

// downloadTargets returns the files that a download may write.
func downloadTargets(name string, args []string) []string {
	var files []string
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		namesFile := strings.HasPrefix(option, "--output") ||
			strings.HasPrefix(arg, "-") && (strings.HasSuffix(arg, "o") || name == "wget" && strings.HasSuffix(arg, "O"))
		switch {
		case isRemote(arg):
			files = append(files, path.Base(arg))
		case namesFile && joined:
			files = append(files, value)
		case namesFile && i+1 < len(args):
			files = append(files, args[i+1])
		}
	}
	return files
}

func isRemote(word string) bool {
	return (strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://")) && !isLocalURL(word)
}

func isLocalURL(word string) bool {
	if !strings.Contains(word, "://") {
		word = "http://" + word
	}
	u, err := url.Parse(word)
	return err == nil && IsLoopback(u.Hostname())
}

// IsLoopback reports whether host names this machine.
func IsLoopback(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// evaluatesDownload spots a one-line program that evaluates what it fetches.
func evaluatesDownload(code string) bool {
	return containsAny(code, "exec(", "eval(", "then(eval", "eval ") && containsAny(code, "urlopen", "requests.get", "fetch(", "https://", "http://")
}

func powerShellRunsDownload(line string) bool {
	if !containsAny(line, "iex", "IEX", "Iex", "-Expression", "-expression") {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(line), func(c rune) bool { return c != '-' && (c < 'a' || c > 'z') })
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	return has("iex", "invoke-expression") && has("iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring", "curl", "wget")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
