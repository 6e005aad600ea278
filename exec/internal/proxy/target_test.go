package proxy

import (
	"io"
	"strings"
	"testing"
)

// spellings maps hosts to their canonical form, or to "" if they are refused.
func spellings() map[string]string {
	return map[string]string{
		"Example.COM.": "example.com", "_a.b-c.example.com": "_a.b-c.example.com", "1.example.com": "1.example.com",
		"bücher.example": "xn--bcher-kva.example", "ｅxample。com": "example.com", "１２７.0.0.1": "127.0.0.1",
		"127.0.0.1.": "127.0.0.1", "::FFFF:127.0.0.1": "127.0.0.1", "2001:DB8:0::1": "2001:db8::1",
		"": "", ".": "", "a..b": "", "example.com..": "", "a b": "", "a/b": "", "a@b": "", "a%2eb": "", "*.a": "",
		"bad.example\x00.example.com": "", "a\x1b[2J": "", "fe80::1%eth0": "", "\xff": "",
		"127.1": "", "2130706433": "", "0x7f.0.0.0x1": "", "0177.0.0.1": "",
		strings.Repeat("a", 64): "", strings.Repeat("a.", 127) + "a": "",
	}
}

func TestHostsHaveOneSpelling(t *testing.T) {
	for host, want := range spellings() {
		if got, err := NewTarget(host, 80); got.Host != want || (err != nil) != (want == "") {
			t.Errorf("NewTarget(%q) = %q, %v; want %q", host, got.Host, err, want)
		}
	}
}

func checkCanonical(t *testing.T, target Target) {
	if strings.Trim(target.Host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:") != "" {
		t.Errorf("odd characters in %q", target.Host)
	}
	if again, err := parseAuthority(target.String(), 0); again != target {
		t.Errorf("%v is read back as %v, %v", target, again, err)
	}
}

func FuzzTarget(f *testing.F) {
	for host := range spellings() {
		f.Add(host)
	}
	f.Fuzz(func(t *testing.T, host string) {
		if target, err := NewTarget(host, 80); err == nil {
			checkCanonical(t, target)
		}
	})
}

type script struct {
	io.Reader
	io.Writer
}

func TestSOCKSRequests(t *testing.T) {
	const hello = "\x05\x01\x00"
	for request, want := range map[string]string{
		hello + "\x05\x01\x00\x01\x7f\x00\x00\x01\x00\x50":                       "127.0.0.1:80",
		hello + "\x05\x01\x00\x04" + strings.Repeat("\x00", 15) + "\x01\x00\x50": "[::1]:80",
		"\x05\x01\x02\x01\x01u\x01p\x05\x01\x00\x03\x02A.\x01\xbb":               "a:443",
		hello + "\x05\x02\x00\x03\x01a\x00\x50":                                  string(socksReply(replyBadCommand)),
		hello + "\x05\x01\x00\x09":                                               string(socksReply(replyBadAddressType)),
		hello + "\x05\x01\x00\x03\x03a\x00b\x00\x50":                             string(socksReply(replyFailed)),
		hello + "\x05\x01\x00\x03\x01a\x01":                                      string(socksReply(replyFailed)),
		"\x05\x01\x01":                                                           "\x05\xff",
	} {
		target, rejection := new(Server).readSOCKS(script{strings.NewReader(request), io.Discard})
		if target.String() != want && string(rejection) != want {
			t.Errorf("%q gives %v and %q, want %q", request, target, rejection, want)
		}
	}
}

func FuzzSOCKS(f *testing.F) {
	f.Add("\x05\x01\x00\x05\x01\x00\x01\x7f\x00\x00\x01\x00\x50", "")
	f.Add("\x05\x01\x02\x01\x01u\x01p\x05\x01\x00\x03\x01a\x01\xbb", "p")
	f.Fuzz(func(t *testing.T, text, password string) {
		target, rejection := (&Server{Password: password}).readSOCKS(script{strings.NewReader(text), io.Discard})
		if rejection != nil {
			return
		}
		checkCanonical(t, target)
		if !strings.Contains(text, password) {
			t.Error("accepted without the password")
		}
	})
}
