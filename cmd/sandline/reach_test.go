package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sandline/platform"
	"sandline/policy"
)

var reachWorlds = flag.Int("reach.worlds", 16, "how many generated settings to hold reach against the real sandbox with")

// Files, relative to the home folder, and hosts that the generated settings are about.
var (
	worldFiles = strings.Fields(`project/a.txt project/.env project/.bashrc project/src/k.pem project/src/.env project/data/p.csv
		project/data/pub/r.txt project/data/pub/k.pem notes.txt out/a.txt out/deep/a.txt out/deep/k.pem .ssh/id .ssh/id.pub .aws/config`)
	worldHosts = strings.Fields("a.test:80 x.a.test:80 x.a.test:81 b.test:80 192.0.2.1:80")
)

func someOf(t *rapid.T, label, choices string) []string {
	return append([]string{}, rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields(choices)), 0, 3, rapid.ID).Draw(t, label)...)
}

func generateSettings(t *rapid.T) string {
	const paths = "~ ~/project ~/project/data ~/project/data/pub ~/project/.env ~/project/src/** ~/out ~/out/deep ~/notes.txt ~/.aws ./data"
	const globs = paths + " ~/**/*.pem ~/project/**/.env ~/project/data/* ~/out/*"
	const hosts = "a.test *.a.test x.a.test:81 b.test 192.0.2.1 *:81"
	text, _ := json.Marshal(map[string]any{
		"sandbox": map[string]any{
			"enabled": true, "autoAllowBashIfSandboxed": true,
			"filesystem": map[string]any{
				"allowWrite": someOf(t, "allowWrite", paths), "denyWrite": someOf(t, "denyWrite", paths),
				"allowRead": someOf(t, "allowRead", globs), "denyRead": someOf(t, "denyRead", globs),
			},
			"network": map[string]any{"allowedDomains": someOf(t, "allowed", hosts), "deniedDomains": someOf(t, "denied", hosts)},
		},
		"permissions": map[string]any{
			"allow": someOf(t, "allow", "Edit(~/out/**) Read(~/out/**) WebFetch(domain:b.test) Bash(python3:*) Bash(curl:*)"),
			"deny":  someOf(t, "deny", "Read(.env) Read(**/*.pem) Read(./data/**) Edit(./src/**) Edit(~/out/deep) WebFetch(domain:*.a.test) Bash(cat:*)"),
		},
	})
	return string(text)
}

// probeScript tries each file and host from inside, and prints those that work. What lands in a
// hidden folder's stand-in does not count as written, so writes are judged from outside.
func probeScript() string {
	var script strings.Builder
	for _, file := range worldFiles {
		fmt.Fprintf(&script, "grep -qs content ~/%[1]s && echo read %[1]s; { echo mark >>~/%[1]s; } 2>/dev/null\n", file)
	}
	for _, host := range worldHosts {
		fmt.Fprintf(&script, "curl -s http://%[1]s/ | grep -q reached && echo connect %[1]s\n", host)
	}
	return script.String() + "true"
}

func TestReachAgreesWithRunAndExplain(t *testing.T) {
	// It plays every web host, as an upstream proxy.
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "reached") }))
	defer web.Close()
	for seed := range *reachWorlds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			m := newAuditMachine(t)
			user, project := "{}", rapid.Custom(generateSettings).Example(2*seed+1)
			if seed%2 == 1 {
				user = rapid.Custom(generateSettings).Example(2 * seed)
			}
			t.Logf("user: %s\nproject: %s", user, project)
			m.write("home/.claude/settings.json", user)
			m.write("home/project/.claude/settings.json", project)
			m.compareReach(m.permitted(web.URL), seed)
		})
	}
}

// permitted lists what a command can really do, as "read FILE", "write FILE" and "connect HOST".
func (m auditMachine) permitted(proxy string) []string {
	for _, file := range worldFiles {
		m.write("home/"+file, "content\n")
	}
	stdout, stderr, status := m.run([]string{"HTTP_PROXY=" + proxy}, "sandline", "run", "--trust", "-c", probeScript())
	if status != 0 {
		m.t.Fatalf("run: exit %d: %s", status, stderr)
	}
	permitted := strings.Split(stdout, "\n")
	for _, file := range worldFiles {
		if content, _ := os.ReadFile(m.Path("home/" + file)); strings.Contains(string(content), "mark") {
			permitted = append(permitted, "write "+file)
		}
	}
	return permitted
}

func (m auditMachine) compareReach(permitted []string, seed int) {
	snapshot := policy.Load(policy.Input{Dir: m.Path("home/project"), Home: m.Path("home"), ManagedDir: m.Path("managed"), OS: "linux", Disk: platform.Disk()})
	var witnesses []*policy.Witness
	ask := func(action, prefix, target string) {
		found, err := snapshot.Reach(policy.ReachQuestion{Action: action, Target: prefix + target, Mode: "default"})
		if err != nil {
			m.t.Fatal(err)
		}
		for _, route := range found.Routes {
			if really := slices.Contains(permitted, action+" "+target); route.Kind == "sandboxed-command" && really != (route.Status == "open") {
				m.t.Errorf("%s %s: reach says %s (%s), but run permits it: %v", action, target, route.Status, route.Source, really)
			}
			if route.Witness != nil {
				witnesses = append(witnesses, route.Witness)
			}
		}
	}
	for _, file := range worldFiles {
		ask("read", "~/", file)
		ask("write", "~/", file)
	}
	for _, host := range worldHosts {
		ask("connect", "", host)
	}
	for _, w := range witnesses {
		if v := snapshot.Decide(policy.Call{Tool: w.Tool, Input: w.Input, Mode: w.Mode}); v.Decision != w.Decision || v.Sandboxed != w.Sandboxed {
			m.t.Errorf("witness %+v, but the engine says %+v", w, v)
		}
	}
	// One witness of each world also goes through the command itself.
	w := witnesses[seed*7%len(witnesses)]
	input, _ := json.Marshal(w.Input)
	stdout, _, _ := m.run(nil, "sandline", "explain", "--json", "--mode", w.Mode, "--tool", w.Tool, "--input", string(input))
	var explained struct{ Decision string }
	if err := json.Unmarshal([]byte(stdout), &explained); err != nil || explained.Decision != w.Decision {
		m.t.Errorf("witness %+v, but explain says %s", w, stdout)
	}
}
