package rule

import "strings"

// MatchStars matches text against a pattern in which only * is special.
func MatchStars(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == text
	}
	return matchPieces(strings.Split(pattern, "*"), text)
}

// matchPieces matches the two or more literal pieces that a pattern's stars separate. Taking the
// earliest place for each piece is always right, so nothing is tried twice.
func matchPieces(pieces []string, text string) bool {
	text, found := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if !found {
			break
		}
		_, text, found = strings.Cut(text, piece)
	}
	return found && strings.HasSuffix(text, pieces[len(pieces)-1])
}

// matchSequence matches a subject of some length against a pattern of some length, given which
// pattern elements are stars and which match one subject element. On a mismatch only the latest
// star takes more, so matchOne runs at most patternLength × subjectLength times.
func matchSequence(patternLength, subjectLength int, isStar func(p int) bool, matchOne func(p, s int) bool) bool {
	p, star, resume := 0, -1, 0
	for s := 0; s < subjectLength; {
		switch {
		case p < patternLength && isStar(p):
			star, resume = p, s
			p++
		case p < patternLength && matchOne(p, s):
			p++
			s++
		case star < 0:
			return false
		default:
			resume++
			p, s = star+1, resume
		}
	}
	for p < patternLength && isStar(p) {
		p++
	}
	return p == patternLength
}
