package exec

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"sandline/exec/event"
	"sandline/policy/boundary"
	"sandline/policy/credential"
	"sandline/policy/message"
)

// We cannot see a program miss a variable. What we can see, once it has failed, is whether its
// command line, its scripts or its last words name one, and what such a program is known to need.

const maxScriptSize = 64 << 10

// loginWords are how programs report that they were not let in.
var loginWords = [...]string{"401", "403", "uthoriz", "uthenticat", "redential", "assword", "ccess denied", "log in", "login", "token", "WRONGPASS"}

// passwordWords are how databases report a wrong password, which is what a placeholder in a URL is.
var passwordWords = [...]string{"uthentication failed", "ccess denied for user", "WRONGPASS", "ACCESS_REFUSED", "Login failed"}

// wanting lists the variables whose secrets the program can neither see nor use.
func (s *secrets) wanting() []boundary.SecretVariable {
	return slices.DeleteFunc(slices.Clone(s.variables), func(v boundary.SecretVariable) bool {
		return v.Visible || !slices.ContainsFunc(v.Holes, func(hole credential.Hole) bool { return len(hole.Hosts) == 0 })
	})
}

// explainWant names the secrets that a failed program may have lacked.
func (s *secrets) explainWant() {
	if s.program.isShell() {
		return
	}
	said, typed := s.output.lastWords, s.program.typed()
	words := namesIn(typed)
	words = words[:min(len(words), maxHintWords)]
	var prefixes, stores []string
	for _, word := range words {
		if len(said) == 0 || holdsAny(said, loginWords[:]) {
			morePrefixes, moreStores := credential.NeededBy(word)
			prefixes, stores = append(prefixes, morePrefixes...), append(stores, moreStores...)
		}
	}
	wanting := s.wanting()
	if len(wanting) > 0 {
		typed += s.scriptsAmong(words)
	}
	for _, v := range wanting {
		isNeeded := len(said) > 0 && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(v.Name, prefix) })
		if isNeeded || credential.Mentions(typed+"\n"+string(said), v.Name) || !v.Withheld() && holdsAny(said, passwordWords[:]) {
			s.reportWant(v.Name, hostAmong(typed))
		}
	}
	if len(said) > 0 {
		s.explainHidden(stores, s.workDir())
	}
}

// scriptsAmong gives the text of the scripts that a command line names.
func (s *secrets) scriptsAmong(words []string) (text string) {
	for _, word := range words {
		file := s.pathNamed(word, s.workDir())
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptSize || s.boundary.Read(file).Decision != boundary.Allow {
			continue
		}
		if info.Mode()&0o111 != 0 || slices.Contains([]string{".sh", ".py", ".js", ".mjs", ".ts", ".rb"}, path.Ext(file)) {
			script, _ := os.ReadFile(file) // it is only for a hint
			text += "\n" + string(script)
		}
	}
	return text
}

// hostAmong gives the host of a text's https:// addresses, if they all have the same.
func hostAmong(text string) (host string) {
	for _, rest := range strings.Split(text, "https://")[1:] {
		address, err := url.Parse("https://" + rest[:strings.IndexAny(rest+"/", "/?\"' \n;)")])
		if err != nil || strings.Contains(address.Host, "$") || host != "" && host != address.Host {
			return ""
		}
		host = address.Host
	}
	return host
}

func (s *secrets) reportWant(name, host string) {
	e := event.Event{Kind: event.Secret, Name: name, Decision: boundary.Deny, Allow: name, Remedy: s.grantOf(name)}
	unseen := strings.Replace(e.Remedy, "--visible", "--host "+message.ShellWord(cmp.Or(host, "HOST")), 1)
	s.block(e, message.New("secrets.withheld", message.Text("name", name), message.Text("unseen", unseen), message.Text("visible", e.Remedy)))
}

// grantOf gives the command that hands this program a secret as it is. The name is a variable's or a file's.
func (s *secrets) grantOf(name string) string {
	who := s.boundary.Name
	if !strings.Contains(who, ":") { // a hook or server that the settings do not name
		who = ""
	}
	if !strings.ContainsAny(name[:1], "~/") {
		if who == "" {
			return "sandline allow secret " + message.ShellWord(name) + " --visible"
		}
		return "sandline allow secret " + message.ShellWord(name) + " --visible --for " + message.ShellWord(who)
	}
	if words := strings.Fields(s.program.typed()); who == "" && len(words) > 0 {
		who = "command:" + strings.Join(words[:min(len(words), 2)], " ")
	}
	return "sandline allow read " + message.ShellWord(name) + " --for " + message.ShellWord(cmp.Or(who, "command:COMMAND"))
}

// greet tells the user of a shell what it lacks, since the failures of its commands are not ours to see.
func (s *secrets) greet() {
	if names := message.Each(s.wanting(), func(v boundary.SecretVariable) message.Message { return message.Verbatim(v.Name) }); len(names) > 0 {
		s.note(message.New("secrets.shell-lacks", message.ShortList("names", names)))
	}
}
