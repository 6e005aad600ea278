package config

// Stored gives the bytes that the file was read from, or nil if it was absent, and those that hold
// another text in the same encoding.
func (f *File) Stored(text string) (before, after []byte) {
	if f.Status != Absent {
		before = append([]byte{}, f.Encoding.Encode(f.Text)...)
	}
	return before, f.Encoding.Encode(text)
}
