package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"sandline/policy/message"
)

// smallFile is the size up to which a file is read into memory in one piece.
const smallFile = 1 << 20

// A digest names an object by its content.
type digest [sha256.Size]byte

func (d digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

func (d *digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(d[:], text)
	return err
}

func digestOf(content io.Reader) (sum digest, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(hash, content)
	return digest(hash.Sum(nil)), size, err
}

func errDamaged() error { return message.New("undo.damaged").Err() }

func (s *Store) objectPath(sum digest) string {
	name := hex.EncodeToString(sum[:])
	return s.in("objects", name[:2], name[2:])
}

// has compares sizes, since objects are not synced and a power cut can leave one empty.
func (s *Store) has(sum digest, size int64) bool {
	info, err := os.Lstat(s.objectPath(sum))
	return err == nil && info.Size() == size
}

func (s *Store) put(content []byte) (digest, error) {
	sum, size := digest(sha256.Sum256(content)), int64(len(content))
	if s.has(sum, size) {
		return sum, nil
	}
	s.added.Add(onDisk(size))
	return sum, s.writeFile(s.objectPath(sum), content)
}

// putFile stores the first size bytes of a file, or all of one that has since shrunk.
func (s *Store) putFile(file *os.File, size int64, buffer *bytes.Buffer) (sum digest, stored int64, err error) {
	if size <= smallFile {
		buffer.Reset()
		if stored, err = buffer.ReadFrom(io.LimitReader(file, size)); err == nil {
			sum, err = s.put(buffer.Bytes())
		}
		return sum, stored, err
	}
	draft, err := os.CreateTemp(s.in("drafts"), "")
	if err != nil {
		return sum, 0, err
	}
	// The copy shares the file's blocks where the disk can. It is the copy that is hashed, since the file can change.
	_, copyErr := io.CopyN(draft, file, size)
	sum, stored, err = digestOf(io.NewSectionReader(draft, 0, size))
	if !errors.Is(copyErr, io.EOF) {
		err = errors.Join(copyErr, err)
	}
	if !s.has(sum, stored) {
		s.added.Add(onDisk(stored))
	}
	return sum, stored, place(draft, s.objectPath(sum), err)
}

func (s *Store) read(sum digest) ([]byte, error) {
	content, err := os.ReadFile(s.objectPath(sum))
	if err != nil || sha256.Sum256(content) != sum {
		return nil, errDamaged()
	}
	return content, nil
}

// text gives a file's content, or "" if the entry is no file that the store has whole.
func (s *Store) text(e entry) string {
	if !e.isKept(regular) {
		return ""
	}
	content, _ := s.read(e.sum)
	return string(content)
}

// isSound reports whether the store could bring a file back.
func (s *Store) isSound(e entry) bool {
	if !e.isKept(regular) {
		return true
	}
	object, err := os.Open(s.objectPath(e.sum))
	if err != nil {
		return false
	}
	defer object.Close()
	sum, _, err := digestOf(object)
	return err == nil && sum == e.sum
}

// onDisk rounds a size up to whole blocks.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }
