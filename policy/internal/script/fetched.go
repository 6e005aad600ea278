package script

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// An origin is where the content of a file or folder came from.
type origin uint8

const (
	local origin = iota
	downloaded
	pulled // from a git remote
)

// An arrival is a file or folder that the commands so far have filled from another machine.
type arrival struct {
	origin
	// among is set where an archive was unpacked among the files that were in the start folder already.
	among bool
}

func (r *reader) arrives(word string, from origin) {
	file := r.resolve(word)
	isShared := file == r.variables["CLAUDE_PROJECT_DIR"] || file == r.variables["HOME"] || file == "/"
	// A place of which nothing is known is not the same as the next such place.
	if strings.Trim(file, unknown+"/.") != "" && !strings.HasPrefix(word, "-") {
		if r.arrivals == nil {
			r.arrivals, r.installed = map[string]arrival{}, map[string]string{}
		}
		if r.arrivals[file] = (arrival{from, isShared && from == downloaded}); path.Base(path.Dir(file)) == "bin" {
			r.installed[path.Base(file)] = file
		}
	}
}

// originOf goes by the nearest arrival at or above a file.
func (r *reader) originOf(word string) origin {
	file := r.resolve(word)
	for at := file; len(r.arrivals) > 0; {
		if a, found := r.arrivals[at]; found && (at == file || !a.among || isRelative(word) && !strings.HasPrefix(path.Clean(word), ".")) {
			return a.origin
		}
		end := strings.LastIndexByte(at, '/')
		if end < 0 {
			break
		}
		at = at[:end]
	}
	return local
}

// follow notes where a command puts what was fetched, and reports whether it is such a command.
func (r *reader) follow(name string, args []string) bool {
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	from := local
	for _, operand := range operands {
		from = cmp.Or(from, r.originOf(operand))
	}
	switch {
	case name == "git":
		r.followGit(args)
	case isUnpacker(name):
		if from != local {
			r.arrives(unpackedInto(args), from)
		}
	case name == "cp" || name == "mv" || name == "install" || name == "ln":
		// Only the source's name is known to arrive, since the target may be a folder.
		if last := len(operands) - 1; last > 0 && r.originOf(operands[last-1]) != local {
			source := operands[last-1]
			if r.arrives(operands[last]+"/"+path.Base(source), r.originOf(source)); !strings.HasSuffix(operands[last], "/") && path.Base(operands[last]) != "bin" {
				r.arrives(operands[last], r.originOf(source))
			}
		}
	default:
		return false
	}
	return true
}

func isUnpacker(name string) bool { return name == "tar" || name == "bsdtar" || name == "unzip" }

func unpackedInto(args []string) string {
	for i, arg := range args[:max(0, len(args)-1)] {
		if arg == "-d" || strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "C") {
			return args[i+1]
		}
	}
	return cmp.Or(optionValue(args, "--directory"), ".")
}

func (r *reader) followGit(args []string) {
	at := operandIndex(args)
	if at == len(args) {
		return
	}
	dir, rest := cmp.Or(optionValue(args[:at], "-C"), "."), args[at+1:]
	switch args[at] {
	case "pull":
		r.arrives(dir, pulled)
	case "clone":
		source := slices.IndexFunc(rest, func(arg string) bool { return isRemote(arg) || strings.HasPrefix(arg, "git@") })
		if source < 0 || isExactVersion(optionValue(rest, "-b", "--branch"), 2) {
			return
		}
		if r.arrives(strings.TrimSuffix(path.Base(rest[source]), ".git"), pulled); source+1 < len(rest) {
			r.arrives(rest[source+1], pulled)
		}
	case "checkout", "reset", "merge", "rebase":
		if target := firstOperand(rest); isCommitOrTag(target) {
			r.arrives(dir, local) // a commit is its own checksum
		} else if strings.HasPrefix(target, "origin/") || target == "FETCH_HEAD" {
			r.arrives(dir, pulled)
		}
	}
}

// runs notes that a file's content is run, and reports whether it was downloaded, and so is no file of this machine.
func (r *reader) runs(word string) bool {
	from := r.originOf(word)
	switch {
	case from == downloaded && !r.verifies:
		r.runsDownload()
	case from == pulled && !r.RunsPulled:
		r.RunsPulled, r.PulledAt = true, r.at
	}
	return from == downloaded
}
