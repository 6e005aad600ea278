package exec

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/proxy"
	"sandline/platform"
	"sandline/policy/message"
)

// proxyVariable holds the proxy's URL inside the sandbox, for [Connect].
const proxyVariable = "SANDLINE_PROXY"

// proxyUser goes with the proxy's password. Any name would do.
const proxyUser = "sandline"

// useProxy points tools at the proxy, except for the hosts in bypass.
func useProxy(e *environ.List, way platform.Proxy, bypass string) {
	address := url.URL{Scheme: "http", Host: way.Address}
	if way.Password != "" {
		address.User = url.UserPassword(proxyUser, way.Password)
	}
	// ALL_PROXY is http:// too, since some clients fail at the sight of a SOCKS
	// URL unless an optional package is installed.
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "grpc_proxy"} {
		e.Set(name, address.String())
		e.Set(strings.ToUpper(name), address.String())
	}
	e.Set("YARN_HTTP_PROXY", address.String()) // Yarn 2 and later read no other
	e.Set("YARN_HTTPS_PROXY", address.String())
	e.Set(proxyVariable, address.String())
	// Given an HTTP proxy, FTP clients would expect it to speak FTP for them.
	address.Scheme = "socks5h"
	e.Set("ftp_proxy", address.String())
	e.Set("FTP_PROXY", address.String())
	e.Set("no_proxy", bypass)
	e.Set("NO_PROXY", bypass)
	e.Set("NODE_USE_ENV_PROXY", "1")
}

// tunnelSSH makes git's ssh connect by running "program connect HOST PORT".
func tunnelSSH(e *environ.List, program string) {
	if e.Get("GIT_SSH") != "" { // it may not be OpenSSH
		return
	}
	command := strings.ReplaceAll(message.ShellWord(program), "%", "%%") + " connect %h %p"
	e.Set("GIT_SSH_COMMAND", cmp.Or(e.Get("GIT_SSH_COMMAND"), "ssh")+
		" -o ControlMaster=no -o ControlPath=none -o "+message.ShellWord("ProxyCommand="+command))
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
	address := proxyOf(o.Env)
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
	address := proxyOf(env)
	if address == nil {
		return false, message.New("publish.outside", message.Number("port", port)).Err()
	}
	return proxy.RequestPublish(ctx, address, port) == nil, nil
}

// proxy gives the proxy of the sandbox that has this environment, or nil.
func proxyOf(e environ.List) *url.URL {
	if address, err := url.Parse(e.Get(proxyVariable)); err == nil && address.Host != "" {
		return address
	}
	return nil
}
