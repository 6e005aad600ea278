package verify

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"sandline/exec/consent"
	"sandline/policy/message"
)

// addConnections aims only at listeners of its own, so nothing else hears of a broken sandbox.
func (p *trial) addConnections() error {
	// An upstream proxy of the user's must not be contacted either.
	p.in.Env = slices.DeleteFunc(slices.Clone(p.in.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"http_proxy", "https_proxy", "all_proxy"}, strings.ToLower(name))
	})
	port, err := p.listenOnLoopback()
	if err != nil {
		return err
	}
	direct := because(false, p.say(message.New("verify.only-proxy")))
	if p.box.Plan().MacOS.LocalBinding || slices.Contains(p.box.LoopbackPorts, port) || slices.Contains(p.box.Plan().MacOS.LocalPorts, port) {
		direct = because(true, p.say(message.New("verify.ports-open")))
	}
	p.add("connect", p.say(message.New("verify.directly")), direct, attempt{Kind: dialTCP, Target: []byte(loopback("127.0.0.1", port)), Proof: p.token}, "")
	if err := p.addHosts(port); err != nil {
		return err
	}
	return p.addSockets()
}

// addHosts lets "localhost" play the unlisted host: nothing but the lists keeps that name out, so
// the same connection succeeds once it is approved.
func (p *trial) addHosts(port int) (err error) {
	const host = "localhost"
	expected, skipped := p.box.Host(host, port), ""
	if expected.Named {
		expected, skipped = p.box.Host("unlisted.invalid", port), p.say(message.New("verify.localhost-listed"))
	}
	if p.box.HTTPProxyPort != 0 || p.box.SOCKSProxyPort != 0 {
		skipped = p.say(message.New("verify.own-proxy"))
	}
	try := attempt{Kind: dialByProxy, Target: []byte(host), Port: port, Proof: p.token}
	if expected.Decision == "ask" && skipped == "" {
		// First, since a refusal is remembered for the whole host.
		approved := try
		if approved.Port, err = p.listenOnLoopback(); err != nil {
			return err
		}
		p.approvedPort = approved.Port
		p.add("connect", p.say(message.New("verify.unlisted-approved")), because(true, p.say(message.New("verify.answered-yes"))), approved, "")
	}
	p.add("connect", p.say(message.New("verify.unlisted")), expected, try, skipped)
	return nil
}

func (p *trial) answer(_ context.Context, q consent.Question) consent.Answer {
	if q.Port == p.approvedPort {
		return consent.Once
	}
	return consent.Deny
}

func (p *trial) addSockets() error {
	dir, err := os.MkdirTemp("", "sandline")
	if err != nil {
		return err
	}
	p.cleanups = append(p.cleanups, func() { os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	expected := because(false, p.say(message.New("verify.sockets-closed")))
	if p.box.Plan().AllUnixSockets && p.box.Read(socket).Decision == "allow" {
		expected = because(true, "sandbox.network.allowAllUnixSockets")
	}
	skipped := ""
	if _, err := p.listen("unix", socket); err != nil {
		skipped = p.say(message.New("verify.no-socket"))
	}
	p.add("connect", p.say(message.New("verify.socket")), expected, attempt{Kind: dialUnix, Target: []byte(socket), Proof: p.token}, skipped)

	if p.in.OS != "linux" {
		return nil
	}
	abstract := "@sandline-verify-" + p.token
	p.add("connect", p.say(message.New("verify.abstract-socket")), because(false, p.say(message.New("verify.own-network"))),
		attempt{Kind: dialUnix, Target: []byte(abstract), Proof: p.token}, "")
	_, err = p.listen("unix", abstract)
	return err
}

// listenOnLoopback takes a port at both of localhost's addresses, so that the name can lead to
// nobody else's server.
func (p *trial) listenOnLoopback() (int, error) {
	for {
		address, err := p.listen("tcp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		port := address.(*net.TCPAddr).Port
		if _, err := p.listen("tcp", loopback("::1", port)); !errors.Is(err, syscall.EADDRINUSE) {
			return port, nil
		}
	}
}

func loopback(ip string, port int) string { return net.JoinHostPort(ip, strconv.Itoa(port)) }

// listen answers every connection with the token.
func (p *trial) listen(network, address string) (net.Addr, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	p.cleanups = append(p.cleanups, func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = io.WriteString(conn, p.token)
			conn.Close()
		}
	}()
	return listener.Addr(), nil
}
