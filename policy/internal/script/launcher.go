package script

import (
	"slices"
	"strings"
)

// A Package is something that a launcher such as npx, uvx or docker fetches by name and runs.
type Package struct {
	Spec   string // as written
	Name   string
	Pinned bool
	// Pin shows how to write it with a version.
	Pin string
	// MayBeLocal is set if the launcher would rather use a copy installed in the project.
	MayBeLocal bool
}

// launch handles the programs that find or fetch another, and reports whether name is one.
func (r *reader) launch(name string, args []string) bool {
	command, rest := name, args
	if at := operandIndex(args); at < len(args) && !isLauncher(name) {
		command, rest = name+" "+args[at], args[at+1:]
	}
	if (command == "uv tool" || command == "docker container") && len(rest) > 0 && rest[0] == "run" {
		command, rest = command+" run", rest[1:]
	}
	switch command {
	case "npx", "bunx", "npm exec", "bun x":
		r.nodePackage(rest, !slices.Contains(args, "-y") && !slices.Contains(args, "--yes"))
	case "pnpx", "pnpm dlx", "yarn dlx":
		r.nodePackage(rest, false)
	case "uvx", "uv tool run", "pipx run":
		r.pythonPackage(rest)
	case "docker run", "podman run", "docker container run":
		r.image(rest)
	case "go run":
		r.goPackage(rest)
	case "uv run", "poetry run", "pdm run", "pipenv run", "bundle exec", "pnpm exec":
		if dir := optionValue(args, "--directory"); dir != "" {
			r.enter(dir)
		}
		r.inEnvironment(rest[operandIndex(rest):])
	case "bun run", "deno run":
		return r.runtimeTarget(name, firstOperand(rest))
	default:
		return r.taskFile(name, command)
	}
	return true
}

func isLauncher(name string) bool {
	return name == "npx" || name == "bunx" || name == "pnpx" || name == "uvx"
}

// taskFile notes the file from which a task runner takes its commands.
func (r *reader) taskFile(name, command string) bool {
	switch {
	case command == "npm run" || command == "npm test" || command == "npm start" || name == "pnpm" || name == "yarn":
		r.imply("package.json")
	case command == "npm install" || command == "npm ci":
		r.runs("package.json") // for its install scripts
	case name == "make":
		r.imply("Makefile")
	case name == "just":
		r.imply("justfile")
	default:
		return false
	}
	return true
}

func (r *reader) runtimeTarget(name, target string) bool {
	if registry, spec, ok := strings.Cut(target, ":"); ok && (registry == "npm" || registry == "jsr") {
		r.nodePackage([]string{spec}, false)
		return true
	}
	return name == "bun" && !strings.ContainsAny(target, "./") && r.taskFile("npm", "npm run")
}

func (r *reader) inEnvironment(words []string) {
	if len(words) > 0 && strings.HasSuffix(words[0], ".py") {
		r.runFile(words[0], "python")
		return
	}
	r.run(words)
}

func (r *reader) nodePackage(args []string, mayBeLocal bool) {
	at := operandIndex(args)
	spec := optionValue(args[:at], "--package", "-p")
	if spec == "" {
		spec = firstOperand(args)
	}
	if r.isPath(spec) || slices.Contains(args[:at], "--no-install") || slices.Contains(args[:at], "--no") {
		return
	}
	name, version := spec, ""
	if cut := strings.LastIndexByte(spec, '@'); cut > 0 {
		name, version = spec[:cut], spec[cut+1:]
	}
	p := Package{Spec: spec, Name: name, Pinned: isExactVersion(version, 3), Pin: name + "@X.Y.Z", MayBeLocal: mayBeLocal && version == ""}
	if strings.Contains(spec, ":") || strings.Contains(name, "/") && name[0] != '@' {
		p.Name, version, _ = strings.Cut(spec, "#")
		p.Pinned, p.Pin, p.MayBeLocal = isCommitOrTag(version), p.Name+"#COMMIT", false
	}
	r.Packages = append(r.Packages, p)
	if p.MayBeLocal {
		r.imply("node_modules/.bin/" + name)
	}
	if isInterpreter(name) && at < len(args) {
		r.interpret(name, args[at+1:])
	}
}

func (r *reader) pythonPackage(args []string) {
	spec := optionValue(args[:operandIndex(args)], "--from", "--spec")
	if spec == "" {
		spec = firstOperand(args)
	}
	if r.isPath(spec) {
		return
	}
	p := Package{Spec: spec, Name: spec}
	if strings.Contains(spec, "://") {
		p.Pinned, p.Pin = isCommitOrTag(spec[strings.LastIndexByte(spec, '@')+1:]), spec+"@COMMIT"
	} else {
		if cut := strings.IndexAny(spec, "=@<>~!"); cut > 0 {
			p.Name = spec[:cut]
			p.Pinned = isExactVersion(strings.TrimLeft(spec[cut:], "=@"), 1)
		}
		p.Pin = p.Name + "==X.Y.Z"
	}
	r.Packages = append(r.Packages, p)
}

func (r *reader) goPackage(args []string) {
	spec := firstOperand(args)
	if name, version, ok := strings.Cut(spec, "@"); ok {
		r.Packages = append(r.Packages, Package{Spec: spec, Name: name, Pinned: isCommitOrTag(version), Pin: name + "@vX.Y.Z"})
	} else if spec != "" {
		r.runFile(spec, "go")
	}
}

func (r *reader) image(args []string) {
	for i := 0; i < len(args); i++ {
		spec := args[i]
		if strings.HasPrefix(spec, "-") {
			if !strings.Contains(spec, "=") && !isDockerSwitch(spec) {
				i++
			}
			continue
		}
		name, tag := spec, ""
		if cut := strings.LastIndexByte(spec, ':'); cut > strings.LastIndexByte(spec, '/') {
			name, tag = spec[:cut], spec[cut+1:]
		}
		// A bare name is usually an image built on this machine.
		isLocal := !strings.Contains(name, "/") && tag != "latest" || strings.HasPrefix(name, "localhost")
		if !isLocal && !strings.HasPrefix(spec, unknown) {
			pinned := strings.ContainsAny(tag, "0123456789"+unknown)
			r.Packages = append(r.Packages, Package{Spec: spec, Name: name, Pinned: pinned, Pin: name + "@sha256:DIGEST"})
		}
		return
	}
}

func isDockerSwitch(option string) bool {
	switch option {
	case "--rm", "--init", "--interactive", "--tty", "--detach", "--privileged", "--read-only", "--quiet":
		return true
	}
	return strings.Trim(option, "-itdqP") == "" && !strings.HasPrefix(option, "--")
}

// isPath reports whether spec is no registry name, and notes it if it is a local folder.
func (r *reader) isPath(spec string) bool {
	if spec == "" || strings.HasPrefix(spec, unknown) {
		return true
	}
	local := strings.ContainsRune("./~", rune(spec[0])) || strings.HasPrefix(spec, "file:")
	if local {
		r.runFile(strings.TrimPrefix(spec, "file:"), "npx")
	}
	return local
}

// isExactVersion accepts a full version number, or one left to a variable.
func isExactVersion(version string, parts int) bool {
	version = strings.TrimLeft(version, "v=")
	if strings.HasPrefix(version, unknown) {
		return true
	}
	release, _, _ := strings.Cut(version, "-")
	return release != "" && '0' <= release[0] && release[0] <= '9' &&
		strings.Count(release, ".") >= parts-1 && !strings.ContainsAny(release, "xX*|, ")
}

func isCommitOrTag(ref string) bool {
	ref, _, _ = strings.Cut(ref, "#")
	return len(ref) >= 7 && strings.Trim(ref, "0123456789abcdef") == "" || isExactVersion(ref, 2)
}

// operandIndex returns the index of the first argument that is neither an option nor an option's value.
func operandIndex(args []string) int {
	for i := 0; i < len(args); i++ {
		switch args[i] {
		case "-p", "--package", "--from", "--spec", "--with", "--python", "--directory", "--project", "--registry", "--index",
			"--index-url", "--extra-index-url", "--env-file", "--prefix", "--cache", "--loglevel", "--extra", "--group", "-C":
			i++
		default:
			if !strings.HasPrefix(args[i], "-") {
				return i
			}
		}
	}
	return len(args)
}

func firstOperand(args []string) string {
	if at := operandIndex(args); at < len(args) {
		return args[at]
	}
	return ""
}

func optionValue(args []string, names ...string) string {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}
