-- A file that the editor has never opened closes the gap, and opens it again.
local t = require("helper")

local function gap() return t.diagnostic("unsandboxed-retry") end

t.open('{"sandbox": {"enabled": true}, "permissions": {"allow": ["Bash(curl *)"]}}')
t.await("the diagnostic", gap)
t.write(".claude/settings.local.json", '{"permissions": {"ask": ["Bash(dangerouslyDisableSandbox:true)"]}}')
t.await("the diagnostic to clear", function() return not gap() end)
os.remove(".claude/settings.local.json")
t.await("the diagnostic to return", gap)
