package remote

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestAddressesAgreeWithGit has real git show what it would ask of ssh.
func TestAddressesAgreeWithGit(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/ssh", []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >"+dir+"/args\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{
		"git@example.com:team/app.git", "example.com:/srv/it's!.git", "example.com:~me/app", "git@[::1]:app", "ssh://example.com/app.git",
		"ssh://git@example.com:2222/~me/a%20b.git", "git+ssh://git@[::1]:22/app", "ssh://[::1]/app/",
	} {
		git := exec.Command("git", "ls-remote", url)
		git.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_SSH_COMMAND=sh " + filepath.Join(dir, "ssh"), "GIT_SSH_VARIANT=ssh"}
		_ = git.Run() // nothing answers it
		args, _ := os.ReadFile(dir + "/args")
		call, parsed := parseSSHCall(strings.Split(strings.TrimSuffix(string(args), "\n"), "\n"))
		if r, ok := parseRepository(url); !ok || !parsed || !call.isFor(r) {
			t.Errorf("%s: git asks for %q, and it was read as %+v", url, args, r)
		}
	}
	for _, url := range []string{"/srv/app", "./a:b", "file:///srv/app", "http://example.com/app", "ext::sh -c x", "-oProxyCommand=x:app", "example.com:-x", "ssh://example.com"} {
		if r, ok := parseRepository(url); ok {
			t.Errorf("%s was read as %+v", url, r)
		}
	}
}

func TestRemotesAreRewrittenAsByGit(t *testing.T) {
	var got []string
	for _, r := range (config{
		{"url.https://a.example.com/.insteadof", "a:"}, {"url.https://a.example.com/long/.insteadof", "a:x/"}, {"url.git@a.example.com:.pushinsteadof", "a:y/"},
		{"remote.one.url", "a:x/app"}, {"remote.two.url", "a:y/app"},
		{"remote.up.stream.url", "https://me:password@b.example.com/app/"}, {"remote.up.stream.pushurl", "none"}, {"submodule.lib.url", "b.example.com:lib"},
	}).repositories() {
		got = append(got, fmt.Sprint(r.shown, " ", r.takesPushes))
	}
	if want := []string{
		"https://a.example.com/long/app false", "https://a.example.com/long/app true", "https://a.example.com/y/app false", "git@a.example.com:app true",
		"https://b.example.com/app false", "b.example.com:lib false",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func update(ref string) string {
	return strings.Repeat("a", 40) + " " + strings.Repeat("0", 40) + " " + ref
}

func TestAPushIsReadUpToItsPack(t *testing.T) {
	head := packet("shallow "+strings.Repeat("b", 40)+"\n") + packet(update("refs/heads/a")+"\x00 report-status push-options") + packet(update("refs/tags/b")) +
		flushPacket + packet("merge") + flushPacket
	in := strings.NewReader(head + "PACK")
	p, err := readPush(in, repository{})
	rest, _ := io.ReadAll(in)
	if err != nil || len(p.Updates) != 2 || p.Updates[1].New != "" || !slices.Equal(p.Options, []string{"merge"}) || string(p.head) != head || string(rest) != "PACK" {
		t.Errorf("got %+v and %q: %v", p, rest, err)
	}
}

func TestAnAmbiguousPushIsRefused(t *testing.T) {
	for _, head := range []string{
		packet("push-cert\x00report-status"), packet(update("refs/heads/feature/../main")), packet(update("HEAD")), packet(update("refs/heads/a b")),
		packet(update("refs/heads/a\nb")), packet(update("refs/heads/a")) + packet(update("refs/heads/b")+"\x00push-options"),
		packet(update("refs/heads/a")) + "0001" + packet(update("refs/heads/b")), "0004", "+032", packet(strings.ToUpper(update("")) + "refs/heads/a"), "ffff",
	} {
		if p, err := readPush(strings.NewReader(head+flushPacket), repository{}); err == nil {
			t.Errorf("%q was read as %+v", head, p)
		}
	}
}

func TestOnlyCommitsAndTagsAreSigned(t *testing.T) {
	object, person := strings.Repeat("a", 40)+"\n", " A <a@example.com> 1 +0000\n"
	commit := "tree " + object + "parent " + object + "author" + person + "committer" + person
	for payload, want := range map[string]bool{
		commit + "\n": true, commit + "encoding latin1\nmergetag object x\n type commit\n \n\n\xe9\n": true,
		"object " + object + "type commit\ntag v1\ntagger" + person + "\nmessage\n": true,
		"": false, "text\n" + commit + "\n": false, "tree " + object + "\ntext\n": false, commit + "\n\x00": false,
		"certificate version 0.1\npusher" + person + "\n": false,
	} {
		if isCommitOrTag([]byte(payload)) != want {
			t.Errorf("%q: want %v", payload, want)
		}
	}
}
