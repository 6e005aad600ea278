package grant_test

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sandline/policy/conformance"
	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
)

var errsTowardsOpen = []string{
	"access/write-allow-absent",        // the missing folder may appear
	"access/read-glob-through-symlink", // only a search finds the link that hides its target
	"access/write-nested-repository",   // in memory, a new repository has no sample hooks
}

// The model of Claude Code's sandbox must foretell what commands really met in it.
func TestModelForetellsRecordings(t *testing.T) {
	foretold := 0
	for _, file := range []string{"boundary", "access"} {
		cases, err := conformance.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			in, err := c.PolicyInput()
			if err != nil || slices.Contains(errsTowardsOpen, c.ID) {
				continue
			}
			access := grant.Of(config.Load(config.Input{Dir: in.Dir, Home: in.Home, ConfigDir: in.ConfigDir,
				ManagedDir: in.ManagedDir, TempDir: in.TempDir, OS: in.OS, Env: in.Env, Disk: config.NewDisk(in.Disk)}))
			for _, line := range slices.Concat(c.Want.Output, c.Want.After) {
				got, want := foretell(access, c, line)
				if got.Decision != want {
					t.Errorf("%s: %s, but the model says %s because of %s", c.ID, line, got.Decision, got.Rule())
				} else if want != "" {
					foretold++
				}
			}
		}
	}
	if foretold < 500 {
		t.Errorf("only %d observations were compared", foretold)
	}
}

// Before each recorded change, the model must foretell what that release did.
func TestModelForetellsOlderReleases(t *testing.T) {
	cases, err := conformance.Load("*")
	if err != nil {
		t.Fatal(err)
	}
	foretold := 0
	for _, c := range cases {
		for since := range c.Before {
			for _, version := range []string{conformance.JustBefore(since), since} {
				in, _ := c.PolicyInput()
				access := grant.Of(config.Load(config.Input{Dir: in.Dir, Home: in.Home, ConfigDir: in.ConfigDir, Release: version,
					ManagedDir: in.ManagedDir, TempDir: in.TempDir, OS: in.OS, Env: in.Env, Disk: config.NewDisk(in.Disk)}))
				for _, line := range slices.Concat(c.WantIn(version).Output, c.WantIn(version).After) {
					if got, want := foretell(access, c, line); got.Decision != want {
						t.Errorf("%s in %s: %s, but the model says %s because of %s", c.ID, version, line, got.Decision, got.Rule())
					} else if want != "" {
						foretold++
					}
				}
			}
		}
	}
	if foretold < 50 {
		t.Errorf("only %d observations were compared", foretold)
	}
}

// foretell reads a line such as "a.txt written". Both results are zero for a line of another form.
func foretell(access *grant.Access, c conformance.Case, line string) (grant.Verdict, grant.Decision) {
	space := strings.LastIndexByte(line, ' ')
	if space < 0 || !strings.Contains(c.ID, "/read-") && !strings.Contains(c.ID, "/write-") && !strings.Contains(c.ID, "/net-") {
		return grant.Verdict{}, ""
	}
	subject, fate := line[:space], line[space+1:]
	want := grant.Deny
	if fate == "written" || fate == "readable" || fate == "reached" {
		want = grant.Allow
	}
	switch fate {
	case "written", "kept":
		return access.Files().Write(config.Abs(c.Dir(), subject)), want
	case "readable", "hidden":
		return access.Files().Read(config.Abs(c.Dir(), subject)), want
	case "reached", "blocked":
		host, port := subject, 80
		if name, number, err := net.SplitHostPort(subject); err == nil {
			host = name
			port, _ = strconv.Atoi(number)
		}
		verdict := access.Hosts().Connect(host, port, c.PermissionMode())
		if verdict.Decision == grant.Ask && slices.Contains(c.Want.AskedHosts, grant.CanonicalHost(host)) {
			want = grant.Ask
		}
		return verdict, want
	}
	return grant.Verdict{}, ""
}
