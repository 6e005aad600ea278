package toolchain

import (
	"bufio"
	"io"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
)

// A source is a variable, or the lines of a file that hold a key, where a registry's address can stand.
type source struct {
	variable string
	// file is in the project unless it starts with ~ or /, or is relative to the program beside.
	file, key, beside string
	// from and to, if set, open and close the blocks in which the key counts.
	from, to string
	// Of the sources with one setting, only the first that says anything counts.
	setting string
}

// A Registry is a host that a toolchain downloads from.
type Registry struct {
	Host grant.HostPattern
	// From is the variable or file that names it, and Shared is set if that comes with the project.
	From   string
	Shared bool
}

const (
	// A file is searched up to these sizes. Past them, hosts are left to the prompt.
	maxFile, maxLine = 64 << 20, 1 << 20
	maxRegistries    = 12
)

// Registries lists the hosts that this machine's configuration and the project's files name.
func (t Toolchain) Registries(s *config.Settings) []Registry {
	var found []Registry
	settled := map[string]bool{}
	for _, src := range t.sources {
		if settled[src.setting] {
			continue
		}
		add := func(text, from string, shared bool) {
			settled[src.setting] = src.setting != ""
			for _, host := range hostsIn(text, src.setting == "sumdb") {
				// A port of this machine is nothing to share, and no registry has a link-local address.
				address, _ := netip.ParseAddr(host.Name)
				shared := shared && host.Name != "localhost" && !address.IsLoopback()
				if !address.IsLinkLocalUnicast() && len(found) < maxRegistries && !slices.ContainsFunc(found, func(r Registry) bool { return r.Host == host && (r.Shared || !shared) }) {
					found = append(found, Registry{host, from, shared})
				}
			}
		}
		if value, _ := s.Getenv(src.variable); src.variable != "" && value != "" {
			add(value, src.variable, false)
		}
		for _, file := range t.filesOf(s, src) {
			src.eachValue(s, file, func(value string) { add(value, s.Short(file), src.inProject()) })
		}
	}
	return found
}

func (src source) inProject() bool {
	return src.beside == "" && src.file[0] != '~' && src.file[0] != '/'
}

func (t Toolchain) filesOf(s *config.Settings, src source) []string {
	switch {
	case src.file == "":
		return nil
	case src.beside != "":
		if program := onPath(s, src.beside); program != "" {
			return []string{path.Join(path.Dir(program), src.file)}
		}
		return nil
	case !src.inProject():
		return []string{path.Clean(strings.Replace(src.file, "~", s.Home, 1))}
	}
	var files []string
	for _, dir := range slices.Compact(append([]string{s.Dir}, t.foldersIn(s)...)) {
		files = append(files, path.Join(dir, src.file))
	}
	return files
}

// eachValue visits what follows the key on each line that is no comment.
func (src source) eachValue(s *config.Settings, name string, visit func(string)) {
	file, err := s.Disk.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, maxFile))
	lines.Buffer(nil, maxLine)
	for inComment, inBlock := false, src.from == ""; lines.Scan(); {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		inComment, inBlock = inComment || strings.HasPrefix(line, "<!--"), inBlock || strings.Contains(line, src.from)
		if _, value, found := strings.Cut(line, src.key); found && inBlock && !inComment && !strings.ContainsAny(line[:1], "#;") && !strings.HasPrefix(line, "//") {
			if src.key[0] == '"' {
				value, _, _ = strings.Cut(value, ",") // in JSON on one line, other keys follow
			}
			value, _, _ = strings.Cut(value, " #")
			visit(value)
		}
		inComment, inBlock = inComment && !strings.Contains(line, "-->"), inBlock && (src.to == "" || !strings.Contains(line, src.to))
	}
}

// hostsIn finds the web addresses in a value. Git's are left out: a forge takes uploads too.
func hostsIn(value string, bareName bool) []grant.HostPattern {
	words := strings.FieldsFunc(strings.ReplaceAll(value, `\:`, ":"), func(c rune) bool { return strings.ContainsRune(" \t\"'<>,|=()", c) })
	if bareName && len(words) > 0 && strings.Contains(words[0], ".") && !strings.Contains(value, "://") {
		name, _, _ := strings.Cut(words[0], "+")
		words = []string{"https://" + name}
	}
	var hosts []grant.HostPattern
	for _, word := range words {
		address, err := url.Parse(word)
		if err != nil || address.Scheme != "http" && address.Scheme != "https" || strings.Contains(address.Host, "*") {
			continue
		}
		port, _ := strconv.Atoi(address.Port())
		host := grant.HostPattern{Name: grant.CanonicalHost(address.Hostname()), Port: port}
		if host, valid := grant.ParseHostPattern(host.String()); valid {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
