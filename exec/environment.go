package exec

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"slices"
	"strings"

	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/message"
)

// proxyVariable holds the proxy's URL inside the sandbox, for [Connect].
const proxyVariable = "SANDLINE_PROXY"

// proxyUser goes with the proxy's password. Any name would do.
const proxyUser = "sandline"

// environment is a list of "NAME=value" entries.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e *environment) unset(name string) {
	prefix := name + "="
	*e = slices.DeleteFunc(*e, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}

func (e *environment) set(name, value string) { e.put(name + "=" + value) }

func (e *environment) put(entry string) {
	name, _, _ := strings.Cut(entry, "=")
	e.unset(name)
	*e = append(*e, entry)
}

// useProxy points tools at the proxy, except for the hosts in bypass.
func (e *environment) useProxy(way platform.Proxy, bypass string) {
	address := url.URL{Scheme: "http", Host: way.Address}
	if way.Password != "" {
		address.User = url.UserPassword(proxyUser, way.Password)
	}
	// ALL_PROXY is http:// too, since some clients fail at the sight of a SOCKS
	// URL unless an optional package is installed.
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "grpc_proxy"} {
		e.set(name, address.String())
		e.set(strings.ToUpper(name), address.String())
	}
	e.set(proxyVariable, address.String())
	// Given an HTTP proxy, FTP clients would expect it to speak FTP for them.
	address.Scheme = "socks5h"
	e.set("ftp_proxy", address.String())
	e.set("FTP_PROXY", address.String())
	e.set("no_proxy", bypass)
	e.set("NO_PROXY", bypass)
	e.set("NODE_USE_ENV_PROXY", "1")
}

// tunnelSSH makes git's ssh connect by running "program connect HOST PORT".
func (e *environment) tunnelSSH(program string) {
	if e.get("GIT_SSH") != "" { // it may not be OpenSSH
		return
	}
	command := strings.ReplaceAll(shellQuote(program), "%", "%%") + " connect %h %p"
	e.set("GIT_SSH_COMMAND", cmp.Or(e.get("GIT_SSH_COMMAND"), "ssh")+
		" -o ControlMaster=no -o ControlPath=none -o "+shellQuote("ProxyCommand="+command))
}

// ConnectOptions describes a tunnel out of the sandbox.
type ConnectOptions struct {
	Host string
	Port int
	// Env is the environment inside the sandbox, which names its proxy.
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
}

// Connect runs inside a sandbox, and joins the streams to a host by way of its
// proxy until the host has finished. It is the work of ssh's ProxyCommand.
func Connect(ctx context.Context, o ConnectOptions) error {
	address := environment(o.Env).proxy()
	if address == nil {
		return message.New("run.connect-outside").Err()
	}
	target, err := proxy.NewTarget(o.Host, o.Port)
	if err != nil {
		return err
	}
	return proxy.Connect(ctx, address, target, o.Stdin, o.Stdout)
}

// Publish runs inside a sandbox whose environment is env, and asks for one of its ports to be
// served on the host's loopback. The user confirms that, or learns why not, on the sandbox's terminal.
func Publish(ctx context.Context, env []string, port int) (published bool, err error) {
	address := environment(env).proxy()
	if address == nil {
		return false, message.New("publish.outside", message.Number("port", port)).Err()
	}
	return proxy.RequestPublish(ctx, address, port) == nil, nil
}

// proxy gives the proxy of the sandbox that has this environment, or nil.
func (e environment) proxy() *url.URL {
	if address, err := url.Parse(e.get(proxyVariable)); err == nil && address.Host != "" {
		return address
	}
	return nil
}
