package vault

import (
	"bufio"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"sandline/exec/internal/proxy"
)

// Scrub takes values out of the answers that come through next. It asks for them once an answer has arrived.
func Scrub(next http.RoundTripper, values func() []string) http.RoundTripper {
	return proxy.RoundTripFunc(func(r *http.Request) (*http.Response, error) {
		return scrubbed(next, r, func() (patterns []pattern) {
			for _, value := range values() {
				patterns = append(patterns, patternsOf(value, "")...)
			}
			return patterns
		})
	})
}

func scrubbed(next http.RoundTripper, r *http.Request, secrets func() []pattern) (*http.Response, error) {
	// Only what we can read may be asked for.
	takesGzip := strings.Contains(strings.ToLower(r.Header.Get("Accept-Encoding")), "gzip")
	r.Header.Set("Accept-Encoding", map[bool]string{true: "gzip", false: "identity"}[takesGzip])
	r.Header.Del("Sec-WebSocket-Extensions")
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		r.Header.Del("Upgrade")
	}
	response, err := next.RoundTrip(r)
	patterns := secrets()
	if err != nil {
		if text := replaceAll(err.Error(), patterns); text != err.Error() { // it may quote a malformed answer
			err = errors.New(text)
		}
		return nil, err
	}
	if len(patterns) == 0 {
		return response, nil
	}
	scrubHeader(response.Header, patterns)
	if err := scrubBody(response, patterns, takesGzip); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

func scrubHeader(header http.Header, patterns []pattern) {
	for name, values := range header {
		if slices.ContainsFunc(patterns, func(p pattern) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(string(p.text))) }) {
			delete(header, name)
		}
		for i, value := range values {
			values[i] = replaceAll(value, patterns)
		}
	}
}

func scrubBody(response *http.Response, patterns []pattern, takesGzip bool) error {
	if response.Body == http.NoBody || response.Request != nil && response.Request.Method == http.MethodHead {
		return nil
	}
	body := &scrubbedBody{ReadCloser: response.Body, from: response.Body, patterns: patterns, response: response}
	encoding := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ","))
	var err error
	switch encoding {
	case "", "identity", "utf-8": // the last is a common slip
	case "gzip", "x-gzip", "deflate":
		var packed io.Reader = response.Body
		if takesGzip {
			response.Header.Del("Content-Encoding")
			response.Header.Del("Content-Length")
			response.ContentLength = -1
		} else {
			body.packed = &recorder{from: bufio.NewReader(packed)}
			packed = body.packed
		}
		if encoding == "deflate" {
			body.from, err = zlib.NewReader(packed)
		} else {
			body.from, err = gzip.NewReader(packed)
		}
	default:
		return fmt.Errorf("the answer cannot be searched for your secret, since it is encoded with %+.20q", encoding)
	}
	if errors.Is(err, io.EOF) {
		body.from, err = http.NoBody, nil
	}
	if connection, upgraded := response.Body.(io.Writer); upgraded {
		response.Body = struct {
			io.ReadCloser
			io.Writer
		}{body, connection}
	} else {
		response.Body = body
	}
	return err
}

type scrubbedBody struct {
	io.ReadCloser
	from     io.Reader
	patterns []pattern
	response *http.Response
	// packed is set for a client that did not ask for compression. It may be saving an archive, so it
	// gets the bytes as they came, but only once they have been unpacked and searched.
	packed *recorder

	filter filter
	input  []byte
	ready  []byte
	err    error
}

func (b *scrubbedBody) Read(data []byte) (int, error) {
	for len(b.ready) == 0 && b.err == nil && len(data) > 0 {
		b.fill(data)
	}
	n := copy(data, b.ready)
	if b.ready = b.ready[n:]; len(b.ready) > 0 {
		return n, nil
	}
	return n, b.err
}

// window is the most that a decompressor holds back. A read of that size leaves nothing in it.
const window = 32 << 10

func (b *scrubbedBody) fill(scratch []byte) {
	if b.packed != nil && len(scratch) < window {
		b.input = slices.Grow(b.input, window)
		scratch = b.input[:window]
	}
	n, err := b.from.Read(scratch)
	b.ready, b.err = b.filter.push(scratch[:n], b.patterns), err
	if errors.Is(err, io.EOF) {
		b.ready = append(b.ready, b.filter.release()...)
		scrubHeader(b.response.Trailer, b.patterns)
	}
	switch {
	case b.packed == nil:
	case b.filter.found:
		b.ready, b.err = nil, errors.New("a compressed answer holds your secret")
	case len(b.filter.tail) == 0 || errors.Is(err, io.EOF):
		b.ready, b.packed.read = b.packed.read, b.packed.read[:0]
	default:
		b.ready = nil
	}
}

// Close also scrubs the trailer, which closing may have read.
func (b *scrubbedBody) Close() error {
	defer func() { scrubHeader(b.response.Trailer, b.patterns) }()
	return b.ReadCloser.Close()
}

// A recorder keeps the bytes that a decompressor has taken. Being an [io.ByteReader] keeps that from reading ahead.
type recorder struct {
	from *bufio.Reader
	read []byte
}

func (r *recorder) Read(data []byte) (int, error) {
	n, err := r.from.Read(data)
	r.read = append(r.read, data[:n]...)
	return n, err
}

func (r *recorder) ReadByte() (byte, error) {
	c, err := r.from.ReadByte()
	if err == nil {
		r.read = append(r.read, c)
	}
	return c, err
}
