package record

import (
	"strings"
	"testing"
)

func TestAbridgeKeepsNoContentOrSecret(t *testing.T) {
	token, long := "ghp_"+strings.Repeat("aB3x", 9), strings.Repeat("x", maxCommand-10)+" "
	for command, want := range map[string]string{
		"cd web\nnpm test":                    "cd web\nnpm test",
		"cat >a.csv <<'EOF'\n1,PATIENT\nEOF":  "cat >a.csv <<'EOF'",
		"echo \"id\n1,PATIENT\" >a.csv":       `echo "id`,
		"echo it\\'s\nls":                     "echo it\\'s\nls",
		"GITHUB_TOKEN=" + token + " gh pr ls": "GITHUB_TOKEN=******** gh pr ls",
		long + token:                          long + "********",
	} {
		if got, _ := Abridge(command); got != want {
			t.Errorf("%q: got %q", command, got)
		}
	}
}
