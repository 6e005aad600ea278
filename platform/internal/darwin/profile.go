package darwin

import (
	"fmt"
	"slices"
	"strings"
)

// run holds what a profile needs to know of one launch.
type run struct {
	id        string // marks this sandbox's denials in the system log
	proxyPort int
	self      string // this binary, which is the first program inside
	terminal  string // the command's own, if it has one
}

// profile is a Seatbelt profile. Each denial logs the run's id and an index into tags.
type profile struct {
	text strings.Builder
	id   string
	tags []string
}

// buildProfile is pure: spec must hold real paths.
func buildProfile(spec rules, r run) *profile {
	p := &profile{id: r.id}
	p.text.WriteString("(version 1)\n")
	p.deny("default", "")
	p.processes()
	p.services(spec)
	p.network(spec, r.proxyPort)
	p.files(spec)
	if r.self != "" {
		p.allow("file-read*", literal(r.self))
	}
	p.devices(r.terminal)
	return p
}

func (p *profile) section(title string) { p.text.WriteString("\n; " + title + "\n") }

func (p *profile) allow(operations string, filters ...string) { p.rule("allow "+operations, filters) }

func (p *profile) deny(operations, tag string, filters ...string) {
	if !slices.Contains(p.tags, tag) {
		p.tags = append(p.tags, tag)
	}
	message := fmt.Sprintf("(with message %s)", quote(fmt.Sprintf("%s:%d", p.id, slices.Index(p.tags, tag))))
	p.rule("deny "+operations, append(filters, message))
}

func (p *profile) rule(head string, parts []string) {
	separator := " "
	if len(parts) > 2 {
		separator = "\n  "
	}
	p.text.WriteString("(" + strings.Join(append([]string{head}, parts...), separator) + ")\n")
}

func (p *profile) network(spec rules, proxyPort int) {
	p.section("Network: the proxy, and what is listed of this machine")
	// An outbound rule must name the remote end; naming the local end opens every host.
	p.allow("network-outbound", fmt.Sprintf(`(remote ip "localhost:%d")`, proxyPort))
	var ports []string
	for _, port := range spec.MacOS.LocalPorts {
		ports = append(ports, fmt.Sprint(port))
	}
	if spec.MacOS.LocalBinding {
		ports = []string{"*"}
	}
	for _, port := range ports {
		// "localhost" misses a dual-stack listener, whose address is ::ffff:127.0.0.1.
		p.allow("network-bind network-inbound", `(local ip "*:`+port+`")`)
		p.allow("network-outbound", `(remote ip "localhost:`+port+`")`)
	}
	sockets := spec.UnixSockets
	if spec.AllUnixSockets {
		sockets = []string{"/"}
	}
	if len(sockets) > 0 {
		p.allow("system-socket", "(socket-domain AF_UNIX)")
	}
	for _, socket := range sockets {
		p.allow("network-bind network-inbound", "(local unix-socket "+subpath(socket)+")")
		p.allow("network-outbound", "(remote unix-socket "+subpath(socket)+")")
	}
}

// devices comes last, so that no grant opens the user's own terminals.
func (p *profile) devices(terminal string) {
	const use, terminals = "file-read* file-write* file-ioctl", `(regex "^/dev/[pt]ty[p-w]")`
	p.section("Devices, and no terminal but the sandbox's own")
	p.deny(use, "", terminals)
	p.allow("pseudo-tty")
	p.allow(use, "(require-all "+terminals+` (extension "com.apple.sandbox.pty"))`)
	devices := []string{subpath("/dev/fd")}
	for _, name := range []string{"null", "zero", "random", "urandom", "stdin", "stdout", "stderr", "tty", "ptmx", "dtracehelper"} {
		devices = append(devices, literal("/dev/"+name))
	}
	if terminal != "" {
		devices = append(devices, literal(terminal))
	}
	p.allow(use, devices...)
}
