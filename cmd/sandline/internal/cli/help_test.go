package cli

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestAllHelpIsTranslated(t *testing.T) {
	placeholder := regexp.MustCompile("`[A-Z]+`")
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.InitDefaultHelpFlag()
		eachHelpText(cmd, func(text *string, names ...string) {
			// A word in backquotes names a flag's value.
			if got := translation(names...); got == "" || strings.Contains(names[0], "--") && placeholder.FindString(got) != placeholder.FindString(*text) {
				t.Errorf("policy/message/ja/help.txt needs: %s = %s", names[0], strings.ReplaceAll(*text, "\n", `\n`))
			}
		})
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				visit(sub)
			}
		}
	}
	visit((&app{stdout: io.Discard}).rootCommand())
}

func TestJapaneseHelpAndUsageErrorsHoldNoEnglishSentence(t *testing.T) {
	t.Setenv("SANDLINE_LANG", "ja")
	english := regexp.MustCompile(`Usage|Flags|Commands|default |unknown|argument|arg\(s\)|choose|see '|more information|help for|Did you`)
	for _, line := range []string{
		"--help", "help run", "run --help", "shim install -h", "run --nonsense", "run -Z", "run -c", "run --mode x", "rnu", "publish", "checks a b",
		"claude --continue",
	} {
		var said strings.Builder
		if Main(strings.Fields(line), nil, &said, &said); said.Len() == 0 || english.MatchString(said.String()) {
			t.Errorf("%s:\n%s", line, &said)
		}
	}
}
