package amend

// DestructiveRules, as ask rules, keep a person in charge of what the sandbox permits but nobody
// can undo. Their wildcards let options stand anywhere, as in "git -C sub push origin --force".
func DestructiveRules() []string {
	return []string{
		"Bash(git *push *--force*)", "Bash(git *push -f*)", "Bash(git *push * -f*)", "Bash(git *push * +*)", "Bash(git *push *--delete*)",
		"Bash(git *reset *--hard*)", "Bash(git *clean -*)", "Bash(git *checkout -- *)", "Bash(git *checkout .)",
		"Bash(git restore *)", "Bash(git -* restore*)", "Bash(git *stash drop*)", "Bash(git *stash clear*)", "Bash(git *branch -D *)",
		"Bash(rm -r*)", "Bash(rm -R*)", "Bash(rm -fr*)", "Bash(rm * -r*)",
	}
}
