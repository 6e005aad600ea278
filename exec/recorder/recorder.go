// Package recorder writes the record of a session, in the format of policy/record.
//
// Each entry is one write to a file of the session's own, so it survives kill -9 and never meets
// another session's. Only opening and closing touch the index that all sessions share.
package recorder

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"sandline/platform/filelock"
	"sandline/policy/message"
	"sandline/policy/record"
)

// Options describe the session to record.
type Options struct {
	StateDir string
	// Dir is the folder that the session starts in. Sandline and Claude are the two programs' releases.
	Dir, Sandline, Claude string
	Keep                  Retention
	// Mask, if set, hides the secrets that the session knows by value.
	Mask func(string) string
	// Now is for a record of made-up sessions. Nil means the clock.
	Now func() time.Time
}

// A Recorder is safe for concurrent use. After a failure it writes nothing more, and every call gives that error.
type Recorder struct {
	Options
	// ID names the session in the record.
	ID    string
	store store

	mu   sync.Mutex
	file *os.File
	last record.Link
	err  error
	// seen holds the connections and blocks that each running program has had recorded.
	seen map[int]map[access]bool
}

// Open starts a session's record.
func Open(o Options) (*Recorder, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	now := o.Now()
	r := &Recorder{Options: o, store: storeIn(o.StateDir), seen: map[int]map[access]bool{}}
	r.ID = now.UTC().Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:8])
	if err := r.open(now); err != nil {
		if r.file != nil {
			r.file.Close()
		}
		return nil, r.failure(err)
	}
	return r, nil
}

func (r *Recorder) open(now time.Time) (err error) {
	if err := os.MkdirAll(r.store.path(record.SessionsDir), 0o700); err != nil {
		return err
	}
	if err := os.Chmod(string(r.store), 0o700); err != nil {
		return err
	}
	if r.file, err = os.OpenFile(r.store.path(record.SessionFile(r.ID)), os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600); err != nil {
		return err
	}
	// Held to the end, which is how others tell a running session from a dead one.
	if _, err := filelock.Try(r.file); err != nil {
		return err
	}
	return r.store.locked(func() error {
		r.last.Hash, err = r.store.addToIndex(record.IndexEntry{Header: record.Header{Kind: record.Open}, Session: r.ID, Dir: r.Dir}, now)
		if err == nil {
			_ = r.store.tidy(r.Keep, now) // a record that is too long is no reason to refuse a session
		}
		return err
	})
}

func (r *Recorder) failure(cause error) error {
	return message.New("record.cannot-write", message.Text("folder", filepath.Clean(string(r.store))), message.Part("cause", message.Of(cause))).Wrap(cause)
}

// Never records the "never" targets in force, and how each was found.
func (r *Recorder) Never(targets []record.Target) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.write(record.Entry{Header: record.Header{Kind: record.Never}, Targets: targets})
}

func (r *Recorder) write(entry record.Entry) error {
	if r.err != nil {
		return r.err
	}
	if entry.Seq, entry.Time = r.last.Seq+1, cmp.Or(entry.Time, timeOf(r.Now())); entry.Seq == 1 {
		entry.Version = record.Version
	}
	line, hash, err := record.Seal(r.last.Hash, entry)
	if err == nil {
		_, err = r.file.Write(line)
	}
	if err != nil {
		r.err = r.failure(err)
	}
	r.last = record.Link{Seq: entry.Seq, Hash: hash}
	return r.err
}

// Close ties the session's file to the index. Nothing can be added afterwards.
func (r *Recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.file.Sync() // first, so that after a loss of power the index promises no more than there is
	if err == nil {
		err = r.store.locked(func() error { return r.store.closeInIndex(r.ID, r.file, r.err != nil, r.Now()) })
	}
	if err = errors.Join(err, r.file.Close()); err != nil && r.err == nil {
		r.err = r.failure(err)
	}
	return r.err
}
