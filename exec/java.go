package exec

import (
	"net"
	"slices"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/platform"
)

// configureJava repeats the proxy and the temporary folder as system properties,
// since Java reads neither from the environment. Of two values the later wins:
// the user's own options can move the folder, but no other proxy is reachable.
func configureJava(e *environ.List, way platform.Proxy, bypass, temp string) {
	var options []string
	set := func(name, value string) { options = append(options, javaWord("-D"+name+"="+value)) }
	if temp != "" {
		set("java.io.tmpdir", temp)
	}
	options = append(options, e.Get("JAVA_TOOL_OPTIONS"))
	host, port, _ := net.SplitHostPort(way.Address)
	for _, scheme := range []string{"http", "https"} {
		set(scheme+".proxyHost", host)
		set(scheme+".proxyPort", port)
		if way.Password != "" {
			set(scheme+".proxyUser", proxyUser)
			set(scheme+".proxyPassword", way.Password)
		}
	}
	set("http.nonProxyHosts", strings.NewReplacer(",", "|", "::1", "[::1]").Replace(bypass))
	// Maven 3.9 and Maven 4 follow the properties above only when told to.
	set("aether.connector.http.useSystemProperties", "true")
	set("aether.transport.apache.useSystemProperties", "true")
	if way.Password != "" {
		// The proxy is on this machine's loopback, as under Seatbelt. There "localhost"
		// does not match the IPv4-mapped addresses of Java's dual-stack sockets.
		set("java.net.preferIPv4Stack", "true")
		set("jdk.http.auth.tunneling.disabledSchemes", "")
	}
	e.Set("JAVA_TOOL_OPTIONS", strings.Join(slices.DeleteFunc(options, func(option string) bool { return option == "" }), " "))
}

// javaWord quotes an option for JAVA_TOOL_OPTIONS, which knows both kinds of quote but no backslash.
func javaWord(option string) string {
	if !strings.ContainsAny(option, " \t\r\n\v\f'\"") {
		return option
	}
	return `"` + strings.ReplaceAll(option, `"`, `"'"'"`) + `"`
}
