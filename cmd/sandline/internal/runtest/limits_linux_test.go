package runtest

import (
	"strings"
	"testing"
)

const memoryCap = "ulimit -d 200000; "

func TestHostileFilesAreRefusedInLittleMemory(t *testing.T) {
	for cause, plant := range map[string]string{
		"larger than 8 MiB":  `head -c 50000000 /dev/zero | tr '\0' ' ' >settings.json`,
		"more than 200 deep": `head -c 1000000 /dev/zero | tr '\0' '[' >settings.json`,
		"not a regular file": `mkfifo settings.json`,
		"symbolic links":     `ln -s settings.json settings.json`,
	} {
		t.Run(cause, func(t *testing.T) {
			m := newMachine(t)
			m.host("mkdir .claude; cd .claude; " + plant).succeeds()
			m.host(memoryCap+"exec sandline check >&2").ends("exit status 1").says("settings.json:1", cause)
			m.host(memoryCap+"exec sandline run -c 'echo ran'").ends("exit status 125").says("settings.json:1", cause).prints("")
		})
	}
}

func TestHugeMessageIsRefusedInLittleMemory(t *testing.T) {
	newMachine(t).host(memoryCap + `printf 'Content-Length: 900000000\r\n\r\n' | sandline serve >&2`).
		ends("exit status 2").says("over the limit of 64 MiB")
}

func TestFixOnAFullDiskLosesNothing(t *testing.T) {
	m := newMachine(t)
	const settings = `{"sandbox": {"enabled": true}}`
	script := `mkdir .claude; echo '` + settings + `' >.claude/settings.json; cat /dev/zero >filler 2>/dev/null
		sandline check --fix >&2; echo "status $?"; ls -A .claude; cat .claude/settings.json`
	m.exec("bwrap", "--dev-bind", "/", "/", "--size", "65536", "--tmpfs", m.path("project"), "--chdir", m.path("project"), "sh", "-c", script).
		succeeds().says("no space left").prints(strings.Join([]string{"status 2", "settings.json", settings, ""}, "\n"))
}
