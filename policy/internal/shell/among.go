package shell

import "strings"

// Among reports whether a word is in a space-separated list.
func Among(word, list string) bool { return OneOf(word, strings.Fields(list)...) }
