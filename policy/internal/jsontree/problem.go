package jsontree

// Cause says why text is not strict JSON.
type Cause uint8

const (
	Empty Cause = iota
	Comment
	TrailingComma
	ExtraComma
	MissingComma
	MissingColon
	MissingValue
	SmartQuotes
	SingleQuotes
	UnquotedKey
	FullWidthSpace
	UnusualSpace
	FullWidthPunctuation
	UnclosedString
	UnclosedBracket
	BadEscape
	ControlCharacter
	BadLiteral
	UnexpectedText
	TooDeep
	TooBroken
)

// String describes the cause without quoting the file, which may hold secrets.
func (c Cause) String() string {
	return [...]string{
		Empty:                "the file is empty",
		Comment:              "JSON has no comments",
		TrailingComma:        "JSON allows no trailing comma",
		ExtraComma:           "there is one comma too many",
		MissingComma:         "a comma is missing",
		MissingColon:         "a colon is missing after the key",
		MissingValue:         "a value is missing",
		SmartQuotes:          "smart quotes stand where JSON needs straight double quotes",
		SingleQuotes:         "single quotes stand where JSON needs double quotes",
		UnquotedKey:          "the key has no quotes",
		FullWidthSpace:       "a full-width space is not white space in JSON",
		UnusualSpace:         "a no-break or invisible character is not white space in JSON",
		FullWidthPunctuation: "full-width punctuation stands where JSON needs the ASCII character",
		UnclosedString:       "the string has no closing quote on its line",
		UnclosedBracket:      "the bracket is never closed",
		BadEscape:            `the backslash starts no JSON escape (write \\ for a backslash)`,
		ControlCharacter:     "a tab or other control character stands unescaped in a string",
		BadLiteral:           "this is not a JSON value (text needs double quotes; true, false and null are lower case)",
		UnexpectedText:       "this text does not belong here",
		TooDeep:              "values are nested more than 200 deep",
		TooBroken:            "there are too many faults to read on",
	}[c]
}

// Problem is one departure from strict JSON.
type Problem struct {
	Cause      Cause
	Start, End int
	// Repair mends this problem alone. It is nil where the intent is not plain.
	Repair *Edit
}

// Edit replaces the bytes from Start up to End with Text.
type Edit struct {
	Start, End int
	Text       string
}
