package config

import "sandline/policy/message"

// Unread is something that could change an answer, and that sandline has not seen.
type Unread struct {
	// At is the file itself, or the value that names what is missing. It is unset for a folder.
	At Value
	// Why is a whole sentence.
	Why message.Message
}

// UnreadFile names a file or folder as unread.
func (s *Settings) UnreadFile(at Value, path string, cause message.Message) Unread {
	return Unread{at, message.New("source.unreadable", message.Code("file", s.Short(path)), message.Part("cause", cause))}
}

// Unread lists that of the sources; outside.Unread adds the code that they run. No answer is an
// all-clear while there is any.
func (s *Settings) Unread() []Unread {
	return Derive(s.Session(), func(s *Settings) []Unread {
		var distinct []Unread
		seen := map[string]bool{}
		for _, u := range gather(s, func(f *finder) []Unread { return f.unread }) {
			if text := u.Why.String(); !seen[text] {
				seen[text], distinct = true, append(distinct, u)
			}
		}
		return distinct
	})
}
