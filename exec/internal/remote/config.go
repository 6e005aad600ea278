package remote

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/policy/message"
)

type setting struct{ key, value string }

// config is the part of git's configuration that no command can have written, in git's own order.
type config []setting

// readConfig asks git, so that includes and their conditions count as they do for the user. Listing
// the configuration runs nothing that it names.
func (l *Lender) readConfig(ctx context.Context) (config, error) {
	cmd, err := l.Host.Command(ctx, "git", "config", "--list", "--null", "--show-scope", "--show-origin")
	if err != nil {
		return nil, err
	}
	env := (*environ.List)(&cmd.Env)
	for _, name := range []string{"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_CONFIG"} {
		env.Unset(name)
	}
	if l.GitDir != "" {
		env.Set("GIT_DIR", l.GitDir)
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, message.New("remote.no-config", message.Part("cause", message.Of(err))).Wrap(err)
	}
	var c config
	for fields := range slices.Chunk(strings.Split(string(output), "\x00"), 3) {
		if len(fields) < 3 {
			break
		}
		key, value, hasValue := strings.Cut(fields[2], "\n")
		if !hasValue {
			value = "true"
		}
		if l.counts(key, fields[0] == "local" || fields[0] == "worktree", fields[1]) {
			c = append(c, setting{key, value})
		}
	}
	return c, nil
}

func (l *Lender) counts(key string, isRepositorys bool, origin string) bool {
	file, inFile := strings.CutPrefix(origin, "file:")
	within := func(dir string) bool { return strings.HasPrefix(path.Clean(file), dir+"/") }
	switch {
	case !inFile:
		return true
	case !path.IsAbs(file) || l.Host.Writable(path.Clean(file)):
		return false
	case !isRepositorys:
		return true
	case within(l.Root) && !within(l.GitDir) && !within(l.CommonDir):
		return false // an included file that comes with the repository
	case namesProgram(key) && !l.Trusted:
		l.Note(message.New("remote.untrusted", message.Code("key", key)))
		return false
	}
	return true
}

func namesProgram(key string) bool {
	return slices.ContainsFunc([]string{".helper", ".program", ".sshcommand", ".askpass", ".defaultkeycommand"}, func(name string) bool { return strings.HasSuffix(key, name) })
}

// get gives the last value of any of the keys.
func (c config) get(keys ...string) string {
	for _, s := range slices.Backward(c) {
		if slices.Contains(keys, s.key) {
			return s.value
		}
	}
	return ""
}

// split takes "remote.origin.url" apart. A subsection may hold dots.
func (s setting) split() (section, subsection, name string) {
	section, rest, _ := strings.Cut(s.key, ".")
	if at := strings.LastIndexByte(rest, '.'); at >= 0 {
		return section, rest[:at], rest[at+1:]
	}
	return section, "", rest
}

// Configure adds a setting to an environment, where it beats those of git's files.
func Configure(env *environ.List, key, value string) {
	count, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT"))
	env.Set(fmt.Sprint("GIT_CONFIG_KEY_", count), key)
	env.Set(fmt.Sprint("GIT_CONFIG_VALUE_", count), value)
	env.Set("GIT_CONFIG_COUNT", strconv.Itoa(count+1))
}

// rewrite applies the longest insteadOf or pushInsteadOf that fits, as git does.
func (c config) rewrite(url, kind string) (rewritten string, found bool) {
	rewritten, longest := url, -1
	for _, s := range c {
		if section, base, name := s.split(); section == "url" && name == kind && strings.HasPrefix(url, s.value) && len(s.value) > longest {
			rewritten, longest = base+url[len(s.value):], len(s.value)
		}
	}
	return rewritten, longest >= 0
}

// repositories lists the project's remotes, and those of the submodules that the user has set up.
func (c config) repositories() (all []repository) {
	add := func(url string, takesPushes bool) {
		if r, ok := parseRepository(url); ok {
			r.takesPushes = takesPushes
			all = append(all, r)
		}
	}
	for _, s := range c {
		section, name, key := s.split()
		url, _ := c.rewrite(s.value, "insteadof")
		switch {
		case section == "remote" && key == "pushurl":
			add(url, true)
		case section == "remote" && key == "url":
			if add(url, false); c.get("remote."+name+".pushurl") != "" {
				continue
			}
			if forPush, found := c.rewrite(s.value, "pushinsteadof"); found {
				url = forPush
			}
			add(url, true)
		case section == "submodule" && key == "url":
			add(url, false)
		}
	}
	return all
}

// find gives the repository that matches. Of several, it is one that takes pushes.
func find(all []repository, matches func(repository) bool) (found repository, ok bool) {
	for _, r := range all {
		if matches(r) && (!ok || r.takesPushes && !found.takesPushes) {
			found, ok = r, true
		}
	}
	return found, ok
}
