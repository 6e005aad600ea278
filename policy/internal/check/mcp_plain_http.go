package check

import (
	"net/url"
	"slices"
	"strings"

	"sandline/policy/internal/config"
	"sandline/policy/internal/jsontree"
	"sandline/policy/internal/script"
	"sandline/policy/message"
)

func mcpPlainHTTP() Check {
	return Check{ID: "mcp-plain-http", Level: Warning, Summary: message.New("finding.mcp-plain-http"), run: (*pass).mcpPlainHTTP}
}

func (p *pass) mcpPlainHTTP() {
	for _, named := range p.MCPServers() {
		server := named.Value
		addresses := []*jsontree.Node{server.Get("url")}
		if args := server.Get("args").Items(); slices.ContainsFunc(args, isBridge) {
			addresses = append(addresses, args...)
		}
		for _, n := range addresses {
			scheme, host := cleartextHost(n.Text())
			if host == "" {
				continue
			}
			v := within(server, n)
			f := p.report(v, message.New("finding.cleartext", message.Code("host", host)))
			f.Value = named.Name
			f.offer(editing(v.File, Fix{ID: "encrypt", Title: message.New("findingfix.encrypt", message.Text("scheme", scheme+"s")), Change: func(d *config.Draft) {
				at := strings.Index(strings.ToLower(v.Str), scheme+"://") + len(scheme)
				d.Replace(v, v.Str[:at]+"s"+v.Str[at:])
			}}))
		}
	}
}

// isBridge reports whether an argument names a program that relays stdio to a remote server.
func isBridge(arg *jsontree.Node) bool {
	return strings.HasPrefix(arg.Text(), "mcp-remote") || strings.HasPrefix(arg.Text(), "mcp-proxy") || strings.HasPrefix(arg.Text(), "supergateway")
}

// cleartextHost gives the other machine that an address, with its defaults, reaches without encryption.
func cleartextHost(address string) (scheme, host string) {
	address = script.WithDefaults(address)
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	if scheme = strings.ToLower(scheme); scheme != "http" && scheme != "ws" {
		return "", ""
	}
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	host = (&url.URL{Host: strings.TrimSuffix(authority[strings.LastIndexByte(authority, '@')+1:], ":")}).Hostname()
	if script.IsLoopback(host) || host == "host.docker.internal" {
		return "", ""
	}
	return scheme, host
}
