package jsontree

import "sandline/policy/message"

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

// Message describes the cause without quoting the file, which may hold secrets.
func (c Cause) Message() message.Message {
	return [...]message.Message{
		Empty:                message.New("json.empty"),
		Comment:              message.New("json.comment"),
		TrailingComma:        message.New("json.trailing-comma"),
		ExtraComma:           message.New("json.extra-comma"),
		MissingComma:         message.New("json.missing-comma"),
		MissingColon:         message.New("json.missing-colon"),
		MissingValue:         message.New("json.missing-value"),
		SmartQuotes:          message.New("json.smart-quotes"),
		SingleQuotes:         message.New("json.single-quotes"),
		UnquotedKey:          message.New("json.unquoted-key"),
		FullWidthSpace:       message.New("json.full-width-space"),
		UnusualSpace:         message.New("json.unusual-space"),
		FullWidthPunctuation: message.New("json.full-width-punctuation"),
		UnclosedString:       message.New("json.unclosed-string"),
		UnclosedBracket:      message.New("json.unclosed-bracket"),
		BadEscape:            message.New("json.bad-escape"),
		ControlCharacter:     message.New("json.control-character"),
		BadLiteral:           message.New("json.bad-literal"),
		UnexpectedText:       message.New("json.unexpected-text"),
		TooDeep:              message.New("json.too-deep"),
		TooBroken:            message.New("json.too-broken"),
	}[c]
}

func (c Cause) String() string { return c.Message().String() }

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
