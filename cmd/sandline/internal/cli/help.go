package cli

import (
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sandline/policy/message"
)

// Each command holds its own help in English. The Japanese is in the catalogue file "help", under the
// command's path, so only someone who asks for it pays for it.

// helpName is the entry of a command's Short text. Its Long text adds ".long", and a flag "--NAME".
func helpName(cmd *cobra.Command) string {
	return strings.ReplaceAll(strings.TrimPrefix(cmd.CommandPath(), "sandline "), " ", ".")
}

// translation gives the first of the entries that there is, or else "".
func translation(names ...string) string {
	for _, name := range names {
		m := message.Keyed("help", name)
		if text := (message.Printer{Language: message.Japanese}).Text(m); text != m.ID {
			return text
		}
	}
	return ""
}

// eachHelpText visits a command's texts, each with the entries that may translate it. A flag that
// means the same in several commands has one entry.
func eachHelpText(cmd *cobra.Command, visit func(text *string, names ...string)) {
	name := helpName(cmd)
	visit(&cmd.Short, name)
	if cmd.Long != "" {
		visit(&cmd.Long, name+".long")
	}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				visit(&f.Usage, name+"--"+f.Name, "--"+f.Name)
			}
		})
	}
}

func (a *app) translateHelp(root *cobra.Command) {
	inEnglish := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if a.chooseLanguage(cmd); a.lang != string(message.Japanese) {
			inEnglish(cmd, args)
			return
		}
		for _, shown := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
			eachHelpText(shown, func(text *string, names ...string) {
				if translated := translation(names...); translated != "" {
					*text = translated
				}
			})
		}
		var page strings.Builder
		out := cmd.OutOrStdout()
		cmd.SetOut(&page)
		inEnglish(cmd, args)
		_, _ = io.WriteString(out, translateFrame(page.String())) // cobra drops this error too
	})
}

// A phrase is some of the English of cobra or of a group's title, with the entry that takes its place.
// In that entry, $1 stands for the first group of the pattern.
type phrase struct{ pattern, name string }

func replacePhrases(text string, phrases []phrase) string {
	for _, p := range phrases {
		text = regexp.MustCompile("(?m)"+p.pattern).ReplaceAllString(text, translation(p.name))
	}
	return text
}

func translateFrame(page string) string {
	return replacePhrases(page, []phrase{
		{`^Usage:`, "frame.usage"}, {`^Examples:`, "frame.examples"}, {`^Flags:`, "frame.flags"}, {`^Global Flags:`, "frame.global-flags"},
		{`^Available Commands:`, "frame.commands"}, {`^Additional Commands:`, "frame.other-commands"},
		{"^" + setupGroup + ":", "frame.setup"}, {"^" + reasoningGroup + ":", "frame.reasoning"}, {"^" + sandboxGroup + ":", "frame.sandbox"},
		{`^Use "(.*)" for more information about a command\.`, "frame.more"}, {`\(default (.*)\)$`, "frame.default"},
	})
}

// wordError also translates the complaints of cobra and pflag, which come only as English text.
// They come before the language is chosen.
func (a *app) wordError(cmd *cobra.Command, err error) message.Message {
	if a.chooseLanguage(cmd); a.lang != string(message.Japanese) {
		return message.Of(err)
	}
	return message.Verbatim(replacePhrases(a.printer().Text(message.Of(err)), []phrase{
		{`^unknown flag:`, "error.unknown-flag"}, {`^unknown shorthand flag: '.' in`, "error.unknown-flag"},
		{`^flag needs an argument:(?: '.' in)?`, "error.needs-value"}, {`^invalid argument (".*") for "(.*)" flag:`, "error.bad-value"},
		{`choose one of (.*?)( \(|$)`, "error.choose"}, {`^unknown command (".*") for "(.*)"`, "error.unknown-command"},
		{`^Did you mean this\?`, "error.did-you-mean"}, {`^accepts (\d+) arg\(s\), received (\d+)`, "error.count"},
		{`^accepts at most (\d+) arg\(s\), received (\d+)`, "error.most"}, {`^requires at least (\d+) arg\(s\), only received (\d+)`, "error.least"},
		{`^if any flags in the group \[(.*?)\] are set none of the others can be;.*`, "error.exclusive"},
		{`Claude Code's own flags go after --; `, "error.claude-flags"}, {`see '(.* --help)'`, "error.see-help"},
	}))
}
