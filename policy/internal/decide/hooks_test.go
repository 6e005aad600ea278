package decide

import "testing"

// Whether each of these fires was recorded with a hook that refuses the call.
func TestHooksAreNamedOnlyIfTheyCouldChangeTheVerdict(t *testing.T) {
	bash := func(command, mode string) Call {
		return Call{Tool: "Bash", Input: object{"command": command}, Mode: mode}
	}
	write := func(file string) Call { return Call{Tool: "Write", Input: object{"file_path": file}} }
	for _, c := range []struct {
		event, matcher string
		handler        object
		call           Call
		named          bool
	}{
		{"PreToolUse", "Bash", object{}, bash("ls", ""), true},
		{"PreToolUse", "mcp__.*", object{}, bash("ls", ""), false},
		{"PreToolUse", "Edit", object{}, write("a"), false},
		{"PreToolUse", "", object{}, bash("sudo ls", ""), false},
		{"PreToolUse", "", object{}, bash("make", DontAskMode), true},
		{"PreToolUse", "", object{"async": true}, bash("make", ""), false},
		{"PreToolUse", "", object{"if": "Bash(git push *)"}, bash("ls && FOO=1 git push", ""), true},
		{"PreToolUse", "", object{"if": "Bash(git push *)"}, bash("make a", ""), false},
		{"PreToolUse", "", object{"if": "Bash(git push *)"}, bash("make $(ls)", ""), true},
		{"PreToolUse", "", object{"if": RetryRule}, bash("make", "").Retry(), false},
		{"PreToolUse", "", object{"if": "Write(*.md)"}, write("docs/a.md"), true},
		{"PreToolUse", "", object{"if": "Write(*.md)"}, write("a.txt"), false},
		{"PreToolUse", "", object{"if": "Edit(*.md)"}, write("a.md"), false},
		{"PermissionRequest", "", object{}, bash("make", ""), true},
		{"PermissionRequest", "", object{}, bash("ls", ""), false},
		{"PermissionRequest", "", object{}, bash("make", DontAskMode), false},
		{"PostToolUse", "", object{}, bash("make", ""), false},
	} {
		c.handler["type"], c.handler["command"] = "command", "./guard"
		e := engine(object{
			"permissions": object{"deny": []string{"Bash(sudo *)"}},
			"hooks":       object{c.event: []object{{"matcher": c.matcher, "hooks": []object{c.handler}}}},
		})
		if named := len(e.HooksOn(c.call, e.Decide(c.call))) > 0; named != c.named {
			t.Errorf("%+v: named is %v", c, named)
		}
	}
}
