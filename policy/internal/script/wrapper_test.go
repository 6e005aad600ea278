package script

import "testing"

func TestOnlyAWholeWrapperCounts(t *testing.T) {
	places := Places{Project: "/home/u/app", Home: "/home/u"}
	const run = `sandline -C "$CLAUDE_PROJECT_DIR" run `
	for line, want := range map[string]bool{
		run + `-c 'make lint | tee "$(date)"'`:                      true,
		run + `--trust --add-dir=out -- node hook.js --repo-only`:   true,
		`/usr/bin/sandline run -C ${CLAUDE_PROJECT_DIR} ./check.sh`: true,
		`sandline run -c make`:                                      false,
		`sandline -C /tmp run -c make`:                              false,
		`./sandline -C "$CLAUDE_PROJECT_DIR" run make`:              false,
		`"$PWD"/bin/sandline -C "$CLAUDE_PROJECT_DIR" run make`:     false,
		`sandline -C "$PWD" run make`:                               false,
		`sandline -C "$CLAUDE_PROJECT_DIR" check`:                   false,
		run:                                false,
		run + `-c make; cat .env`:          false,
		run + `-c make | sh`:               false,
		run + `-c "echo $(cat .env)"`:      false,
		run + `-c cat <.env`:               false,
		run + `--repo-only -c make`:        false,
		run + `--mode bypassPermissions x`: false,
		run + `$FLAGS make`:                false,
		"HOME=/tmp " + run + "make":        false,
	} {
		if _, got := WrapperOfShell(line, "", places); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
	w, found := WrapperOfArgv([]string{"sandline", "run", "--", "node", "${CLAUDE_PROJECT_DIR}/db.js"}, places.Project, places)
	if files := w.Facts(places).Files; !found || len(files) != 1 || files[0].Path != "/home/u/app/db.js" {
		t.Errorf("a wrapped server gives %+v, which runs %v", w, files)
	}
}
