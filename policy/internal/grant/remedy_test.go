package grant

import (
	"strings"
	"testing"
)

func TestNoGrantIsOfferedForWhatTheUserDenied(t *testing.T) {
	rules := permissions(`"deny": ["Read(**/.env)", "Read(**/*.csv)", "Read(./data/**)", "Read(~/Documents/**)", "Read(~/.config/**)"]`)
	closedHome := filesystem(`"denyRead": ["~/", "~/Documents"], "allowRead": ["~/p"]`)
	for _, c := range []struct{ settings, file, want string }{
		{rules, "a.csv", "remove that entry"},
		{rules, "data/a", "remove that entry"},
		{rules, "~/Documents/tax/a", "remove that entry"},
		{rules, "~/.config/gcloud/a", "remove that entry"},
		{rules, ".env", "--for 'command:"},
		{rules, "~/.pgpass", "sandline allow read ~/.pgpass"},
		{closedHome, "~/Documents/a", "remove that entry"},
		{closedHome, "~/lib/a", "grant ~/lib/a"},
	} {
		v := machine{user: c.settings}.withFiles(t, Profile{Subject: Command}, map[string]string{c.file: "x"}).Files().Read(absolute(c.file))
		got := "grant " + v.Grant
		if v.Grant == "" {
			got = v.Remedy.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: %s, want %s", c.file, got, c.want)
		}
	}
}
