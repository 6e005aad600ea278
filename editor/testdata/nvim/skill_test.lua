-- A finding in Markdown, in Japanese.
local t = require("helper")

vim.env.LANG = "ja_JP.UTF-8"
local skill = ".claude/skills/fetch/SKILL.md"
vim.fn.mkdir(vim.fs.dirname(skill), "p")
t.write(t.settings, '{"sandbox": {"enabled": true, "failIfUnavailable": true}}')
t.write(skill, "---\nname: fetch\nallowed-tools: Read(./資料/🔒.md), Bash(curl *)\n---\nFetch it.")
vim.cmd.edit(skill)

local function gap() return t.diagnostic("unsandboxed-retry") end

local found = t.await("the diagnostic", gap)
t.equal(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {}), { "Bash(curl *)" })
t.contains(found.message, "サンドボックス")
vim.cmd("%s/, Bash(curl \\*)//")
t.await("the diagnostic to clear", function() return not gap() end)
