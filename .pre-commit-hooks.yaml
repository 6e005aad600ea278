- id: sandline
  name: sandline check
  description: Check Claude Code's settings, skills, hooks and servers.
  # The module's path is not a download address, so the hook uses the sandline on PATH.
  language: system
  entry: sandline check --repo-only --recursive
  # A change to one file can open a gap in another, so whole projects are checked.
  pass_filenames: false
  files: (^|/)(\.claude(-plugin)?/|\.github/workflows/|(\.mcp\.json|\.sandline\.json|\.claudeignore|CLAUDE\.md)$)
