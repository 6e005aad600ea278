#!/bin/sh
# sandline puts this before git on PATH in a sandbox that has no guard. There git would carry on past a
# protected file and leave the project half changed, so such a command is stopped before it begins.
# This protects nothing: the mounts do that.

rest=
set -f
IFS=:
for dir in $PATH; do
	[ "$dir/git" -ef "$0" ] || rest=${rest:+$rest:}$dir
done
unset IFS
PATH=$rest

names() { git -c core.quotePath=false diff --name-only --no-renames --no-relative --ignore-submodules "$@"; }
commit() { git rev-parse -q --verify "$1^{commit}"; }

# changes prints the checkout's top, and then the files that a git command would write. A slash before
# one means that it is known to be closed.
changes() {
	while :; do
		case $1 in
		-C) cd "$2" && shift 2 || return ;;
		-c) shift 2 || return ;;
		--no-pager | -P) shift ;;
		*) break ;;
		esac
	done
	verb=$1
	case $verb in
	checkout | switch | restore | reset | merge | pull | rebase | cherry-pick | revert | stash | apply | am | commit) shift ;;
	'' | -* | status | diff | log | show | add | config | rev-parse | ls-files) return ;;
	*) alias=$(git config "alias.$verb") && shift && set -- $alias "$@" && verb=$1 && shift || return ;;
	esac

	# Afterwards "$@" holds the paths, and $words all else that is no option.
	words='' flags=' '
	while [ $# -gt 0 ]; do
		case $verb:$1 in
		*:--) shift && break ;;
		*:-h | *:--help | *:--abort | *:--continue | *:--skip | *:--quit | *:--dry-run | apply:--check | apply:--cached | apply:--*stat | *:--patch | *:-p) return ;;
		restore:--source=*) words=${1#*=} ;;
		restore:--source | restore:-s) shift && words=$1 ;;
		checkout:-[bB] | switch:-[cC] | merge:-[mF] | commit:-*[mF] | commit:--message | stash:-m | rebase:-x | *:-X | *:--depth) shift ;;
		apply:-) ;;
		*:-) words="$words @{-1}" ;;
		*:-*) flags="$flags$1 " ;;
		restore:*) break ;;
		checkout:*) [ -z "$words" ] && { commit "$1" >/dev/null || [ ! -e "$1" ]; } && words=$1 || break ;;
		*) words="$words $1" ;;
		esac
		shift
	done
	git rev-parse --show-toplevel || return

	if [ "$verb" = pull ]; then
		git fetch -q $words || return
		words=FETCH_HEAD verb=merge
		case $flags$(git config pull.rebase) in *' --no-rebase '* | *' --rebase=false '*) ;; *' --rebase'* | *' -r '* | *true | *merges) verb=rebase ;; esac
	fi
	case $verb:$#:$flags in
	checkout:0:*' -f '* | checkout:0:*' --force '* | reset:*' --hard '*) names "$(remote_or_own ${words:-HEAD})" -- ;;
	checkout:0:* | switch:* | reset:*' --merge '* | reset:*' --keep '*) names HEAD "$(remote_or_own ${words:-HEAD})" -- ;;
	restore:*' --worktree '* | restore:*' -W '*) names ${words:-HEAD} -- "$@" ;;
	restore:*' --staged '* | restore:*' -S '*) ;;
	checkout:*) names --diff-filter=a $words -- "$@" ;;
	restore:*) names $words -- "$@" ;;
	merge:*) for other in ${words:-'@{u}'}; do names "HEAD...$other" --; done ;;
	rebase:*)
		for base in ${words:-'@{u}'}; do
			case $flags in *' -i '* | *' --interactive '* | *' --onto '*) ;; *) git merge-base --is-ancestor "$base" HEAD && continue ;; esac
			names HEAD "$base" --
		done
		;;
	cherry-pick:* | revert:*) git -c core.quotePath=false show --name-only --no-renames --format= $words -- ;;
	apply:* | am:*) git -c core.quotePath=false apply --numstat $words "$@" | cut -f 3- ;;
	commit:*) # It takes a named file that it cannot look at, as on macOS, for deleted.
		[ -z "$words$*" ] || LC_ALL=C git -c core.quotePath=false ls-files --deleted --full-name -- $words "$@" 2>&1 |
			sed "s/^error: cannot lstat '\(.*\)':.*/\1/; s/^/\//" | sort | uniq -d
		;;
	stash:*)
		case $flags in *' -u '* | *' --include-untracked '* | *' -a '* | *' --all '*)
			[ $# = 0 ] && case $words in '' | ' push' | ' save'*) git ls-files -o --directory --exclude-standard --full-name :/ ;; esac
			;;
		esac
		set -- $words -- "$@"
		case $1 in
		pop | apply) [ "$2" = -- ] && set -- pop stash; git -c core.quotePath=false stash show --name-only "$2" ;;
		--) names HEAD "$@" ;;
		push) shift; [ "$1" = -- ] && shift; names HEAD -- "$@" ;;
		save) names HEAD -- ;;
		esac
		;;
	esac
}

# remote_or_own gives the commit that a checkout takes a name for.
remote_or_own() { commit "$1" || git for-each-ref --count=1 --format='%(objectname)' "refs/remotes/*/$1"; }

# closed prints those of the files that cannot be written, though their mode would allow it.
closed() {
	read -r top || return
	while IFS= read -r name; do
		case $name in /*) printf '  %s\n' "${name#/}" && continue ;; esac
		at=$top/$name
		while [ -h "$at" ] || [ ! -e "$at" ]; do
			at=${at%/*}
			at=${at:-/}
		done
		if [ -c "$at" ] || { [ ! -w "$at" ] && [ -z "$(find "$at" -prune ! -perm -200)" ]; }; then
			printf '  %s\n' "$name"
		fi
	done
}

names_no_file() { for word; do case $word in apply | -*) ;; *) return 1 ;; esac; done; }

# A patch on standard input must be read twice. Nothing else may be taken from there.
if [ "$1" = apply ] && [ ! -t 0 ] && names_no_file "$@" && patch=$(mktemp "${TMPDIR:-/tmp}/patch.XXXXXX"); then
	cat >"$patch" && exec <"$patch" 9<"$patch" && rm "$patch" || exit
	files=$({ changes "$@" | closed; } 2>/dev/null <&9)
else
	files=$({ changes "$@" | closed; } 2>/dev/null </dev/null)
fi
if [ -n "$files" ]; then
	printf 'sandline: %s\n%s\n' "$SANDLINE_GIT_STOPPED" "$files" >&2
	exit 1
fi
exec git "$@"
