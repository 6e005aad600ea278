package message

import "testing"

func TestShortPath(t *testing.T) {
	for _, c := range []struct{ path, dir, home, want string }{
		{"/home/u/app/a/b", "/home/u/app", "/home/u", "a/b"},
		{"/home/u/app", "/home/u/app", "/home/u", "~/app"},
		{"/home/u/apple", "/home/u/app", "/home/u", "~/apple"},
		{"/home/u", "/home/u/app", "/home/u", "~"},
		{"/home/u/.claude", "/home/u", "/home/u", "~/.claude"},
		{"/home/uv/a", "/app", "/home/u", "/home/uv/a"},
		{"/etc/a", "/", "/home/u", "/etc/a"},
		{"/etc/a", "/app", "/", "/etc/a"},
		{"/", "/app", "/", "/"},
		{"/etc/a", "/app", "", "/etc/a"},
	} {
		if got := ShortPath(c.path, c.dir, c.home); got != c.want {
			t.Errorf("%s in %s with home %q is %s, not %s", c.path, c.dir, c.home, got, c.want)
		}
	}
}
