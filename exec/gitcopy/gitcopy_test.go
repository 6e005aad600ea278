package gitcopy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type project struct {
	*testing.T
	dir, state string
}

func newProject(t *testing.T, init string) project {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := project{t, dir, t.TempDir()}
	p.sh("git init -q -b main " + init + "; mkdir data; echo 'id,name 1,PATIENT-5521' >data/p.csv; echo hello >README; git add README; git commit -qm first")
	return p
}

func (p project) sh(script string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=u", "GIT_AUTHOR_EMAIL=u@example.com", "GIT_COMMITTER_NAME=u", "GIT_COMMITTER_EMAIL=u@example.com")
	if output, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (p project) find(target, glob string) *Copy {
	p.Helper()
	found, err := Find(p.Context(), Search{Target: filepath.Join(p.dir, target), Glob: glob, StateDir: p.state})
	if err != nil {
		p.Fatal(err)
	}
	return found
}

const (
	commit  = "git add -A; git commit -qm change; "
	changed = "; mkdir -p data; echo 'id,name 2,PATIENT-7000' >data/p.csv" // so that only the name gives the copy away
)

func TestEachKindOfCopyIsFoundAfterACleanSearch(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		place  Place
		mend   string
	}{
		"staged":          {"git add data", InIndex, "git rm -qr --cached data; git gc -q --prune=now"},
		"older commit":    {commit + "git rm -qr data; git commit -qm mend" + changed, InCommit, ""},
		"other branch":    {"git switch -qc side; " + commit + "git switch -q main" + changed, InCommit, ""},
		"only in a merge": {"git switch -qc side; git commit -qm side --allow-empty; git switch -q main; git merge -q --no-ff --no-commit side; " + commit + "git rm -qr data; git commit -qm mend" + changed, InCommit, ""},
		"stash":           {"git stash -qu" + changed, InReflog, "git stash drop -q"},
		"older stash":     {"git stash -qu; echo more >README; git stash -q" + changed, InReflog, ""},
		"reset":           {commit + "git reset -q HEAD~", InReflog, "git reflog expire --expire-unreachable=now --all; git gc -q --prune=now"},
		"unstaged":        {"git add data; git reset -q", Unreferenced, "git gc -q --prune=now"},
		"moved":           {"mv data old; " + commit + "mv old data; git commit -qam mend", InCommit, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "")
			if found := p.find("data", ""); found != nil {
				t.Fatalf("found %+v in a clean repository", found)
			}
			p.sh(test.script)
			for range 2 {
				if found := p.find("data", ""); found == nil || found.Place != test.place || filepath.Base(found.Name) != "p.csv" {
					t.Fatalf("found %+v", found)
				}
			}
			if p.sh(test.mend); test.mend != "" && p.find("data", "") != nil {
				t.Errorf("%s leaves a copy", test.mend)
			}
		})
	}
}

func TestWhatGivesNothingAwayIsNoCopy(t *testing.T) {
	for name, script := range map[string]string{
		"placeholders":   "touch data/empty; echo '# nothing here is tracked' >data/.gitignore; git add data/empty data/.gitignore; git commit -qm keep",
		"a link":         "mv data real; ln -s real data; git add data; git commit -qm link",
		"a similar name": "echo other >database; git add database; git commit -qm other",
		"a template":     "cp data/p.csv sample.csv; git add sample.csv; git commit -qm sample; echo newer >sample.csv; git commit -qam newer",
		"its own git":    "cd data; git init -q; " + commit,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "")
			if p.sh(script); p.find("data", "") != nil {
				t.Errorf("found %+v", p.find("data", ""))
			}
		})
	}
}

func TestGlobsAndSHA256(t *testing.T) {
	p := newProject(t, "--object-format=sha256")
	if p.sh("git add data; git reset -q"); p.find("data/p.csv", "") == nil {
		t.Error("the unreferenced object was missed")
	}
	if p.sh(commit); p.find(".", "**/*.csv") == nil || p.find(".", "*.csv") != nil {
		t.Error("the glob matches the wrong files")
	}
}

func TestAShallowCloneIsSearchedAgainWhenItDeepens(t *testing.T) {
	p := newProject(t, "")
	p.sh(commit + `git rm -qr data; git commit -qm mend; git clone -q --depth 1 "file://$PWD" "$PWD/../clone"`)
	if p.dir = filepath.Join(p.dir, "../clone"); p.find("data", "") != nil {
		t.Error("the shallow clone has no copy")
	}
	if p.sh("git fetch -q --unshallow"); p.find("data", "") == nil {
		t.Error("the full clone has one")
	}
}

func TestNothingThatTheProjectNamesIsRun(t *testing.T) {
	p := newProject(t, "")
	p.sh(`git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" "$PWD/../clone"; cp -r data ../clone`)
	p.dir = filepath.Join(p.dir, "../clone")
	p.sh(`mkdir bin; printf '#!/bin/sh\ntouch "%s/ran"\n' "$PWD" >bin/git; chmod +x bin/git; echo '* diff=x filter=x' >.git/info/attributes
		mv data old; git add old; git commit -qm old; mv old data; git commit -qam mend; echo 'a file that git has never seen' >data/new
		for key in core.fsmonitor core.pager diff.external diff.x.textconv filter.x.clean gpg.program remote.origin.uploadpack; do git config $key "$PWD/bin/git"; done
		git config log.showSignature true`)
	t.Setenv("PATH", p.dir+"/bin:"+os.Getenv("PATH"))
	if p.find("data", "") == nil || exists(p.dir+"/ran") {
		t.Error("the copy was missed, or the project's program ran")
	}
}

func TestARepositoryThatCannotBeSearchedIsAnError(t *testing.T) {
	p := newProject(t, "")
	p.sh("echo '[broken' >>.git/config")
	if _, err := Find(t.Context(), Search{Target: p.dir + "/data"}); err == nil || !strings.Contains(err.Error(), "bad config") {
		t.Errorf("got %v", err)
	}
}
