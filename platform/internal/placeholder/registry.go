//go:build linux

package placeholder

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/filelock"
)

// Registry is the folder that holds the records. Sandboxes must not reach it.
type Registry string

// UserRegistry is in the user's state folder, or failing a home, in the
// temporary one.
func UserRegistry() Registry {
	if state := os.Getenv("XDG_STATE_HOME"); path.IsAbs(state) {
		return Registry(path.Join(state, "sandline", "placeholders"))
	}
	if home := os.Getenv("HOME"); path.IsAbs(home) && unix.Access(home, unix.W_OK) == nil {
		return Registry(path.Join(home, ".local", "state", "sandline", "placeholders"))
	}
	return Registry("/tmp/sandline-placeholders-" + strconv.Itoa(os.Geteuid()))
}

// Sweep removes the placeholders of sandboxes that have ended. What it cannot
// do now is left for the next sweep.
func (r Registry) Sweep() {
	if records, _ := os.ReadDir(string(r)); len(records) == 0 {
		return
	}
	if lock, err := r.lock(); err == nil {
		defer lock.Close()
		r.sweep()
	}
}

// lock excludes every other claim and sweep until the file is closed.
func (r Registry) lock() (*os.File, error) {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.OpenFile(string(r), os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(int(dir.Fd()), &stat); err == nil && int(stat.Uid) != os.Geteuid() {
		err = fmt.Errorf("%s belongs to another user; set XDG_STATE_HOME to a folder of your own", r)
	}
	if err == nil {
		err = filelock.Wait(dir)
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return dir, nil
}

// write adds a record, which counts as live until the file is closed.
func (r Registry) write(names []string) (*os.File, error) {
	record, err := os.CreateTemp(string(r), "run-")
	if err != nil {
		return nil, err
	}
	_, err = record.WriteString(strings.Join(names, "\x00"))
	if err = errors.Join(err, filelock.Wait(record)); err != nil {
		record.Close()
		return nil, err
	}
	return record, nil
}

// sweep, under the lock, clears up after dead records. It returns the
// placeholders that are still in use.
func (r Registry) sweep() (live []string) {
	var dead, deadRecords []string
	records, _ := os.ReadDir(string(r))
	for _, entry := range records {
		record := path.Join(string(r), entry.Name())
		if names, isLive := read(record); isLive {
			live = append(live, names...)
		} else {
			dead, deadRecords = append(dead, names...), append(deadRecords, record)
		}
	}
	slices.Sort(dead)
	for _, name := range slices.Backward(dead) { // children before parents
		if !slices.Contains(live, name) {
			remove(name)
		}
	}
	for _, record := range deadRecords {
		os.Remove(record)
	}
	slices.Sort(live)
	return slices.Compact(live)
}

func read(record string) (names []string, live bool) {
	file, err := os.Open(record)
	if err != nil {
		return nil, true
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	names = strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
	free, _ := filelock.TryShared(file) // in doubt, it is live
	return names, err != nil || !free
}
