package gitindex

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// BlobID gives the name that git has for content of this size, in a repository whose names have
// hashSize bytes. It is "" if the content ends early.
func BlobID(hashSize int, size int64, content io.Reader) string {
	hash := sha1.New()
	if hashSize == sha256.Size {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", size)
	if _, err := io.CopyN(hash, content, size); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
