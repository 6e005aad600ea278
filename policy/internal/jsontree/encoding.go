package jsontree

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// Encoding is how a file's text is stored.
type Encoding uint8

const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

const byteOrderMark = "\uFEFF"

// Decode gives a file's text as UTF-8 without a byte order mark. Bytes that are not valid UTF-8
// stay as they are, so that an edit elsewhere does not damage them.
func Decode(stored string) (string, Encoding) {
	var encoding Encoding
	var order binary.ByteOrder
	switch {
	case strings.HasPrefix(stored, byteOrderMark):
		return stored[len(byteOrderMark):], UTF8BOM
	case strings.HasPrefix(stored, "\xff\xfe"):
		encoding, order = UTF16LE, binary.LittleEndian
	case strings.HasPrefix(stored, "\xfe\xff"):
		encoding, order = UTF16BE, binary.BigEndian
	default:
		return stored, UTF8
	}
	data := []byte(stored[2:])
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), encoding
}

// Encode undoes Decode.
func (e Encoding) Encode(text string) []byte {
	var order binary.AppendByteOrder
	switch e {
	case UTF8:
		return []byte(text)
	case UTF8BOM:
		return []byte(byteOrderMark + text)
	case UTF16LE:
		order = binary.LittleEndian
	case UTF16BE:
		order = binary.BigEndian
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(byteOrderMark + text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}
