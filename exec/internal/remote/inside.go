package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"sandline/exec/internal/environ"
	"sandline/exec/internal/hostcall"
	"sandline/policy/message"
)

// This file runs in the sandbox, as git's ssh, gpg and ssh-keygen. Nothing relies on it to be honest.

// gnupgVariable holds the GNUPGHOME that the user's keys are in. With any other, gpg runs inside.
const gnupgVariable = "SANDLINE_GNUPGHOME"

// UseForSSH makes git run self in place of the ssh command that the environment already has.
func UseForSSH(env *environ.List, self string) {
	if inside := env.Get("GIT_SSH_COMMAND"); inside != "" {
		env.Set("GIT_SSH_COMMAND", message.ShellWord(self)+" call ssh "+message.ShellWord(inside))
	}
}

// UseForSigning makes git run self to sign and to verify.
func UseForSigning(env *environ.List, self string, hasKeyCommand bool) {
	Configure(env, "gpg.openpgp.program", self)
	Configure(env, "gpg.ssh.program", self)
	if hasKeyCommand {
		Configure(env, "gpg.ssh.defaultKeyCommand", message.ShellWord(self)+" call signing-key")
	}
	env.Set(gnupgVariable, env.Get("GNUPGHOME"))
}

// A Caller makes a call to the host.
type Caller func(args []string, streams hostcall.Streams) (status int, err error)

// Called does this process's work if it was started as one of those programs, or as `sandline call`.
func Called(args []string, streams hostcall.Streams, call Caller) (status int, called bool) {
	var err error
	switch {
	case len(args) > 2 && args[0] == "call" && args[1] == "ssh":
		err = call.ssh(args[2], args[3:], streams)
	case len(args) > 1 && args[0] == "call":
		err = call.run(args[1:], streams)
	case len(args) > 2 && args[0] == "-Y":
		err = call.sshKeygen(args, streams)
	case len(args) > 2 && (strings.HasPrefix(args[0], "--status-fd=") || strings.HasPrefix(args[0], "--keyid-format=")):
		err = call.gpg(args, streams)
	default:
		return 0, false
	}
	return statusOf(err, func(err error) { fmt.Fprintln(streams.Err, "sandline:", message.Escape(err.Error())) }), true
}

func (call Caller) run(args []string, streams hostcall.Streams) error {
	status, err := call(args, streams)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

func runInside(streams hostcall.Streams, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	return cmd.Run()
}

func (call Caller) ssh(inside string, args []string, streams hostcall.Streams) error {
	if slices.Contains(args, "-G") { // git asks whether this is OpenSSH
		return nil
	}
	if os.Getenv("GIT_PROTOCOL") != "version=2" {
		if at := slices.Index(args, "SendEnv=GIT_PROTOCOL"); at > 0 {
			args = slices.Delete(args, at-1, at+1)
		}
	}
	var whyNot strings.Builder
	if call.run(append([]string{"check-ssh"}, args...), hostcall.Streams{In: strings.NewReader(""), Out: &whyNot, Err: streams.Err}) == nil {
		return call.run(append([]string{"run-ssh"}, args...), streams)
	}
	err := runInside(streams, "/bin/sh", slices.Concat([]string{"-c", inside + ` "$@"`, "sh"}, args)...)
	if statusOf(err, func(error) {}) == sshFailed {
		fmt.Fprint(streams.Err, whyNot.String())
	}
	return err
}

// after gives the content of the file that follows a flag. There may be no such flag, and a private key is hidden.
func after(flag string, args []string) (content []byte) {
	if at := slices.Index(args, flag); at >= 0 && at+1 < len(args) {
		content, _ = os.ReadFile(args[at+1])
	}
	return content
}

func (call Caller) gpg(args []string, streams hostcall.Streams) (err error) {
	input := signerInput{Signature: after("--verify", args)}
	if input.Payload, err = io.ReadAll(streams.In); err != nil {
		return err
	}
	if os.Getenv("GNUPGHOME") == os.Getenv(gnupgVariable) {
		if err := call.signer(args, input, streams); !errors.Is(err, errNotOurs) {
			return err
		}
	}
	streams.In = bytes.NewReader(input.Payload)
	return runInside(streams, usualProgram(`^gpg\.(openpgp\.)?program$`, "gpg"), args...)
}

func (call Caller) sshKeygen(args []string, streams hostcall.Streams) (err error) {
	input, file := signerInput{Signature: after("-s", args)}, args[len(args)-1]
	var signature bytes.Buffer
	outside := streams
	switch args[1] {
	case "sign":
		if key := strings.TrimSpace(string(after("-f", args))); isPublicKey(key) {
			input.PublicKey = key
		}
		input.Payload, err = os.ReadFile(file)
		outside.Out = &signature
	case "verify", "check-novalidate":
		input.Payload, err = io.ReadAll(streams.In)
	}
	switch err = cmp.Or(err, call.signer(args, input, outside)); {
	case errors.Is(err, errNotOurs):
		streams.In = bytes.NewReader(input.Payload)
		return runInside(streams, usualProgram(`^gpg\.ssh\.program$`, "ssh-keygen"), args...)
	case err == nil && args[1] == "sign":
		return os.WriteFile(file+".sig", signature.Bytes(), 0o600)
	}
	return err
}

func (call Caller) signer(args []string, input signerInput, streams hostcall.Streams) error {
	encoded, err := json.Marshal(input)
	if err != nil {
		return err
	}
	streams.In = bytes.NewReader(encoded)
	return call.run(append([]string{"signer"}, args...), streams)
}

// usualProgram gives the program that git would run but for UseForSigning.
func usualProgram(keys, otherwise string) string {
	self, _ := os.Executable()
	output, _ := exec.Command("git", "config", "--null", "--get-regexp", keys).Output() // it fails if there is none
	for _, found := range slices.Backward(strings.Split(string(output), "\x00")) {
		if _, program, _ := strings.Cut(found, "\n"); program != "" && program != self {
			return program
		}
	}
	return otherwise
}
