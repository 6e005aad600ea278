-- The commands work from a file that the server is not attached to, in a project with no settings.
local t = require("helper")

local said = {}
vim.notify = function(message) table.insert(said, message) end

vim.fn.delete(".claude", "d")
t.write("patients.csv", "name")
vim.cmd.edit("patients.csv")

vim.cmd("SandlineDeny")
t.await("the saved rule", function() return vim.uv.fs_stat(t.settings) and t.read(t.settings):find("patients.csv", 1, true) end)

vim.cmd("SandlineExplain cat patients.csv")
t.await("the verdict", function() return table.concat(said):find("Read(", 1, true) end)

vim.cmd("SandlineDeny connect example.com")
t.await("the saved host", function() return t.read(t.settings):find("domain:example.com", 1, true) end)

vim.cmd("SandlineAccess")
t.await("the file's access", function() return table.concat(said):find("Hidden in the sandbox", 1, true) end)

vim.cmd("SandlineBoundary")
t.await_text("Hidden\n  patients.csv")
t.move_to("example.com")
vim.cmd.cc({ count = vim.fn.line(".") })
t.contains(vim.api.nvim_get_current_line(), "example.com")
vim.cmd.cclose()

vim.cmd("SandlineHarden")
t.await_text("failIfUnavailable")
t.equal(vim.bo.modified, true)

vim.cmd("SandlineReport")
t.await("the report", function() return vim.bo.filetype == "markdown" end)
t.contains(t.text(), "patients.csv")
