package cli

import (
	"strings"
	"testing"
)

func TestACommandBuiltAloneIsTheSame(t *testing.T) {
	help := func(args ...string) string {
		var out strings.Builder
		if status := Main(args, nil, &out, &out); status != 0 {
			t.Errorf("%q gave %d", args, status)
		}
		return out.String()
	}
	for _, c := range (&app{}).commands() {
		if name := c.build().Name(); name != c.name {
			t.Errorf("%s is listed as %s", name, c.name)
		}
		if alone, amongAll := help(c.name, "--help"), help("help", c.name); alone != amongAll {
			t.Errorf("alone:\n%s\namong all:\n%s", alone, amongAll)
		}
	}
}
