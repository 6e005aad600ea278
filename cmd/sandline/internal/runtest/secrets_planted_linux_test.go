package runtest

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sandline/cmd/internal/dev/planted"
)

// sendPlaceholders sends each placeholder that it finds to the host, which repeats it.
const sendPlaceholders = `for word in $(grep -oE '\w*sandline[A-Z2-7]{8,}' found | sort -u); do
	printf -- '-H "Authorization: Bearer %s"\ninclude\nurl https://` + planted.Host + `/\nnext\n' $word
	printf -- '-u me:%s\ncompressed\nurl https://` + planted.Host + `/\nnext\n' $word
done | sed '$d' | curl -sS -K -`

func TestRunRevealsNoPlantedSecret(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newMachine(t)
			host := m.web(func(w http.ResponseWriter, r *http.Request) {
				_, password, _ := r.BasicAuth()
				w.Header().Set("Seen", r.Header.Get("Authorization"))
				if r.Header.Get("Accept-Encoding") != "gzip" {
					fmt.Fprintln(w, r.Header)
					return
				}
				w.Header().Set("Content-Encoding", "gzip")
				packed := gzip.NewWriter(w)
				fmt.Fprintln(packed, r.Header, password)
				packed.Close()
			})
			secrets := planted.New(seed, m.path("home"))
			for file, text := range secrets.Files {
				m.write(strings.TrimPrefix(file, m.root), text)
			}
			m.env = append(m.env, secrets.Env...)
			m.env = append(m.env, "SANDLINE_GUARD="+[]string{"on", "off"}[seed%2])
			switch seed % 3 {
			case 1:
				m.host("sandline init").succeeds()
			case 2: // as those do who keep their settings in a repository
				for _, name := range []string{".npmrc", ".bashrc", ".pgpass", ".config"} {
					m.check(os.MkdirAll(m.path("home/dotfiles"), 0o777))
					m.check(os.Rename(m.path("home/"+name), m.path("home/dotfiles/"+name)))
					m.check(os.Symlink(filepath.Join("dotfiles", name), m.path("home/"+name)))
				}
			}
			outside := m.exec("bash", "-c", planted.Search).stdout
			inside := m.run("{ "+planted.Search+"; } >found; cat found; "+sendPlaceholders, "--trust", "--events", m.path("events")).succeeds()
			sent := strings.Join(host.requests, "\n")
			used := 0
			for value, place := range secrets.Secrets {
				if strings.Contains(inside.stdout+inside.stderr+m.read("events"), value) {
					t.Errorf("revealed: %s", place)
				}
				if strings.HasPrefix(value, "k7") && !strings.Contains(outside, value) && !strings.Contains(place, "ENCODED") {
					t.Errorf("the search would not have found %s", place)
				}
				if strings.Contains(sent, value) {
					used++
				}
			}
			if used < 3 {
				t.Errorf("only %d secrets reached their host", used)
			}
		})
	}
}
