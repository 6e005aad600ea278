package recorder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sandline/policy/record"
)

const (
	day = 24 * time.Hour
	// A session is kept for usualAge. Past usualSize the oldest go sooner, but none within leastAge,
	// so that a flood of entries cannot push out what has just happened.
	usualAge, leastAge = 400 * day, 30 * day
	usualSize          = 1 << 30
	// tidyEvery spares most starts a reading of the whole index.
	tidyEvery = time.Hour
)

// Retention is what managed policy asks for. It can only lengthen what is usual.
type Retention struct {
	// Days is how long every session is kept, whatever the record's size.
	Days int
	// Megabytes is the size past which older sessions are removed early.
	Megabytes int
}

// tidy closes the sessions that have died, and removes the oldest. It runs under the lock.
func (s store) tidy(keep Retention, now time.Time) error {
	stamp := s.path("tidied")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()).Abs() < tidyEvery {
		return nil
	}
	if err := errors.Join(os.WriteFile(stamp, nil, 0o600), os.Chtimes(stamp, now, now)); err != nil {
		return err
	}
	index, err := record.ReadIndex(os.DirFS(string(s)))
	if err != nil || index.BrokenAt != 0 {
		return err // a damaged index could name any session as old, and is evidence itself
	}
	if index.Pruned != nil {
		s.remove(index.Pruned.Removed) // in case that pruning was interrupted
	}
	for _, listed := range index.Sessions {
		if listed.Closed == nil && !Running(filepath.Dir(string(s)), listed.ID) {
			err = errors.Join(err, s.closeDead(listed.ID, now))
		}
	}
	if count := expired(index.Sessions, keep, now); count > 0 && err == nil {
		return s.prune(index.Sessions[:count], index.Sessions[count], now)
	}
	return err
}

func (s store) closeDead(id string, now time.Time) error {
	file, err := os.Open(s.path(record.SessionFile(id)))
	if errors.Is(err, os.ErrNotExist) {
		return nil // a check reports it
	} else if err != nil {
		return err
	}
	defer file.Close()
	return s.closeInIndex(id, file, true, now)
}

// expired counts the oldest sessions that are to go. The newest always stays.
func expired(sessions []*record.Listed, keep Retention, now time.Time) int {
	size := int64(0)
	for _, listed := range sessions {
		if listed.Closed != nil {
			size += listed.Closed.Size
		}
	}
	asked := time.Duration(min(keep.Days, 36500)) * day
	tooOld, oldEnough := timeOf(now.Add(-max(usualAge, asked))), timeOf(now.Add(-max(leastAge, asked)))
	for i, listed := range sessions {
		tooLarge := size > usualSize && size>>20 >= int64(keep.Megabytes)
		if closed := listed.Closed; closed == nil || i == len(sessions)-1 || closed.Time >= tooOld && (!tooLarge || closed.Time >= oldEnough) {
			return i
		}
		size -= listed.Closed.Size
	}
	return 0
}

// prune cuts the index before the first session that stays, and says so in a new last line, all in one step.
func (s store) prune(gone []*record.Listed, first *record.Listed, now time.Time) error {
	file, err := os.Open(s.path(record.IndexFile))
	if err != nil {
		return err
	}
	defer file.Close()
	last, end, err := lastLine(file)
	if err != nil {
		return err
	}
	kept := make([]byte, end-first.Offset)
	if _, err := file.ReadAt(kept, first.Offset); err != nil {
		return err
	}
	entry := record.IndexEntry{Header: record.Header{Kind: record.Prune}, From: &first.Before}
	for _, listed := range gone {
		entry.Removed = append(entry.Removed, listed.ID)
	}
	line, _, err := sealForIndex(last, entry, now)
	if err == nil {
		err = replace(file.Name(), slices.Concat(kept, line))
	}
	if err == nil {
		s.remove(entry.Removed)
	}
	return err
}

func replace(name string, content []byte) error {
	draft, err := os.OpenFile(name+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}

func (s store) remove(ids []string) {
	for _, id := range ids {
		_ = os.Remove(s.path(record.SessionFile(filepath.Base(id)))) // the next tidying tries again
	}
}
