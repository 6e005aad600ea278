#!/usr/bin/env bash
# The steps of action.yml. A failed check still gets its summary.
set -euo pipefail

case $RUNNER_OS in macOS) os=darwin ;; Windows) os=windows ;; *) os=linux ;; esac
case $RUNNER_ARCH in ARM64) arch=arm64 ;; *) arch=amd64 ;; esac
name=sandline
[[ $os != windows ]] || name+=.exe
sandline=$GITHUB_ACTION_PATH/bin/${os}_$arch/$name
if [[ ! -f $sandline ]]; then
	# The action is used from sandline's source, not from its archive.
	sandline=$RUNNER_TEMP/$name
	CGO_ENABLED=0 go -C "$GITHUB_ACTION_PATH/../../.." build -o "$sandline" ./cmd/sandline
fi

status=0
check=(check --repo-only --recursive --format github)
[[ $STRICT != true ]] || check+=(--strict)
"$sandline" -C "$DIRECTORY" "${check[@]}" || status=$?
[[ -n $BASE ]] || exit "$status"

git -C "$DIRECTORY" rev-parse -q --verify --end-of-options "$BASE^{commit}" >/dev/null ||
	git -C "$DIRECTORY" fetch -q --depth=1 --end-of-options origin "$BASE"
# A shallow checkout has no merge base. It holds the pull request merged into the base, so the base will do.
if git -C "$DIRECTORY" merge-base --end-of-options "$BASE" HEAD >/dev/null; then
	BASE+=...
fi
widened=0
"$sandline" -C "$DIRECTORY" diff --repo-only --format markdown -- "$BASE" >>"$GITHUB_STEP_SUMMARY" || widened=$?
if ((widened > 1)) || [[ $FAIL_ON_WIDENING == true && $widened == 1 ]]; then
	status=$widened
fi
exit "$status"
