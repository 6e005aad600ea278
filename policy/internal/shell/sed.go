package shell

import "strings"

// splitSed separates the script from the files, and fails on a flag that is not among the allowed.
func splitSed(args []string, allowed ...string) (script string, files int, ok bool) {
	operands := 0
	for _, arg := range args {
		switch {
		case !strings.HasPrefix(arg, "-") || arg == "-":
			if operands++; operands == 1 {
				script = arg
			}
		case !(flagSet{bare: allowed}).takesBare(arg):
			return "", 0, false
		}
	}
	return script, operands - 1, operands > 0
}

// sedOnlyPrints recognises the two forms that count as read-only: printing lines by number, and
// one substitution on standard input.
func sedOnlyPrints(args []string) bool {
	if files, simple := sedSubstitution(args, "-E", "-r", "--regexp-extended", "--posix"); simple {
		return files == 0
	}
	script, _, ok := splitSed(args, "-n", "-E", "-r", "-z", "--quiet", "--silent", "--regexp-extended", "--posix")
	for command := range strings.SplitSeq(script, ";") {
		lines, prints := strings.CutSuffix(strings.TrimSpace(command), "p")
		ok = ok && prints && strings.Trim(lines, "0123456789,") == ""
	}
	for _, arg := range args {
		if arg == "--quiet" || arg == "--silent" || hasShortFlag(arg, 'n') {
			return ok
		}
	}
	return false
}

// sedSubstitution recognises a single s/old/new/ that cannot write or run anything.
func sedSubstitution(args []string, allowed ...string) (files int, simple bool) {
	script, files, ok := splitSed(args, allowed...)
	fields := strings.Split(script, "/")
	if !ok || len(fields) != 4 || fields[0] != "s" || strings.Trim(fields[3], "gpimIM123456789") != "" {
		return 0, false
	}
	suspicious := strings.ContainsAny(script, "{};\n") || strings.Contains(script, `\/`) ||
		strings.ContainsFunc(script, func(r rune) bool { return r > '~' })
	for _, field := range fields[1:3] {
		suspicious = suspicious || strings.HasSuffix(field, " w") || strings.HasSuffix(field, " e")
	}
	return files, !suspicious
}
