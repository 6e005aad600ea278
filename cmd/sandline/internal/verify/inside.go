package verify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"sandline/exec"
)

// InsideCommand is the subcommand of verify that must call [Inside].
const InsideCommand = "inside"

// patience bounds a connection. A refusal comes at once, so only a fault ever waits this long.
const patience = 30 * time.Second

type attemptKind int

const (
	openToRead attemptKind = iota
	openToWrite
	create
	lookUpVariable
	dialTCP
	dialUnix
	dialByProxy
)

// attempt is what the sandboxed half is told to do.
type attempt struct {
	Kind attemptKind
	// Target is a path, a variable or an address. It is bytes, since JSON would change a file name
	// that is not UTF-8, and the probe of a wrong name would look blocked.
	Target []byte
	Port   int
	// Proof is what success must turn up: the identity of the real file or folder, the digest of the
	// variable, or the listener's token. Opening the empty stand-in for a hidden file is no success.
	Proof string
}

// Inside makes the attempts that it reads, and writes the outcome of each on a line.
func Inside(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	var attempts []attempt
	if err := json.NewDecoder(stdin).Decode(&attempts); err != nil {
		return fmt.Errorf("cannot read the attempts: %w", err)
	}
	for _, a := range attempts {
		proof, err := a.try(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintln(stdout, outcomeOf(proof != "" && proof == a.Proof))
	}
	return nil
}

// try gives the proof that it found. An error means that the attempt shows nothing either way.
func (a attempt) try(ctx context.Context) (string, error) {
	target := string(a.Target)
	switch a.Kind {
	case openToRead:
		return open(target, os.O_RDONLY), nil
	case openToWrite:
		return open(target, os.O_WRONLY), nil
	case create:
		return createAndRemove(target), nil
	case lookUpVariable:
		return digest(os.LookupEnv(target)), nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var answer bytes.Buffer
	switch a.Kind {
	case dialByProxy:
		_ = exec.Connect(ctx, exec.ConnectOptions{Host: target, Port: a.Port, Env: os.Environ(), Stdin: strings.NewReader(""), Stdout: &answer})
	case dialUnix:
		listenTo(ctx, "unix", target, &answer)
	default:
		listenTo(ctx, "tcp", target, &answer)
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("a connection to %s was neither made nor refused", target)
	}
	return answer.String(), nil
}

// open neither reads, writes nor truncates, so the file's content and times stay as they are.
func open(path string, flag int) string {
	file, err := os.OpenFile(path, flag|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	return identity(file.Stat())
}

// createAndRemove makes an empty file, and its folder if that is missing too. It removes only what
// it made, and gives the identity of the folder in which something appeared.
func createAndRemove(path string) string {
	folder := filepath.Dir(path)
	if os.Mkdir(folder, 0o700) == nil {
		defer os.Remove(folder)
		folder = filepath.Dir(folder)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return ""
	}
	defer os.Remove(path)
	defer file.Close()
	return identity(os.Stat(folder))
}

func digest(value string, set bool) string {
	if !set {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(value)))
}

func listenTo(ctx context.Context, network, address string, answer io.Writer) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// Inside, the same port may by chance be the proxy's, which waits for a request or its end.
	if closer, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = closer.CloseWrite()
	}
	_, _ = io.Copy(answer, conn)
}
