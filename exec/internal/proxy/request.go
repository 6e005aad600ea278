package proxy

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const chunked = -1

// request is what an HTTP client asks of the proxy.
type request struct {
	head
	method, version string
	target          Target
	path            string // with its query; empty for CONNECT
	bodyLength      int64  // or chunked
}

func readRequest(reader *bufio.Reader) (*request, error) {
	parsed, err := readHead(reader)
	if err != nil {
		return nil, err
	}
	words := strings.Split(parsed.start, " ")
	if len(words) != 3 || !isToken(words[0]) || strings.Contains(words[1], "\t") || words[2] != "HTTP/1.1" && words[2] != "HTTP/1.0" {
		return nil, errors.New("malformed request line")
	}
	r := &request{head: parsed, method: words[0], version: words[2]}
	if strings.EqualFold(r.method, "CONNECT") {
		r.target, err = parseAuthority(words[1], 0)
		return r, err
	}
	if r.target, r.path, err = parseURL(words[1]); err != nil {
		return nil, err
	}
	r.bodyLength, err = r.framing()
	return r, err
}

func parseURL(text string) (target Target, path string, err error) {
	scheme, rest, _ := strings.Cut(text, "://")
	if !strings.EqualFold(scheme, "http") {
		return Target{}, "", errors.New("this is a proxy: send a full http:// URL, or use CONNECT for anything else")
	}
	rest, _, _ = strings.Cut(rest, "#")
	authority := rest
	if end := strings.IndexAny(rest, "/?"); end >= 0 {
		authority, path = rest[:end], rest[end:]
	}
	target, err = parseAuthority(authority[strings.LastIndexByte(authority, '@')+1:], 80)
	return target, "/" + strings.TrimPrefix(path, "/"), err
}

// framing finds where the body ends. Any doubt is an error, since what the next
// hop took for a second request would go unchecked.
func (r *request) framing() (int64, error) {
	lengths, encodings := r.values("Content-Length"), r.values("Transfer-Encoding")
	switch {
	case len(lengths)+len(encodings) == 0:
		return 0, nil
	case len(lengths)+len(encodings) > 1:
	case len(lengths) == 1:
		if length, err := strconv.ParseUint(lengths[0], 10, 63); err == nil {
			return int64(length), nil
		}
	case strings.ToLower(encodings[0]) == "chunked" && len(encodings[0]) == len("chunked") && r.version == "HTTP/1.1":
		return chunked, nil
	}
	return 0, errors.New("the length of the request's body is unclear")
}

func (r *request) isConnect() bool { return r.path == "" }

// wantsUpgrade tells whether the connection may turn into a WebSocket or the like.
func (r *request) wantsUpgrade() bool { return r.bodyLength == 0 && r.values("Upgrade") != nil }

func (r *request) password() string {
	scheme, encoded, _ := strings.Cut(strings.Join(r.values("Proxy-Authorization"), ","), " ")
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !strings.EqualFold(scheme, "Basic") {
		return ""
	}
	_, password, _ := strings.Cut(string(decoded), ":")
	return password
}

// outgoing is the head to send on: to the target itself, or to relay. Its Host
// is the one that was checked, whatever the client wrote there.
func (r *request) outgoing(relay *url.URL) []byte {
	host := strings.TrimSuffix(r.target.String(), ":80")
	out := head{fields: slices.Clone(r.fields)}
	out.remove("Host", "Proxy-Authorization")
	out.fields = slices.Insert(out.fields, 0, field{"Host", host})
	if r.wantsUpgrade() {
		out.setConnection("Upgrade")
	} else {
		out.remove("Upgrade")
		out.setConnection("close")
	}
	resource := r.path
	if relay != nil {
		resource = "http://" + host + r.path
		out.authorize(relay)
	}
	out.start = r.method + " " + resource + " " + r.version
	return out.bytes()
}

// copyBody copies the request's body and not a byte more.
func (r *request) copyBody(to io.Writer, from *bufio.Reader) error {
	if r.bodyLength == chunked {
		return copyChunks(to, from)
	}
	_, err := io.CopyN(to, from, r.bodyLength)
	return err
}

// copyChunks writes the framing afresh, without extensions or trailers.
func copyChunks(to io.Writer, from *bufio.Reader) error {
	for {
		budget := maxHeadSize
		line, err := readLine(from, &budget)
		if err != nil {
			return err
		}
		digits, _, _ := strings.Cut(line, ";")
		size, err := strconv.ParseUint(strings.TrimRight(digits, " \t"), 16, 63)
		if err != nil {
			return errors.New("malformed chunk size")
		}
		if size == 0 {
			if _, err = readFields(from, &budget); err == nil {
				_, err = io.WriteString(to, "0\r\n\r\n")
			}
			return err
		}
		if err := copyChunk(to, from, int64(size)); err != nil {
			return err
		}
	}
}

func copyChunk(to io.Writer, from *bufio.Reader, size int64) error {
	if _, err := fmt.Fprintf(to, "%x\r\n", size); err != nil {
		return err
	}
	if _, err := io.CopyN(to, from, size); err != nil {
		return err
	}
	budget := len("\r\n")
	if rest, err := readLine(from, &budget); err != nil || rest != "" {
		return errors.New("malformed chunk")
	}
	_, err := io.WriteString(to, "\r\n")
	return err
}
