package message

import "errors"

type failure struct {
	message Message
	cause   error
}

func (f *failure) Error() string { return f.message.String() }
func (f *failure) Unwrap() error { return f.cause }

// Err makes the message an error, which can still be shown in any language.
func (m Message) Err() error { return &failure{message: m} }

// Wrap is Err for a failure whose cause errors.Is and errors.As should find.
func (m Message) Wrap(cause error) error { return &failure{m, cause} }

// Of gives the message of an error. One that is not ours keeps its own words.
func Of(err error) Message {
	if f, ours := errors.AsType[*failure](err); ours && f.Error() == err.Error() {
		return f.message
	}
	return Verbatim(err.Error())
}
