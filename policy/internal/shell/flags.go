package shell

// programFlags gives the flags with which a program counts as read-only.
func programFlags(name string) (flagSet, bool) {
	switch name {
	case "base64":
		return flagSet{
			bare:   []string{"-d", "--decode", "--help", "--ignore-garbage", "--version"},
			valued: []string{"-i", "-w", "--wrap"},
		}, true
	case "date":
		return flagSet{
			bare:   []string{"-I", "-R", "-u", "--debug", "--help", "--rfc-email", "--universal", "--utc", "--version"},
			valued: []string{"-d", "-r", "--date", "--reference", "--rfc-3339"},
		}, true
	case "docker inspect":
		return flagSet{
			bare:   []string{"-s", "--size"},
			valued: []string{"-f", "--format", "--type"},
		}, true
	case "docker logs":
		return flagSet{
			bare:   []string{"-f", "-t", "--details", "--follow", "--timestamps"},
			valued: []string{"-n", "--since", "--tail", "--until"},
		}, true
	case "fd", "fdfind":
		return flagSet{
			bare: []string{
				"-F", "-H", "-I", "-L", "-V", "-a", "-g", "-h", "-i", "-p", "-q", "-s", "--absolute-path", "--case-sensitive",
				"--follow", "--full-path", "--glob", "--hidden", "--ignore-case", "--no-ignore", "--print0",
			},
			valued: []string{
				"-E", "-S", "-c", "-d", "-e", "-j", "-o", "-t", "--changed-within", "--color", "--exclude", "--extension",
				"--max-depth", "--size", "--type",
			},
		}, true
	case "file":
		return flagSet{
			bare: []string{
				"-L", "-b", "-c", "-h", "-i", "-k", "-l", "-n", "-p", "-r", "-s", "-v", "--brief", "--mime", "--mime-encoding",
				"--mime-type",
			},
			valued: []string{"-F"},
		}, true
	case "grep", "egrep", "fgrep":
		return flagSet{
			bare: []string{
				"-E", "-F", "-G", "-H", "-I", "-L", "-P", "-R", "-T", "-U", "-V", "-Z", "-a", "-b", "-c", "-h", "-i", "-l", "-n",
				"-o", "-q", "-r", "-s", "-v", "-w", "-x", "-z", "--basic-regexp", "--binary", "--byte-offset", "--count",
				"--dereference-recursive", "--extended-regexp", "--files-with-matches", "--files-without-match", "--fixed-strings",
				"--help", "--ignore-case", "--initial-tab", "--invert-match", "--line-buffered", "--line-number", "--line-regexp",
				"--no-filename", "--no-group-separator", "--no-ignore-case", "--no-messages", "--null", "--null-data",
				"--only-matching", "--perl-regexp", "--quiet", "--recursive", "--silent", "--text", "--version", "--with-filename",
				"--word-regexp",
			},
			valued: []string{
				"-A", "-B", "-C", "-D", "-d", "-e", "-f", "-m", "--after-context", "--before-context", "--binary-files",
				"--color", "--colour", "--context", "--devices", "--directories", "--exclude", "--exclude-dir", "--exclude-from",
				"--file", "--group-separator", "--include", "--label", "--max-count", "--regexp",
			},
		}, true
	case "hostname":
		return flagSet{
			bare: []string{
				"-A", "-I", "-V", "-a", "-d", "-f", "-h", "-i", "-s", "--alias", "--all-fqdns", "--all-ip-addresses", "--domain",
				"--fqdn", "--help", "--ip-address", "--long", "--short", "--version",
			},
		}, true
	case "lsof":
		return flagSet{
			bare: []string{
				"-C", "-E", "-F", "-H", "-K", "-L", "-N", "-O", "-P", "-Q", "-R", "-S", "-T", "-U", "-V", "-X", "-a", "-b", "-g",
				"-h", "-i", "-l", "-n", "-o", "-r", "-s", "-t", "-v", "-x",
			},
			valued: []string{"-A", "-c", "-d", "-e", "-k", "-p", "-u"},
		}, true
	case "man":
		return flagSet{
			bare:   []string{"-a", "-d", "-f", "-h", "-k", "-w"},
			valued: []string{"-S", "-s"},
		}, true
	case "netstat":
		return flagSet{
			bare:   []string{"-L", "-a", "-g", "-i", "-l", "-m", "-n", "-r", "-s", "-v"},
			valued: []string{"-I", "-f"},
		}, true
	case "pgrep":
		return flagSet{
			bare:   []string{"-L", "-V", "-a", "-c", "-f", "-i", "-l", "-n", "-o", "-v", "-w", "-x"},
			valued: []string{"-F", "-G", "-O", "-P", "-U", "-d", "-g", "-r", "-s", "-t", "-u"},
		}, true
	case "ps":
		return flagSet{
			bare: []string{
				"-A", "-F", "-H", "-L", "-N", "-T", "-V", "-a", "-c", "-d", "-e", "-f", "-j", "-l", "-m", "-w", "-y", "--forest",
				"--no-headers",
			},
			valued: []string{"-C", "-G", "-U", "-g", "-n", "-p", "-q", "-s", "-t", "-u", "--pid", "--sort", "--user"},
		}, true
	case "rg":
		return flagSet{
			bare: []string{
				"-F", "-H", "-L", "-S", "-a", "-c", "-h", "-i", "-l", "-n", "-o", "-q", "-u", "-v", "-w", "--column", "--count",
				"--debug", "--files-with-matches", "--files-without-match", "--fixed-strings", "--follow", "--heading", "--hidden",
				"--ignore-case", "--invert-match", "--json", "--line-number", "--no-heading", "--no-ignore", "--only-matching",
				"--quiet", "--smart-case", "--stats", "--text", "--type-list", "--word-regexp",
			},
			valued: []string{
				"-A", "-B", "-C", "-T", "-d", "-e", "-f", "-g", "-m", "-t", "--after-context", "--before-context", "--color",
				"--context", "--glob", "--max-count", "--max-depth", "--regexp", "--type", "--type-not",
			},
		}, true
	case "md5sum", "sha1sum", "sha256sum":
		return flagSet{
			bare: []string{
				"-b", "-c", "-t", "-w", "-z", "--binary", "--check", "--help", "--ignore-missing", "--quiet", "--status",
				"--strict", "--tag", "--text", "--version", "--warn", "--zero",
			},
		}, true
	case "sort":
		return flagSet{
			bare: []string{
				"-C", "-M", "-R", "-V", "-b", "-c", "-d", "-f", "-g", "-h", "-i", "-m", "-n", "-r", "-s", "-u", "-z", "--check",
				"--dictionary-order", "--general-numeric-sort", "--help", "--human-numeric-sort", "--ignore-case",
				"--ignore-leading-blanks", "--ignore-nonprinting", "--merge", "--month-sort", "--numeric-sort", "--random-sort",
				"--reverse", "--stable", "--unique", "--version", "--version-sort", "--zero-terminated",
			},
			valued: []string{"-S", "-k", "-t", "--batch-size", "--buffer-size", "--field-separator", "--key", "--parallel", "--sort"},
		}, true
	case "ss":
		return flagSet{
			bare: []string{
				"-E", "-H", "-M", "-O", "-S", "-V", "-Z", "-a", "-b", "-d", "-e", "-h", "-i", "-l", "-m", "-n", "-o", "-p", "-s",
				"-t", "-u", "-w", "-x", "-z",
			},
			valued: []string{"-A", "-f"},
		}, true
	case "tree":
		return flagSet{
			bare: []string{
				"-A", "-C", "-D", "-F", "-J", "-N", "-Q", "-S", "-U", "-X", "-a", "-c", "-d", "-f", "-g", "-h", "-i", "-l", "-n",
				"-p", "-q", "-r", "-s", "-t", "-u", "-v", "-x", "--device", "--dirsfirst", "--du", "--fflinks", "--filesfirst",
				"--fromfile", "--fromtabfile", "--gitignore", "--help", "--hyperlink", "--ignore-case", "--info", "--inodes",
				"--matchdirs", "--metafirst", "--nolinks", "--noreport", "--prune", "--si", "--version",
			},
			valued: []string{
				"-H", "-I", "-L", "-P", "-T", "--authority", "--charset", "--filelimit", "--gitfile", "--hintro", "--houtro",
				"--infofile", "--scheme", "--sort", "--timefmt",
			},
		}, true
	case "xargs":
		return flagSet{
			bare:   []string{"-0", "-r", "-t", "-x"},
			valued: []string{"-I", "-L", "-P", "-d", "-n"},
		}, true
	}
	return flagSet{}, false
}
