package shell

// gitFlags gives the flags with which a git subcommand counts as read-only.
func gitFlags(name string) (flagSet, bool) {
	switch name {
	case "blame":
		return flagSet{
			bare: []string{
				"-C", "-M", "-e", "-f", "-l", "-n", "-p", "-s", "-t", "-w", "--incremental", "--line-porcelain", "--porcelain",
				"--root", "--score-debug", "--show-email", "--show-name", "--show-number", "--show-stats",
			},
			valued: []string{"-L", "--abbrev", "--ignore-rev", "--ignore-revs-file"},
		}, true
	case "branch":
		return flagSet{
			bare: []string{
				"-a", "-i", "-l", "-r", "-v", "--all", "--color", "--column", "--ignore-case", "--list", "--merged",
				"--no-merged", "--remotes", "--show-current", "--verbose",
			},
			valued: []string{"--contains", "--no-contains", "--points-at", "--sort"},
		}, true
	case "cat-file":
		return flagSet{
			bare: []string{"-e", "-p", "-s", "-t", "--batch-check"},
		}, true
	case "config --get":
		return flagSet{
			bare:   []string{"-z", "--bool", "--global", "--int", "--local", "--show-origin", "--show-scope", "--system", "--worktree"},
			valued: []string{"--default", "--type"},
		}, true
	case "describe":
		return flagSet{
			bare:   []string{"--always", "--broken", "--contains", "--dirty", "--exact-match", "--long", "--tags"},
			valued: []string{"--abbrev", "--candidates", "--exclude", "--match"},
		}, true
	case "diff":
		return flagSet{
			bare: []string{
				"-B", "-C", "-D", "-M", "-R", "-l", "-p", "-s", "-u", "--binary", "--cached", "--check", "--color",
				"--color-words", "--dirstat", "--exit-code", "--find-copies", "--find-renames", "--full-index",
				"--function-context", "--histogram", "--ignore-all-space", "--ignore-blank-lines", "--ignore-space-at-eol",
				"--ignore-space-change", "--minimal", "--name-only", "--name-status", "--no-color", "--no-ext-diff", "--no-index",
				"--no-renames", "--numstat", "--patch-with-stat", "--patience", "--pickaxe-all", "--pickaxe-regex", "--quiet",
				"--shortstat", "--staged", "--stat", "--summary", "--word-diff",
			},
			valued: []string{"-G", "-O", "-S", "--diff-algorithm", "--diff-filter", "--relative", "--word-diff-regex"},
		}, true
	case "for-each-ref":
		return flagSet{
			valued: []string{"--contains", "--count", "--merged", "--no-contains", "--no-merged", "--points-at", "--sort", "--format"},
		}, true
	case "grep":
		return flagSet{
			bare: []string{
				"-E", "-F", "-G", "-H", "-L", "-P", "-c", "-h", "-i", "-l", "-n", "-o", "-q", "-v", "-w", "--and",
				"--basic-regexp", "--break", "--cached", "--color", "--count", "--extended-regexp", "--files-with-matches",
				"--files-without-match", "--fixed-strings", "--full-name", "--heading", "--ignore-case", "--invert-match",
				"--line-number", "--no-index", "--not", "--only-matching", "--or", "--perl-regexp", "--quiet",
				"--recurse-submodules", "--untracked", "--word-regexp",
			},
			valued: []string{"-A", "-B", "-C", "-e", "--after-context", "--before-context", "--context", "--max-depth", "--threads"},
		}, true
	case "log":
		return flagSet{
			bare: []string{
				"-p", "-s", "--abbrev-commit", "--all", "--ancestry-path", "--author-date-order", "--boundary", "--branches",
				"--cherry-mark", "--cherry-pick", "--color", "--date-order", "--decorate", "--dense", "--first-parent", "--follow",
				"--full-history", "--graph", "--left-right", "--merges", "--name-only", "--name-status", "--no-color",
				"--no-decorate", "--no-ext-diff", "--no-merges", "--no-patch", "--no-walk", "--numstat", "--oneline", "--patch",
				"--pickaxe-all", "--pickaxe-regex", "--relative-date", "--remotes", "--reverse", "--shortstat", "--simplify-merges",
				"--source", "--sparse", "--stat", "--tags", "--topo-order", "--walk-reflogs",
			},
			valued: []string{
				"-G", "-S", "-n", "--after", "--author", "--before", "--committer", "--date", "--diff-filter", "--grep",
				"--max-count", "--since", "--skip", "--until", "--format", "--pretty",
			},
		}, true
	case "ls-files":
		return flagSet{
			bare: []string{
				"-c", "-d", "-f", "-i", "-k", "-m", "-o", "-s", "-t", "-u", "-v", "-z", "--cached", "--debug", "--deleted",
				"--directory", "--eol", "--error-unmatch", "--exclude-standard", "--full-name", "--ignored", "--killed",
				"--modified", "--others", "--recurse-submodules", "--stage", "--unmerged",
			},
			valued: []string{"-X", "-x", "--abbrev", "--exclude", "--exclude-from", "--exclude-per-directory"},
		}, true
	case "ls-remote":
		return flagSet{
			bare: []string{"-h", "-q", "-t", "--exit-code", "--get-url", "--heads", "--quiet", "--refs", "--symref", "--tags"},
		}, true
	case "merge-base":
		return flagSet{
			bare: []string{"--all", "--fork-point", "--independent", "--is-ancestor", "--octopus"},
		}, true
	case "reflog":
		return flagSet{
			bare: []string{
				"--all", "--branches", "--decorate", "--graph", "--no-decorate", "--oneline", "--relative-date", "--remotes",
				"--tags",
			},
			valued: []string{"-n", "--after", "--author", "--before", "--committer", "--date", "--grep", "--max-count", "--since", "--until"},
		}, true
	case "remote":
		return flagSet{
			bare: []string{"-v", "--verbose"},
		}, true
	case "remote show":
		return flagSet{
			bare: []string{"-n"},
		}, true
	case "rev-list":
		return flagSet{
			bare: []string{
				"--abbrev-commit", "--all", "--ancestry-path", "--branches", "--count", "--dense", "--first-parent",
				"--full-history", "--graph", "--merges", "--no-merges", "--oneline", "--remotes", "--reverse", "--source",
				"--sparse", "--tags", "--walk-reflogs",
			},
			valued: []string{
				"-n", "--abbrev", "--after", "--author", "--before", "--committer", "--grep", "--max-count", "--max-parents",
				"--min-parents", "--since", "--skip", "--until", "--format", "--pretty",
			},
		}, true
	case "rev-parse":
		return flagSet{
			bare: []string{
				"--abbrev-ref", "--absolute-git-dir", "--git-common-dir", "--git-dir", "--is-bare-repository",
				"--is-inside-git-dir", "--is-inside-work-tree", "--is-shallow-repository", "--show-cdup", "--show-prefix",
				"--show-toplevel", "--symbolic", "--symbolic-full-name", "--verify",
			},
			valued: []string{"--short"},
		}, true
	case "shortlog":
		return flagSet{
			bare: []string{
				"-c", "-e", "-n", "-s", "--all", "--branches", "--committer", "--email", "--numbered", "--remotes", "--summary",
				"--tags",
			},
			valued: []string{"--after", "--author", "--before", "--group", "--since", "--until", "--format"},
		}, true
	case "show":
		return flagSet{
			bare: []string{
				"-m", "-p", "-s", "--abbrev-commit", "--color", "--color-words", "--decorate", "--graph", "--name-only",
				"--name-status", "--no-color", "--no-decorate", "--no-ext-diff", "--no-patch", "--numstat", "--oneline", "--patch",
				"--quiet", "--raw", "--relative-date", "--shortstat", "--stat", "--word-diff",
			},
			valued: []string{"--date", "--diff-filter", "--word-diff-regex", "--format", "--pretty"},
		}, true
	case "stash list":
		return flagSet{
			bare: []string{
				"--all", "--branches", "--decorate", "--graph", "--no-decorate", "--oneline", "--relative-date", "--remotes",
				"--tags",
			},
			valued: []string{"-n", "--date", "--max-count"},
		}, true
	case "stash show":
		return flagSet{
			bare: []string{
				"-p", "--color", "--name-only", "--name-status", "--no-color", "--no-ext-diff", "--no-patch", "--numstat",
				"--patch", "--shortstat", "--stat", "--word-diff",
			},
		}, true
	case "status":
		return flagSet{
			bare: []string{
				"-b", "-s", "-v", "--ahead-behind", "--branch", "--column", "--ignored", "--long", "--no-renames", "--porcelain",
				"--short", "--verbose",
			},
			valued: []string{"-M", "-u", "--find-renames", "--ignore-submodules", "--untracked-files"},
		}, true
	case "tag":
		return flagSet{
			bare:   []string{"-i", "-l", "--column", "--ignore-case", "--list", "--no-column"},
			valued: []string{"-n", "--contains", "--merged", "--no-contains", "--no-merged", "--points-at", "--sort", "--format"},
		}, true
	case "worktree list":
		return flagSet{
			bare: []string{"-v", "--porcelain", "--verbose"},
		}, true
	}
	return flagSet{}, false
}
