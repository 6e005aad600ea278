package boundary

import (
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/secret"
	"sandline/policy/message"
)

// Retention gives the days and megabytes for which managed policy has the record kept, or zeros.
// They stand under "env", since Claude Code has no key for them and every channel of policy carries that.
func (s Settings) Retention() (days, megabytes int, err error) {
	if days, err = s.managedNumber("SANDLINE_RECORD_DAYS"); err == nil {
		megabytes, err = s.managedNumber("SANDLINE_RECORD_MB")
	}
	return days, megabytes, err
}

// managedNumber fails on a faulty value, since to pass over it would remove what policy means to keep.
func (s Settings) managedNumber(name string) (int, error) {
	for _, env := range s.config.Written("env") {
		if v := env.At(name); v.Set() && v.File.Scope == config.Managed {
			number, err := strconv.ParseUint(strings.Trim(jsontree.Format(v.Node), `"`), 10, 31)
			if err != nil {
				return 0, message.New("record.bad-retention", message.Text("file", v.File.Path), message.Text("name", name)).Err()
			}
			return int(number), nil
		}
	}
	return 0, nil
}

// Masker gives a function that hides the secrets of the environment and of the settings' variables
// where they stand without the name that gives them away.
func (s Settings) Masker() func(string) string {
	const shortest = 8 // a shorter value would match ordinary words
	entries := slices.Clone(s.config.Env)
	for _, v := range s.config.Effective().Variables {
		entries = append(entries, v.Name()+"="+v.Text())
	}
	var pairs []string
	for _, entry := range entries {
		for _, m := range secret.Find(entry) {
			if m.End-m.Start >= shortest {
				pairs = append(pairs, entry[m.Start:m.End], secret.Hidden)
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace
}

// ReleaseOf reads the release of a Claude Code program from where it is installed. It is empty if
// that does not tell.
func (s Settings) ReleaseOf(program string) string { return string(s.config.ReleaseOf(program)) }

// LauncherHeader starts every launcher that "sandline shim install" has written.
const LauncherHeader = config.LauncherHeader
