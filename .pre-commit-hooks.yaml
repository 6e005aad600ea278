- id: sandline
  name: sandline check
  description: Check Claude Code's settings and .mcp.json.
  # The module's path is not a download address, so the hook uses the sandline on PATH.
  language: system
  entry: sandline check --repo-only --recursive
  # A change to one file can open a gap in another, so whole projects are checked.
  pass_filenames: false
  files: (^|/)(\.claude/settings(\.local)?\.json|\.mcp\.json|\.sandline\.json)$
