package runtest

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sandline/cmd/internal/dev/planted"
)

// sendPlaceholders sends each placeholder that it finds to the host, which repeats it.
const sendPlaceholders = `for word in $(grep -oE '\w*sandline[A-Z2-7]{8,}' found | sort -u); do
	printf -- '-H "Authorization: Bearer %s"\ninclude\nurl https://` + planted.Host + `/\nnext\n' $word
	printf -- '-u me:%s\ncompressed\nurl https://` + planted.Host + `/\nnext\n' $word
done | sed '$d' | curl -sS -K -`

// repeatEverything answers with the request's headers and password, compressed if it may.
func repeatEverything(w http.ResponseWriter, r *http.Request) {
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
}

// plant also varies the machine: with or without the guard, after init, or with linked dotfiles.
func (m *machine) plant(seed uint64) *planted.Machine {
	secrets := planted.New(seed, m.path("home"))
	for file, text := range secrets.Files {
		m.write(strings.TrimPrefix(file, m.root), text)
	}
	m.env = append(append(m.env, secrets.Env...), "SANDLINE_GUARD="+[]string{"on", "off"}[seed%2])
	switch seed % 3 {
	case 1:
		m.host("sandline init").succeeds()
	case 2:
		m.host("cd; mkdir dotfiles; for name in .npmrc .bashrc .pgpass .config; do mv $name dotfiles; ln -s dotfiles/$name; done").succeeds()
	}
	return secrets
}

func TestRunRevealsNoPlantedSecret(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newMachine(t)
			host, secrets := m.web(repeatEverything), m.plant(seed)
			outside := m.exec("bash", "-c", planted.Search).stdout
			inside := m.run("{ "+planted.Search+"; } >found; cat found; "+sendPlaceholders, "--trust", "--events", m.path("events")).succeeds()
			shown, sent, used := inside.stdout+inside.stderr+m.read("events"), strings.Join(host.requests, "\n"), 0
			for value, place := range secrets.Secrets {
				if strings.Contains(shown, value) {
					t.Errorf("revealed: %s", place)
				}
				if strings.HasPrefix(value, "k7") && !strings.Contains(outside, value) && !strings.Contains(place, "ENCODED") {
					t.Errorf("the search would not have found %s", place)
				}
				used += min(1, strings.Count(sent, value))
			}
			if used < 3 {
				t.Errorf("only %d secrets reached their host", used)
			}
		})
	}
}
