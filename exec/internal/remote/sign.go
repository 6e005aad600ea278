package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"sandline/exec/internal/hostcall"
	"sandline/exec/internal/proxy"
	"sandline/policy/message"
)

const maxSigned = 32 << 20

// A signerInput holds what git hands to gpg or ssh-keygen in files, which the host never opens by a command's word.
type signerInput struct {
	// Payload is what is signed or verified.
	Payload   []byte
	Signature []byte
	// PublicKey is set where git names a key by its text.
	PublicKey string
}

// runSigner does what git asked of gpg or ssh-keygen, if that is to sign with the user's key or to
// verify. The arguments are checked against the forms that git uses, and no other reaches the program.
func (l *Lender) runSigner(ctx context.Context, args []string, streams hostcall.Streams) error {
	var input signerInput
	if err := json.NewDecoder(io.LimitReader(streams.In, maxSigned)).Decode(&input); err != nil {
		return err
	}
	c, err := l.readConfig(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(l.PrivateDir, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(l.PrivateDir, "signing-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := signer{l, c, input, dir, streams}
	switch {
	case len(args) == 3 && args[0] == "--status-fd=2" && args[1] == "-bsau":
		return s.signWithGPG(ctx, args[2])
	case slices.Contains(args, "--verify"):
		return s.run(ctx, s.gpg(), "--no-auto-key-retrieve", "--keyid-format=long", "--status-fd=1", "--verify", s.file("signature", input.Signature), "-")
	case len(args) >= 7 && slices.Equal(args[:5], []string{"-Y", "sign", "-n", "git", "-f"}):
		return s.signWithSSH(ctx, args[5])
	case len(args) > 2 && args[0] == "-Y" && (args[1] == "verify" || args[1] == "find-principals"):
		return s.verifyWithSSH(ctx, args)
	}
	return errNotOurs
}

type signer struct {
	*Lender
	config  config
	input   signerInput
	dir     string
	streams hostcall.Streams
}

func (s signer) gpg() string {
	return cmp.Or(s.config.get("gpg.program", "gpg.openpgp.program"), "gpg")
}

func (s signer) sshKeygen() string { return cmp.Or(s.config.get("gpg.ssh.program"), "ssh-keygen") }

func (s signer) file(name string, content []byte) string {
	_ = os.WriteFile(path.Join(s.dir, name), content, 0o600) // the program reports a file that is missing
	return path.Join(s.dir, name)
}

func (s signer) run(ctx context.Context, program string, args ...string) error {
	cmd, err := s.Host.Command(ctx, s.expand(program), args...)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(s.input.Payload), s.streams.Out, s.streams.Err
	// With this, pinentry would ask for a passphrase on the terminal, where a command could read along.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "GPG_TTY=") })
	return cmd.Run()
}

func (l *Lender) expand(file string) string {
	if rest, found := strings.CutPrefix(file, "~/"); found {
		return path.Join(l.Host.Env.Get("HOME"), rest)
	}
	return file
}

// sign runs a program with the user's key, on nothing but a commit or a tag.
func (s signer) sign(ctx context.Context, program string, args ...string) error {
	if !isCommitOrTag(s.input.Payload) {
		return message.New("remote.not-a-commit").Err()
	}
	s.Used(usedSigner, proxy.Target{})
	err := s.run(ctx, program, args...)
	if err != nil && ctx.Err() == nil {
		s.Note(message.New("remote.signing-failed", message.Part("cause", message.Of(err))))
	}
	return err
}

func isCommitOrTag(payload []byte) bool {
	const object, person = `[0-9a-f]{40}([0-9a-f]{24})?\n`, ` [^\n<>]*<[^\n<>]*> -?\d+ [-+]\d{4}\n`
	const commit = `tree ` + object + `(parent ` + object + `)*author` + person + `committer` + person + `([a-z0-9-]* .*\n)*`
	const tag = `object ` + object + `type (commit|tag|tree|blob)\ntag .+\ntagger` + person
	return regexp.MustCompile(`\A(`+commit+`|`+tag+`)\n`).Match(payload) && bytes.IndexByte(payload, 0) < 0
}

func (s signer) signWithGPG(ctx context.Context, key string) error {
	own := s.config.get("user.signingkey")
	if own == "" { // git then names the committer
		env := s.Host.Env
		own = cmp.Or(env.Get("GIT_COMMITTER_NAME"), s.config.get("committer.name"), s.config.get("user.name")) +
			" <" + cmp.Or(env.Get("GIT_COMMITTER_EMAIL"), s.config.get("committer.email"), s.config.get("user.email"), env.Get("EMAIL")) + ">"
	}
	if key != own {
		return errNotOurs
	}
	return s.sign(ctx, s.gpg(), "--status-fd=2", "-bsau", own)
}

func (s signer) signWithSSH(ctx context.Context, keyFile string) error {
	own := s.config.get("user.signingkey")
	if own == "" {
		own, _ = s.defaultKey(ctx, s.config) // without one, the key is not ours
	}
	switch text := strings.TrimPrefix(own, "key::"); {
	case isPublicKey(text) && s.input.PublicKey == strings.TrimSpace(text):
		keyFile = s.file("key.pub", []byte(text))
	case keyFile != s.expand(own) || !path.IsAbs(keyFile) || s.Host.Writable(keyFile):
		return errNotOurs
	}
	payload := s.file("payload", s.input.Payload)
	if err := s.sign(ctx, s.sshKeygen(), "-Y", "sign", "-n", "git", "-f", keyFile, payload); err != nil {
		return err
	}
	signature, err := os.ReadFile(payload + ".sig")
	if err == nil {
		_, err = s.streams.Out.Write(signature)
	}
	return err
}

func isPublicKey(text string) bool {
	return strings.HasPrefix(text, "ssh-") || strings.HasPrefix(text, "ecdsa-") || strings.HasPrefix(text, "sk-")
}

// verifyWithSSH runs outside since the list of allowed signers is usually in ~/.ssh.
func (s signer) verifyWithSSH(ctx context.Context, args []string) error {
	checked := slices.Clone(args[:2])
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		flag := rest[0]
		if strings.HasPrefix(flag, "-Overify-time=") {
			checked = append(checked, flag)
			continue
		} else if flag == "" {
			continue
		} else if len(rest) == 1 {
			return errNotOurs
		}
		rest = rest[1:]
		value, key := rest[0], map[string]string{"-f": "gpg.ssh.allowedsignersfile", "-r": "gpg.ssh.revocationfile"}[flag]
		switch {
		case flag == "-s":
			value = s.file("signature", s.input.Signature)
		case flag == "-I", flag == "-n" && value == "git":
		case key == "" || value != s.expand(s.config.get(key)) || !path.IsAbs(value) || s.Host.Writable(value):
			return errNotOurs
		}
		checked = append(checked, flag, value)
	}
	return s.run(ctx, s.sshKeygen(), checked...)
}

// defaultKey runs gpg.ssh.defaultKeyCommand, which usually lists the keys of the agent.
func (l *Lender) defaultKey(ctx context.Context, c config) (string, error) {
	line := c.get("gpg.ssh.defaultkeycommand")
	if line == "" {
		return "", errNotOurs
	}
	cmd, err := l.Host.Shell(ctx, line)
	if err != nil {
		return "", err
	}
	output, err := cmd.Output()
	if key, _, _ := strings.Cut(string(output), "\n"); isPublicKey(strings.TrimPrefix(key, "key::")) {
		return key, nil
	}
	return "", cmp.Or(err, error(errNotOurs))
}

func (l *Lender) printSigningKey(ctx context.Context, streams hostcall.Streams) error {
	c, err := l.readConfig(ctx)
	if err != nil {
		return err
	}
	key, err := l.defaultKey(ctx, c)
	if err == nil {
		_, err = io.WriteString(streams.Out, key+"\n")
	}
	return err
}
