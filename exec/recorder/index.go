package recorder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"sandline/platform/filelock"
	"sandline/policy/message"
	"sandline/policy/record"
)

// lockWait bounds the wait for another session's turn at the index, in case that one is stopped.
const lockWait = 10 * time.Second

// A store is the record's folder.
type store string

func storeIn(stateDir string) store { return store(filepath.Join(stateDir, record.Folder)) }

func (s store) path(name string) string { return filepath.Join(string(s), name) }

// locked runs change while no other process changes the index. The lock has a file of its own, since
// a pruning replaces the index.
func (s store) locked(change func() error) error {
	lock, err := os.OpenFile(s.path("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	for deadline := time.Now().Add(lockWait); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if taken, err := filelock.Try(lock); err != nil {
			return err
		} else if taken {
			return change()
		}
	}
	return message.New("record.busy", message.Text("file", lock.Name())).Err()
}

// addToIndex appends an entry, under the lock, and gives its hash.
func (s store) addToIndex(entry record.IndexEntry, now time.Time) (string, error) {
	file, err := os.OpenFile(s.path(record.IndexFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close()
	last, end, err := lastLine(file)
	if err != nil {
		return "", err
	}
	line, hash, err := sealForIndex(last, entry, now)
	if err != nil {
		return "", err
	}
	// A full disk or a loss of power can leave part of a line, which is no entry.
	if err := file.Truncate(end); err != nil {
		return "", err
	}
	_, err = file.Write(line)
	return hash, errors.Join(err, file.Sync())
}

func sealForIndex(last record.Link, entry record.IndexEntry, now time.Time) ([]byte, string, error) {
	entry.Version, entry.Seq, entry.Time = record.Version, last.Seq+1, timeOf(now)
	return record.Seal(last.Hash, entry)
}

func timeOf(t time.Time) string { return t.UTC().Format(record.TimeLayout) }

// lastLine gives what a file's last whole line states, and where that line ends. A damaged line is
// no error: the record goes on after it, and a check reports it.
func lastLine(file *os.File) (last record.Link, end int64, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	for window := int64(4 << 10); err == nil; window *= 16 {
		start := max(0, size-window)
		tail := make([]byte, size-start)
		if _, err = file.ReadAt(tail, start); err != nil {
			break
		}
		tail = tail[:bytes.LastIndexByte(tail, '\n')+1]
		if before := bytes.LastIndexByte(tail[:max(0, len(tail)-1)], '\n'); before >= 0 || start == 0 {
			_ = json.Unmarshal(tail[before+1:], &last)
			return last, start + int64(len(tail)), nil
		}
	}
	return last, 0, err
}

// closeInIndex ties the index to all that a session's file holds now.
func (s store) closeInIndex(id string, file *os.File, cutOff bool, now time.Time) error {
	last, _, err := lastLine(file)
	info, statErr := file.Stat()
	if err = errors.Join(err, statErr); err != nil {
		return err
	}
	entry := record.IndexEntry{Header: record.Header{Kind: record.Close}, Session: id, Size: info.Size(), Last: last.Hash, CutOff: cutOff}
	_, err = s.addToIndex(entry, now)
	return err
}

// Running reports whether a session that the index has not closed is still going on.
func Running(stateDir, id string) bool {
	file, err := os.Open(storeIn(stateDir).path(record.SessionFile(id)))
	if err != nil {
		return false
	}
	defer file.Close()
	free, err := filelock.TryShared(file)
	return err == nil && !free
}
