package reach

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"sandline/policy/internal/config"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/rule"
)

// A subject is one concrete file, or one host and port, that stands for part of the target.
type subject struct {
	path string
	host string
	port int
}

func (at subject) String() string {
	if at.path != "" {
		return at.path
	}
	return net.JoinHostPort(at.host, strconv.Itoa(at.port))
}

func (at subject) url() string { return URL(at.host, at.port) }

// URL gives an address whose request goes to the host and port.
func URL(host string, port int) string {
	switch port {
	case 0, 443:
		return "https://" + grant.HostPattern{Name: host}.String() + "/"
	case 80:
		return "http://" + grant.HostPattern{Name: host}.String() + "/"
	}
	return "http://" + grant.HostPattern{Name: host, Port: port}.String() + "/"
}

func (f *finder) understand(target string) (*Answer, []subject, error) {
	if strings.TrimSpace(target) == "" || strings.Contains(target, "\x00") {
		return nil, nil, errors.New("the target is empty or holds a NUL character")
	}
	switch f.action {
	case Read, Write:
		return f.understandPath(target)
	case Connect:
		return f.understandHost(target)
	}
	return nil, nil, fmt.Errorf("%q is not read, write or connect", f.action)
}

const (
	// AnyFile is the name of a file that no rule is about.
	AnyFile = "any-file"
	// maxFilesSeen bounds the look into a folder. Rules, not files, decide what is open, and
	// every rule that reaches into the folder gets a subject of its own.
	maxFilesSeen = 200
)

func (f *finder) understandPath(target string) (*Answer, []subject, error) {
	s := f.settings
	text := strings.TrimSuffix(target, "/**")
	p := config.Abs(s.Dir, text)
	if text == "~" || strings.HasPrefix(text, "~/") {
		p = path.Join(s.Home, text[1:])
	}
	exists := s.Disk.Exists(p)
	if !exists && strings.ContainsAny(text, "*?") {
		return nil, nil, fmt.Errorf("%q has a wildcard: name one file or folder", target)
	}
	itself, unnamed := subject{path: p}, subject{path: path.Join(p, AnyFile)}
	ruled := f.ruledBelow(p)
	// A folder may be missing here, as a data folder is in CI. Rules about its contents give it away.
	folder := s.Disk.IsDir(p) || !exists && (text != target || strings.HasSuffix(text, "/") || len(ruled) > 0)
	if !folder {
		return &Answer{Target: p}, []subject{itself}, nil
	}
	subjects := slices.Concat(f.filesIn(p), []subject{unnamed, {path: path.Join(p, "sub/x.y")}}, ruled)
	return &Answer{Target: p, Folder: true}, f.oneOfEachFate(subjects), nil
}

// filesIn lists files of a folder, nearest first.
func (f *finder) filesIn(dir string) []subject {
	var files []subject
	seen := 0
	for queue := []string{dir}; len(queue) > 0 && seen < maxFilesSeen; queue = queue[1:] {
		entries, _ := f.settings.Disk.ReadDir(queue[0])
		for _, entry := range entries[:min(len(entries), maxFilesSeen-seen)] {
			seen++
			if p := path.Join(queue[0], entry.Name()); entry.IsDir() {
				queue = append(queue, p)
			} else if entry.Type().IsRegular() {
				files = append(files, subject{path: p})
			}
		}
	}
	return files
}

// ruledBelow makes up a file in the folder for each rule and grant that reaches into it.
func (f *finder) ruledBelow(dir string) []subject {
	s := f.settings
	var subjects []subject
	add := func(base, pattern string) {
		for _, p := range examplesIn(dir, base, pattern) {
			if s.Disk.IsDir(p) {
				p = path.Join(p, AnyFile)
			}
			subjects = append(subjects, subject{path: p})
		}
	}
	exists := s.Disk.Exists(dir)
	for _, effect := range []rule.Effect{rule.Allow, rule.Ask, rule.Deny} {
		for _, r := range s.Rules(effect) {
			if r.Kind != rule.OnPath {
				continue
			}
			if exists || !strings.HasPrefix(r.Path.Pattern, "**") || strings.Contains(r.Path.Pattern, path.Base(dir)+"/") {
				add(s.Anchor(r), r.Path.Pattern)
			}
			if r.Path.AnyDepth && exists {
				add(dir, r.Path.Pattern)
			} else if r.Path.AnyDepth && strings.HasPrefix(strings.TrimPrefix(r.Path.Pattern, "**/"), path.Base(dir)+"/") {
				add(path.Dir(dir), r.Path.Pattern)
			}
		}
	}
	files := grant.Of(s).Files()
	for _, e := range slices.Concat(files.Writable(), files.Reopened(), grant.Of(s).AdditionalDirectories()) {
		add(e.Path, e.Glob)
	}
	add(s.Dir, "")
	return subjects
}

// examplesIn gives paths strictly inside dir that a pattern below base would match. Wildcards take
// the names that lead into dir where they can.
func examplesIn(dir, base, pattern string) []string {
	var examples []string
	var extend func(at string, elements []string)
	extend = func(at string, elements []string) {
		if config.Within(at, dir) {
			if p := path.Join(at, Example(strings.Join(elements, "/"))); p != dir && config.Within(p, dir) {
				examples = append(examples, p)
			}
			return
		}
		if len(elements) == 0 || !config.Within(dir, at) {
			return
		}
		next, _, _ := strings.Cut(strings.TrimPrefix(dir[len(at):], "/"), "/")
		if matched, _ := path.Match(strings.ToLower(elements[0]), strings.ToLower(next)); matched && elements[0] != "**" {
			extend(path.Join(at, next), elements[1:])
		} else if elements[0] == "**" && len(elements) > 1 {
			extend(at, elements[1:])
			extend(path.Join(at, next), elements)
		}
	}
	extend(base, slices.Compact(strings.FieldsFunc(pattern, func(c rune) bool { return c == '/' })))
	return examples
}

// Example gives a relative path that a glob matches.
func Example(glob string) string {
	if glob == "**" || strings.HasSuffix(glob, "/**") {
		glob = glob[:len(glob)-2] + AnyFile
	}
	glob = strings.ReplaceAll(glob, "**/", "")
	var example strings.Builder
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '*' || c == '?':
			example.WriteByte('x')
		case c == '\\' && i+1 < len(glob):
			i++
			example.WriteByte(glob[i])
		case c == '[' && strings.IndexByte(glob[i:], ']') > 1:
			class := glob[i : i+strings.IndexByte(glob[i:], ']')]
			if class[1] == '!' || class[1] == '^' {
				example.WriteByte('_')
			} else {
				example.WriteRune([]rune(class)[1])
			}
			i += len(class)
		default:
			example.WriteByte(c)
		}
	}
	return example.String()
}

// oneOfEachFate keeps the first of the subjects that the tools and the sandbox treat alike.
func (f *finder) oneOfEachFate(subjects []subject) []subject {
	type fate struct {
		tools   [2]Status
		rules   [2]config.Value
		sandbox grant.Decision
		origin  grant.Origin
	}
	seen := map[fate]bool{}
	return slices.DeleteFunc(subjects, func(at subject) bool {
		verdict := f.sandboxVerdict(at)
		key := fate{sandbox: verdict.Decision, origin: verdict.Origin}
		for i, call := range f.toolCalls(at) {
			route := f.routeOf(FileTool, at, call, f.engine.Decide(call))
			key.tools[i], key.rules[i] = route.Status, route.Source
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// understandHost takes a host, with or without a port, a URL, or a wildcard as the host lists have them.
func (f *finder) understandHost(target string) (*Answer, []subject, error) {
	pattern, valid := parseHost(target)
	if !valid {
		return nil, nil, fmt.Errorf("%q is not a host: write example.com, example.com:443, *.example.com or an IP address", target)
	}
	hosts, ports := []string{ExampleHost(pattern.Name)}, []int{443, 80}
	consider := func(name string, port int) {
		if suffix, wild := strings.CutPrefix(pattern.Name, "*"); wild && strings.HasSuffix(ExampleHost(name), suffix) {
			hosts = append(hosts, ExampleHost(name))
		}
		if port != 0 {
			ports = append(ports, port)
		}
	}
	for _, e := range grant.Of(f.settings).Hosts().Allowed {
		consider(e.Name, e.Port)
	}
	for _, r := range f.settings.Rules(rule.Allow) {
		if r.Kind == rule.OnDomain {
			consider(string(r.Domain), 0)
		}
	}
	if ports = append(ports, 8443); pattern.Port != 0 {
		ports = []int{pattern.Port}
	}
	var subjects []subject
	for _, host := range hosts {
		for _, port := range ports {
			subjects = append(subjects, subject{host: host, port: port})
		}
	}
	return &Answer{Target: pattern.String()}, f.oneOfEachFate(subjects), nil
}

func parseHost(target string) (grant.HostPattern, bool) {
	if strings.Contains(target, "://") {
		address, err := url.Parse(target)
		if err != nil {
			return grant.HostPattern{}, false
		}
		target = address.Host
	}
	if ascii, err := idna.Punycode.ToASCII(strings.ToLower(target)); err == nil {
		target = ascii
	}
	pattern, valid := grant.ParseLenientHost(target)
	pattern.Name = grant.CanonicalHost(pattern.Name)
	return pattern, valid
}

// ExampleHost gives a host that a pattern matches.
func ExampleHost(pattern string) string {
	if pattern == "*" {
		return "any-host.example"
	}
	return strings.ReplaceAll(pattern, "*", "any-host")
}
