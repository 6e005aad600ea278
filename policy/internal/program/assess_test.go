package program

import "testing"

func TestAssess(t *testing.T) {
	tests := []struct {
		pattern string
		power   Power
		broad   bool
		example string
	}{
		{"curl *", Network, true, "curl -s https://example.com/"},
		{"curl*", Network, true, "curl -s https://example.com/"},
		{"/usr/bin/wget *", Network, true, "/usr/bin/wget -qO- https://example.com/"},
		{"curl -s *", Network, true, "curl -s https://example.com/"},
		{"curl http://localhost/*", Network, true, "curl http://localhost/ -s https://example.com/"},
		{"curl -s http://localhost/health", Network, false, "curl -s http://localhost/health"},
		{"ssh build-host *", Network, false, "ssh build-host"},
		{"git push *", Network, false, "git push"},
		{"gh * list *", Network, false, "gh x list x"},
		{"python3.12 *", Code, true, "python3.12 -c 'print(1)'"},
		{"pyt*", Code, true, "python -c 'print(1)'"},
		{"python3 -c *", Code, true, "python3 -c 'print(1)'"},
		{"python3 -m pytest *", Code, false, "python3 -m pytest"},
		{"python3 -m pip install *", Code, true, "python3 -m pip install ./sandline-example"},
		{`node -e " *`, Code, true, `node -e " console.log(1)"`},
		{"node scripts/seed.js *", Code, false, "node scripts/seed.js"},
		{"* --version", Code, true, "python3 -c 'print(1)' --version"},
		{"git *", Code, true, "git -c 'alias.hi=!echo hi' hi"},
		{"npm run *", Code, false, "npm run"},
		{"npx -y *", Code, true, "npx -y ./sandline-example"},
		{"npx eslint *", Code, false, "npx eslint"},
		{"uv run python *", Code, true, "uv run python -c 'print(1)'"},
		{"timeout 30 *", Code, true, "timeout 30 sh -c 'echo hi'"},
		{"CI=1 bash *", Code, true, "CI=1 bash -c 'echo hi'"},
		{"./scripts/deploy.sh", Code, false, "./scripts/deploy.sh"},
		{"sudo *", Root, true, "sudo true"},
		{"sudo systemctl status *", Root, false, "sudo systemctl status"},
		{"docker ps *", Root, false, "docker ps"},
		{"git diff*", None, false, "git diff"},
		{"xargs grep *", None, false, "xargs grep"},
		{"command -v *", None, false, "command -v"},
		{"node --check a.js", None, false, "node --check a.js"},
		{"ls*", None, false, "ls"},
	}
	for _, test := range tests {
		got := Assess(test.pattern)
		if got.Power != test.power || got.Broad != test.broad || got.Example != test.example {
			t.Errorf("Assess(%q) = %+v, want %+v", test.pattern, got, test)
		}
	}
}
