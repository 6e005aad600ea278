package shelltree

import (
	"errors"
	"strings"
	"testing"
)

func TestLimits(t *testing.T) {
	for _, around := range [][2]string{{"echo $(", ")"}, {"( ", " )"}, {"{ ", "; }"}, {"if a; then ", "; fi"}, {"a${b:-", "}"}} {
		nested := func(depth int) string {
			return strings.Repeat(around[0], depth) + "a" + strings.Repeat(around[1], depth)
		}
		if _, err := Parse(nested(10000)); !errors.Is(err, ErrPastLimit) {
			t.Errorf("%q 10,000 deep: %v", around, err)
		}
		if _, err := Parse(nested(300)); err != nil {
			t.Errorf("%q 300 deep: %v", around, err)
		}
	}
	long := strings.Repeat("a\n", MaxSize/2)
	if file, err := Parse(long); err != nil || len(file.Stmts) != MaxSize/2 {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := Parse(long + "a"); !errors.Is(err, ErrPastLimit) {
		t.Errorf("past the limit: %v", err)
	}
}
