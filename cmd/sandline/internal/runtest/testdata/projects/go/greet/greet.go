package greet

import "golang.org/x/text/width"

// Hello greets in half-width letters.
func Hello(name string) string { return "hello " + width.Narrow.String(name) }
