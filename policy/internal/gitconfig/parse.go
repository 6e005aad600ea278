// Package gitconfig reads git's configuration, to find the files outside the git folder that git
// runs or obeys.
package gitconfig

import "strings"

// Setting is one "name = value" of a configuration file.
type Setting struct {
	// Key is as `git config --list` prints it: lower case, except for a subsection.
	Key, Value string
	Line       int
}

// Parse lists the settings that have a value. Git refuses a file with a faulty line; Parse skips
// the line and reads on, so that nothing after it goes unnoticed.
func Parse(text string) []Setting { return parse(text, false) }

// bareValue is what a name with no "=" means.
const bareValue = "true"

func parse(text string, withBare bool) (settings []Setting) {
	p := parser{rest: strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), line: 1}
	for section := ""; p.rest != ""; {
		switch c := p.rest[0]; {
		case c == '\n' || isBlank(c):
			p.next()
		case c == '[':
			section = p.section()
		default:
			line, name := p.line, strings.ToLower(p.span(isNameByte))
			if p.span(isBlank); name != "" && p.accept('=') {
				settings = append(settings, Setting{section + "." + name, p.value(), line})
			} else {
				if name != "" && withBare {
					settings = append(settings, Setting{section + "." + name, bareValue, line})
				}
				p.skipLine()
			}
		}
	}
	return settings
}

type parser struct {
	rest string
	line int
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func isNameByte(c byte) bool {
	return c == '-' || c == '.' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// next takes one byte. The end of the text counts as the end of a line.
func (p *parser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	if p.rest = p.rest[1:]; c == '\n' {
		p.line++
	}
	return c
}

func (p *parser) accept(c byte) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, string(c))
	return found
}

func (p *parser) span(belongs func(byte) bool) string {
	end := 0
	for end < len(p.rest) && belongs(p.rest[end]) {
		end++
	}
	taken := p.rest[:end]
	p.rest = p.rest[end:]
	return taken
}

func (p *parser) skipLine() { p.span(func(c byte) bool { return c != '\n' }) }

// section reads `[name]` or `[name "subsection"]`.
func (p *parser) section() string {
	p.next()
	name := []byte(strings.ToLower(p.span(isNameByte)))
	if p.span(isBlank); p.accept('"') {
		name = append(name, '.')
		for c := p.next(); c != '"' && c != '\n'; c = p.next() {
			if c == '\\' {
				c = p.next()
			}
			name = append(name, c)
		}
	}
	p.accept(']')
	return string(name)
}

// value reads to the end of a line that is not continued, less a comment and outer spaces.
func (p *parser) value() string {
	p.span(isBlank)
	var value []byte
	length, quoted := 0, false // length leaves out trailing spaces
	for c := p.next(); c != '\n'; c = p.next() {
		switch {
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			continue
		case !quoted && isBlank(c):
			if len(value) > 0 {
				value = append(value, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\':
			value = append(value, unescape(p.next())...)
		default:
			value = append(value, c)
		}
		length = len(value)
	}
	return string(value[:length])
}

func unescape(c byte) []byte {
	if c == '\n' {
		return nil
	}
	if index := strings.IndexByte("ntb", c); index >= 0 {
		c = "\n\t\b"[index]
	}
	return []byte{c}
}
